//! `environment.conf`.

mod syntax;

use bunraku_model::{Diagnostic, Result, Semantics, Source, Value, error, warning};
use bunraku_primitives::glob;
use bunraku_primitives::text::is_word_byte;
use syntax::Setting;

use super::Options;
use super::settings::Settings;
use crate::host::{Host, path};

const KNOWN: [&str; 7] = [
    "modulepath",
    "manifest",
    "config_version",
    "environment_timeout",
    "environment_data_provider",
    "static_catalogs",
    "rich_data",
];

/// Where an environment keeps its code.
pub(super) struct Conf {
    pub(super) manifest: String,
    pub(super) modulepath: Vec<String>,
    /// The settings as this environment has them, where that is not as the server has.
    pub(super) own_settings: Vec<(String, Value)>,
    pub(super) warnings: Vec<Diagnostic>,
}

struct Reader<'a> {
    host: &'a dyn Host,
    options: &'a Options,
    server: &'a Settings,
    written: Vec<Setting>,
}

impl Conf {
    pub(super) fn read(host: &dyn Host, options: &Options, server: &Settings) -> Result<Conf> {
        let file = path::join(&options.root, "environment.conf");
        let source = super::files::read_source(host, &file)?.unwrap_or_else(|| Source::inline(""));
        let reader = Reader { host, options, server, written: syntax::parse(&source)? };
        let (manifest, modulepath) = (reader.manifest()?, reader.modulepath()?);
        let mut own_settings = vec![
            ("manifest".to_owned(), Value::from(manifest.as_str())),
            ("modulepath".to_owned(), Value::from(modulepath.join(":"))),
        ];
        for key in KNOWN[2..].iter().filter(|key| reader.is_known(key)) {
            let value = reader.read(key, |text| reader.convert(key, text))?;
            own_settings.extend(value.map(|value| ((*key).to_owned(), value)));
        }
        Ok(Conf { manifest, modulepath, own_settings, warnings: reader.warnings() })
    }
}

