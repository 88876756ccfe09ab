//! Values in dialects 0.16 and 3.2, where a number is a string until arithmetic reads it.

use std::cmp::Ordering;

use bunraku_model::catalog::Catalog;
use bunraku_model::program::BinaryOp;
use bunraku_model::value::{Collection, Text};
use bunraku_model::{Result, Semantics, Value, bail, error, name};
use bunraku_primitives::{number, with_stack};
use smol_str::{SmolStr, ToSmolStr};

use crate::resources::{leaves, reference_parts, reference_text};

pub(super) fn is_true(value: &Value) -> bool {
    value.is_truthy() && value.as_str() != Some("")
}

/// The number that a value is or spells. Only decimal numbers can have a sign.
fn number(value: &Value) -> Option<Value> {
    let Some(text) = value.as_str() else { return value.to_f64().map(|_| value.clone()) };
    if let Some((first, _)) = text.split_once('\n') {
        // One line that is a number is enough, and the value is then what the text starts with.
        text.split('\n').find_map(|line| number(&line.into()))?;
        return number(&first.into()).or_else(|| number::to_i(text, 10).to_i64().map(Value::Int));
    }
    let is_digits = |text: &str, radix| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] if is_digits(&text[2..], 16) => 16,
        [b'0', ..] if is_digits(text, 8) => 8,
        _ if is_digits(unsigned, 10) => 10,
        _ => {
            let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
            let is_float = [whole, fraction, exponent].iter().all(|part| is_digits(part, 10));
            return text.parse().ok().filter(|_| is_float).map(Value::Float);
        }
    };
    let integer = number::to_i(text, radix);
    Some(integer.to_i64().map_or_else(|| Value::Float(integer.to_f64()), Value::Int))
}

fn require_number(value: &Value) -> Result<Value> {
    number(value).ok_or_else(|| error!(TypeMismatch, "{} is not a number", value.excerpt()))
}

pub(super) fn negate(value: &Value) -> Result<Value> {
    require_number(value)?.negate(&mut |_| Ok(())).map_err(Into::into)
}

pub(super) fn arithmetic(left: Value, op: BinaryOp, right: &Value) -> Result<Value> {
    let apply = |left: Value, right: &Value| {
        left.arithmetic(op, right, &mut |_| Ok(())).map_err(Into::into)
    };
    match (&left, op, right) {
        (Value::Array(_), BinaryOp::ShiftLeft, _) => apply(left, &right.clone().undef_to_symbol()),
        (Value::Array(_), BinaryOp::Add, Value::Array(_))
        | (Value::Hash(_), BinaryOp::Add, Value::Hash(_)) => apply(left, right),
        (Value::Array(_) | Value::Hash(_), ..) | (.., Value::Array(_) | Value::Hash(_)) => {
            let (left, right) = (left.type_name(), right.type_name());
            Err(error!(TypeMismatch, "`{}` cannot take {left} and {right}", op.as_str())
                .hint("dialect 3.2 has only array + array, array << value and hash + hash"))
        }
        _ => {
            let (left, right) = (require_number(&left)?, require_number(right)?);
            let has_float = matches!((&left, &right), (Value::Float(_), _) | (_, Value::Float(_)));
            match left.to_f64().zip(right.to_f64()) {
                Some((left, right)) if has_float && op == BinaryOp::Modulo => {
                    float_modulo(left, right)
                }
                _ => apply(left, &right),
            }
        }
    }
}

/// The remainder, which has the sign of the divisor.
fn float_modulo(left: f64, right: f64) -> Result<Value> {
    if right == 0.0 {
        bail!(DivisionByZero, "division by zero");
    }
    let rest = left % right;
    Ok(Value::Float(if rest * right < 0.0 { rest + right } else { rest }))
}

/// What `+=` makes of the outer variable and the new value.
pub(super) fn append(old: Value, new: Value) -> Result<Value> {
    match (&old, &new) {
        (Value::Undef | Value::String(_), Value::String(_)) => join(&[old, new]),
        (Value::Array(_), Value::Array(_)) | (Value::Hash(_), Value::Hash(_)) => {
            arithmetic(old, BinaryOp::Add, &new)
        }
        (Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
            arithmetic(old, BinaryOp::Add, &new)
        }
        _ => bail!(TypeMismatch, "`+=` cannot add {} to {}", new.type_name(), old.type_name()),
    }
}

/// Numbers are compared as numbers, and strings without regard to case, but not inside arrays.
pub(super) fn are_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        _ if let (Some(left), Some(right)) = (number(left), number(right)) => left.equals(&right),
        (Value::Undef, Value::String(text)) | (Value::String(text), Value::Undef) => {
            text.is_empty()
        }
        (Value::String(left), Value::String(right)) => left.eq_ignore_ascii_case(right),
        _ => left.equals_exactly(right),
    }
}

