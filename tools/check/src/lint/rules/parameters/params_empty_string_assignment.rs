//! Empty strings as defaults.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "params_empty_string_assignment",
    about: "A parameter that may be absent defaults to `undef`. An empty string counts as true.",
    gem: Some("puppet-lint-params_empty_string-check"),
    bad: "class ntp (String $server = '') {}\n",
    good: "class ntp (Optional[String[1]] $server = undef) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for (_, parameter) in file.parameters() {
        if matches!(parameter.data_type.as_ref().and_then(type_name), Some("String" | "Variant"))
            && parameter.default.as_ref().is_some_and(|it| file.text_at(it.span) == "''")
        {
            report.add(parameter.name.span, "this parameter defaults to an empty string");
        }
    }
}
