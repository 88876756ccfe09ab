//! What comes before an opening brace.

use super::gaps::needs;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_opening_brace_before",
    about: "One space stands before `{`, or none after `(` and `[`. Only an element of a list may \
        start a line with it.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "package{ 'ntp': }\n",
    good: "package { 'ntp': }\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for brace in file.tokens.of_kind(LeftBrace) {
        let gap = brace.gap_before();
        let (wanted, may_break) = match gap.before.kind() {
            End | Colon | InterpolationStart => continue,
            Comment if gap.before.is_line_comment() => continue,
            LeftParen | LeftBracket => ("", true),
            Comma | LeftBrace => (" ", true),
            _ => (" ", false),
        };
        if gap.text != wanted && !(may_break && gap.has_break()) {
            report.add(brace.span(), needs("brace", wanted, "before")).fix(gap.replace(wanted));
        }
    }
}
