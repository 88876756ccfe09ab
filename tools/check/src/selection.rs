//! Which files a command works on.

use std::path::Path;

use bunraku_model::{Diagnostic, Result, error};
use bunraku_project::config::Config;
use bunraku_project::files;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Target;

/// Files and folders, less what is excluded.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The paths as the user gives them. `-` is standard input.
    pub paths: Vec<String>,
    /// What standard input is called. Its ending tells the kind of file.
    pub stdin_name: Option<String>,
    /// What to leave out, even if it is named.
    pub exclude: Exclude,
}

/// What a [`Selection`] comes to.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Selected {
    /// The files to work on.
    pub targets: Vec<Target>,
    /// Messages about what could not be looked at.
    pub remarks: Vec<Diagnostic>,
    /// Whether anything was left out on purpose, so that having no targets is no mistake.
    pub has_skipped: bool,
}

impl Selection {
    /// These paths, with nothing excluded.
    pub fn of(paths: Vec<String>) -> Selection {
        Selection { paths, ..Selection::default() }
    }
}

/// Patterns as in `.gitignore`, for the files that a command leaves out.
#[derive(Clone, Debug, Default)]
pub struct Exclude(Vec<Gitignore>);

impl Exclude {
    /// The patterns of a `bunraku.toml`, and further ones that start from the current folder.
    pub fn new(config: &Config, given: &[String]) -> Result<Exclude> {
        let lists = [(config.folder(), config.excludes()), (None, given)];
        let lists = lists.into_iter().filter(|(_, patterns)| !patterns.is_empty());
        let build = |(folder, patterns): (Option<&str>, &[String])| {
            let mut builder = GitignoreBuilder::new(folder.unwrap_or(files::current_folder()));
            for pattern in patterns {
                // A shell's completion writes `./vendor`.
                let rooted = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
                builder.add_line(None, rooted.unwrap_or(pattern))?;
            }
            builder.build()
        };
        let built = lists.map(build).collect::<Result<_, _>>();
        built.map(Exclude).map_err(|fault| error!(BadArgument, "cannot exclude: {fault}"))
    }

    /// Whether a file or folder is left out, itself or with a folder above it.
    pub fn holds(&self, path: &str, is_folder: bool) -> bool {
        self.0.iter().any(|patterns| {
            let full = files::absolute(path);
            // Outside the patterns' folder, only those that name no folder can apply.
            let below = Path::new(&full).strip_prefix(patterns.path());
            let below = below.unwrap_or(Path::new(full.trim_start_matches('/')));
            patterns.matched_path_or_any_parents(below, is_folder).is_ignore()
        })
    }
}
