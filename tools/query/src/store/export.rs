//! Catalogs as `puppetdb export` writes them.

use bunraku_model::catalog::Edge;
use bunraku_model::{Name, Result, Value, error};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codec::Writer;
use super::{Head, Shelf, StoredCatalog};

impl Shelf {
    /// Puts a catalog away that is already in PuppetDB's wire format.
    pub fn exported_catalog(&self, document: &Value) -> Result<StoredCatalog> {
        let invalid = || error!(BadCatalog, "this is no catalog of `puppetdb export`");
        let node = text(document, "certname").ok_or_else(invalid)?;
        let resources = entry(document, "resources").as_array().ok_or_else(invalid)?;
        let heads: Vec<_> =
            resources.iter().map(head).collect::<Option<_>>().ok_or_else(invalid)?;

        let identity = |(type_name, _, title): &Head<'_>| (*type_name, title.to_string());
        let positions: FxHashMap<_, _> = heads.iter().map(identity).zip(0..).collect();
        let edge = |edge: &Value| {
            let end = |end| positions.get(&identity(&head(entry(edge, end))?)).copied();
            Some(Edge { source: end("source")?, target: end("target")? })
        };
        let all = entry(document, "edges").items().iter();
        let (edges, others): (Vec<_>, Vec<_>) =
            all.partition(|edge| text(edge, "relationship") == Some("contains"));
        let edges: Vec<_> = edges.into_iter().filter_map(edge).collect();
        // The other edges follow from the parameters, except for an export that has none of them.
        let others = others.into_iter().filter_map(edge);
        let related: FxHashSet<_> = others.flat_map(|edge| [edge.source, edge.target]).collect();
        let uncollected = (0..heads.len()).filter(|at| heads[*at].1 && !related.contains(at));
        let uncollected: Vec<_> = uncollected.collect();

        let write = |out: &mut Writer, at: usize| {
            let parts = ["parameters", "tags", "file", "line"];
            out.array(parts.len());
            parts.iter().for_each(|part| out.value(entry(&resources[at], part)));
        };
        let environment = text(document, "environment").unwrap_or_default();
        self.arrange(node, environment, &heads, write, &uncollected, &edges)
    }
}

fn head(resource: &Value) -> Option<Head<'_>> {
    let is_exported = entry(resource, "exported").is_truthy();
    Some((Name::new(text(resource, "type")?), is_exported, text(resource, "title")?))
}

fn entry<'a>(object: &'a Value, key: &str) -> &'a Value {
    static MISSING: Value = Value::Undef;
    object.as_hash().and_then(|object| object.get(key)).unwrap_or(&MISSING)
}

fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    entry(object, key).as_str()
}
