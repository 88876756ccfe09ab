//! The formats of a report.

mod html;
mod json;
mod markdown;
mod outline;
mod text;

use bunraku_eval::host::path;
use bunraku_model::diff::Report;

use crate::args::ReportFormat;
use crate::commands::Context;

/// A report, with what is needed to show it.
pub struct View<'a> {
    pub report: &'a Report,
    /// What the old and the new side are called.
    pub sides: [String; 2],
    /// The environment's folder, from which files are named.
    pub root: &'a str,
}

impl View<'_> {
    pub fn render(&self, format: ReportFormat, context: &Context) -> String {
        match format {
            ReportFormat::Text => {
                let uses_color = context.reporter.uses_color(&std::io::stdout());
                text::render(self, uses_color, context.common.verbose)
            }
            ReportFormat::Json => json::render(self),
            ReportFormat::Markdown => markdown::render(self),
            ReportFormat::Html => html::render(self),
        }
    }

    fn file<'f>(&self, file: &'f str) -> &'f str {
        path::below(file, self.root).unwrap_or(file)
    }
}
