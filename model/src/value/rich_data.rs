//! The form that values have in a catalog: plain data, with `__ptype` hashes for all else.

use bunraku_primitives::with_stack;

use super::{Map, Value, regexp};
use crate::types::Resolver;
use crate::{Result, Type, bail};

const TYPE_KEY: &str = "__ptype";
const VALUE_KEY: &str = "__pvalue";

/// A hash that stands for an instance of the type with this name.
pub(crate) fn tagged(type_name: &str, entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    std::iter::once((TYPE_KEY.into(), type_name.into())).chain(entries).collect()
}

impl Value {
    /// Whether a hash with these entries is written as it is: all keys are strings, and none is
    /// `__ptype`.
    pub(crate) fn has_plain_keys(entries: &Map) -> bool {
        entries.keys().all(|key| key.as_str().is_some_and(|key| key != TYPE_KEY))
    }

    /// This value as JSON can hold it: only `undef`, booleans, numbers, UTF-8 strings, arrays, and
    /// hashes with strings as keys. A reference that [is an attribute](Type::is_attribute) becomes
    /// its text.
    pub fn to_rich_data(&self) -> Result<Value> {
        let wrap = |type_name, content: Value| tagged(type_name, [(VALUE_KEY.into(), content)]);
        let entries = |entries: &Map| {
            entries
                .iter()
                .map(|(key, value)| Ok((key.clone(), value.to_rich_data()?)))
                .collect::<Result<Map>>()
        };
        with_stack(|| {
            Ok(match self {
                Value::Undef
                | Value::Bool(_)
                | Value::Int(_)
                | Value::BigInt(_)
                | Value::Float(_)
                | Value::String(_) => self.clone(),
                Value::Default => tagged("Default", []),
                Value::Array(items) => {
                    items.iter().map(Value::to_rich_data).collect::<Result<_>>()?
                }
                Value::Hash(hash) if Value::has_plain_keys(hash) => entries(hash)?.into(),
                Value::Hash(hash) => {
                    let flat: Vec<_> = hash
                        .iter()
                        .flat_map(|(key, value)| [key, value])
                        .map(Value::to_rich_data)
                        .collect::<Result<_>>()?;
                    let keys = flat.iter().step_by(2);
                    // References as keys have become strings by now.
                    match hash.keys().zip(keys).all(|(key, data)| {
                        data.as_str().is_some() && key.as_str() != Some(TYPE_KEY)
                    }) {
                        true => super::collections::from_flat(&flat)?.into(),
                        false => wrap("Hash", flat.into()),
                    }
                }
                Value::Sensitive(secret) => wrap("Sensitive", secret.to_rich_data()?),
                Value::RawString(bytes) => Value::Binary(bytes.clone()).to_rich_data()?,
                Value::Regexp(regex) => wrap("Regexp", regexp::source(regex).into()),
                Value::Binary(_)
                | Value::Timestamp(_)
                | Value::Timespan(_)
                | Value::SemVer(_)
                | Value::SemVerRange(_)
                | Value::Uri(_) => wrap(self.type_name(), self.to_string().into()),
                Value::Object(object) => {
                    tagged(object.type_name(), entries(&object.stored_attributes())?)
                }
                Value::Type(ty) if ty.is_attribute() => self.to_string().into(),
                Value::Type(ty) => ty.to_rich_data()?,
                Value::Runtime(_) => self.to_string().into(),
                Value::Iterator(_) => bail!(BadValue, "an Iterator cannot be part of a catalog"),
            })
        })
    }

    /// Undoes [`Value::to_rich_data`]. Types stay in their data form.
    pub fn from_rich_data(data: &Value, resolver: &dyn Resolver) -> Result<Value> {
        let convert = |part: &Value| with_stack(|| Value::from_rich_data(part, resolver));
        let hash = match data {
            Value::Array(items) => return items.iter().map(convert).collect(),
            Value::Hash(hash) => hash,
            _ => return Ok(data.clone()),
        };
        let type_name =
            hash.get(TYPE_KEY).and_then(Value::as_str).filter(|name| !name.starts_with("Pcore::"));
        let entries =
            hash.iter().filter(|(key, _)| type_name.is_none() || key.as_str() != Some(TYPE_KEY));
        let mut entries = entries
            .map(|(key, value)| Ok((key.clone(), convert(value)?)))
            .collect::<Result<Map>>()?;
        let Some(type_name) = type_name else { return Ok(entries.into()) };
        match (type_name, entries.swap_remove(VALUE_KEY).unwrap_or_else(|| entries.into())) {
            ("Default", _) => Ok(Value::Default),
            (_, content) => match Type::parse(type_name, resolver)? {
                ty if ty == Type::SENSITIVE => Ok(content.into_sensitive()),
                ty => ty.construct(&[content], resolver, &|| super::Timestamp::new(None)),
            },
        }
    }
}
