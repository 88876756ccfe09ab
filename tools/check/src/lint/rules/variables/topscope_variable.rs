//! A leading `::` before a class's variable.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "topscope_variable",
    about: "The name of another class's variable needs no `::` before it.",
    gem: Some("puppet-lint-topscope-variable-check"),
    bad: "\
class ntp::client {
  notice($::ntp::server)
}
",
    good: "\
class ntp::client {
  notice($ntp::server)
}
",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let variables = file.tokens.of_kind(Variable).filter(|_| !file.definitions.is_empty());
    for token in variables.filter(|it| !it.is_in_text()) {
        if token.variable_name().strip_prefix("::").is_some_and(|rest| rest.contains("::")) {
            report_rooted(file, token.span(), "$", report);
        }
    }
}
