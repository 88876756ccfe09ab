//! The values of the Puppet language.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::Type;

/// The entries of a hash, in the order of insertion.
pub type Map = IndexMap<Value, Value, FxBuildHasher>;

/// An immutable value that is cheap to clone.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// `undef`.
    #[default]
    Undef,
    /// `default`.
    Default,
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// A string.
    String(SmolStr),
    /// An array.
    Array(Arc<Vec<Value>>),
    /// A hash.
    Hash(Arc<Map>),
    /// A data type, or a reference to a resource or class.
    Type(Type),
    /// A value that is kept out of logs and reports.
    Sensitive(Arc<Value>),
}

const _: () = assert!(size_of::<Value>() <= 24);
