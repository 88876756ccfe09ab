//! Making, joining, comparing and converting strings.

use bunraku_primitives::number;
use bunraku_primitives::text::{self, Case, Quoting};

use super::characters::{self, Characters};
use super::{assign, encoding, part, reshaping};
use crate::core::numeric;
use crate::prelude::*;

methods! {
    pub(super) static CLASS_METHODS for Value;
    "try_convert" (1) => |vm, _, args| Ok(vm.try_str(&args[0])?.into()),
}

methods! {
    pub(super) static METHODS for Str;
    "initialize" (0..=2) => |vm, this, args| {
        if let Some(source) = args.positional().first() {
            let source = vm.to_str(source)?;
            assign(vm, this, &source)?;
        }
        if let Some(name) = args.keyword("encoding").filter(Value::is_truthy) {
            this.set_encoding(encoding::to_encoding(vm, &name)?);
        }
        Ok(this.into())
    },
    "replace" | "initialize_copy" (1) => |vm, this, args| {
        let other = vm.to_str(&args[0])?;
        assign(vm, this, &other)
    },
    "clear" (0) => |vm, this, _| {
        this.modify(vm)?.clear();
        Ok(this.into())
    },
    "+@" (0) => |_, this, _| Ok(if this.is_frozen() { this.copy() } else { this.clone() }.into()),
    "-@" | "dedup" (0) => |_, this, _| {
        Ok(Value::Str(if this.is_frozen() { this.clone() } else { this.copy() }).frozen())
    },

    "length" | "size" (0) => |_, this, _| Ok(Characters::of(this).count().into()),
    "bytesize" (0) => |_, this, _| Ok(this.len().into()),
    "empty?" (0) => |_, this, _| Ok(this.is_empty().into()),

    "+" (1) => |vm, this, args| {
        let other = vm.to_str(&args[0])?;
        vm.check_bytes(this.len() + other.len())?;
        let encoding = encoding::joined(vm, this, &other)?;
        let mut both = super::Builder::new(encoding);
        both.add(vm, &this.bytes(), encoding)?;
        both.add(vm, &other.bytes(), encoding)?;
        Ok(both.finish().into())
    },
    "*" (1) => |vm, this, args| {
        let times = usize::try_from(vm.to_int(&args[0])?);
        let times = times.map_err(|_| vm.argument_error("negative argument"))?;
        vm.check_bytes(this.len().saturating_mul(times))?;
        Ok(Str::new(this.bytes().repeat(times), this.encoding()).into())
    },
    "<<" (1) => |vm, this, args| append_value(vm, this, &args[0]).map(|()| this.into()),
    "concat" (0..) => |vm, this, args| {
        let added = part(this, 0..0);
        args.iter().try_for_each(|value| append_value(vm, &added, value))?;
        append(vm, this, &added).map(|()| this.into())
    },
    "prepend" (0..) => |vm, this, args| {
        let whole = part(this, 0..0);
        for value in args.iter().chain([&this.into()]) {
            let piece = vm.to_str(value)?;
            append(vm, &whole, &piece)?;
        }
        assign(vm, this, &whole)
    },

    "==" | "===" (1) => |vm, this, args| match &args[0] {
        Value::Str(other) => Ok((this == other).into()),
        other @ Value::Object(_) if vm.responds_to(other, name!("to_str"))? => {
            Ok(vm.equal(other, &this.into())?.into())
        }
        _ => Ok(false.into()),
    },
    "eql?" (1) => |_, this, args| Ok(matches!(&args[0], Value::Str(other) if this == other).into()),
    "hash" (0) => |vm, this, _| Ok((vm.hash_of(&this.into())? >> 2).into()),
    "<=>" (1) => |vm, this, args| match vm.try_str(&args[0])? {
        Some(other) => Ok((this.order(&other) as i32).into()),
        None if matches!(args[0], Value::Object(_)) => vm.inverse_compare(&this.into(), &args[0]),
        None => Ok(Value::Nil),
    },
    "casecmp" (1) => |vm, this, args| {
        let lower = |string: &Str| string.bytes().to_ascii_lowercase();
        Ok(vm.try_str(&args[0])?.map(|other| lower(this).cmp(&lower(&other)) as i32).into())
    },
    "casecmp?" (1) => |vm, this, args| {
        let Some(other) = vm.try_str(&args[0])? else { return Ok(Value::Nil) };
        let mut fold = |string| reshaping::change_case(vm, string, Case::Lower, Some("fold"));
        Ok((fold(this)? == fold(&other)?).into())
    },

    "to_s" | "to_str" (0) => |vm, this, _| {
        let value = this.into();
        Ok(if vm.class_of(&value).is(&STRING) { value } else { this.copy().into() })
    },
    "to_sym" | "intern" (0) => |vm, this, _| {
        match this.as_str() {
            Some(text) if this.encoding() == Encoding::Utf8 || this.is_ascii() => {
                vm.symbol(&text).map(Value::from)
            }
            _ if characters::is_valid(this) => Err(vm.unsupported("a symbol that is not UTF-8")),
            _ => {
                let (name, shown) = (encoding::name(this.encoding()), inspect(this));
                Err(vm
                    .error(&ENCODING_ERROR, format!("invalid symbol in encoding {name} :{shown}")))
            }
        }
    },
    "to_i" (0..=1) => |vm, this, args| {
        let base = args.first().map_or(Ok(10), |base| vm.to_int(base))?;
        if !matches!(base, 0 | 2..=36) {
            return Err(vm.argument_error(format!("invalid radix {base}")));
        }
        to_i(vm, this, base as u32)
    },
    "hex" (0) => |vm, this, _| to_i(vm, this, 16),
    "oct" (0) => |vm, this, _| {
        let prefixed = this.text().trim_start().trim_start_matches(['+', '-']).starts_with('0');
        to_i(vm, this, if prefixed { 0 } else { 8 })
    },
    "to_f" (0) => |vm, this, _| {
        numeric::conversion::read_float(vm, this, |text| number::to_f(text)).map(Value::from)
    },
    "to_r" (0) => |vm, this, _| numeric::rational::leading(vm, &this.text()),
    "ord" (0) => |vm, this, _| match characters::decode(&this.bytes(), this.encoding()).0 {
        Some(code) => Ok(code.into()),
        None if this.is_empty() => Err(vm.argument_error("empty string")),
        None => Err(encoding::invalid_bytes(vm, this)),
    },
    "sum" (0..=1) => |vm, this, args| {
        let bits = args.first().map_or(Ok(16), |bits| vm.to_int(bits))?;
        let sum: u64 = this.bytes().iter().copied().map(u64::from).sum();
        Ok(if (1..64).contains(&bits) { sum % (1 << bits) } else { sum }.into())
    },
    "inspect" (0) => |vm, this, _| match inspect(this) {
        shown if vm.has(Change::NewerUnicode) && !this.is_ascii() => {
            Ok(shown.replace('\u{85}', "\\u0085").into())
        }
        shown => Ok(shown.into()),
    },
    "dump" (0) => |vm, this, _| {
        encoding::need_ascii_superset(vm, this)?;
        let quoting =
            if this.encoding() == Encoding::Utf8 { Quoting::Dump } else { Quoting::Bytes };
        Ok(Str::new(quoted(&this.bytes(), quoting).into_bytes(), this.encoding()).into())
    },
    "undump" (0) => |vm, this, _| match undump(&this.bytes()) {
        Some(bytes) => Ok(Str::new(bytes, this.encoding()).into()),
        None => Err(vm.unsupported("`undump` of text that `dump` does not write")),
    },
}

