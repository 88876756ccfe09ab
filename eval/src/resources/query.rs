//! The queries of collectors, and the indexes that answer them.

use std::hash::BuildHasher;

use bunraku_model::{Name, Value, name};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::{SmolStr, StrExt, ToSmolStr};

use super::{Resources, TypeId};
use crate::ids::ResourceId;

/// A query, with its values evaluated.
pub(crate) enum Query {
    /// Every part must hold. With no parts, everything matches.
    All(Vec<Query>),
    Any(Vec<Query>),
    /// The resource or a container of it has one of these tags.
    Tagged(Vec<SmolStr>),
    /// The resource itself has this tag, in this case.
    OwnTag(SmolStr),
    /// The attribute is the value, or is an array that holds it.
    Equal(Name, Value),
    NotEqual(Name, Value),
    /// `==` if the flag is set and else `!=`, in a dialect whose queries mind case.
    Exactly(Name, Value, bool),
}

/// What a query can be asked about.
pub(crate) trait Subject {
    fn attribute(&self, name: Name) -> Value;
    fn has_tag(&self, tag: &str) -> bool;
    fn has_own_tag(&self, tag: &str) -> bool;
}

impl Subject for (&Resources<'_>, ResourceId) {
    fn attribute(&self, name: Name) -> Value {
        let resource = &self.0[self.1];
        match resource.get(name) {
            _ if name == name!("title") => Value::String(resource.title.clone()),
            None if name == name!("name") && resource.title_is_name => {
                Value::String(resource.title.clone())
            }
            value => value.cloned().unwrap_or_default(),
        }
    }

    fn has_tag(&self, tag: &str) -> bool {
        self.0.has_tag(self.1, tag)
    }

    fn has_own_tag(&self, tag: &str) -> bool {
        self.0[self.1].tags.contains(tag)
    }
}

impl Query {
    /// A comparison in dialect 3.2, where an array stands for its first element.
    pub(crate) fn exact(attribute: Name, value: Value, is_equal: bool) -> Query {
        let value =
            value.as_array().map_or(Some(&value), <[_]>::first).cloned().unwrap_or_default();
        match is_equal && attribute == name!("tag") {
            true => Query::OwnTag(value.to_smolstr()),
            false => Query::Exactly(attribute, value, is_equal),
        }
    }

    pub(crate) fn holds(&self, subject: &impl Subject) -> bool {
        match self {
            Query::All(parts) => parts.iter().all(|part| part.holds(subject)),
            Query::Any(parts) => parts.iter().any(|part| part.holds(subject)),
            Query::Tagged(tags) => tags.iter().any(|tag| subject.has_tag(tag)),
            Query::OwnTag(tag) => subject.has_own_tag(tag),
            Query::Equal(name, wanted) => match subject.attribute(*name) {
                list @ Value::Array(_) => list.contains(wanted, &mut None).unwrap_or(false),
                single => single.equals(wanted),
            },
            Query::NotEqual(name, unwanted) => !subject.attribute(*name).equals(unwanted),
            Query::Exactly(name, wanted, is_equal) => {
                let value = subject.attribute(*name);
                let is_wanted = |value: &Value| !value.is_undef() && value.equals_exactly(wanted);
                match value.as_array() {
                    Some(items) if *is_equal => items.iter().any(is_wanted),
                    _ => is_wanted(&value) == *is_equal,
                }
            }
        }
    }
}

/// For each type and attribute, where each value stands in the type's list of changes.
///
/// An index only narrows the search, and the query decides. So equal values need only hash alike.
#[derive(Default)]
pub(super) struct Indexes(FxHashMap<(TypeId, Name), AttributeIndex>);

#[derive(Default)]
struct AttributeIndex {
    /// How many of the type's changes it covers.
    covered: usize,
    positions: FxHashMap<u64, Vec<usize>>,
}

fn hash_of_text(text: &str) -> u64 {
    FxBuildHasher.hash_one(text.to_ascii_lowercase_smolstr())
}

fn hash_of(value: &Value) -> Option<u64> {
    value
        .as_str()
        .map(hash_of_text)
        .or_else(|| value.to_f64().map(|number| (number + 0.0).to_bits()))
}

impl Indexes {
    /// Brings the indexes that `query` can use up to date.
    pub(super) fn update(&mut self, resources: &Resources, type_id: TypeId, query: &Query) {
        let name = match query {
            Query::All(parts) | Query::Any(parts) => {
                return parts.iter().for_each(|part| self.update(resources, type_id, part));
            }
            Query::NotEqual(..) | Query::Exactly(..) | Query::OwnTag(_) => return,
            Query::Tagged(_) => name!("tag"),
            Query::Equal(name, _) => *name,
        };
        let (index, changes) =
            (self.0.entry((type_id, name)).or_default(), &resources[type_id].changes);
        for (position, &id) in changes.iter().enumerate().skip(index.covered) {
            let mut add = |hash: u64| {
                let positions = index.positions.entry(hash).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            };
            if matches!(query, Query::Tagged(_)) {
                resources
                    .with_containers(id)
                    .flat_map(|id| resources[id].tags.iter())
                    .for_each(|tag| add(hash_of_text(tag)));
            } else {
                let value = (resources, id).attribute(name);
                value.items().iter().filter_map(hash_of).for_each(add);
            }
        }
        index.covered = changes.len();
    }

    /// The positions from `start` on of the changes that may satisfy `query`, unless any may.
    pub(super) fn candidates(
        &self,
        type_id: TypeId,
        query: &Query,
        start: usize,
    ) -> Option<Vec<&[usize]>> {
        let with = |name: Name, hash: u64| {
            let positions =
                self.0.get(&(type_id, name)).and_then(|index| index.positions.get(&hash));
            let positions = positions.map_or(&[][..], Vec::as_slice);
            &positions[positions.partition_point(|&position| position < start)..]
        };
        let of = |part| self.candidates(type_id, part, start);
        match query {
            Query::All(parts) => parts
                .iter()
                .filter_map(of)
                .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>()),
            Query::Any(parts) => {
                parts.iter().map(of).collect::<Option<Vec<_>>>().map(|lists| lists.concat())
            }
            Query::Tagged(tags) => {
                Some(tags.iter().map(|tag| with(name!("tag"), hash_of_text(tag))).collect())
            }
            Query::Equal(name, value) => hash_of(value).map(|hash| vec![with(*name, hash)]),
            Query::NotEqual(..) | Query::Exactly(..) | Query::OwnTag(_) => None,
        }
    }
}
