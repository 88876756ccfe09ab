//! Ruby's core classes.

pub(crate) mod collections;
pub(crate) mod exceptions;
pub(crate) mod numeric;
pub(crate) mod objects;
pub(crate) mod runtime;
pub(crate) mod text;
pub(crate) mod time;

use crate::native::Package;

/// The core classes, for declaring subclasses, raising exceptions and asking `is_a`.
pub mod classes {
    pub use super::collections::{ARRAY, COMPARABLE, ENUMERABLE, ENUMERATOR, HASH, RANGE};
    pub use super::exceptions::classes::*;
    pub use super::numeric::{FLOAT, INTEGER, NUMERIC};
    pub use super::objects::{
        BASIC_OBJECT, CLASS, FALSE_CLASS, KERNEL, MODULE, NIL_CLASS, OBJECT, PROC, STRUCT,
        TRUE_CLASS,
    };
    pub use super::text::{MATCH_DATA, REGEXP, STRING, SYMBOL};
    pub use super::time::TIME;
}

/// All of Ruby's own classes. Each folder lists its own.
pub(crate) static PACKAGE: Package = Package::new(&[
    objects::CLASSES,
    exceptions::CLASSES,
    exceptions::classes::PLAIN,
    runtime::CLASSES,
    text::CLASSES,
    numeric::CLASSES,
    time::CLASSES,
    collections::CLASSES,
    crate::stdlib::CLASSES,
    crate::serialization::CLASSES,
]);
