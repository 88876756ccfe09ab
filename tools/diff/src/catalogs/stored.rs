//! Catalogs that Puppet, PuppetDB or an earlier run has stored.

use bunraku_model::catalog::{Catalog, Edge, Kind, Resource, Tags, split_reference};
use bunraku_model::mask::Mask;
use bunraku_model::{Name, Result, Value, error, name};
use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;

use super::pairs::key;
use super::values::{as_set, each_flat, plain};

/// What a report says if a side's catalogs come from PuppetDB.
pub(crate) const NOT_IN_PUPPETDB: &str = "PuppetDB does not keep the order of resources, Sensitive \
    or other rich values, or which of its own exports a node collects.";

/// Reads what a comparison needs from a catalog: in the wire format, as the server's v4 endpoint
/// gives it, or as PuppetDB answers or exports it. Rich data stays tagged.
pub fn read_catalog(document: &Value) -> Result<Catalog> {
    let document = unwrap(document);
    // PuppetDB's answer has each list beside a link to it.
    let list = |key| entry(document, key).map(|it| entry(it, "data").unwrap_or(it))?.as_array();
    let resources = list("resources").and_then(|all| all.iter().map(read_resource).collect());
    let resources: Vec<Resource> = resources.ok_or_else(|| {
        error!(BadCatalog, "this is no catalog: it needs `resources`, each with a type and a title")
    })?;
    let index: FxHashMap<_, _> = resources.iter().map(key).zip(0..).collect();
    let read_edge = |edge: &Value| {
        let [source, target] = ["source", "target"].map(|end| {
            let (type_name, title) = read_end(edge, end)?;
            index.get(&(Name::new(type_name), own_title(type_name, title))).copied()
        });
        // PuppetDB has edges for relationships too, which the attributes say again.
        let contains = text(edge, "relationship").is_none_or(|kind| kind == "contains");
        Some(Edge { source: source?, target: target? }).filter(|_| contains)
    };
    Ok(Catalog {
        name: text(document, "name").or(text(document, "certname")).unwrap_or_default().into(),
        environment: text(document, "environment").unwrap_or_default().into(),
        edges: list("edges").unwrap_or_default().iter().filter_map(read_edge).collect(),
        resources,
        ..Catalog::default()
    })
}

pub(crate) fn is_from_puppetdb(document: &Value) -> bool {
    entry(unwrap(document), "certname").is_some()
}

/// A query gives an array, the v4 endpoint has `catalog`, and Puppet 3 has `data`.
fn unwrap(document: &Value) -> &Value {
    let only = if let [only] = document.items() { only } else { document };
    entry(only, "catalog").or(entry(only, "data")).unwrap_or(only)
}

fn read_end<'a>(edge: &'a Value, end: &str) -> Option<(&'a str, &'a str)> {
    match entry(edge, end) {
        Some(Value::String(reference)) => split_reference(reference),
        Some(parts) => text(parts, "type").zip(text(parts, "title")),
        None => text(edge, &format!("{end}_type")).zip(text(edge, &format!("{end}_title"))),
    }
}

/// The main class is spelt in either case, by version and by the way that a catalog took.
fn own_title<'a>(type_name: &str, title: &'a str) -> &'a str {
    if type_name == "Class" && title == "Main" { "main" } else { title }
}

/// Gives a catalog from PuppetDB what that has lost, as the `other` side has it, and takes away
/// what it has added. What then differs is a change.
pub(crate) fn fill_in(stored: &mut Catalog, other: &Catalog) {
    let positions: FxHashMap<_, _> = other.resources.iter().map(key).zip(0..).collect();
    let twin = |resource: &Resource| positions.get(&key(resource)).copied();
    let mut resources: Vec<_> = stored.resources.drain(..).enumerate().collect();
    let mut moved = vec![None; resources.len()];
    resources.retain(|(_, resource)| !resource.exported || twin(resource).is_some());
    resources.sort_by_cached_key(|(_, resource)| twin(resource).unwrap_or(usize::MAX));
    for (index, mut resource) in resources {
        if let Some(position) = twin(&resource) {
            fill_in_resource(&mut resource, &other.resources[position]);
        }
        moved[index] = Some(stored.resources.len());
        stored.resources.push(resource);
    }
    let edge =
        |edge: &Edge| Some(Edge { source: moved[edge.source]?, target: moved[edge.target]? });
    stored.edges = stored.edges.iter().filter_map(edge).collect();
}

fn fill_in_resource(stored: &mut Resource, other: &Resource) {
    if own_aliases(stored) == own_aliases(other) {
        stored.parameters.retain(|(name, _)| *name != name!("alias"));
        stored.parameters.extend(other.parameter("alias").map(|it| (name!("alias"), it.clone())));
    }
    for (name, value) in &other.parameters {
        let wire = plain(value);
        match stored.parameters.iter_mut().find(|(known, _)| known == name) {
            // Equal hashes can have their keys in any order.
            Some((_, own)) if *own == wire || is_rich(&wire) => *own = value.clone(),
            Some((_, own)) if *name == name!("audit") && as_set(own) == as_set(value) => {
                *own = value.clone();
            }
            None if other.sensitive_parameters.contains(name) => {
                stored.parameters.push((*name, value.clone()));
                stored.sensitive_parameters.push(*name);
            }
            // PuppetDB is not sent an attribute that holds a secret anywhere within.
            None if Mask::default().finds_secret_in(&wire) && is_rich(&wire) => {
                stored.parameters.push((*name, value.clone()));
            }
            _ => {}
        }
    }
}

/// The aliases of a resource, without its name, which PuppetDB's terminus adds to them.
fn own_aliases(resource: &Resource) -> Option<Value> {
    let others = resource.parameters.iter().filter(|(name, _)| *name != name!("alias"));
    let is_name = |alias: &Value| {
        alias.as_str() == Some(resource.title.trim_end_matches('/'))
            || others.clone().any(|(_, value)| value == alias || value.items() == [alias.clone()])
    };
    let all = as_set(resource.parameter("alias")?)?;
    as_set(&all.items().iter().filter(|alias| !is_name(alias)).cloned().collect())
}

/// Whether plain data has a tagged value in it.
fn is_rich(wire: &Value) -> bool {
    with_stack(|| match wire {
        Value::Array(items) => items.iter().any(is_rich),
        Value::Hash(entries) => entries.contains_key("__ptype") || entries.values().any(is_rich),
        _ => false,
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
        title: own_title(text(resource, "type")?, text(resource, "title")?).into(),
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
