//! JSON, YAML and HOCON. `bunraku_formats` knows their syntax, and this module their Ruby side.

mod builder;
mod hocon;
mod json;
mod json_float;
mod json_generator;
mod yaml;
mod yaml_dumper;
mod yaml_outline;

use crate::prelude::*;

pub(crate) static CLASSES: &[&NativeClass] = &[
    &json::JSON,
    &json::EXT,
    &json::EXT_GENERATOR,
    &json::STATE,
    &json::JSON_ERROR,
    &json::PARSER_ERROR,
    &json::NESTING_ERROR,
    &json::GENERATOR_ERROR,
    &json::PSON,
    &json::PSON_ERROR,
    &json::PSON_PARSER_ERROR,
    &json::OBJECT_AS_JSON,
    &yaml::PSYCH,
    &yaml::PSYCH_EXCEPTION,
    &yaml::PSYCH_SYNTAX_ERROR,
    &yaml::BAD_ALIAS,
    &yaml::ALIASES_NOT_ENABLED,
    &yaml::ANCHOR_NOT_DEFINED,
    &yaml::DISALLOWED_CLASS,
    &yaml::OBJECT_AS_YAML,
    &hocon::HOCON,
    &hocon::FACTORY,
    &hocon::CONFIG,
    &hocon::CONFIG_ERROR,
    &hocon::PARSE_ERROR,
];

/// A class that another part of the library declares.
fn constant(vm: &mut Vm<'_>, name: &str) -> Result {
    vm.call(&OBJECT.value(), name!("const_get"), &[Value::symbol(name)])
}

fn read_file(vm: &mut Vm<'_>, path: &Value) -> Result {
    let file = constant(vm, "File")?;
    vm.call(&file, name!("read"), std::slice::from_ref(path))
}

/// The string itself, or all that can be read from a file or the like.
fn source_text(vm: &mut Vm<'_>, source: &Value) -> Result<Str> {
    if let Value::Str(text) = source {
        return Ok(text.clone());
    }
    let read = vm.try_call(source, name!("read"), &[])?;
    vm.to_str(read.as_ref().unwrap_or(source))
}

/// The entry of a hash of options, if `options` is one and the entry is not `nil`.
fn option(options: &Value, name: &str) -> Option<Value> {
    let Value::Hash(options) = options else { return None };
    options.get_symbol(name).filter(|value| !value.is_nil())
}

fn flag(options: &Value, name: &str) -> bool {
    option(options, name).is_some_and(|value| value.is_truthy())
}
