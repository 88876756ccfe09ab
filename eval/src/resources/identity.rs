//! Resource types by name, and resources by title, alias or namevar.

use bunraku_functions::Flow;
use bunraku_model::catalog::Tags;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::types::capitalize_segments;
use bunraku_model::{Diagnostic, Name, Result, Value, bail, error, name};
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Implementation, Param, Resource, ResourceId, Resources, TypeId, TypeState, leaves};
use crate::compiler::{Compiler, Site};
use crate::resource_types::{ResourceType, Titles};

/// The attributes that a title gives.
pub(super) type TitleParts = SmallVec<[(Name, Value); 1]>;

/// What makes a resource the same as another: the values of its namevars.
type Key = SmallVec<[Value; 3]>;

impl<'e> Compiler<'e> {
    /// The resource type of this name, in any case.
    #[inline]
    pub(crate) fn find_type(&mut self, name: Name) -> Flow<Option<TypeId>> {
        match self.resources.type_ids.get(&name) {
            Some(id) => Ok(Some(*id)),
            None => self.load_type(name),
        }
    }

    fn load_type(&mut self, written: Name) -> Flow<Option<TypeId>> {
        let name = canonical_name(&written);
        let id = match self.resources.type_ids.get(&name) {
            Some(id) => *id,
            None => {
                let implementation = match name.as_str() {
                    "class" => Some(Implementation::Class),
                    "node" => Some(Implementation::Node),
                    _ => match self.env.resource_type(name)? {
                        Some(native) => Some(Implementation::Native(native)),
                        None => self
                            .find_definition(DefinitionKind::Define, name)?
                            .map(Implementation::Defined),
                    },
                };
                let Some(implementation) = implementation else { return Ok(None) };
                self.resources.add_type(name, implementation)
            }
        };
        self.resources.type_ids.insert(written, id);
        Ok(Some(id))
    }

    /// The resource type of this name, or an error.
    #[inline]
    pub(crate) fn require_type(&mut self, name: Name) -> Flow<TypeId> {
        match self.find_type(name)? {
            Some(id) => Ok(id),
            None => Err(self.unknown_type(name).into()),
        }
    }

    #[cold]
    pub(crate) fn unknown_type(&self, written: Name) -> Diagnostic {
        let error = error!(UnknownResourceType, "unknown type '{written}'");
        self.explain_missing(error, DefinitionKind::Define, &canonical_name(&written))
    }

    /// A declared resource, by its title or by anything else that identifies it.
    pub(crate) fn find_resource(
        &mut self,
        type_name: Name,
        title: &str,
    ) -> Flow<Option<ResourceId>> {
        match self.find_type(type_name)? {
            Some(type_id) => self.find_of_type(type_id, title),
            None => Ok(None),
        }
    }

    pub(super) fn find_of_type(
        &mut self,
        type_id: TypeId,
        title: &str,
    ) -> Flow<Option<ResourceId>> {
        let state = &self.resources[type_id];
        match state.implementation {
            Implementation::Class => Ok(state.by_title.get(&class_title(title)).copied()),
            Implementation::Native(native) if !state.by_title.contains_key(title) => {
                let key = self.key(type_id, native, &title.into(), &[])?;
                Ok(self.resources[type_id].find(&key))
            }
            _ => Ok(state.by_title.get(title).copied()),
        }
    }

