//! Exceptions.

pub(crate) mod classes;

use crate::native::NativeClass;

pub(super) static CLASSES: &[&NativeClass] = classes::PLAIN;
