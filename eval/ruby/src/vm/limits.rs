//! Limits that stop runaway code. No `rescue` catches the error.

use std::time::Duration;

use bunraku_primitives::allowance::{self, Stopwatch};

use crate::value::memory_in_use;
use crate::{Error, Result, Symbol, Unwind, Value, Vm};

/// How deep calls of methods and blocks, and walks through nested data, can go.
pub const MAX_DEPTH: usize = 10_000;
/// How many calls and turns of loops one heap can run.
pub const MAX_STEPS: u64 = 100_000_000;
/// How much CPU time a call from the embedder can use. This stops loops whose steps are few but slow.
pub const MAX_TIME: Duration = Duration::from_secs(30);
/// How many bytes a string can have.
pub const MAX_STRING_BYTES: usize = 256 << 20;
/// How many items an array or hash can have.
pub const MAX_LENGTH: usize = 10_000_000;
/// How many bytes all living objects can take up, by an estimate.
pub const MAX_MEMORY: usize = 512 << 20;
/// How many bytes the symbols that one heap makes from strings can have.
pub const MAX_SYMBOL_BYTES: usize = 16 << 20;
/// How deep source code can nest.
pub const MAX_NESTING: usize = 1_000;

const STEPS_PER_CHECK: u64 = 1024;
/// A step takes about as long as working through this many bytes.
pub(crate) const BYTES_PER_STEP: usize = 64;
/// What the largest frames need between two calls, in a debug build.
const STACK_MARGIN: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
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
        let steps = self.state.steps.get().wrapping_add(1);
        self.state.steps.set(steps);
        if steps.is_multiple_of(STEPS_PER_CHECK) { self.check_resources() } else { Ok(()) }
    }

    /// Counts a step, unless the limits are due to be checked.
    #[inline(always)]
    pub(crate) fn step_freely(&self) -> bool {
        let steps = self.state.steps.get().wrapping_add(1);
        let is_free = !steps.is_multiple_of(STEPS_PER_CHECK);
        if is_free {
            self.state.steps.set(steps);
        }
        is_free
    }

    /// Counts work that takes about as long as `count` calls.
    #[inline]
    pub fn steps(&self, count: usize) -> Result<()> {
        let before = self.state.steps.get();
        let steps = before.saturating_add(count as u64);
        self.state.steps.set(steps);
        let is_due = before / STEPS_PER_CHECK != steps / STEPS_PER_CHECK;
        if is_due { self.check_resources() } else { Ok(()) }
    }

    /// Fails if the living objects take up too much.
    #[inline]
    pub(crate) fn check_memory(&self) -> Result<()> {
        if self.is_out_of_memory() { self.check_resources() } else { Ok(()) }
    }

    #[inline]
    fn is_out_of_memory(&self) -> bool {
        memory_in_use() > self.state.foreign_memory + MAX_MEMORY
    }

    #[cold]
    fn check_resources(&self) -> Result<()> {
        allowance::spend(STEPS_PER_CHECK as usize * BYTES_PER_STEP);
        let state = &self.heap.0;
        let started = state.started.get().unwrap_or_else(Stopwatch::start);
        state.started.set(Some(started));
        if self.is_out_of_memory() {
            Err(self.limit(format!("Ruby objects take up more than {MAX_MEMORY} bytes")))
        } else if state.steps.get() - state.forgiven_steps.get() > MAX_STEPS {
            Err(self.limit(format!("Ruby code ran for more than {MAX_STEPS} steps")))
        } else if started.has_reached(MAX_TIME) {
            Err(self.limit(format!("a call of Ruby code ran for more than {MAX_TIME:?}")))
        } else {
            Ok(())
        }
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

    /// The symbol for text that running code has made.
    pub fn symbol(&self, text: &str) -> Result<Symbol> {
        let (symbol, (known, bytes)) = (Symbol::new(text), &mut *self.state.symbols.borrow_mut());
        if known.insert(symbol.text_hash()) {
            // Each symbol also takes up room in the tables.
            *bytes += text.len() + 64;
        }
        if *bytes > MAX_SYMBOL_BYTES {
            return Err(
                self.limit(format!("Ruby symbols take up more than {MAX_SYMBOL_BYTES} bytes"))
            );
        }
        Ok(symbol)
    }

    /// Runs one level of a recursion, within the limit on depth and with enough stack.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.has_room() {
            self.one_deeper(work)
        } else {
            self.with_room(|vm| vm.one_deeper(work))
        }
    }

    /// Whether one more level is known to fit. Hot paths ask this and then call
    /// [`one_deeper`](Vm::one_deeper) themselves, so that their work is compiled only once.
    #[inline(always)]
    pub(crate) fn has_room(&self) -> bool {
        let (floor, height) = self.state.room.get();
        stack_address().wrapping_sub(floor) < height && self.state.depth.get() < MAX_DEPTH
    }

    #[inline(always)]
    pub(crate) fn one_deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.step()?;
        let depth = &self.state.depth;
        depth.set(depth.get() + 1);
        let result = work(self);
        depth.set(depth.get() - 1);
        result
    }

    /// Runs `work` where [`has_room`](Vm::has_room) holds, on a new piece of stack if need be.
    #[cold]
    #[inline(never)]
    pub(crate) fn with_room<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let state = self.state;
        if state.depth.get() >= MAX_DEPTH {
            return Err(self.limit(format!("Ruby calls or data nest more than {MAX_DEPTH} deep")));
        }
        let result = stacker::maybe_grow(2 * STACK_MARGIN, STACK_SEGMENT, || {
            let height = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_MARGIN);
            // What is inlined into this frame may lie a little above the marker.
            let outer = state.room.replace((stack_address() - height, height + STACK_MARGIN / 16));
            let result = work(self);
            state.room.set(outer);
            result
        });
        if state.depth.get() == 0 {
            state.started.set(None);
        }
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
        if !self.state.visiting.borrow_mut().insert(key) {
            return Ok(None);
        }
        let result = self.nested(work);
        self.state.visiting.borrow_mut().remove(&key);
        result.map(Some)
    }
}
