//! Resource types by name, and resources by title, alias or namevar.

use bunraku_functions::Flow;
use bunraku_model::catalog::Tags;
use bunraku_model::diagnostic::Raised;
use bunraku_model::types::capitalize_segments;
use bunraku_model::value::Match;
use bunraku_model::{Diagnostic, Name, Result, Value, bail, error, name};
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Implementation, Param, Resource, Resources, TypeId, TypeState, leaves};
use crate::frames::CodeSpan;
use crate::ids::ResourceId;
use crate::resource_types::{ResourceType, Titles};

/// The attributes that a title gives.
pub(crate) type TitleParts = SmallVec<[(Name, Value); 1]>;

/// What makes a resource the same as another: the values of its namevars.
type Key = SmallVec<[Value; 3]>;

impl TypeState<'_> {
    /// The resource that has this title, alias or single namevar.
    #[inline]
    pub(crate) fn titled(&self, title: &str) -> Option<ResourceId> {
        self.by_title.get(title).copied()
    }

    /// The resource whose namevars are the `parts` that `title` gives.
    pub(crate) fn with_namevars(
        &self,
        native: &ResourceType,
        title: &SmolStr,
        parts: &TitleParts,
    ) -> Option<ResourceId> {
        self.find(&key_of(native, title, parts, &[]))
    }

    fn find(&self, key: &[Value]) -> Option<ResourceId> {
        match key {
            [Value::String(title)] => self.by_title.get(title).copied(),
            _ => self.by_key.get(key).copied(),
        }
    }
}

impl<'e> Resources<'e> {
    /// The type that code has already named in this way.
    #[inline]
    pub(crate) fn type_id(&self, written: Name) -> Option<TypeId> {
        self.type_ids.get(&written).copied()
    }

    pub(crate) fn add_spelling(&mut self, written: Name, type_id: TypeId) {
        self.type_ids.insert(written, type_id);
    }

    pub(crate) fn add_type(&mut self, name: Name, implementation: Implementation<'e>) -> TypeId {
        // Loading the type's file may have named the type, and so added it.
        *self.type_ids.entry(name).or_insert_with(|| {
            let mut tags = Tags::default();
            tags.add(&name.into());
            self.types.push(TypeState {
                name: Name::new(&capitalize_segments(&name)),
                implementation,
                tags,
                added: Default::default(),
                defaults: Default::default(),
                by_title: Default::default(),
                by_key: Default::default(),
                changes: Vec::new(),
            });
            TypeId(self.types.len() as u32 - 1)
        })
    }

    /// Enters a new resource under its title and its aliases. If its namevars identify it as well,
    /// this gives its type, for [`Resources::register_namevars`].
    #[inline]
    pub(crate) fn register(&mut self, id: ResourceId) -> Result<Option<&'e ResourceType>> {
        let (type_id, title) = (self[id].type_id, self[id].title.clone());
        if let Some(existing) = self.types[type_id].by_title.insert(title, id) {
            return Err(self.duplicate(id, existing, format!("{} is already declared", self[id])));
        }
        self.register_aliases(id)?;
        match self[type_id].implementation {
            Implementation::Native(native)
                if native.isomorphic
                    && (self.is_named_apart(id) || !is_known_by_title(native, &self[id])) =>
            {
                Ok(Some(native))
            }
            Implementation::Defined(_) if let Some(name) = self[id].get(name!("name")) => {
                self.register_key(id, smallvec![name.clone()]).map(|()| None)
            }
            _ => Ok(None),
        }
    }

    /// In the historic dialects, `name` stands in for the namevar even if the title gives that.
    fn is_named_apart(&self, id: ResourceId) -> bool {
        self.ignores_aliases && self[id].get(name!("name")).is_some()
    }

    /// Enters a resource under its namevars, of which its title gives `parts`.
    pub(crate) fn register_namevars(
        &mut self,
        id: ResourceId,
        native: &ResourceType,
        parts: &TitleParts,
    ) -> Result<()> {
        self.register_key(id, key_of(native, &self[id].title, parts, &self[id].params))
    }

    fn register_key(&mut self, id: ResourceId, key: Key) -> Result<()> {
        if matches!(&key[..], [Value::String(only)] if *only == self[id].title)
            || !key.iter().any(Value::is_truthy)
        {
            return Ok(());
        }
        let is_flat = key.iter().all(|part| part.as_array().is_none());
        let key = if is_flat { key } else { leaves(&Value::from(key.into_vec()))?.into() };
        self.alias(id, key)
    }

    /// Enters a resource under the names that its attribute `alias` gives.
    pub(super) fn register_aliases(&mut self, id: ResourceId) -> Result<()> {
        let Some(aliases) = self[id].get(name!("alias")).filter(|_| !self.ignores_aliases) else {
            return Ok(());
        };
        let mut aliases = leaves(aliases)?.into_iter().filter(|alias| !alias.is_undef());
        aliases.try_for_each(|alias| self.alias(id, smallvec![alias]))
    }

    fn alias(&mut self, id: ResourceId, key: Key) -> Result<()> {
        let type_id = self[id].type_id;
        match self[type_id].find(&key) {
            Some(existing) if existing == id => {}
            Some(existing) => {
                let names: Vec<_> =
                    key.iter().filter(|part| !part.is_undef()).map(Value::excerpt).collect();
                let (new, old) = (&self[id], &self[existing]);
                return Err(self.duplicate(
                    id,
                    existing,
                    format!("{new} and {old} both manage {}", names.join(" and ")),
                ));
            }
            None => match &key[..] {
                [Value::String(title)] => {
                    self.types[type_id].by_title.insert(title.clone(), id);
                }
                _ => drop(self.types[type_id].by_key.insert(key.into_vec(), id)),
            },
        }
        Ok(())
    }

    #[cold]
    fn duplicate(&self, new: ResourceId, old: ResourceId, message: String) -> Diagnostic {
        let mut error = error!(DuplicateDeclaration, "{message}");
        error.place = self[new].origin.map(CodeSpan::place);
        let first = self[old].origin.map(CodeSpan::place).map(|place| match place.source.path() {
            Some(file) => format!(" at (file: {file}, line: {})", place.line()),
            None => format!(" at (line: {})", place.line()),
        });
        if self[new].title == self[old].title {
            let words = format!(
                "Duplicate declaration: {} is already declared{}; cannot redeclare",
                self[new],
                first.unwrap_or_default()
            );
            error = error.in_puppet(Raised::Parse, words);
        }
        if let Some(origin) = self[old].origin {
            error = error.label(origin.place(), "first declared here");
            let container = &self[self[old].container];
            if let Some(site) =
                container.origin.filter(|_| self[old].container != self[new].container)
            {
                error = error
                    .label(site.place(), format!("the first is part of {container}, from here"));
            }
        }
        match self[self[new].type_id].implementation {
            Implementation::Class => error.hint(
                "`class { }` must come before any `include`; Hiera can set parameters instead",
            ),
            _ => error,
        }
    }

    #[cold]
    pub(crate) fn suggest_title(
        &self,
        error: Diagnostic,
        type_name: Name,
        title: &str,
    ) -> Diagnostic {
        let titles =
            self.type_ids.get(&type_name).into_iter().flat_map(|&id| self[id].by_title.keys());
        if type_name == name!("Class") {
            let error =
                error.suggest(&title.to_lowercase(), titles.map(|title| title.to_lowercase()));
            return if error.hints.is_empty() {
                error.hint(format!("add `include {title}`"))
            } else {
                error
            };
        }
        error.suggest(title, titles)
    }
}

