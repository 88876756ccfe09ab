//! Puppet's Ruby API, for the templates, functions and types of modules.

use bunraku_functions::{Block, Flow, Template};
use bunraku_model::{Name, Result, Type, Value, bail};

use crate::Environment;
use crate::compiler::Compiler;
use crate::resource_types::ResourceType;

/// What all compiles of an environment share.
#[derive(Default)]
pub(crate) struct Shared;

/// What belongs to one compile.
#[derive(Default)]
pub(crate) struct Session;

/// The file of a function that is written in Ruby.
pub(crate) struct RubyFunction;

impl RubyFunction {
    pub(crate) fn load(
        _env: &Environment,
        _name: Name,
        file: &str,
        _is_legacy: bool,
    ) -> Result<RubyFunction> {
        bail!("unsupported", "cannot run '{file}'")
    }
}

/// A block that Ruby passes to a function.
#[derive(Clone)]
pub(crate) struct RubyBlock;

impl RubyBlock {
    /// The least and the most arguments that it takes.
    pub(crate) fn arity(&self) -> (usize, Option<usize>) {
        (0, None)
    }
}

/// Runs the file that declares a resource type.
pub(crate) fn load_resource_type(
    _env: &Environment,
    _name: Name,
    file: &str,
) -> Result<Option<ResourceType>> {
    bail!("unsupported", "cannot run '{file}'")
}

/// The data type that a file under `lib/puppet/datatypes` declares, if there is one.
pub(crate) fn load_data_type(_env: &Environment, _name: Name) -> Result<Option<Type>> {
    Ok(None)
}

impl<'e> Compiler<'e> {
    /// Renders `template()` or `inline_template()`.
    pub(crate) fn render_erb(&mut self, _template: Template<'_>) -> Flow {
        bail!("unsupported", "cannot render ERB")
    }

    pub(crate) fn call_ruby(
        &mut self,
        _function: &'e RubyFunction,
        _arguments: &mut [Value],
        _block: Option<Block>,
    ) -> Flow {
        bail!("unsupported", "cannot run Ruby")
    }

    pub(crate) fn call_ruby_block(&mut self, _block: &RubyBlock, _arguments: &mut [Value]) -> Flow {
        bail!("unsupported", "cannot run Ruby")
    }

    /// The declared type of what a function gives for these arguments.
    pub(crate) fn ruby_return_type(
        &mut self,
        _function: &'e RubyFunction,
        _arguments: &[Value],
    ) -> Flow<Option<Type>> {
        bail!("unsupported", "cannot run Ruby")
    }

    /// Passes a group of a title pattern through the block that the type has for it.
    pub(crate) fn convert_title_part(
        &mut self,
        _type_name: Name,
        _pattern: usize,
        _group: usize,
        _text: Value,
    ) -> Flow {
        bail!("unsupported", "cannot run Ruby")
    }
}
