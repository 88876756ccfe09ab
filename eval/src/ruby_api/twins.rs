//! Arrays, hashes and strings that both languages hold.
//!
//! In Puppet they are one object. Here each has a twin in the Ruby heap, which is watched. Before
//! Puppet code runs again, a collection whose twin has changed takes on the new contents, and all
//! its holders see them. That is exact only under [`Tracking`], so work that runs without it
//! starts over: see [`Shared::tracked`].

use std::sync::atomic::Ordering;

use bunraku_model::value::{Collection, Tracking};
use bunraku_model::{Value, error};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bridge::Bridge;
use super::{Raising, Ruby, ScopeHandle, Session, Shared, strings};

/// How many elements may gather before the pairs that nothing holds are dropped.
const LEAST_SWEPT: usize = 8192;

pub(super) struct Pair {
    pub(super) value: Value,
    pub(super) twin: Ruby,
    /// Whether a string is known to be that of a variable or an element.
    pub(super) is_held: bool,
}

#[derive(Default)]
pub(super) struct Twins {
    /// By the address of the twin.
    pub(super) pairs: FxHashMap<usize, Pair>,
    /// The address of each twin, by that of its Puppet value.
    addresses: FxHashMap<usize, usize>,
    /// How many elements the last sweep left, and how many have come since.
    weights: (usize, usize),
    /// The addresses of the collections in `$facts` and its like, which Puppet freezes.
    frozen: Option<FxHashSet<usize>>,
    /// The level that the work so far has needed.
    needed: Tracking,
    pub(super) strings: strings::Strings,
    /// How many values have lost something on their way to Puppet, as `:undef` and encodings do.
    pub(super) losses: u32,
}

fn weight(value: &Value) -> usize {
    1 + value.as_hash().map_or(value.items().len(), |entries| entries.len())
}

/// The values directly inside a value, apart from keys.
pub(super) fn parts(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Hash(entries) => entries.values().collect(),
        Value::Sensitive(secret) => vec![secret],
        Value::Object(object) => object.attributes().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

/// Each value with parts that `roots` lead to, the collections only once.
pub(super) fn containers<'a>(roots: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Value> {
    let has_parts = |value: &&Value| {
        matches!(value, Value::Array(_) | Value::Hash(_) | Value::Sensitive(_) | Value::Object(_))
    };
    let mut pending: Vec<_> = roots.into_iter().filter(has_parts).collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        if value.address().is_none_or(|address| seen.insert(address)) {
            pending.extend(parts(value).into_iter().filter(has_parts));
            found.push(value);
        }
    }
    found
}

impl Twins {
    pub(super) fn twin_of(&self, value: &Value) -> Option<&Ruby> {
        Some(&self.pairs.get(self.addresses.get(&value.address()?)?)?.twin)
    }

    pub(super) fn value_of(&self, twin: &Ruby) -> Option<&Value> {
        Some(&self.pairs.get(&twin.address()?)?.value)
    }

    pub(super) fn insert(&mut self, pair: Pair) {
        let Some(address) = pair.twin.address() else { return };
        self.weights.1 += weight(&pair.value);
        self.addresses.extend(pair.value.address().map(|own| (own, address)));
        self.pairs.insert(address, pair);
    }

    /// Gives the twin of a string another value.
    pub(super) fn repair(&mut self, address: usize, value: Value) {
        let Some(pair) = self.pairs.remove(&address) else { return };
        pair.value.address().map(|old| self.addresses.remove(&old));
        self.insert(Pair { value, ..pair });
    }

    /// Drops the pairs whose identity can no longer matter.
    pub(super) fn sweep(&mut self) {
        let Twins { pairs, addresses, .. } = self;
        let mut before = usize::MAX;
        // A pair holds those of its elements, so they go in a later round.
        while pairs.len() < before - before / 4 {
            before = pairs.len();
            pairs.retain(|_, Pair { value, twin, .. }| {
                let is_live = twin.is_shared()
                    || match value {
                        Value::Array(items) => Collection::is_shared(items),
                        Value::Hash(entries) => Collection::is_shared(entries),
                        _ => false,
                    };
                if let Some(address) = value.address().filter(|_| !is_live) {
                    addresses.remove(&address);
                }
                is_live
            });
        }
        self.weights = (pairs.values().map(|pair| weight(&pair.value)).sum(), 0);
    }
}

impl Session {
    /// The level of tracking that Ruby code has needed so far.
    pub(crate) fn tracking_needed(&self) -> Tracking {
        self.twins.needed
    }
}

impl Shared {
    /// Has the next work start with its collections tracked. For a compile on its own, that costs
    /// less than the chance of a second attempt.
    pub(crate) fn expect_tracking(&self) {
        self.tracking.fetch_max(Tracking::Collections as u8, Ordering::Relaxed);
    }

