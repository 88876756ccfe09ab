//! Remembered results of looking up methods and constants.

use std::hash::BuildHasher;
use std::rc::Rc;

use bunraku_primitives::{Name, NameMap};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Class, Method};

/// Results by name, so that a definition has to forget only those of its own name.
pub(super) type Cache<Key, T> = NameMap<Uses<Key, T>>;

/// More classes than this seldom share a name, and then the search starts afresh.
const MAX_USES: usize = 128;

/// What one name means in each place where it was looked up.
pub(super) struct Uses<Key, T>(SmallVec<[(Key, Option<T>); 2]>);

impl<Key, T> Default for Uses<Key, T> {
    fn default() -> Self {
        Uses(SmallVec::new())
    }
}

impl<Key: PartialEq, T> Uses<Key, T> {
    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<&Option<T>> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, result)| result)
    }

    pub(super) fn put(&mut self, key: Key, result: Option<T>) {
        if self.0.len() == MAX_USES {
            self.0.clear();
        }
        self.0.push((key, result));
    }
}

const RECENT: usize = 512;

/// The methods found last. Each has one place, so this is quicker to ask than a [`Cache`].
pub(super) struct RecentMethods(Box<[Option<Found>; RECENT]>);

type Found = (Class, Name, Rc<Method>);

impl Default for RecentMethods {
    fn default() -> Self {
        RecentMethods(Box::new([const { None }; RECENT]))
    }
}

impl RecentMethods {
    #[inline]
    fn place(class: Class, name: Name) -> usize {
        FxBuildHasher.hash_one((class, name)) as usize % RECENT
    }

    #[inline]
    pub(super) fn get(&self, class: Class, name: Name) -> Option<&Rc<Method>> {
        let found = self.0[Self::place(class, name)].as_ref()?;
        (found.0 == class && found.1 == name).then_some(&found.2)
    }

    pub(super) fn put(&mut self, class: Class, name: Name, method: &Rc<Method>) {
        self.0[Self::place(class, name)] = Some((class, name, method.clone()));
    }

    pub(super) fn forget(&mut self, is_stale: impl Fn(Name) -> bool) {
        for place in self.0.iter_mut() {
            place.take_if(|found| is_stale(found.1));
        }
    }
}
