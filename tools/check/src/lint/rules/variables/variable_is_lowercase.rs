//! Capitals in the names of variables.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "variable_is_lowercase",
    about: "The name of a variable is in lower case, with underscores between its words.",
    bad: "$timeServer = 'ntp1'\n",
    good: "$time_server = 'ntp1'\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(Variable) {
        if token.variable_name().bytes().any(|byte| byte.is_ascii_uppercase()) {
            report.add(token.span(), "the name of this variable has a capital");
        }
    }
}
