//! Findings in the forms that puppet-lint's flags ask for.

use std::fmt::Write;

use bunraku_model::{Diagnostic, DiagnosticCode, Level, Place, Result, bail};
use bunraku_project::messages::{Sarif, count, printable, without_commands};
use bunraku_project::{Bounds, files};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use xxhash_rust::xxh3::xxh3_128;

use super::run::LintedFile;
use super::{Finding, Linted, Rule, Settings};

const FIELDS: [&str; 9] =
    ["message", "line", "column", "kind", "check", "fullpath", "path", "filename", "KIND"];

/// What a check's code means, for a report that explains its codes.
pub fn explain(code: DiagnosticCode) -> Option<&'static str> {
    let DiagnosticCode::Lint(name) = code else { return None };
    Some(Rule::named(name)?.about)
}

/// The pattern of `--log-format`, unless it names a field that findings lack.
pub(super) fn checked_format(format: &str) -> Result<String> {
    let format = format.replace("%{linenumber}", "%{line}");
    let mut names = format.split("%{").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    match names.find(|name| !FIELDS.contains(name)) {
        Some(name) => bail!(BadArgument, "a finding has no '{name}', only {}", FIELDS.join(", ")),
        None => Ok(format),
    }
}

/// A finding that is shown, with puppet-lint's word for its state.
struct Row<'a> {
    finding: &'a Finding,
    place: &'a Place,
    kind: &'static str,
}

impl Row<'_> {
    fn path(&self) -> &str {
        self.place.source.path().map_or("", |path| path)
    }

    fn field(&self, name: &str) -> String {
        match name {
            "message" => self.finding.diagnostic.message.clone(),
            "line" => self.place.line().to_string(),
            "column" => self.place.column().to_string(),
            "kind" => self.kind.to_owned(),
            "KIND" => self.kind.to_uppercase(),
            "check" => self.finding.diagnostic.code.to_string(),
            "fullpath" => files::absolute(self.path()),
            "filename" => self.path().rsplit('/').next().unwrap_or_default().to_owned(),
            _ => self.path().to_owned(),
        }
    }

    fn context(&self) -> &str {
        let source = &self.place.source;
        &source.text()[source.line_span(self.place.line()).range()]
    }

    fn is_open(&self) -> bool {
        matches!(self.kind, "error" | "warning")
    }

    fn write_line(&self, out: &mut String, format: &str, with_context: bool) {
        let mut pieces = format.split("%{");
        out.extend(pieces.next());
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or(("message", piece));
            out.extend([&*without_commands(&self.field(name).replace('\n', " ")), rest]);
        }
        out.push('\n');
        if let Some(reason) = self.finding.ignored.as_ref().filter(|reason| !reason.is_empty()) {
            let _ = writeln!(out, "  {}", without_commands(reason));
        }
        if with_context && self.kind != "fixed" {
            let source = &self.place.source;
            let first = source.column(source.line_span(self.place.line()).start);
            let offset = " ".repeat(self.place.column().saturating_sub(first) as usize);
            let _ = writeln!(out, "\n  {}\n  {offset}^\n", without_commands(self.context()));
        }
    }

    fn to_json(&self, with_context: bool) -> Json {
        let mut row: Json = FIELDS.iter().map(|name| (*name, self.field(name))).collect();
        (row["line"], row["column"]) = (self.place.line().into(), self.place.column().into());
        if let Some(reason) = &self.finding.ignored {
            row["reason"] = reason.as_str().into();
        }
        if with_context {
            row["context"] = self.context().into();
        }
        row
    }
}

fn rows<'a>(file: &'a LintedFile, settings: &'a Settings) -> impl Iterator<Item = Row<'a>> {
    let left = file.findings.iter().filter_map(|finding| {
        let level = finding.diagnostic.level;
        match &finding.ignored {
            Some(_) => settings.show_ignored.then_some((finding, "ignored")),
            None if level < Level::Warning => None,
            None => (settings.error_level.is_none_or(|only| only == level))
                .then_some((finding, level.as_str())),
        }
    });
    let all = file.fixed.iter().map(|finding| (finding, "fixed")).chain(left);
    all.filter_map(|(finding, kind)| {
        Some(Row { finding, kind, place: finding.diagnostic.place.as_ref()? })
    })
}

