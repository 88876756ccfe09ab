//! What was found, and its forms.

use std::fmt;

use bunraku_project::files::shorten;
use bunraku_project::messages::{count, printable};
use serde_json::{Value as Json, json};

/// What no node uses. Each list is in the order of files and lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many nodes were compiled.
    pub nodes: usize,
    /// What no node read or asked for.
    pub unused: Vec<Item>,
    /// The Hiera keys that nodes look up, but whose value always comes from another file.
    pub overridden: Vec<Item>,
}

/// A definition, a file, or a key of a data file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Item {
    /// The absolute path of its file.
    pub file: String,
    /// The line on which it starts.
    pub line: u32,
    /// What it is.
    pub kind: Kind,
    /// The name that code would use it by. For a data file, its path in the environment.
    pub name: String,
}

/// What an [`Item`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A class.
    Class,
    /// A defined type.
    Define,
    /// A function in Puppet or Ruby.
    Function,
    /// A file in a module's `templates`.
    Template,
    /// A file in a module's `files`.
    File,
    /// A file of Hiera data.
    HieraFile,
    /// A key in a file of Hiera data.
    HieraKey,
}

impl Kind {
    /// The kind as reports name it.
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Class => "class",
            Kind::Define => "define",
            Kind::Function => "function",
            Kind::Template => "template",
            Kind::File => "file",
            Kind::HieraFile => "hiera-file",
            Kind::HieraKey => "hiera-key",
        }
    }
}

impl Report {
    /// The numbers of nodes and items, in words.
    pub fn summary(&self) -> String {
        let (unused, overridden) = (self.unused.len(), self.overridden.len());
        format!("{}: {unused} unused, {overridden} always overridden", count(self.nodes, "node"))
    }

    /// The report as one JSON object, with paths as short as the current folder allows.
    pub fn to_json(&self) -> String {
        let item = |Item { file, line, kind, name }: &Item| {
            let (kind, file) = (kind.as_str(), shorten(file));
            json!({ "kind": kind, "name": name, "file": file, "line": line })
        };
        let [unused, overridden] =
            [&self.unused, &self.overridden].map(|items| items.iter().map(item).collect::<Json>());
        let whole = json!({ "node_count": self.nodes, "unused": unused, "overridden": overridden });
        format!("{whole}\n")
    }
}

/// Writes a line for each item, which starts with its place.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (state, items) in [("unused", &self.unused), ("overridden", &self.overridden)] {
            for Item { file, line, kind, name } in items {
                let text = format!("{}:{line}: {state} {} {name}", shorten(file), kind.as_str());
                writeln!(f, "{}", printable(&text).replace('\n', " "))?;
            }
        }
        Ok(())
    }
}
