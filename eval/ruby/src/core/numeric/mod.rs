//! Numeric, Integer, Float, Math and Random.

use crate::prelude::*;

/// `Numeric`.
pub static NUMERIC: NativeClass = NativeClass::class("Numeric", &OBJECT).including(&[&COMPARABLE]);
/// `Integer`.
pub static INTEGER: NativeClass = NativeClass::class("Integer", &NUMERIC);
/// `Float`.
pub static FLOAT: NativeClass = NativeClass::class("Float", &NUMERIC)
    .methods(&[&FLOAT_METHODS])
    .constants(&[("INFINITY", |_| Ok(f64::INFINITY.into()))]);

pub(super) static CLASSES: &[&NativeClass] = &[&NUMERIC, &INTEGER, &FLOAT];

methods! {
    static FLOAT_METHODS for f64;
    "nan?" (0) => |_, this, _| Ok(this.is_nan().into()),
}
