//! Dashes after the names of variables.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "variable_contains_dash",
    about: "A dash ends the name of a variable, so `$time-server` is a subtraction, or in a string \
        `$time` and some text.",
    bad: "\
notice(\"$time-server\")
",
    good: "\
notice(\"${time_server}\")
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(Variable) {
        let rest = file.text[token.span().end as usize..].strip_prefix('-').unwrap_or_default();
        let runs_on = token.text().starts_with('$')
            && !token.text().ends_with(']')
            && rest.starts_with(|char: char| char.is_ascii_alphanumeric() || char == '_');
        if runs_on || token.variable_name().contains('-') {
            report.add(token.span(), "a dash cannot be part of a variable's name");
        }
    }
}
