//! What comes before a closing brace.

use super::gaps::report_before_closing;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_closing_brace_before",
    about: "One space or one line break stands before `}`. Empty braces have nothing between them.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "package { 'ntp':}\n",
    good: "package { 'ntp': }\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in file.tokens.of_kind(RightBrace).map(Token::gap_before) {
        let wanted = if gap.before.kind() == LeftBrace { "" } else { " " };
        report_before_closing(gap, ("brace", wanted), report);
    }
}
