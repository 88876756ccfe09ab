//! How to make again a value that Ruby code gave.
//!
//! The value itself would do, but for the arrays and hashes that it has from the inputs. Later Ruby
//! code can tell whether those are the very objects of this node.

use bunraku_model::Value;
use bunraku_model::value::Tracking;
use bunraku_primitives::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ruby_api::binary_strings::BinaryStrings;
use crate::ruby_api::twins::containers;

pub(super) enum Recipe {
    /// A value that has no part of the inputs, and that no compile can change.
    Ready(Value),
    /// The position of an input, and then that of an element at each depth.
    Input(Box<[u32]>),
    Array(Box<[Recipe]>),
    Hash(Box<[(Value, Recipe)]>),
}

impl Recipe {
    /// The value, for inputs that are equal to those that the recipe was written for.
    pub fn make(&self, inputs: &[Value]) -> Value {
        match self {
            Recipe::Ready(value) => value.clone().apart(),
            Recipe::Input(path) => {
                let first = &inputs[path[0] as usize];
                let found = path[1..].iter().fold(first, |value, &at| match value {
                    Value::Hash(entries) => &entries[at as usize],
                    _ => &value.items()[at as usize],
                });
                found.clone()
            }
            Recipe::Array(items) => with_stack(|| items.iter().map(|it| it.make(inputs)).collect()),
            Recipe::Hash(entries) => with_stack(|| {
                entries.iter().map(|(key, item)| (key.clone(), item.make(inputs))).collect()
            }),
        }
    }

    /// Whether it gives an array or hash that is none of the inputs.
    pub fn is_new(&self) -> bool {
        match self {
            Recipe::Ready(value) => is_collection(value),
            Recipe::Input(_) => false,
            Recipe::Array(_) | Recipe::Hash(_) => true,
        }
    }
}

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Hash(_))
}

fn length(collection: &Value) -> usize {
    collection.as_hash().map_or(collection.items().len(), |entries| entries.len())
}

/// The arrays and hashes that exist directly in a value, each with its position.
fn collections_in(value: &Value) -> impl Iterator<Item = (&Value, u32)> {
    let value = if value.is_unread_copy() { &Value::Undef } else { value };
    let of_hash = value.as_hash().into_iter().flat_map(|entries| entries.values());
    let elements = value.as_array().unwrap_or_default().iter().chain(of_hash);
    elements.zip(0..).filter(|(element, _)| is_collection(element))
}

/// Whether any array or hash comes twice among the values, at any depth.
pub(super) fn has_repeats(values: &[Value]) -> bool {
    let mut waiting = Vec::from_iter(values.iter().filter(|value| is_collection(value)));
    let mut seen = FxHashSet::default();
    while let Some(value) = waiting.pop() {
        if !seen.insert(value.address()) {
            return true;
        }
        waiting.extend(collections_in(value).map(|(inner, _)| inner));
    }
    false
}

/// Whether any array or hash is on both sides, at any depth.
pub(super) fn have_in_common<'v>(some: &[Value], others: impl Iterator<Item = &'v Value>) -> bool {
    let own = FxHashSet::from_iter(containers(some).into_iter().filter_map(Value::address));
    let is_own = |other: &Value| other.address().is_some_and(|address| own.contains(&address));
    !own.is_empty() && containers(others).into_iter().any(is_own)
}

/// How many elements may still be looked at, and the strings that only this compile knows.
pub(super) type Means<'a> = (&'a mut usize, &'a BinaryStrings);

/// Where an array or hash stands among the inputs.
struct Spot {
    /// The address of what holds it, unless it is an input itself.
    holder: Option<usize>,
    position: u32,
    /// Whether it stands elsewhere too, so that there is no telling which of them Ruby took.
    is_repeated: bool,
}

/// Writes the recipes for the values of one step.
pub(super) struct Cook<'a> {
    inputs: &'a [Value],
    /// Whether any array or hash can be an input, or come twice.
    meets_known: bool,
    /// By address, once it is needed.
    spots: Option<FxHashMap<usize, Spot>>,
    new: FxHashSet<usize>,
    effort: &'a mut usize,
    binary: &'a BinaryStrings,
    /// About how much memory the recipes hold.
    pub bytes: usize,
}

