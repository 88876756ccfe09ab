//! Math.

use std::f64::consts;
use std::ops::RangeBounds;

use crate::prelude::*;

pub(super) static MATH: NativeClass = NativeClass::module("Math")
    .functions(&[&FUNCTIONS])
    .constants(&[("PI", |_| Ok(consts::PI.into())), ("E", |_| Ok(consts::E.into()))]);
pub(super) static DOMAIN_ERROR: NativeClass =
    NativeClass::class("Math::DomainError", &ARGUMENT_ERROR);

methods! {
    static FUNCTIONS for Value;
    "sqrt" (1) => |vm, _, args| Ok(within(vm, &args[0], 0.0.., "sqrt")?.abs().sqrt().into()),
    "cbrt" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.cbrt().into()),
    "exp" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.exp().into()),
    "log" (1..=2) => |vm, _, args| {
        let natural = logarithm(vm, &args[0], "log", f64::ln)?;
        Ok((natural / args.get(1).map_or(Ok(1.0), |base| logarithm(vm, base, "log", f64::ln))?)
            .into())
    },
    "log2" (1) => |vm, _, args| logarithm(vm, &args[0], "log2", f64::log2).map(Value::from),
    "log10" (1) => |vm, _, args| logarithm(vm, &args[0], "log10", f64::log10).map(Value::from),
    "sin" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.sin().into()),
    "cos" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.cos().into()),
    "tan" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.tan().into()),
    "asin" (1) => |vm, _, args| Ok(within(vm, &args[0], -1.0..=1.0, "asin")?.asin().into()),
    "acos" (1) => |vm, _, args| Ok(within(vm, &args[0], -1.0..=1.0, "acos")?.acos().into()),
    "atan" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.atan().into()),
    "atan2" (2) => |vm, _, args| Ok(vm.to_float(&args[0])?.atan2(vm.to_float(&args[1])?).into()),
    "sinh" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.sinh().into()),
    "cosh" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.cosh().into()),
    "tanh" (1) => |vm, _, args| Ok(vm.to_float(&args[0])?.tanh().into()),
    "asinh" (1) => |vm, _, args| Ok(libm::asinh(vm.to_float(&args[0])?).into()),
    "acosh" (1) => |vm, _, args| Ok(libm::acosh(within(vm, &args[0], 1.0.., "acosh")?).into()),
    "atanh" (1) => |vm, _, args| Ok(libm::atanh(within(vm, &args[0], -1.0..=1.0, "atanh")?).into()),
    "hypot" (2) => |vm, _, args| Ok(vm.to_float(&args[0])?.hypot(vm.to_float(&args[1])?).into()),
    "erf" (1) => |vm, _, args| Ok(libm::erf(vm.to_float(&args[0])?).into()),
    "erfc" (1) => |vm, _, args| Ok(libm::erfc(vm.to_float(&args[0])?).into()),
    "gamma" (1) => |vm, _, args| match vm.to_float(&args[0])? {
        pole if pole < 0.0 && pole == pole.floor() => Err(out_of_domain(vm, "gamma")),
        number => Ok(libm::tgamma(number).into()),
    },
    "lgamma" (1) => |vm, _, args| {
        let (size, sign) = libm::lgamma_r(within(vm, &args[0], f64::MIN.., "lgamma")?);
        Ok(Value::pair(size, sign))
    },
    "frexp" (1) => |vm, _, args| {
        let (fraction, exponent) = libm::frexp(vm.to_float(&args[0])?);
        Ok(Value::pair(fraction, exponent))
    },
    "ldexp" (2) => |vm, _, args| {
        Ok(libm::ldexp(vm.to_float(&args[0])?, vm.to_int(&args[1])?.clamp(-9999, 9999) as i32)
            .into())
    },
}

fn out_of_domain(vm: &Vm<'_>, function: &str) -> Error {
    vm.error(&DOMAIN_ERROR, format!("Numerical argument is out of domain - \"{function}\""))
}

fn within(
    vm: &mut Vm<'_>,
    value: &Value,
    domain: impl RangeBounds<f64>,
    function: &str,
) -> Result<f64> {
    let number = vm.to_float(value)?;
    if number.is_nan() || domain.contains(&number) {
        Ok(number)
    } else {
        Err(out_of_domain(vm, function))
    }
}

fn logarithm(vm: &mut Vm<'_>, value: &Value, function: &str, log: fn(f64) -> f64) -> Result<f64> {
    match value {
        // The leading bits of an integer that is too large for a float.
        Value::BigInt(number) if number.bits() >= 1023 => {
            let dropped = number.bits() - 53;
            let leading = within(vm, &(&**number >> dropped).into(), 0.0.., function)?;
            Ok(log(leading) + dropped as f64 * log(2.0))
        }
        _ => within(vm, value, 0.0.., function).map(log),
    }
}
