//! Facts and catalogs, kept out of memory until a query looks at them.

mod cells;
mod codec;
mod edges;
mod export;
mod spool;
mod tables;

use std::ops::Range;
use std::sync::Arc;

use bunraku_model::catalog::{Edge, Resource};
use bunraku_model::{Diagnostic, Name, Result, Value, error};
pub(crate) use cells::Cells;
use codec::Writer;
use parking_lot::Mutex;
use smol_str::{SmolStr, ToSmolStr};
use spool::{Extent, Spool};
pub(crate) use tables::{Row, Slice, Tables};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::jsonb;

/// The metaparameters whose lists Puppet sorts before it sends them.
const UNORDERED: [&str; 8] =
    ["alias", "audit", "before", "check", "notify", "require", "subscribe", "tag"];

/// Room for facts and catalogs. What several nodes have in common takes it up once.
#[derive(Clone, Default)]
pub struct Shelf(Arc<Mutex<Spool>>);

/// The facts of one node, on a [`Shelf`].
#[derive(Clone)]
pub struct Factset(Arc<Stored>);

/// The facts of a fleet.
pub struct Factsets(pub(crate) Tables);

impl Factsets {
    /// Gathers the facts of nodes, in any order.
    pub fn new(nodes: impl IntoIterator<Item = Factset>) -> Factsets {
        Factsets(Tables::new(nodes.into_iter().map(|node| node.0)))
    }
}

/// The catalog of one node, on a [`Shelf`]. Two are equal if no query can tell them apart.
#[derive(Clone)]
pub struct StoredCatalog(pub(crate) Arc<Stored>);

impl StoredCatalog {
    /// The name of its node.
    pub fn node(&self) -> &str {
        &self.0.name
    }
}

impl PartialEq for StoredCatalog {
    fn eq(&self, other: &StoredCatalog) -> bool {
        self.0.digest == other.0.digest
    }
}

/// What stays in memory of a node's facts or catalog.
pub(crate) struct Stored {
    pub(crate) name: SmolStr,
    environment: SmolStr,
    digest: u128,
    shelf: Shelf,
    groups: Box<[Group]>,
    /// Positions in the groups: the number of uncollected resources and each of them, and then a
    /// pair for each resource that contains another.
    edges: Extent,
}

/// All facts, or the resources of one type that are exported, or those that are not.
struct Group {
    key: GroupKey,
    /// The title and the extent of each.
    list: Extent,
}

type GroupKey = Option<(Name, bool)>;

/// A resource's type, whether it is exported, and its title.
type Head<'a> = (Name, bool, &'a str);

/// A fact or resource on its way to the shelf, with its place among the bytes written for it.
struct Item<'a> {
    key: GroupKey,
    title: &'a str,
    bytes: Range<usize>,
}

