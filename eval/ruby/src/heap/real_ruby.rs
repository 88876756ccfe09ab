//! The names that real Ruby has, which tell a gap in the evaluator from a mistake in the code.
//!
//! `real_ruby.txt` has a line for each class: its name, then its constants, public methods,
//! private methods (after `^`) and class methods (after `.`). `real_ruby.rb` beside it writes it.

use std::sync::LazyLock;

use bunraku_primitives::Name;
use rustc_hash::FxHashMap;

use super::{Binding, Class, Heap, MethodBody, Search};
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

impl Heap {
    /// What real Ruby has in the classes that exist here, and the evaluator lacks: names such as
    /// `Kernel#fork`, `File.write` and `Process::Tms`.
    pub fn lacking_names(&self) -> Vec<String> {
        let mut lacking = Vec::new();
        for native in self.0.packages.iter().flat_map(|package| package.classes()) {
            let class = Class::from(native);
            let lacks_method = |class, name| {
                self.find_method(class, Name::new(name))
                    .is_some_and(|method| matches!(method.body, MethodBody::Lacking))
            };
            let lacks_constant = |name| {
                matches!(
                    self.find_constant(class, Name::new(name), Search::Own),
                    Some(Binding::Lacking(_))
                )
            };
            lacking.extend(native.real_names().filter_map(|word| {
                let (mark, name) = split_mark(word);
                let (is_lacking, joint) = match mark {
                    "." => (lacks_method(class.metaclass(), name), "."),
                    "" if name.starts_with(char::is_uppercase) => (lacks_constant(name), "::"),
                    _ => (lacks_method(class, name), "#"),
                };
                is_lacking.then(|| format!("{}{joint}{name}", native.name))
            }));
        }
        lacking.sort();
        lacking
    }
}

/// A name's mark, which may be empty, and the name itself.
pub(super) fn split_mark(word: &str) -> (&str, &str) {
    word.split_at(usize::from(word.len() > 1 && word.starts_with(['.', '^'])))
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
        self.real_table
            .get_or_init(|| self.real_names().map(split_mark).collect())
            .contains(&(mark, name))
    }
}
