//! The names that the real classes have, which tell a gap in the evaluator from a mistake in the
//! code. Ruby's own are in `version/`.

use std::sync::OnceLock;

use bunraku_primitives::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::methods::native_side;
use super::{Binding, Class, Heap, MethodBody, Search};
use crate::Version;
use crate::native::NativeClass;

/// The line that lists libraries instead of the members of a class.
const LIBRARIES: &str = "require";

/// A listing with a line for each class. A line is taken apart when a search first fails there.
pub(crate) struct RealNames {
    pub(crate) listing: &'static str,
    lines: OnceLock<FxHashMap<&'static str, Line>>,
}

struct Line {
    words: &'static str,
    marked: OnceLock<FxHashSet<(&'static str, &'static str)>>,
}

impl RealNames {
    pub(crate) const fn new(listing: &'static str) -> RealNames {
        RealNames { listing, lines: OnceLock::new() }
    }

    fn line(&self, class: &str) -> Option<&Line> {
        let line = |(class, words)| (class, Line { words, marked: OnceLock::new() });
        self.lines
            .get_or_init(|| {
                self.listing.lines().filter_map(|text| text.split_once(' ')).map(line).collect()
            })
            .get(class)
    }

    fn has(&self, class: &str, mark: &str, name: &str) -> bool {
        self.line(class).is_some_and(|line| {
            line.marked
                .get_or_init(|| line.words.split(' ').map(split_mark).collect())
                .contains(&(mark, name))
        })
    }
}

impl Heap {
    /// Whether `require library` works in a plain installation of Ruby.
    pub(crate) fn is_standard_library(&self, library: &str) -> bool {
        let top = library.split('/').next().unwrap_or(library);
        self.version().release().names.has(LIBRARIES, "", top)
    }

    /// Whether `name` in `native` is only for another version of Ruby, or hidden by the embedder.
    pub(super) fn is_absent(&self, native: &NativeClass, of_class: bool, name: &str) -> bool {
        let is_in =
            |listing: &RealNames| listing.has(native.name, if of_class { "." } else { "" }, name);
        let package = self.0.packages[0];
        is_in(&package.hidden)
            || is_in(&self.version().release().absent) && !is_in(&package.restored)
    }

    /// Whether the oldest version runs, and these classes got the method `name` only after it.
    pub(super) fn is_later(&self, ancestors: &[Class], name: &str) -> bool {
        let has = |version: Version| {
            let names = &version.release().names;
            ancestors.iter().copied().filter_map(native_side).any(|(native, of_class)| {
                let marks: &[&str] = if of_class { &["."] } else { &["", "^"] };
                marks.iter().any(|mark| names.has(native.name, mark, name))
                    || native.name == "Integer" && !of_class && names.has("Fixnum", "", name)
            })
        };
        self.version() == Version::V2_3 && has(Version::V3_1) && !has(Version::V2_3)
    }

    fn listings(&self) -> [&'static RealNames; 2] {
        [&self.0.packages[0].real_names, &self.version().release().names]
    }

    /// All that the real class has, each with its mark.
    pub(super) fn real_names(
        &self,
        native: &'static NativeClass,
    ) -> impl Iterator<Item = &'static str> {
        let listed = self.listings().into_iter().filter_map(|listing| listing.line(native.name));
        listed
            .map(|line| line.words)
            .chain(self.declarations(native).map(|part| part.lacking))
            .flat_map(str::split_ascii_whitespace)
    }

    /// Whether the real class has `name`, of the kind that `mark` stands for.
    pub(super) fn really_has(&self, native: &'static NativeClass, mark: &str, name: &str) -> bool {
        let mut declared =
            self.declarations(native).flat_map(|part| part.lacking.split_ascii_whitespace());
        self.listings().iter().any(|listing| listing.has(native.name, mark, name))
            || declared.any(|word| split_mark(word) == (mark, name))
    }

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
            lacking.extend(self.real_names(native).filter_map(|word| {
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
