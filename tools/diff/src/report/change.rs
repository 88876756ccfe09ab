//! What happens to one resource.

use std::fmt::Write;

use bunraku_primitives::with_stack;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Lines;

/// What happened to one resource.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Change {
    /// Whether it came, went or changed.
    pub action: Action,
    /// The reference to it, as in `File[/etc]`.
    pub resource: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its title.
    pub title: String,
    /// The file that declares it, or that did if it was removed.
    pub file: Option<String>,
    /// The line that does.
    pub line: Option<u32>,
    /// The attributes that differ, sorted by name. That is all of them if it came or went.
    pub attributes: Vec<Attribute>,
    /// The changes of the classes and defined resources around it, which have no entry of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// Whether it is a class or defined resource in which no resource changes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inert: bool,
}

/// Whether a resource or file came, went or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Only the second side has it.
    Added,
    /// Only the first side has it.
    Removed,
    /// Both have it, and not alike.
    Changed,
}

impl Action {
    /// The action that leads from what one side has to what the other has.
    pub(crate) fn between<T>(sides: &[Option<T>; 2]) -> Action {
        match sides {
            [None, _] => Action::Added,
            [_, None] => Action::Removed,
            _ => Action::Changed,
        }
    }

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
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Attribute {
    /// The attribute's name.
    pub name: String,
    /// The URL of a file behind the attribute, if it is that file which differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served: Option<String>,
    /// How it differs.
    #[serde(flatten)]
    pub detail: Detail,
}

/// How an attribute differs.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub enum Detail {
    /// The values. A side on which it is not set has `null`.
    Values(Json, Json),
    /// The lines that differ in a text.
    Lines(Lines),
    /// A value that must not be shown.
    Sensitive,
    /// Bytes that are not text.
    Binary,
}

impl Detail {
    /// For arrays and hashes, the elements that differ, each on a line that starts with its path.
    pub(crate) fn elements(&self) -> Option<Lines> {
        let Detail::Values(before, after) = self else { return None };
        let is_structure = |side: &Json| side.is_array() || side.is_object() || side.is_null();
        (is_structure(before) && is_structure(after)).then(|| {
            let [mut old, mut new] = [String::new(), String::new()];
            for (side, text) in [(before, &mut old), (after, &mut new)] {
                if !side.is_null() {
                    write_elements(side, "", text);
                }
            }
            Lines::between([&old, &new])
        })
    }
}

fn write_elements(value: &Json, path: &str, text: &mut String) {
    match value {
        Json::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| _ = writeln!(text, "{path}[] => {item}"));
        }
        Json::Object(entries) if !entries.is_empty() => with_stack(|| {
            for (key, item) in entries {
                write_elements(item, &format!("{path}[{}]", Json::from(&**key)), text);
            }
        }),
        _ => _ = writeln!(text, "{path} => {value}"),
    }
}

/// A detail as the JSON report has it.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written {
    Lines { diff: Lines },
    Sensitive { sensitive: bool },
    Binary { binary: bool },
    Values { before: Json, after: Json },
}

impl From<Written> for Detail {
    fn from(written: Written) -> Detail {
        match written {
            Written::Lines { diff } => Detail::Lines(diff),
            Written::Sensitive { .. } => Detail::Sensitive,
            Written::Binary { .. } => Detail::Binary,
            Written::Values { before, after } => Detail::Values(before, after),
        }
    }
}

impl From<Detail> for Written {
    fn from(detail: Detail) -> Written {
        match detail {
            Detail::Lines(diff) => Written::Lines { diff },
            Detail::Sensitive => Written::Sensitive { sensitive: true },
            Detail::Binary => Written::Binary { binary: true },
            Detail::Values(before, after) => Written::Values { before, after },
        }
    }
}
