//! Dotted keys such as `users.0."first.name"`.

use bunraku_model::{Result, Value, bail, error};
use bunraku_primitives::split_first_segment;
use winnow::Parser;
use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, opt, preceded, separated, terminated};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_till};

/// The key under which data says how other keys are merged and converted.
pub(crate) const LOOKUP_OPTIONS: &str = "lookup_options";

/// The module that a key such as `ntp::servers` belongs to.
#[inline]
pub(crate) fn module_of(key: &str) -> Option<&str> {
    split_first_segment(key).map(|(module, _)| module)
}

/// A key of a lookup, or a variable in an interpolation.
pub(crate) struct Key<'a> {
    pub text: &'a str,
    pub root: &'a str,
    /// The steps into the root's value: strings and integers.
    pub segments: Vec<Value>,
}

impl<'a> Key<'a> {
    pub fn plain(text: &'a str) -> Key<'a> {
        Key { text, root: text, segments: Vec::new() }
    }

    #[inline]
    pub fn parse(text: &'a str) -> Result<Key<'a>> {
        // With no early exit, this compiles to a few vector instructions.
        match text.bytes().fold(false, |found, byte| found | matches!(byte, b'.' | b'\'' | b'"')) {
            false => Ok(Key::plain(text)),
            true => Key::split(text).ok_or_else(|| {
                error!(BadLookupKey, "'{text}' is not a valid key").hint(
                    "join its parts with dots, and quote a part that holds a dot: a.\"b.c\".0",
                )
            }),
        }
    }

    fn split(text: &'a str) -> Option<Key<'a>> {
        let root = segment.verify_map(|(name, index)| index.is_none().then_some(name));
        let (root, segments) = (root, opt(preceded('.', path))).parse(text).ok()?;
        Some(Key { text, root, segments: segments.unwrap_or_default() })
    }

    /// The part of `value` that the segments lead to.
    pub fn dig<'v>(&self, mut value: &'v Value) -> Result<Option<&'v Value>> {
        for segment in &self.segments {
            let next = match (value, segment) {
                (Value::Undef, _) => None,
                (Value::Hash(entries), _) => entries.get(segment),
                (Value::Array(items), Value::Int(index)) => {
                    usize::try_from(*index).ok().and_then(|index| items.get(index))
                }
                _ => bail!(
                    TypeMismatch,
                    "'{}' cannot be followed: it needs a Hash at '{segment}', and finds {}",
                    self.text,
                    value.type_name()
                ),
            };
            let Some(next) = next else { return Ok(None) };
            value = next;
        }
        Ok(Some(value))
    }

    /// The smallest root value in which the segments lead to `value`.
    pub fn bury(&self, value: Value) -> Result<Value> {
        /// Keeps a key such as `a.9999999999` from filling the memory with padding.
        const MAX_INDEX: i64 = 1 << 20;
        self.segments.iter().rev().try_fold(value, |inner, segment| match segment {
            Value::Int(index @ 0..=MAX_INDEX) => {
                Ok(std::iter::repeat_n(Value::Undef, *index as usize).chain([inner]).collect())
            }
            Value::Int(index) => bail!(Limit, "the index {index} is not in 0 to {MAX_INDEX}"),
            name => Ok([(name.clone(), inner)].into_iter().collect()),
        })
    }
}

/// The strings and indexes of a path such as `0."a.b".c`, unless its syntax is wrong.
pub fn dotted_path(text: &str) -> Option<Vec<Value>> {
    path.parse(text).ok()
}

fn path(input: &mut &str) -> Result<Vec<Value>, EmptyError> {
    let step = segment.map(|(name, index)| index.map_or_else(|| name.into(), Value::Int));
    separated(1.., step, '.').parse_next(input)
}

/// A name, and its value if it is an index.
fn segment<'a>(input: &mut &'a str) -> Result<(&'a str, Option<i64>), EmptyError> {
    let bare = take_till(1.., ['.', '"', '\'']).map(str::trim_ascii);
    let quoted = delimited(multispace0, quoted, multispace0);
    alt((quoted.map(|name| (name, None)), bare.map(|name: &'a str| (name, name.parse().ok()))))
        .parse_next(input)
}

/// Text in either kind of quotes. It is not empty, and has no escapes.
pub(crate) fn quoted<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let quote = one_of(['"', '\'']).parse_next(input)?;
    terminated(take_till(1.., quote), quote).parse_next(input)
}