    /// The attributes that `title` gives a resource of a type that the agent applies.
    pub(super) fn title_parts(
        &mut self,
        type_id: TypeId,
        native: &ResourceType,
        title: &SmolStr,
    ) -> Flow<TitleParts> {
        let patterns = match &native.titles {
            Titles::Whole => {
                return Ok(smallvec![(native.namevar(), Value::String(title.clone()))]);
            }
            Titles::Path if !title.ends_with('/') => {
                return Ok(smallvec![(name!("path"), Value::String(title.clone()))]);
            }
            Titles::Path => {
                return Ok(smallvec![(
                    name!("path"),
                    Value::from(without_trailing_slashes(title))
                )]);
            }
            Titles::Patterns(patterns) => patterns,
        };
        let type_name = self.resources[type_id].name;
        for (index, pattern) in patterns.iter().enumerate() {
            let Some(groups) = crate::evaluate::find_match(&pattern.regex, title)? else {
                continue;
            };
            let mut parts = TitleParts::new();
            for (group, &(attribute, is_converted)) in pattern.captures.iter().enumerate() {
                let text = groups.group(group + 1);
                let value = if is_converted {
                    self.ruby_api().convert_title_part(type_name, index, group, text)?
                } else {
                    text
                };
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

    /// The attributes that the title of a declared resource gives.
    pub(crate) fn attributes_from_title(&mut self, id: ResourceId) -> Flow<TitleParts> {
        self.parts_of_any_title(self.resources[id].type_id, self.resources[id].title.clone())
    }

    fn parts_of_any_title(&mut self, type_id: TypeId, title: SmolStr) -> Flow<TitleParts> {
        match self.resources[type_id].implementation {
            Implementation::Native(native) => self.title_parts(type_id, native, &title),
            _ => Ok(smallvec![(name!("name"), Value::String(title))]),
        }
    }

    /// A reference as Ruby shows it, with what its title gives: `File[/a]{:path=>"/a"}`.
    pub(crate) fn inspect_reference(&mut self, reference: &bunraku_model::Type) -> Flow<String> {
        let Some((type_name, title)) = super::reference_parts(reference) else {
            return Ok(reference.to_string());
        };
        let title = if type_name == name!("Class") { class_title(title) } else { title.into() };
        let parts = match self.find_type(type_name)? {
            Some(type_id) => self.parts_of_any_title(type_id, title.clone())?,
            None => smallvec![(name!("name"), Value::String(title.clone()))],
        };
        let parts: Vec<_> =
            parts.iter().map(|(name, value)| format!(":{name}=>{}", value.inspect())).collect();
        Ok(format!("{type_name}[{title}]{{{}}}", parts.join(", ")))
    }

    fn key(
        &mut self,
        type_id: TypeId,
        native: &ResourceType,
        title: &SmolStr,
        params: &[Param],
    ) -> Flow<Key> {
        let parts = self.title_parts(type_id, native, title)?;
        let get = |name: Name| {
            let given = params.iter().find(|param| param.name == name && !param.value.is_undef());
            let value = given
                .map(|param| &param.value)
                .or_else(|| Some(&parts.iter().find(|part| part.0 == name)?.1));
            value.filter(|value| !value.is_undef()).cloned()
        };
        let namevar = native.namevar();
        let name = || {
            get(namevar)
                .or_else(|| get(name!("name")))
                .unwrap_or_else(|| Value::String(title.clone()))
        };
        let value = |&attribute: &Name| match get(attribute) {
            None if attribute == namevar || attribute == name!("name") => name(),
            found => found.unwrap_or_default(),
        };
        Ok(native.namevars.iter().map(value).collect())
    }

    /// Enters a new resource under its title, its aliases and its namevars.
    pub(super) fn register(&mut self, id: ResourceId) -> Flow<()> {
        let (type_id, title) = (self.resources[id].type_id, self.resources[id].title.clone());
        if let Some(existing) = self.resources[type_id].by_title.insert(title, id) {
            let message = format!("{} is already declared", self.resources[id]);
            return Err(self.resources.duplicate(id, existing, message).into());
        }
        self.resources.register_aliases(id)?;
        let resource = &self.resources[id];
        let (type_id, title) = (resource.type_id, resource.title.clone());
        let key = match self.resources[type_id].implementation {
            Implementation::Native(native) if is_known_by_title(native, &self.resources[id]) => {
                return Ok(());
            }
            Implementation::Native(native) if native.isomorphic => {
                let params = std::mem::take(&mut self.resources[id].params);
                let key = self.key(type_id, native, &title, &params);
                self.resources[id].params = params;
                key?
            }
            Implementation::Defined(_) => {
                self.resources[id].get(name!("name")).cloned().into_iter().collect()
            }
            _ => return Ok(()),
        };
        if matches!(&key[..], [Value::String(only)] if *only == title)
            || !key.iter().any(Value::is_truthy)
        {
            return Ok(());
        }
        let is_flat = key.iter().all(|part| part.as_array().is_none());
        let key = if is_flat { key } else { leaves(&Value::from(key.into_vec()))?.into() };
        Ok(self.resources.alias(id, key)?)
    }
}

impl TypeState<'_> {
    fn find(&self, key: &[Value]) -> Option<ResourceId> {
        match key {
            [Value::String(title)] => self.by_title.get(title).copied(),
            _ => self.by_key.get(key).copied(),
        }
    }
}

impl<'e> Resources<'e> {
    pub(crate) fn add_type(&mut self, name: Name, implementation: Implementation<'e>) -> TypeId {
        // Loading the type's file may have named the type, and so added it.
        *self.type_ids.entry(name).or_insert_with(|| {
            let mut tags = Tags::default();
            tags.add(&name.into());
            self.types.push(TypeState {
                name: Name::new(&capitalize_segments(&name)),
                implementation,
                tags,
                has_defaults: false,
                by_title: Default::default(),
                by_key: Default::default(),
                changes: Vec::new(),
            });
            TypeId(self.types.len() as u32 - 1)
        })
    }

    /// Enters a resource under the names that its attribute `alias` gives.
    pub(super) fn register_aliases(&mut self, id: ResourceId) -> Result<()> {
        let Some(aliases) = self[id].get(name!("alias")) else { return Ok(()) };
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
                [Value::String(title)] => drop(self[type_id].by_title.insert(title.clone(), id)),
                _ => drop(self[type_id].by_key.insert(key.into_vec(), id)),
            },
        }
        Ok(())
    }

    #[cold]
    fn duplicate(&self, new: ResourceId, old: ResourceId, message: String) -> Diagnostic {
        let mut error = error!(DuplicateDeclaration, "{message}");
        error.place = self[new].origin.map(Site::place);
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
}

/// Whether the title is all the identity that a resource has, which saves working out its key.
fn is_known_by_title(native: &ResourceType, resource: &Resource) -> bool {
    matches!(native.namevars[..], [only] if resource.get(only).is_none())
        && native.titles.is_whole(&resource.title)
}

/// The title that a class has in the catalog.
pub(super) fn class_title(name: &str) -> SmolStr {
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