/// Ruby's `<<` of one string to another.
#[inline]
pub(crate) fn append(vm: &mut Vm<'_>, target: &Str, piece: &Str) -> Result<()> {
    let encoding = encoding::joined(vm, target, piece)?;
    vm.check_bytes(target.len() + piece.len())?;
    target.append(vm, piece)?;
    target.set_encoding(encoding);
    Ok(())
}

fn append_value(vm: &mut Vm<'_>, this: &Str, value: &Value) -> Result<()> {
    let piece = match *value {
        Value::Int(code @ 128..256) if this.encoding() == Encoding::Ascii => {
            Str::copied(&[code as u8], Encoding::Binary)
        }
        Value::Int(code) => encoding::encode_code_point(vm, code, this.encoding())?,
        Value::BigInt(_) => return Err(vm.error(&RANGE_ERROR, "bignum out of char range")),
        _ => vm.to_str(value)?,
    };
    append(vm, this, &piece)
}

fn to_i(vm: &mut Vm<'_>, this: &Str, base: u32) -> Result {
    numeric::check_digits(vm, &this.bytes())?;
    Ok(number::to_i(&*this.bytes(), base).into())
}

fn quoted(bytes: &[u8], quoting: Quoting) -> String {
    let mut out = String::with_capacity(bytes.len() + 2);
    text::write_quoted(&mut out, bytes, quoting);
    out
}

pub(super) fn inspect(this: &Str) -> String {
    if this.encoding() == Encoding::Utf8 {
        return quoted(&this.bytes(), Quoting::Text);
    }
    if !encoding::extends_ascii(this.encoding())
        && let Some(codes) = characters::code_points(this)
    {
        let text: String = codes.into_iter().filter_map(char::from_u32).collect();
        return quoted(text.as_bytes(), Quoting::Escaped);
    }
    quoted(&this.bytes(), Quoting::Bytes)
}

fn undump(dumped: &[u8]) -> Option<Vec<u8>> {
    let text =
        str::from_utf8(dumped).ok().filter(|text| text.is_ascii() && !text.contains('\0'))?;
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut out = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        out.extend_from_slice(unquoted(plain)?);
        let (letter, after) = escape.split_at_checked(1)?;
        let digits;
        (digits, rest) = match letter {
            "x" => after.split_at_checked(2)?,
            "u" if after.starts_with('{') => after[1..].split_once('}')?,
            "u" => after.split_at_checked(4)?,
            _ => ("", after),
        };
        match letter {
            "x" => out.push(u8::from_str_radix(digits, 16).ok()?),
            "u" => {
                for code in digits.split_whitespace() {
                    text::push_char(&mut out, char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
                }
            }
            "e" => out.push(0x1B),
            "\\" | "\"" | "#" => out.extend(letter.bytes()),
            _ => match "abtnvfr".find(letter) {
                Some(position) => out.push(7 + position as u8),
                None => out.extend("\\".bytes().chain(letter.bytes())),
            },
        }
    }
    out.extend_from_slice(unquoted(rest)?);
    Some(out)
}

fn unquoted(text: &str) -> Option<&[u8]> {
    (!text.contains('"')).then_some(text.as_bytes())
}
