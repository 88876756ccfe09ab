//! Which values are one object.
//!
//! Puppet copies a collection each time that it evaluates a literal, sets an attribute or reads
//! Hiera's data. Only Ruby code can tell, so as a rule those places share instead. Under
//! [`Tracking`] they copy, and two values then have one address just if Puppet has one object.
//!
//! Most of what is copied is data and literals, of which code reads little. No compile can change
//! those, so each level of such a copy is put off until it is read.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use bunraku_primitives::with_stack;
use indexmap::map::MutableKeys;
use smol_str::SmolStr;

use super::{Collection, Map, Value};
use crate::Name;

/// How closely the values of this thread follow Puppet's objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracking {
    /// Equal values may share an address, and none can change.
    #[default]
    Off,
    /// Each array and hash is the object that it is in Puppet.
    Collections,
    /// Besides, the strings of literals can be told from all others.
    Strings,
}

/// A number for the work that runs under tracking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Owner(u64);

thread_local! {
    static CURRENT: Cell<(Tracking, Owner)> = const { Cell::new((Tracking::Off, Owner::NONE)) };
}

impl Owner {
    pub(super) const NONE: Owner = Owner(0);

    /// The work that owns the objects which are made now.
    #[inline]
    pub(super) fn current() -> Owner {
        CURRENT.get().1
    }
}

/// Up to this length, copying an array is quicker than sharing it or putting that off.
const SHORT: usize = 4;

impl Tracking {
    /// The level of this thread.
    #[inline]
    pub fn current() -> Tracking {
        CURRENT.get().0
    }

    /// Whether the level of this thread is above [`Tracking::Off`].
    #[inline]
    pub fn is_on() -> bool {
        Tracking::current() != Tracking::Off
    }

    /// Does `work` at this level. It can change only the collections that it makes itself.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore((Tracking, Owner));
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        static OWNERS: AtomicU64 = AtomicU64::new(1);
        let owner = if self == Tracking::Off { 0 } else { OWNERS.fetch_add(1, Ordering::Relaxed) };
        let _outer = Restore(CURRENT.replace((self, Owner(owner))));
        work()
    }
}

impl Value {
    /// The value where Puppet copies arrays and hashes at all depths. It also copies a frozen
    /// string there.
    #[inline]
    #[must_use]
    pub fn apart(mut self) -> Value {
        match CURRENT.get() {
            (Tracking::Off, _) => {}
            (Tracking::Collections, owner) => self.detach(owner),
            (Tracking::Strings, _) => {
                return self
                    .copied(|it| if is_literal(it) { SmolStr::new(it) } else { it.clone() });
            }
        }
        self
    }

    /// The value of one evaluation of this literal.
    #[inline]
    #[must_use]
    pub fn evaluated(&self) -> Value {
        match (self, Tracking::current()) {
            (_, Tracking::Strings) => {
                self.copied(|text| SmolStr::new_static(Name::new(text).as_str()))
            }
            (Value::Array(items), _) if items.len() <= SHORT => {
                items.iter().map(|item| item.clone().apart()).collect()
            }
            (Value::Hash(entries), _) if entries.is_empty() => Value::Hash(Collection::default()),
            _ => self.clone().apart(),
        }
    }

    /// An equal value that is quicker to go through. Its parts may be other objects than this
    /// one's, so they are only to be looked at.
    #[inline]
    pub fn contents(&self) -> &Value {
        self.original().unwrap_or(self)
    }

    /// Whether this is a copy whose parts do not exist yet.
    #[inline]
    pub fn is_unread_copy(&self) -> bool {
        self.original().is_some()
    }

    #[inline]
    fn original(&self) -> Option<&Value> {
        match self {
            Value::Array(items) => Collection::original(items),
            Value::Hash(entries) => Collection::original(entries),
            _ => None,
        }
    }

    /// Makes each array and hash of the value an object of `owner` that nothing else holds.
    #[inline]
    fn detach(&mut self, owner: Owner) {
        if matches!(self, Value::Array(_) | Value::Hash(_)) {
            with_stack(|| self.detach_collection(owner));
        }
    }

    fn detach_collection(&mut self, owner: Owner) {
        let is_sole_holder = match self {
            Value::Array(it) => Collection::is_open_to(it, owner) && !Collection::is_shared(it),
            Value::Hash(it) => Collection::is_open_to(it, owner) && !Collection::is_shared(it),
            _ => false,
        };
        *self = match self.contents() {
            _ if is_sole_holder && self.is_unread_copy() => return,
            fixed @ Value::Array(items) if !Collection::is_open_to(items, owner) => {
                Value::Array(match items.len() > SHORT {
                    true => Collection::put_off(owner, fixed.clone(), copy_items),
                    false => Collection::of(owner, copy_items(fixed, owner)),
                })
            }
            fixed @ Value::Hash(entries) if !Collection::is_open_to(entries, owner) => {
                Value::Hash(Collection::put_off(owner, fixed.clone(), copy_entries))
            }
            _ => {
                return match self {
                    Value::Array(items) => {
                        detach_items(&mut Collection::make_mut(items)[..], owner)
                    }
                    Value::Hash(entries) => detach_entries(Collection::make_mut(entries), owner),
                    _ => {}
                };
            }
        };
    }

