//! Dotted keys such as `users.0."first.name"`.

use bunraku_model::{Result, Value, bail, error};

/// The key under which data says how other keys are merged and converted.
pub(crate) const LOOKUP_OPTIONS: &str = "lookup_options";

/// The module that a key such as `ntp::servers` belongs to.
#[inline]
pub(crate) fn module_of(key: &str) -> Option<&str> {
    key.as_bytes().windows(2).position(|pair| pair == b"::").map(|end| &key[..end])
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
        let (root, index, rest) = segment(text)?;
        if index.is_some() {
            return None;
        }
        let segments =
            if rest.is_empty() { Vec::new() } else { dotted_path(rest.strip_prefix('.')?)? };
        Some(Key { text, root, segments })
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
pub fn dotted_path(mut text: &str) -> Option<Vec<Value>> {
    let mut segments = Vec::new();
    loop {
        let (name, index, rest) = segment(text)?;
        segments.push(index.map_or_else(|| name.into(), Value::Int));
        if rest.is_empty() {
            return Some(segments);
        }
        text = rest.strip_prefix('.')?;
    }
}

/// The first segment of `text`, its value if it is an index, and what follows it.
fn segment(text: &str) -> Option<(&str, Option<i64>, &str)> {
    let trimmed = text.trim_ascii_start();
    if let Some(quote @ ('"' | '\'')) = trimmed.chars().next() {
        let (name, rest) = trimmed[1..].split_once(quote)?;
        return (!name.is_empty()).then_some((name, None, rest.trim_ascii_start()));
    }
    let (name, rest) = text.split_at(text.find(['.', '"', '\'']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (name.trim_ascii(), name.trim_ascii().parse().ok(), rest))
}
