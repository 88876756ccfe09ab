//! Comments that start with two slashes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "slash_comments",
    about: "A comment starts with `#`. Puppet reads `//` as an empty regular expression.",
    bad: "\
// Keeps the time, as the site's policy demands.
include ntp
",
    good: "\
# Keeps the time, as the site's policy demands.
include ntp
",
    fixes: Fixes::Repair,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    if !file.text.contains("//") {
        return;
    }
    for token in file.tokens.iter().filter(|it| matches!(it.kind(), Regex | Slash)) {
        let start = token.span().start;
        let Some(rest) = file.text[start as usize..].strip_prefix("//") else { continue };
        let is_operand = matches!(token.previous().kind(), Match | NotMatch | LeftParen | Equals)
            || rest.trim_start_matches(' ').starts_with([',', ')', ']', ':', '=']);
        if !is_operand && token.previous().kind() != Slash {
            let slashes = Span::new(start, start + 2);
            report
                .add(slashes, "a comment starts with `#`, not `//`")
                .fix([Edit::new(slashes, "#")]);
        }
    }
}
