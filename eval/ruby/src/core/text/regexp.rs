//! Regexp.

use std::fmt::Write;

use bunraku_primitives::regex::{self, Flags, Regex};

use super::characters::Characters;
use super::encoding;
use super::pattern::{Pattern, misses, regex_error};
use crate::native::Constant;
use crate::prelude::*;

pub(super) const CONSTANTS: &[Constant] = &[
    ("IGNORECASE", |_| Ok(Flags::IGNORE_CASE.bits().into())),
    ("EXTENDED", |_| Ok(Flags::EXTENDED.bits().into())),
    ("MULTILINE", |_| Ok(Flags::MULTILINE.bits().into())),
    ("FIXEDENCODING", |_| Ok(Flags::FIXED_ENCODING.bits().into())),
    ("NOENCODING", |_| Ok(Flags::NO_ENCODING.bits().into())),
];

methods! {
    pub(super) static CLASS_METHODS for Value;
    "compile" (1..=3) => |vm, this, args| vm.call_with(this, name!("new"), args),
    "escape" | "quote" (1) => |vm, _, args| Ok(escape(&operand(vm, &args[0])?).into()),
    "union" (0..) => |vm, _, args| match args.values {
        [one] if let Some(list) = vm.try_ary(one)? => union(vm, &list.to_vec()),
        several => union(vm, several),
    },
    "last_match" (0..=1) => |vm, _, args| match vm.last_match() {
        found if found.is_nil() || args.is_empty() => Ok(found),
        found => vm.call(&found, name!("[]"), &args),
    },
    "try_convert" (1) => |vm, _, args| Ok(try_regexp(vm, &args[0])?.into()),
}

methods! {
    pub(super) static METHODS for Value;
    "initialize" (1..=3) => |vm, this, args| {
        let takes_letters = vm.has(Change::NewerRegexpArguments);
        if takes_letters && args.keyword("timeout").is_some() {
            return Err(vm.unsupported("a regular expression with a timeout"));
        }
        vm.check_arity(args.len(), 1, if takes_letters { 2 } else { 3 })?;
        let flags = match args.at(1) {
            Value::Str(letters) if takes_letters => {
                let add = |bits: u8, letter| Some(bits | 1 << "ixm".find(letter)?);
                let bits = letters.text().chars().try_fold(0, add);
                Flags::from_bits(bits.ok_or_else(|| vm.argument_error(format!("unknown regexp option: {letters}")))?)
            }
            Value::Int(bits) => Flags::from_bits(bits as u8),
            other => Flags::from_bits(other.is_truthy().into()),
        };
        let has_no_encoding =
            matches!(args.at(2), Value::Str(code) if code.text().starts_with(['n', 'N']));
        let flags = if has_no_encoding { flags | Flags::NO_ENCODING } else { flags };
        vm.check_frozen(this)?;
        if this.payload::<Regex>().is_some() {
            return Err(vm.type_error("already initialized regexp"));
        }
        this.set_payload(match args[0].payload::<Regex>() {
            Some(regex) => regex.clone(),
            None => vm.to_str(&args[0]).and_then(|source| compile(vm, &source, flags))?,
        });
        Ok(this.clone())
    },
    "source" (0) => |vm, this, _| {
        let regex = vm.payload(this)?;
        Ok(Str::copied(Regex::source(regex).as_bytes(), encoding_of(regex)).into())
    },
    "options" (0) => |vm, this, _| {
        let regex: &Regex = vm.payload(this)?;
        let is_fixed = encoding_of(regex) != Encoding::Ascii;
        Ok((regex.flags() | if is_fixed { Flags::FIXED_ENCODING } else { Flags::NONE })
            .bits()
            .into())
    },
    "casefold?" (0) => |vm, this, _| {
        Ok(vm.payload::<Regex>(this)?.flags().contains(Flags::IGNORE_CASE).into())
    },
    "encoding" (0) => |vm, this, _| {
        vm.payload(this).map(|regex| encoding::object(vm, encoding_of(regex)))
    },
    "fixed_encoding?" (0) => |vm, this, _| {
        Ok((encoding_of(vm.payload(this)?) != Encoding::Ascii).into())
    },
    "names" (0) => |vm, this, _| {
        Ok(vm.payload::<Regex>(this)?.names().iter().map(|(name, _)| name.as_str()).collect())
    },
    "named_captures" (0) => |vm, this, _| {
        let names = vm.payload::<Regex>(this)?.names().iter();
        let pairs =
            names.map(|(name, groups)| (name.as_str().into(), groups.iter().copied().collect()));
        Hash::from_pairs(vm, pairs).map(Value::Hash)
    },
    "to_s" (0) => |vm, this, _| Ok(vm.payload::<Regex>(this)?.as_text().into()),
    "inspect" (0) => |vm, this, _| Ok(format!("{:?}", vm.payload::<Regex>(this)?).into()),
    "==" | "eql?" (1) => |_, this, args| Ok((this.payload::<Regex>() == args[0].payload()).into()),
    "hash" (0) => |vm, this, _| {
        let source = vm.payload::<Regex>(this)?.source().into();
        Ok((vm.hash_of(&source)? >> 3).into())
    },

    "=~" (1) => |vm, this, args| index(vm, this, &args[0]),
    "===" (1) => |vm, this, args| {
        let text = if let Value::Symbol(name) = &args[0] {
            Some(name.as_str().into())
        } else {
            vm.try_str(&args[0])?
        };
        Ok(index(vm, this, &text.into())?.is_truthy().into())
    },
    "match" (1..=2) => |vm, this, args| find(vm, this, &args[0], args.skip(1)),
    "match?" (1..=2) => |vm, this, args| is_match(vm, this, &args[0], args.get(1)),
}