    #[cold]
    fn copied(&self, string: fn(&SmolStr) -> SmolStr) -> Value {
        match self {
            Value::Array(items) => {
                with_stack(|| items.iter().map(|item| item.copied(string)).collect())
            }
            Value::Hash(entries) => with_stack(|| {
                entries
                    .iter()
                    .map(|(key, item)| (key.copied(string), item.copied(string)))
                    .collect()
            }),
            Value::String(text) => string(text).into(),
            other => other.clone(),
        }
    }

    /// What tells an array, hash or string from an equal one. A short string has no address.
    #[inline]
    pub fn address(&self) -> Option<usize> {
        match self {
            Value::Array(items) => Some(Collection::address(items)),
            Value::Hash(entries) => Some(Collection::address(entries)),
            Value::RawString(bytes) => Some(bytes.as_ptr().addr()),
            Value::String(text) if text.is_heap_allocated() || is_static(text) => {
                Some(text.as_ptr().addr())
            }
            _ => None,
        }
    }

    /// Whether this is the string of a literal, as far as [`Tracking::Strings`] can tell.
    pub fn is_literal_string(&self) -> bool {
        matches!(self, Value::String(text) if is_literal(text))
    }
}

fn detach_items(items: &mut [Value], owner: Owner) {
    items.iter_mut().for_each(|item| item.detach(owner));
}

fn detach_entries(entries: &mut Map, owner: Owner) {
    for (key, item) in entries.iter_mut2() {
        key.detach(owner);
        item.detach(owner);
    }
}

fn copy_items(original: &Value, owner: Owner) -> Vec<Value> {
    let mut items = original.items().to_vec();
    detach_items(&mut items, owner);
    items
}

fn copy_entries(original: &Value, owner: Owner) -> Map {
    let mut entries = original.as_hash().cloned().unwrap_or_default();
    detach_entries(&mut entries, owner);
    entries
}

fn is_literal(text: &SmolStr) -> bool {
    is_static(text) && Name::new(text).as_ptr() == text.as_ptr()
}

/// Whether the text is neither counted nor inside the value.
fn is_static(text: &SmolStr) -> bool {
    let offset = text.as_ptr().addr().wrapping_sub(std::ptr::from_ref(text).addr());
    !text.is_heap_allocated() && offset >= size_of::<SmolStr>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    /// `{list => [[0], [1], …]}`, long enough that its copy is put off and it gets notes.
    fn data() -> Value {
        let list: Value = (0..20).map(|number| Value::from(vec![Value::Int(number)])).collect();
        [("list".into(), list)].into_iter().collect()
    }

    fn first_list(data: &Value) -> &Collection<Vec<Value>> {
        match &data.as_hash().unwrap()["list"].items()[0] {
            Value::Array(items) => items,
            other => panic!("{other:?} is no array"),
        }
    }

    #[test]
    fn a_copy_that_is_put_off_changes_alone() {
        let shared = data();
        Tracking::Collections.during(|| {
            let (changed, unread) = (shared.clone().apart(), shared.clone().apart());
            let (alias, copy_before) = (changed.clone(), changed.clone().apart());
            assert!(Collection::replace(first_list(&changed), Vec::new()));
            let copy_after = changed.clone().apart();
            assert!(Collection::replace(first_list(&changed), vec![true.into()]));
            assert!(unread.is_unread_copy() && !Collection::replace(first_list(&shared), vec![]));
            assert_eq!(**first_list(&alias), [true.into()]);
            assert_eq!(**first_list(&copy_after), []);
            assert!([shared.clone(), unread, copy_before].iter().all(|it| *it == data()));
        });
    }

    #[test]
    fn what_is_known_of_data_does_not_outlast_a_change() {
        let lists = Type::array_of(Type::array_of(Type::INTEGER, None), None);
        let fits = |data: &Value| lists.is_instance(&data.as_hash().unwrap()["list"]);
        let mut shared = data();
        assert!(shared.plain_size().is_some() && shared.notes().is_some() && fits(&shared));
        Tracking::Collections.during(|| {
            let own = shared.clone().apart();
            assert!(own.plain_size() == shared.plain_size() && fits(&own));
            assert!(Collection::replace(first_list(&own), vec![Value::Default]));
            assert!(own.plain_size().is_none() && !fits(&own));
        });
        let Value::Hash(entries) = &mut shared else { unreachable!() };
        Collection::make_mut(entries).insert("more".into(), Value::Default);
        assert_eq!(shared.plain_size(), None);
    }
}
