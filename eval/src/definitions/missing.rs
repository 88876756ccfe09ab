//! What to tell the user about a name that nothing defines.

use bunraku_model::diagnostic::Raised;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::{Diagnostic, Name, error};

use super::Definitions;

/// The built-in types that are offered for a misspelt name.
const COMMON_TYPES: &str = "Array Boolean Data Enum Float Hash Integer Numeric Optional Pattern \
                            Regexp Sensitive String Struct Tuple Undef Variant";

impl Definitions<'_> {
    /// Adds to `error` what a missing class, defined type or type alias `name` might have meant.
    #[cold]
    pub(crate) fn explain_missing(
        &self,
        error: Diagnostic,
        kind: DefinitionKind,
        name: &str,
    ) -> Diagnostic {
        let module = name.split("::").next().unwrap_or(name);
        let mut names = self.env.names_in(module, "manifests", ".pp");
        names.extend(
            self.main.iter().flat_map(|main| main.all(kind)).map(|known| known.name.to_string()),
        );
        if kind == DefinitionKind::Define {
            names.extend(self.env.resource_type_names().map(str::to_owned));
            names.extend(self.env.names_in(module, "types", ".pp"));
        }
        let error = error.suggest(name, &names);
        let other = if kind == DefinitionKind::Class {
            DefinitionKind::Define
        } else {
            DefinitionKind::Class
        };
        match self.env.module(module) {
            _ if self.known(other, Name::new(name)).is_some() => {
                error.hint(format!("'{name}' is a {}, not a {}", other.as_str(), kind.as_str()))
            }
            _ if !error.hints.is_empty() => error,
            None => self.env.without_module(error, module),
            Some(module) => {
                let file = name
                    .split_once("::")
                    .map_or("init".to_owned(), |(_, rest)| rest.replace("::", "/"));
                error.hint(format!("its definition belongs in {}/manifests/{file}.pp", module.path))
            }
        }
    }

    #[cold]
    pub(crate) fn unknown_type(&self, written: Name) -> Diagnostic {
        let error = error!(UnknownResourceType, "unknown type '{written}'").in_puppet(
            Raised::Argument,
            format!("Unknown resource type: '{}'", canonical_name(&written)),
        );
        self.explain_missing(error, DefinitionKind::Define, &canonical_name(&written))
    }

    #[cold]
    pub(crate) fn unknown_data_type(&self, written: Name) -> Diagnostic {
        let mut error = self
            .unknown_type(written)
            .in_puppet(Raised::Issue, format!("Resource type not found: {written}"));
        if let Some(near) = bunraku_primitives::nearest(&written, COMMON_TYPES.split(' ')) {
            error.hints = vec![format!("did you mean '{near}'?")];
        }
        error
    }

    #[cold]
    pub(crate) fn unknown_function(&self, name: Name) -> Diagnostic {
        let error = error!(UnknownFunction, "unknown function '{name}'")
            .in_puppet(Raised::Issue, format!("Unknown function: '{name}'."));
        let error = match name.split_once("::") {
            Some((module, _)) if self.env.module(module).is_none() => {
                self.env.without_module(error, module)
            }
            _ => error.suggest(&name, self.env.function_names_near(&name)),
        };
        if !error.hints.is_empty() {
            return error;
        }
        let error = match name.contains("::") {
            true => error,
            false => {
                error.hint("it is not built in: is the module that has it on the module path?")
            }
        };
        error.hint(format!(
            "if only the server has it, write `function {name}(*$arguments) {{ ... }}` in a folder \
             given to --stubs"
        ))
    }
}