/// The Regexp with this source.
pub(crate) fn build(vm: &mut Vm<'_>, source: &Str, flags: Flags) -> Result {
    Ok(Value::native(&REGEXP, compile(vm, source, flags)?))
}

fn compile(vm: &mut Vm<'_>, source: &Str, flags: Flags) -> Result<Regex> {
    encoding::need_ascii_superset(vm, source)?;
    let compiled = match source.as_str() {
        Some(text) if source.encoding() == Encoding::Utf8 || text.is_ascii() => {
            Regex::with_flags(&text, flags)
        }
        _ if source.encoding() == Encoding::Utf8 => {
            return Err(vm.error(&REGEXP_ERROR, "invalid multibyte character"));
        }
        _ if source.encoding() != Encoding::Binary => {
            return Err(vm.unsupported("a regular expression in this encoding"));
        }
        _ => {
            let mut escaped = String::new();
            for &byte in source.bytes().iter() {
                let _ = match byte {
                    0..0x80 => escaped.write_char(byte.into()),
                    _ => write!(escaped, "\\x{byte:02X}"),
                };
            }
            Regex::with_flags(&escaped, flags | Flags::NO_ENCODING)
        }
    };
    compiled.map_err(|error| regex_error(vm, error))
}

pub(super) fn encoding_of(regex: &Regex) -> Encoding {
    match regex {
        _ if regex.needs_bytes() => Encoding::Binary,
        _ if regex.needs_text() || regex.flags().contains(Flags::FIXED_ENCODING) => Encoding::Utf8,
        _ => Encoding::Ascii,
    }
}

/// An argument that must be a string or a symbol.
fn operand(vm: &mut Vm<'_>, value: &Value) -> Result<Str> {
    if let Value::Symbol(name) = value { Ok(name.as_str().into()) } else { vm.to_str(value) }
}

