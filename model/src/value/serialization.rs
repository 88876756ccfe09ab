//! Values and types for `serde`: values as a catalog holds them, and types as text.

use std::fmt;

use bunraku_primitives::with_stack;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{Map, Value};
use crate::Type;
use crate::types::Builtins;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Data(&self.to_rich_data().map_err(ser::Error::custom)?).serialize(serializer)
    }
}

/// A value that is plain data.
struct Data<'a>(&'a Value);

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_stack(|| match self.0 {
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::BigInt(number) => {
                serializer.serialize_i128(i128::try_from(&**number).map_err(ser::Error::custom)?)
            }
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::String(text) => serializer.serialize_str(text),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Data)),
            Value::Hash(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (Data(key), Data(value))))
            }
            _ => serializer.serialize_unit(),
        })
    }
}

/// Instances of types that are not built in cannot be read back.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        Value::from_rich_data(&Parsed::deserialize(deserializer)?.0, &Builtins)
            .map_err(de::Error::custom)
    }
}

/// Plain data that has been read.
struct Parsed(Value);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Parsed, D::Error> {
        with_stack(|| deserializer.deserialize_any(DataVisitor)).map(Parsed)
    }
}

struct DataVisitor;

macro_rules! scalars {
    ($($method:ident $scalar:ty)*) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Puppet value")
    }

    scalars!(visit_bool bool visit_i64 i64 visit_u64 u64);
    scalars!(visit_i128 i128 visit_f64 f64 visit_str &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Undef)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .map(|item| item.map(|Parsed(item)| item))
            .collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Map::default();
        while let Some((Parsed(key), Parsed(value))) = access.next_entry()? {
            entries.insert(key, value);
        }
        Ok(entries.into())
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.brief())
    }
}

/// A name that is not built in comes back as [`Kind::Unresolved`](crate::types::Kind::Unresolved).
impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        Type::parse(&String::deserialize(deserializer)?, &Builtins).map_err(de::Error::custom)
    }
}
