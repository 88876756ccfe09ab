//! Seeded properties: whatever is done to a case, nothing panics and the spans stay sound.

use bunraku_model::Dialect;
use bunraku_snapshots::Case;
use bunraku_snapshots::invariants::assert_invariants;
use bunraku_syntax::{parse_as, pn};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// Pieces that start or end something, which is where a scanner can lose its way.
const PIECES: &[&str] = &[
    "",
    "\"",
    "'",
    "${",
    "$",
    "$a",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "|",
    "\\",
    "\\u",
    "/",
    "/*",
    "#",
    "\n",
    "\r\n",
    " ",
    "@(E)",
    "@(\"E\"/)",
    "\n |-E\n",
    "<%",
    "<%=",
    "<%-",
    "<%#",
    "<%%",
    "%>",
    "-%>",
    "%%>",
    "=>",
    "->",
    ",",
    ";",
    ":",
    "::",
    ".",
    "?",
    "*",
    "@",
    "<|",
    "|>",
    "0x",
    "1e",
    "é",
    "\u{a0}",
    "\u{feff}",
    "\0",
    " type ",
    " class ",
    " node ",
    " if ",
    " case ",
];

/// Replaces up to `length` bytes at some place with `piece`.
fn mutate(text: &mut String, (at, length, piece): (Index, usize, &str)) {
    let start = text.floor_char_boundary(at.index(text.len() + 1));
    text.replace_range(start..text.floor_char_boundary(start + length), piece);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(3000) })]

    #[test]
    fn a_mutated_case_keeps_the_invariants(
        mut case in select(super::cases().into_iter().map(|(_, case)| case).collect::<Vec<Case>>()),
        dialect in prop::option::weighted(0.2, select(Dialect::ALL.to_vec())),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..5),
    ) {
        case.dialect = dialect.unwrap_or(case.dialect);
        edits.into_iter().for_each(|edit| mutate(&mut case.text, edit));
        assert_invariants(&case);
        let json = pn::to_json(&parse_as(&case.text, case.kind, case.dialect).tree);
        prop_assert!(serde_json::from_str::<serde_json::Value>(&json).is_ok(), "{json}");
    }
}

#[test]
fn windows_line_endings_change_no_code() {
    let plain = super::cases().into_iter().filter(|(_, case)| case.dialect != Dialect::V0_16);
    for (path, case) in plain {
        let tree = |text: &str| pn::to_pn(&parse_as(text, case.kind, case.dialect).tree);
        let windows = tree(&case.text.replace('\n', "\r\n")).replace("\\r\\n", "\\n");
        assert_eq!(windows, tree(&case.text), "{}", path.display());
    }
}