fn escape(string: &Str) -> Str {
    let mut out = Vec::with_capacity(string.len());
    for chunk in string.bytes().utf8_chunks() {
        out.extend_from_slice(regex::escape(chunk.valid()).as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
    Str::new(out, if string.is_ascii() { Encoding::Ascii } else { string.encoding() })
}

fn try_regexp(vm: &mut Vm<'_>, value: &Value) -> Result<Option<Value>> {
    if value.payload::<Regex>().is_some() {
        return Ok(Some(value.clone()));
    }
    match vm.try_call(value, name!("to_regexp"), &[])?.filter(|converted| !converted.is_nil()) {
        Some(other) if other.payload::<Regex>().is_none() => {
            let (from, got) = (vm.class_name(value), vm.class_name(&other));
            Err(vm.type_error(format!(
                "can't convert {from} to Regexp ({from}#to_regexp gives {got})"
            )))
        }
        converted => Ok(converted),
    }
}

fn union(vm: &mut Vm<'_>, choices: &[Value]) -> Result {
    let convert = |choice| Ok(try_regexp(vm, choice)?.unwrap_or_else(|| Value::clone(choice)));
    let choices = &choices.iter().map(convert).collect::<Result<Vec<_>>>()?[..];
    let is_foreign = |choice: &Value| match choice {
        Value::Str(text) => {
            text.encoding() != Encoding::Utf8
                && !(text.is_ascii() && encoding::extends_ascii(text.encoding()))
        }
        other => other.payload().is_some_and(Regex::needs_bytes),
    };
    if choices.len() > 1 && choices.iter().any(is_foreign) {
        return Err(vm.unsupported("a union of patterns that are not UTF-8"));
    }
    if let [only] = choices
        && only.payload::<Regex>().is_some()
    {
        return Ok(only.clone());
    }
    let source = Str::from(if choices.is_empty() { "(?!)" } else { "" });
    for (index, choice) in choices.iter().enumerate() {
        let text = match choice.payload::<Regex>() {
            Some(regex) => regex.to_string().into(),
            None if choices.len() == 1 => escape(&operand(vm, choice)?),
            None => escape(&vm.to_str(choice)?),
        };
        source.modify(vm)?.extend((index > 0).then_some(b'|'));
        super::append(vm, &source, &text)?;
    }
    build(vm, &source, Flags::NONE)
}

/// The string to search and the offset to start at, unless there is nothing to search.
fn start(
    vm: &mut Vm<'_>,
    subject: &Value,
    position: Option<&Value>,
) -> Result<Option<(Str, usize)>> {
    if subject.is_nil() {
        return Ok(None);
    }
    let string = operand(vm, subject)?;
    let Some(position) = position else { return Ok(Some((string, 0))) };
    let position = vm.to_int(position)?;
    let offset = Characters::of(&string).offset_of(position);
    Ok(offset.map(|offset| (string, offset)))
}

/// Ruby's `=~`.
pub(super) fn index(vm: &mut Vm<'_>, regexp: &Value, subject: &Value) -> Result {
    if misses(vm, regexp, subject) {
        return Ok(Value::Nil);
    }
    let Some((string, _)) = start(vm, subject, None)? else {
        vm.set_last_match(Value::Nil);
        return Ok(Value::Nil);
    };
    let found = Pattern::of(vm, regexp)?.locate(vm, &string, 0, false)?;
    Ok(found.map(|captures| Characters::of(&string).index_of(captures.range().start)).into())
}

/// Ruby's `match`. `args` holds the position and the block.
pub(super) fn find(vm: &mut Vm<'_>, regexp: &Value, subject: &Value, args: Args<'_>) -> Result {
    if args.is_empty() && misses(vm, regexp, subject) {
        return Ok(Value::Nil);
    }
    let position = args.first().map(|position| vm.to_int(position)).transpose()?;
    // A position beyond the end stands for the end.
    let position = match (subject, position) {
        (Value::Str(string), Some(at)) => Some(at.min(Characters::of(string).count() as i64)),
        _ => position,
    };
    let Some((string, offset)) = start(vm, subject, position.map(Value::Int).as_ref())? else {
        vm.set_last_match(Value::Nil);
        return Ok(Value::Nil);
    };
    let found = Pattern::of(vm, regexp)?.locate(vm, &string, offset, false)?;
    match args.block.filter(|_| found.is_some()) {
        Some(block) => block.call(vm, &[vm.last_match()]),
        None => Ok(vm.last_match()),
    }
}

/// Ruby's `match?`.
pub(super) fn is_match(
    vm: &mut Vm<'_>,
    regexp: &Value,
    subject: &Value,
    position: Option<&Value>,
) -> Result {
    let regex: &Regex = vm.payload(regexp)?;
    let Some((string, offset)) = start(vm, subject, position)? else { return Ok(false.into()) };
    let haystack = Pattern::Regexp(regexp.clone()).haystack(vm, &string)?;
    let matched = match offset {
        0 => regex.is_match(haystack.subject()),
        _ => regex.find_from(haystack.subject(), offset).map(|found| found.is_some()),
    };
    matched.map(Value::from).map_err(|error| regex_error(vm, error))
}
