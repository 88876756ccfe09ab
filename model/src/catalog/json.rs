//! Puppet's wire format.
//!
//! A catalog is mostly strings, and writing them is a good part of a compile, so this writes
//! straight to a buffer.

use std::collections::hash_map::Entry;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Catalog, Resource, Tags};
use crate::Value;

impl Catalog {
    /// Appends the catalog as one line of JSON, in Puppet's wire format.
    ///
    /// `version` and `catalog_uuid` derive from the content, so the same catalog gives the same
    /// bytes.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(b"{\"tags\":");
        write_strings(out, &self.tags);
        out.extend_from_slice(b",\"name\":");
        write_string(out, &self.name);
        out.extend_from_slice(b",\"code_id\":null,\"catalog_format\":2,\"environment\":");
        write_string(out, &self.environment);
        out.extend_from_slice(b",\"resources\":");
        let mut written = Written::default();
        write_list(out, *b"[]", &self.resources, |out, resource| {
            write_resource(out, resource, &mut written)
        });
        out.extend_from_slice(b",\"edges\":");
        write_list(out, *b"[]", &self.edges, |out, edge| {
            out.extend_from_slice(b"{\"source\":");
            write_reference(out, &written.names[edge.source]);
            out.extend_from_slice(b",\"target\":");
            write_reference(out, &written.names[edge.target]);
            out.push(b'}');
        });
        out.extend_from_slice(b",\"classes\":");
        write_strings(out, &self.classes);

        let digest = xxhash_rust::xxh3::xxh3_128(&out[start..]);
        let hex = format!("{digest:032x}");
        let uuid = format!(
            "{}-{}-8{}-8{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[13..16],
            &hex[17..20],
            &hex[20..]
        );
        // Writing to a vector cannot fail.
        let _ = write!(out, ",\"version\":{},\"catalog_uuid\":\"{uuid}\"}}", digest as u32 >> 1);
    }
}

/// Where the buffer already holds text that will be needed again. Copying beats escaping.
#[derive(Default)]
struct Written {
    /// Shared tags and file names, by their address.
    shared: FxHashMap<usize, Range<usize>>,
    /// The type and the title of each resource.
    names: Vec<[Range<usize>; 2]>,
}

impl Written {
    fn once<T: ?Sized>(
        &mut self,
        out: &mut Vec<u8>,
        item: &Arc<T>,
        write: impl FnOnce(&mut Vec<u8>, &T),
    ) {
        match self.shared.entry(Arc::as_ptr(item).addr()) {
            Entry::Occupied(earlier) => out.extend_from_within(earlier.get().clone()),
            Entry::Vacant(first) => drop(first.insert(measured(out, |out| write(out, item)))),
        }
    }
}

/// The part of the buffer that `write` fills.
fn measured(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
    let start = out.len();
    write(out);
    start..out.len()
}

fn write_tags(out: &mut Vec<u8>, tags: &Tags, written: &mut Written) {
    out.push(b'[');
    write_items(out, &tags.own, |out, tag| write_string(out, tag));
    if let Some(shared) = tags.shared.as_ref().filter(|shared| !shared.is_empty()) {
        if !tags.own.is_empty() {
            out.push(b',');
        }
        written.once(out, shared, |out, tags| {
            write_items(out, tags, |out, tag| write_string(out, tag))
        });
    }
    out.push(b']');
}

fn write_resource(out: &mut Vec<u8>, resource: &Resource, written: &mut Written) {
    out.extend_from_slice(b"{\"type\":\"");
    let type_name = measured(out, |out| write_escaped(out, &resource.type_name));
    out.extend_from_slice(b"\",\"title\":\"");
    written.names.push([type_name, measured(out, |out| write_escaped(out, &resource.title))]);
    out.extend_from_slice(b"\",\"tags\":");
    write_tags(out, &resource.tags, written);
    if let Some(file) = &resource.file {
        out.extend_from_slice(b",\"file\":");
        written.once(out, file, write_string);
    }
    if let Some(line) = resource.line {
        out.extend_from_slice(b",\"line\":");
        out.extend_from_slice(itoa::Buffer::new().format(line).as_bytes());
    }
    out.extend_from_slice(if resource.exported {
        b",\"exported\":true"
    } else {
        b",\"exported\":false"
    });
    out.extend_from_slice(b",\"kind\":\"");
    out.extend_from_slice(resource.kind.as_str().as_bytes());
    out.push(b'"');
    if !resource.parameters.is_empty() {
        out.extend_from_slice(b",\"parameters\":");
        write_list(out, *b"{}", &resource.parameters, |out, (name, value)| {
            write_key(out, name);
            write_value(out, value);
        });
    }
    if !resource.sensitive_parameters.is_empty() {
        out.extend_from_slice(b",\"sensitive_parameters\":");
        write_list(out, *b"[]", &resource.sensitive_parameters, |out, name| {
            write_string(out, name)
        });
    }
    out.push(b'}');
}

fn write_reference(out: &mut Vec<u8>, [type_name, title]: &[Range<usize>; 2]) {
    out.push(b'"');
    out.extend_from_within(type_name.clone());
    out.push(b'[');
    out.extend_from_within(title.clone());
    out.extend_from_slice(b"]\"");
}

/// Appends one value as JSON, as a catalog holds it.
pub fn write_value(out: &mut Vec<u8>, value: &Value) {
    write_data(out, value, false);
}

