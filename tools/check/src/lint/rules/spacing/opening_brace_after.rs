//! What comes after an opening brace.

use super::gaps::report_after_opening;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_opening_brace_after",
    about: "One space or one line break follows `{`, unless a bracket does.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "package {'ntp': }\n",
    good: "package { 'ntp': }\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in file.tokens.of_kind(LeftBrace).map(Token::gap_after) {
        let is_tight =
            gap.text.is_empty() && matches!(gap.after.kind(), RightBrace | LeftBrace | LeftBracket);
        if !is_tight && gap.lead() != " " {
            report_after_opening(gap, ("brace", " "), report);
        }
    }
}
