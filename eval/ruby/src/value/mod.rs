//! Ruby's values: two words each, with anything larger behind a reference count.

mod array;
mod hash;
mod header;
mod object;
mod proc;
mod string;
mod symbol;

use std::any::{Any, TypeId};
use std::fmt;
use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

pub use array::Array;
pub use hash::Hash;
use header::in_place;
pub(crate) use header::{Container, Header, memory_in_use};
pub use object::{Object, Range};
pub use proc::Proc;
pub(crate) use proc::ProcBody;
pub(crate) use string::Place;
pub use string::{Encoding, Str};
pub use symbol::Symbol;

use crate::Class;

/// A Ruby value. A clone is another reference to the same object.
// Every payload is one integer or pointer. That lets the compiler keep a value in two registers,
// which makes calls twice as fast.
#[derive(Default)]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `false`.
    False,
    /// `true`.
    True,
    /// An Integer that fits a word.
    Int(i64),
    /// A Float.
    Float(Float),
    /// A class or module.
    Class(Class),
    /// A Symbol.
    Symbol(Symbol),
    /// An Integer that does not fit a word. `Value::from` picks the right variant.
    BigInt(Rc<BigInt>),
    /// A String.
    Str(Str),
    /// An Array.
    Array(Array),
    /// A Hash.
    Hash(Hash),
    /// A Range.
    Range(Range),
    /// A Proc.
    Proc(Proc),
    /// Any other object, perhaps with a Rust payload.
    Object(Object),
}

impl Clone for Value {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clone(&self) -> Value {
        /// What `Rc` does then. A function of this kind cannot unwind.
        #[cold]
        extern "C" fn overflow() -> ! {
            std::process::abort()
        }

        macro_rules! cloned {
            () => { cloned!(Nil False True; Int Float Class Symbol BigInt Str Array Hash Range Proc Object) };
            ($($plain:ident)*; $($holding:ident)*) => {
                match self {
                    $(Value::$plain => Value::$plain,)*
                    $(Value::$holding(inner) => Value::$holding(Clone::clone(inner)),)*
                }
            };
        }
        match self.holders() {
            Some(usize::MAX) => overflow(),
            Some(_) => cloned!(),
            None => cloned!(),
        }
    }
}

/// The bits of a Float.
#[derive(Clone, Copy)]
pub struct Float(u64);

impl Float {
    /// The number.
    #[inline]
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<crate::Result>() == 16);

impl Value {
    /// The symbol with this text.
    pub fn symbol(text: &str) -> Value {
        Value::Symbol(Symbol::new(text))
    }

    /// An array of two.
    pub fn pair(first: impl Into<Value>, second: impl Into<Value>) -> Value {
        vec![first.into(), second.into()].into()
    }

    /// A blank instance of `class`, whose `initialize` has not run.
    pub fn object(class: impl Into<Class>) -> Value {
        Value::Object(Object::new(class.into(), false))
    }

    /// An instance of `class` that carries Rust data.
    ///
    /// The heap cannot look into a payload to break cycles. Ruby values that are added to the
    /// object later therefore belong in an [`Array`], a [`struct@Hash`] or instance variables.
    pub fn native(class: impl Into<Class>, payload: impl Any) -> Value {
        let value = Value::object(class);
        value.set_payload(payload);
        value
    }

    /// Like [`Value::native`], but an instance variable that is not set is asked of the embedder.
    pub fn with_lazy_variables(class: impl Into<Class>, payload: impl Any) -> Value {
        let value = Value::Object(Object::new(class.into(), true));
        value.set_payload(payload);
        value
    }

    /// The Rust data of this object, if it has some of type `T`.
    #[inline]
    pub fn payload<T: Any>(&self) -> Option<&T> {
        let Value::Object(object) = self else { return None };
        let payload = object.0.payload.get()?.downcast_ref()?;
        if TypeId::of::<T>() != TypeId::of::<bunraku_primitives::regex::Regex>() {
            object.0.header.use_payload();
        }
        Some(payload)
    }

    /// Gives a blank object its Rust data, and does nothing to one that has some.
    ///
    /// `dup` shares the payload, unless the class has an `initialize_copy` that sets another.
    pub fn set_payload(&self, payload: impl Any) {
        if let Value::Object(object) = self {
            object.0.payload.get_or_init(|| Rc::new(payload));
        }
    }

