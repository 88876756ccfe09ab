//! The `JSON` module, and `PSON`, the fork of it that Puppet 7 carries.

use bunraku_formats::ErrorKind;
use bunraku_formats::json::{self, ReadOptions};

use super::builder::Values;
use super::json_generator::{Flavor, Generator};
use super::{flag, option, read_file, source_text};
use crate::prelude::*;

pub(super) static JSON: NativeClass =
    NativeClass::module("JSON").functions(&[&JSON_FUNCTIONS]).incomplete().constants(&[
        ("VERSION", |vm| Ok(vm.heap.version().release().json.into())),
        ("State", |_| Ok(STATE.value())),
        ("UnparserError", |_| Ok(GENERATOR_ERROR.value())),
        ("PRETTY_STATE_PROTOTYPE", |_| Ok(Generator::pretty(Flavor::Json).into_state())),
        ("NaN", |_| Ok(f64::NAN.into())),
        ("Infinity", |_| Ok(f64::INFINITY.into())),
        ("MinusInfinity", |_| Ok(f64::NEG_INFINITY.into())),
    ]);
pub(super) static EXT: NativeClass = NativeClass::module("JSON::Ext").incomplete();
pub(super) static EXT_GENERATOR: NativeClass =
    NativeClass::module("JSON::Ext::Generator").incomplete();
pub(super) static STATE: NativeClass = NativeClass::class("JSON::Ext::Generator::State", &OBJECT)
    .methods(&[&STATE_METHODS])
    .incomplete();
pub(super) static JSON_ERROR: NativeClass = NativeClass::class("JSON::JSONError", &STANDARD_ERROR);
pub(super) static PARSER_ERROR: NativeClass = NativeClass::class("JSON::ParserError", &JSON_ERROR);
pub(super) static NESTING_ERROR: NativeClass =
    NativeClass::class("JSON::NestingError", &PARSER_ERROR);
pub(super) static GENERATOR_ERROR: NativeClass =
    NativeClass::class("JSON::GeneratorError", &JSON_ERROR);
pub(super) static PSON: NativeClass =
    NativeClass::module("PSON").functions(&[&PSON_FUNCTIONS]).incomplete();
pub(super) static PSON_ERROR: NativeClass = NativeClass::class("PSON::PSONError", &STANDARD_ERROR);
pub(super) static PSON_PARSER_ERROR: NativeClass =
    NativeClass::class("PSON::ParserError", &PSON_ERROR);
pub(super) static OBJECT_AS_JSON: NativeClass =
    NativeClass::reopen(&OBJECT).methods(&[&CONVERSIONS]).private_methods(&[&KERNEL_FUNCTIONS]);

methods! {
    static JSON_FUNCTIONS for Value;
    "parse" (1..=2) => |vm, _, args| {
        parse(vm, &args.at(0), &args.at(1), ReadOptions::default(), Flavor::Json)
    },
    "parse!" (1..=2) => |vm, _, args| parse(vm, &args.at(0), &args.at(1), LENIENT, Flavor::Json),
    "load" | "restore" (1..=3) => |vm, _, args| load(vm, args, Flavor::Json),
    "load_file" (1..=2) => |vm, _, args| {
        let text = read_file(vm, &args.at(0))?;
        parse(vm, &text, &args.at(1), ReadOptions::default(), Flavor::Json)
    },
    "generate" | "unparse" | "fast_generate" (1..=2) => |vm, _, args| {
        generate(vm, Generator::new(Flavor::Json), args)
    },
    "pretty_generate" | "pretty_unparse" (1..=2) => |vm, _, args| {
        generate(vm, Generator::pretty(Flavor::Json), args)
    },
    "dump" (1..=3) => |vm, _, args| dump(vm, args, Flavor::Json),
    "[]" (1..=2) => parse_or_generate,
}

methods! {
    static PSON_FUNCTIONS for Value;
    "parse" (1..=2) => |vm, _, args| {
        parse(vm, &args.at(0), &args.at(1), ReadOptions::default(), Flavor::Pson)
    },
    "load" | "restore" (1..=2) => |vm, _, args| load(vm, args, Flavor::Pson),
    "generate" | "unparse" (1..=2) => |vm, _, args| {
        generate(vm, Generator::new(Flavor::Pson), args)
    },
    "pretty_generate" | "pretty_unparse" (1..=2) => |vm, _, args| {
        generate(vm, Generator::pretty(Flavor::Pson), args)
    },
    "dump" (1..=3) => |vm, _, args| dump(vm, args, Flavor::Pson),
}

methods! {
    static CONVERSIONS for Value;
    "to_json" (0..) => |vm, this, args| {
        Generator::new(Flavor::Json).configure(vm, &args.at(0))?.built_in(vm, this)
    },
    "to_pson" (0..) => |vm, this, args| {
        Generator::new(Flavor::Pson).configure(vm, &args.at(0))?.built_in(vm, this)
    },
}

methods! {
    static KERNEL_FUNCTIONS for Value;
    "JSON" (1..=2) => parse_or_generate,
}

methods! {
    static STATE_METHODS for Value;
    "initialize" (0..=1) => |vm, this, args| {
        this.set_payload(Generator::new(Flavor::Json).configure(vm, &args.at(0))?);
        Ok(Value::Nil)
    },
    "generate" (1) => |vm, this, args| {
        vm.payload::<Generator>(this)?.clone().generate(vm, &args.at(0))
    },
    "to_h" | "to_hash" (0) => |vm, this, _| vm.payload::<Generator>(this)?.to_hash(vm),
}