pub(super) fn order(left: &Value, right: &Value) -> Result<Ordering> {
    match (number(left), number(right), left, right) {
        (Some(left), Some(right), ..) => left.order(&right),
        (None, None, Value::String(left), Value::String(right)) => Ok(left.cmp(right)),
        _ => {
            bail!(TypeMismatch, "{} and {} cannot be compared", left.excerpt(), right.excerpt())
        }
    }
}

pub(super) fn is_in(sought: &Value, within: &Value) -> Result<bool> {
    let Some(text) = sought.as_str() else {
        bail!(TypeMismatch, "the left side of `in` must be a string, not {}", sought.type_name());
    };
    match within {
        Value::String(whole) => Ok(whole.contains(text)),
        Value::Array(items) => Ok(items.iter().any(|item| item.as_str() == Some(text))),
        Value::Hash(entries) => Ok(entries.contains_key(text)),
        other => bail!(TypeMismatch, "`in` cannot look inside {}", other.type_name()),
    }
}

/// An element that is `false` is read as `undef`.
pub(super) fn index(target: &Value, key: &Value) -> Result<Value> {
    element(target, key).map(|it| if it.is_truthy() { it.symbol_to_undef() } else { Value::Undef })
}

fn element(target: &Value, key: &Value) -> Result<Value> {
    match target {
        Value::Hash(entries) => Ok(entries.get(key).cloned().unwrap_or_default()),
        Value::Array(items) => {
            let Some(position) = number(key).and_then(|position| position.to_f64()) else {
                bail!(TypeMismatch, "an array's index must be a number, not {}", key.excerpt());
            };
            let position =
                position.trunc() + if position <= -1.0 { items.len() as f64 } else { 0.0 };
            Ok(items
                .get(position as usize)
                .filter(|_| position >= 0.0)
                .cloned()
                .unwrap_or_default())
        }
        other => {
            bail!(TypeMismatch, "only an array or a hash can be indexed, not {}", other.type_name())
        }
    }
}

/// The text of values, run together.
pub(super) fn join(values: &[Value]) -> Result<Value> {
    fn push(text: &mut Text, value: &Value) -> Result<()> {
        match value {
            Value::Array(items) => {
                with_stack(|| items.iter().try_for_each(|item| push(text, item)))
            }
            Value::Hash(_) => text.push(&Value::from(value.inspect())),
            Value::Type(reference) if let Some((type_name, title)) = reference_parts(reference) => {
                text.push(&Value::String(reference_text(type_name, title)))
            }
            other => text.push(other),
        }
    }
    let mut text = Text::default();
    values.iter().try_for_each(|value| push(&mut text, value))?;
    Ok(text.to_value())
}

/// The titles that a value gives, at any depth.
pub(super) fn titles(value: &Value) -> Result<Vec<SmolStr>> {
    let title = |leaf: Value| match leaf {
        Value::String(title) => Ok(title),
        Value::Undef if value.is_undef() => bail!(BadTitle, "a title must be a string, not undef"),
        Value::Int(_) | Value::Float(_) => Ok(leaf.to_smolstr()),
        _ => bail!(Unsupported, "{} as a title, which stays a Ruby object", leaf.excerpt()),
    };
    leaves(value)?.into_iter().map(title).collect()
}

/// A value as a catalog without rich data holds it: what JSON has no form for becomes its text.
fn plain(value: &Value) -> Value {
    with_stack(|| match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Hash(entries) => {
            let entries =
                entries.iter().map(|(key, value)| (Value::String(key.to_smolstr()), plain(value)));
            Value::Hash(Collection::new(entries.collect()))
        }
        Value::Undef if Semantics::current().text_values => Value::Undef,
        Value::Undef => Value::from("undef"),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::String(_) | Value::Binary(_) => {
            value.clone()
        }
        other => Value::String(other.to_smolstr()),
    })
}

/// One value alone, and several as an array.
pub(super) fn one_or_many(mut values: Vec<Value>) -> Value {
    if values.len() == 1 { values.remove(0) } else { Value::Array(Collection::new(values)) }
}

/// Makes every attribute of a catalog [`plain`].
pub(crate) fn make_plain(catalog: &mut Catalog, unwraps_single_arrays: bool) {
    let resources = catalog.resources.iter_mut().chain(&mut catalog.exports);
    for resource in resources {
        // The root loses its slash as any other path does.
        let is_root = resource.type_name == name!("File") && resource.title == "/";
        if is_root && resource.parameter("path").is_none() {
            resource.parameters.insert(0, (name!("path"), Value::from("")));
        }
        for (_, value) in &mut resource.parameters {
            *value = plain(match value.as_array() {
                Some([only]) if unwraps_single_arrays => only,
                _ => value,
            });
        }
    }
}
