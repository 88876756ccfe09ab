//! Remembered results of looking up methods and constants.

use bunraku_primitives::NameMap;
use smallvec::SmallVec;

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
