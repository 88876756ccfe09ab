//! `Psych`, which is also `YAML`.

use bunraku_formats::ErrorKind;
use bunraku_formats::yaml::{self, ReadOptions};

use super::builder::Values;
use super::yaml_dumper::dump;
use super::yaml_outline::Outline;
use super::{flag, option, read_file, source_text};
use crate::prelude::*;

pub(super) static PSYCH: NativeClass = NativeClass::module("Psych")
    .class_methods(&[&FUNCTIONS])
    .constants(&[
        ("VERSION", |vm| Ok(vm.heap.version().release().psych.into())),
        ("LIBYAML_VERSION", |_| Ok("0.2.5".into())),
    ])
    .incomplete();
pub(super) static PSYCH_EXCEPTION: NativeClass =
    NativeClass::class("Psych::Exception", &RUNTIME_ERROR);
pub(super) static PSYCH_SYNTAX_ERROR: NativeClass =
    NativeClass::class("Psych::SyntaxError", &PSYCH_EXCEPTION)
        .lacking("file line column offset problem context");
pub(super) static BAD_ALIAS: NativeClass = NativeClass::class("Psych::BadAlias", &PSYCH_EXCEPTION);
pub(super) static ALIASES_NOT_ENABLED: NativeClass =
    NativeClass::class("Psych::AliasesNotEnabled", &BAD_ALIAS);
pub(super) static ANCHOR_NOT_DEFINED: NativeClass =
    NativeClass::class("Psych::AnchorNotDefined", &BAD_ALIAS);
pub(super) static DISALLOWED_CLASS: NativeClass =
    NativeClass::class("Psych::DisallowedClass", &PSYCH_EXCEPTION);
pub(super) static OBJECT_AS_YAML: NativeClass = NativeClass::reopen(&OBJECT)
    .methods(&[&CONVERSIONS])
    .constants(&[("YAML", |_| Ok(PSYCH.value()))]);

/// What a way of loading allows unless its options say otherwise.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    PlainData,
    Symbols,
    Everything,
}

methods! {
    static FUNCTIONS for Value;
    "safe_load" (1..=2) => |vm, _, args| load(vm, &args.at(0), args, Trust::PlainData),
    "load" (1..=2) => |vm, _, args| load(vm, &args.at(0), args, Trust::Symbols),
    "unsafe_load" (1..=2) => |vm, _, args| load(vm, &args.at(0), args, Trust::Everything),
    "safe_load_file" (1..=2) => |vm, _, args| load_file(vm, args, Trust::PlainData),
    "load_file" (1..=2) => |vm, _, args| load_file(vm, args, Trust::Symbols),
    "unsafe_load_file" (1..=2) => |vm, _, args| load_file(vm, args, Trust::Everything),
    "load_stream" (1..=2) => |vm, _, args| {
        let documents = documents(vm, &args.at(0), &args.at(1), Trust::Everything, usize::MAX)?;
        if let Some(block) = args.block {
            documents.iter().try_for_each(|document| block.call1(vm, document).map(drop))?;
        }
        Ok(documents.into())
    },
    "dump" (1..=3) => |vm, _, args| match args.at(1) {
        options @ Value::Hash(_) => dump(vm, &args[..1], &options),
        Value::Nil => dump(vm, &args[..1], &args.at(2)),
        io => {
            let text = dump(vm, &args[..1], &args.at(2))?;
            vm.call(&io, name!("write"), &[text]).map(|_| io)
        }
    },
    "to_json" (1) => |vm, _, args| {
        let mut line = String::new();
        flow(vm, &args[0], &mut line, &mut Vec::new()).map(|()| (line + "\n").into())
    },
    "dump_stream" (0..) => |vm, _, args| dump(vm, &args, &Value::Nil),
}

methods! {
    static CONVERSIONS for Value;
    "to_yaml" (0..=1) => |vm, this, args| dump(vm, std::slice::from_ref(this), &args.at(0)),
}

/// Writes plain data in the flow style that Psych calls JSON, as long as it fits one line and needs
/// no anchor.
fn flow(vm: &mut Vm<'_>, value: &Value, line: &mut String, seen: &mut Vec<usize>) -> Result<()> {
    const WIDTH: usize = 80;
    let refusal =
        |vm: &Vm<'_>| Err(vm.unsupported("`YAML.to_json` of more than a line of plain data"));
    if line.len() > WIDTH || value.address().is_some_and(|address| seen.contains(&address)) {
        return refusal(vm);
    }
    seen.extend(value.address());
    let (brackets, items): (_, Vec<Vec<Value>>) = match value {
        Value::Array(items) => (['[', ']'], items.iter().map(|item| vec![item]).collect()),
        Value::Hash(hash) => (['{', '}'], hash.iter().map(|(key, item)| vec![key, item]).collect()),
        Value::Nil
        | Value::True
        | Value::False
        | Value::Int(_)
        | Value::Str(_)
        | Value::Symbol(_) => {
            let text = vm.call(value, name!("to_json"), &[]).and_then(|text| vm.to_text(&text))?;
            line.push_str(&text);
            let fits = line.len() <= WIDTH && text.is_ascii() && !text.contains("\\u");
            return if fits { Ok(()) } else { refusal(vm) };
        }
        _ => return refusal(vm),
    };
    line.push(brackets[0]);
    for (index, item) in items.iter().enumerate() {
        for (part, joint) in item.iter().zip([if index == 0 { "" } else { ", " }, ": "]) {
            line.push_str(joint);
            flow(vm, part, line, seen)?;
        }
    }
    line.push(brackets[1]);
    Ok(())
}

