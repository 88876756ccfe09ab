//! Pins what the code merger makes of a folder of manifests.

use std::fmt::Write;
use std::sync::Arc;

use bunraku_model::lower::lower;
use bunraku_model::merge::merge;
use bunraku_model::validate::{SourceKind, check};
use bunraku_model::{Dialect, Source};

const FILES: [(&str, &str); 3] = [
    ("00-top.pp", include_str!("../../cases/merged/site/00-top.pp")),
    ("10-classes.pp", include_str!("../../cases/merged/site/10-classes.pp")),
    ("20-nodes.pp", include_str!("../../cases/merged/site/20-nodes.pp")),
];

#[test]
fn a_folder_becomes_one_flat_program() {
    let units = FILES.map(|(name, text)| {
        let source = Source::file(name, text);
        let tree = check(&source, SourceKind::Manifest, Dialect::V8).tree;
        Arc::new(lower(&source, &Arc::new(tree), None, Dialect::V8))
    });
    let program = merge(units).unwrap();

    let mut out = String::new();
    let file = |source: &Source| source.path().unwrap().to_string();
    for (name, alias) in &program.aliases {
        writeln!(out, "{}: type {name}", file(&alias.place.source)).unwrap();
    }
    for definition in &program.definitions {
        let (kind, name) = (definition.kind.as_str(), definition.name);
        writeln!(out, "{}: {kind} {name}", file(&definition.place.source)).unwrap();
    }
    for (source, statement) in program.statements() {
        writeln!(out, "{}: {statement}", file(source)).unwrap();
    }
    let folder = "../../cases/merged/snapshots";
    insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("site@merged", out);
    });
}
