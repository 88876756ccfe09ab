//! Catalogs that Puppet or an earlier run has stored.

use bunraku_model::catalog::{Catalog, Edge, Kind, Resource, Tags};
use bunraku_model::{Name, Result, Value, error};
use rustc_hash::FxHashMap;

use super::each_flat;

/// Reads what a comparison needs from a catalog in the wire format. Rich data stays tagged.
pub fn read_catalog(document: &Value) -> Result<Catalog> {
    // Puppet 3 wraps the catalog.
    let document = entry(document, "data").unwrap_or(document);
    let list = |key| entry(document, key).and_then(Value::as_array);
    let resources = list("resources").and_then(|all| all.iter().map(read_resource).collect());
    let resources: Vec<Resource> = resources.ok_or_else(|| {
        error!(BadCatalog, "this is no catalog: it needs `resources`, each with a type and a title")
    })?;
    let index: FxHashMap<_, _> = resources.iter().map(Resource::to_string).zip(0..).collect();
    let read_edge = |edge: &Value| {
        let [source, target] = ["source", "target"].map(|end| index.get(text(edge, end)?).copied());
        Some(Edge { source: source?, target: target? })
    };
    Ok(Catalog {
        name: text(document, "name").unwrap_or_default().into(),
        environment: text(document, "environment").unwrap_or_default().into(),
        edges: list("edges").unwrap_or_default().iter().filter_map(read_edge).collect(),
        resources,
        ..Catalog::default()
    })
}

fn read_resource(resource: &Value) -> Option<Resource> {
    let parameters = entry(resource, "parameters").and_then(Value::as_hash).into_iter().flatten();
    let parameters =
        parameters.map(|(name, value)| Some((Name::new(name.as_str()?), value.clone())));
    let mut sensitive_parameters = Vec::new();
    if let Some(names) = entry(resource, "sensitive_parameters") {
        each_flat(names, &mut |name| sensitive_parameters.extend(name.as_str().map(Name::new)));
    }
    let kinds = [Kind::CompilableType, Kind::DefinedType, Kind::Class];
    let kind = kinds.into_iter().find(|kind| text(resource, "kind") == Some(kind.as_str()));
    Some(Resource {
        type_name: Name::new(text(resource, "type")?),
        title: text(resource, "title")?.into(),
        tags: Tags::default(),
        file: text(resource, "file").map(Into::into),
        line: entry(resource, "line").and_then(Value::as_int).and_then(|line| line.try_into().ok()),
        exported: entry(resource, "exported").is_some_and(Value::is_truthy),
        kind: kind.unwrap_or(Kind::Unknown),
        parameters: parameters.collect::<Option<_>>()?,
        sensitive_parameters,
    })
}

fn entry<'a>(hash: &'a Value, key: &str) -> Option<&'a Value> {
    hash.as_hash()?.get(key)
}

fn text<'a>(hash: &'a Value, key: &str) -> Option<&'a str> {
    entry(hash, key)?.as_str()
}
