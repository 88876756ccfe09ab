//! The functions that sum up a group of rows.

use bunraku_model::{Result, Value, bail};
use num_bigint::BigInt;

use crate::jsonb;

/// How many more decimals an average has than its terms, which is more than a float can show.
const AVERAGE_DECIMALS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Count,
    Sum,
    Avg,
    Min,
    Max,
}

impl Aggregate {
    pub(crate) fn named(name: &str) -> Option<Aggregate> {
        Some(match name {
            "count" => Aggregate::Count,
            "sum" => Aggregate::Sum,
            "avg" => Aggregate::Avg,
            "min" => Aggregate::Min,
            "max" => Aggregate::Max,
            _ => return None,
        })
    }

    /// `values` has no NULLs.
    pub(crate) fn apply(self, values: Vec<Value>) -> Option<Value> {
        let count = values.len();
        match self {
            Aggregate::Count => Some(count.into()),
            _ if count == 0 => None,
            Aggregate::Min => values.into_iter().min_by(jsonb::compare),
            Aggregate::Max => values.into_iter().max_by(jsonb::compare),
            Aggregate::Sum => sum(&values).and_then(|(sum, decimals)| number(sum, decimals)),
            Aggregate::Avg => sum(&values).and_then(|(sum, decimals)| {
                let average = sum * BigInt::from(10).pow(AVERAGE_DECIMALS as u32) / count;
                number(average, decimals + AVERAGE_DECIMALS)
            }),
        }
    }
}

/// The value of a fact as a number, which a string of digits can be too.
pub(crate) fn as_number(value: &Value) -> Result<Option<Value>> {
    let Some(text) = jsonb::text(value) else { return Ok(None) };
    Ok(Some(match (text.trim().parse::<BigInt>(), text.trim().parse::<f64>()) {
        (Ok(integer), _) => integer.into(),
        (_, Ok(float)) if float.is_finite() => float.into(),
        _ => bail!(BadQuery, "a function in the query needs numbers, and gets {text}"),
    }))
}

/// The sum as digits and a number of decimals. It is exact, so 0.1 and 0.2 make 0.3.
fn sum(values: &[Value]) -> Option<(BigInt, usize)> {
    let texts = values.iter().map(jsonb::text).collect::<Option<Vec<_>>>()?;
    let terms = texts.iter().map(|text| text.split_once('.').unwrap_or((text, "")));
    let decimals = terms.clone().map(|(_, fraction)| fraction.len()).max()?;
    let digits =
        |(whole, fraction)| format!("{whole}{fraction:0<decimals$}").parse::<BigInt>().ok();
    Some((terms.map(digits).sum::<Option<BigInt>>()?, decimals))
}

fn number(digits: BigInt, decimals: usize) -> Option<Value> {
    match decimals {
        0 => Some(digits.into()),
        _ => format!("{digits}e-{decimals}").parse::<f64>().ok().map(Value::from),
    }
}
