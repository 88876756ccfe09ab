//! Functions that compare and sort.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use bunraku_model::Dialect::V7;
use bunraku_model::{Result, Value, error};
use bunraku_primitives::number::to_f;
use bunraku_primitives::{merge_sort, with_stack};

use super::collections::join;
use super::iteration::elements;
use super::numbers::is_numeral;
use crate::Flow;
use crate::builtin::{Body, Builtin, Call, Signature, function, many, one, optional, takes};
use crate::kind::{ANY, ARRAY, Argument, BOOLEAN, Kind, STRING, is_numeric, is_string, kind};

const MEASURE: Kind = kind("Variant[Numeric, Timespan, Timestamp]", |value| {
    is_numeric(value) || matches!(value, Value::Timespan(_) | Value::Timestamp(_))
});
const VERSION: Kind = kind("SemVer", |value| matches!(value, Value::SemVer(_)));
const PAIR: &[&[&str]] = &[&["a", "b"]];

const fn extreme_of(body: Body) -> [Signature; 2] {
    [
        takes(const { &[one(ARRAY, "values")] }, body).optional_lambda(PAIR),
        takes(const { &[many(ANY, "values")] }, body).optional_lambda(PAIR),
    ]
}

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "compare",
        "-1, 0 or 1 as `a` is less than, equal to or greater than `b`. Case is ignored by default.",
        &[
            takes(
                &[one(STRING, "a"), one(STRING, "b"), optional(BOOLEAN, "ignore_case")],
                compare_text,
            ),
            takes(&[one(MEASURE, "a"), one(MEASURE, "b")], compare),
            takes(&[one(VERSION, "a"), one(VERSION, "b")], compare),
        ],
    )
    .since(V7),
    function(
        "max",
        "The greatest value. The lambda compares two.",
        &extreme_of(|call| extreme(call, Greater)),
    )
    .since(V7),
    function(
        "min",
        "The least value. The lambda compares two.",
        &extreme_of(|call| extreme(call, Less)),
    )
    .since(V7),
    function(
        "sort",
        "Sorts the elements of an array or the characters of a string. The lambda compares two.",
        &[
            takes(&[one(ARRAY, "items")], sort).optional_lambda(PAIR),
            takes(&[one(STRING, "text")], sort).optional_lambda(PAIR),
        ],
    )
    .since(V7),
    function(
        "versioncmp",
        "-1, 0 or 1 as version `a` is older than, the same as or newer than `b`.",
        &[
            takes(&[one(STRING, "a"), one(STRING, "b")], versioncmp),
            takes(
                &[one(STRING, "a"), one(STRING, "b"), one(BOOLEAN, "ignore_trailing_zeroes")],
                versioncmp,
            )
            .since(V7),
        ],
    ),
];

/// Ruby's `<=>`.
fn ruby_order(a: &Value, b: &Value) -> Option<Ordering> {
    use Value::{Array, BigInt, Int, SemVer, Timespan, Timestamp, Type};
    match (a, b) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (BigInt(a), BigInt(b)) => Some(a.cmp(b)),
        (SemVer(a), SemVer(b)) => Some(a.precedence(b)),
        (Timespan(a), Timespan(b)) => Some(a.cmp(b)),
        (Timestamp(a), Timestamp(b)) => Some(a.cmp(b)),
        (Timespan(a), _) if is_numeric(b) => a.seconds().partial_cmp(&b.to_f64()?),
        (Timestamp(a), _) if is_numeric(b) => a.seconds().partial_cmp(&b.to_f64()?),
        (_, Timespan(_) | Timestamp(_)) if is_numeric(a) => ruby_order(b, a).map(Ordering::reverse),
        (Array(a), Array(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| with_stack(|| ruby_order(a, b)));
            orders.find(|order| *order != Some(Equal)).unwrap_or(Some(a.len().cmp(&b.len())))
        }
        (Type(_), _) | (_, Type(_)) => (a == b).then_some(Equal),
        _ if is_string(a) && is_string(b) => Some(a.as_bytes().cmp(&b.as_bytes())),
        _ if is_numeric(a) => a.to_f64()?.partial_cmp(&b.to_f64()?),
        _ => a.equals_exactly(b).then_some(Equal),
    }
}

fn order(a: &Value, b: &Value) -> Result<Ordering> {
    ruby_order(a, b).ok_or_else(|| {
        error!(BadArgument, "cannot compare {} with {}", a.type_name(), b.type_name())
    })
}

fn order_by_lambda(call: &mut Call<'_>, a: &Value, b: &Value) -> Flow<Ordering> {
    let verdict = call.run(&mut [a.clone(), b.clone()])?;
    let sign = verdict.to_f64().and_then(|number| number.partial_cmp(&0.0));
    Ok(sign.ok_or_else(|| {
        error!(
            BadArgument,
            "the lambda of {}() must give a number, not {}",
            call.name,
            verdict.type_name()
        )
    })?)
}

