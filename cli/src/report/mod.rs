//! Messages on standard error.

mod human;
mod machine;

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use bunraku_eval::fleet::Tally;
use bunraku_model::{Diagnostic, DiagnosticCode, Level};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Common, MessageFormat};

/// How many nodes a message names before it only counts them.
const NAMES_SHOWN: usize = 5;

pub struct Reporter {
    format: MessageFormat,
    color: ColorChoice,
    is_verbose: bool,
}

impl Reporter {
    pub fn new(common: &Common) -> Reporter {
        Reporter { format: common.message_format, color: common.color, is_verbose: common.verbose }
    }

    pub fn emit(&self, diagnostic: &Diagnostic) {
        self.emit_for(diagnostic, &[]);
    }

    pub fn emit_all<'a>(&self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.emit(diagnostic));
    }

    /// Shows each message of a fleet once, with the nodes that got it.
    pub fn emit_tally(&self, tally: Tally) {
        let dropped = tally.dropped();
        for group in tally.into_groups() {
            self.emit_for(&group.item, &group.nodes);
        }
        if dropped > 0 {
            self.status(
                DiagnosticCode::Summary,
                &format!("{} not shown", count(dropped, "further message")),
            );
        }
    }

    /// Says how the work stands, and tells whether anyone still reads that.
    pub fn status(&self, code: DiagnosticCode, text: &str) -> bool {
        match self.format {
            MessageFormat::Json => self.emit_for(&Diagnostic::new(Level::Info, code, text), &[]),
            _ => writeln!(io::stderr(), "{text}").is_ok(),
        }
    }

    /// A bar that shows only where a person watches.
    pub fn progress(&self, label: &'static str, length: usize) -> ProgressBar {
        if self.format != MessageFormat::Human || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(length as u64).with_style(style).with_message(label)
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

    fn emit_for(&self, diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> bool {
        let text = match self.format {
            MessageFormat::Json => machine::json(diagnostic, nodes).into_bytes(),
            _ if diagnostic.level < Level::Notice && !self.is_verbose => return true,
            MessageFormat::Github => machine::github(diagnostic, nodes).into_bytes(),
            MessageFormat::Human => human::draw(diagnostic, nodes, self.uses_color(&io::stderr())),
        };
        io::stderr().write_all(&text).is_ok()
    }
}

/// A number with its noun, as in "1 node" or "3 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of some names, as in "a, b and 7 more".
pub fn some_of(names: &[Arc<str>]) -> String {
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    match names.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// Text without the control characters that could steer a terminal. Its length stays the same.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for (at, char) in text.char_indices() {
        let is_layout = || matches!(char, '\n' | '\t') || text[at..].starts_with("\r\n");
        match char.is_control() && !is_layout() {
            true => result.extend(std::iter::repeat_n('?', char.len_utf8())),
            false => result.push(char),
        }
    }
    result
}
