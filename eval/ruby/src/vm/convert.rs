//! Ruby's explicit and implicit conversions.

use std::any::Any;

use bunraku_primitives::{Name, name};
use num_traits::ToPrimitive;

use crate::classes::{FLOAT_DOMAIN_ERROR, NUMERIC, RANGE_ERROR};
use crate::native::Receiver;
use crate::version::Change;
use crate::{Array, Class, Encoding, Error, Hash, Proc, Result, Str, Symbol, Value, Vm};

// These are named after the Ruby methods that they stand for, and `self` is not what they convert.
#[allow(clippy::wrong_self_convention)]
impl Vm<'_> {
    /// What interpolation gives. For a string, that is the string itself.
    pub fn to_s(&mut self, value: &Value) -> Result<Str> {
        match value {
            Value::Str(string) => Ok(string.clone()),
            Value::Int(number) => {
                Ok(Str::copied(itoa::Buffer::new().format(*number).as_bytes(), Encoding::Ascii))
            }
            _ => match self.call(value, name!("to_s"), &[])? {
                Value::Str(string) => Ok(string),
                _ => Ok(self.default_to_s(value).into()),
            },
        }
    }

    /// `#<Class:0x…>`, as `Kernel#to_s` gives it.
    pub fn default_to_s(&self, value: &Value) -> String {
        format!("#<{}:0x{:016x}>", self.class_name(value), self.heap.number_of(value).unwrap_or(0))
    }

    /// Ruby's `inspect`.
    pub fn inspect(&mut self, value: &Value) -> Result<Str> {
        let text = self.call(value, name!("inspect"), &[])?;
        self.to_s(&text)
    }

    /// `inspect` for a message, which falls back on the class if it fails.
    pub fn show(&mut self, value: &Value) -> String {
        self.inspect(value).map_or_else(|_| self.default_to_s(value), |text| text.to_string())
    }

    /// The name of the class of `value`.
    pub fn class_name(&self, value: &Value) -> String {
        self.heap.describe_class(self.heap.class_of(value))
    }

    /// "no implicit conversion of Integer into String".
    pub fn conversion_error(&mut self, value: &Value, target: &str) -> Error {
        self.type_error(format!(
            "no implicit conversion of {} into {target}",
            self.kind_name(value)
        ))
    }

    /// The name of the class of `value`, but `nil`, `true` and `false` as such.
    pub fn kind_name(&self, value: &Value) -> String {
        if matches!(value, Value::Nil | Value::True | Value::False) {
            format!("{value:?}")
        } else {
            self.class_name(value)
        }
    }

    /// `value` if it is a `T`, or else what its `method` gives, if it has that.
    #[inline]
    pub(crate) fn try_convert<T: Receiver + Clone>(
        &mut self,
        value: &Value,
        method: Name,
        target: &str,
    ) -> Result<Option<T>> {
        if let Some(ready) = T::of(value) {
            return Ok(Some(ready.clone()));
        }
        match self.try_call(value, method, &[])? {
            None | Some(Value::Nil) => Ok(None),
            Some(converted) => T::of(&converted).cloned().map(Some).ok_or_else(|| {
                let (from, got) = (self.class_name(value), self.class_name(&converted));
                self.type_error(format!(
                    "can't convert {from} to {target} ({from}#{method} gives {got})"
                ))
            }),
        }
    }

    /// A string, or what `to_str` gives, if the value has it.
    #[inline]
    pub fn try_str(&mut self, value: &Value) -> Result<Option<Str>> {
        self.try_convert(value, name!("to_str"), "String")
    }

    /// An array, or what `to_ary` gives, if the value has it.
    #[inline]
    pub fn try_ary(&mut self, value: &Value) -> Result<Option<Array>> {
        match value {
            Value::Array(_) | Value::Object(_) => self.try_convert(value, name!("to_ary"), "Array"),
            _ => Ok(None),
        }
    }

    /// A hash, or what `to_hash` gives, if the value has it.
    #[inline]
    pub fn try_hash(&mut self, value: &Value) -> Result<Option<Hash>> {
        self.try_convert(value, name!("to_hash"), "Hash")
    }

    /// An argument that must be a string.
    #[inline]
    pub fn to_str(&mut self, value: &Value) -> Result<Str> {
        self.try_str(value)?.ok_or_else(|| self.conversion_error(value, "String"))
    }

    /// An argument that must be a string, as Rust text with any invalid bytes replaced.
    pub fn to_text(&mut self, value: &Value) -> Result<String> {
        Ok(self.to_str(value)?.text().to_owned())
    }

    /// An argument that must be an array.
    #[inline]
    pub fn to_ary(&mut self, value: &Value) -> Result<Array> {
        self.try_ary(value)?.ok_or_else(|| self.conversion_error(value, "Array"))
    }

    /// An argument that must be a hash.
    #[inline]
    pub fn to_hash(&mut self, value: &Value) -> Result<Hash> {
        self.try_hash(value)?.ok_or_else(|| self.conversion_error(value, "Hash"))
    }

    /// What `*value` gives. For an array, that is the array itself.
    pub(crate) fn spread(&mut self, value: &Value) -> Result<Array> {
        if value.is_nil() && self.has(Change::EmptyNil) {
            return Ok(Array::new());
        }
        Ok(self
            .try_convert(value, name!("to_a"), "Array")?
            .unwrap_or_else(|| vec![value.clone()].into()))
    }

    /// What `Array(value)` gives. For an array, that is the array itself.
    pub fn splat(&mut self, value: &Value) -> Result<Array> {
        self.try_ary(value)?.map_or_else(|| self.spread(value), Ok)
    }

    /// An argument that must be an integer within a word. A float is cut off.
    #[inline]
    pub fn to_int(&mut self, value: &Value) -> Result<i64> {
        if let Value::Int(number) = value { Ok(*number) } else { self.other_to_int(value) }
    }

    fn other_to_int(&mut self, value: &Value) -> Result<i64> {
        match value {
            Value::Nil => Err(self.type_error("no implicit conversion from nil to integer")),
            Value::BigInt(_) => Err(self.error(
                &RANGE_ERROR,
                format!("bignum too big to convert into {}", self.quote("long")),
            )),
            Value::Float(number) => number.get().to_i64().ok_or_else(|| {
                let text = self.show(value);
                if number.get().is_finite() {
                    self.error(&RANGE_ERROR, format!("float {text} out of range of integer"))
                } else {
                    self.error(&FLOAT_DOMAIN_ERROR, text)
                }
            }),
            _ => match self.try_call(value, name!("to_int"), &[])? {
                Some(number @ (Value::Int(_) | Value::BigInt(_))) => self.to_int(&number),
                _ => Err(self.conversion_error(value, "Integer")),
            },
        }
    }

    /// An argument that must be a number, as a float.
    pub fn to_float(&mut self, value: &Value) -> Result<f64> {
        match value {
            Value::Float(number) => return Ok(number.get()),
            Value::Int(number) => return Ok(*number as f64),
            Value::BigInt(number) => return Ok(number.to_f64().unwrap_or(f64::INFINITY)),
            _ => {}
        }
        if self.heap.is_a(value, &NUMERIC)
            && let Some(number) = self.try_convert(value, name!("to_f"), "Float")?
        {
            return Ok(crate::Float::get(number));
        }
        Err(self.type_error(format!("can't convert {} into Float", self.kind_name(value))))
    }

    /// An argument that must be a symbol or a string, as the name of a method or variable.
    pub fn to_name(&mut self, value: &Value) -> Result<Name> {
        Ok(self.to_symbol(value)?.name())
    }

    /// An argument that must be a symbol or a string, as a symbol.
    pub fn to_symbol(&mut self, value: &Value) -> Result<Symbol> {
        if let Value::Symbol(symbol) = value {
            return Ok(symbol.clone());
        }
        match self.try_str(value)? {
            Some(string) => self.symbol(&string.text()),
            None => {
                let shown = self.show(value);
                Err(self.type_error(format!("{shown} is not a symbol nor a string")))
            }
        }
    }

    /// An argument that must be a class or module.
    pub fn to_class(&mut self, value: &Value) -> Result<Class> {
        if let Value::Class(class) = value {
            return Ok(*class);
        }
        let shown = self.show(value);
        Err(self.type_error(format!("{shown} is not a class/module")))
    }

    /// What `&value` gives.
    pub fn to_proc(&mut self, value: &Value) -> Result<Proc> {
        if let Value::Symbol(name) = value {
            return Ok(Proc::symbol(name.name()));
        }
        self.try_convert(value, name!("to_proc"), "Proc")?.ok_or_else(|| {
            if self.has(Change::Reworded) {
                return self.conversion_error(value, "Proc");
            }
            self.type_error(format!(
                "wrong argument type {} (expected Proc)",
                self.class_name(value)
            ))
        })
    }

    /// The Rust data of `value`, or a `TypeError` if it has none of type `T`.
    #[inline]
    pub fn payload<'v, T: Any>(&mut self, value: &'v Value) -> Result<&'v T> {
        value.payload().ok_or_else(|| self.wrong_receiver(value))
    }
}
