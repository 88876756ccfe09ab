//! A plugin's name for the check of capitals in variables.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "variable_contains_upcase",
    about: "The same as `variable_is_lowercase`.",
    gem: Some("puppet-lint-variable_contains_upcase"),
    bad: "$timeServer = 'ntp1'\n",
    good: "$time_server = 'ntp1'\n",
    check: super::variable_is_lowercase::RULE.check,
    ..Rule::WARNING
};
