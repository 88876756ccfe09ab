//! The encoding of a string: asking, changing, converting and repairing.

use bunraku_primitives::text::{self, Quoting};
use unicode_normalization::UnicodeNormalization;

use super::encoding::{
    self, INVALID_BYTE_SEQUENCE_ERROR, UNDEFINED_CONVERSION_ERROR, push_code_point, to_encoding,
};
use super::{assign, characters};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "encoding" (0) => |vm, this, _| Ok(encoding::object(vm, this.encoding())),
    "force_encoding" (1) => |vm, this, args| {
        let encoding = to_encoding(vm, &args[0])?;
        drop(this.modify(vm)?);
        this.set_encoding(encoding);
        Ok(this.into())
    },
    "b" (0) => |_, this, _| Ok(Str::copied(&this.bytes(), Encoding::Binary).into()),
    "valid_encoding?" (0) => |_, this, _| Ok(characters::is_valid(this).into()),
    "ascii_only?" (0) => |_, this, _| {
        Ok((this.is_ascii() && encoding::extends_ascii(this.encoding())).into())
    },
    "encode" (0..=3) => |vm, this, args| encode(vm, this, args).map(Value::Str),
    "encode!" (0..=3) => |vm, this, args| {
        encode(vm, this, args).and_then(|new| assign(vm, this, &new))
    },
    "scrub" (0..=1) => |vm, this, args| scrub(vm, this, args).map(Value::Str),
    "scrub!" (0..=1) => |vm, this, args| match characters::is_valid(this) {
        true => Ok(this.into()),
        false => scrub(vm, this, args).and_then(|new| assign(vm, this, &new)),
    },
    "unicode_normalize" (0..=1) => |vm, this, args| normalize(vm, this, args).map(Value::Str),
    "unicode_normalize!" (0..=1) => |vm, this, args| {
        normalize(vm, this, args).and_then(|new| assign(vm, this, &new))
    },
    "unicode_normalized?" (0..=1) => |vm, this, args| {
        Ok((normalize(vm, this, args)? == *this).into())
    },
}

/// What the bytes from 0x80 to 0x9F mean in Windows-1252. A NUL marks one without a meaning.
const WINDOWS_1252: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";

/// Some bytes of a string, as a conversion sees them.
enum Piece {
    Character(char),
    /// They are valid in their encoding, but stand for no character of Unicode.
    Undefined,
    Invalid,
}

fn pieces(mut bytes: &[u8], encoding: Encoding) -> impl Iterator<Item = (Piece, &[u8])> {
    std::iter::from_fn(move || {
        bytes.first()?;
        let (code, mut length) = characters::decode(bytes, encoding);
        let piece = match (code.and_then(char::from_u32), encoding) {
            (None, Encoding::Utf8) => {
                let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next();
                length = chunk.map_or(1, |chunk| chunk.invalid().len());
                Piece::Invalid
            }
            (None, _) => Piece::Invalid,
            (Some('\u{80}'..), Encoding::Binary) => Piece::Undefined,
            (Some(c @ '\u{80}'..'\u{A0}'), Encoding::Windows1252) => {
                let meaning = WINDOWS_1252.chars().nth(c as usize - 0x80).filter(|&c| c != '\0');
                meaning.map_or(Piece::Undefined, Piece::Character)
            }
            (Some(c), _) => Piece::Character(c),
        };
        Some((piece, bytes.split_off(..length)?))
    })
}

/// Appends `c` in `encoding`. False if that lacks it.
fn push_character(out: &mut Vec<u8>, c: char, encoding: Encoding) -> bool {
    let code = match (encoding, c) {
        (Encoding::Binary, '\u{80}'..) => None,
        (Encoding::Windows1252, '\u{80}'..'\u{A0}' | '\u{100}'..) => {
            WINDOWS_1252.chars().position(|known| known == c).map(|at| 0x80 + at as u32)
        }
        _ => Some(c.into()),
    };
    code.is_some_and(|code| push_code_point(out, code, encoding))
}

fn push_text(out: &mut Vec<u8>, text: &str, encoding: Encoding) -> bool {
    text.chars().all(|c| push_character(out, c, encoding))
}

