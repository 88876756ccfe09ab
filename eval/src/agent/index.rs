//! The names by which the agent finds a resource.

use bunraku_model::types::capitalize_type_name;
use bunraku_model::{Name, Value, name};
use bunraku_primitives::NameMap;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::resource_types::core::Setting;
use crate::resource_types::{ResourceType, TitlePattern, Titles};

/// Marks a part of a key that is not a string, and that so no title can match.
const NOT_TEXT: char = '\x01';

/// The values of a resource's namevars, as one text. A single string stands for itself.
#[derive(Default)]
pub(super) struct Key {
    text: String,
    parts: usize,
    has_value: bool,
}

impl Key {
    fn next_part(&mut self) -> &mut String {
        self.text.extend((self.parts > 0).then_some('\0'));
        self.parts += 1;
        &mut self.text
    }

    pub(super) fn push_setting(&mut self, setting: &Setting) {
        match setting {
            Setting::Plain(value) => self.push(value),
            Setting::Symbol(symbol) => {
                self.has_value = true;
                self.next_part().extend([NOT_TEXT, ':'].into_iter().chain(symbol.chars()));
            }
        }
    }

    pub(super) fn push(&mut self, value: &Value) {
        self.has_value |= value.is_truthy();
        match value {
            Value::String(text) => self.next_part().push_str(text),
            Value::Array(items) => items.iter().for_each(|item| self.push(item)),
            _ => self.next_part().push_str(&format!("{NOT_TEXT}{}", value.inspect())),
        }
    }

    /// `None` if no namevar has a value.
    pub(super) fn finish(self) -> Option<SmolStr> {
        self.has_value.then(|| self.text.into())
    }
}

/// What the index knows of one type.
#[derive(Debug, Default)]
struct Names {
    /// Titles, aliases and keys.
    resources: FxHashMap<SmolStr, usize>,
    /// How a title gives a key.
    patterns: Vec<TitlePattern>,
    namevars: Vec<Name>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    types: NameMap<Names>,
    /// The titles that the agent has in place of the catalog's.
    pub(super) own_titles: FxHashMap<usize, SmolStr>,
}

impl Index {
    /// Tells how the titles of a type are read.
    pub(super) fn describe(&mut self, type_name: Name, described: &ResourceType) {
        if let Titles::Patterns(patterns) = &described.titles {
            let names = self.types.entry(type_name).or_default();
            (names.patterns, names.namevars) = (patterns.clone(), described.namevars.clone());
        }
    }

    /// Gives a resource a name. Fails with the other resource that has it already.
    pub(super) fn add(
        &mut self,
        type_name: Name,
        name: SmolStr,
        resource: usize,
    ) -> Result<(), usize> {
        let holder =
            *self.types.entry(type_name).or_default().resources.entry(name).or_insert(resource);
        if holder == resource { Ok(()) } else { Err(holder) }
    }

    pub(super) fn find(&self, type_name: Name, title: &str) -> Option<usize> {
        let names = self.types.get(&type_name)?;
        names.resources.get(title).copied().or_else(|| {
            if type_name == name!("File") {
                let path = title.strip_suffix('/')?.trim_end_matches('/');
                let root = (path.is_empty() || path.ends_with(':')).then(|| &title[..=path.len()]);
                names.resources.get(root.unwrap_or(path)).copied()
            } else if type_name == name!("Class") {
                names
                    .resources
                    .get(capitalize_type_name(title.trim_start_matches("::")).as_str())
                    .copied()
            } else {
                names.resources.get(&names.key_in(title)?).copied()
            }
        })
    }

    /// Finds the resource that a text such as `File[/etc]` means.
    pub(super) fn resolve(&self, reference: &str) -> Option<usize> {
        let (type_name, title) = bunraku_model::catalog::split_reference(reference)?;
        self.find(self.type_named(type_name)?, title)
    }

    /// The type of that name, in any case, if the catalog has a resource of it.
    pub(super) fn type_named(&self, name: &str) -> Option<Name> {
        let name = name.trim_start_matches("::");
        match name {
            "File" => Some(name!("File")),
            "Class" => Some(name!("Class")),
            "Package" => Some(name!("Package")),
            "User" => Some(name!("User")),
            "Group" => Some(name!("Group")),
            _ => self.types.keys().copied().find(|known| known.eq_ignore_ascii_case(name)),
        }
    }

    /// Whether the type passes parts of a title through Ruby, which a search here does not.
    pub(super) fn converts_titles(&self, type_name: Name) -> bool {
        let patterns = self.types.get(&type_name).map_or(&[][..], |names| &names.patterns);
        patterns.iter().flat_map(|pattern| &pattern.captures).any(|(_, has_block)| *has_block)
    }
}

impl Names {
    /// The key of a resource that had this title and no attributes.
    fn key_in(&self, title: &str) -> Option<SmolStr> {
        let (pattern, found) = self
            .patterns
            .iter()
            .find_map(|pattern| Some((pattern, pattern.regex.find(title).ok()??)))?;
        let mut key = Key::default();
        for namevar in &self.namevars {
            let group = pattern.captures.iter().position(|(name, _)| name == namevar);
            key.push(&group.and_then(|group| found.text(title, group + 1)).into());
        }
        key.finish()
    }
}
