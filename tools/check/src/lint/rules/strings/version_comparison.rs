//! Versions that are compared as numbers.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "version_comparison",
    about: "A variable whose name ends with `version` or `release` is compared with `versioncmp`, \
        which knows that 1.10 comes after 1.9.",
    gem: Some("puppet-lint-version_comparison-check"),
    bad: "if $version >= '1.9' { include ntp }\n",
    good: "if versioncmp($version, '1.9') >= 0 { include ntp }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for variable in file.tokens.of_kind(Variable) {
        let operator = variable.next_code();
        let is_numeric = match operator.kind() {
            Less | LessEqual | Greater | GreaterEqual => true,
            EqualEqual | NotEqual => operator.next_code().kind() == Number,
            _ => false,
        };
        if is_numeric && ["version", "release"].iter().any(|end| variable.text().ends_with(end)) {
            report
                .add(variable.span(), "this version is compared as a number or as text")
                .hint("use `versioncmp`");
        }
    }
}
