//! Messages on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use bunraku_check::lint;
use bunraku_eval::Outcome;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Result};
use bunraku_project::fleet::{Progress, Tally};
use bunraku_project::messages::{self, Sarif, count};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::Status;
use crate::args::{Common, MessageFormat};

pub struct Reporter {
    format: MessageFormat,
    color: ColorChoice,
    is_verbose: bool,
    bar: Mutex<Option<ProgressBar>>,
    sarif: Mutex<Sarif>,
}

impl Reporter {
    pub fn new(common: &Common) -> Reporter {
        Reporter {
            format: common.message_format,
            color: common.color,
            is_verbose: common.verbose,
            bar: Mutex::default(),
            sarif: Mutex::default(),
        }
    }

    pub fn emit(&self, diagnostic: &Diagnostic) {
        self.emit_for(diagnostic, &[]);
    }

    pub fn emit_all<'a>(&self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.emit(diagnostic));
    }

    /// Shows the messages of one node's work, and gives its result.
    pub fn conclude<T>(&self, outcome: Outcome<T>) -> Result<T> {
        self.emit_all(&outcome.messages);
        outcome.result
    }

    /// Shows the error that ended a command, if one did.
    pub fn status_of(&self, result: Result<Status>) -> Status {
        result.inspect_err(|error| self.emit(error)).unwrap_or(Status::Failure)
    }

    /// Shows each message of a fleet once, with the nodes that got it.
    pub fn emit_tally(&self, tally: Tally) {
        let dropped = tally.dropped();
        for group in tally.into_groups() {
            self.emit_for(&group.item, &group.nodes);
        }
        if dropped > 0 {
            self.summary(format!("{} not shown", count(dropped, "further message")));
        }
    }

    pub fn is_human(&self) -> bool {
        self.format == MessageFormat::Human
    }

    /// Whether to sum up a run on files. A quiet success suits hooks and scripts.
    pub fn wants_summary(&self, is_notable: bool) -> bool {
        self.is_human() && (is_notable || io::stderr().is_terminal())
    }

    pub fn summary(&self, text: impl ToString) {
        self.status(DiagnosticCode::Summary, &text.to_string());
    }

    /// Says how the work stands, and tells whether anyone still reads that.
    pub fn status(&self, code: DiagnosticCode, text: &str) -> bool {
        match self.format {
            MessageFormat::Json => self.emit_for(&Diagnostic::new(Level::Info, code, text), &[]),
            MessageFormat::Sarif => true,
            _ => writeln!(io::stderr(), "{text}").is_ok(),
        }
    }

    /// Ends a run: a format that is one document is written now.
    pub fn finish(&self) {
        if self.format == MessageFormat::Sarif {
            self.write(std::mem::take(&mut *self.sarif.lock()).finish(lint::explain));
        }
    }

    /// Shows messages that are text already.
    pub fn write(&self, text: String) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// Whether output to a stream gets colour.
    pub fn uses_color(&self, stream: &impl IsTerminal) -> bool {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        match self.color {
            ColorChoice::Auto => {
                variable("NO_COLOR").is_empty()
                    && variable("TERM") != "dumb"
                    && stream.is_terminal()
            }
            choice => choice == ColorChoice::Always,
        }
    }

    /// Shows a message with the nodes that got it, and tells whether anyone still reads that.
    pub fn emit_for(&self, diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> bool {
        let text = match self.format {
            MessageFormat::Json => messages::json(diagnostic, nodes).into_bytes(),
            _ if diagnostic.level < Level::Notice && !self.is_verbose => return true,
            MessageFormat::Github => messages::github(diagnostic, nodes).into_bytes(),
            MessageFormat::Sarif => {
                self.sarif.lock().add(diagnostic, nodes);
                return true;
            }
            MessageFormat::Human => {
                messages::human(diagnostic, nodes, self.uses_color(&io::stderr()))
            }
        };
        io::stderr().write_all(&text).is_ok()
    }
}

/// A bar that shows only where a person watches.
impl Progress for Reporter {
    fn begin(&self, stage: &'static str, steps: usize) {
        if self.is_human() && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
            let bar = ProgressBar::new(steps as u64).with_message(stage);
            *self.bar.lock() = style.ok().map(|style| bar.with_style(style));
        }
    }

    fn step(&self) {
        self.bar.lock().iter().for_each(|bar| bar.inc(1));
    }

    fn end(&self) {
        self.bar.lock().take().iter().for_each(ProgressBar::finish_and_clear);
    }
}
