//! Pins each stage for each case, and tries the front end on inputs made from the cases.

mod agent;
mod depth;
mod historic;
mod merged;
mod modern;
mod mutations;

use std::path::{Path, PathBuf};

use bunraku_snapshots::Case;
use bunraku_snapshots::invariants::assert_invariants;

/// The cases with their paths, in order.
fn cases() -> Vec<(PathBuf, Case)> {
    let pattern =
        Path::new(&glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"))).join("cases/*/*.*pp");
    let read = |path: PathBuf| {
        let is_template = path.extension().is_some_and(|extension| extension == "epp");
        let case = Case::new(std::fs::read_to_string(&path).unwrap(), is_template);
        (path, case)
    };
    glob::glob(pattern.to_str().unwrap()).unwrap().map(|path| read(path.unwrap())).collect()
}

#[test]
fn each_stage_matches_its_snapshot() {
    let cases = cases();
    assert!(!cases.is_empty());
    for (path, case) in cases {
        assert_invariants(&case);
        let stages = case.stages();
        let folder = path.parent().unwrap();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let has_error =
            stages.iter().any(|(stage, text)| *stage == "diagnostics" && text.contains("error["));
        let should_fail = folder.ends_with("errors") || name.starts_with("refused");
        assert_eq!(has_error, should_fail, "{}: {:#?}", path.display(), stages.last());

        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(folder.join("snapshots"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        for (stage, text) in stages {
            settings.bind(|| insta::assert_snapshot!(format!("{name}@{stage}"), text));
        }
    }
}
