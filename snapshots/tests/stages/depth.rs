//! Long chains and deep nesting, on the small stack that a test's thread has.

use bunraku_model::validate::{Checked, SourceKind, check};
use bunraku_model::{Dialect, Source};
use bunraku_syntax::{MAX_ERRORS, MAX_NESTING, pn};

fn checked(text: String) -> Checked {
    check(&Source::inline(text), SourceKind::Manifest, Dialect::V8)
}

#[test]
fn a_chain_may_be_of_any_length() {
    for (first, link, last) in [
        ("$a = 1", " + 1", ""),
        ("A[1]", " -> A[1]", ""),
        ("if $a { f() }", " elsif $a { f() }", ""),
        ("$a", ".f", ""),
        ("$a = $b", "[0]", ""),
        ("$a = $b", " ? { 1 => 1 }", ""),
        ("A <| a == 1", " or a == 1", " |>"),
        ("$a = \"", "${b}", "\""),
    ] {
        let checked = checked(format!("{first}{}{last}", link.repeat(30_000)));
        assert!(checked.diagnostics.is_empty(), "{link}");
        assert!(pn::to_pretty_pn(&checked.tree).len() > 30_000);
    }
}

#[test]
fn nesting_has_a_limit() {
    for (open, inner, close) in [
        ("[", "1", "]"),
        ("(", "1", ")"),
        ("{ a => ", "1", " }"),
        ("!", "1", ""),
        ("$b = ", "1", ""),
        ("f(", "1", ")"),
        ("f() || { ", "1", " }"),
        ("if $b { ", "1", " }"),
        ("$b ? 1 => ", "1", ""),
        ("@ ", "a { b: }", ""),
    ] {
        let nested =
            |depth| checked(format!("$a = {}{inner}{}", open.repeat(depth), close.repeat(depth)));
        assert!(nested(MAX_NESTING - 5).diagnostics.is_empty(), "{open}");
        let codes: Vec<_> = nested(20_000).diagnostics.iter().map(|it| it.code).collect();
        assert_eq!(codes, ["limit"], "{open}");
    }
}

#[test]
fn many_faults_give_few_errors() {
    for fault in ["\\/", "089\n", "}", "$a = ]\n"] {
        let diagnostics = checked(fault.repeat(100_000)).diagnostics;
        assert!((1..=MAX_ERRORS).contains(&diagnostics.len()), "{fault}");
    }
}

#[test]
fn strings_in_strings_have_a_limit() {
    let text = format!("$a = {}1{}", "\"${".repeat(20_000), "}\"".repeat(20_000));
    assert_eq!(checked(text).error().unwrap().code, "limit");
}