fn compare(call: &mut Call<'_>) -> Flow {
    Ok((order(&call.args[0], &call.args[1])? as i64).into())
}

fn compare_text(call: &mut Call<'_>) -> Flow {
    if call.take(2).as_bool() == Some(false) {
        return compare(call);
    }
    let folded = |index: usize| {
        call.args[index].as_bytes().unwrap_or_default().iter().map(u8::to_ascii_lowercase)
    };
    Ok((folded(0).cmp(folded(1)) as i64).into())
}

fn sort(call: &mut Call<'_>) -> Flow {
    let subject = call.take(0);
    let mut items: Vec<_> = elements(&subject)?.collect();
    if call.block.is_none() && items.iter().all(is_string) {
        items.sort_unstable_by(|a, b| a.as_bytes().cmp(&b.as_bytes()));
    } else {
        merge_sort(&mut items, &mut |a, b| match call.block {
            Some(_) => order_by_lambda(call, a, b),
            None => Ok(order(a, b)?),
        })?;
    }
    Ok(if is_string(&subject) { join(&items, b"")? } else { items.into() })
}

fn extreme(call: &mut Call<'_>, wanted: Ordering) -> Flow {
    let arguments = std::mem::take(&mut call.args);
    let values = if let [only] = &*arguments { only.items() } else { arguments };
    let Some((mut best, rest)) = values.split_first() else {
        let error = error!(BadArgument, "{}() needs at least one value", call.name);
        return if call.block.is_some() { Ok(Value::Undef) } else { Err(error.into()) };
    };
    let is_rich = matches!(best, Value::SemVer(_) | Value::Timespan(_) | Value::Timestamp(_));
    let is_uniform = rest.iter().all(|value| value.type_name() == best.type_name());
    let natural = values.iter().all(is_numeric)
        || is_rich && is_uniform && call.cx.semantics().orders_rich_values;
    for value in rest {
        let order = match call.block {
            Some(_) => order_by_lambda(call, value, best)?,
            None if natural => order(value, best)?,
            None => order_as_text(call, value, best),
        };
        if order == wanted {
            best = value;
        }
    }
    Ok(best.clone())
}

/// Compares two values by their text, or as numbers if both texts look like numbers.
fn order_as_text(call: &mut Call<'_>, a: &Value, b: &Value) -> Ordering {
    let number = |text: &str| is_numeral(text, &['.', '_', 'e', 'E']).then(|| to_f(text));
    let texts = [a, b].map(Value::to_ruby_string);
    let numbers = number(&texts[0]).zip(number(&texts[1]));
    if numbers.is_some() || !is_string(a) || !is_string(b) {
        call.deprecated(
            " of values that it has to convert",
            "convert them first, or give a lambda",
        );
    }
    numbers.and_then(|(a, b)| a.partial_cmp(&b)).unwrap_or_else(|| texts[0].cmp(&texts[1]))
}

fn versioncmp(call: &mut Call<'_>) -> Flow {
    let trim = call.take(2).is_truthy();
    Ok((version_order(call.args[0].text()?, call.args[1].text()?, trim) as i64).into())
}

/// The order of two versions, as `versioncmp` has it.
pub fn version_order(a: &str, b: &str, ignore_trailing_zeroes: bool) -> Ordering {
    if ignore_trailing_zeroes {
        let [a, b] = [a, b].map(|version| {
            let version = version.trim_end_matches('-');
            let (release, rest) = version.split_at(version.find('-').unwrap_or(version.len()));
            [release.trim_end_matches(['.', '0']), rest].concat()
        });
        return version_order(&a, &b, false);
    }
    let is_number = |part: &str| part.starts_with(|first: char| matches!(first, '1'..='9'));
    match version_parts(a).zip(version_parts(b)).find(|(a, b)| a != b) {
        None => a.cmp(b),
        Some(("-", _)) => Less,
        Some((_, "-")) => Greater,
        Some((".", _)) => Less,
        Some((_, ".")) => Greater,
        Some((a, b)) if is_number(a) && is_number(b) => (a.len(), a).cmp(&(b.len(), b)),
        Some((a, b)) => {
            a.chars().flat_map(char::to_uppercase).cmp(b.chars().flat_map(char::to_uppercase))
        }
    }
}

/// Each `-` and `.`, and the runs of digits and of other characters between them.
fn version_parts(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = *rest.as_bytes().first()?;
        let ends =
            |byte: u8| b"-.".contains(&byte) || byte.is_ascii_digit() != first.is_ascii_digit();
        let end = rest.bytes().position(ends).map_or(rest.len(), |end| end.max(1));
        let (part, after) = rest.split_at(end);
        rest = after;
        Some(part)
    })
}
