//! The part of the `hocon` library that turns a text into plain data.

use super::read_file;
use crate::prelude::*;

pub(super) static HOCON: NativeClass =
    NativeClass::module("Hocon").class_methods(&[&FUNCTIONS]).incomplete();
pub(super) static FACTORY: NativeClass = NativeClass::class("Hocon::ConfigFactory", &OBJECT)
    .class_methods(&[&FACTORY_METHODS])
    .incomplete();
/// Stands for both a configuration and its root object.
pub(super) static CONFIG: NativeClass =
    NativeClass::class("Hocon::Config", &OBJECT).methods(&[&CONFIG_METHODS]).incomplete();
pub(super) static CONFIG_ERROR: NativeClass =
    NativeClass::class("Hocon::ConfigError", &STANDARD_ERROR).incomplete();
pub(super) static PARSE_ERROR: NativeClass =
    NativeClass::class("Hocon::ConfigError::ConfigParseError", &CONFIG_ERROR);

/// The payload of a configuration, which is resolved as soon as it is parsed.
struct Data(Value);

methods! {
    static FUNCTIONS for Value;
    "parse" (1) => |vm, _, args| parse(vm, &args.at(0)),
    "load" (1) => |vm, _, args| {
        let text = read_file(vm, &args.at(0))?;
        parse(vm, &text)
    },
}

methods! {
    static FACTORY_METHODS for Value;
    "parse_string" (1) => |vm, _, args| Ok(Value::native(&CONFIG, Data(parse(vm, &args.at(0))?))),
}

methods! {
    static CONFIG_METHODS for Value;
    "resolve" | "root" (0) => |_, this, _| Ok(this.clone()),
    "unwrapped" (0) => |vm, this, _| Ok(vm.payload::<Data>(this)?.0.clone()),
}

fn parse(vm: &mut Vm<'_>, text: &Value) -> Result {
    let text = vm.to_text(text)?;
    let mut values = super::builder::Values::new(vm, &Value::Nil);
    let read = bunraku_formats::hocon::read(&text, &mut values);
    let document = values.finish(read, |vm, fault| match fault.kind {
        bunraku_formats::ErrorKind::Limit => vm.limit(&fault.message),
        _ => vm.error(&PARSE_ERROR, format!("String: {}: {}", fault.line, fault.message)),
    });
    Ok(document?.value)
}
