//! Templates that do not exist.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_template",
    about: "The module has each template that `epp` or `template` names.",
    bad: "$config = epp('ntp/templates/ntp.conf.epp')\n",
    good: "$config = epp('ntp/ntp.conf.epp')\n",
    foretells: &[DiagnosticCode::FileNotFound],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    names.report_unknown(file, report, (Kind::Template, "template"), |name| {
        // An absolute path is one on the server.
        name.starts_with('/') || names.index.locate(Kind::Template, name).is_some()
    });
}
