//! What becomes of values that pass through the attributes of a resource.

use std::convert::Infallible;
use std::sync::Arc;

use bunraku_model::catalog::Tags;
use bunraku_model::types::Kind;
use bunraku_model::value::{Collection, PlainSize, Tracking, map_leaves};
use bunraku_model::{Diagnostic, Name, Result, Source, Type, Value, bail, error, name};
use bunraku_primitives::{allowance, with_stack};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::class_title;
use crate::frames::CodeSpan;
use crate::limits;
use crate::limits::{MAX_CATALOG_BYTES, MAX_CATALOG_VALUES};

/// The type and title that a reference names. The title of a bare type is empty.
pub(crate) fn reference_parts(reference: &Type) -> Option<(Name, &str)> {
    if let Some(class) = reference.as_class() {
        return Some((name!("Class"), class.as_str()));
    }
    let (type_name, title) = reference.as_resource()?;
    Some((type_name, title.map_or("", SmolStr::as_str)))
}

/// A reference as a catalog writes it: `File[/etc]`, `Class[Apache::Mod]`.
pub(crate) fn reference_text(type_name: Name, title: &str) -> SmolStr {
    let class = (type_name == name!("Class")).then(|| class_title(title));
    let parts = [&type_name, "[", class.as_deref().unwrap_or(title), "]"];
    let mut text = SmallVec::<[u8; 128]>::new();
    parts.into_iter().for_each(|part| text.extend_from_slice(part.as_bytes()));
    str::from_utf8(&text).unwrap_or_default().into()
}

#[cold]
pub(super) fn iterator_refused(site: Option<CodeSpan>) -> Diagnostic {
    let mut error = error!(TypeMismatch, "an attribute cannot hold an Iterator")
        .hint("make it an array with `Array(…)`");
    error.place = site.map(CodeSpan::place);
    error
}

/// Refuses what Puppet cannot make the value of an attribute, at any depth.
#[inline]
pub(crate) fn check_attribute(value: &Value) -> Result<()> {
    match value {
        Value::Type(ty) => match ty.kind() {
            Kind::Class(None) | Kind::Resource { type_name: None, .. } | Kind::CatalogEntry => {
                bail!(BadValue, "an attribute cannot hold a bare {ty}, which names no resource")
            }
            Kind::Resource { type_name: Some(name), .. } if *name == name!("Component") => {
                Err(component_refused())
            }
            _ => Ok(()),
        },
        Value::Array(_) | Value::Hash(_) if value.plain_size().is_none() => check_parts(value),
        _ => Ok(()),
    }
}

fn check_parts(value: &Value) -> Result<()> {
    let check = |part: &Value| match part {
        Value::Array(_) | Value::Hash(_) => with_stack(|| check_parts(part)),
        _ => check_attribute(part),
    };
    match value.as_hash() {
        Some(entries) => entries.iter().try_for_each(|(key, item)| check(key).and(check(item))),
        None => value.items().iter().try_for_each(check),
    }
}

#[cold]
pub(crate) fn component_refused() -> Diagnostic {
    error!(Unsupported, "'component' is an internal type, which Puppet turns into another")
        .hint("use a class or a defined type")
}

/// A value as code reads it back from an attribute. References then print as in a catalog.
#[inline]
pub(crate) fn as_attribute(value: &Value) -> Value {
    with_attribute_references(value).unwrap_or_else(|| value.clone())
}

/// [`as_attribute`], unless that changes nothing.
#[inline]
fn with_attribute_references(value: &Value) -> Option<Value> {
    if value.plain_size().is_some() {
        return None;
    }
    let Ok(changed) = map_leaves(value, &mut |leaf| match leaf {
        Value::Type(reference)
            if !reference.is_attribute() && reference_parts(reference).is_some() =>
        {
            Ok(Some(Value::Type(reference.as_attribute())))
        }
        _ => Ok::<_, Infallible>(None),
    });
    changed
}

/// [`as_attribute`] for a value that Puppet copies, as it does when code sets an attribute.
#[inline]
pub(crate) fn into_attribute(value: Value) -> Value {
    with_attribute_references(&value).unwrap_or(value).apart()
}

/// What an attribute holds when code sets it to `value`.
#[inline]
pub(super) fn for_attribute(value: Value) -> Value {
    if Tracking::is_on() { into_attribute(value) } else { value }
}

/// So much text cannot grow past the limit when it is written, which spares real catalogs a scan.
const UNSCANNED_BYTES: usize = MAX_CATALOG_BYTES / 32;

/// Turns attributes into what a catalog holds, and keeps count of its size.
#[derive(Default)]
pub(super) struct Converter {
    values: usize,
    bytes: usize,
    /// The address and the bytes of the shared tags that were counted last.
    last_tags: (usize, usize),
    /// Whether a string that is not UTF-8 has passed.
    pub(crate) has_raw_text: bool,
    /// The catalog's own copy of each file's name, so that no count is shared with other threads.
    files: FxHashMap<*const Source, Option<Arc<str>>>,
}

impl Converter {
    /// The name of the file that holds `site`.
    pub(super) fn file(&mut self, site: CodeSpan) -> Option<Arc<str>> {
        let copy = || site.source.path().map(|path| Arc::from(&**path));
        self.files.entry(Arc::as_ptr(site.source)).or_insert_with(copy).clone()
    }

