//! The last line break.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_missing_newline_end_of_file",
    about: "The last line ends with a line break, like every other.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "include ntp",
    good: "include ntp\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    if !file.text.is_empty() && !file.text.ends_with('\n') {
        let end = file.tokens.end().span();
        report.add(end, "the last line has no line break").fix([Edit::new(end, file.line_break())]);
    }
}
