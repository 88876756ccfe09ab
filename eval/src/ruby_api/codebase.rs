//! What Ruby code may ask of the environment that it belongs to.

use bunraku_hiera::Strictness;
use bunraku_model::types::Define;
use bunraku_model::{Diagnostic, Dialect, Name, Result, Type, Value};

use super::Shared;
use super::programs::Parsed;
use crate::host::{Host, Kind};
use crate::resource_types::ResourceType;

/// The name and the folder of a module.
#[derive(Clone, Copy)]
pub(crate) struct ModuleFolder<'a> {
    pub(crate) name: Name,
    pub(crate) path: &'a str,
}

/// The code and settings that all nodes share.
pub(crate) trait Codebase {
    /// The name of the environment.
    fn name(&self) -> Name;

    fn dialect(&self) -> Dialect;

    /// The environment's folder.
    fn root(&self) -> &str;

    fn modulepath(&self) -> &[String];

    /// The folder that relative paths in Ruby start from.
    fn working_folder(&self) -> &str;

    /// The only way to files, programs, DNS, the clock and chance.
    fn host(&self) -> &dyn Host;

    /// What the host has at a path. It is asked once for many compiles.
    fn kind_at(&self, path: &str) -> Option<Kind>;

    /// A setting of the server.
    fn setting(&self, name: &str) -> Option<Value>;

    /// The setting `strict`.
    fn strictness(&self) -> Strictness;

    /// The caches of parsed Ruby and of what type files declare.
    fn shared(&self) -> &Shared;

    /// All modules, in the order of the module path.
    fn modules(&self) -> Box<dyn Iterator<Item = ModuleFolder<'_>> + '_>;

    fn module(&self, name: &str) -> Option<ModuleFolder<'_>>;

    /// The first file on the module path that should define the 3.x function `name`.
    fn legacy_function_file(&self, name: &str) -> Option<String>;

    /// The first file on the module path that should define the resource type `name`.
    fn resource_type_file(&self, name: &str) -> Option<String>;

    /// Whether a stub or a function of the embedder takes the place of the function `name`.
    fn replaces_function(&self, name: Name) -> Result<bool>;

    /// The path of an existing file, given as an absolute path or as `module/file` in `folder`.
    fn find_file(&self, folder: &str, reference: &str) -> Option<&str>;

    /// The error for a file that [`Codebase::find_file`] does not find.
    fn missing_file(&self, folder: &str, reference: &str) -> Diagnostic;

    /// Runs `parse`, unless its result is known for a `file` of this `language` and `text`.
    fn parse_ruby(
        &self,
        file: &str,
        language: &str,
        text: &[u8],
        parse: &dyn Fn() -> Parsed,
    ) -> Parsed;

    /// The data type that a name means.
    fn named_type(&self, name: &str) -> Result<Option<Type>>;

    /// The data type that `text` spells.
    fn parse_type(&self, text: &str) -> Result<Type>;

    /// Makes the type that `type {definition}` defines.
    fn define_alias(&self, definition: &str, define: &mut Define) -> Result<Type>;

    /// The type that the agent knows by `name`, which is in lower case.
    fn resource_type(&self, name: Name) -> Result<Option<&ResourceType>>;
}
