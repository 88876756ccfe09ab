//! The folders of `src` form the layers that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each may use those before it. A module that is not listed may stand anywhere but in a circle.
const LAYERS: [&str; 11] = [
    "host",
    "ruby_api",
    "environment",
    "frames",
    "messages",
    "scopes",
    "definitions",
    "resources",
    "lookup",
    "evaluate",
    "compiler",
];

/// The code in a file or below a folder, without comments and tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return String::new();
    } else if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    } else if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The modules that code names after `crate::`, also through the crate's own exports.
fn used_by(code: &str) -> BTreeSet<String> {
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let module =
        |path: &str| match path.trim().split(|c: char| !c.is_alphabetic() && c != '_').next() {
            Some("Environment" | "Options") => "environment".to_owned(),
            Some("Outcome") => "evaluate".to_owned(),
            name => name.unwrap().to_owned(),
        };
    names.map(module).collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let (name, code) = (path.file_stem().unwrap().to_str().unwrap(), code(&path));
        let adds_methods = ["impl Evaluator<", "> Evaluator<"].iter().any(|it| code.contains(it));
        assert!(name == "evaluate" || !adds_methods, "{name} adds methods to the evaluator");
        let others = used_by(&code).into_iter().filter(|used| used != name);
        uses.entry(name.to_owned()).or_default().extend(others);
    }
    assert!(uses["compiler"].contains("evaluate"));
    for pair in LAYERS.windows(2) {
        uses.get_mut(pair[1]).unwrap().insert(pair[0].to_owned());
    }
    let is_lowest =
        |uses: &BTreeMap<_, _>, used: &BTreeSet<_>| !used.iter().any(|it| uses.contains_key(it));
    while let Some((name, _)) = uses.iter().find(|(_, used)| is_lowest(&uses, used)) {
        uses.remove(&name.clone());
    }
    assert!(uses.is_empty(), "the lowest of these uses one above it: {uses:#?}");
}
