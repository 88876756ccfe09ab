//! Maps that fill lazily.

pub(crate) use bunraku_reads::Memo;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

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
