//! Reports for people.

use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use bunraku_project::messages::{count, printable, some_of};
use indexmap::IndexMap;

use super::{Example, Format, Report, Status};
use crate::Coverage;

struct Page {
    text: String,
    uses_color: bool,
}

pub(super) fn render(report: &Report, format: Format, uses_color: bool) -> String {
    let mut page = Page { text: String::new(), uses_color };
    if format == Format::Documentation {
        page.tree(&report.examples)
    } else {
        page.marks(&report.examples)
    }
    for (status, heading) in [
        (Status::Pending, "Pending"),
        (Status::Unsupported, "Unsupported"),
        (Status::Failed, "Failures"),
    ] {
        page.entries(report, status, heading);
    }
    for error in &report.errors {
        page.line(Some(Status::Failed), 0, &format!("\nAn error {error}"));
    }
    report.coverage.iter().for_each(|coverage| page.coverage(coverage));
    page.left_out(&report.left_out);
    page.line(
        None,
        0,
        &format!(
            "\nFinished in {:.2} seconds, with {}",
            report.seconds,
            count(report.catalogs, "catalog")
        ),
    );
    page.line(
        Some(if report.is_success() { Status::Passed } else { Status::Failed }),
        0,
        &report.summary(),
    );
    page.text
}

impl Page {
    fn write(&mut self, status: Option<Status>, text: &str) {
        let color = status.filter(|_| self.uses_color).map(|status| match status {
            Status::Passed => AnsiColor::Green,
            Status::Failed => AnsiColor::Red,
            Status::Pending => AnsiColor::Yellow,
            Status::Unsupported => AnsiColor::Magenta,
        });
        let style = Style::new().fg_color(color.map(Into::into));
        self.text += &format!("{style}{}{style:#}", printable(text));
    }

    fn line(&mut self, status: Option<Status>, indent: usize, text: &str) {
        for line in text.split('\n') {
            self.write(status, format!("{:indent$}{line}", "").trim_end());
            self.text.push('\n');
        }
    }

    fn marks(&mut self, examples: &[Example]) {
        for run in examples.chunk_by(|a, b| a.status == b.status) {
            self.write(
                Some(run[0].status),
                &[".", "F", "*", "U"][run[0].status as usize].repeat(run.len()),
            );
        }
        self.text.push('\n');
    }

    fn tree(&mut self, examples: &[Example]) {
        let mut open: &[Arc<str>] = &[];
        for example in examples {
            let shared =
                open.iter().zip(&*example.groups).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
            for (depth, group) in example.groups.iter().enumerate().skip(shared) {
                self.line(None, depth * 2, group);
            }
            open = &example.groups;
            let note = ["", " (FAILED)", " (PENDING)", " (UNSUPPORTED)"][example.status as usize];
            self.line(
                Some(example.status),
                open.len() * 2,
                &format!("{}{note}", example.description),
            );
        }
    }

    /// One entry for all examples that end in the same way on the same line, as on each system.
    fn entries(&mut self, report: &Report, status: Status, heading: &str) {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for example in report.examples.iter().filter(|example| example.status == status) {
            // A broken manifest fails every example in the same way, whatever its line.
            let (gist, _) = example.message.split_once("\n# ").unwrap_or((&example.message, ""));
            let is_error = status != Status::Pending && gist.starts_with("error[");
            alike
                .entry((gist, (!is_error).then_some((&example.file, example.line))))
                .or_default()
                .push(example);
        }
        if !alike.is_empty() {
            self.line(None, 0, &format!("\n{heading}:"));
        }
        for (number, examples) in alike.values().enumerate() {
            let first = examples[0];
            self.line(None, 2, &format!("\n{}) {}", number + 1, first.full_description));
            self.line(Some(status), 5, &first.message);
            if examples.len() > 1 {
                let others: indexmap::IndexSet<_> =
                    examples[1..].iter().map(|it| difference(first, it)).collect();
                let others = some_of(&Vec::from_iter(others));
                self.line(
                    None,
                    5,
                    &format!("the same in {}: {others}", count(examples.len() - 1, "more example")),
                );
            }
            if status != Status::Pending {
                self.line(
                    None,
                    5,
                    &format!(
                        "rerun: bunraku test {}",
                        shlex::try_quote(&first.id).unwrap_or_default()
                    ),
                );
            }
        }
    }

    fn coverage(&mut self, coverage: &Coverage) {
        let (total, percentage) = (coverage.total, coverage.percentage());
        let touched = total - coverage.untouched.len();
        self.line(
            None,
            0,
            &format!("\nResource coverage: {percentage:.2}% ({touched} of {total})"),
        );
        coverage
            .untouched
            .iter()
            .for_each(|reference| self.line(None, 2, &format!("untouched: {reference}")));
        if coverage.is_too_low() {
            self.line(Some(Status::Failed), 0, &format!("The suite demands {}%", coverage.least));
        }
    }

    fn left_out(&mut self, files: &[String]) {
        let mut folders = IndexMap::<_, usize>::new();
        for file in files {
            *folders
                .entry(file.match_indices('/').nth(1).map_or(&**file, |(at, _)| &file[..at]))
                .or_default() += 1;
        }
        let named: Vec<_> = folders
            .iter()
            .map(|(folder, files)| format!("{folder} ({})", count(*files, "file")))
            .collect();
        if !named.is_empty() {
            self.line(
                None,
                0,
                &format!(
                    "\nLeft out, since they are not specs of catalogs or functions: {}",
                    named.join(", ")
                ),
            );
        }
    }
}

/// The outermost description of `other` that `first` does not have.
fn difference(first: &Example, other: &Example) -> Arc<str> {
    let differing = other
        .groups
        .iter()
        .enumerate()
        .find(|(depth, group)| first.groups.get(*depth) != Some(group));
    differing.map_or_else(|| other.description.as_str().into(), |(_, group)| Arc::clone(group))
}
