//! `bunraku check`.

mod file;
mod find;
mod layout;

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::OnceLock;

use bunraku_eval::fleet::{catch_panic, for_each_index};
use bunraku_eval::host::Stamp;
use bunraku_model::{Diagnostic, DiagnosticCode, Dialect, Level, Result, error};
pub use file::FileKind;
use file::Target;

use super::Context;
use crate::args::{CheckArgs, MessageFormat};
use crate::report::count;
use crate::site::Config;
use crate::{Status, files, watch};

pub fn run(context: &Context, args: &CheckArgs) -> Result<Status> {
    let first = files::absolute(args.paths.first().map_or(".", |first| first));
    let dialect = Config::load(&context.common, &first)?.dialect(&context.common)?;
    let checker = Checker {
        context,
        dialect,
        is_watched: args.watch,
        stdin_name: args.stdin_name.as_deref(),
    };
    if args.watch {
        return checker.watch(&args.paths);
    }
    let (targets, remarks) = find::targets(&args.paths, checker.stdin_name);
    Ok(checker.report(&remarks, checker.check_all(&targets).iter()))
}

struct Checker<'a> {
    context: &'a Context<'a>,
    dialect: Dialect,
    is_watched: bool,
    stdin_name: Option<&'a str>,
}

impl Checker<'_> {
    fn check(&self, target: &Target) -> Vec<Diagnostic> {
        let check = || {
            let source = files::read_source(&target.path, self.stdin_name)?;
            Ok(target.check(&source, self.dialect))
        };
        catch_panic(check).unwrap_or_else(|error| vec![error])
    }

    /// The messages of each file.
    fn check_all(&self, targets: &[Target]) -> Vec<Vec<Diagnostic>> {
        let results: Vec<_> = targets.iter().map(|_| OnceLock::new()).collect();
        let threads = if targets.len() > 1 { self.context.common.threads() } else { 1 };
        for_each_index(targets.len(), threads, |_: &mut (), index| {
            results[index].get_or_init(|| self.check(&targets[index]));
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn report<'a>(
        &self,
        remarks: &'a [Diagnostic],
        by_file: impl ExactSizeIterator<Item = &'a Vec<Diagnostic>>,
    ) -> Status {
        let (reporter, files) = (self.context.reporter, by_file.len());
        let (mut errors, mut warnings) = (0, 0);
        for message in remarks.iter().chain(by_file.flatten()) {
            reporter.emit(message);
            *(if message.level == Level::Error { &mut errors } else { &mut warnings }) += 1;
        }
        if files == 0 && errors == 0 {
            reporter
                .emit(&error!(NoFiles, "there is no manifest, template or Hiera data to check"));
            return Status::Failure;
        }
        // A quiet success suits hooks and scripts.
        if self.context.common.message_format == MessageFormat::Human
            && (errors + warnings > 0 || self.is_watched || std::io::stderr().is_terminal())
        {
            let (errors, warnings) = (count(errors, "error"), count(warnings, "warning"));
            reporter.status(
                DiagnosticCode::Summary,
                &format!("checked {}: {errors}, {warnings}", count(files, "file")),
            );
        }
        Status::failed_if(errors > 0)
    }

    /// Checks again after each change, reading only the files that changed.
    fn watch(&self, paths: &[String]) -> Result<Status> {
        let look = || {
            let (targets, remarks) = find::targets(paths, self.stdin_name);
            let stamp = |target: Target| (files::stamp(&target.path), target);
            (targets.into_iter().map(stamp).collect::<Vec<_>>(), remarks)
        };
        let mut known: HashMap<(Option<Stamp>, Target), Vec<Diagnostic>> = HashMap::new();
        loop {
            let (states, remarks) = look();
            let mut earlier = std::mem::take(&mut known);
            known.extend(states.iter().filter_map(|state| earlier.remove_entry(state)));
            let new: Vec<_> = states.iter().filter(|state| !known.contains_key(state)).collect();
            let targets: Vec<_> = new.iter().map(|(_, target)| target.clone()).collect();
            known.extend(new.into_iter().cloned().zip(self.check_all(&targets)));
            let status = self.report(&remarks, states.iter().map(|state| &known[state]));
            if !watch::wait(self.context.reporter, || look().0 != states) {
                return Ok(status);
            }
        }
    }
}
