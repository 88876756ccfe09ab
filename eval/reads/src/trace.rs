//! The reads behind one shared value.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use indexmap::Equivalent;

use crate::{Digest, Read};

/// The reads that went into a value which is kept for later use.
///
/// It holds the traces of the kept values that it used, so making one copies nothing.
#[derive(Clone, Debug, Default)]
pub struct Trace(pub(crate) Option<Step>);

/// A part of a trace. A read is equal to any that has the same answer, and a group only to itself.
#[derive(Clone, Debug)]
pub(crate) struct Step(pub Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    pub content: Content,
    /// The ledger that has numbered it and the number, in one word. Zero until then.
    pub numbered: AtomicU64,
}

#[derive(Debug)]
pub(crate) enum Content {
    Read(Read<Box<str>>, Digest),
    Group(Box<[Step]>),
}

/// A read and its answer, to find its step by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Answered<'a>(pub Read<&'a str>, pub Digest);

impl Trace {
    /// Counts these reads as made by the work that runs on this thread.
    #[inline]
    pub fn replay(&self) {
        if let Some(step) = &self.0 {
            crate::recording::replay(step);
        }
    }

    pub(crate) fn of(mut steps: Vec<Step>) -> Trace {
        steps.sort_unstable_by_key(Step::address);
        steps.dedup_by_key(|step| step.address());
        Trace(if steps.len() > 1 {
            Some(Step::new(Content::Group(steps.into())))
        } else {
            steps.pop()
        })
    }
}

impl Step {
    fn new(content: Content) -> Step {
        Step(Arc::new(Shared { content, numbered: AtomicU64::new(0) }))
    }

    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn answered(&self) -> Option<Answered<'_>> {
        match &self.0.content {
            Content::Read(read, answer) => Some(Answered(read.map(|text| &**text), *answer)),
            Content::Group(_) => None,
        }
    }

    /// The steps that a group holds.
    pub fn parts(&self) -> &[Step] {
        if let Content::Group(parts) = &self.0.content { parts } else { &[] }
    }
}

impl From<Answered<'_>> for Step {
    fn from(Answered(read, answer): Answered) -> Step {
        Step::new(Content::Read(read.map(|&text| text.into()), answer))
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Step) -> bool {
        self.address() == other.address() || self.answered().is_some_and(|it| it.equivalent(other))
    }
}

impl Eq for Step {}

impl Hash for Step {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.answered() {
            Some(answered) => answered.hash(state),
            None => self.address().hash(state),
        }
    }
}

impl Equivalent<Step> for Answered<'_> {
    fn equivalent(&self, step: &Step) -> bool {
        step.answered() == Some(*self)
    }
}
