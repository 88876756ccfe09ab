//! `bunraku.toml`.
//!
//! The file comes with the code under test, so its paths stay inside the repository, and it has no
//! key for a program or a server.

use std::path::Path;
use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, Dialect, Result, Source, Span, error};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Table};

use crate::args::Common;
use crate::files;

pub const FILE_NAME: &str = "bunraku.toml";

/// A path as the file writes it. [`Config::path`] checks it.
type Written = Spanned<String>;

#[derive(Default)]
pub struct Config {
    /// The file and its folder, if there is one.
    origin: Option<(Arc<Source>, String)>,
    pub keys: Keys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Keys {
    dialect: Option<Spanned<toml::Value>>,
    pub environment: Option<Written>,
    pub environment_name: Option<String>,
    pub manifest: Option<Written>,
    pub modulepath: Option<Vec<Written>>,
    pub basemodulepath: Vec<Written>,
    pub hiera_config: Option<Written>,
    pub hiera_fallback: Option<Written>,
    pub eyaml_key: Option<Written>,
    pub placeholders: bool,
    pub overlay: Vec<Written>,
    pub stubs: Vec<Written>,
    pub answers: Option<Written>,
    pub map: IndexMap<String, Written>,
    pub settings: Table,
    pub facts: Option<Written>,
    pub fact: Table,
    pub trusted: Table,
    pub server_facts: Table,
    pub collect_exported: bool,
    pub nodes: IndexMap<String, NodeKeys>,
    pub diff: DiffKeys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DiffKeys {
    pub ignore: Vec<String>,
    pub mask: Vec<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct NodeKeys {
    pub facts: Option<Written>,
    pub fact: Table,
    pub trusted: Table,
    pub classes: Option<toml::Value>,
    pub parameters: Table,
    pub environment_name: Option<String>,
}

impl Config {
    /// Reads the file that the flags name, or else the one that governs the folder `start`.
    pub fn load(common: &Common, start: &str) -> Result<Config> {
        let file = match &common.config {
            Some(given) => Some(files::absolute(given)),
            None if common.no_config => None,
            None => find(start),
        };
        let Some(file) = file else { return Ok(Config::default()) };
        let folder = path::split(&file).map_or("/", |(folder, _)| folder).to_owned();
        if common.config.is_none() && !stays_inside(&file, &folder) {
            return Err(error!(BadConfig, "{file} is a symlink that leaves the repository"));
        }
        let source = files::read_source(&file, None)?;
        let keys = toml::from_str(source.text());
        let config = Config { origin: Some((source, folder)), keys: Keys::default() };
        match keys {
            Ok(keys) => Ok(Config { keys, ..config }),
            Err(fault) => Err(config.error(fault.span().unwrap_or_default(), fault.message())),
        }
    }

    pub fn file(&self) -> Option<&str> {
        self.origin.as_ref()?.0.path().map(|path| &**path)
    }

    pub fn folder(&self) -> Option<&str> {
        self.origin.as_ref().map(|(_, folder)| &**folder)
    }

    /// The dialect of the flag, or else of the file.
    pub fn dialect(&self, common: &Common) -> Result<Dialect> {
        match (common.dialect, &self.keys.dialect) {
            (None, Some(written)) => (text_of(written.get_ref()).parse::<Dialect>())
                .map_err(|fault| self.error(written.span(), &fault.to_string())),
            (flag, _) => Ok(flag.unwrap_or_default()),
        }
    }

    /// The absolute form of a path in the file.
    pub fn path(&self, written: &Written) -> Result<String> {
        let folder = self.folder().unwrap_or_default();
        let full = path::normalize(&path::join(folder, written.get_ref())).into_owned();
        if stays_inside(&full, folder) {
            return Ok(full);
        }
        let message = format!("'{}' leads outside the repository's files", written.get_ref());
        Err(self.error(written.span(), &message).hint("pass such a path on the command line"))
    }

    pub fn paths(&self, written: &[Written]) -> Result<Vec<String>> {
        written.iter().map(|written| self.path(written)).collect()
    }

    /// The path of a flag, or else that of its key in the file.
    pub fn either(&self, flag: &Option<String>, key: &Option<Written>) -> Result<Option<String>> {
        match flag {
            Some(given) => Ok(Some(files::absolute(given))),
            None => key.as_ref().map(|written| self.path(written)).transpose(),
        }
    }

    fn error(&self, range: std::ops::Range<usize>, message: &str) -> Diagnostic {
        let mut error = error!(BadConfig, "{}", message.replace("field", "key"));
        if let Some((source, _)) = &self.origin {
            error =
                error.at(source.place(Span { start: range.start as u32, end: range.end as u32 }));
        }
        // Serde writes: unknown field `wrong`, expected one of `a`, `b`
        let mut names = message.split('`').skip(1).step_by(2);
        match names.next().filter(|_| message.starts_with("unknown field")) {
            Some("enc" | "allow-exec" | "ldap-url") => {
                error.hint("this file cannot name a program or a server: pass that as a flag")
            }
            Some(wrong) => error.suggest(wrong, names),
            None => error,
        }
    }
}

/// Looks in `start`, and in the folders above it as far as the repository or the current folder.
fn find(start: &str) -> Option<String> {
    let mut found = None;
    for folder in Path::new(start).ancestors() {
        let file = folder.join(FILE_NAME);
        found = found.or(file.exists().then_some(file));
        if found.is_some() && [start, files::current_folder()].map(Path::new).contains(&folder)
            || folder.join(".git").exists()
        {
            return found?.into_os_string().into_string().ok();
        }
    }
    None
}

/// Whether a path is in a folder and not in its `.git`, both as written and as it resolves.
pub fn stays_inside(full: &str, folder: &str) -> bool {
    let is_inside = |full: &str, folder: &str| {
        let is_git = |part: &str| part.eq_ignore_ascii_case(".git");
        path::below(full, folder).is_some_and(|rest| !rest.split('/').any(is_git))
    };
    let existing = Path::new(full).ancestors().find_map(|part| files::real(part.to_str()?));
    let real = existing.zip(files::real(folder));
    is_inside(full, folder) && real.is_some_and(|(full, folder)| is_inside(&full, &folder))
}

/// A value as `puppet.conf` would write it.
pub fn text_of(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
