//! Indentation of an odd width.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "2sp_soft_tabs",
    about: "Each line is indented by a multiple of two spaces. `bunraku fmt` sees to that.",
    bad: "\
if $enabled {
   include ntp
}
",
    good: "\
if $enabled {
  include ntp
}
",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for blanks in file.tokens.gaps().flat_map(Gap::lines).filter(|it| it.follows_break) {
        if blanks.text.chars().count() % 2 == 1 {
            report.add(blanks.span, "this indentation is no multiple of two spaces");
        }
    }
}
