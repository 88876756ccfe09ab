//! Caches whose hits count as the reads that filled them.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use crate::{Trace, traced};

/// A value that is made once, by the first thread that asks.
#[derive(Debug)]
pub struct Once<T>(OnceLock<(T, Trace)>);

impl<T> Default for Once<T> {
    fn default() -> Once<T> {
        Once(OnceLock::new())
    }
}

impl<T> Once<T> {
    /// The value, if it has been made.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        let (value, trace) = self.0.get()?;
        trace.replay();
        Some(value)
    }

    /// The value, which `make` gives if it has not been made.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let (value, trace) = self.0.get_or_init(|| traced(make));
        trace.replay();
        value
    }
}

/// A map that lends its values for as long as it lives. Each is made [`Once`].
pub struct Memo<K, V>(FrozenMap<K, Box<Once<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Memo<K, V> {
        Memo(FrozenMap::new())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    /// The value of `key`, if it has been made.
    pub fn get<Q>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        self.0.get(key)?.get()
    }

    /// The value of `key`. `make` may use the map, but not for the same key.
    pub fn get_or_init<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> &V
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
