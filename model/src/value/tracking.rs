//! Which values are one object.
//!
//! Puppet copies a collection each time that it evaluates a literal, sets an attribute or reads
//! Hiera's data. Only Ruby code can tell, so as a rule those places share instead. Under
//! [`Tracking`] they copy, and two values then have one address just if Puppet has one object.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use bunraku_primitives::with_stack;
use smol_str::SmolStr;

use super::{Collection, Value};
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

thread_local! {
    /// The level, and a number for the work that runs under it.
    static CURRENT: Cell<(Tracking, u64)> = const { Cell::new((Tracking::Off, 0)) };
}

/// The work that owns the objects which are made now, if they are tracked.
#[inline]
pub(super) fn owner() -> Option<u64> {
    let (level, owner) = CURRENT.get();
    (level != Tracking::Off).then_some(owner)
}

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
        struct Restore((Tracking, u64));
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        let owner = if self == Tracking::Off { 0 } else { OWNERS.fetch_add(1, Ordering::Relaxed) };
        let _outer = Restore(CURRENT.replace((self, owner)));
        work()
    }
}

impl Value {
    /// The value where Puppet copies arrays and hashes at all depths. It also copies a frozen
    /// string there.
    #[inline]
    #[must_use]
    pub fn apart(self) -> Value {
        if !Tracking::is_on() {
            return self;
        }
        self.copied(|text| if is_literal(text) { SmolStr::new(text) } else { text.clone() })
    }

    /// The value of one evaluation of this literal.
    #[inline]
    #[must_use]
    pub fn evaluated(&self) -> Value {
        match self {
            _ if Tracking::is_on() => {
                self.copied(|text| SmolStr::new_static(Name::new(text).as_str()))
            }
            // Copying a small collection is quicker than sharing its count with other threads.
            Value::Array(items) if items.len() <= 4 => items.to_vec().into(),
            Value::Hash(entries) if entries.is_empty() => Value::Hash(Collection::default()),
            other => other.clone(),
        }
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
            Value::String(text) if Tracking::current() == Tracking::Strings => string(text).into(),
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

fn is_literal(text: &SmolStr) -> bool {
    is_static(text) && Name::new(text).as_ptr() == text.as_ptr()
}

/// Whether the text is neither counted nor inside the value.
fn is_static(text: &SmolStr) -> bool {
    let offset = text.as_ptr().addr().wrapping_sub(std::ptr::from_ref(text).addr());
    !text.is_heap_allocated() && offset >= size_of::<SmolStr>()
}
