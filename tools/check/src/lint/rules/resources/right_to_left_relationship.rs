//! Arrows that point left.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "right_to_left_relationship",
    about: "A chain reads from left to right, in the order in which things happen.",
    bad: "Service['ntp'] <- Package['ntp']\n",
    good: "Package['ntp'] -> Service['ntp']\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for arrow in file.tokens.of_kind(Require) {
        report.add(arrow.span(), "this arrow points left").hint("swap its sides, and write `->`");
    }
}
