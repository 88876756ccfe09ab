//! What comes before an opening bracket.

use super::gaps::needs;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_opening_bracket_before",
    about: "The `[` of an array has one space before it, or none after another opening bracket. \
        That of an index has none.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "$servers =['ntp1']\n",
    good: "$servers = ['ntp1']\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for bracket in file.tokens.of_kind(LeftBracket) {
        let gap = bracket.gap_before();
        let before = gap.before;
        let is_block = || matches!(before.previous().kind(), Name | Word | Pipe);
        let (tight, spaced, broken) = (gap.text.is_empty(), gap.text == " ", gap.has_break());
        // After a value, a blank tells an array from an index, so that no fix is safe.
        let (is_fine, wanted) = match before.kind() {
            End => continue,
            Comment if before.is_line_comment() => continue,
            Name | Word => (tight || spaced || broken, None),
            Variable => (tight, None),
            TypeName => (tight || broken && !before.is_other_type(), None),
            RightBracket | RightBrace | RightParen => (tight || broken, None),
            SingleQuoted | DoubleQuoted | StringEnd => (spaced, None),
            LeftBrace => (tight || broken || spaced && is_block(), Some("")),
            LeftParen | LeftBracket => (tight || broken, Some("")),
            Semicolon | Comma | Colon => (spaced || broken, Some(" ")),
            _ => (spaced, Some(" ")),
        };
        if !is_fine {
            let message =
                needs("bracket", wanted.unwrap_or(if tight { " " } else { "" }), "before");
            report.add(bracket.span(), message).fix(wanted.and_then(|text| gap.replace(text)));
        }
    }
}
