//! Blanks at the end of a line.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "trailing_whitespace",
    about: "A line of code ends without blanks. Strings, heredocs and comments are left alone.",
    bad: "include ntp  \n",
    good: "include ntp\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in file.tokens.gaps() {
        let ends_file = gap.after.kind() == End;
        for blanks in gap.lines().filter(|it| ends_file || !it.line_break.is_empty()) {
            if !blanks.text.is_empty() {
                report
                    .add(blanks.span, "this line ends with blanks")
                    .fix([Edit::new(blanks.span, "")]);
            }
        }
    }
}
