//! Numeric, Integer, Float, Rational, Math and Random.

mod arithmetic;
mod common;
pub(crate) mod conversion;
mod float;
mod integer;
mod math;
mod number;
mod random;
pub(crate) mod rational;

pub(crate) use number::{Fraction, Number, check_digits};

use crate::prelude::*;

/// `Numeric`.
pub static NUMERIC: NativeClass = NativeClass::class("Numeric", &OBJECT)
    .including(&[&COMPARABLE])
    .methods(&[&common::NUMERIC_METHODS]);
/// `Integer`.
pub static INTEGER: NativeClass = NativeClass::class("Integer", &NUMERIC)
    .methods(&[&arithmetic::METHODS, &common::METHODS, &integer::METHODS])
    .class_methods(&[&integer::CLASS_METHODS]);
/// What Ruby 2.3 gives as the class of an integer. The methods are still those of `Integer`.
pub(crate) static FIXNUM: NativeClass = NativeClass::class("Fixnum", &INTEGER);
pub(crate) static BIGNUM: NativeClass = NativeClass::class("Bignum", &INTEGER);
/// `Float`.
pub static FLOAT: NativeClass = NativeClass::class("Float", &NUMERIC)
    .methods(&[&arithmetic::METHODS, &common::METHODS, &float::METHODS])
    .constants(float::CONSTANTS);
static RATIONAL: NativeClass = NativeClass::class("Rational", &NUMERIC)
    .allocator(super::objects::no_instances)
    .methods(&[&arithmetic::METHODS, &common::METHODS, &rational::METHODS]);

static NUMERIC_KERNEL: NativeClass =
    NativeClass::reopen(&KERNEL).functions(&[&conversion::FUNCTIONS, &random::FUNCTIONS]);

pub(super) static CLASSES: &[&NativeClass] = &[
    &NUMERIC,
    &INTEGER,
    &FLOAT,
    &RATIONAL,
    &NUMERIC_KERNEL,
    &math::MATH,
    &math::DOMAIN_ERROR,
    &random::RANDOM,
];
