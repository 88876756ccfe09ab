//! The comment above a definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "documentation",
    about: "A comment stands right above each class and defined type, and says what it is for.",
    bad: "class ntp {}\n",
    good: "\
# Keeps the clock in step.
class ntp {}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for definition in &file.definitions {
        let gap = definition.keyword.gap_before();
        if gap.before.kind() != Comment || gap.lines().count() > 2 {
            report.add(
                definition.span,
                format!("this {} has no comment above it", definition.noun()),
            );
        }
    }
}
