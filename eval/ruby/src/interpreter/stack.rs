//! The frames that are running, and used ones that wait to be filled again.

use std::cell::Cell;
use std::mem::forget;
use std::rc::Rc;

use super::{Code, Frame, FrameKind};
use crate::Value;

/// Frames that are linked through their `below`. A frame is in one pile at most.
#[derive(Default)]
pub(crate) struct Pile(Cell<Option<Rc<Frame>>>);

impl Pile {
    #[inline(always)]
    pub(super) fn push(&self, frame: Rc<Frame>) {
        // Both places are empty, which needs no drop.
        forget(frame.below.0.replace(self.0.take()));
        forget(self.0.replace(Some(frame)));
    }

    #[inline(always)]
    pub(super) fn pop(&self) -> Option<Rc<Frame>> {
        let frame = self.0.take()?;
        forget(self.0.replace(frame.below.0.take()));
        Some(frame)
    }

    #[inline]
    fn top(&self) -> Option<Rc<Frame>> {
        let frame = self.0.take();
        forget(self.0.replace(frame.clone()));
        frame
    }

    /// Drops the frames one by one, where the links would do so by recursion.
    pub(crate) fn clear(&self) {
        while self.pop().is_some() {}
    }
}

#[derive(Default)]
pub(crate) struct Stack {
    pub(super) running: Pile,
    /// Cleared frames that nothing else refers to.
    pub(super) spare: Pile,
}

impl Stack {
    /// The frame of the code that is running.
    #[inline]
    pub(crate) fn innermost(&self) -> Option<Rc<Frame>> {
        self.running.top()
    }

    /// The running frames, from the inside out.
    pub(crate) fn frames(&self) -> impl Iterator<Item = Rc<Frame>> {
        std::iter::successors(self.innermost(), |frame| frame.below.top())
    }

    /// A cleared frame, which `fill` completes.
    #[inline(always)]
    pub(super) fn take_spare(&self, code: Code<'_>, fill: impl FnOnce(&mut Frame)) -> Rc<Frame> {
        let mut frame = self.spare.pop().unwrap_or_else(|| new_frame(code));
        fill(Rc::get_mut(&mut frame).expect("nothing refers to a spare frame"));
        frame
    }
}

#[cold]
fn new_frame((scope, body): Code<'_>) -> Rc<Frame> {
    Rc::new(Frame::new(scope, body.id, FrameKind::Method, Value::Nil))
}

impl Drop for Stack {
    fn drop(&mut self) {
        self.running.clear();
        self.spare.clear();
    }
}
