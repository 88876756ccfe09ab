//! Where in the code a compile is, and how it got there.

use std::mem;
use std::sync::Arc;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::diagnostic::Label;
use bunraku_model::{Diagnostic, Place, Source, Span};
use bunraku_primitives::allowance;

use crate::limits;
use crate::limits::{MAX_CALL_DEPTH, MAX_STEPS};

/// How many steps pass between two looks at the clock.
const STEPS_PER_CLOCK: u64 = 32;

/// How many of the calls that led to an error are shown.
const MOST_TRACED: usize = 24;

/// A place in code that outlives the compile. Unlike a [`Place`], it copies without counting.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CodeSpan<'e> {
    pub(crate) source: &'e Arc<Source>,
    pub(crate) span: Span,
}

impl CodeSpan<'_> {
    /// The place for a diagnostic: the first line of the code, which may run over many.
    #[cold]
    pub(crate) fn place(self) -> Place {
        let text = self.source.text().get(self.span.range()).unwrap_or_default();
        let length = text.lines().next().unwrap_or_default().len();
        self.source.place(Span { start: self.span.start, end: self.span.start + length as u32 })
    }
}

/// The code that runs, and the calls that led to it.
pub(crate) struct Frames<'e> {
    /// The file of the code that runs.
    pub(crate) source: &'e Arc<Source>,
    /// The innermost call or declaration.
    pub(crate) site: CodeSpan<'e>,
    /// The file of the main manifest whose statements run, if they do.
    pub(crate) main_file: Option<&'e Source>,
    /// Stands for the source while no code runs.
    nowhere: &'e Arc<Source>,
    /// The calls that are active, outermost first.
    calls: Vec<CodeSpan<'e>>,
    depth: usize,
    steps: u64,
}

impl<'e> Frames<'e> {
    pub(crate) fn new(nowhere: &'e Arc<Source>) -> Self {
        let site = CodeSpan { source: nowhere, span: Span::default() };
        Frames {
            source: nowhere,
            site,
            main_file: None,
            nowhere,
            calls: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    /// Notes that what follows has no code behind it.
    pub(crate) fn leave_code(&mut self) {
        self.source = self.nowhere;
        self.site = self.site_of(Span::default());
    }

    /// A place in the code that runs.
    #[inline]
    pub(crate) fn site_of(&self, span: Span) -> CodeSpan<'e> {
        CodeSpan { source: self.source, span }
    }

    /// The innermost call or declaration, if any code runs.
    pub(crate) fn current_site(&self) -> Option<CodeSpan<'e>> {
        (!Arc::ptr_eq(self.site.source, self.nowhere)).then_some(self.site)
    }

    /// Gives an error the place of `span`, unless it has one.
    #[cold]
    pub(crate) fn locate(&self, unwind: Unwind, span: Span) -> Unwind {
        match unwind.error() {
            Some(error) if error.place.is_some() => unwind,
            _ => unwind.at(self.site_of(span).place()),
        }
    }

    /// Starts the call at `site`, and gives what [`Frames::leave_call`] takes.
    #[inline]
    pub(crate) fn enter_call(&mut self, site: CodeSpan<'e>) -> CodeSpan<'e> {
        self.calls.push(site);
        mem::replace(&mut self.site, site)
    }

    #[inline]
    pub(crate) fn leave_call(&mut self, outer: CodeSpan<'e>) {
        self.calls.pop();
        self.site = outer;
    }

    /// The file and line of each active call, innermost first. The main manifest comes last.
    pub(crate) fn call_stack(&self) -> impl Iterator<Item = (&'e Source, u32)> {
        let calls = self.calls.iter().rev();
        let calls = calls.map(|call| (&**call.source, call.source.line(call.span.start)));
        calls.chain(self.main_file.map(|file| (file, 0)))
    }

    /// Goes into a call, class or template, within the limits of depth, steps and time.
    #[inline]
    pub(crate) fn descend(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.depth >= MAX_CALL_DEPTH || self.steps > MAX_STEPS {
            return Err(self.exhausted().into());
        }
        if self.steps.is_multiple_of(STEPS_PER_CLOCK) {
            allowance::check();
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        if self.steps > MAX_STEPS {
            return limits::exceeded(MAX_STEPS, "calls in one compile");
        }
        limits::exceeded(MAX_CALL_DEPTH, "nested calls, classes and templates")
            .hint("look for a function that calls itself, or a class that inherits itself")
    }
}

/// Notes that an error which arose elsewhere came about through the code at `site`.
#[cold]
pub(crate) fn trace(unwind: Unwind, site: CodeSpan, message: impl FnOnce() -> String) -> Unwind {
    unwind.map_error(|mut error| {
        let place = site.place();
        let is_elsewhere = |other: &bunraku_model::Place| {
            other.span.start != place.span.start
                || !std::sync::Arc::ptr_eq(&other.source, &place.source)
        };
        if error
            .trace
            .last()
            .map(|label| &label.place)
            .or(error.place.as_ref())
            .is_some_and(is_elsewhere)
        {
            // The outermost calls are the user's own code, so a long trace loses its middle.
            if error.trace.len() == MOST_TRACED {
                error.trace.remove(MOST_TRACED / 2);
            }
            error.trace.push(Label { place, message: message() });
        }
        error
    })
}
