//! Functions that do not exist.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_function",
    about: "Each function that is called exists, in Puppet or in an installed module.",
    bad: "$name = downcsae('NTP')\n",
    good: "$name = downcase('NTP')\n",
    foretells: &[DiagnosticCode::UnknownFunction],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    names.report_unknown(file, report, (Kind::Function, "function"), |name| {
        names.has(Kind::Function, name)
    });
}
