//! Numbers that start with a zero.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "leading_zero",
    about: "A zero before a number makes it octal, so that `0750` is 488. A mode or a code needs \
        quotes.",
    gem: Some("puppet-lint-leading_zero-check"),
    bad: "$mode = 0750\n",
    good: "$mode = '0750'\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for number in file.tokens.of_kind(Number) {
        if let [b'0', b'0'..=b'9', ..] = number.text().as_bytes() {
            report
                .add(number.span(), "this number is octal")
                .hint("put it in quotes if it is text");
        }
    }
}