impl Linted {
    fn rows<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = Row<'a>> {
        self.files.iter().flat_map(|file| rows(file, settings))
    }

    fn open(&self) -> impl Iterator<Item = &Diagnostic> {
        let all = self.files.iter().flat_map(|file| &file.findings);
        all.filter(|it| it.ignored.is_none()).map(|it| &it.diagnostic)
    }

    fn count(&self, level: Level) -> usize {
        self.open().filter(|it| it.level == level).count()
    }

    /// Whether the run should fail a job. As in puppet-lint, hidden findings count too.
    pub fn has_failed(&self, settings: &Settings) -> bool {
        self.remarks.iter().any(|remark| remark.level == Level::Error)
            || self.count(Level::Error) > 0
            || settings.fail_on_warnings && self.count(Level::Warning) > 0
    }

    /// The messages that are no findings.
    pub fn notes(&self) -> impl Iterator<Item = &Diagnostic> {
        self.open().filter(|it| it.level < Level::Warning).chain(&self.remarks)
    }

    /// The findings to show, as messages. An ignored one is a notice.
    pub fn messages<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = Diagnostic> {
        self.rows(settings).filter(|row| row.kind != "fixed").map(|row| {
            let mut message = row.finding.diagnostic.clone();
            if let Some(reason) = &row.finding.ignored {
                let text = format!("{}: ignored {}: {}", row.place, message.code, message.message);
                message.message = [&*text, reason].join(if reason.is_empty() { "" } else { "; " });
                message.level = Level::Notice;
            }
            message
        })
    }

    /// The findings to show, each as `PATH:LINE:COLUMN: warning[CHECK]: MESSAGE` with its hints.
    pub fn lines(&self, settings: &Settings) -> String {
        let mut out = String::new();
        for Row { finding, place, kind } in self.rows(settings).filter(|row| row.kind != "fixed") {
            let message = &finding.diagnostic;
            let mut line = format!("{place}: {kind}[{}]: {}", message.code, message.message);
            let further = message.hints.iter().chain(&finding.ignored).filter(|it| !it.is_empty());
            further.for_each(|text| line.extend(["; ", text]));
            out.extend([&line.replace('\n', " "), "\n"]);
        }
        without_commands(&printable(&out))
    }

    /// The counts of a run, and whether it found anything.
    pub fn summary(&self) -> (String, bool) {
        let fixed: usize = self.files.iter().map(|file| file.fixed.len()).sum();
        let (errors, warnings) = (self.count(Level::Error), self.count(Level::Warning));
        let (files, left) = (count(self.files.len(), "file"), count(errors, "error"));
        let done = if fixed > 0 { format!(", {fixed} fixed") } else { String::new() };
        let text = format!("linted {files}: {left}, {}{done}", count(warnings, "warning"));
        (text, fixed + errors + warnings > 0)
    }

    /// The findings as `--sarif`, `--json` or `--log-format` asks for them, if one does.
    pub fn formatted(&self, settings: &Settings) -> Option<String> {
        if settings.sarif {
            let mut log = Sarif::default();
            self.messages(settings).for_each(|message| log.add(&message, &[]));
            return Some(log.finish(explain));
        } else if settings.json {
            let of_file = |file| rows(file, settings).map(|row| row.to_json(settings.with_context));
            let files: Json = self.files.iter().map(|it| Json::from_iter(of_file(it))).collect();
            return Some(format!("{files:#}\n"));
        }
        let (format, mut out) = (settings.log_format.as_ref()?, String::new());
        self.rows(settings).for_each(|row| row.write_line(&mut out, format, settings.with_context));
        // A pattern may be written to make a runner's commands, but no finding may add its own.
        Some(printable(&out))
    }

    /// Writes a Code Climate report, if a flag or `$CODECLIMATE_REPORT_FILE` names a file for it.
    pub fn write_code_climate(&self, settings: &Settings) -> Result<()> {
        let from_outside = || std::env::var("CODECLIMATE_REPORT_FILE").ok();
        let Some(file) = settings.codeclimate_report_file.clone().or_else(from_outside) else {
            return Ok(());
        };
        // A fingerprint has no line number, so that a finding keeps it when code above it changes.
        let mut repeats = FxHashMap::<u128, u128>::default();
        let issues = self.rows(settings).filter(Row::is_open).map(|row| {
            let (check, line) = (row.field("check"), row.place.line());
            let print = xxh3_128([row.path(), &check, row.context()].join("\0").as_bytes());
            let repeat = repeats.entry(print).and_modify(|count| *count += 1).or_default();
            json!({
                "type": "issue",
                "check_name": check,
                "description": row.field("message"),
                "categories": ["Style"],
                "severity": if row.kind == "error" { "major" } else { "minor" },
                "location": { "path": row.path(), "lines": { "begin": line, "end": line } },
                "fingerprint": format!("{:032x}", print.wrapping_add(*repeat)),
            })
        });
        let target = Bounds::around(files::current_folder()).check(&file)?;
        let report = format!("{:#}\n", Json::from_iter(issues));
        std::fs::write(target, report).map_err(|cause| files::unwritable(&file, cause))
    }
}
