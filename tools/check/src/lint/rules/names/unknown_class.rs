//! Classes that do not exist.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_class",
    about: "Each class that is declared, inherited or referred to exists. One that the file asks \
        `defined` about need not.",
    bad: "include ntp::cilent\n",
    good: "include ntp::client\n",
    foretells: &[DiagnosticCode::UnknownClass],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    names.report_unknown(file, report, (Kind::Class, "class"), |name| {
        ["", "main", "settings"].iter().any(|it| it.eq_ignore_ascii_case(name))
            || names.has(Kind::Class, name)
    });
}
