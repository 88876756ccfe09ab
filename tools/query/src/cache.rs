//! Results that many threads want, computed once.

use std::hash::Hash;
use std::sync::Arc;

use bunraku_model::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

type Slot<V> = Mutex<Option<Arc<V>>>;

/// A map whose values are made on first use. Only those who want the same key wait for it.
pub struct Cache<K, V>(Mutex<FxHashMap<K, Arc<Slot<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    /// The value for `key`. An error of `make` is not kept.
    pub fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let slot = self.0.lock().entry(key).or_default().clone();
        let mut slot = slot.lock();
        match &*slot {
            Some(value) => Ok(value.clone()),
            None => Ok(slot.insert(Arc::new(make()?)).clone()),
        }
    }
}
