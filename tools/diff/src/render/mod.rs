//! The formats of a report.

mod details;
mod html;
mod json;
mod markdown;
mod outline;
mod text;

use crate::Report;

/// A form of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    Text {
        /// Whether to use colour.
        uses_color: bool,
        /// Whether to show every node, line and variant.
        is_whole: bool,
    },
    /// For programs, and for [`Report::read`].
    Json,
    /// For a comment on a pull request.
    Markdown,
    /// One self-contained page, with filters.
    Html,
}

impl Report {
    /// The report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text { uses_color, is_whole } => text::render(self, uses_color, is_whole),
            Format::Json => json::render(self),
            Format::Markdown => markdown::render(self),
            Format::Html => html::render(self),
        }
    }
}
