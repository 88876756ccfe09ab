//! What the agent must get from the server: the catalog's own text, and the files of modules.

use bunraku_model::catalog::{Catalog, Resource};
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Semantics, Value, error, name};

use super::report::{Report, holds};
use super::{Graph, Reason};
use crate::Environment;
use crate::resource_types::core::served_path;

pub(super) fn check(env: &Environment, catalog: &Catalog, graph: &Graph, report: &mut Report) {
    let sends_only_json = Semantics::of(env.dialect()).sends_only_json;
    for (index, resource) in catalog.resources.iter().enumerate() {
        for (name, value) in &resource.parameters {
            if *name == name!("source") && !graph.is_container(index) {
                sources(env, index, resource, value.items(), report);
            }
            if sends_only_json && let Some(fault) = unsendable(resource, *name, value) {
                report.add(index, Some(*name), fault);
            }
        }
    }
}

/// The error for a value that JSON cannot hold.
pub(crate) fn unsendable(
    resource: &Resource,
    attribute: Name,
    value: &Value,
) -> Option<Diagnostic> {
    holds(value, &|part| matches!(part, Value::RawString(_))).then(|| {
        error!(
            NotSendable,
            "the server cannot send the catalog: the {attribute} of {resource} is not UTF-8"
        )
        .hint("read such a file with `binary_file`, or give it as a `source`")
    })
}

fn sources(
    env: &Environment,
    index: usize,
    resource: &Resource,
    sources: &[Value],
    report: &mut Report,
) {
    let served: Vec<_> =
        sources.iter().filter_map(|source| served_path(source.as_str()?)).collect();
    // A module's name alone stands for all its files.
    let whole = |path: &str| if path.contains('/') { path.to_owned() } else { format!("{path}/") };
    let Some(&last) = served.last() else { return };
    if served.iter().any(|path| env.module_file(&whole(path)).is_some()) {
        return;
    }
    // A file asks for its source even to remove itself, unless it has the checksum already.
    let is_absent = resource.parameter("ensure").and_then(Value::as_str) == Some("absent");
    if is_absent
        && (resource.type_name != name!("File") || resource.parameter("checksum_value").is_some())
    {
        return;
    }
    if served.len() < sources.len() {
        return report.skip(index, Some(name!("source")), Reason::Machine);
    }
    let mut fault = env.missing_file("files", &whole(last));
    fault.code = DiagnosticCode::MissingSource;
    fault.message = match served.len() {
        1 => format!("no module has the source of {resource}, 'puppet:///modules/{last}'"),
        count => format!("no module has any of the {count} sources of {resource}"),
    };
    if resource.sensitive_parameters.contains(&name!("source")) {
        fault = error!(MissingSource, "no module has the source of {resource}");
    }
    report.add(index, Some(name!("source")), fault);
}
