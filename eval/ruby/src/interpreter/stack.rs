//! The frames that are running, and used ones that wait to be filled again.

use std::rc::Rc;

use super::{Frame, FrameKind, Scope};
use crate::Value;
use crate::program::tree::BodyId;

#[derive(Default)]
pub(crate) struct Stack {
    /// The running frames, outermost first, and after them spare ones that nothing else refers to.
    frames: Vec<Rc<Frame>>,
    height: usize,
}

impl Stack {
    #[inline]
    pub(crate) fn running(&self) -> &[Rc<Frame>] {
        &self.frames[..self.height]
    }

    pub(super) fn push(&mut self, frame: Rc<Frame>) {
        self.frames.push(frame);
        let last = self.frames.len() - 1;
        self.frames.swap(self.height, last);
        self.height += 1;
    }

    /// Pushes a blank frame without variables, which `fill` completes.
    #[inline(always)]
    pub(super) fn push_spare(
        &mut self,
        scope: &Rc<Scope>,
        body: BodyId,
        fill: impl FnOnce(&mut Frame),
    ) -> Rc<Frame> {
        if self.height == self.frames.len() {
            self.add_spare(scope, body);
        }
        let spare = &mut self.frames[self.height];
        self.height += 1;
        let frame = Rc::get_mut(spare).expect("nothing refers to a spare frame");
        if !Rc::ptr_eq(&frame.scope, scope) {
            frame.scope = scope.clone();
        }
        frame.body = body;
        fill(frame);
        spare.clone()
    }

    #[cold]
    fn add_spare(&mut self, scope: &Rc<Scope>, body: BodyId) {
        let mut frame = Frame::new(scope, body, FrameKind::Method, Value::Nil);
        frame.clear();
        self.frames.push(Rc::new(frame));
    }

    /// Ends the innermost frame, and returns it if something still refers to it.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Rc<Frame>> {
        self.height -= 1;
        let Some(frame) = Rc::get_mut(&mut self.frames[self.height]) else {
            return Some(self.frames.swap_remove(self.height));
        };
        frame.clear();
        None
    }
}
