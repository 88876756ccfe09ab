//! The arguments of a call.

use std::ops::Deref;

use crate::classes::LOCAL_JUMP_ERROR;
use crate::{Hash, Proc, Result, Value, Vm};

/// The arguments of a call. It dereferences to the values.
#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    /// The values, with any keyword arguments as a hash at the end.
    pub values: &'a [Value],
    /// Whether the last value is a hash that was written as keyword arguments.
    pub has_keywords: bool,
    /// The block.
    pub block: Option<&'a Proc>,
}

impl<'a> Args<'a> {
    /// Positional arguments and no block.
    #[inline]
    pub fn new(values: &'a [Value]) -> Args<'a> {
        Args { values, has_keywords: false, block: None }
    }

    /// The same values with another block.
    #[inline]
    pub fn with_block(self, block: Option<&'a Proc>) -> Args<'a> {
        Args { block, ..self }
    }

    /// The argument at `index`, or `nil` if there are fewer.
    #[inline]
    pub fn at(self, index: usize) -> Value {
        self.values.get(index).cloned().unwrap_or_default()
    }

    /// The argument at `index`, unless it is left out or `nil`.
    #[inline]
    pub fn given(self, index: usize) -> Option<&'a Value> {
        self.values.get(index).filter(|value| !value.is_nil())
    }

    /// The arguments after the first `count`.
    pub fn skip(self, count: usize) -> Args<'a> {
        let values = self.values.get(count..).unwrap_or_default();
        Args { values, has_keywords: self.has_keywords && !values.is_empty(), block: self.block }
    }

    /// The keyword arguments.
    #[inline]
    pub fn keywords(self) -> Option<&'a Hash> {
        match self.values.last() {
            Some(Value::Hash(hash)) if self.has_keywords => Some(hash),
            _ => None,
        }
    }

    /// The keyword argument `name`.
    pub fn keyword(self, name: &str) -> Option<Value> {
        self.keywords()?.get_symbol(name)
    }

    /// The arguments without the keywords.
    #[inline]
    pub fn positional(self) -> Args<'a> {
        let values = &self.values[..self.values.len() - usize::from(self.keywords().is_some())];
        Args { values, has_keywords: false, block: self.block }
    }

    /// The block, or a `LocalJumpError`.
    pub fn need_block(self, vm: &mut Vm<'_>) -> Result<&'a Proc> {
        self.block.ok_or_else(|| vm.error(&LOCAL_JUMP_ERROR, "no block given (yield)"))
    }

    /// What a block with one parameter would collect: `nil`, the one value, or an array of all.
    #[inline(always)]
    pub fn packed(self) -> Value {
        if self.values.len() > 1 { self.values.to_vec().into() } else { self.at(0) }
    }
}

impl Deref for Args<'_> {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.values
    }
}
