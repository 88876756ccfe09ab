//! Resource types that do not exist.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_resource_type",
    about: "The type of each resource is a defined type, a module's type in Ruby, or one of \
        Puppet's own.",
    bad: "pakage { 'ntp': }\n",
    good: "package { 'ntp': }\n",
    foretells: &[DiagnosticCode::UnknownResourceType],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    names.report_unknown(file, report, (Kind::ResourceType, "resource type"), |name| {
        // `create_resources` takes `class`, and `@user` for virtual ones.
        let name = name.trim_start_matches('@');
        name.eq_ignore_ascii_case("class") || names.has(Kind::ResourceType, name)
    });
}
