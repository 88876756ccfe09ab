//! Pins the layout of each case, and holds its properties on texts made from the cases.

use bunraku_format::{Refusal, format};
use bunraku_syntax::{Dialect, SourceKind, TokenKind, parse_written};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

const CASES: [(&str, &str); 4] = [
    ("control", include_str!("cases/control.pp")),
    ("definitions", include_str!("cases/definitions.pp")),
    ("resources", include_str!("cases/resources.pp")),
    ("untouched", include_str!("cases/untouched.pp")),
];

const GAPS: [&str; 9] =
    [" ", "    ", "\t", "\n", "\n      ", "\r\n", "\n\n\n", "  # c\n", "/* c */"];

fn formatted(text: &str) -> Result<String, Refusal> {
    format(text, SourceKind::Manifest, Dialect::V8)
}

#[test]
fn each_case_has_its_layout() {
    for (name, text) in CASES {
        let once = formatted(text).unwrap();
        assert_eq!(formatted(&once).unwrap(), once, "{name}");
        insta::assert_snapshot!(name, once);
    }
}

#[test]
fn line_endings_stay() {
    for (name, text) in CASES {
        let windows = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(
            formatted(&windows(text)).unwrap(),
            windows(&formatted(text).unwrap()),
            "{name}"
        );
    }
}

#[test]
fn a_file_ends_with_one_line_break_unless_it_is_empty() {
    for (text, expected) in
        [("", ""), (" \n\n", ""), ("# a", "# a\n"), ("f(@(E))\nE", "f(@(E))\nE\n")]
    {
        assert_eq!(formatted(text).unwrap(), expected);
    }
}

#[test]
fn what_cannot_be_formatted_is_refused() {
    assert!(matches!(formatted("file { 'a' }"), Err(Refusal::Syntax(_))));
    assert_eq!(format("<%= 1 %>", SourceKind::Template, Dialect::V8), Err(Refusal::Template));
}

#[test]
fn older_dialects_get_only_what_they_can_read() {
    let oldest =
        format("file{a:\nmode=>[1\n],\nrequire=>file [b]\n}", SourceKind::Manifest, Dialect::V0_16);
    assert_eq!(oldest.unwrap(), "file { a:\n  mode    => [1\n  ],\n  require => file[b]\n}\n");
    let lambda = format("$a.each{|$x|notice $x}", SourceKind::Manifest, Dialect::V3_2);
    assert_eq!(lambda.unwrap(), "$a.each { |$x| notice $x }\n");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(600) })]

    /// `format` itself refuses to change a tree, a token or a comment.
    #[test]
    fn any_layout_is_formatted_and_then_stays(
        (_, case) in select(CASES.to_vec()),
        edits in prop::collection::vec((any::<Index>(), select(GAPS.to_vec())), 1..25),
    ) {
        let mut text = case.replace("fmt:", "");
        for (at, gap) in edits {
            let mut tokens = parse_written(&text, SourceKind::Manifest, Dialect::V8).tokens;
            tokens.retain(|token| token.kind != TokenKind::Text);
            let mut edited = text.clone();
            edited.insert_str(at.get(&tokens).span.start as usize, gap);
            if bunraku_syntax::parse(&edited, Dialect::V8).errors.is_empty() {
                text = edited;
            }
        }
        let once = formatted(&text);
        prop_assert!(once.is_ok(), "{once:?}\n{text}");
        let once = once.unwrap();
        let twice = formatted(&once).unwrap();
        let changed = once.lines().zip(twice.lines()).find(|(one, other)| one != other);
        prop_assert!(once == twice, "{changed:?} in\n{once}\nfrom\n{text}");
    }
}
