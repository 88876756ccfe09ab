//! When two values are the same to an agent, and how a difference is shown.

use bunraku_model::catalog::{Resource, is_relationship};
use bunraku_model::mask::{Mask, is_sensitive, tagged};
use bunraku_model::{Name, Value, name};
use bunraku_primitives::with_stack;
use bunraku_project::values::from_plain;

use crate::Detail;
use crate::report::Edit;

/// Visits a value, or the elements of nested arrays, unless they are `undef`.
pub(crate) fn each_flat<'a>(value: &'a Value, visit: &mut impl FnMut(&'a Value)) {
    bunraku_model::value::for_each_leaf(value.items(), |leaf| {
        if !leaf.is_undef() {
            visit(leaf);
        }
    });
}

/// A value as the wire format has it. That of a stored catalog is so already, and stays as it is.
pub(super) fn plain(value: &Value) -> Value {
    with_stack(|| match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Hash(entries) if entries.keys().all(|key| key.as_str().is_some()) => {
            entries.iter().map(|(key, item)| (key.clone(), plain(item))).collect()
        }
        _ => value.to_rich_data().unwrap_or_else(|_| value.to_string().into()),
    })
}

/// The elements of nested arrays, sorted and each once. There is no empty set.
pub(super) fn as_set(value: &Value) -> Option<Value> {
    let mut items = Vec::new();
    each_flat(value, &mut |item| items.push(item.clone()));
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    items.dedup();
    (!items.is_empty()).then(|| items.into())
}

/// An attribute as the wire format has it, with a relationship or `tag` as a set.
pub(super) fn plain_value(resource: &Resource, name: Name) -> Option<Value> {
    let mut value = resource.parameter(&name).filter(|value| !value.is_undef())?.clone();
    if is_relationship(&name) || name == name!("tag") {
        value = as_set(&value)?;
    }
    if resource.sensitive_parameters.contains(&name) {
        value = value.into_sensitive();
    }
    Some(plain(&value))
}

/// Unlike `==`, this minds the order of a hash, which a provider or a deferred template can follow.
pub(super) fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(old), Value::String(new)) => old == new || differ_in_addresses(old, new),
        (Value::Array(old), Value::Array(new)) => with_stack(|| {
            old.len() == new.len() && old.iter().zip(new.iter()).all(|(a, b)| is_same(a, b))
        }),
        (Value::Hash(old), Value::Hash(new)) => with_stack(|| {
            let mut entries = old.iter().zip(new.iter());
            old.len() == new.len() && entries.all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
        }),
        (Value::Sensitive(old), Value::Sensitive(new)) => with_stack(|| is_same(old, new)),
        (Value::Object(_), Value::Object(_)) => is_same(&plain(old), &plain(new)),
        _ => old == new,
    }
}

/// Whether two texts differ only where Ruby has printed an object, as in `#<Proc:0x00007f...>`.
/// On a server that changes with every compile.
fn differ_in_addresses(old: &str, new: &str) -> bool {
    const DIGITS: usize = 16;
    let (mut olds, mut news) = (old.split(":0x"), new.split(":0x"));
    let mut before = olds.next().filter(|first| news.next() == Some(first));
    let is_address = |part: &str| {
        part.get(..DIGITS).is_some_and(|digits| digits.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    let is_name = |char: char| char.is_alphanumeric() || matches!(char, '_' | ':');
    old.len() == new.len()
        && before.is_some()
        && olds.all(|old| {
            let lead = before.replace(old).unwrap_or_default().trim_end_matches(is_name);
            news.next().is_some_and(|new| {
                let is_object = lead.ends_with("#<") && is_address(old) && is_address(new);
                old == new || is_object && old[DIGITS..] == new[DIGITS..]
            })
        })
}

/// How two plain values differ. A side on which the attribute is not set has none.
pub(super) fn detail(sides: [Option<Value>; 2], mask: &Mask, has_unknown_secrets: bool) -> Detail {
    let present = || sides.iter().flatten();
    if present().any(is_sensitive)
        || has_unknown_secrets && present().any(|value| mask.finds_secret_in(value))
    {
        return Detail::Sensitive;
    }
    let is_binary = |value: &Value| {
        matches!(value, Value::RawString(_))
            || tagged(value, "Binary").is_some()
            || value.as_str().is_some_and(|text| text.contains('\0'))
    };
    if present().any(is_binary) {
        return Detail::Binary;
    }
    match sides.each_ref().map(|side| side.as_ref().map_or(Some(""), Value::as_str)) {
        [Some(old), Some(new)] if old.contains('\n') || new.contains('\n') => {
            Detail::Lines(Edit::new([old, new].map(str::to_owned)).show(mask))
        }
        _ => {
            let [old, new] = sides.map(|side| mask.apply_to_value(&side.unwrap_or_default()));
            match is_same(&old, &new) {
                true => Detail::Sensitive,
                false => Detail::Values(from_plain(&old), from_plain(&new)),
            }
        }
    }
}

/// How two short texts differ, each shown whole.
pub(crate) fn text_detail(sides: [Option<&str>; 2], mask: &Mask) -> Detail {
    detail(sides.map(|side| side.map(Value::from)), mask, false)
}
