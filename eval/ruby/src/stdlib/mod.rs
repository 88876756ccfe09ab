//! Ruby's standard library.

use crate::prelude::*;

pub(crate) static CLASSES: &[&NativeClass] = &[];
