//! What comes after a closing brace.

use super::gaps::report_after_closing;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_closing_brace_after",
    about: "Punctuation follows `}` directly, and anything else after a space or a line break.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "$users = [{ 'name' => 'ann' } , { 'name' => 'bob' }]\n",
    good: "$users = [{ 'name' => 'ann' }, { 'name' => 'bob' }]\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for brace in file.tokens.of_kind(RightBrace) {
        report_after_closing(brace.gap_after(), "brace", report);
    }
}
