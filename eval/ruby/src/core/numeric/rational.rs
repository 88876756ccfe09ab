//! What only rationals can do, and reading them from text.

use bunraku_primitives::regex::Regex;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::arithmetic::divided_by_zero;
use super::common::exact;
use super::number::{Fraction, check_bits};
use crate::core::text::ascii;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "to_s" (0) => |vm, this, _| {
        exact(vm, this).map(|it| ascii(&format!("{}/{}", it.numer(), it.denom())))
    },
    "inspect" (0) => |vm, this, _| {
        exact(vm, this).map(|it| ascii(&format!("({}/{})", it.numer(), it.denom())))
    },
    "hash" (0) => |vm, this, _| {
        let (above, below) = exact(vm, this)?.into_raw();
        vm.call(&Value::pair(above, below), name!("hash"), &[])
    },
}

/// Ruby's `String#to_r`.
pub(crate) fn leading(vm: &Vm<'_>, text: &str) -> Result {
    Ok(parse(vm, text)?.map_or_else(Fraction::zero, |(fraction, _)| fraction).into())
}

/// The number such as `1.5e3` or `2/3` that `text` starts with, and what follows it.
pub(super) fn parse<'a>(vm: &Vm<'_>, text: &'a str) -> Result<Option<(Fraction, &'a str)>> {
    let digits = r"\d+(?:_\d+)*";
    let pattern = format!(
        r"\s*([-+]?(?=\.?\d)(?:{digits})?)(?:\.({digits}))?(?:[eE]([-+]?\d+))?(?:/({digits}))?"
    );
    let Ok(Some(found)) = Regex::new(&pattern).and_then(|regex| regex.match_at(text, 0)) else {
        return Ok(None);
    };
    let [whole, decimals, exponent, divisor] =
        [1, 2, 3, 4].map(|group| found.text(text, group).unwrap_or("").replace('_', ""));
    let exponent = if exponent.is_empty() { 0 } else { exponent.parse().unwrap_or(i32::MAX) };
    let exponent = i64::from(exponent) - decimals.len() as i64;
    check_bits(vm, (exponent.unsigned_abs() + found.range().len() as u64) * 3)?;
    let power = |exponent: i64| BigInt::from(10).pow(exponent.max(0) as u32);
    let above = (whole + &decimals).parse::<BigInt>().unwrap_or_default() * power(exponent);
    let below = divisor.parse().unwrap_or(BigInt::from(1)) * power(-exponent);
    if below.is_zero() {
        return Err(divided_by_zero(vm));
    }
    Ok(Some((Fraction::new(above, below), &text[found.range().end..])))
}

/// Ruby's `rationalize`: the simplest fraction within `tolerance`, or within a float's precision.
pub(super) fn simplest_near(
    vm: &Vm<'_>,
    this: &Value,
    tolerance: Option<&Value>,
) -> Result<Fraction> {
    let center = exact(vm, this)?;
    let margin = match (this, tolerance) {
        (Value::Int(_) | Value::BigInt(_), _) => Fraction::zero(),
        (_, Some(tolerance)) => exact(vm, tolerance)?.abs(),
        (Value::Float(number), None) if number.get().fract() != 0.0 => {
            let number = number.get();
            exact(vm, &(number.abs().next_up() - number.abs()).into())? / BigInt::from(2)
        }
        _ => Fraction::zero(),
    };
    if margin.is_zero() {
        return Ok(center);
    }
    // The continued fraction that both bounds share, and then the least term between theirs.
    let (mut low, mut high) = (center.abs() - &margin, center.abs() + margin);
    let mut terms = Vec::new();
    while low.ceil() >= high {
        vm.step()?;
        let term = low.ceil() - BigInt::from(1);
        (low, high) = ((&high - &term).recip(), (&low - &term).recip());
        terms.push(term);
    }
    Ok(terms.into_iter().rfold(low.ceil(), |rest, term| term + rest.recip()) * center.signum())
}
