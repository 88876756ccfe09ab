//! What comes before a closing bracket.

use super::gaps::report_before_closing;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_closing_bracket_before",
    about: "No space stands before `]`, and at most one line break.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "$servers = ['ntp1' ]\n",
    good: "$servers = ['ntp1']\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for bracket in file.tokens.of_kind(RightBracket) {
        report_before_closing(bracket.gap_before(), ("bracket", ""), report);
    }
}
