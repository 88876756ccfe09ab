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
    for (line, text) in file.lines().skip(1) {
        let width = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count() as u32;
        let indentation = Span::new(line.start, line.start + width);
        if width % 2 == 1 && file.tokens.is_gap(indentation) {
            report.add(indentation, "this indentation is no multiple of two spaces");
        }
    }
}
