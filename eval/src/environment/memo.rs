//! A map that fills lazily and lends its values for as long as it lives.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

/// Each value is made once, by the first thread that asks for it.
pub(crate) struct Memo<K, V>(FrozenMap<K, Box<OnceLock<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Memo<K, V> {
        Memo(FrozenMap::new())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    /// The value of `key`. `make` may use the map, but not for the same key.
    pub(crate) fn get_or_init<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> &V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        self.0
            .get(key)
            .unwrap_or_else(|| self.0.insert(key.to_owned(), Box::default()))
            .get_or_init(make)
    }
}
