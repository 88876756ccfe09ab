//! The conversion of arguments for functions of Puppet's 3.x API.

use std::sync::Arc;

use bunraku_model::{Result, Value, bail};

use crate::kind::deeper;

/// Turns `undef` into the empty string, and, at any depth, a value of a type that Puppet 3 did not
/// have into its text.
pub fn legacy_argument(argument: &mut Value) -> Result<()> {
    if argument.is_undef() {
        *argument = Value::from("");
    } else if let Some(converted) = convert(argument)? {
        *argument = converted;
    }
    Ok(())
}

/// The converted value, unless it is the same.
fn convert(value: &Value) -> Result<Option<Value>> {
    Ok(match value {
        Value::Regexp(regex) => Some(format!("{regex:?}").into()),
        Value::Binary(_)
        | Value::SemVer(_)
        | Value::SemVerRange(_)
        | Value::Timespan(_)
        | Value::Timestamp(_) => Some(value.to_ruby_string().into()),
        Value::Type(ty) if ty.as_resource().is_some() || ty.as_class().is_some() => {
            Some(ty.as_attribute().into())
        }
        Value::Iterator(_) => bail!("bad-argument", "this function cannot take an Iterator"),
        Value::BigInt(number) => bail!("bad-argument", "{number} is outside the range of Integer"),
        Value::Array(items) => {
            let mut changed = None;
            for (index, item) in items.iter().enumerate() {
                if let Some(item) = deeper(|| convert(item))? {
                    changed.get_or_insert_with(|| items.to_vec())[index] = item;
                }
            }
            changed.map(Value::from)
        }
        Value::Hash(entries) => {
            let mut changed: Option<Vec<_>> = None;
            for (index, (key, item)) in entries.iter().enumerate() {
                let (new_key, new_item) = (deeper(|| convert(key))?, deeper(|| convert(item))?);
                if new_key.is_none() && new_item.is_none() {
                    continue;
                }
                let copy = changed.get_or_insert_with(|| {
                    Arc::unwrap_or_clone(entries.clone()).into_iter().collect()
                });
                copy[index] = (
                    new_key.unwrap_or_else(|| key.clone()),
                    new_item.unwrap_or_else(|| item.clone()),
                );
            }
            changed.map(Value::from_iter)
        }
        _ => None,
    })
}
