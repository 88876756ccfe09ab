//! The values of the Puppet language, and the operations on them.
//!
//! Rust's `==` and `Hash` on a [`Value`] are those of hash keys (Ruby's `eql?`): `1` is not `1.0`
//! and `'a'` is not `'A'`. The language's own `==` is a different relation.

mod arithmetic;
mod collections;
mod compare;
mod convert;
mod display;
mod format;
mod identity;
mod index;
mod iterate;
mod limits;
mod number;
mod object;
mod plain;
pub(crate) mod regexp;
mod rich_data;
mod ruby;
mod semver;
mod semver_range;
#[cfg(feature = "serde")]
mod serialization;
mod shared;
#[cfg(test)]
mod tests;
mod time;
mod tracking;
mod uri;
mod walk;

use std::any::Any;
use std::sync::Arc;

use bunraku_primitives::regex::Regex;
use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

pub(crate) use collections::{from_flat, from_pairs};
pub use display::{Text, quote};
pub use iterate::Iter;
pub use limits::{
    MAX_DEPTH, MAX_ELEMENTS, MAX_UNFOLDED, check_bytes, check_elements, restart_nesting_checks,
};
pub use number::parse_number;
pub use object::Object;
pub use plain::{Notes, PlainSize};
pub use regexp::Match;
pub(crate) use rich_data::tagged;
pub use semver::SemVer;
pub use semver_range::SemVerRange;
pub(crate) use semver_range::coalesce;
pub use shared::Collection;
pub use time::{Timespan, Timestamp};
pub(crate) use time::{formats, to_nanos};
pub use tracking::Tracking;
pub use uri::Uri;
pub use walk::for_each_leaf;
pub use walk::{each_leaf, flatten, map_leaves};

use crate::{Diagnostic, Result, Type};

/// The entries of a hash, in the order of insertion. `map.get("key")` works without a [`Value`].
pub type Map = IndexMap<Value, Value, FxBuildHasher>;

/// A value, which is cheap to clone. Only Ruby code can change one: see [`Tracking`].
#[derive(Clone, Default)]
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
    /// An integer from data or Ruby that does not fit [`Value::Int`]. Make it with `Value::from`.
    BigInt(Arc<BigInt>),
    /// A floating-point number.
    Float(f64),
    /// A string.
    String(SmolStr),
    /// A string that is not UTF-8. Make it with [`Value::from_bytes`].
    ///
    /// It is a `String` to the type system, and a `Binary` in the catalog.
    RawString(Arc<[u8]>),
    /// An array.
    Array(Collection<Vec<Value>>),
    /// A hash.
    Hash(Collection<Map>),
    /// A data type, or a reference to a resource or class.
    Type(Type),
    /// A value that is kept out of logs and reports.
    Sensitive(Arc<Value>),
    /// A regular expression.
    Regexp(Regex),
    /// A sequence of bytes.
    Binary(Arc<[u8]>),
    /// A point in time.
    Timestamp(Timestamp),
    /// A duration.
    Timespan(Timespan),
    /// A semantic version.
    SemVer(Arc<SemVer>),
    /// A range of semantic versions.
    SemVerRange(Arc<SemVerRange>),
    /// A URI.
    Uri(Arc<Uri>),
    /// An instance of an `Object` type, such as `Deferred` or `Error`.
    Object(Arc<Object>),
    /// What `reverse_each`, `step` and `tree_each` return without a block.
    Iterator(Arc<Iter>),
    /// An object of the evaluator that Puppet code can only pass along.
    Runtime(Arc<Runtime>),
}

const _: () = assert!(size_of::<Value>() <= 24);
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Value>();
};

/// An opaque object, such as a lookup context or an instance of a Ruby class.
#[derive(Debug)]
pub struct Runtime {
    /// The name of its class, such as `Puppet::LookupContext`.
    pub name: SmolStr,
    /// How it prints, in a string and in a catalog.
    pub text: SmolStr,
    /// The object, for its maker to downcast.
    pub object: Arc<dyn Any + Send + Sync>,
}

impl Runtime {
    /// Whether this is a symbol of Ruby. Symbols are equal if their texts are.
    pub(crate) fn is_symbol(&self) -> bool {
        self.name == "Symbol"
    }
}

/// Hears a warning about doubtful code, such as a string used as a number. It may turn that into
/// an error, as `&mut Err` does.
pub type OnDoubt<'a> = &'a mut dyn FnMut(Diagnostic) -> Result<()>;

/// The error of an operator, with the operand at whose place Puppet reports it.
#[derive(Debug)]
pub struct Fault {
    /// The error, without a place.
    pub diagnostic: Diagnostic,
    /// 0 for the left operand or what is indexed, 1 for the right operand or the first key, and so
    /// on. `None` for the operation as a whole.
    pub operand: Option<usize>,
}

impl Fault {
    fn at(operand: usize, diagnostic: Diagnostic) -> Fault {
        Fault { diagnostic, operand: Some(operand) }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Fault {
        Fault { diagnostic, operand: None }
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Diagnostic {
        fault.diagnostic
    }
}

/// [`Iterator::any`] for a test that can fail.
#[inline]
pub(crate) fn any<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool>,
) -> Result<bool> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// [`Iterator::all`] for a test that can fail.
#[inline]
pub(crate) fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool>,
) -> Result<bool> {
    Ok(!any(items, |item| Ok(!test(item)?))?)
}