impl Shelf {
    /// Puts the facts of a node away. They should include `trusted`.
    pub fn facts<'a>(
        &self,
        node: &str,
        environment: &str,
        facts: impl IntoIterator<Item = (&'a str, &'a Value)>,
    ) -> Result<Factset> {
        let mut out = Writer::default();
        let item = |(title, value)| {
            let start = out.0.len();
            out.array(1);
            out.value(value);
            Item { key: None, title, bytes: start..out.0.len() }
        };
        let mut items: Vec<_> = facts.into_iter().map(item).collect();
        items.sort_by(|a, b| jsonb::key_order(a.title, b.title));
        self.put(node, environment, &items, &out.0, &[]).map(Factset)
    }

    /// Puts a catalog away as Puppet sends it to PuppetDB: without `Sensitive` parameters, and with
    /// rich values as strings.
    ///
    /// Beside each resource stands the `alias` that replaces its own, if any. `edges` says which
    /// contains which. The other edges follow from the relationships among the parameters, but not
    /// for the resources at the positions in `uncollected`, which are only exported.
    pub fn catalog(
        &self,
        node: &str,
        environment: &str,
        resources: &[(&Resource, Option<Value>)],
        uncollected: &[usize],
        edges: &[Edge],
    ) -> Result<StoredCatalog> {
        let heads = resources.iter().map(|(it, _)| (it.type_name, it.exported, &*it.title));
        let write = |out: &mut Writer, at: usize| {
            write_resource(out, resources[at].0, resources[at].1.as_ref());
        };
        self.arrange(node, environment, &Vec::from_iter(heads), write, uncollected, edges)
    }

    /// Puts resources away in groups. `write` gives the rest of the one at a position in `heads`.
    fn arrange(
        &self,
        node: &str,
        environment: &str,
        heads: &[Head],
        write: impl Fn(&mut Writer, usize),
        uncollected: &[usize],
        edges: &[Edge],
    ) -> Result<StoredCatalog> {
        let mut order: Vec<_> = (0..heads.len()).collect();
        order.sort_by_key(|&at| (heads[at].0.as_str(), heads[at].1));
        let mut positions = vec![0; order.len()];
        let (mut out, mut items) = (Writer::default(), Vec::with_capacity(order.len()));
        for (position, at) in order.into_iter().enumerate() {
            let ((type_name, exported, title), start) = (heads[at], out.0.len());
            positions[at] = position as u64;
            write(&mut out, at);
            items.push(Item { key: Some((type_name, exported)), title, bytes: start..out.0.len() });
        }
        let mut pairs = Writer::default();
        pairs.number(uncollected.len() as u64);
        let ends = edges.iter().flat_map(|edge| [edge.source, edge.target]);
        uncollected.iter().copied().chain(ends).for_each(|at| pairs.number(positions[at]));
        self.put(node, environment, &items, &out.0, &pairs.0).map(StoredCatalog)
    }

    fn put(
        &self,
        node: &str,
        environment: &str,
        items: &[Item],
        bytes: &[u8],
        edges: &[u8],
    ) -> Result<Arc<Stored>> {
        let hash = |item: &Item| xxh3_128(&bytes[item.bytes.clone()]);
        let hashes: Vec<_> = items.iter().map(hash).collect();
        let mut digest = Xxh3::new();
        for (item, hash) in items.iter().zip(&hashes) {
            let (type_name, exported) = item.key.map_or(("", false), |key| (key.0.as_str(), key.1));
            let parts = [type_name.as_bytes(), &[exported.into()], item.title.as_bytes()];
            parts.iter().for_each(|part| digest.update(part));
            digest.update(&hash.to_le_bytes());
        }
        [environment.as_bytes(), edges].iter().for_each(|part| digest.update(part));

        let (mut spool, mut hashes) = (self.0.lock(), hashes.into_iter());
        let (mut groups, mut list) = (Vec::new(), Writer::default());
        for group in items.chunk_by(|a, b| a.key == b.key) {
            list.0.clear();
            for (item, hash) in group.iter().zip(&mut hashes) {
                let extent = spool.put(&bytes[item.bytes.clone()], hash).map_err(failure)?;
                list.text(item.title);
                list.number(extent.start);
                list.number(extent.len);
            }
            let list = spool.put(&list.0, xxh3_128(&list.0)).map_err(failure)?;
            groups.push(Group { key: group[0].key, list });
        }
        Ok(Arc::new(Stored {
            name: node.into(),
            environment: environment.into(),
            digest: digest.digest128(),
            shelf: self.clone(),
            groups: groups.into(),
            edges: spool.put(edges, xxh3_128(edges)).map_err(failure)?,
        }))
    }

    fn get(&self, extent: Extent) -> Result<Vec<u8>> {
        self.0.lock().get(extent).map_err(failure)
    }
}

/// Writes `[parameters, tags, file, line]`.
fn write_resource(out: &mut Writer, resource: &Resource, alias: Option<&Value>) {
    let is_kept = |name: &Name| {
        !resource.sensitive_parameters.contains(name) && (alias.is_none() || **name != *"alias")
    };
    let own = resource.parameters.iter().filter(|(name, _)| is_kept(name));
    let parameters =
        own.map(|(name, value)| (name.as_str(), value)).chain(alias.map(|alias| ("alias", alias)));
    out.array(4);
    out.object(parameters.clone().count());
    for (name, value) in parameters {
        out.text(name);
        match value.as_array() {
            Some(items) if items.len() > 1 && UNORDERED.contains(&name) => {
                let mut items = items.to_vec();
                items.sort_by_cached_key(Value::to_smolstr);
                out.value(&items.into());
            }
            _ => out.value(value),
        }
    }
    out.array(resource.tags.iter().count());
    resource.tags.iter().for_each(|tag| out.string(tag));
    match &resource.file {
        Some(file) => out.string(file),
        None => out.value(&Value::Undef),
    }
    out.value(&resource.line.into());
}

fn failure(cause: std::io::Error) -> Diagnostic {
    error!(Unwritable, "cannot keep the fleet's facts and catalogs in a temporary file: {cause}")
        .hint("set TMPDIR to a folder with room")
}
