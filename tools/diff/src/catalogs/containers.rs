//! Folding the change of a class or defined resource into the resources that it changed.

use std::collections::BTreeSet;

use bunraku_model::catalog::{Resource, Tags};
use bunraku_model::{Value, name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::{Pair, Pairs};
use super::values::each_flat;

/// The containers that differ, and which of them a changed resource has been found in.
pub(super) struct Surroundings<'w> {
    pairs: &'w Pairs<'w>,
    containers: [Vec<Vec<usize>>; 2],
    is_taken: FxHashMap<usize, bool>,
    /// The classes among them, by their tag. A class that another declares has that one's tag, and
    /// so does one of the same module, although neither need be contained in it.
    classes: FxHashMap<String, usize>,
}

impl<'w> Surroundings<'w> {
    pub(super) fn new(pairs: &'w Pairs<'w>, differing: impl Iterator<Item = usize>) -> Self {
        let is_taken: FxHashMap<_, _> = differing.map(|number| (number, false)).collect();
        let resources = is_taken.keys().map(|number| (pairs.all[*number].latest(), *number));
        let classes = resources.filter(|(resource, _)| resource.type_name == name!("Class"));
        let classes = classes.map(|(class, number)| (class.title.to_lowercase(), number)).collect();
        let containers = [0, 1].map(|side| pairs.containers(side));
        Surroundings { pairs, containers, is_taken, classes }
    }

    /// The containers that differ around a changed resource, the outermost first.
    pub(super) fn take(&mut self, resource: usize) -> Vec<usize> {
        let tags = self.pairs.all[resource].present().flat_map(|side| side.tags.iter());
        let mut found: BTreeSet<_> =
            tags.filter_map(|tag| self.classes.get(&**tag)).copied().collect();
        let mut waiting = vec![resource];
        while let Some(inner) = waiting.pop() {
            let outer = self.containers.iter().flat_map(|side| &side[inner]).copied();
            waiting.extend(outer.filter(|outer| found.insert(*outer)));
        }
        found.retain(|it| self.is_taken.get_mut(it).map(|is_taken| *is_taken = true).is_some());
        found.into_iter().collect()
    }

    pub(super) fn is_taken(&self, container: usize) -> bool {
        self.is_taken[&container]
    }
}

/// The tags that `tag()` has given a container on only one side, if there are any. The others come
/// from `tag` attributes, or from names, and follow which class happens to include another first.
pub(super) fn set_tags(pair: &Pair, pairs: &Pairs) -> Option<[Option<Value>; 2]> {
    let [old, new] = [pair.sides[0]?, pair.sides[1]?];
    // A stored catalog is read without its tags.
    let has_tags = |side: &Resource| side.tags.iter().next().is_some();
    if std::ptr::eq(old, new)
        || old.tags.iter().eq(new.tags.iter())
        || !has_tags(old)
        || !has_tags(new)
    {
        return None;
    }
    let explained = pairs.explained_tags.get_or_init(|| explained_tags(pairs));
    let own = |side: &Resource, other: &Resource| {
        let tags = side.tags.iter().filter(|it| !other.tags.contains(it));
        let tags: Vec<_> =
            tags.filter(|it| !explained.contains(&***it)).map(|it| (&**it).into()).collect();
        (!tags.is_empty()).then(|| Value::from(tags as Vec<Value>))
    };
    Some([own(old, new), own(new, old)]).filter(|sides| sides.iter().any(Option::is_some))
}

fn explained_tags(pairs: &Pairs) -> FxHashSet<String> {
    let mut tags = FxHashSet::default();
    let mut add = |text: &str| tags.extend(Tags::implied_by(&text.into()).map(String::from));
    for resource in pairs.all.iter().filter(|pair| pair.is_container()).flat_map(Pair::present) {
        add(&resource.type_name);
        add(&resource.title);
        let given = resource.parameter("tag").into_iter();
        given.for_each(|given| each_flat(given, &mut |tag| add(&tag.to_string())));
    }
    tags
}
