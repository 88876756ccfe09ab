//! Values as JSON and as text.

use bunraku_model::Value;
use serde_json::Value as Json;

pub use crate::nodes::from_flag;

/// A value as the wire format has it, but with each `Sensitive` one redacted.
pub fn to_json(value: &Value) -> Json {
    value.to_rich_data().map_or_else(|_| value.to_string().into(), |plain| from_plain(&plain))
}

/// A value that is plain data already, as those of a report are.
pub fn from_plain(value: &Value) -> Json {
    bunraku_primitives::with_stack(|| match value {
        Value::Undef => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) if number.is_finite() => (*number).into(),
        Value::Array(items) => items.iter().map(from_plain).collect(),
        Value::Hash(entries) if entries.get("__ptype") == Some(&"Sensitive".into()) => {
            "Sensitive [value redacted]".into()
        }
        Value::Hash(entries) => {
            entries.iter().map(|(key, item)| (key.to_string(), from_plain(item))).collect()
        }
        _ => value.to_string().into(),
    })
}

/// A value in Puppet's notation, with strings in quotes.
pub fn to_text(value: &Value) -> String {
    value.format(&"%p".into()).as_ref().unwrap_or(value).to_string()
}