fn push_replacement(out: &mut Vec<u8>, encoding: Encoding) {
    let _ = push_character(out, char::REPLACEMENT_CHARACTER, encoding)
        || push_character(out, '?', encoding);
}

struct Conversion {
    from: Encoding,
    to: Encoding,
    replaces_invalid: bool,
    replaces_undefined: bool,
    replacement: Option<String>,
    fallback: Option<Value>,
    /// `xml: :text` or `xml: :attr`.
    xml: Option<Name>,
    newline: Option<Newline>,
}

#[derive(Clone, Copy)]
enum Newline {
    Universal,
    Written(&'static str),
}

impl Conversion {
    fn of(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Conversion> {
        let (options, names) = match args.split_last() {
            Some((Value::Hash(options), names)) => (options.clone(), names),
            _ => (Hash::new(), args.values),
        };
        let option = |name| options.get_symbol(name).filter(Value::is_truthy);
        let symbol =
            |name| if let Value::Symbol(word) = option(name)? { Some(word.name()) } else { None };
        let mut encoding =
            |index: usize| names.get(index).map(|name| to_encoding(vm, name)).transpose();
        let (to, from) = (encoding(0)?, encoding(1)?);
        for (name, allowed) in
            [("xml", &["text", "attr"][..]), ("invalid", &["replace"]), ("undef", &["replace"])]
        {
            if let Some(value) = option(name)
                && !symbol(name).is_some_and(|word| allowed.contains(&&*word))
            {
                let value = vm.to_s(&value)?;
                return Err(
                    vm.argument_error(format!("unexpected value for {name} option: {value}"))
                );
            }
        }
        let newlines = [
            ("universal", "universal_newline", Newline::Universal),
            ("crlf", "crlf_newline", Newline::Written("\r\n")),
            ("cr", "cr_newline", Newline::Written("\r")),
        ];
        let newline = newlines.into_iter().find(|(word, flag, _)| {
            option(flag).is_some() || symbol("newline").as_deref() == Some(word)
        });
        Ok(Conversion {
            from: from.unwrap_or(this.encoding()),
            to: to.unwrap_or(this.encoding()),
            replaces_invalid: option("invalid").is_some(),
            replaces_undefined: option("undef").is_some(),
            replacement: option("replace").map(|text| vm.to_text(&text)).transpose()?,
            fallback: option("fallback"),
            xml: symbol("xml"),
            newline: newline.map(|(.., newline)| newline),
        })
    }

    /// What the options write in place of `c`.
    fn decoration(&self, c: char, after_return: bool) -> Option<&'static str> {
        Some(match (c, self.newline, self.xml.as_deref()) {
            ('\n', Some(Newline::Universal), _) if after_return => "",
            ('\r', Some(Newline::Universal), _) => "\n",
            ('\n', Some(Newline::Written(ending)), _) => ending,
            ('&', _, Some(_)) => "&amp;",
            ('<', _, Some(_)) => "&lt;",
            ('>', _, Some(_)) => "&gt;",
            ('"', _, Some("attr")) => "&quot;",
            ('\'', _, Some("attr")) => "&apos;",
            _ => return None,
        })
    }

