//! JSON, YAML and HOCON.

use crate::prelude::*;

pub(crate) static CLASSES: &[&NativeClass] = &[];
