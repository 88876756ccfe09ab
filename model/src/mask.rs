//! Keeping secrets out of reports and messages.

use std::ops::Range;

use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;

use crate::Value;
use crate::catalog::Catalog;

const MASKED: &str = "[masked]";
/// A shorter secret is masked only as a whole word, or it would garble all text.
const SHORTEST_FRAGMENT: usize = 4;
/// A part of a secret that is this long is taken for a secret itself: a line of one that a
/// template indents, or the start of one that a message cuts short.
const TELLING_LENGTH: usize = 12;
/// How Hiera's stand-in for an encrypted value starts.
const PLACEHOLDER: &str = "placeholder-";

/// The texts that a report must not show.
#[derive(Clone, Debug, Default)]
pub struct Mask<'a> {
    secrets: FxHashSet<String>,
    outer: Option<&'a Mask<'a>>,
}

impl<'a> Mask<'a> {
    /// A mask that also covers what another does, such as a node's within a fleet's.
    pub fn within(outer: Option<&'a Mask<'a>>) -> Mask<'a> {
        Mask { secrets: FxHashSet::default(), outer }
    }

    /// Adds a secret.
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.is_empty() || self.secrets.contains(secret) {
            return;
        }
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= TELLING_LENGTH);
        self.secrets.extend(lines.map(str::to_owned));
        // The forms that a secret takes between quotes.
        let escaped = secret.replace('\\', "\\\\");
        let double = escaped.replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
        let single = [escaped.replace('\'', "\\'"), secret.replace('\'', "''")];
        self.secrets.extend(single.into_iter().chain([double, secret.to_owned()]));
    }

    /// Adds each string and number in a value, but not the keys of its hashes.
    pub fn add_values(&mut self, value: &Value) {
        with_stack(|| match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_values(item)),
            Value::Hash(entries) => {
                let data = entries.iter().filter(|(key, _)| key.as_str() != Some("__ptype"));
                data.for_each(|(_, item)| self.add_values(item));
            }
            Value::Sensitive(inner) => self.add_values(inner),
            Value::String(text) => self.add(text),
            Value::Int(_) | Value::BigInt(_) | Value::Float(_) => self.add(&value.to_string()),
            _ => {}
        });
    }

    /// Adds the `Sensitive` values of a catalog, which code may also have put elsewhere unwrapped.
    pub fn add_sensitive_values(&mut self, catalog: &Catalog) {
        for resource in &catalog.resources {
            for (name, value) in &resource.parameters {
                match resource.sensitive_parameters.contains(name) {
                    true => self.add_values(value),
                    false => self.add_nested(value),
                }
            }
        }
    }

    fn add_nested(&mut self, value: &Value) {
        match value {
            _ if is_sensitive(value) => self.add_values(value),
            Value::Array(items) => {
                with_stack(|| items.iter().for_each(|item| self.add_nested(item)))
            }
            Value::Hash(entries) => {
                let parts = entries.iter().flat_map(|(key, item)| [key, item]);
                with_stack(|| parts.for_each(|part| self.add_nested(part)));
            }
            Value::Object(_) => self.add_nested(&value.to_rich_data().unwrap_or_default()),
            _ => {}
        }
    }

    /// The text with each secret replaced by a marker. It keeps its number of lines.
    pub fn apply(&self, text: &str) -> String {
        self.cover(text, usize::MAX)
    }

    /// Masks a message, which may quote only the start of a long value.
    pub fn apply_to_message(&self, message: &str) -> String {
        self.cover(message, TELLING_LENGTH)
    }

    /// Masks plain data.
    pub fn apply_to_value(&self, value: &Value) -> Value {
        with_stack(|| match value {
            _ if is_sensitive(value) => "[sensitive]".into(),
            _ if tagged(value, "Binary").is_some() => "[binary]".into(),
            Value::Array(items) => items.iter().map(|item| self.apply_to_value(item)).collect(),
            Value::Hash(entries) => (entries.iter())
                .map(|(key, item)| (self.apply_to_value(key), self.apply_to_value(item)))
                .collect(),
            Value::String(text) => self.apply(text).into(),
            Value::Undef | Value::Bool(_) => value.clone(),
            _ if self.find(&value.to_string(), usize::MAX).is_empty() => value.clone(),
            _ => MASKED.into(),
        })
    }

    /// Whether plain data holds a secret, or a stand-in for one.
    pub fn finds_secret_in(&self, value: &Value) -> bool {
        self.apply_to_value(value) != *value || value.to_string().contains(PLACEHOLDER)
    }

    fn cover(&self, text: &str, telling_length: usize) -> String {
        let mut found = self.find(text, telling_length);
        found.sort_unstable_by_key(|range| range.start);
        let (mut result, mut done) = (String::new(), 0);
        for range in found {
            if range.end <= done {
                continue;
            }
            if range.start >= done {
                result.extend([&text[done..range.start], MASKED]);
            }
            let newlines = text[range.start.max(done)..range.end].matches('\n');
            result.extend(newlines.flat_map(|newline| [newline, MASKED]));
            done = range.end;
        }
        result + &text[done..]
    }

    /// Where the text has a secret, or at least the first `telling_length` bytes of one.
    fn find(&self, text: &str, telling_length: usize) -> Vec<Range<usize>> {
        let mut found =
            self.outer.map(|outer| outer.find(text, telling_length)).unwrap_or_default();
        for secret in &self.secrets {
            let start = &secret[..secret.floor_char_boundary(telling_length)];
            for at in memchr::memmem::find_iter(text.as_bytes(), start) {
                let same = text[at..].chars().zip(secret.chars()).take_while(|(a, b)| a == b);
                let end = at + same.map(|(char, _)| char.len_utf8()).sum::<usize>();
                let is_in_word = text[..at].ends_with(char::is_alphanumeric)
                    || text[end..].starts_with(char::is_alphanumeric);
                if secret.len() >= SHORTEST_FRAGMENT || !is_in_word {
                    found.push(at..end);
                }
            }
        }
        found
    }
}

/// The content of a value that the wire format tags with this type.
pub fn tagged<'a>(value: &'a Value, type_name: &str) -> Option<&'a Value> {
    let entries = value.as_hash()?;
    entries
        .get("__pvalue")
        .filter(|_| entries.get("__ptype").and_then(Value::as_str) == Some(type_name))
}

/// Whether a value is `Sensitive`, as itself or in the wire format.
pub fn is_sensitive(value: &Value) -> bool {
    matches!(value, Value::Sensitive(_)) || tagged(value, "Sensitive").is_some()
}