impl<'a> Cook<'a> {
    pub fn new(inputs: &'a [Value], meets_known: bool, (effort, binary): Means<'a>) -> Cook<'a> {
        Cook { inputs, meets_known, spots: None, new: Default::default(), effort, binary, bytes: 0 }
    }

    /// The recipe for a value, unless it has none that is sure to be exact.
    pub fn recipe(&mut self, value: &Value) -> Option<Recipe> {
        if !is_collection(value) {
            return self.check_leaf(value).map(|()| Recipe::Ready(value.clone()));
        }
        if self.meets_known {
            let address = value.address()?;
            if self.spots()?.contains_key(&address) {
                return self.path_to(address).map(Recipe::Input);
            }
            self.new.insert(address).then_some(())?;
        }
        *self.effort = self.effort.checked_sub(length(value))?;
        self.bytes += 4 * size_of::<Value>();
        let mut is_ready = true;
        let mut recipe_of = |cook: &mut Self, element| {
            let recipe = cook.recipe(element)?;
            is_ready &= matches!(recipe, Recipe::Ready(_));
            Some(recipe)
        };
        let recipe = with_stack(|| match value {
            Value::Hash(entries) => {
                let entry = |(key, item)| {
                    self.check_leaf(key)?;
                    Some((Value::clone(key), recipe_of(self, item)?))
                };
                entries.iter().map(entry).collect::<Option<_>>().map(Recipe::Hash)
            }
            _ => {
                let items = value.items().iter().map(|item| recipe_of(self, item));
                items.collect::<Option<_>>().map(Recipe::Array)
            }
        })?;
        let ready = match Tracking::is_on() {
            _ if !is_ready => return Some(recipe),
            // This compile may still change the value itself.
            true => Tracking::Off.during(|| recipe.make(&[])),
            false => value.clone(),
        };
        // This gives it notes, for all the nodes that will get it.
        ready.plain_size();
        Some(Recipe::Ready(ready))
    }

    /// Passes a value that means the same to every compile, and holds no array or hash.
    fn check_leaf(&mut self, value: &Value) -> Option<()> {
        self.bytes += 2 * size_of::<Value>() + value.as_str().map_or(0, str::len);
        match value {
            Value::String(_) => (!self.binary.has(value)).then_some(()),
            Value::Undef | Value::Default | Value::Bool(_) | Value::Int(_) => Some(()),
            Value::Float(_) | Value::Regexp(_) => Some(()),
            Value::Sensitive(secret) => self.check_leaf(secret),
            Value::Type(ty) => {
                (ty.as_resource().is_some() || ty.as_class().is_some()).then_some(())
            }
            _ => None,
        }
    }

    fn spots(&mut self) -> Option<&FxHashMap<usize, Spot>> {
        if self.spots.is_none() {
            let inputs = self.inputs.iter().zip(0..).filter(|(input, _)| is_collection(input));
            let mut waiting = Vec::from_iter(inputs.map(|found| (None, found)));
            let mut spots = FxHashMap::<usize, Spot>::default();
            while let Some((holder, (value, position))) = waiting.pop() {
                let address = value.address()?;
                if let Some(earlier) = spots.get_mut(&address) {
                    earlier.is_repeated = true;
                    continue;
                }
                let count = if value.is_unread_copy() { 1 } else { length(value) };
                *self.effort = self.effort.checked_sub(count)?;
                spots.insert(address, Spot { holder, position, is_repeated: false });
                waiting.extend(collections_in(value).map(|found| (Some(address), found)));
            }
            self.spots = Some(spots);
        }
        self.spots.as_ref()
    }

    fn path_to(&mut self, address: usize) -> Option<Box<[u32]>> {
        let spots = self.spots.as_ref()?;
        let outward = std::iter::successors(spots.get(&address), |spot| spots.get(&spot.holder?));
        let positions = outward.map(|spot| (!spot.is_repeated).then_some(spot.position));
        let mut path = positions.collect::<Option<Box<[u32]>>>()?;
        path.reverse();
        self.bytes += 2 * size_of::<Value>() + size_of_val(&*path);
        Some(path)
    }
}
