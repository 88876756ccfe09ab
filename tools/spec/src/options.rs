//! What stays the same for all runs of a suite.

use bunraku_eval::host::{Host, path};
use bunraku_model::{Result, Source, error};

/// The variables that the gems around RSpec read. A spec sees no others unless it is given them.
const KNOWN_VARIABLES: [&str; 6] = [
    "FACTERDB_SEARCH_PATHS",
    "FACTERDB_SKIP_DEFAULTDB",
    "MODULEPATH",
    "SPEC_FACTS_OS",
    "SPEC_FACTS_STRICT",
    "STRICT_VARIABLES",
];

/// How to open a [`Suite`](crate::Suite).
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// FacterDB's folder, if it is not the one of `bunraku install` or of an installed gem.
    pub facterdb: Option<String>,
    /// What specs find in `ENV`.
    pub variables: Vec<(String, String)>,
    /// Libraries to load before the spec files, after those that `.rspec` names.
    pub libraries: Vec<String>,
    /// The folder that keeps which examples have failed, from one process to the next.
    pub history: Option<String>,
    /// Whether each run keeps what it read, for [`Suite::has_changed`](crate::Suite::has_changed).
    pub is_watched: bool,
}

impl Options {
    /// Those variables of this process that the gems around RSpec read.
    pub fn known_variables() -> impl Iterator<Item = (String, String)> {
        KNOWN_VARIABLES
            .into_iter()
            .filter_map(|name| Some((name.into(), std::env::var(name).ok()?)))
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

/// The flags of `.rspec` that can change an outcome.
#[derive(Default)]
pub(crate) struct Flags {
    pub(crate) libraries: Vec<String>,
    pub(crate) load_path: Vec<String>,
    pub(crate) tags: Vec<String>,
}

impl Flags {
    pub(crate) fn read(host: &dyn Host, root: &str) -> Result<Flags> {
        let (file, mut flags) = (path::join(root, ".rspec"), Flags::default());
        let Ok(bytes) = host.read(&file) else { return Ok(flags) };
        let text = Source::decode(&file, bytes)?.text().replace(['\r', '\u{feff}'], " ");
        let words = shlex::split(&text)
            .ok_or_else(|| error!(BadConfig, "a quote in '{file}' is not closed"))?;
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (name, attached) = match word.split_once('=') {
                Some((name, value)) if word.starts_with("--") => (name, value),
                _ if word.starts_with("--") => (word, ""),
                _ => word.split_at_checked(2).unwrap_or((word, "")),
            };
            let list = match name {
                "-r" | "--require" => &mut flags.libraries,
                "-t" | "--tag" => &mut flags.tags,
                "-I" => &mut flags.load_path,
                _ => continue,
            };
            list.extend(
                Some(attached)
                    .filter(|it| !it.is_empty())
                    .or_else(|| words.next())
                    .map(str::to_owned),
            );
        }
        Ok(flags)
    }
}
