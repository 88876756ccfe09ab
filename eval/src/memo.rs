//! Maps that fill lazily.

pub(crate) use bunraku_reads::Memo;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// What was made of the texts of inline templates, and the weight of those.
pub(crate) struct InlineTemplates<T>(Mutex<(FxHashMap<String, T>, usize)>);

impl<T> Default for InlineTemplates<T> {
    fn default() -> InlineTemplates<T> {
        InlineTemplates(Mutex::default())
    }
}

impl<T: Clone> InlineTemplates<T> {
    /// How many bytes are kept. Code that interpolates its templates makes new ones for each node.
    const MOST_KEPT: usize = 1 << 20;
    /// What a template weighs besides its text.
    const OVERHEAD: usize = 256;

    pub(crate) fn get_or_make(&self, text: &str, make: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.lock().0.get(text) {
            return known.clone();
        }
        let made = make();
        let (kept, weight) = &mut *self.0.lock();
        if *weight >= Self::MOST_KEPT {
            (*kept, *weight) = Default::default();
        }
        *weight += text.len() + Self::OVERHEAD;
        kept.insert(text.to_owned(), made.clone());
        made
    }
}
