//! The difference of two catalogs.

mod compare;
mod hidden;
mod ignore;
mod lines;
mod stored;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bunraku_model::catalog::Resource;
use bunraku_model::{Name, Value};
use bunraku_primitives::with_stack;
pub use compare::{Comparison, FileServer, Served, ServedFile};
pub(crate) use hidden::Hidden;
pub use ignore::Ignore;
pub use lines::{Hunk, Mark, diff_lines};
pub use stored::read_catalog;

/// How the catalogs of one node differ.
#[derive(Clone, Debug, Default)]
pub struct Difference {
    /// The resources that were added, removed or changed.
    pub changes: Vec<Change>,
    /// Whether the catalogs differ at all, also in what is ignored or is no change.
    pub is_touched: bool,
    /// The `puppet://` sources whose content could not be compared.
    pub not_compared: Vec<String>,
}

/// What happened to one resource.
#[derive(Clone, Debug)]
pub struct Change {
    /// Whether it came, went or changed.
    pub action: Action,
    /// Its type.
    pub type_name: String,
    /// Its title.
    pub title: String,
    /// The file and line that declare it, or that did if it was removed.
    pub declared: Option<(Arc<str>, u32)>,
    /// The attributes that differ, sorted by name. That is all of them if it came or went.
    pub attributes: Vec<Attribute>,
}

impl Change {
    /// The reference to the resource, as in `File[/etc]`.
    pub fn reference(&self) -> String {
        format!("{}[{}]", self.type_name, self.title)
    }
}

/// Whether a resource came, went or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Only the second catalog has it.
    Added,
    /// Only the first catalog has it.
    Removed,
    /// Both have it, with other attributes or another file behind its source.
    Changed,
}

impl Action {
    /// The action's name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Action::Added => "added",
            Action::Removed => "removed",
            Action::Changed => "changed",
        }
    }
}

/// An attribute that differs.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The attribute's name.
    pub name: String,
    /// For a `source` that stayed the same, the URL of the file behind it that changed.
    pub served: Option<String>,
    /// How it differs.
    pub detail: Detail,
}

/// How an attribute differs.
#[derive(Clone, Debug)]
pub enum Detail {
    /// The values, as plain data. `None` stands for a side on which it is not set.
    Values(Option<Value>, Option<Value>),
    /// The lines that differ in a text.
    Lines(Vec<Hunk>),
    /// A value that must not be shown.
    Sensitive,
    /// Bytes that are not text.
    Binary,
}

/// A resource on each side that has it.
pub(crate) struct Pair<'a> {
    sides: [Option<&'a Resource>; 2],
    /// The names of the attributes that differ, sorted.
    differing: Vec<Name>,
}

impl<'a> Pair<'a> {
    fn present(&self) -> impl Iterator<Item = &'a Resource> {
        self.sides.into_iter().flatten()
    }
}

/// The attributes that order resources, with whether the resource that has them comes first.
const RELATIONSHIPS: [(&str, bool); 4] =
    [("before", true), ("notify", true), ("require", false), ("subscribe", false)];

/// Visits a value, or the elements of nested arrays, unless they are `undef`.
fn each_flat<'a>(value: &'a Value, visit: &mut impl FnMut(&'a Value)) {
    bunraku_model::value::for_each_leaf(value.items(), |leaf| {
        if !leaf.is_undef() {
            visit(leaf);
        }
    });
}

/// A value as the wire format has it. That of a stored catalog is so already, and stays as it is.
fn plain(value: &Value) -> Value {
    with_stack(|| match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Hash(entries) if entries.keys().all(|key| key.as_str().is_some()) => {
            entries.iter().map(|(key, item)| (key.clone(), plain(item))).collect()
        }
        _ => value.to_rich_data().unwrap_or_else(|_| value.to_string().into()),
    })
}
