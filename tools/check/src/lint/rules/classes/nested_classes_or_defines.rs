//! Definitions inside a class.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "nested_classes_or_defines",
    about: "Each class and defined type has a file of its own, where Puppet and readers find it.",
    bad: "\
class ntp {
  define peer {}
}
",
    good: "define ntp::peer {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for inner in file.definitions.iter().filter(|it| it.is_in_class) {
        report.add(inner.span, format!("this {} is defined inside a class", inner.noun()));
    }
}
