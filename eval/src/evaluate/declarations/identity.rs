//! Finding resource types and resources, which may load a file or run a type's Ruby.

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::semantics::RubyVersion;
use bunraku_model::{Name, Type, Value, name};
use bunraku_reads::{Read, note_name};
use smallvec::smallvec;
use smol_str::SmolStr;

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::resource_types::ResourceType;
use crate::resources::{
    Implementation, TitleParts, TypeId, class_title, reference_parts, split_title,
};

impl<'e> Evaluator<'e> {
    /// The resource type of this name, in any case.
    #[inline]
    pub(in crate::evaluate) fn find_type(&mut self, name: Name) -> Flow<Option<TypeId>> {
        match self.resources.type_id(name) {
            Some(id) => Ok(Some(id)),
            None => self.load_type(name),
        }
    }

    fn load_type(&mut self, written: Name) -> Flow<Option<TypeId>> {
        let name = canonical_name(&written);
        let id = match self.resources.type_id(name) {
            Some(id) => id,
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
                if let Implementation::Defined(definition) = implementation {
                    note_name(Read::Define(&definition.name));
                }
                self.resources.add_type(name, implementation)
            }
        };
        self.resources.add_spelling(written, id);
        Ok(Some(id))
    }

    /// The resource type of this name, or an error.
    #[inline]
    pub(in crate::evaluate) fn require_type(&mut self, name: Name) -> Flow<TypeId> {
        match self.find_type(name)? {
            Some(id) => Ok(id),
            None => Err(self.definitions.unknown_type(name).into()),
        }
    }

    /// A declared resource, by its title or by anything else that identifies it.
    pub(in crate::evaluate) fn find_resource(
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
        Ok(match state.implementation {
            Implementation::Class => state.titled(&class_title(title)),
            _ if let Some(id) = state.titled(title) => Some(id),
            Implementation::Native(native) => {
                let parts = self.title_parts(type_id, native, &title.into())?;
                self.resources[type_id].with_namevars(native, &title.into(), &parts)
            }
            _ => None,
        })
    }

    /// The attributes that `title` gives a resource of a type that the agent applies.
    pub(super) fn title_parts(
        &mut self,
        type_id: TypeId,
        native: &ResourceType,
        title: &SmolStr,
    ) -> Flow<TitleParts> {
        let type_name = self.resources[type_id].name;
        split_title(type_name, native, title, |pattern, group, text| {
            self.ruby_api().convert_title_part(type_name, pattern, group, text)
        })
    }

    /// The attributes that the title of a declared resource gives.
    pub(in crate::evaluate) fn attributes_from_title(
        &mut self,
        id: ResourceId,
    ) -> Flow<TitleParts> {
        self.parts_of_any_title(self.resources[id].type_id, self.resources[id].title.clone())
    }

    fn parts_of_any_title(&mut self, type_id: TypeId, title: SmolStr) -> Flow<TitleParts> {
        match self.resources[type_id].implementation {
            Implementation::Native(native) => self.title_parts(type_id, native, &title),
            _ => Ok(smallvec![(name!("name"), Value::String(title))]),
        }
    }

    /// A reference as Ruby shows it, with what its title gives: `File[/a]{:path=>"/a"}`.
    pub(in crate::evaluate) fn inspect_reference(&mut self, reference: &Type) -> Flow<String> {
        let Some((type_name, title)) = reference_parts(reference) else {
            return Ok(reference.to_string());
        };
        let title = if type_name == name!("Class") { class_title(title) } else { title.into() };
        let parts = match self.find_type(type_name)? {
            Some(type_id) => self.parts_of_any_title(type_id, title.clone())?,
            None => smallvec![(name!("name"), Value::String(title.clone()))],
        };
        let parts: Vec<_> = parts
            .iter()
            .map(|(name, value)| RubyVersion::symbol_key(name) + &value.inspect())
            .collect();
        Ok(format!("{type_name}[{title}]{{{}}}", parts.join(", ")))
    }
}
