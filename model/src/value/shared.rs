//! The object behind an array or a hash.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenVec;
use once_cell::race::OnceBox;

use super::tracking::Owner;
use super::{Notes, Value};

/// The elements of an array or the entries of a hash. A clone is the same object.
///
/// The language never changes one, but Ruby code can: see [`Collection::replace`].
pub struct Collection<T>(Arc<Contents<T>>);

struct Contents<T> {
    /// Only an object that was made under [`Tracking`](super::Tracking) has anything here.
    later: OnceBox<Later<T>>,
    first: T,
    owner: Owner,
    notes: OnceBox<Notes>,
}

struct Later<T> {
    /// Stands in for the first contents.
    copy: Option<PutOff<T>>,
    /// Each later state. The earlier ones stay, since code further out may still be reading them.
    states: OnceLock<FrozenVec<Box<T>>>,
}

/// A copy that is made when it is first read. Nothing can change the original until then.
struct PutOff<T> {
    original: Value,
    make: fn(&Value, Owner) -> T,
    made: OnceLock<T>,
}

impl<T> Drop for Later<T> {
    fn drop(&mut self) {
        // Changes can nest objects deeper than any limit on new values.
        if let Some(states) = self.states.take() {
            bunraku_primitives::with_stack(|| drop(states));
        }
    }
}

impl<T> Collection<T> {
    /// A new object.
    #[inline]
    pub fn new(first: T) -> Collection<T> {
        Collection::of(Owner::current(), first)
    }

    #[inline]
    pub(super) fn of(owner: Owner, first: T) -> Collection<T> {
        Collection(Arc::new(Contents {
            later: OnceBox::new(),
            first,
            owner,
            notes: OnceBox::new(),
        }))
    }

    /// A new object whose contents `make` gives for `original`, if anything ever reads them.
    pub(super) fn put_off(owner: Owner, original: Value, make: fn(&Value, Owner) -> T) -> Self
    where
        T: Default,
    {
        let copy = Some(PutOff { original, make, made: OnceLock::new() });
        let later = OnceBox::with_value(Box::new(Later { copy, states: OnceLock::new() }));
        Collection(Arc::new(Contents { later, first: T::default(), owner, notes: OnceBox::new() }))
    }

    /// What the object is a copy of, as long as nothing has read or changed it.
    #[inline]
    pub(super) fn original(this: &Self) -> Option<&Value> {
        let later = this.0.later.get().filter(|later| later.states.get().is_none())?;
        later.copy.as_ref().filter(|copy| copy.made.get().is_none()).map(|copy| &copy.original)
    }

    /// Whether work of `owner` could change the object, or any in it.
    #[inline]
    pub(super) fn is_open_to(this: &Self, owner: Owner) -> bool {
        owner != Owner::NONE && this.0.owner == owner
    }

    #[inline]
    pub(super) fn notes(this: &Self) -> &OnceBox<Notes> {
        &this.0.notes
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

    #[inline]
    fn states(this: &Self) -> Option<&FrozenVec<Box<T>>> {
        this.0.later.get()?.states.get()
    }

    /// How often the contents have been replaced.
    #[inline]
    pub fn changes(this: &Self) -> usize {
        Collection::states(this).map_or(0, FrozenVec::len)
    }

    /// The contents as they were after so many [changes](Collection::changes).
    pub(super) fn after(this: &Self, changes: usize) -> &T {
        let state = Collection::states(this).and_then(|all| all.get(changes.checked_sub(1)?));
        let copy = || {
            let PutOff { original, make, made } = this.0.later.get()?.copy.as_ref()?;
            Some(made.get_or_init(|| make(original, this.0.owner)))
        };
        state.or_else(copy).unwrap_or(&this.0.first)
    }

    /// The contents, to change them, if nothing else could see that.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        if Collection::is_shared(this) || Collection::states(this).is_some() {
            return None;
        }
        let own = Arc::get_mut(&mut this.0)?;
        if let Some(PutOff { original, make, made }) =
            own.later.get().and_then(|it| it.copy.as_ref())
        {
            // The elements that have been read keep their identity.
            if made.get().is_some() {
                return None;
            }
            own.first = make(original, own.owner);
            own.later = OnceBox::new();
        }
        (own.owner, own.notes) = (Owner::current(), OnceBox::new());
        Some(&mut own.first)
    }

    /// Gives the object new contents, which all its holders see. Returns false, and does nothing,
    /// unless the running compile made the object: no node can change what others share.
    ///
    /// The contents must not hold the object itself.
    #[must_use]
    pub fn replace(this: &Self, contents: T) -> bool {
        let is_own = Collection::is_open_to(this, Owner::current());
        if is_own {
            let none = || Box::new(Later { copy: None, states: OnceLock::new() });
            let states = this.0.later.get_or_init(none).states.get_or_init(FrozenVec::new);
            states.push(Box::new(contents));
        }
        is_own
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
        if this.0.later.get().is_some() {
            return T::clone(&this);
        }
        Arc::try_unwrap(this.0).map_or_else(|shared| shared.first.clone(), |own| own.first)
    }
}

impl<T> Deref for Collection<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        #[inline(never)]
        fn latest<T>(this: &Collection<T>) -> &T {
            Collection::after(this, Collection::changes(this))
        }
        if self.0.later.get().is_none() { &self.0.first } else { latest(self) }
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
