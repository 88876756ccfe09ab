//! Formats such as `%-10s`, and the maps that choose one for each type.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::convert::Infallible;
use std::sync::LazyLock;

use bunraku_primitives::merge_sort;
use smol_str::SmolStr;
use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::stream::AsChar;
use winnow::token::{one_of, take_while};

use crate::types::Kind;
use crate::value::Map;
use crate::{Diagnostic, Result, Type, Value, bail, error};

/// One format, with what a collection adds to it.
#[derive(Clone, Default)]
pub(super) struct Format {
    /// All that stands between the `%` and the letter.
    pub options: SmolStr,
    pub letter: char,
    pub alternate: bool,
    pub left: bool,
    pub width: Option<usize>,
    pub precision: Option<usize>,
    pub delimiters: Option<[&'static str; 2]>,
    pub separator: Option<SmolStr>,
    /// What stands between a key and its value.
    pub association: Option<SmolStr>,
    /// The formats for the elements.
    pub contents: Option<Formats>,
}

const DELIMITERS: [[&str; 2]; 5] = [["[", "]"], ["{", "}"], ["(", ")"], ["<", ">"], ["|", "|"]];

impl Format {
    fn plain(letter: char) -> Format {
        Format { letter, ..Format::default() }
    }

    fn parse(text: &str) -> Result<Format> {
        Format::try_parse(text).ok_or_else(|| {
            error!(BadArgument, "'{text}' is not a format").hint(
                "it is %, then flags (each once, and one bracket at most), a width, a .precision \
                 and a letter",
            )
        })
    }

    fn try_parse(text: &str) -> Option<Format> {
        let flag =
            (|c: char| c.is_ascii_whitespace(), ['[', '+', '#', '0', '{', '<', '(', '|', '-']);
        let number = || digit1::<_, EmptyError>.parse_to::<usize>();
        let options = (take_while(0.., flag), opt(number()), opt(preceded('.', number())));
        let body = (options.with_taken(), one_of(AsChar::is_alpha));
        let (((flags, width, precision), options), letter): (((&str, _, _), &str), _) =
            delimited('%', body, opt('\n')).parse(text).ok()?;
        let mut brackets = DELIMITERS.into_iter().filter(|[open, _]| flags.contains(open));
        let format = Format {
            options: options.into(),
            letter,
            alternate: flags.contains('#'),
            left: flags.contains('-'),
            width,
            precision,
            delimiters: brackets.next().or(flags.contains(' ').then_some(["", ""])),
            ..Format::default()
        };
        let has_repeats = flags.chars().any(|flag| flags.matches(flag).count() > 1);
        (!has_repeats && brackets.next().is_none()).then_some(format)
    }

    /// Reads a format, or the hash that describes one for a collection.
    fn read(given: &Value) -> Result<Format> {
        let Value::Hash(details) = given else { return Format::parse(&given.to_string()) };
        let text = |key| details.get(key).and_then(Value::as_str).map(SmolStr::new);
        let Some(format) = text("format") else {
            bail!(BadArgument, "the hash for a format lacks the key 'format'")
        };
        Ok(Format {
            separator: text("separator"),
            association: text("separator2"),
            contents: details
                .get("string_formats")
                .and_then(Value::as_hash)
                .map(Formats::read)
                .transpose()?,
            ..Format::parse(&format)?
        })
    }

    #[cold]
    pub fn unknown(&self, value: &Value, letters: &str) -> Diagnostic {
        error!(BadArgument, "the format %{} does not apply to {}", self.letter, value.describe())
            .hint(format!("the letters for this {} are {letters}", value.type_name()))
    }
}

/// Formats by type. The first whose type takes a value applies.
#[derive(Clone)]
pub(super) struct Formats(Vec<(Type, Format)>);

impl Formats {
    /// The defaults for what a collection holds.
    pub fn for_contents() -> &'static Formats {
        static FORMATS: LazyLock<Formats> =
            LazyLock::new(|| Formats(vec![(Type::ANY, Format::plain('p'))]));
        &FORMATS
    }

