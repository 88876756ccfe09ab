//! The order of parameters.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "parameter_order",
    about: "Parameters without a default come first, where a reader sees what must be given.",
    bad: "define ntp::peer ($port = 123, $host) {}\n",
    good: "define ntp::peer ($host, $port = 123) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for definition in &file.definitions {
        let later = definition.tree.parameters.iter().skip_while(|it| it.default.is_none());
        for required in later.filter(|it| it.default.is_none()) {
            report.add(required.name.span, "this required parameter comes after an optional one");
        }
    }
}
