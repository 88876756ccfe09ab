//! Which rules run and how they report, and where a repository says so.

use std::path::Path;

use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, Level, Result};
use bunraku_primitives::wildcard;
use bunraku_project::files;
use rustc_hash::FxHashMap;

use super::{Rule, gems};

const RC_FILE: &str = ".puppet-lint.rc";

/// What puppet-lint's [flags](super::FLAGS) set. Each field is named after its flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The rules that were turned on or off by name.
    pub(super) switched: FxHashMap<&'static str, bool>,
    /// The gems whose rules run unless they are turned off.
    pub(super) plugins: Vec<&'static str>,
    pub(super) relative: bool,
    pub(super) top_scope_variables: Vec<String>,
    pub(super) chars_per_indent: usize,
    pub(super) ignore_paths: Vec<String>,
    pub(super) fail_on_warnings: bool,
    pub(super) error_level: Option<Level>,
    pub(super) show_ignored: bool,
    pub(super) with_context: bool,
    /// The pattern of puppet-lint's lines, if a flag asks for those.
    pub(super) log_format: Option<String>,
    pub(super) json: bool,
    pub(super) sarif: bool,
    pub(super) fix: bool,
    pub(super) codeclimate_report_file: Option<String>,
    /// Whether to list the rules in place of running them.
    pub list_checks: bool,
    /// What a file of flags asked for that cannot be done.
    pub warnings: Vec<Diagnostic>,
}

impl Default for Settings {
    /// Those of puppet-lint without plugins, and the checks of names.
    fn default() -> Settings {
        Settings {
            switched: FxHashMap::default(),
            plugins: Vec::new(),
            relative: false,
            top_scope_variables: Vec::new(),
            chars_per_indent: 2,
            ignore_paths: vec!["vendor/**/*.pp".to_owned()],
            fail_on_warnings: false,
            error_level: None,
            show_ignored: false,
            with_context: false,
            log_format: None,
            json: false,
            sarif: false,
            fix: false,
            list_checks: false,
            codeclimate_report_file: None,
            warnings: Vec::new(),
        }
    }
}

impl Settings {
    /// The settings for an absolute path: the plugins that its Gemfile names, and the flags of the
    /// machine's, the user's and the repository's `.puppet-lint.rc`.
    pub fn for_folder(folder: &str) -> Result<Settings> {
        Settings::from_nearest(&[folder], true)
    }

    /// Like [`Settings::for_folder`], for a command. As in puppet-lint, the files of the current
    /// folder come first, unless the path is not in it.
    pub fn find(full: &str, reads_flags: bool) -> Result<Settings> {
        let current = Some(files::current_folder()).filter(|it| path::below(full, it).is_some());
        Settings::from_nearest(&[current.unwrap_or(full), full], reads_flags)
    }

    fn from_nearest(starts: &[&str], reads_flags: bool) -> Result<Settings> {
        let mut settings = Settings::default();
        if let Some(folder) = nearest("Gemfile", starts) {
            settings.plugins = gems::named_in(folder);
        }
        if reads_flags {
            let home = std::env::var("HOME").map(|home| path::join(&home, RC_FILE));
            let outer = std::iter::once("/etc/puppet-lint.rc".to_owned()).chain(home);
            outer.filter(|it| Path::new(it).is_file()).try_for_each(|it| settings.read(&it))?;
            if let Some(folder) = nearest(RC_FILE, starts) {
                settings.read_inside(&path::join(folder, RC_FILE), folder, 0)?;
            }
        }
        Ok(settings)
    }

    /// Whether a rule runs.
    pub fn is_on(&self, rule: &Rule) -> bool {
        let by_default = || !rule.is_opt_in && rule.gem.is_none_or(|it| self.plugins.contains(&it));
        self.switched.get(rule.name).copied().unwrap_or_else(by_default)
    }

    /// Whether `--ignore-paths` leaves out a file, whose path is as the user would write it.
    pub fn ignores(&self, file: &str) -> bool {
        let file = files::shorten(file.trim_start_matches("./"));
        // puppet-lint lets `*` match a slash, and its Rake task lets `**/` match nothing.
        let modes = [0, wildcard::PATHNAME];
        let matches = |pattern| modes.iter().any(|mode| wildcard::matches(pattern, file, *mode));
        self.ignore_paths.iter().map(|it| it.trim_start_matches("./")).any(matches)
    }
}

/// The folders from an absolute path up to the top of its repository. Outside one, that is all of
/// them.
fn folders_above(start: &str) -> impl Iterator<Item = &str> {
    let top = files::repository_of(start).unwrap_or("/");
    let all = Path::new(start).ancestors().filter_map(Path::to_str);
    all.take_while(move |folder| folder.len() >= top.len())
}

/// The first folder at or above one of `starts` that has a file of this name.
fn nearest<'a>(name: &str, starts: &[&'a str]) -> Option<&'a str> {
    let home = std::env::var("HOME").unwrap_or_default();
    let mut folders = starts.iter().flat_map(|start| folders_above(start));
    folders.find(|folder| {
        Path::new(folder).join(name).is_file() && (*folder != home || starts.contains(folder))
    })
}
