//! The edges of a catalog: containment, and what the relationships among its parameters say.

use bunraku_model::catalog::split_reference;
use bunraku_model::value::flatten;
use bunraku_model::{Result, Value};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::codec::Reader;
use super::{Row, Slice, Tables};
use crate::entity::Entity;

/// Each metaparameter, the name of its edges, and whether they lead away from its resource.
const RELATIONSHIPS: [(&str, &str, bool); 4] = [
    ("before", "before", true),
    ("require", "required-by", false),
    ("notify", "notifies", true),
    ("subscribe", "subscription-of", false),
];

/// A node's edges, as `[source_type, source_title, target_type, target_title, relationship]`.
pub(super) fn of(store: &Tables, node: usize) -> Result<Vec<Row>> {
    let resources = store.listed(&Slice { node: Some(node), ..Slice::all(Entity::Resources) })?;
    let stored = &store.nodes[node];
    let mut edges = IndexSet::<_, FxBuildHasher>::default();
    let pairs = stored.shelf.get(stored.edges)?;
    let mut pairs = Reader(&pairs);
    let uncollected: FxHashSet<_> = (0..pairs.number()).map(|_| pairs.number() as usize).collect();
    while !pairs.0.is_empty() {
        edges.insert((pairs.number() as usize, pairs.number() as usize, "contains"));
    }

    let mut positions = FxHashMap::default();
    for (position, resource) in resources.iter().enumerate() {
        let [title, type_name] = [0, 1].map(|at| resource.record.head[at].as_str());
        positions.insert((type_name, title), position);
        for alias in parameter(resource, "alias")? {
            positions.entry((type_name, alias.as_str())).or_insert(position);
        }
    }
    for (position, resource) in
        resources.iter().enumerate().filter(|it| !uncollected.contains(&it.0))
    {
        for (name, relationship, leads_away) in RELATIONSHIPS {
            let references = flatten(parameter(resource, name)?);
            for (type_name, title) in
                references.iter().filter_map(|it| split_reference(it.as_str()?))
            {
                let find = |title| positions.get(&(Some(type_name), Some(title))).copied();
                let folder = || find(title.trim_end_matches('/')).filter(|_| type_name == "File");
                edges.extend(find(title).or_else(folder).map(|other| match leads_away {
                    true => (position, other, relationship),
                    false => (other, position, relationship),
                }));
            }
        }
    }
    let end = |position: usize| [1, 0].map(|at| resources[position].record.head[at].clone());
    let row = |(source, target, relationship): (_, _, &str)| {
        Row::new(node, [&end(source)[..], &end(target), &[relationship.into()]].concat())
    };
    Ok(edges.into_iter().map(row).collect())
}

fn parameter<'a>(resource: &'a Row, name: &str) -> Result<&'a [Value]> {
    let parameters = resource.tail()?[0].as_hash();
    Ok(parameters.and_then(|parameters| parameters.get(name)).map_or(&[], Value::items))
}
