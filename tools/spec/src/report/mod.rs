//! What became of a run, and its formats.

mod machine;
mod text;

use std::sync::Arc;

use bunraku_model::Diagnostic;
use bunraku_project::messages::count;

use crate::Coverage;

/// How an example ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// All its expectations held.
    Passed,
    /// An expectation did not hold, or the code raised an error.
    Failed,
    /// It was skipped, or it failed and was marked as pending.
    Pending,
    /// It needs something that bunraku lacks, so its outcome is not known.
    Unsupported,
}

impl Status {
    /// Whether it makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Status::Failed | Status::Unsupported)
    }
}

/// An example that has run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// RSpec's id, such as `./spec/classes/init_spec.rb[1:2:1]`.
    pub id: String,
    /// Its own description, or that of its last matcher.
    pub description: String,
    /// The same after those of its groups.
    pub full_description: String,
    /// The descriptions of its groups, outermost first.
    pub groups: Arc<[Arc<str>]>,
    /// The file that it is written in.
    pub file: String,
    /// The line that it starts on.
    pub line: u32,
    /// How it ended.
    pub status: Status,
    /// Why it did not pass.
    pub message: String,
    /// How long it took.
    pub seconds: f64,
}

/// What became of a run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The examples, in the order of their files.
    pub examples: Vec<Example>,
    /// What went wrong outside any example, such as a file that does not load.
    pub errors: Vec<String>,
    /// The spec files that are not of catalogs or functions, and were not loaded.
    pub left_out: Vec<String>,
    /// The coverage of resources, if the suite asks for it.
    pub coverage: Option<Coverage>,
    /// What the specs have printed.
    pub output: String,
    /// What may be behind a failure.
    pub warnings: Vec<Diagnostic>,
    /// How many catalogs were compiled.
    pub catalogs: usize,
    /// How long it took.
    pub seconds: f64,
}

/// A form of a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A character for each example, and then the failures.
    #[default]
    Progress,
    /// The descriptions as a tree, and then the failures.
    Documentation,
    /// RSpec's JSON.
    Json,
    /// JUnit's XML.
    Junit,
}

impl Report {
    /// Whether nothing failed, and the coverage is what the suite demands.
    pub fn is_success(&self) -> bool {
        self.errors.is_empty()
            && !self.examples.iter().any(|example| example.status.is_failure())
            && !self.coverage.as_ref().is_some_and(Coverage::is_too_low)
    }

    /// How many examples ended so.
    pub fn count(&self, status: Status) -> usize {
        self.examples.iter().filter(|example| example.status == status).count()
    }

    /// The counts in one line, such as `12 examples, 1 failure, 2 pending`.
    pub fn summary(&self) -> String {
        let mut parts = vec![
            count(self.examples.len(), "example"),
            count(self.count(Status::Failed), "failure"),
        ];
        for (status, word) in [(Status::Unsupported, "unsupported"), (Status::Pending, "pending")] {
            parts.extend(
                Some(self.count(status)).filter(|it| *it > 0).map(|it| format!("{it} {word}")),
            );
        }
        if !self.errors.is_empty() {
            parts.push(format!("{} outside of examples", count(self.errors.len(), "error")));
        }
        parts.join(", ")
    }

    /// The report as text. Only the formats for people have colour.
    pub fn render(&self, format: Format, uses_color: bool) -> String {
        match format {
            Format::Progress | Format::Documentation => text::render(self, format, uses_color),
            Format::Json => machine::json(self),
            Format::Junit => machine::junit(self),
        }
    }
}