/// Fails as Ruby does for a keyword that this way of loading does not take.
fn check_keywords(vm: &mut Vm<'_>, options: &Value, trust: Trust) -> Result<()> {
    let Value::Hash(options) = options else { return Ok(()) };
    for (key, _) in options.iter() {
        match vm.to_name(&key)?.as_str() {
            "filename" | "fallback" | "symbolize_names" | "freeze" => {}
            "permitted_classes" | "permitted_symbols" | "aliases" if trust != Trust::Everything => {
            }
            "strict_integer" | "parse_symbols" if vm.has(Change::NewerYamlOptions) => {
                return Err(vm.unsupported("an option that changes how YAML's scalars are read"));
            }
            _ => {
                let shown = vm.show(&key);
                return Err(vm.argument_error(format!("unknown keyword: {shown}")));
            }
        }
    }
    Ok(())
}

/// The name in the alias that starts at `offset`.
fn alias_at(text: &str, offset: usize) -> &str {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let after_star = text.get(offset + 1..).unwrap_or_default();
    after_star.split(|letter| !is_in_name(letter)).next().unwrap_or_default()
}

fn load_file(vm: &mut Vm<'_>, args: Args<'_>, trust: Trust) -> Result {
    let text = read_file(vm, &args.at(0))?;
    load(vm, &text, args, trust)
}

fn load(vm: &mut Vm<'_>, source: &Value, args: Args<'_>, trust: Trust) -> Result {
    let options = args.at(1);
    if args.len() > 1 && !matches!(options, Value::Hash(_)) {
        vm.check_arity(args.len(), 1, 1)?;
    }
    check_keywords(vm, &options, trust)?;
    let fallback =
        if let Value::Hash(options) = &options { options.get_symbol("fallback") } else { None };
    let nothing = if trust == Trust::Everything { false.into() } else { Value::Nil };
    Ok(documents(vm, source, &options, trust, 1)?.pop().or(fallback).unwrap_or(nothing))
}

fn documents(
    vm: &mut Vm<'_>,
    source: &Value,
    options: &Value,
    trust: Trust,
    limit: usize,
) -> Result<Vec<Value>> {
    let mut names = |name| -> Result<Option<Vec<String>>> {
        let Some(list) = option(options, name) else { return Ok(None) };
        let names = vm.to_ary(&list)?.iter().map(|item| Ok(vm.to_s(&item)?.to_string()));
        names.collect::<Result<_>>().map(Some)
    };
    let (classes, symbols) = (names("permitted_classes")?, names("permitted_symbols")?);
    let source = source_text(vm, source)?.copy();
    let file = option(options, "filename").map_or(Ok("<unknown>".into()), |name| vm.to_s(&name))?;
    let Some(text) = source.as_str() else {
        return Err(vm.error(&PSYCH_SYNTAX_ERROR, format!("({file}): invalid leading UTF-8 octet")));
    };
    let mut values = Values::new(vm, options);
    values.permitted_symbols = symbols.unwrap_or_default();
    values.permitted_classes = match trust {
        Trust::PlainData => classes.or(Some(Vec::new())),
        Trust::Symbols => classes.or(Some(vec!["Symbol".into()])),
        Trust::Everything => None,
    };
    let aliases = trust == Trust::Everything || flag(options, "aliases");
    let outline = Outline::of(&text, ReadOptions { aliases }, limit);
    let read = match outline.and_then(|outline| outline.build(&mut values).ok()) {
        Some(documents) => Ok(documents),
        // Only the reader can tell which fault comes first, and where.
        None => yaml::read_all(&text, &mut values, ReadOptions { aliases }, limit),
    };
    values.finish(read, |vm, fault| match &fault.kind {
        ErrorKind::DisallowedClass(class) => {
            vm.error(&DISALLOWED_CLASS, format!("Tried to load unspecified class: {class}"))
        }
        ErrorKind::BadAlias if vm.has(Change::AliasErrorsApart) && aliases => {
            let anchor = alias_at(&text, fault.offset);
            vm.error(
                &ANCHOR_NOT_DEFINED,
                format!("An alias referenced an unknown anchor: {anchor}"),
            )
        }
        ErrorKind::BadAlias if vm.has(Change::AliasErrorsApart) => vm.error(
            &ALIASES_NOT_ENABLED,
            "Alias parsing was not enabled. \
             To enable it, pass `aliases: true` to `Psych::load` or `Psych::safe_load`.",
        ),
        ErrorKind::BadAlias => vm.error(&BAD_ALIAS, &fault.message),
        ErrorKind::Limit => vm.limit(&fault.message),
        _ => vm.error(&PSYCH_SYNTAX_ERROR, format!("({file}): {fault}")),
    })
}
