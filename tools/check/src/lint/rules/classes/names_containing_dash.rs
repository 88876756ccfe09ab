//! Dashes in the name of a definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "names_containing_dash",
    about: "The name of a class or defined type has underscores in place of dashes, which Puppet \
        refuses.",
    bad: "class ntp::time-server {}\n",
    good: "class ntp::time_server {}\n",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for definition in file.definitions.iter().filter(|it| it.name().contains('-')) {
        report.add(
            definition.tree.name.span,
            format!("the name of this {} has a dash", definition.noun()),
        );
    }
}
