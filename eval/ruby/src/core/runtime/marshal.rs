//! Marshal for plain data, which is how module code makes a deep copy.

use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;

use crate::prelude::*;

pub(super) static MARSHAL: NativeClass = NativeClass::module("Marshal").functions(&[&FUNCTIONS]);

const VERSION: [u8; 2] = [4, 8];

methods! {
    static FUNCTIONS for Value;
    "dump" (1) => |vm, _, args| {
        let mut writer = Writer { bytes: VERSION.into(), ..Writer::default() };
        writer.value(vm, &args[0])?;
        Ok(Str::new(writer.bytes, Encoding::Binary).into())
    },
    "load" | "restore" (1) => |vm, _, args| {
        let data = vm.to_str(&args[0])?.copy();
        let bytes = data.bytes();
        let rest = bytes
            .strip_prefix(&VERSION)
            .ok_or_else(|| vm.type_error("incompatible marshal file format (can't be read)"))?;
        Reader { rest, symbols: Vec::new(), objects: Vec::new() }.value(vm)
    },
}

/// Later uses of a symbol or object are written as the number of the first.
#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    symbols: FxHashMap<String, usize>,
    objects: FxHashMap<Identity, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Address(usize),
    Float(u64),
    Unshared(usize),
}

impl Writer {
    fn number(&mut self, number: i64) {
        match number {
            0 => self.bytes.push(0),
            -123..=122 => self.bytes.push((number + 5 * number.signum()) as u8),
            _ => {
                let length = 8
                    - (if number < 0 { number.leading_ones() } else { number.leading_zeros() }) / 8;
                self.bytes.push((i64::from(length) * number.signum()) as u8);
                self.bytes.extend(&number.to_le_bytes()[..length as usize]);
            }
        }
    }

    fn tagged(&mut self, tag: u8, count: usize) {
        self.bytes.push(tag);
        self.number(count as i64);
    }

    fn text(&mut self, tag: u8, text: &[u8]) {
        self.tagged(tag, text.len());
        self.bytes.extend(text);
    }

    /// Text with an encoding is wrapped, and followed by a variable `E` that is true for UTF-8.
    fn encoded_text(&mut self, tag: u8, text: &[u8], is_utf8: bool) {
        self.bytes.push(b'I');
        self.text(tag, text);
        self.number(1);
        self.symbol("E");
        self.bytes.push(if is_utf8 { b'T' } else { b'F' });
    }

    fn symbol(&mut self, name: &str) {
        if let Some(&number) = self.symbols.get(name) {
            return self.tagged(b';', number);
        }
        self.symbols.insert(name.to_owned(), self.symbols.len());
        if name.is_ascii() {
            self.text(b':', name.as_bytes())
        } else {
            self.encoded_text(b':', name.as_bytes(), true)
        }
    }

    fn big_number(&mut self, number: &BigInt) {
        let (sign, mut digits) = number.to_bytes_le();
        digits.resize(digits.len().next_multiple_of(2), 0);
        self.bytes.push(b'l');
        self.tagged(if sign == Sign::Minus { b'-' } else { b'+' }, digits.len() / 2);
        self.bytes.extend(digits);
    }

