//! The conversion of arguments for functions of Puppet's 3.x API.

use bunraku_model::value::map_leaves;
use bunraku_model::{Result, Value, bail};

/// Turns `undef` into the empty string, and, at any depth, a value of a type that Puppet 3 did not
/// have into its text.
pub fn legacy_argument(argument: &mut Value) -> Result<()> {
    if argument.is_undef() {
        *argument = Value::from("");
    } else if let Some(converted) = map_leaves(argument, &mut convert)? {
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
        Value::Iterator(_) => bail!(BadArgument, "this function cannot take an Iterator"),
        Value::BigInt(number) => bail!(BadArgument, "{number} is outside the range of Integer"),
        _ => None,
    })
}
