//! Required parameters that are left out.

use bunraku_syntax::tree::Form;
use rustc_hash::FxHashSet;

use crate::index::Origin;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "missing_parameter",
    about: "A resource of a defined type sets each parameter that has no default, unless resource \
        defaults, an override or a collector anywhere might. Classes are not checked, since \
        Hiera may have the value.",
    bad: "ntp::peer { 'a': port => 123 }\n",
    good: "ntp::peer { 'a': host => 'ntp1', port => 123 }\n",
    foretells: &[DiagnosticCode::MissingParameter],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    for expr in &file.exprs {
        let ExprKind::Resource(resource) = &expr.kind else { continue };
        let Some(name) =
            literal_text(&resource.type_name).filter(|_| resource.form == Form::Regular)
        else {
            continue;
        };
        let Some(found) =
            names.find(Kind::ResourceType, name).filter(|it| it.origin == Origin::Puppet)
        else {
            continue;
        };
        let (defaults, bodies): (Vec<_>, Vec<_>) =
            resource.bodies.iter().partition(|it| it.title.kind == ExprKind::Default);
        for body in bodies {
            let attributes = defaults.iter().chain([&body]).flat_map(|it| &it.attributes);
            let given: FxHashSet<_> = attributes.map(|it| it.name.text.as_str()).collect();
            let required =
                found.parameters.iter().filter(|it| it.default.is_none() && !given.contains("*"));
            for parameter in required.map(|it| it.name.as_str()).filter(|it| !given.contains(it)) {
                // A metaparameter comes down from what contains the resource.
                if !bunraku_model::catalog::is_metaparameter(parameter)
                    && !names.is_amended(name, parameter)
                {
                    report
                        .add(body.title.span, format!("'{name}' needs a value for '{parameter}'"));
                }
            }
        }
    }
}
