//! `lookup` in a parameter's default.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "lookup_in_parameter",
    about: "Puppet looks up a class's parameters by itself. As in the plugin, only a list with a \
        blank before its `(` is checked.",
    gem: Some("puppet-lint-lookup_in_parameter-check"),
    bad: "class ntp (String $server = lookup('ntp::server')) {}\n",
    good: "class ntp (String $server) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for (owner, parameter) in file.parameters() {
        if owner.keyword.next_code().gap_after().text.is_empty() {
            continue;
        }
        for name in file.tokens.within(parameter.span).filter(|it| it.text() == "lookup") {
            if name.next().kind() == LeftParen {
                report.add(name.span(), "this default is looked up");
            }
        }
    }
}
