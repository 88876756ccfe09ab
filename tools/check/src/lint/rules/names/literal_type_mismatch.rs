//! Literals that their parameter refuses.

use crate::index::Found;
use crate::lint::names::literal_value;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "literal_type_mismatch",
    about: "A literal that is given to a class, a defined type or an EPP template has the type of \
        its parameter.",
    bad: "ntp::peer { 'a': host => 'ntp1', port => '123' }\n",
    good: "ntp::peer { 'a': host => 'ntp1', port => 123 }\n",
    foretells: &[DiagnosticCode::TypeMismatch],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    let mut judge = |owner: &Found, name: &str, expr: &Expr| {
        // `undef` asks for the default.
        if let Some(value) = literal_value(expr).filter(|value| !value.is_undef())
            && let Some(written) = owner.parameter(name).and_then(|it| it.data_type.as_ref())
            && let Some(message) = names.mismatch(written, &value, name)
        {
            report.add(expr.span, message);
        }
    };
    for expr in &file.exprs {
        let ExprKind::Resource(resource) = &expr.kind else { continue };
        for body in &resource.bodies {
            let owner = match literal_text(&resource.type_name) {
                Some("class") => {
                    literal_text(&body.title).and_then(|it| names.find(Kind::Class, it))
                }
                name => name.and_then(|name| names.find(Kind::ResourceType, name)),
            };
            let Some(owner) = owner else { continue };
            body.attributes.iter().for_each(|it| judge(&owner, &it.name.text, &it.value));
        }
    }
    for (_, call) in file.calls().filter(|(function, _)| *function == "epp") {
        if let [template, arguments] = &call.arguments[..]
            && let ExprKind::Hash(entries) = &arguments.kind
            && let Some(owner) =
                literal_text(template).and_then(|it| names.find(Kind::Template, it))
        {
            let named = entries.iter().filter_map(|it| Some((literal_text(&it.key)?, &it.value)));
            named.for_each(|(name, value)| judge(&owner, name, value));
        }
    }
}