    /// Whether this is `nil`.
    #[inline]
    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    /// Whether this is neither `nil` nor `false`.
    #[inline]
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Value::Nil | Value::False)
    }

    /// Ruby's `equal?`.
    #[inline]
    pub fn is_same(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Nil, Value::Nil)
            | (Value::True, Value::True)
            | (Value::False, Value::False) => true,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.0 == b.0,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Class(a), Value::Class(b)) => a == b,
            (Value::BigInt(a), Value::BigInt(b)) => Rc::ptr_eq(a, b),
            _ => self.address().is_some_and(|address| other.address() == Some(address)),
        }
    }

    /// A number that no other living object has, for all but immediate values and classes.
    pub fn address(&self) -> Option<usize> {
        self.header().map(|header| std::ptr::from_ref(header).addr())
    }

    /// Whether the value cannot be changed.
    pub fn is_frozen(&self) -> bool {
        self.header().map_or(!matches!(self, Value::Class(_)), Header::is_frozen)
    }

    /// Whether a string, array or hash has more to it than its contents: a class or variables of its
    /// own, a default, or keys that go by identity.
    pub fn is_adorned(&self) -> bool {
        matches!(self, Value::Hash(hash) if hash.has_default() || hash.compares_by_identity())
            || self.header().is_some_and(Header::has_extra)
    }

    /// Forbids changes to the value, and returns it.
    pub fn frozen(self) -> Value {
        if let Some(header) = self.header() {
            header.freeze();
        }
        self
    }

    /// Whether this string, array or hash itself has changed since the last call, or since it was
    /// made. What it contains is not looked at.
    pub fn take_modified(&self) -> bool {
        self.header().is_some_and(Header::take_modified)
    }

    /// The count of references, if the value has one.
    ///
    /// Once a test of this has ruled out that the count ends or overflows, all kinds of values have
    /// the same code for a clone or a drop, and the compiler merges it into a few instructions.
    #[inline(always)]
    fn holders(&self) -> Option<usize> {
        use Value::{Class, False, Float, Int, Nil, True};
        Some(match self {
            Nil | False | True | Int(_) | Float(_) | Class(_) => return None,
            Value::Symbol(symbol) => symbol.holders(),
            Value::BigInt(number) => Rc::strong_count(number),
            Value::Str(string) => string.holders(),
            Value::Array(array) => array.holders(),
            Value::Hash(hash) => hash.holders(),
            Value::Range(range) => range.holders(),
            Value::Proc(proc) => Rc::strong_count(&proc.0),
            Value::Object(object) => Rc::strong_count(&object.0),
        })
    }

    /// Whether anything else refers to this string, array or hash.
    pub fn is_shared(&self) -> bool {
        match self {
            Value::Str(string) => string.holders() > 1,
            Value::Array(array) => array.holders() > 1,
            Value::Hash(hash) => hash.holders() > 1,
            _ => true,
        }
    }

    /// Has [`Heap::take_touched`](crate::Heap::take_touched) report this string, array or hash,
    /// and returns it.
    pub fn watched(self) -> Value {
        if let Some(header) = self.header() {
            header.watch();
        }
        self
    }

    /// Makes a new string, array, hash, range or proc an instance of a subclass.
    pub fn with_class(self, class: Class) -> Value {
        if let Some(header) = self.header()
            && self.class() != class
        {
            header.set_class(class);
        }
        self
    }

    /// The class where the search for a method starts, which may be a singleton class.
    #[inline(always)]
    pub(crate) fn class(&self) -> Class {
        use crate::classes::*;
        if let Some(class) = self.header().and_then(Header::class) {
            return class;
        }
        let usual = match self {
            Value::Object(object) => return object.0.class,
            Value::Class(class) => return class.metaclass(),
            Value::Nil => &NIL_CLASS,
            Value::True => &TRUE_CLASS,
            Value::False => &FALSE_CLASS,
            Value::Int(_) | Value::BigInt(_) => &INTEGER,
            Value::Float(_) => &FLOAT,
            Value::Symbol(_) => &SYMBOL,
            Value::Str(_) => &STRING,
            Value::Array(_) => &ARRAY,
            Value::Hash(_) => &HASH,
            Value::Range(_) => &RANGE,
            Value::Proc(_) => &PROC,
        };
        usual.into()
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> Option<&Header> {
        match self {
            Value::Str(string) => Some(string.header()),
            Value::Array(array) => Some(array.header()),
            Value::Hash(hash) => Some(hash.header()),
            Value::Range(range) => Some(range.header()),
            Value::Proc(proc) => Some(&proc.0.header),
            Value::Object(object) => Some(&object.0.header),
            _ => None,
        }
    }

    /// Brings the count of memory up to date, after a method that may have changed this value.
    #[inline]
    pub(crate) fn reweigh(&self) {
        match self {
            Value::Str(string) => string.header().weigh(string.len()),
            Value::Array(array) => array.header().weigh(array.len() * size_of::<Value>()),
            Value::Hash(hash) => hash.reweigh(),
            _ => {}
        }
    }

    /// The same after any method, most of which only read.
    #[inline(always)]
    pub(crate) fn reweigh_if_changed(&self) {
        let header = match self {
            Value::Str(string) => string.header(),
            Value::Array(array) => array.header(),
            Value::Hash(hash) => hash.header(),
            _ => return,
        };
        if header.is_modified() {
            self.reweigh();
        }
    }

    /// Drops the value, without a call if there is nothing to free.
    #[inline(always)]
    pub(crate) fn discard(self) {
        // The value goes in registers, where a plain drop would need it in memory.
        #[inline(never)]
        fn free(value: Value) {
            match value {
                Value::Str(string) => drop(string),
                other => drop(other),
            }
        }
        self.let_go(free);
    }

    /// The same for a part of an array or hash that is being freed, and that may nest to any depth.
    #[inline(always)]
    fn discard_part(self) {
        #[inline(never)]
        fn free(value: Value) {
            match value {
                Value::Str(string) => drop(string),
                other => with_stack(|| drop(other)),
            }
        }
        self.let_go(free);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn let_go(self, free: impl FnOnce(Value)) {
        macro_rules! dropped {
            ($($holding:ident)*) => {
                match self {
                    $(Value::$holding(inner) => drop(inner),)*
                    other => std::mem::forget(other),
                }
            };
        }
        match self.holders() {
            None => std::mem::forget(self),
            Some(1) => free(self),
            Some(_) => dropped!(Symbol BigInt Str Array Hash Range Proc Object),
        }
    }

    /// Whether the value is true, which is then [discarded](Value::discard).
    #[inline(always)]
    pub(crate) fn into_truth(self) -> bool {
        let truth = self.is_truthy();
        self.discard();
        truth
    }

    /// Assigns, and [discards](Value::discard) the old value.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: Value) {
        std::mem::replace(self, value).discard();
    }

    /// Whether storing this value somewhere can close a cycle that nothing else would break.
    #[inline]
    pub(crate) fn holds_values(&self) -> bool {
        matches!(
            self,
            Value::Array(_) | Value::Hash(_) | Value::Range(_) | Value::Proc(_) | Value::Object(_)
        )
    }
}