    fn value(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        vm.check_bytes(self.bytes.len())?;
        match *value {
            Value::Nil => self.bytes.push(b'0'),
            Value::True => self.bytes.push(b'T'),
            Value::False => self.bytes.push(b'F'),
            Value::Symbol(ref symbol) => self.symbol(symbol),
            Value::Int(number) if (-1 << 30..1 << 30).contains(&number) => {
                self.bytes.push(b'i');
                self.number(number);
            }
            _ => {
                crate::heap::visits::mark_identity();
                let next = self.objects.len();
                let identity = match value {
                    Value::Float(number) => Identity::Float(number.get().to_bits()),
                    _ => value.address().map_or(Identity::Unshared(next), Identity::Address),
                };
                match *self.objects.entry(identity).or_insert(next) {
                    earlier if earlier != next => {
                        vm.heap.rely_on_identity(value);
                        self.tagged(b'@', earlier);
                    }
                    _ => vm.nested(|vm| self.object(vm, value))?,
                }
            }
        }
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        let is_plain =
            value.class().native().is_some() && vm.instance_variable_names(value).is_empty();
        match value {
            Value::Int(number) => self.big_number(&(*number).into()),
            Value::BigInt(number) => self.big_number(number),
            Value::Float(number)
                if number.get().is_normal() && !(1e-4..1e16).contains(&number.get().abs()) =>
            {
                self.text(b'f', format!("{:e}", number.get()).as_bytes())
            }
            Value::Float(number) => {
                self.text(b'f', number.get().to_string().to_lowercase().as_bytes())
            }
            Value::Str(string) if is_plain && string.encoding() == Encoding::Binary => {
                self.text(b'"', &string.bytes())
            }
            Value::Str(string)
                if is_plain && matches!(string.encoding(), Encoding::Utf8 | Encoding::Ascii) =>
            {
                self.encoded_text(b'"', &string.bytes(), string.encoding() == Encoding::Utf8);
            }
            Value::Array(array) if is_plain => {
                self.tagged(b'[', array.len());
                array.iter().try_for_each(|item| self.value(vm, &item))?;
            }
            Value::Hash(hash) if hash.default_proc().is_some() => {
                return Err(vm.type_error("can't dump hash with default proc"));
            }
            Value::Hash(hash) if is_plain && !hash.compares_by_identity() => {
                let default = Some(hash.default_value()).filter(|default| !default.is_nil());
                self.tagged(if default.is_some() { b'}' } else { b'{' }, hash.len());
                hash.iter()
                    .flat_map(<[Value; 2]>::from)
                    .chain(default)
                    .try_for_each(|item| self.value(vm, &item))?;
            }
            _ => {
                return Err(
                    vm.unsupported(format!("`Marshal.dump` of this {}", vm.class_name(value)))
                );
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    symbols: Vec<Value>,
    objects: Vec<Value>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, vm: &Vm<'_>, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| vm.argument_error("marshal data too short"))
    }

    fn number(&mut self, vm: &Vm<'_>) -> Result<i64> {
        let first = i64::from(self.take(vm, 1)?[0].cast_signed());
        if first.abs() > 4 {
            return Ok(first - 5 * first.signum());
        }
        let digits = self.take(vm, first.unsigned_abs() as usize)?;
        Ok(digits
            .iter()
            .rfold(-i64::from(first < 0), |number, &digit| number << 8 | i64::from(digit)))
    }

    fn count(&mut self, vm: &Vm<'_>) -> Result<usize> {
        self.number(vm).map(|number| number.unsigned_abs() as usize)
    }

    fn text(&mut self, vm: &Vm<'_>) -> Result<&'a [u8]> {
        self.count(vm).and_then(|length| self.take(vm, length))
    }

    fn remember(&mut self, object: impl Into<Value>) -> Value {
        self.objects.push_mut(object.into()).clone()
    }

    fn value(&mut self, vm: &mut Vm<'_>) -> Result {
        Ok(match self.take(vm, 1)?[0] {
            b'0' => Value::Nil,
            tag @ (b'T' | b'F') => (tag == b'T').into(),
            b'i' => self.number(vm)?.into(),
            b':' => {
                let symbol = vm.symbol(&String::from_utf8_lossy(self.text(vm)?))?.into();
                self.symbols.push_mut(symbol).clone()
            }
            tag @ (b';' | b'@') => {
                let number = self.count(vm)?;
                let earlier = if tag == b';' { &self.symbols } else { &self.objects }.get(number);
                earlier.cloned().ok_or_else(|| vm.argument_error("dump format error (unlinked)"))?
            }
            b'l' => {
                let sign = if self.take(vm, 1)? == b"-" { Sign::Minus } else { Sign::Plus };
                let digits = self.count(vm).and_then(|words| self.take(vm, words * 2))?;
                self.remember(BigInt::from_bytes_le(sign, digits))
            }
            b'f' => {
                let number = String::from_utf8_lossy(self.text(vm)?).parse::<f64>().unwrap_or(0.0);
                self.remember(number)
            }
            b'"' => {
                self.text(vm).map(|bytes| self.remember(Str::copied(bytes, Encoding::Binary)))?
            }
            tag => vm.nested(|vm| self.compound(vm, tag))?,
        })
    }

    fn compound(&mut self, vm: &mut Vm<'_>, tag: u8) -> Result {
        match tag {
            b'I' => {
                let text = self.value(vm)?;
                if self.count(vm)? != 1 || !self.value(vm)?.is_same(&Value::symbol("E")) {
                    return Err(vm.unsupported("`Marshal.load` of instance variables"));
                }
                if let (is_utf8, Value::Str(string)) = (self.value(vm)?.is_truthy(), &text) {
                    string.set_encoding(if is_utf8 { Encoding::Utf8 } else { Encoding::Ascii });
                }
                Ok(text)
            }
            b'[' => {
                let array = Array::new();
                self.remember(&array);
                (0..self.count(vm)?)
                    .try_for_each(|_| self.value(vm).and_then(|item| array.push(vm, item)))?;
                Ok(array.into())
            }
            b'{' | b'}' => {
                let hash = Hash::new();
                self.remember(&hash);
                for _ in 0..self.count(vm)? {
                    let (key, value) = (self.value(vm)?, self.value(vm)?);
                    hash.insert(vm, key, value)?;
                }
                if tag == b'}' {
                    self.value(vm).and_then(|default| hash.set_default(vm, default, None))?;
                }
                Ok(hash.into())
            }
            _ => Err(vm.unsupported("`Marshal.load` of anything but plain data")),
        }
    }
}