/// `is_converted` says that the value is rich data already, so that its `__ptype` keys are meant.
fn write_data(out: &mut Vec<u8>, value: &Value, is_converted: bool) {
    match value.contents() {
        Value::Undef => out.extend_from_slice(b"null"),
        Value::Bool(true) => out.extend_from_slice(b"true"),
        Value::Bool(false) => out.extend_from_slice(b"false"),
        Value::Int(number) => out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes()),
        Value::String(text) => write_string(out, text),
        Value::Float(number) if number.is_finite() => {
            out.extend_from_slice(value.to_string().as_bytes())
        }
        Value::BigInt(_) => out.extend_from_slice(value.to_string().as_bytes()),
        Value::Array(items) => with_stack(|| {
            write_list(out, *b"[]", items.iter(), |out, item| write_data(out, item, is_converted));
        }),
        Value::Hash(entries) if is_converted || Value::has_plain_keys(entries) => {
            with_stack(|| {
                write_list(out, *b"{}", entries.iter(), |out, (key, value)| {
                    write_key(out, key.as_str().unwrap_or_default());
                    write_data(out, value, is_converted);
                });
            })
        }
        // A compile refuses what has no such form, so only a catalog made by hand can lack one.
        rich => match rich.to_rich_data() {
            Ok(data) if !is_converted => write_data(out, &data, true),
            _ => write_string(out, &rich.to_string()),
        },
    }
}

fn write_key(out: &mut Vec<u8>, key: &str) {
    write_string(out, key);
    out.push(b':');
}

fn write_list<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    write_item: impl FnMut(&mut Vec<u8>, T),
) {
    out.push(open);
    write_items(out, items, write_item);
    out.push(close);
}

fn write_items<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut Vec<u8>, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write_item(out, item);
    }
}

fn write_strings<'a>(out: &mut Vec<u8>, texts: impl IntoIterator<Item = &'a SmolStr>) {
    write_list(out, *b"[]", texts, |out, text| write_string(out, text));
}

#[inline]
fn write_string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    write_escaped(out, text);
    out.push(b'"');
}

#[inline]
fn write_escaped(out: &mut Vec<u8>, text: &str) {
    match first_to_escape(text.as_bytes()) {
        None => out.extend_from_slice(text.as_bytes()),
        Some(_) => write_with_escapes(out, text.as_bytes()),
    }
}

#[inline(never)]
fn write_with_escapes(out: &mut Vec<u8>, mut rest: &[u8]) {
    while let Some(at) = first_to_escape(rest) {
        out.extend_from_slice(&rest[..at]);
        match rest[at] {
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\t' => out.extend_from_slice(b"\\t"),
            b'\r' => out.extend_from_slice(b"\\r"),
            byte @ (b'"' | b'\\') => out.extend_from_slice(&[b'\\', byte]),
            byte => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
        }
        rest = &rest[at + 1..];
    }
    out.extend_from_slice(rest);
}

/// Finds the first quote, backslash or control character, looking at eight bytes at a time.
#[inline]
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let in_word = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let found =
            below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
        (found != 0).then(|| found.trailing_zeros() as usize / 8)
    };
    let Some(last) = bytes.last_chunk() else {
        // Two halves that may overlap rule out most short texts with no loop.
        let halves = bytes.first_chunk::<4>().zip(bytes.last_chunk::<4>());
        if halves.is_some_and(|(&[a, b, c, d], &[e, f, g, h])| {
            in_word(&[a, b, c, d, e, f, g, h]).is_none()
        }) {
            return None;
        }
        return bytes.iter().position(|&byte| byte < 0x20 || byte == b'"' || byte == b'\\');
    };
    let words = bytes.as_chunks().0;
    let found = words.iter().enumerate().find_map(|(index, word)| Some(index * 8 + in_word(word)?));
    found.or_else(|| Some(bytes.len() - 8 + in_word(last)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resources_that_share_tags_and_a_file_each_get_them_whole() {
        let (container, file) =
            (Arc::from(["class".into(), "c".into()]), Arc::<str>::from("/a\"b.pp"));
        let resource = |title: &str| {
            let mut tags = Tags::default();
            tags.add(&title.into());
            tags.inherit(&container);
            Resource {
                type_name: "Notify".into(),
                title: title.into(),
                tags,
                file: Some(Arc::clone(&file)),
                line: None,
                exported: false,
                kind: crate::catalog::Kind::Unknown,
                parameters: Vec::new(),
                sensitive_parameters: Vec::new(),
            }
        };
        let mut out = Vec::new();
        Catalog { resources: ["a", "b", "c"].map(resource).into(), ..Catalog::default() }
            .write_json(&mut out);
        let json = String::from_utf8(out).unwrap();
        for tags in [r#"["a","class","c"]"#, r#"["b","class","c"]"#, r#"["class","c"]"#] {
            assert!(json.contains(&format!(r#""tags":{tags},"file":"/a\"b.pp","#)), "{json}");
        }
    }

    #[test]
    fn escapes_at_every_offset() {
        for (special, escaped) in
            [("\"", "\\\""), ("\\", "\\\\"), ("\n", "\\n"), ("\u{1f}", "\\u001f"), ("é", "é")]
        {
            for (before, after) in
                (0..20).flat_map(|before| (0..10).map(move |after| (before, after)))
            {
                let (before, after) = ("x".repeat(before), " ".repeat(after));
                let mut out = Vec::new();
                write_string(&mut out, &format!("{before}{special}{after}"));
                assert_eq!(
                    String::from_utf8(out).unwrap(),
                    format!("\"{before}{escaped}{after}\"")
                );
            }
        }
    }
}
