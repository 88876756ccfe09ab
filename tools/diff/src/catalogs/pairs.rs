//! The resources of two catalogs, side by side.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use bunraku_model::catalog::{Catalog, Kind, Resource};
use bunraku_model::{Name, name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{is_same, plain_value};
use crate::Action;

/// A resource on each side that has it.
pub(crate) struct Pair<'a> {
    pub(super) sides: [Option<&'a Resource>; 2],
    /// Where each catalog has it.
    pub(super) indexes: [Option<usize>; 2],
    /// The names of the attributes that differ, sorted.
    pub(super) differing: Vec<Name>,
}

impl<'a> Pair<'a> {
    pub(super) fn present(&self) -> impl Iterator<Item = &'a Resource> + use<'a> {
        self.sides.into_iter().flatten()
    }

    /// The resource as it is, or as it was last.
    pub(super) fn latest(&self) -> &'a Resource {
        self.sides[1].or(self.sides[0]).expect("a pair has a side")
    }

    pub(super) fn action(&self) -> Action {
        Action::between(&self.sides)
    }

    pub(super) fn is_kept(&self) -> bool {
        self.action() == Action::Changed
    }

    pub(super) fn differs(&self) -> bool {
        !self.is_kept() || !self.differing.is_empty()
    }

    /// Whether the agent applies what it contains, and not itself.
    pub(super) fn is_container(&self) -> bool {
        self.present().all(|side| takes_arguments(side) || side.kind == Kind::Unknown)
            && self.present().any(takes_arguments)
            || [name!("Node"), name!("Stage")].contains(&self.latest().type_name)
    }
}

/// Whether this may be a class or an instance of a defined type. An old catalog does not tell.
pub(super) fn takes_arguments(resource: &Resource) -> bool {
    resource.kind == Kind::DefinedType
        || resource.type_name == name!("Class")
        || resource.type_name.contains("::")
}

/// The pairs of two catalogs: those of the new one in its order, and then the removed ones.
pub(super) struct Pairs<'a> {
    pub(super) all: Vec<Pair<'a>>,
    pub(super) catalogs: [&'a Catalog; 2],
    /// For each side, the pair of each of its resources.
    pub(super) numbers: [Vec<usize>; 2],
    /// The tags that come from the names and attributes of containers.
    pub(super) explained_tags: OnceCell<FxHashSet<String>>,
}

impl<'a> Pairs<'a> {
    pub(super) fn new(catalogs @ [before, after]: [&'a Catalog; 2]) -> Pairs<'a> {
        let (olds, news) = (&before.resources, &after.resources);
        let twins: Vec<_> = if olds.iter().map(key).eq(news.iter().map(key)) {
            (0..olds.len()).map(Some).collect()
        } else {
            let mut left: FxHashMap<_, _> = olds.iter().map(key).zip(0..).collect();
            news.iter().map(|new| left.remove(&key(new))).collect()
        };
        let pair = |indexes: [Option<usize>; 2]| {
            let sides = [0, 1].map(|side| Some(&catalogs[side].resources[indexes[side]?]));
            let mut pair = Pair { sides, indexes, differing: Vec::new() };
            pair.differing = differing(&pair);
            pair
        };
        let mut all: Vec<_> =
            twins.iter().enumerate().map(|(new, old)| pair([*old, Some(new)])).collect();
        let mut of_old = vec![None; olds.len()];
        for (number, old) in twins.iter().enumerate() {
            old.iter().for_each(|old| of_old[*old] = Some(number));
        }
        let number = |(old, known): (usize, Option<usize>)| {
            known.unwrap_or_else(|| {
                all.push(pair([Some(old), None]));
                all.len() - 1
            })
        };
        let numbers =
            [of_old.into_iter().enumerate().map(number).collect(), (0..news.len()).collect()];
        Pairs { all, catalogs, numbers, explained_tags: OnceCell::new() }
    }

    /// Whether the resources that both have are declared in the same order.
    pub(super) fn are_declared_alike(&self) -> bool {
        self.numbers[0].iter().filter(|number| self.all[**number].is_kept()).is_sorted()
    }

    /// Whether they are in the same containers too.
    pub(super) fn have_same_shape(&self) -> bool {
        let edges = |side: usize| {
            let (edges, numbers) = (self.catalogs[side].edges.iter(), &self.numbers[side]);
            let ends = edges.map(|edge| (numbers[edge.source], numbers[edge.target]));
            ends.filter(|(_, inner)| self.all[*inner].is_kept())
        };
        self.are_declared_alike() && edges(0).eq(edges(1))
    }

    /// For each pair, the sorted numbers of those that directly contain it on one side.
    pub(super) fn containers(&self, side: usize) -> Vec<Vec<usize>> {
        let (mut containers, numbers) = (vec![Vec::new(); self.all.len()], &self.numbers[side]);
        for edge in &self.catalogs[side].edges {
            containers[numbers[edge.target]].push(numbers[edge.source]);
        }
        for numbers in &mut containers {
            numbers.sort_unstable();
            numbers.dedup();
        }
        containers
    }
}

/// The types of the exported resources that differ.
pub(crate) fn other_exports([before, after]: [&Catalog; 2]) -> BTreeSet<Name> {
    let mut left: FxHashMap<_, _> = before.exports.iter().map(|old| (key(old), old)).collect();
    let mut types = BTreeSet::new();
    for new in &after.exports {
        let sides = [left.remove(&key(new)), Some(new)];
        let pair = Pair { sides, indexes: [None; 2], differing: Vec::new() };
        types.extend((!pair.is_kept() || !differing(&pair).is_empty()).then_some(new.type_name));
    }
    types.extend(left.values().map(|old| old.type_name));
    types
}

pub(super) fn key(resource: &Resource) -> (Name, &str) {
    (resource.type_name, &resource.title)
}

fn differing(pair: &Pair) -> Vec<Name> {
    if let [Some(old), Some(new)] = pair.sides {
        let mut attributes = old.parameters.iter().zip(&new.parameters);
        if std::ptr::eq(old, new)
            || old.parameters.len() == new.parameters.len()
                && attributes.all(|(old, new)| old.0 == new.0 && is_same(&old.1, &new.1))
                && old.sensitive_parameters == new.sensitive_parameters
        {
            return Vec::new();
        }
    }
    let parameters = pair.present().flat_map(|resource| &resource.parameters);
    let mut names: Vec<_> = parameters.map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|name| match pair.sides.map(|side| plain_value(side?, *name)) {
        // The order of an argument's keys matters only if it shows in a resource.
        [Some(old), Some(new)] => !(is_same(&old, &new) || pair.is_container() && old == new),
        [old, new] => old.is_some() || new.is_some(),
    });
    names
}
