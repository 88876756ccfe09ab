//! Remembered results of looking up methods and constants.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::mem::forget;
use std::rc::Rc;

use bunraku_primitives::{Name, NameMap};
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

    pub(super) fn is_full(&self) -> bool {
        self.0.len() == MAX_USES
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.0.iter().map(|(key, _)| key)
    }

    pub(super) fn put(&mut self, key: Key, result: Option<T>) {
        if self.is_full() {
            self.0.clear();
        }
        self.0.push((key, result));
    }
}

/// Results that were found last. Each has one place, so this is quicker to ask than a map.
pub(super) struct Recent<Key, T, const PLACES: usize>(Box<[Place<Key, T>; PLACES]>);

type Place<Key, T> = (Cell<Option<Key>>, Cell<Option<T>>);

pub(super) type RecentMethods = Recent<(Class, Name), Rc<Method>, 512>;
/// Whether the first class inherits from the second.
pub(super) type Kinship = Recent<(Class, Class), bool, 128>;

impl<Key, T, const PLACES: usize> Default for Recent<Key, T, PLACES> {
    fn default() -> Self {
        Recent(Box::new([const { (Cell::new(None), Cell::new(None)) }; PLACES]))
    }
}

impl<Key: Copy + PartialEq + Hash, T: Clone, const PLACES: usize> Recent<Key, T, PLACES> {
    #[inline(always)]
    fn place(&self, key: Key) -> &Place<Key, T> {
        let mut sum = Sum(0);
        key.hash(&mut sum);
        &self.0[sum.finish() as usize % PLACES]
    }

    #[inline(always)]
    pub(super) fn get(&self, key: Key) -> Option<T> {
        let (known, result) = self.place(key);
        if known.get() != Some(key) {
            return None;
        }
        let held = result.take();
        forget(result.replace(held.clone()));
        held
    }

    pub(super) fn put(&self, key: Key, result: T) {
        let place = self.place(key);
        place.0.set(Some(key));
        place.1.set(Some(result));
    }

    pub(super) fn remove(&self, key: Key) {
        self.place(key).0.set(None);
    }

    pub(super) fn clear(&self) {
        self.0.iter().for_each(|place| place.0.set(None));
    }
}

/// Hashes classes and names without a multiplication, for which each call would have to wait.
struct Sum(u64);

impl Hasher for Sum {
    /// A class has its number in the lowest bits, and its kind from the 32nd on.
    #[inline(always)]
    fn write_u64(&mut self, class: u64) {
        self.0 = (9 * u64::from(self.0 as u32)).wrapping_add(class).wrapping_add(class >> 27);
    }

    /// A name is the address of 16 bytes.
    #[inline(always)]
    fn write_usize(&mut self, name: usize) {
        self.write_u64(name as u64 / 16);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}
