//! What only floats can do.

use bunraku_primitives::float;

use crate::Float;
use crate::core::text::ascii;
use crate::native::Constant;
use crate::prelude::*;

pub(super) const CONSTANTS: &[Constant] = &[
    ("INFINITY", |_| Ok(f64::INFINITY.into())),
    ("NAN", |_| Ok(f64::NAN.into())),
    ("EPSILON", |_| Ok(f64::EPSILON.into())),
    ("MAX", |_| Ok(f64::MAX.into())),
    ("MIN", |_| Ok(f64::MIN_POSITIVE.into())),
    ("DIG", |_| Ok(f64::DIGITS.into())),
    ("MANT_DIG", |_| Ok(f64::MANTISSA_DIGITS.into())),
    ("RADIX", |_| Ok(f64::RADIX.into())),
    ("MAX_EXP", |_| Ok(f64::MAX_EXP.into())),
    ("MIN_EXP", |_| Ok(f64::MIN_EXP.into())),
    ("MAX_10_EXP", |_| Ok(f64::MAX_10_EXP.into())),
    ("MIN_10_EXP", |_| Ok(f64::MIN_10_EXP.into())),
];

methods! {
    pub(super) static METHODS for Float;
    "to_s" | "inspect" (0) => |_, this, _| Ok(ascii(&float::to_s(this.get()))),
    "nan?" (0) => |_, this, _| Ok(this.get().is_nan().into()),
    "finite?" (0) => |_, this, _| Ok(this.get().is_finite().into()),
    "infinite?" (0) => |_, this, _| {
        Ok(this.get().is_infinite().then_some(this.get().signum() as i32).into())
    },
    "next_float" (0) => |_, this, _| Ok(this.get().next_up().into()),
    "prev_float" (0) => |_, this, _| Ok(this.get().next_down().into()),
    "hash" (0) => |vm, this, _| Ok((vm.hash_of(&this.get().into())? >> 2).into()),
}
