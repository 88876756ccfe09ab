//! Capitals in the name of a definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "names_containing_uppercase",
    about: "The name of a class or defined type is in lower case, which is how Puppet reads it.",
    bad: "class ntp::timeServer {}\n",
    good: "class ntp::timeserver {}\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for definition in file.definitions.iter().filter(|it| it.name().contains(char::is_uppercase)) {
        let span = definition.tree.name.span;
        report
            .add(span, format!("the name of this {} has a capital", definition.noun()))
            .fix([Edit::new(span, definition.name().to_lowercase())]);
    }
}