impl Value {
    /// A string of these bytes, whether they are UTF-8 or not.
    pub fn from_bytes(bytes: &[u8]) -> Value {
        match str::from_utf8(bytes) {
            Ok(text) => Value::from(text),
            Err(_) => {
                bunraku_primitives::allowance::spend_on_text(bytes.len());
                Value::RawString(bytes.into())
            }
        }
    }

    /// Wraps an opaque object.
    pub fn runtime(name: impl Into<SmolStr>, object: Arc<dyn Any + Send + Sync>) -> Value {
        let name = name.into();
        Value::runtime_with_text(name.clone(), format!("#<{name}>"), object)
    }

    /// Wraps an opaque object that prints as `text`.
    pub fn runtime_with_text(
        name: impl Into<SmolStr>,
        text: impl Into<SmolStr>,
        object: Arc<dyn Any + Send + Sync>,
    ) -> Value {
        Value::Runtime(Arc::new(Runtime { name: name.into(), text: text.into(), object }))
    }

    /// A symbol of Ruby.
    pub fn symbol(text: &str) -> Value {
        Value::runtime_with_text("Symbol", text, Arc::new(()))
    }

    /// Whether this is `:undef`, which the older Puppets put in collections in place of `undef`.
    pub fn is_undef_symbol(&self) -> bool {
        matches!(self, Value::Runtime(runtime) if runtime.is_symbol() && runtime.text == "undef")
    }

    /// The value as dialect 3.2 has it in an array or a hash. There our `undef` stands for Ruby's
    /// `nil`, as from Hiera's data, and the language's is the symbol, which prints as a word.
    pub fn undef_to_symbol(self) -> Value {
        if self.is_undef() { Value::symbol("undef") } else { self }
    }

    /// The reverse of [`Value::undef_to_symbol`].
    pub fn symbol_to_undef(self) -> Value {
        if self.is_undef_symbol() { Value::Undef } else { self }
    }

    /// Wraps the value in `Sensitive`, unless it is that already.
    pub fn into_sensitive(self) -> Value {
        match self {
            Value::Sensitive(_) => self,
            plain => Value::Sensitive(Arc::new(plain)),
        }
    }

    /// Whether this is `undef`.
    #[inline]
    pub fn is_undef(&self) -> bool {
        matches!(self, Value::Undef)
    }

    /// Whether a condition takes this as true: all but `undef` and `false`.
    #[inline]
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Value::Undef | Value::Bool(false))
    }

    /// The truth value, if this is a Boolean.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The number, if this is an integer of 64 bits.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self { Some(*number) } else { None }
    }

    /// The nearest float, if this is any kind of number.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::BigInt(number) => num_traits::ToPrimitive::to_f64(&**number),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The text, if this is a string in UTF-8.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// The bytes, if this is a string in any encoding.
    #[inline]
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Value::String(text) => Some(text.as_bytes()),
            Value::RawString(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The elements, if this is an array.
    #[inline]
    pub fn as_array(&self) -> Option<&[Value]> {
        if let Value::Array(items) = self { Some(items) } else { None }
    }

    /// The elements if this is an array, and otherwise the value itself as the only one.
    #[inline]
    pub fn items(&self) -> &[Value] {
        self.as_array().unwrap_or(std::slice::from_ref(self))
    }

    /// The entries, if this is a hash.
    #[inline]
    pub fn as_hash(&self) -> Option<&Map> {
        if let Value::Hash(entries) = self { Some(entries) } else { None }
    }

    /// The type, if this value is a type or a reference.
    #[inline]
    pub fn as_type(&self) -> Option<&Type> {
        if let Value::Type(ty) = self { Some(ty) } else { None }
    }

    /// The instance, if this is one of an `Object` type.
    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        if let Value::Object(object) = self { Some(object) } else { None }
    }

    /// The opaque object, if this is one and is a `T`.
    pub fn as_runtime<T: Any>(&self) -> Option<&T> {
        if let Value::Runtime(runtime) = self { runtime.object.downcast_ref() } else { None }
    }

    /// The name of the value's type without parameters, for messages.
    pub fn type_name(&self) -> &str {
        match self {
            Value::Undef => "Undef",
            Value::Default => "Default",
            Value::Bool(_) => "Boolean",
            Value::Int(_) | Value::BigInt(_) => "Integer",
            Value::Float(_) => "Float",
            Value::String(_) | Value::RawString(_) => "String",
            Value::Array(_) => "Array",
            Value::Hash(_) => "Hash",
            Value::Type(_) => "Type",
            Value::Sensitive(_) => "Sensitive",
            Value::Regexp(_) => "Regexp",
            Value::Binary(_) => "Binary",
            Value::Timestamp(_) => "Timestamp",
            Value::Timespan(_) => "Timespan",
            Value::SemVer(_) => "SemVer",
            Value::SemVerRange(_) => "SemVerRange",
            Value::Uri(_) => "URI",
            Value::Object(object) => object.type_name(),
            Value::Iterator(_) => "Iterator",
            Value::Runtime(runtime) => &runtime.name,
        }
    }
}
