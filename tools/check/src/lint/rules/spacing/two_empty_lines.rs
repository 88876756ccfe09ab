//! Runs of empty lines.

use super::gaps::report_empty_line;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_two_empty_lines",
    about: "At most one empty line stands between two others.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "\
include ntp


include ssh
",
    good: "\
include ntp

include ssh
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    let further = file.tokens.gaps().flat_map(|gap| gap.lines().skip(2));
    for blanks in further.filter(|it| !it.line_break.is_empty()) {
        report_empty_line(blanks, "one empty line is enough", report);
    }
}