/// Whether the title is all the identity that a resource has, which saves working out its key.
fn is_known_by_title(native: &ResourceType, resource: &Resource) -> bool {
    matches!(native.namevars[..], [only] if resource.get(only).is_none())
        && native.titles.is_whole(&resource.title)
}

/// The title that a class has in the catalog.
pub(crate) fn class_title(name: &str) -> SmolStr {
    match name.strip_prefix("::").unwrap_or(name) {
        "" => SmolStr::new_static("main"),
        name => capitalize_segments(name),
    }
}

/// A path without the slashes at its end, apart from that of `/` or `C:/`.
fn without_trailing_slashes(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    let is_root = trimmed.is_empty() || trimmed.len() > 1 && trimmed.ends_with(':');
    &path[..trimmed.len() + usize::from(is_root)]
}

/// The attributes that `title` gives. `convert` runs the type's Ruby block for the group of a
/// pattern, both given by position.
pub(crate) fn split_title(
    type_name: Name,
    native: &ResourceType,
    title: &SmolStr,
    mut convert: impl FnMut(usize, usize, Value) -> Flow,
) -> Flow<TitleParts> {
    let patterns = match &native.titles {
        Titles::Whole => {
            return Ok(smallvec![(native.namevar(), Value::String(title.clone()))]);
        }
        Titles::Path if !title.ends_with('/') => {
            return Ok(smallvec![(name!("path"), Value::String(title.clone()))]);
        }
        Titles::Path => {
            return Ok(smallvec![(name!("path"), Value::from(without_trailing_slashes(title)))]);
        }
        Titles::Patterns(patterns) => patterns,
    };

    for (index, pattern) in patterns.iter().enumerate() {
        let Some(groups) = Match::find(&pattern.regex, title)? else {
            continue;
        };
        let mut parts = TitleParts::new();
        for (group, &(attribute, is_converted)) in pattern.captures.iter().enumerate() {
            let text = groups.group(group + 1);
            let value = if is_converted { convert(index, group, text)? } else { text };
            parts.retain(|(earlier, _)| *earlier != attribute);
            parts.push((attribute, value));
        }
        return Ok(parts);
    }
    bail!(
        BadTitle,
        "'{title}' matches none of the patterns that the type {type_name} has for titles"
    )
}

fn key_of(native: &ResourceType, title: &SmolStr, parts: &TitleParts, params: &[Param]) -> Key {
    let get = |name: Name| {
        let given = params.iter().find(|param| param.name == name && !param.value.is_undef());
        let value = given
            .map(|param| &param.value)
            .or_else(|| Some(&parts.iter().find(|part| part.0 == name)?.1));
        value.filter(|value| !value.is_undef()).cloned()
    };
    let namevar = native.namevar();
    let name = || {
        get(namevar).or_else(|| get(name!("name"))).unwrap_or_else(|| Value::String(title.clone()))
    };
    let value = |&attribute: &Name| match get(attribute) {
        None if attribute == namevar || attribute == name!("name") => name(),
        found => found.unwrap_or_default(),
    };
    native.namevars.iter().map(value).collect()
}
