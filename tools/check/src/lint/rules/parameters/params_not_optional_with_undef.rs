//! Defaults of `undef` that the type refuses.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "params_not_optional_with_undef",
    about: "A parameter that defaults to `undef` is `Optional`, or a `Variant` with `Undef`.",
    gem: Some("puppet-lint-params_not_optional_with_undef-check"),
    bad: "class ntp (String $server = undef) {}\n",
    good: "class ntp (Optional[String] $server = undef) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for (_, parameter) in file.parameters() {
        let (Some(data_type), Some(default)) = (&parameter.data_type, &parameter.default) else {
            continue;
        };
        let allows_undef = match (type_name(data_type), &data_type.kind) {
            (Some("Variant"), ExprKind::Access(it)) => {
                it.keys.iter().any(|key| type_name(key) == Some("Undef"))
            }
            // An alias may allow it.
            (name, _) => name.is_none_or(|name| name == "Optional" || !is_core_type(name)),
        };
        if default.kind == ExprKind::Undef && !allows_undef {
            report.add(
                parameter.name.span,
                "this parameter defaults to `undef`, and is not `Optional`",
            );
        }
    }
}
