//! Finding the resource type that a name means.

use bunraku_model::program::DefinitionKind;
use bunraku_model::validate::SourceKind;
use bunraku_model::{Name, Result, error, name};
use bunraku_primitives::text::is_word_byte;

use super::{Environment, Plugin, lend};
use crate::resource_types::core::CoreType;
use crate::resource_types::{ResourceType, generated};
use crate::ruby_api;

impl Environment {
    /// The type that the agent knows by `name`, which is in lower case.
    pub(crate) fn resource_type(&self, name: Name) -> Result<Option<&ResourceType>> {
        if name.is_empty() || !name.bytes().all(is_word_byte) {
            return Ok(None);
        }
        let found = self.resource_types.get_or_init(&name, || {
            let core = CoreType::named(&name).filter(|core| core.until >= self.dialect());
            if !core.is_some_and(CoreType::is_own) {
                let file = format!("{}/.resource_types/{name}.pp", self.options.root);
                if let Some(source) = self.read_source(&file)? {
                    let tree = self.parse(&source, SourceKind::Manifest)?.content;
                    return generated::read(&source, &tree).map(Some);
                }
                if let Some(file) = self.ruby_code().resource_type_file(&name) {
                    return self.load_resource_type(name, &file);
                }
            }
            // Every catalog starts with a stage, also in a dialect whose code cannot name one.
            Ok(match self.historic_types().filter(|_| name != name!("stage")) {
                Some(table) => ResourceType::listed(table, &name),
                None => core.map(|core| ResourceType::core(core, self.dialect())),
            })
        });
        lend(found).map(Option::as_ref)
    }

    /// The attribute for which `name` is another word in a type that the agent applies, and
    /// whether that alone identifies a resource.
    pub fn namevar(&self, type_name: &str) -> Result<Option<(Name, bool)>> {
        let found = self.resource_type(Name::new(&type_name.to_ascii_lowercase()))?;
        Ok(found.map(|found| (found.namevar(), found.namevars.len() == 1)))
    }

    /// The attributes that a module's resource type marks as sensitive, which the agent keeps out
    /// of its reports.
    pub fn sensitive_attributes(&self, type_name: &str) -> Result<Vec<Name>> {
        let name = Name::new(&type_name.to_ascii_lowercase());
        // What `puppet generate types` writes does not tell, so this asks the Ruby in any case.
        let code = self.ruby_code();
        match name.bytes().all(is_word_byte) && code.resource_type_file(&name).is_some() {
            true => code.sensitive_attributes(name),
            false => Ok(Vec::new()),
        }
    }

    fn load_resource_type(&self, name: Name, file: &str) -> Result<Option<ResourceType>> {
        let main = self.main().ok().map(|main| &main.content.index);
        if let Some(define) = main.and_then(|index| index.get(DefinitionKind::Define, name)) {
            let error = error!(
                DuplicateDefinition,
                "'{file}' declares the type '{name}', which is defined already"
            );
            return Err(error.label(define.place.clone(), "defined here"));
        }
        ruby_api::load_resource_type(self, name, file)
    }

    fn historic_types(&self) -> Option<&'static str> {
        crate::resource_types::historic(self.dialect())
    }

    /// The names of the types that the agent knows.
    pub(crate) fn resource_type_names(&self) -> impl Iterator<Item = &str> {
        let built_in: Vec<_> = match self.historic_types() {
            Some(table) => table
                .lines()
                .filter_map(|line| line.split(' ').next())
                .filter(|name| *name != "#")
                .collect(),
            None => CoreType::all()
                .filter(|core| core.until >= self.dialect())
                .map(|core| core.name)
                .collect(),
        };
        built_in.into_iter().chain(self.plugin_names(Plugin::ResourceType))
    }
}