    /// Replaces references by their text. An array that holds any is flattened.
    #[inline]
    pub(super) fn convert(&mut self, mut value: Value, site: Option<CodeSpan>) -> Result<Value> {
        let is_collection = |value: &Value| matches!(value, Value::Array(_) | Value::Hash(_));
        if !is_collection(&value) {
            return Ok(self.leaf(&value, site)?.unwrap_or(value));
        }
        if let Some(PlainSize { values, bytes }) = value.plain_size()
            && self.bytes.saturating_add(bytes) <= UNSCANNED_BYTES
            && self.values.saturating_add(values) <= MAX_CATALOG_VALUES
        {
            self.values += values;
            self.bytes += bytes;
            return Ok(value);
        }
        // A list of references is the commonest collection, and mostly has no other holder.
        if let Value::Array(items) = &mut value
            && let Some(items) =
                Collection::get_mut(items).filter(|items| !items.iter().any(is_collection))
        {
            for item in items {
                if let Some(text) = self.leaf(item, site)? {
                    *item = text;
                }
            }
            return Ok(value);
        }
        let Some(changed) = map_leaves(&value, &mut |leaf| self.leaf(leaf, site))? else {
            return Ok(value);
        };
        let is_nested = value
            .as_array()
            .is_some_and(|items| items.iter().any(|item| item.as_array().is_some()));
        if is_nested
            && super::leaves(&value)?
                .iter()
                .any(|leaf| leaf.as_type().and_then(reference_parts).is_some())
        {
            return super::leaves(&changed).map(Value::from);
        }
        Ok(changed)
    }

    /// Counts a value, unless that takes the catalog past a limit.
    #[inline]
    pub(super) fn count(&mut self, leaf: &Value) -> Result<()> {
        self.values += 1;
        if self.values > MAX_CATALOG_VALUES {
            return Err(limits::exceeded(MAX_CATALOG_VALUES, "values in one catalog"));
        }
        leaf.as_bytes().map_or(Ok(()), |text| self.count_text(text))
    }

    /// Counts the tags of a resource, which are shared here and written out for each.
    pub(super) fn count_tags(&mut self, tags: &Tags) -> Result<()> {
        const QUOTES_AND_COMMA: usize = 3;
        let length = |tag: &SmolStr| tag.len() + QUOTES_AND_COMMA;
        let shared = tags.shared();
        if self.last_tags.0 != shared.as_ptr().addr() {
            self.last_tags = (shared.as_ptr().addr(), shared.iter().map(length).sum());
        }
        let own: usize = tags.iter().take(tags.own_count()).map(length).sum();
        self.count_bytes(own + self.last_tags.1)
    }

    /// Counts a text as long as it will be written, where a control character takes six bytes.
    #[inline]
    pub(super) fn count_text(&mut self, text: &[u8]) -> Result<()> {
        if self.bytes + text.len() > UNSCANNED_BYTES {
            allowance::spend(text.len());
            let is_coded = |byte: &&u8| **byte < b' ' && !matches!(byte, b'\n' | b'\t' | b'\r');
            self.bytes += 5 * text.iter().filter(is_coded).count();
        }
        self.count_bytes(text.len())
    }

    #[inline]
    fn count_bytes(&mut self, count: usize) -> Result<()> {
        self.bytes += count;
        if self.bytes > MAX_CATALOG_BYTES {
            return Err(limits::exceeded(MAX_CATALOG_BYTES, "bytes of text in one catalog"));
        }
        Ok(())
    }

    #[inline]
    fn leaf(&mut self, leaf: &Value, site: Option<CodeSpan>) -> Result<Option<Value>> {
        self.count(leaf)?;
        self.has_raw_text |= matches!(leaf, Value::RawString(_));
        match leaf {
            Value::Type(ty) if let Some((type_name, title)) = reference_parts(ty) => {
                self.count_text(title.as_bytes())?;
                Ok(Some(Value::String(reference_text(type_name, title))))
            }
            Value::Type(_) if !bunraku_model::Semantics::current().rich_catalog => Ok(None),
            Value::Type(_)
            | Value::Object(_)
            | Value::Binary(_)
            | Value::Regexp(_)
            | Value::Uri(_) => {
                map_leaves(&leaf.to_rich_data()?, &mut |part| self.count(part).map(|()| None))
                    .map(|_| None)
            }
            Value::Iterator(_) => Err(iterator_refused(site)),
            Value::BigInt(number) => Err(error!(
                Overflow,
                "{number} is too large for an attribute: integers have 64 bits"
            )),
            Value::Runtime(_) if !leaf.is_undef_symbol() => {
                Err(error!(TypeMismatch, "an attribute cannot hold a {}", leaf.type_name()))
            }
            Value::Sensitive(secret) => {
                map_leaves(secret, &mut |inner| self.leaf(inner, site)).map(|_| None)
            }
            _ => Ok(None),
        }
    }
}

/// A value as a catalog would hold it.
pub(crate) fn as_written(value: Value) -> Result<Value> {
    Converter::default().convert(value, None)
}