const LENIENT: ReadOptions = ReadOptions { allow_nan: true, max_nesting: usize::MAX };

fn parse(
    vm: &mut Vm<'_>,
    source: &Value,
    options: &Value,
    mut limits: ReadOptions,
    flavor: Flavor,
) -> Result {
    for name in ["object_class", "array_class", "decimal_class", "create_additions"] {
        if flag(options, name) {
            return Err(vm.unsupported(format!("the option `{name}` of `JSON.parse`")));
        }
    }
    let newer =
        ["allow_trailing_comma", "allow_duplicate_key", "allow_control_characters", "on_load"];
    if let Some(name) =
        newer.iter().find(|name| option(options, name).is_some() && vm.has(Change::StricterJson))
    {
        return Err(vm.unsupported(format!("the option `{name}` of `JSON.parse`")));
    }
    limits.allow_nan =
        option(options, "allow_nan").map_or(limits.allow_nan, |given| given.is_truthy());
    limits.max_nesting = max_nesting(options).unwrap_or(limits.max_nesting);
    let class = if flavor == Flavor::Json { &PARSER_ERROR } else { &PSON_PARSER_ERROR };
    let source = vm.to_str(source)?.copy();
    let Some(text) = source.as_str() else {
        return Err(vm.unsupported("parsing JSON that is not UTF-8"));
    };
    if text.starts_with('\u{feff}') {
        return Err(vm.error(class, "unexpected token: the text starts with a byte-order mark"));
    }
    if vm.has(Change::StricterJson) && flavor == Flavor::Json && has_unknown_escape(&text) {
        return Err(vm.error(class, "invalid escape character in string"));
    }
    let mut values = Values::new(vm, options);
    let read = json::read_with(&text, &mut values, limits);
    let document = values.finish(read, |vm, fault| match fault.kind {
        ErrorKind::Limit if limits.max_nesting > bunraku_formats::MAX_DEPTH => {
            vm.limit(&fault.message)
        }
        ErrorKind::Limit => too_deep(vm, limits.max_nesting + 1),
        _ => vm.error(class, format!("unexpected token: {fault}")),
    })?;
    if flavor == Flavor::Pson && !matches!(document.value, Value::Array(_) | Value::Hash(_)) {
        return Err(vm.error(class, "the text holds neither an array nor an object"));
    }
    Ok(document.value)
}

fn has_unknown_escape(mut text: &str) -> bool {
    while let Some((_, escape)) = text.split_once('\\') {
        let Some(rest) = escape.strip_prefix(['"', '\\', '/', 'b', 'f', 'n', 'r', 't', 'u']) else {
            return true;
        };
        text = rest;
    }
    false
}

/// The limit that the options set, where false, `nil` and 0 lift it.
pub(super) fn max_nesting(options: &Value) -> Option<usize> {
    let Value::Hash(options) = options else { return None };
    Some(match options.get_symbol("max_nesting")? {
        Value::Int(limit @ 1..) => limit as usize,
        _ => usize::MAX,
    })
}

pub(super) fn too_deep(vm: &mut Vm<'_>, depth: usize) -> Error {
    vm.error(&NESTING_ERROR, format!("nesting of {depth} is too deep"))
}

fn load(vm: &mut Vm<'_>, args: Args<'_>, flavor: Flavor) -> Result {
    if matches!(args.at(1), Value::Proc(_)) {
        return Err(vm.unsupported("`JSON.load` with a proc"));
    }
    let is_blank_refused = matches!(args.at(2), Value::Hash(options)
        if options.get_symbol("allow_blank").is_some_and(|allowed| !allowed.is_truthy()));
    let text = match args.at(0) {
        Value::Nil if !is_blank_refused => "".into(),
        source => source_text(vm, &source)?,
    };
    if text.bytes().windows(12).any(|word| word == b"\"json_class\"") {
        return Err(vm.unsupported("`JSON.load` of objects that name their class"));
    } else if text.is_empty() && flavor == Flavor::Json && !is_blank_refused {
        return Ok(Value::Nil);
    }
    parse(vm, &text.into(), &args.at(2), LENIENT, flavor)
}

fn generate(vm: &mut Vm<'_>, generator: Generator, args: Args<'_>) -> Result {
    generator.configure(vm, &args.at(1))?.generate(vm, &args.at(0))
}

fn dump(vm: &mut Vm<'_>, args: Args<'_>, flavor: Flavor) -> Result {
    if args[1..].iter().any(|limit| matches!(limit, Value::Int(_))) {
        return Err(vm.unsupported("`JSON.dump` with a limit"));
    }
    let (io, options) = match &args[1..] {
        [rest @ .., options @ Value::Hash(_)] if vm.has(Change::DumpTakesOptions) => {
            (rest.first().cloned().unwrap_or_default(), options.clone())
        }
        [.., Value::Hash(_)] => {
            return Err(vm.error(&TYPE_ERROR, "wrong argument type Hash (expected Integer)"));
        }
        _ => (args.at(1), Value::Nil),
    };
    let generator = Generator::lenient(flavor).configure(vm, &options)?;
    let text = generator.generate(vm, &args.at(0))?;
    match io {
        Value::Nil => Ok(text),
        io => vm.call(&io, name!("write"), &[text]).map(|_| io),
    }
}

fn parse_or_generate(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    match vm.try_str(&args.at(0))? {
        Some(text) => parse(vm, &text.into(), &args.at(1), ReadOptions::default(), Flavor::Json),
        None => generate(vm, Generator::new(Flavor::Json), args),
    }
}