    /// Does `work`, which also says what level it needed, until it has had that level.
    ///
    /// It starts at the level that the last work needed. That saves a fleet the second attempts,
    /// and cannot change a result.
    pub(crate) fn tracked<T>(&self, mut work: impl FnMut() -> (T, Tracking)) -> T {
        const LEVELS: [Tracking; 3] = [Tracking::Off, Tracking::Collections, Tracking::Strings];
        let first = LEVELS[usize::from(self.tracking.load(Ordering::Relaxed))];
        let mut level = first;
        loop {
            let (result, needed) = level.during(&mut work);
            if needed <= level {
                if needed != first {
                    self.tracking.store(needed as u8, Ordering::Relaxed);
                }
                return result;
            }
            level = needed;
        }
    }
}

impl Bridge<'_, '_> {
    /// Whether Puppet has frozen this collection.
    pub(super) fn is_frozen(&mut self, value: &Value) -> bool {
        // Without tracking, a copy of a fact has the fact's address.
        if !Tracking::is_on() {
            return false;
        }
        if self.session().twins.frozen.is_none()
            && let Some(compile) = self.context.compile()
        {
            let names = ["::facts", "::trusted", "::server_facts"];
            let roots = names.map(|name| compile.variable(ScopeHandle::TOP, name));
            let all = containers(roots.iter().flatten());
            self.session().twins.frozen =
                Some(all.into_iter().filter_map(Value::address).collect());
        }
        let frozen = self.session().twins.frozen.as_ref().zip(value.address());
        frozen.is_some_and(|(frozen, address)| frozen.contains(&address))
    }

    /// Takes in what Ruby has done to Puppet's objects since Puppet code last ran.
    #[inline]
    pub(super) fn catch_up(&mut self) -> Raising<()> {
        if self.heap.has_news() {
            self.take_in_changes()?;
            self.take_in_overrides()?;
        }
        let twins = &mut self.session().twins;
        if twins.weights.1 > twins.weights.0.max(LEAST_SWEPT) {
            twins.sweep();
        }
        Ok(())
    }

    #[cold]
    fn take_in_changes(&mut self) -> Raising<()> {
        let (touched, twins) = (self.heap.take_touched(), &mut self.context.session().twins);
        let (mut collections, mut texts) = (Vec::new(), Vec::new());
        for address in touched {
            match twins.pairs.get(&address) {
                Some(Pair { value, twin: twin @ (Ruby::Array(_) | Ruby::Hash(_)), .. }) => {
                    twins.needed = twins.needed.max(Tracking::Collections);
                    collections.push((value.clone(), twin.clone().watched()));
                }
                // Below their own level, strings are watched and not paired.
                _ => {
                    twins.needed = Tracking::Strings;
                    texts.push(address);
                }
            }
        }
        if twins.needed > Tracking::current() {
            // No one sees this error, since the work starts over.
            return Err(self.heap.unsupported("the identity of an object"));
        }
        for (value, twin) in &collections {
            let losses = self.session().twins.losses;
            if twin.take_modified() {
                self.take_contents(value, twin)?;
            }
            self.compare_twins(value, twin, losses);
        }
        drop(collections);
        texts.into_iter().try_for_each(|address| self.take_text(address))
    }

    /// Notes if `value` does not tell all about its twin. `losses` is their count before it was made.
    pub(super) fn compare_twins(&mut self, value: &Value, twin: &Ruby, losses: u32) {
        if self.session().twins.losses != losses || twin.is_adorned() || twin.is_frozen() {
            self.sharing().note_peculiar(value);
        }
    }

    fn take_contents(&mut self, value: &Value, twin: &Ruby) -> Raising<()> {
        let contents = self.adopt_contents(twin)?;
        if containers([&contents]).iter().any(|inner| inner.address() == value.address()) {
            let error = error!(Limit, "Ruby code has made a value of Puppet's contain itself");
            return Err(self.raise(error.into()));
        }
        self.replace_contents(value, contents)
    }

    /// Gives a collection the elements of a new one of its kind.
    pub(super) fn replace_contents(&mut self, value: &Value, contents: Value) -> Raising<()> {
        let is_replaced = match (value, contents) {
            (Value::Array(old), Value::Array(new)) => {
                Collection::replace(old, Collection::unwrap_or_clone(new))
            }
            (Value::Hash(old), Value::Hash(new)) => {
                Collection::replace(old, Collection::unwrap_or_clone(new))
            }
            _ => false,
        };
        if is_replaced {
            self.sharing().note_new_contents();
            return Ok(());
        }
        Err(self.heap.unsupported("a change to a value that other compiles share"))
    }
}
