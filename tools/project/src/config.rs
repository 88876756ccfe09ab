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

use crate::Bounds;
use crate::files::{self, stays_inside};

/// The name of the file.
pub const FILE_NAME: &str = "bunraku.toml";

/// A path as the file writes it. [`Config::path`] checks it.
type Written = Spanned<String>;

/// Which `bunraku.toml` to read.
#[derive(Clone, Debug, Default)]
pub enum ConfigChoice {
    /// The one that governs the folder, if any does.
    #[default]
    Nearest,
    /// This file.
    File(String),
    /// None at all.
    None,
}

/// A `bunraku.toml`. The default is that of a repository without one.
#[derive(Default)]
pub struct Config {
    /// The file and its folder, if there is one.
    origin: Option<(Arc<Source>, String)>,
    pub(crate) keys: Keys,
    /// Where a new file could take its place.
    pub(crate) candidates: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Keys {
    dialect: Option<Spanned<toml::Value>>,
    pub environment: Option<Written>,
    pub environment_name: Option<String>,
    pub manifest: Option<Written>,
    pub modulepath: Option<Vec<Written>>,
    pub basemodulepath: Vec<Written>,
    pub hiera_config: Option<Written>,
    pub hiera_fallback: Option<Written>,
    pub eyaml_key: Option<Spanned<toml::Value>>,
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
    exclude: Vec<String>,
    pub nodes: IndexMap<String, NodeKeys>,
    pub diff: DiffKeys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DiffKeys {
    pub ignore: Vec<String>,
    pub mask: Vec<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct NodeKeys {
    pub facts: Option<Written>,
    pub fact: Table,
    pub trusted: Table,
    pub classes: Option<toml::Value>,
    pub parameters: Table,
    pub environment_name: Option<String>,
}

impl Config {
    /// Reads the chosen file. The search for the nearest starts at the absolute path `start`.
    pub fn load(choice: &ConfigChoice, start: &str) -> Result<Config> {
        let mut candidates = Vec::new();
        let file = match choice {
            ConfigChoice::File(given) => Some(Bounds::around(start).check(given)?),
            ConfigChoice::None => None,
            ConfigChoice::Nearest => find(start, &mut candidates),
        };
        let Some(file) = file else { return Ok(Config { candidates, ..Config::default() }) };
        let folder = path::split(&file).map_or("/", |(folder, _)| folder);
        if matches!(choice, ConfigChoice::Nearest) && !stays_inside(&file, folder) {
            return Err(error!(BadConfig, "{file} is a symlink that leaves the repository"));
        }
        Ok(Config { candidates, ..Config::parse(&file, files::read(&file)?)? })
    }

    /// Takes `bytes` for the content of the file at an absolute path, as a revision may have it.
    pub fn parse(file: &str, bytes: Vec<u8>) -> Result<Config> {
        let folder = path::split(file).map_or("/", |(folder, _)| folder).to_owned();
        let source = Source::decode(file, bytes)?;
        let keys = toml::from_str(source.text());
        let config = Config { origin: Some((source, folder)), ..Config::default() };
        match keys {
            Ok(keys) => Ok(Config { keys, ..config }),
            Err(fault) => Err(config.error(fault.span().unwrap_or_default(), fault.message())),
        }
    }

    /// The path of the file, if there is one.
    pub fn file(&self) -> Option<&str> {
        self.origin.as_ref()?.0.path().map(|path| &**path)
    }

    /// The folder of the file, from which its paths start.
    pub fn folder(&self) -> Option<&str> {
        self.origin.as_ref().map(|(_, folder)| &**folder)
    }

    /// The text of the file, which is empty if there is none.
    pub fn text(&self) -> &str {
        self.origin.as_ref().map_or("", |(source, _)| source.text())
    }

    /// Whether two files say the same of all but a diff, in whatever words.
    pub fn compiles_like(&self, other: &Config) -> bool {
        let table = |config: &Config| {
            let mut table = toml::from_str::<Table>(config.text()).unwrap_or_default();
            table.remove("diff");
            // As text, since the order of keys can reach a catalog.
            format!("{table:?}")
        };
        self.folder() == other.folder() && table(self) == table(other)
    }

    /// The environment's folder, if the file names one.
    pub fn environment(&self) -> Result<Option<String>> {
        self.either(&None, &self.keys.environment)
    }

    /// The given dialect, or else that of the file.
    pub fn dialect(&self, given: Option<Dialect>) -> Result<Dialect> {
        match (given, &self.keys.dialect) {
            (None, Some(written)) => (text_of(written.get_ref()).parse::<Dialect>())
                .map_err(|fault| self.error(written.span(), &fault.to_string())),
            (flag, _) => Ok(flag.unwrap_or_default()),
        }
    }

    /// The patterns of the files that `check`, `lint` and `fmt` leave out.
    pub fn excludes(&self) -> &[String] {
        &self.keys.exclude
    }

    /// The patterns of what a diff leaves out.
    pub fn diff_ignores(&self) -> &[String] {
        &self.keys.diff.ignore
    }

    /// The files and folders of secrets that a diff masks.
    pub fn diff_masks(&self) -> Result<Vec<String>> {
        self.paths(&self.keys.diff.mask)
    }

    /// The files and folders that stand in for what only the server has.
    pub fn fakes(&self) -> Result<Vec<String>> {
        let Keys { overlay, stubs, hiera_fallback, answers, map, .. } = &self.keys;
        let all = overlay.iter().chain(stubs).chain(hiera_fallback).chain(answers);
        let paths = all.chain(map.values()).map(|written| self.path(written));
        Ok([paths.collect::<Result<_>>()?, self.eyaml_keys()?].concat())
    }

    /// The private keys for eyaml values: one path, or an array of them.
    pub(crate) fn eyaml_keys(&self) -> Result<Vec<String>> {
        let Some(written) = &self.keys.eyaml_key else { return Ok(Vec::new()) };
        let path = |item: &toml::Value| match item.as_str() {
            Some(text) => self.path(&Spanned::new(written.span(), text.to_owned())),
            None => Err(self.error(written.span(), "expected a path, or an array of paths")),
        };
        items_of(written.get_ref()).iter().map(path).collect()
    }

    /// The absolute form of a path in the file.
    pub(crate) fn path(&self, written: &Written) -> Result<String> {
        let folder = self.folder().unwrap_or_default();
        let full = path::normalize(&path::join(folder, written.get_ref())).into_owned();
        if stays_inside(&full, folder) {
            return Ok(full);
        }
        let message = format!("'{}' leads outside the repository's files", written.get_ref());
        Err(self.error(written.span(), &message).hint("pass such a path on the command line"))
    }

    pub(crate) fn paths(&self, written: &[Written]) -> Result<Vec<String>> {
        written.iter().map(|written| self.path(written)).collect()
    }

    /// The path of a flag, or else that of its key in the file.
    pub(crate) fn either(
        &self,
        flag: &Option<String>,
        key: &Option<Written>,
    ) -> Result<Option<String>> {
        match flag {
            Some(given) => Ok(Some(files::absolute(given))),
            None => key.as_ref().map(|written| self.path(written)).transpose(),
        }
    }

    fn error(&self, range: std::ops::Range<usize>, message: &str) -> Diagnostic {
        let error = error!(BadConfig, "{}", message.replace("field", "key"));
        let Some((source, _)) = &self.origin else { return error };
        let written = source.text()[range.clone()].trim_matches(['"', '\'']);
        let error = error.at(source.place(Span::new(range.start as u32, range.end as u32)));
        // Serde quotes a name that it does not know, and then those that it does.
        let mut names = message.split('`').skip(1).step_by(2);
        match names.next().filter(|name| *name == written) {
            Some("enc" | "allow-exec" | "ldap-url") => {
                error.hint("this file cannot name a program or a server: pass that as a flag")
            }
            Some(wrong) => error.suggest(wrong, names),
            None => error,
        }
    }
}

/// The secrets that a `bunraku.toml` names, with absolute paths.
#[derive(Clone, Debug, Default)]
pub struct SecretPaths {
    /// The files and folders that a diff masks.
    pub masks: Vec<String>,
    /// The private keys for eyaml values.
    pub keys: Vec<String>,
}

impl SecretPaths {
    /// Reads them from any revision's file, whatever its other keys are.
    pub fn read(file: &str, bytes: &[u8]) -> Result<SecretPaths> {
        let source = Source::decode(file, bytes.to_vec())?;
        let folder = path::split(file).map_or("/", |(folder, _)| folder).to_owned();
        let table = toml::from_str::<Table>(source.text());
        let config = Config { origin: Some((source, folder)), ..Config::default() };
        let table = table
            .map_err(|fault| config.error(fault.span().unwrap_or_default(), fault.message()))?;
        let paths = |value: Option<&toml::Value>| {
            let texts = value.into_iter().flat_map(items_of).filter_map(toml::Value::as_str);
            // A path that leads outside is an error in the file that is in force.
            texts.filter_map(|text| config.path(&Spanned::new(0..0, text.into())).ok()).collect()
        };
        let masks = paths(table.get("diff").and_then(|diff| diff.get("mask")));
        Ok(SecretPaths { masks, keys: paths(table.get("eyaml-key")) })
    }
}

/// The items of an array, or any other value alone.
pub(crate) fn items_of(value: &toml::Value) -> &[toml::Value] {
    value.as_array().map_or(std::slice::from_ref(value), |items| items)
}

/// Looks in `start`, and in the folders above it as far as the repository or the current folder.
fn find(start: &str, tried: &mut Vec<String>) -> Option<String> {
    let mut found = None;
    for folder in Path::new(start).ancestors() {
        let file = folder.join(FILE_NAME);
        tried.extend(file.to_str().filter(|_| found.is_none()).map(str::to_owned));
        found = found.or(file.exists().then_some(file));
        if found.is_some() && [start, files::current_folder()].map(Path::new).contains(&folder)
            || folder.join(".git").exists()
        {
            return found?.into_os_string().into_string().ok();
        }
    }
    None
}

/// A value as `puppet.conf` would write it.
pub(crate) fn text_of(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
