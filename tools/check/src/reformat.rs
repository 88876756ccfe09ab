//! The formatter, run on many files.

use std::sync::Arc;

use bunraku_format::{Refusal, format};
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{Diagnostic, Dialect, Level, Result, Source, error};
use bunraku_project::files;
use bunraku_project::fleet::Workers;

use crate::{FileKind, Selection, Target};

/// What became of formatting some files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reformatted {
    /// How many manifests there were.
    pub files: usize,
    /// Those whose layout was not the formatter's, in their order.
    pub changes: Vec<Reformat>,
    /// What standard input becomes, if it was read. Unless it can be formatted, that is itself.
    pub output: Option<String>,
    /// Why files were left alone.
    pub messages: Vec<Diagnostic>,
}

/// A file before and after formatting.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reformat {
    /// What it held.
    pub old: Arc<Source>,
    /// What it should hold.
    pub new: String,
}

impl Reformat {
    /// An error at the first line that changes.
    pub fn diagnostic(&self) -> Diagnostic {
        let same =
            self.old.text().bytes().zip(self.new.bytes()).take_while(|(old, new)| old == new);
        let line = self.old.line_span(self.old.line(same.count() as u32));
        error!(Unformatted, "this file is not formatted")
            .at(self.old.place(line))
            .hint("run `bunraku fmt`")
    }

    /// The change as a unified diff, which `patch -p0` takes.
    pub fn diff(&self) -> String {
        let path = self.old.path().map_or("", |path| path);
        let diff = similar::TextDiff::configure()
            .timeout(DIFF_TIME)
            .diff_lines(self.old.text(), &self.new);
        diff.unified_diff().header(path, path).to_string()
    }
}

/// How long to look for the shortest diff. After that, it gets longer.
const DIFF_TIME: std::time::Duration = std::time::Duration::from_secs(1);

impl Reformatted {
    /// Whether some file could not be read, formatted or written.
    pub fn has_failed(&self) -> bool {
        self.messages.iter().any(|message| message.level == Level::Error)
    }
}

impl Selection {
    /// Formats the manifests and plans. With `writes`, each that changes is replaced as a whole.
    pub fn reformat(&self, dialect: Dialect, writes: bool, workers: &Workers) -> Reformatted {
        let mut selected = self.find();
        let found = selected.targets.len();
        selected.targets.retain(|target| kind_of(target).is_some());
        selected.has_skipped |= selected.targets.len() < found;
        let results = self.map_files(&selected.targets, workers, |target, source, admit| {
            let new = kind_of(target).map_or(Ok(None), |kind| formatted(source, kind, dialect));
            if !matches!(new, Ok(None)) {
                admit()?;
            }
            if let Ok(Some(new)) = &new
                && writes
                && target.path != "-"
            {
                files::replace(&target.path, new.as_bytes())?;
            }
            Ok((Arc::clone(source), new))
        });
        let mut all = Reformatted { files: results.len(), ..Reformatted::default() };
        all.messages.extend(selected.no_files());
        all.messages.append(&mut selected.remarks);
        // An editor replaces its text with the output, also if that text is skipped.
        if self.paths.iter().any(|it| it == "-") && selected.targets.iter().all(|it| it.path != "-")
        {
            match files::read_source("-", self.stdin_name.as_deref()) {
                Ok(input) => all.output = Some(input.text().to_owned()),
                Err(fault) => all.messages.push(fault),
            }
        }
        for (target, result) in selected.targets.iter().zip(results) {
            if let Ok((old, new)) = &result
                && target.path == "-"
            {
                all.output =
                    Some(new.iter().flatten().next().map_or(old.text(), |new| new).to_owned());
            }
            match result {
                Ok((old, Ok(new))) => all.changes.extend(new.map(|new| Reformat { old, new })),
                Ok((_, Err(fault))) | Err(fault) => all.messages.push(fault),
            }
        }
        all
    }
}

fn kind_of(target: &Target) -> Option<SourceKind> {
    match target.kind {
        FileKind::Puppet(kind) if kind != SourceKind::Template => Some(kind),
        _ => None,
    }
}

/// The new text, unless it is the old one.
fn formatted(source: &Arc<Source>, kind: SourceKind, dialect: Dialect) -> Result<Option<String>> {
    format(source.text(), kind, dialect).map(|new| (new != source.text()).then_some(new)).map_err(
        |refusal| {
            let syntax_error = || validate::check(source, kind, dialect).error().cloned();
            let span = if let Refusal::Changed(span) = refusal { span } else { Default::default() };
            let own = matches!(refusal, Refusal::Syntax(_)).then(syntax_error).flatten();
            own.unwrap_or_else(|| error!(Unsupported, "{refusal}").at(source.place(span)))
        },
    )
}
