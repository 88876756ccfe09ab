//! Maps that fill lazily.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Lends its values for as long as it lives. Each is made once, by the first thread that asks.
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

/// What was made of the texts of inline templates.
pub(crate) struct InlineTemplates<T>(Mutex<FxHashMap<String, T>>);

impl<T> Default for InlineTemplates<T> {
    fn default() -> InlineTemplates<T> {
        InlineTemplates(Mutex::default())
    }
}

impl<T: Clone> InlineTemplates<T> {
    /// How many are kept. Code that interpolates its templates makes new ones for each node.
    const MOST_KEPT: usize = 4096;

    pub(crate) fn get_or_make(&self, text: &str, make: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.lock().get(text) {
            return known.clone();
        }
        let made = make();
        let mut kept = self.0.lock();
        if kept.len() >= Self::MOST_KEPT {
            kept.clear();
        }
        kept.insert(text.to_owned(), made.clone());
        made
    }
}
