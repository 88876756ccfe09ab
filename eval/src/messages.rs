//! The warnings and log messages of a compile.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::{Diagnostic, Level};
use bunraku_primitives::allowance;
use rustc_hash::FxHashSet;

use crate::environment::{Options, Strict};
use crate::frames::CodeSpan;
use crate::limits::{MAX_MESSAGE_BYTES, MAX_MESSAGES};

/// What a compile has reported so far.
pub(crate) struct Messages {
    all: Vec<Diagnostic>,
    bytes: usize,
    warned: FxHashSet<String>,
    is_quiet: bool,
    surveys: bool,
}

impl Messages {
    pub(crate) fn new(options: &Options) -> Messages {
        let (is_quiet, surveys) = (options.quiet, options.surveys);
        Messages { all: Vec::new(), bytes: 0, warned: FxHashSet::default(), is_quiet, surveys }
    }

    /// Whether messages of this level are kept.
    pub(crate) fn keeps(&self, level: Level) -> bool {
        level >= Level::Notice || !self.is_quiet
    }

    /// Records a message, at `site` unless it has a place.
    pub(crate) fn add(&mut self, mut message: Diagnostic, site: Option<CodeSpan>) {
        if !self.keeps(message.level) {
            return;
        }
        self.bytes += message.message.len();
        if self.all.len() >= MAX_MESSAGES {
            allowance::exceed(MAX_MESSAGES as f64, "messages in one compile");
        } else if self.bytes > MAX_MESSAGE_BYTES {
            allowance::exceed(MAX_MESSAGE_BYTES as f64, "bytes of messages in one compile");
        }
        if message.place.is_none() {
            message.place = site.map(CodeSpan::place);
        }
        self.all.push(message);
    }

    /// Records the warnings of a file.
    #[inline]
    pub(crate) fn add_all(&mut self, warnings: &[Diagnostic]) {
        warnings.iter().for_each(|warning| self.add(warning.clone(), None));
    }

    /// Records a warning, unless one with the same words has been.
    pub(crate) fn add_once(&mut self, warning: Diagnostic, site: Option<CodeSpan>) {
        if self.warned.insert(warning.message.clone()) {
            self.add(warning, site);
        }
    }

    /// Records a message, unless its place has one with the same words.
    #[cold]
    pub(crate) fn add_once_here(&mut self, mut message: Diagnostic, site: Option<CodeSpan>) {
        message.place = message.place.take().or_else(|| site.map(CodeSpan::place));
        let place = message.place.as_ref().map(|place| (place.source.path(), place.span.start));
        if self.warned.insert(format!("{place:?} {}", message.message)) {
            self.add(message, None);
        }
    }

    /// Fails with a fault that only `strict` makes one. A survey records it, and goes on.
    pub(crate) fn refuse(&mut self, fault: Diagnostic, site: Option<CodeSpan>) -> Flow<()> {
        if !self.surveys {
            return Err(fault.into());
        }
        self.add_once_here(fault, site);
        Ok(())
    }

    /// Fails, warns or goes on, as the setting `strict` says.
    pub(crate) fn doubt(
        &mut self,
        mut doubt: Diagnostic,
        strict: Strict,
        site: Option<CodeSpan>,
    ) -> Flow<()> {
        match strict {
            Strict::Error => {
                doubt.level = Level::Error;
                self.refuse(doubt, site)?;
            }
            Strict::Warning => {
                doubt.level = Level::Warning;
                self.add(doubt, site);
            }
            Strict::Off => {}
        }
        Ok(())
    }

    /// Takes out all that was recorded, in order.
    pub(crate) fn take(&mut self) -> Vec<Diagnostic> {
        mem::take(&mut self.all)
    }
}