    /// Writes something in place of a piece that the target encoding lacks, or fails.
    fn substitute(
        &self,
        vm: &mut Vm<'_>,
        piece: &Piece,
        bytes: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let is_invalid = matches!(piece, Piece::Invalid);
        let text = match (piece, &self.fallback) {
            (Piece::Character(c), _) if self.xml.is_some() => {
                Some(format!("&#x{:X};", u32::from(*c)))
            }
            _ if if is_invalid { self.replaces_invalid } else { self.replaces_undefined } => {
                if self.replacement.is_none() {
                    push_replacement(out, self.to);
                }
                Some(self.replacement.clone().unwrap_or_default())
            }
            (_, Some(fallback)) if !is_invalid => {
                let answer =
                    vm.call(fallback, name!("[]"), &[Str::copied(bytes, self.from).into()])?;
                let text = (!answer.is_nil()).then(|| vm.to_text(&answer)).transpose()?;
                if text.as_ref().is_some_and(|text| !push_text(&mut Vec::new(), text, self.to)) {
                    return Err(vm.argument_error("too big fallback string"));
                }
                text
            }
            _ => None,
        };
        if text.is_some_and(|text| push_text(out, &text, self.to)) {
            return vm.check_bytes(out.len());
        }
        let mut shown = String::new();
        match piece {
            Piece::Character(c) => shown = format!("U+{:04X}", u32::from(*c)),
            _ => text::write_quoted(&mut shown, bytes, Quoting::Bytes),
        }
        let (from, to) = (encoding::name(self.from), encoding::name(self.to));
        Err(match is_invalid {
            true => vm.error(&INVALID_BYTE_SEQUENCE_ERROR, format!("{shown} on {from}")),
            false => vm.error(&UNDEFINED_CONVERSION_ERROR, format!("{shown} from {from} to {to}")),
        })
    }
}

fn encode(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let conversion = Conversion::of(vm, this, args)?;
    let Conversion { from, to, .. } = conversion;
    let quote = if conversion.xml.as_deref() == Some("attr") { "\"" } else { "" };
    let source = this.copy();
    let mut out = Vec::with_capacity(source.len());
    let mut after_return = false;
    push_text(&mut out, quote, to);
    for (piece, bytes) in pieces(&source.bytes(), from) {
        let written = match piece {
            Piece::Character(c) => match conversion.decoration(c, after_return) {
                Some(text) => push_text(&mut out, text, to),
                None => push_character(&mut out, c, to),
            },
            Piece::Invalid if conversion.replaces_invalid => false,
            _ => {
                out.extend_from_slice(if from == to { bytes } else { &[] });
                from == to
            }
        };
        if !written {
            conversion.substitute(vm, &piece, bytes, &mut out)?;
        }
        after_return = matches!(piece, Piece::Character('\r'));
    }
    push_text(&mut out, quote, to);
    vm.check_bytes(out.len())?;
    Ok(Str::new(out, to))
}

fn scrub(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let given = args.given(0).map(|text| vm.to_str(text)).transpose()?;
    if let Some(broken) =
        given.as_ref().filter(|text| !characters::is_valid(text) && !characters::is_valid(this))
    {
        let shown = vm.show(&broken.into());
        return Err(vm.argument_error(format!("replacement must be valid byte sequence '{shown}'")));
    }
    let (source, encoding) = (this.copy(), this.encoding());
    let mut out = Vec::with_capacity(source.len());
    for (piece, bytes) in pieces(&source.bytes(), encoding) {
        match (piece, &given, args.block) {
            (Piece::Invalid, Some(text), _) => out.extend_from_slice(&text.bytes()),
            (Piece::Invalid, None, Some(block)) => {
                let answer = block.call1(vm, &Str::copied(bytes, encoding).into())?;
                out.extend_from_slice(&vm.to_str(&answer)?.bytes());
            }
            (Piece::Invalid, None, None) => push_replacement(&mut out, encoding),
            _ => out.extend_from_slice(bytes),
        }
        vm.check_bytes(out.len())?;
    }
    Ok(Str::new(out, encoding))
}

fn normalize(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let form = args.first().map_or(Ok(name!("nfc")), |form| vm.to_name(form))?;
    encoding::need_ascii_superset(vm, this)?;
    if !matches!(this.encoding(), Encoding::Utf8 | Encoding::Ascii) {
        let message = format!(
            "Unicode Normalization not appropriate for {}",
            encoding::name(this.encoding())
        );
        return Err(vm.error(&encoding::COMPATIBILITY_ERROR, message));
    }
    let text = this.as_str().ok_or_else(|| encoding::invalid_bytes(vm, this))?;
    let normal: String = match form.as_str() {
        "nfc" => text.nfc().collect(),
        "nfd" => text.nfd().collect(),
        "nfkc" => text.nfkc().collect(),
        "nfkd" => text.nfkd().collect(),
        _ => return Err(vm.argument_error(format!("Invalid normalization form {form}."))),
    };
    Ok(Str::new(normal.into_bytes(), this.encoding()))
}
