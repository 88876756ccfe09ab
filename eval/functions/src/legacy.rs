//! The conversion of arguments for functions of Puppet's 3.x API.

use bunraku_model::value::map_leaves;
use bunraku_model::{Result, Semantics, Value, bail};
use bunraku_primitives::with_stack;

use crate::{Context, Flow};

/// Turns `undef` into the empty string, and, at any depth, a value of a type that Puppet 3 did not
/// have into its text.
pub fn legacy_argument(argument: &mut Value) -> Result<()> {
    if argument.is_undef() {
        *argument = Value::from("");
    } else if (argument.plain_size().is_none() || Semantics::current().passes_undef_as_symbol)
        && let Some(converted) = map_leaves(argument, &mut convert)?
    {
        *argument = converted;
    }
    Ok(())
}

/// The converted value, unless it is the same.
fn convert(value: &Value) -> Result<Option<Value>> {
    Ok(match value {
        Value::Undef if Semantics::current().passes_undef_as_symbol => Some(Value::symbol("undef")),
        Value::Regexp(regex) => Some(format!("{regex:?}").into()),
        Value::Binary(_)
        | Value::SemVer(_)
        | Value::SemVerRange(_)
        | Value::Timespan(_)
        | Value::Timestamp(_) => Some(value.to_ruby_string().into()),
        Value::Type(ty) if ty.as_resource().is_some() || ty.as_class().is_some() => {
            Some(ty.as_attribute().into())
        }
        Value::Iterator(_) => bail!(BadArgument, "this function cannot take an Iterator"),
        Value::BigInt(number) => bail!(BadArgument, "{number} is outside the range of Integer"),
        _ => None,
    })
}

/// Puts Ruby's `inspect` in place of each hash, which shows a reference with its insides.
pub fn hashes_as_text(cx: &mut dyn Context, value: Value) -> Flow {
    match &value {
        Value::Hash(_) => inspect(cx, &value).map(Value::from),
        Value::Array(items) => {
            with_stack(|| items.iter().map(|item| hashes_as_text(cx, item.clone())).collect())
        }
        _ => Ok(value),
    }
}

/// Ruby's `inspect` of an argument.
pub(crate) fn inspect(cx: &mut dyn Context, value: &Value) -> Flow<String> {
    let mut fault = None;
    let text = value.inspect_with(&mut |ty| {
        cx.inspect_reference(ty).map_err(|error| fault = Some(error)).unwrap_or_default()
    });
    fault.map_or(Ok(text), Err)
}
