//! Joining pieces into a new string.

use bunraku_primitives::regex::{Flags, Regex};

use super::encoding::{extends_ascii, joined};
use crate::limits::BYTES_PER_STEP;
use crate::prelude::*;

/// Most strings that are built fit into this, and need no look at the limits.
const SHORT: usize = 128;

/// A string that no Ruby code has seen yet.
pub(crate) struct Builder {
    bytes: Vec<u8>,
    encoding: Encoding,
}

impl Builder {
    #[inline]
    pub(crate) fn new(encoding: Encoding) -> Builder {
        Builder { bytes: Vec::with_capacity(SHORT), encoding }
    }

    /// Ruby's `<<`.
    #[inline]
    pub(crate) fn add(&mut self, vm: &mut Vm<'_>, piece: &[u8], encoding: Encoding) -> Result<()> {
        if encoding != self.encoding || self.bytes.len() + piece.len() > SHORT {
            self.admit(vm, piece, encoding)?;
        }
        self.bytes.extend_from_slice(piece);
        Ok(())
    }

    /// Settles the encoding for `piece`, and checks the limits.
    #[inline(never)]
    fn admit(&mut self, vm: &mut Vm<'_>, piece: &[u8], encoding: Encoding) -> Result<()> {
        let is_plain =
            || extends_ascii(encoding) && extends_ascii(self.encoding) && piece.is_ascii();
        if encoding != self.encoding && !is_plain() {
            let so_far = Str::copied(&self.bytes, self.encoding);
            self.encoding = joined(vm, &so_far, &Str::copied(piece, encoding))?;
        }
        if piece.len() >= BYTES_PER_STEP {
            vm.steps(piece.len() / BYTES_PER_STEP)?;
        }
        vm.check_bytes(self.bytes.len() + piece.len())
    }

    /// Adds what interpolation makes of `value`.
    #[inline]
    pub(crate) fn add_value(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        match value {
            Value::Str(text) => self.add(vm, &text.bytes(), text.encoding()),
            other => self.add_other(vm, other),
        }
    }

    /// Whether adding `value` to any other such can neither run code nor fail.
    #[inline]
    pub(crate) fn takes_quietly(vm: &Vm<'_>, value: &Value) -> bool {
        match value {
            Value::Str(text) => text.encoding() == Encoding::Utf8,
            Value::Int(_) => true,
            Value::Nil | Value::True | Value::False => vm.has_shortcuts(value),
            _ => plain_regexp(vm, value).is_some(),
        }
    }

    #[inline(never)]
    fn add_other(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        match value {
            Value::Int(number) => {
                self.add(vm, itoa::Buffer::new().format(*number).as_bytes(), Encoding::Ascii)
            }
            _ if let Some(regex) = plain_regexp(vm, value) => {
                self.add(vm, regex.as_text().as_bytes(), Encoding::Utf8)
            }
            other => vm.to_s(other).and_then(|text| self.add(vm, &text.bytes(), text.encoding())),
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Str {
        match self.bytes.len() {
            ..=Str::INLINE => Str::copied(&self.bytes, self.encoding),
            _ => Str::new(self.bytes, self.encoding),
        }
    }

    /// The Regexp with this source.
    pub(crate) fn into_regexp(self, vm: &mut Vm<'_>, flags: Flags) -> Result {
        match Regex::cached(&self.bytes, flags).filter(|_| self.encoding == Encoding::Utf8) {
            Some(regex) => Ok(Value::native(&REGEXP, regex)),
            None => super::regexp::build(vm, &self.finish(), flags),
        }
    }
}

/// The pattern of a Regexp that has Ruby's own `to_s`.
fn plain_regexp<'v>(vm: &Vm<'_>, value: &'v Value) -> Option<&'v Regex> {
    value.payload().filter(|_| vm.heap.has_native(value.class(), name!("to_s")))
}