    fn defaults() -> Formats {
        let holding = |letter| Format {
            contents: Some(Formats::for_contents().clone()),
            ..Format::plain(letter)
        };
        Formats(vec![
            (Type::OBJECT, Format::plain('p')),
            (Type::FLOAT, Format::plain('f')),
            (Type::NUMERIC, Format::plain('d')),
            (Type::ARRAY, holding('a')),
            (Type::HASH, holding('h')),
            (Type::BINARY, Format::plain('B')),
            (Type::ANY, Format::plain('s')),
        ])
    }

    /// The formats that the second argument of `String(value, given)` means.
    pub fn for_value(value: &Value, given: &Value) -> Result<Formats> {
        let only = |ty| Ok::<_, Diagnostic>(Formats(vec![(ty, Format::read(given)?)]));
        let given = match (given, value) {
            (Value::Default, _) => return Ok(Formats::defaults()),
            (Value::Hash(by_type), _) => Formats::read(by_type)?,
            (_, Value::Array(_)) => only(Type::ARRAY)?,
            (_, Value::Hash(_)) => only(Type::HASH)?,
            (_, Value::Iterator(_) | Value::Object(_) | Value::Type(_)) => only(Type::of(value))?,
            _ => return only(Type::ANY),
        };
        Ok(Formats::defaults().overlay(given))
    }

    fn read(by_type: &Map) -> Result<Formats> {
        let entry = |(ty, format): (&Value, &Value)| match ty {
            Value::Type(ty) => Ok((ty.clone(), Format::read(format)?)),
            _ => bail!(BadArgument, "a key among formats must be a type, not {}", ty.describe()),
        };
        by_type.iter().map(entry).collect::<Result<_>>().map(Formats)
    }

    /// These formats with `given` laid over them, the narrowest types first.
    fn overlay(self, Formats(given): Formats) -> Formats {
        let Formats(mut all) = self;
        all.retain(|(ty, _)| {
            !given.iter().any(|(wider, _)| wider != ty && wider.is_assignable_from(ty))
        });
        for (ty, mut format) in given {
            match all.iter_mut().find(|(known, _)| *known == ty) {
                Some((_, lower)) => {
                    format.contents = match (lower.contents.take(), format.contents) {
                        (Some(lower), Some(higher)) => Some(lower.overlay(higher)),
                        (lower, higher) => lower.or(higher),
                    };
                    *lower = format;
                }
                None => all.push((ty, format)),
            }
        }
        // Precedence is no total order, so the outcome depends on the method, and this is Ruby's.
        let Ok(()) = merge_sort(&mut all, &mut |a, b| Ok::<_, Infallible>(precedence(&a.0, &b.0)));
        Formats(all)
    }

    pub fn find(&self, value: &Value) -> &Format {
        static FALLBACK: LazyLock<Format> = LazyLock::new(|| Format::plain('s'));
        let inferred = LazyCell::new(|| {
            value.as_object().map_or_else(|| Type::detailed(value), |it| it.ty().clone())
        });
        let takes = |ty: &Type| match ty.kind() {
            // These need no inference, which takes time for a large collection.
            Kind::Any => true,
            Kind::Float(..) | Kind::Numeric | Kind::Binary => ty.is_instance(value),
            _ if *ty == Type::ARRAY || *ty == Type::HASH => ty.is_instance(value),
            Kind::Object(_) if value.as_object().is_none() => false,
            _ => ty.is_assignable_from(&inferred),
        };
        self.0.iter().find(|(ty, _)| takes(ty)).map_or(&FALLBACK, |(_, format)| format)
    }
}

fn precedence(a: &Type, b: &Type) -> Ordering {
    let rank = |ty: &Type| {
        ["Struct", "Hash", "Tuple", "Array", "Pattern", "Enum", "String"]
            .iter()
            .position(|name| *name == ty.name())
    };
    let by_width = a.is_assignable_from(b).cmp(&b.is_assignable_from(a));
    by_width.then_with(|| match (rank(a), rank(b)) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a.to_string().cmp(&b.to_string()),
    })
}
