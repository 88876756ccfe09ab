//! Ruby's `Dir.glob`, over any tree of folders.

use crate::wildcard::matches_name;
use crate::{allowance, with_stack};

/// What looking at one folder counts as against the time limit, in bytes.
const LOOK: usize = 16 << 10;

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Child {
    /// The name, without its folder.
    pub name: String,
    /// Whether it is a folder, once symlinks are followed.
    pub is_folder: bool,
    /// Whether it is a symlink, into which `**` does not go.
    pub is_link: bool,
}

/// What a glob searches.
pub trait Tree {
    /// What a folder holds, sorted by name, if it can be listed. Its path is empty or ends in `/`.
    fn children(&mut self, folder: &str) -> Option<Vec<Child>>;

    /// Whether a path is a folder, if anything is there.
    fn is_folder(&mut self, path: &str) -> Option<bool>;
}

/// Adds the paths that match a pattern to `found`, in Ruby's order.
///
/// The caller [expands braces](crate::wildcard::expand_braces). The `flags` are those of
/// [`wildcard`](crate::wildcard).
pub fn find(tree: &mut dyn Tree, pattern: &str, flags: i64, found: &mut Vec<String>) {
    Search { tree, flags, found }.below("", pattern, true);
}

/// A path as a pattern that matches only itself.
pub fn escape(path: &str) -> String {
    let escaped = |char| "*?[]{}\\".contains(char).then_some('\\').into_iter().chain([char]);
    path.chars().flat_map(escaped).collect()
}

struct Search<'a> {
    tree: &'a mut dyn Tree,
    flags: i64,
    found: &'a mut Vec<String>,
}

impl Search<'_> {
    /// Finds what matches `pattern` in `folder`. Only the first wildcard can match `.` itself.
    fn below(&mut self, folder: &str, pattern: &str, takes_dot: bool) {
        allowance::spend(LOOK);
        let (mut folder, (mut first, mut rest)) = (folder.to_owned(), cut(pattern));
        while let Some(name) = self.literal(first) {
            folder += &name;
            let Some(next) = rest else { return self.take(folder) };
            folder.push('/');
            (first, rest) = cut(next);
        }
        let deep = rest.filter(|_| first == "**").map(|mut rest| {
            while let Some(shorter) = rest.strip_prefix("**/").or(rest.strip_prefix('/')) {
                rest = shorter;
            }
            rest
        });
        let (first, rest) = deep.map_or((first, rest), cut);
        let Some(children) = self.tree.children(&folder) else { return };
        if first.is_empty() {
            self.found.extend((!folder.is_empty()).then(|| folder.clone()));
        }
        // A folder has these two names, though no list shows them.
        if first == "." || first == ".." || takes_dot && matches_name(first, ".", self.flags) {
            self.enter(folder.clone() + if first == ".." { ".." } else { "." }, true, rest);
        }
        for Child { name, is_folder, is_link } in children {
            if matches_name(first, &name, self.flags) {
                self.enter([&*folder, &name].concat(), is_folder, rest);
            }
            if let Some(deep) = deep.filter(|_| is_folder && !is_link)
                && matches_name("*", &name, self.flags)
            {
                with_stack(|| {
                    self.below(&format!("{folder}{name}/"), &format!("**/{deep}"), false);
                });
            }
        }
    }

    /// Goes on with the `rest` of the pattern below a path that exists, or takes the path.
    fn enter(&mut self, path: String, is_folder: bool, rest: Option<&str>) {
        match rest {
            None => self.found.push(path),
            Some(rest) if is_folder => with_stack(|| self.below(&(path + "/"), rest, false)),
            Some(_) => {}
        }
    }

    fn take(&mut self, path: String) {
        let is_wanted = |is_folder| is_folder || !path.ends_with('/');
        if !path.is_empty() && self.tree.is_folder(&path).is_some_and(is_wanted) {
            self.found.push(path);
        }
    }

    /// The one name that a part of a pattern matches, unless it has a wildcard.
    fn literal(&self, part: &str) -> Option<String> {
        let (mut name, mut chars) = (String::new(), part.chars());
        while let Some(char) = chars.next() {
            name.push(match char {
                '*' | '?' => return None,
                '[' if chars.as_str().contains(']') => return None,
                '\\' if self.flags & crate::wildcard::NO_ESCAPE == 0 => {
                    chars.next().unwrap_or(char)
                }
                _ => char,
            });
        }
        Some(name)
    }
}

fn cut(pattern: &str) -> (&str, Option<&str>) {
    pattern.split_once('/').map_or((pattern, None), |(first, rest)| (first, Some(rest)))
}
