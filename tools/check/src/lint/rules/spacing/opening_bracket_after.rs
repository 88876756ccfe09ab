//! What comes after an opening bracket.

use super::gaps::report_after_opening;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_opening_bracket_after",
    about: "No space follows `[`, and at most one line break.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "$servers = [ 'ntp1']\n",
    good: "$servers = ['ntp1']\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in
        file.tokens.of_kind(LeftBracket).map(Token::gap_after).filter(|it| !it.text.is_empty())
    {
        report_after_opening(gap, ("bracket", ""), report);
    }
}
