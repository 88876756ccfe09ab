//! Capitalised names that mean nothing.

use bunraku_model::Type;

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_data_type",
    about: "Each capitalised name is a data type, an alias or a resource type.",
    bad: "define ntp::pool (Ntp::Prot $port) {}\n",
    good: "define ntp::pool (Ntp::Port $port) {}\n",
    foretells: &[DiagnosticCode::UnknownResourceType],
    reads: Reads::NamesInCode,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    names.report_unknown(file, report, (Kind::DataType, "type"), |name| {
        let name = name.trim_start_matches("::");

        Type::builtin(name, file.dialect).is_some()
        || names.has(Kind::DataType, name)
        || names.has(Kind::ResourceType, name)
        // A member of a `TypeSet`, or one of Puppet's internal types.
        || name.rsplit_once("::").is_some_and(|(set, _)| {
            let set = names.find(Kind::DataType, set);
            set.is_some_and(|it| it.signatures.iter().all(|it| it.starts_with("TypeSet")))
        })
        || ["Pcore::", "Puppet::AST::", "Puppet::Lookup"].iter().any(|it| name.starts_with(it))
    });
}
