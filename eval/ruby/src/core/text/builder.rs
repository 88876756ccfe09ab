//! Joining pieces into a new string.

use bunraku_primitives::regex::Regex;
use smallvec::SmallVec;

use super::encoding::{extends_ascii, joined};
use crate::limits::BYTES_PER_STEP;
use crate::prelude::*;

const INLINE: usize = 256;

/// A string that no Ruby code has seen yet. A short one is made without the allocator.
pub(crate) struct Builder {
    bytes: SmallVec<[u8; INLINE]>,
    encoding: Encoding,
}

impl Builder {
    #[inline]
    pub(crate) fn new(encoding: Encoding) -> Builder {
        Builder { bytes: SmallVec::new(), encoding }
    }

    /// Ruby's `<<`.
    #[inline]
    pub(crate) fn add(&mut self, vm: &mut Vm<'_>, piece: &[u8], encoding: Encoding) -> Result<()> {
        if encoding != self.encoding || self.bytes.len() + piece.len() > INLINE {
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
    pub(crate) fn add_value(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        match value {
            Value::Int(number) => {
                self.add(vm, itoa::Buffer::new().format(*number).as_bytes(), Encoding::Ascii)
            }
            Value::Str(text) => self.add(vm, &text.bytes(), text.encoding()),
            Value::Object(_)
                if let Some(regex) = value.payload::<Regex>()
                    && vm.heap.has_native(value.class(), name!("to_s")) =>
            {
                self.add(vm, regex.as_text().as_bytes(), Encoding::Utf8)
            }
            other => vm.to_s(other).and_then(|text| self.add_value(vm, &text.into())),
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Str {
        match self.bytes.spilled() {
            true => Str::new(self.bytes.into_vec(), self.encoding),
            false => Str::copied(&self.bytes, self.encoding),
        }
    }
}
