//! Time.

use crate::prelude::*;

/// `Time`.
pub static TIME: NativeClass = NativeClass::class("Time", &OBJECT).including(&[&COMPARABLE]);

pub(super) static CLASSES: &[&NativeClass] = &[&TIME];
