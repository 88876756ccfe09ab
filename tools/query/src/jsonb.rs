//! JSON values as PostgreSQL compares and prints them.

use std::cmp::Ordering;

use bunraku_model::Value;
use bunraku_model::catalog::write_value;
use bunraku_primitives::with_stack;
use num_bigint::BigInt;
use smol_str::SmolStr;

/// The order of an object's keys: shorter ones first.
pub(crate) fn key_order(left: &str, right: &str) -> Ordering {
    (left.len(), left).cmp(&(right.len(), right))
}

/// An object of these entries, with its keys in that order.
pub(crate) fn object(mut entries: Vec<(SmolStr, Value)>) -> Value {
    entries.sort_by(|(left, _), (right, _)| key_order(left, right));
    entries.into_iter().map(|(key, value)| (Value::from(key), value)).collect()
}

/// The integer that a float equals, if any.
pub(crate) fn whole(number: f64) -> Option<Value> {
    (number.fract() == 0.0).then(|| number.to_string().parse::<BigInt>().ok().map(Value::from))?
}

/// One form for all values that are equal, as `1` and `1.0` are.
pub(crate) fn normal(value: &Value) -> Value {
    match value {
        Value::Float(number) => whole(*number).unwrap_or_else(|| value.clone()),
        Value::Array(items) => with_stack(|| items.iter().map(normal).collect()),
        Value::Hash(entries) => {
            with_stack(|| entries.iter().map(|(key, value)| (key.clone(), normal(value))).collect())
        }
        _ => value.clone(),
    }
}

/// The name of a value's JSON type.
pub(crate) fn type_of(value: &Value) -> &'static str {
    ["null", "string", "number", "boolean", "array", "object"][rank(value)]
}

fn rank(value: &Value) -> usize {
    match value {
        Value::String(_) => 1,
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => 2,
        Value::Bool(_) => 3,
        Value::Array(_) => 4,
        Value::Hash(_) => 5,
        _ => 0,
    }
}

/// Whether a value is neither an array nor an object.
pub(crate) fn is_scalar(value: &Value) -> bool {
    rank(value) < 4
}

/// Orders any two values: by type, then by size, then part by part.
pub(crate) fn compare(left: &Value, right: &Value) -> Ordering {
    // A lone scalar is kept as an array of one, so that an empty array comes before it.
    let is_empty = |value: &Value| value.as_array().is_some_and(<[_]>::is_empty);
    is_empty(right).cmp(&is_empty(left)).then_with(|| compare_parts(left, right))
}

fn compare_parts(left: &Value, right: &Value) -> Ordering {
    let first_difference = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
        let mut orders = pairs.map(|(left, right)| with_stack(|| compare_parts(left, right)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    match (left, right) {
        (Value::String(left), Value::String(right)) => left.cmp(right),
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        (Value::Array(left), Value::Array(right)) => (left.len().cmp(&right.len()))
            .then_with(|| first_difference(&mut left.iter().zip(right.iter()))),
        (Value::Hash(left), Value::Hash(right)) => left.len().cmp(&right.len()).then_with(|| {
            let entries = left.iter().zip(right.iter());
            first_difference(&mut entries.flat_map(|(a, b)| [(a.0, b.0), (a.1, b.1)]))
        }),
        _ => match (left.to_f64(), right.to_f64()) {
            (Some(left), Some(right)) => left.partial_cmp(&right).unwrap_or(Ordering::Equal),
            _ => rank(left).cmp(&rank(right)),
        },
    }
}

/// Whether `whole` has all the entries and elements of `part`, at any depth.
pub(crate) fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Array(whole), Value::Array(parts)) => {
            parts.iter().all(|part| whole.iter().any(|item| with_stack(|| contains(item, part))))
        }
        (Value::Hash(whole), Value::Hash(parts)) => parts.iter().all(|(key, part)| {
            whole.get(key).is_some_and(|value| with_stack(|| contains(value, part)))
        }),
        _ => compare_parts(whole, part).is_eq(),
    }
}

/// What a pattern is matched against: a string itself, and any other value but null as JSON.
pub(crate) fn text(value: &Value) -> Option<SmolStr> {
    match value {
        Value::Undef => None,
        Value::String(text) => Some(text.clone()),
        _ => {
            let mut out = Vec::new();
            write(&mut out, value);
            Some(String::from_utf8_lossy(&out).into())
        }
    }
}

fn write(out: &mut Vec<u8>, value: &Value) {
    let separator = |index| if index == 0 { &b""[..] } else { b", " };
    match value {
        Value::Float(number) if number.fract() == 0.0 => out.extend(format!("{number:.1}").bytes()),
        Value::Float(number) => out.extend(number.to_string().bytes()),
        Value::Array(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend(separator(index));
                with_stack(|| write(out, item));
            }
            out.push(b']');
        }
        Value::Hash(entries) => {
            out.push(b'{');
            for (index, (key, value)) in entries.iter().enumerate() {
                out.extend(separator(index));
                write_value(out, key);
                out.extend(b": ");
                with_stack(|| write(out, value));
            }
            out.push(b'}');
        }
        _ => write_value(out, value),
    }
}

/// JSON with no blanks and with keys in alphabetical order, which PuppetDB hashes and matches.
pub(crate) fn serialized(value: &Value) -> String {
    fn sorted(value: &Value) -> Value {
        with_stack(|| match value {
            Value::Array(items) => items.iter().map(sorted).collect(),
            Value::Hash(entries) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(key, _)| key.as_str());
                entries.into_iter().map(|(key, value)| (key.clone(), sorted(value))).collect()
            }
            _ => value.clone(),
        })
    }
    let mut out = Vec::new();
    write_value(&mut out, &sorted(value));
    String::from_utf8_lossy(&out).into_owned()
}
