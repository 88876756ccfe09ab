//! Attributes that their owner lacks.

use bunraku_model::catalog::is_metaparameter;

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_parameter",
    about: "Each attribute is a parameter of its class, defined type, core type or EPP template, \
        or a metaparameter. Types in Ruby are not checked.",
    bad: "ntp::peer { 'a': host => 'ntp1', prot => 123 }\n",
    good: "ntp::peer { 'a': host => 'ntp1', port => 123 }\n",
    foretells: &[DiagnosticCode::UnknownParameter],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    for used in names.outline.uses.iter().filter(|it| it.kind == Kind::Attribute) {
        let Some((kind, owner)) = &used.owner else { continue };
        let is_everywhere =
            *kind != Kind::Template && (used.name == "name" || is_metaparameter(&used.name));
        if !is_everywhere
            && let Some(found) = names.find(*kind, owner)
            && !found.is_open
            && found.parameter(&used.name).is_none()
        {
            let known = found.parameters.iter().map(|it| &it.name);
            report
                .add(used.span, format!("'{owner}' has no parameter '{}'", used.name))
                .suggest(&used.name, known);
        }
    }
}
