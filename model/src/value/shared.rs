//! The object behind an array or a hash.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenVec;

use super::tracking;

/// The elements of an array or the entries of a hash. A clone is the same object.
///
/// The language never changes one, but Ruby code can: see [`Collection::replace`].
pub struct Collection<T>(Arc<Contents<T>>);

struct Contents<T> {
    first: T,
    /// Only an object that was made under [`Tracking`](super::Tracking) can change.
    history: Option<Box<History<T>>>,
}

struct History<T> {
    /// The compile that made the object.
    owner: u64,
    /// Each later state. The earlier ones stay, since code further out may still be reading them.
    states: OnceLock<FrozenVec<Box<T>>>,
}

impl<T> Drop for History<T> {
    fn drop(&mut self) {
        // Changes can nest objects deeper than any limit on new values.
        if let Some(states) = self.states.take() {
            bunraku_primitives::with_stack(|| drop(states));
        }
    }
}

impl<T> Contents<T> {
    #[inline]
    fn states(&self) -> Option<&FrozenVec<Box<T>>> {
        self.history.as_ref()?.states.get()
    }
}

impl<T> Collection<T> {
    /// A new object.
    #[inline]
    pub fn new(first: T) -> Collection<T> {
        let history =
            tracking::owner().map(|owner| Box::new(History { owner, states: OnceLock::new() }));
        Collection(Arc::new(Contents { first, history }))
    }

    /// A number that no other living object has.
    #[inline]
    pub fn address(this: &Self) -> usize {
        Arc::as_ptr(&this.0).addr()
    }

    /// Whether anything else holds the object.
    #[inline]
    pub fn is_shared(this: &Self) -> bool {
        Arc::strong_count(&this.0) > 1
    }

    /// How often the contents have been replaced.
    #[inline]
    pub fn changes(this: &Self) -> usize {
        this.0.states().map_or(0, FrozenVec::len)
    }

    /// The contents as they were after so many [changes](Collection::changes).
    pub(super) fn after(this: &Self, changes: usize) -> &T {
        let later = this.0.states().and_then(|all| all.get(changes.checked_sub(1)?));
        later.unwrap_or(&this.0.first)
    }

    /// The contents, to change them, if nothing else could see that.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        Arc::get_mut(&mut this.0).filter(|own| own.states().is_none()).map(|own| &mut own.first)
    }

    /// Gives the object new contents, which all its holders see. Returns false, and does nothing,
    /// unless the running compile made the object: no node can change what others share.
    ///
    /// The contents must not hold the object itself.
    #[must_use]
    pub fn replace(this: &Self, contents: T) -> bool {
        let own = this.0.history.as_ref().filter(|it| Some(it.owner) == tracking::owner());
        own.map(|history| history.states.get_or_init(FrozenVec::new).push(Box::new(contents)))
            .is_some()
    }
}

impl<T: Clone> Collection<T> {
    /// The contents, to change them. If anything else holds the object, `this` becomes a new one.
    #[inline]
    pub fn make_mut(this: &mut Self) -> &mut T {
        if Collection::get_mut(this).is_none() {
            *this = Collection::new(T::clone(this));
        }
        Collection::get_mut(this).unwrap_or_else(|| unreachable!("the object has one holder"))
    }

    /// The contents, which are copied only if anything else holds the object.
    pub fn unwrap_or_clone(this: Self) -> T {
        if this.0.states().is_some() {
            return T::clone(&this);
        }
        Arc::try_unwrap(this.0).map_or_else(|shared| shared.first.clone(), |own| own.first)
    }
}

impl<T> Deref for Collection<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        #[cold]
        #[inline(never)]
        fn latest<T>(this: &Collection<T>) -> &T {
            Collection::after(this, Collection::changes(this))
        }
        if self.0.history.is_none() { &self.0.first } else { latest(self) }
    }
}

impl<T> Clone for Collection<T> {
    #[inline]
    fn clone(&self) -> Collection<T> {
        Collection(Arc::clone(&self.0))
    }
}

impl<T> From<T> for Collection<T> {
    #[inline]
    fn from(contents: T) -> Collection<T> {
        Collection::new(contents)
    }
}

impl<T: Default> Default for Collection<T> {
    fn default() -> Collection<T> {
        Collection::new(T::default())
    }
}

impl<T: Eq> PartialEq for Collection<T> {
    fn eq(&self, other: &Collection<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<T: Eq> Eq for Collection<T> {}

impl<T: Hash> Hash for Collection<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}

impl<T: fmt::Debug> fmt::Debug for Collection<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