macro_rules! conversions {
    ($($type:ty => |$from:ident| $value:expr,)*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from($from: $type) -> Value {
                $value
            }
        }
    )*};
}

conversions! {
    () => |_unit| Value::Nil,
    bool => |truth| if truth { Value::True } else { Value::False },
    i64 => |number| Value::Int(number),
    i32 => |number| Value::Int(number.into()),
    u32 => |number| Value::Int(number.into()),
    u8 => |number| Value::Int(number.into()),
    u64 => |number| i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Value::Int),
    usize => |number| Value::from(number as u64),
    BigInt => |number| number.to_i64().map_or_else(|| Value::BigInt(Rc::new(number)), Value::Int),
    f64 => |number| Value::Float(Float(number.to_bits())),
    Name => |name| Value::Symbol(name.into()),
    Symbol => |symbol| Value::Symbol(symbol),
    &Symbol => |symbol| Value::Symbol(symbol.clone()),
    Class => |class| Value::Class(class),
    &str => |text| Value::Str(text.into()),
    String => |text| Value::Str(text.into()),
    Str => |string| Value::Str(string),
    &Str => |string| Value::Str(string.clone()),
    Vec<Value> => |items| Value::Array(items.into()),
    Array => |array| Value::Array(array),
    &Array => |array| Value::Array(array.clone()),
    Hash => |hash| Value::Hash(hash),
    &Hash => |hash| Value::Hash(hash.clone()),
    Range => |range| Value::Range(range),
    &Range => |range| Value::Range(range.clone()),
    Proc => |proc| Value::Proc(proc),
    &Proc => |proc| Value::Proc(proc.clone()),
    &Value => |value| value.clone(),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::Nil, Into::into)
    }
}

/// Collects into an array.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        items.into_iter().map(Into::into).collect::<Vec<Value>>().into()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Nil => f.write_str("nil"),
            Value::True | Value::False => self.is_truthy().fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::BigInt(number) => number.fmt(f),
            Value::Float(number) => number.get().fmt(f),
            Value::Symbol(name) => write!(f, ":{name}"),
            Value::Str(string) => (*string.text()).fmt(f),
            Value::Class(class) => class.fmt(f),
            _ => write!(f, "#<{:?}>", self.class()),
        }
    }
}
