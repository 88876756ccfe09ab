//! Limits that stop runaway code. No `rescue` catches the error.

use crate::value::memory_in_use;
use crate::{Error, Result, Unwind, Value, Vm};

/// How deep calls of methods and blocks, and walks through nested data, can go.
pub const MAX_DEPTH: usize = 10_000;
/// How many calls and turns of loops one heap can run.
pub const MAX_STEPS: u64 = 100_000_000;
/// How many bytes a string can have.
pub const MAX_STRING_BYTES: usize = 256 << 20;
/// How many items an array or hash can have.
pub const MAX_LENGTH: usize = 10_000_000;
/// How many bytes all living objects can take up, by an estimate.
pub const MAX_MEMORY: usize = 512 << 20;
/// How deep source code can nest.
pub const MAX_NESTING: usize = 1_000;

/// Runs `work`, on a new stack segment if the present one is nearly used up.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, work)
}

impl Vm<'_> {
    /// The error for going past a limit, which `message` names.
    #[cold]
    pub fn limit(&self, message: impl Into<String>) -> Error {
        Unwind::Limit { message: message.into(), location: self.heap.location() }.into()
    }

    /// Counts one turn of a loop. Calls of methods and blocks count by themselves.
    #[inline]
    pub fn step(&self) -> Result<()> {
        self.steps(1)
    }

    /// Counts work that takes about as long as `count` calls.
    #[inline]
    pub fn steps(&self, count: usize) -> Result<()> {
        let steps = self.heap.0.steps.get().saturating_add(count as u64);
        self.heap.0.steps.set(steps);
        if steps > MAX_STEPS || self.is_out_of_memory() { Err(self.exhausted()) } else { Ok(()) }
    }

    #[inline]
    fn is_out_of_memory(&self) -> bool {
        memory_in_use() > self.heap.0.foreign_memory + MAX_MEMORY
    }

    #[cold]
    fn exhausted(&self) -> Error {
        if self.is_out_of_memory() {
            return self.limit(format!("Ruby objects take up more than {MAX_MEMORY} bytes"));
        }

        self.limit(format!("Ruby code ran for more than {MAX_STEPS} steps"))
    }

    /// Fails if a string of this many bytes is too long.
    #[inline]
    pub fn check_bytes(&self, bytes: usize) -> Result<()> {
        if bytes <= MAX_STRING_BYTES {
            return Ok(());
        }
        Err(self.limit(format!("a Ruby string would have more than {MAX_STRING_BYTES} bytes")))
    }

    /// Fails if an array or hash of this many items is too long.
    #[inline]
    pub fn check_length(&self, items: usize) -> Result<()> {
        if items <= MAX_LENGTH {
            return Ok(());
        }
        Err(self.limit(format!("a Ruby array or hash would have more than {MAX_LENGTH} items")))
    }

    /// Runs one level of a recursion, within the limit on depth and with enough stack.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.heap.0.depth.get();
        if depth >= MAX_DEPTH {
            return Err(self.limit(format!("Ruby calls or data nest more than {MAX_DEPTH} deep")));
        }
        self.step()?;
        self.heap.0.depth.set(depth + 1);
        let result = with_stack(|| work(self));
        self.heap.0.depth.set(depth);
        result
    }

    /// Like [`Vm::nested`], but gives `None` if `operation` is already under way for `value`, as
    /// when an array contains itself.
    pub fn visiting<T>(
        &mut self,
        operation: &'static str,
        value: &Value,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.visiting_pair(operation, value, &Value::Nil, work)
    }

    /// Like [`Vm::visiting`], for an operation on two values.
    pub fn visiting_pair<T>(
        &mut self,
        operation: &'static str,
        first: &Value,
        second: &Value,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(address) = first.address() else { return self.nested(work).map(Some) };
        let key = (operation, address, second.address().unwrap_or(0));
        if !self.heap.0.visiting.borrow_mut().insert(key) {
            return Ok(None);
        }
        let result = self.nested(work);
        self.heap.0.visiting.borrow_mut().remove(&key);
        result.map(Some)
    }
}
