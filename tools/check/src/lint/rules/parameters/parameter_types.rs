//! Parameters without a type.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "parameter_types",
    about: "Each parameter of a class or defined type has a data type.",
    gem: Some("puppet-lint-param-types"),
    bad: "class ntp ($server) {}\n",
    good: "class ntp (Stdlib::Host $server) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for (_, parameter) in file.parameters().filter(|(_, it)| it.data_type.is_none()) {
        report.add(
            parameter.name.span,
            format!("the parameter '{}' has no type", parameter.name.text),
        );
    }
}
