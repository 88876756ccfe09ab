//! `docs/diagnostics.md` against the source.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// What stands before a code, with the blanks taken out.
const LEADS: [&str; 7] =
    ["error!(", "warning!(", "bail!(", ".code(", ".code=", "code:", ".status("];

/// The codes that reach a diagnostic through a variable or a constant.
const INDIRECT: [&str; 6] =
    ["bad-regex", "data-syntax", "log", "ruby-error", "ruby-output", "ruby-syntax"];

/// The source of a folder without its tests and blanks.
fn read_source(path: &Path, all: &mut String) {
    let name = path.file_name().unwrap().to_str().unwrap();
    if name.starts_with("tests") {
        return;
    }
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| read_source(&entry.unwrap().path(), all));
    } else if name.ends_with(".rs") {
        let text = fs::read_to_string(path).unwrap();
        all.extend(text.split("mod tests {").next().unwrap().split_whitespace());
    }
}

#[test]
fn the_page_lists_exactly_the_codes_in_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut source = String::new();
    for folder in ["cli", "eval", "lexer", "model", "syntax"] {
        read_source(&root.join(folder), &mut source);
    }
    let after_leads = LEADS.iter().flat_map(|lead| source.split(lead).skip(1));
    let mut used: BTreeSet<_> =
        after_leads.filter_map(|rest| rest.strip_prefix('"')?.split('"').next()).collect();
    used.extend(INDIRECT.into_iter().filter(|code| source.contains(&format!("\"{code}\""))));

    let page = fs::read_to_string(root.join("docs/diagnostics.md")).unwrap();
    let rows = page.split_once("## Codes").unwrap().1.lines();
    let listed: BTreeSet<_> =
        rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let [unlisted, unused] = [&used - &listed, &listed - &used];
    assert!(unlisted.is_empty() && unused.is_empty(), "unlisted {unlisted:?}, unused {unused:?}");
}
