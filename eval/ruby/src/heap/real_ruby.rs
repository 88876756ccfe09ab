//! The names that real Ruby has, which tell a gap in the evaluator from a mistake in the code.
//!
//! `real_ruby.txt` has a line for each class: its name, then its constants, public methods,
//! private methods (after `^`) and class methods (after `.`). `real_ruby.rb` beside it writes it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::native::NativeClass;

static NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("real_ruby.txt").lines().filter_map(|line| line.split_once(' ')).collect()
});

/// The line that lists libraries instead of the members of a class.
const LIBRARIES: &str = "require";

/// Whether `require library` works in a plain installation of Ruby.
pub(crate) fn is_standard_library(library: &str) -> bool {
    let top = library.split('/').next().unwrap_or(library);
    NAMES.get(LIBRARIES).is_some_and(|names| names.split(' ').any(|name| name == top))
}

impl NativeClass {
    /// All that the real class has, each with its mark.
    pub(crate) fn real_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        NAMES
            .get(self.name)
            .copied()
            .unwrap_or_default()
            .split_ascii_whitespace()
            .chain(self.lacking.split_ascii_whitespace())
    }

    /// Whether the real class has `name`, of the kind that `mark` stands for.
    pub(crate) fn really_has(&self, mark: &str, name: &str) -> bool {
        let split = |word: &'static str| {
            word.split_at(usize::from(word.len() > 1 && word.starts_with(['.', '^'])))
        };
        self.real_table
            .get_or_init(|| self.real_names().map(split).collect())
            .contains(&(mark, name))
    }
}