impl Reader<'_> {
    fn is_known(&self, key: &str) -> bool {
        KNOWN.contains(&key) && !Semantics::of(self.options.dialect).absent_settings.contains(&key)
    }

    /// Puppet takes the first line that has a key.
    fn first(&self, key: &str) -> Option<&Setting> {
        self.written.iter().find(|setting| setting.is_in_main && setting.key == key)
    }

    fn read<T>(&self, key: &str, convert: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let read = |it: &Setting| convert(&it.value).map_err(|error| error.at(it.place.clone()));
        self.first(key).map(read).transpose()
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let warn = |setting: &Setting| {
            let key = &setting.key;
            let warning = warning!(BadEnvironment, "the setting '{key}' has no effect here");
            let warning = warning.at(setting.place.clone());
            match self.first(key) {
                _ if !KNOWN.contains(&key.as_str()) => Some(warning.suggest(key, KNOWN)),
                _ if !self.is_known(key) => Some(warning.hint("this dialect has removed it")),
                _ if !setting.is_in_main => Some(warning.hint("Puppet ignores sections")),
                Some(first) if !std::ptr::eq(first, setting) => {
                    Some(warning.label(first.place.clone(), "Puppet takes the first"))
                }
                _ => None,
            }
        };
        self.written.iter().filter_map(warn).collect()
    }

    fn manifest(&self) -> Result<String> {
        let is_fixed = self.server.given("disable_per_environment_manifest");
        let own = match is_fixed.is_some_and(Value::is_truthy) {
            true => None,
            false => self.read("manifest", |text| self.path(text, None))?,
        };
        let default = self.server.given("default_manifest").and_then(Value::as_str);
        own.map_or_else(|| self.path(default.unwrap_or("manifests"), None), Ok)
    }

    fn modulepath(&self) -> Result<Vec<String>> {
        let mut folders = Vec::new();
        if let Some(given) = &self.options.modulepath {
            for entry in given.iter().filter(|entry| !entry.is_empty()) {
                folders.extend(self.expand(entry)?);
            }
            return Ok(folders);
        }
        let mut add = |text: &str| {
            // An empty entry is the environment's own folder, unless it comes last.
            for entry in text.trim_end_matches(':').split_terminator(':') {
                // Wildcards are expanded before settings are, so one after `$name` finds nothing.
                if has_wildcard(entry) {
                    folders.extend(if entry.starts_with('$') {
                        vec![]
                    } else {
                        self.expand(entry)?
                    });
                } else if entry.starts_with('$') {
                    // What is relative now would lie in the server's working folder.
                    let paths = self.interpolate(entry, None)?;
                    let paths = paths.split(':').filter(|path| path.starts_with('/'));
                    folders.extend(paths.map(|path| path::normalize(path).into_owned()));
                } else {
                    folders.push(self.path(entry, None)?);
                }
            }
            Ok(())
        };
        if self.read("modulepath", &mut add)?.is_none() {
            add("modules:$basemodulepath")?;
        }
        Ok(folders)
    }

    fn expand(&self, entry: &str) -> Result<Vec<String>> {
        let within = |root: &str| path::normalize(&path::join(root, entry)).into_owned();
        match has_wildcard(entry) {
            true => self.host.glob(&within(&glob::escape(&self.options.root))),
            false => Ok(vec![within(&self.options.root)]),
        }
    }

    fn path(&self, text: &str, environment: Option<&Value>) -> Result<String> {
        if text.starts_with('~') {
            let error =
                error!(Unsupported, "'{text}' is in a home folder that only the server knows");
            return Err(error.hint("write the absolute path"));
        }
        let path = path::join(&self.options.root, &self.interpolate(text, environment)?);
        Ok(path::normalize(&path).into_owned())
    }

    fn convert(&self, key: &str, text: &str) -> Result<Value> {
        let wrong = |kind| error!(BadEnvironment, "'{key}' must be {kind}, not '{text}'");
        match key {
            "config_version" => self.path(text, self.server.given("environment")).map(Value::from),
            "environment_data_provider" => self.interpolate(text, None).map(Value::from),
            "environment_timeout" => {
                seconds(text).ok_or_else(|| wrong("a time such as 0, 3m or unlimited"))
            }
            _ => text.to_lowercase().parse().map(Value::Bool).map_err(|_| wrong("true or false")),
        }
    }

    /// Replaces each `$setting`. Without an `environment`, that one stays as it is written.
    fn interpolate(&self, text: &str, environment: Option<&Value>) -> Result<String> {
        let mut pieces = text.split('$');
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) =
                piece.split_at(piece.bytes().take_while(|b| is_word_byte(*b)).count());
            result += &match (name, environment) {
                ("", _) | ("environment", None) => format!("${name}"),
                ("basemodulepath", _) if self.server.given(name).is_none() => String::new(),
                ("run_mode", _) => "server".to_owned(),
                _ => {
                    let value = self.server.given(name).or_else(|| self.server.all().get(name));
                    let unknown = || error!(BadEnvironment, "'${name}' is no setting with a value");
                    value.filter(|value| !value.is_undef()).ok_or_else(unknown)?.to_string()
                }
            };
            result += rest;
        }
        Ok(result)
    }
}

fn has_wildcard(entry: &str) -> bool {
    entry.contains(['*', '?', '[', '{'])
}

fn seconds(text: &str) -> Option<Value> {
    const UNITS: [(char, u32); 5] =
        [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60), ('y', 365 * 24 * 60 * 60)];
    if text == "unlimited" {
        return Some(Value::Float(f64::INFINITY));
    }
    let unit = UNITS.iter().find_map(|&(unit, size)| Some((text.strip_suffix(unit)?, size)));
    let (digits, size) = unit.unwrap_or((text, 1));
    let count: i64 =
        digits.parse().ok().filter(|_| digits.starts_with(|c: char| c.is_ascii_digit()))?;
    count.checked_mul(size.into()).map(Value::Int)
}
