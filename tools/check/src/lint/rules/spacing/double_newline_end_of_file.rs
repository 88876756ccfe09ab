//! Empty lines at the end of a file.

use super::gaps::report_empty_line;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_double_newline_end_of_file",
    about: "A file does not end with an empty line.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "include ntp\n\n",
    good: "include ntp\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    let lines: Vec<_> = file.tokens.end().gap_before().lines().collect();
    let last = lines.into_iter().rev().take_while(|it| it.text.is_empty() && it.follows_break);
    for blanks in last.skip(1) {
        report_empty_line(blanks, "the file ends with an empty line", report);
    }
}
