//! Empty lines at the start of a file.

use super::gaps::report_empty_line;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_newline_beginning_of_file",
    about: "A file does not start with an empty line.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "\ninclude ntp\n",
    good: "include ntp\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    let lines = file.tokens.at(0).gap_before().lines();
    for blanks in lines.take_while(|it| it.text.is_empty() && !it.line_break.is_empty()) {
        report_empty_line(blanks, "the file starts with an empty line", report);
    }
}
