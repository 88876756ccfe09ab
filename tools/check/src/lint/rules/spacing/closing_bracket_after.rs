//! What comes after a closing bracket.

use super::gaps::report_after_closing;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_closing_bracket_after",
    about: "Punctuation follows `]` directly, and anything else after a space or a line break.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "$pairs = [['a', 1] , ['b', 2]]\n",
    good: "$pairs = [['a', 1], ['b', 2]]\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for bracket in file.tokens.of_kind(RightBracket) {
        report_after_closing(bracket.gap_after(), "bracket", report);
    }
}
