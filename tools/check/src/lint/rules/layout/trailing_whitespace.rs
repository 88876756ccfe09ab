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
    for (line, text) in file.lines().filter(|(_, text)| text.ends_with(char::is_whitespace)) {
        let blanks = Span::new(line.start + text.trim_end().len() as u32, line.end);
        if file.tokens.is_gap(blanks) {
            report.add(blanks, "this line ends with blanks").fix([Edit::new(blanks, "")]);
        }
    }
}
