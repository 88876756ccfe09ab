//! The settings of the server that the compile stands in for.

use std::sync::OnceLock;

pub(crate) use bunraku_hiera::Strictness as Strict;
use bunraku_model::semantics::SettingsOf;
use bunraku_model::value::{Collection, Map, Tracking};
use bunraku_model::{Dialect, Result, Semantics, Value, bail, error};

use super::{Options, json};
use crate::host::path;

/// `$settings::*` and `Puppet[]`, with the ones that change evaluation at hand.
pub(crate) struct Settings {
    pub(crate) strict: Strict,
    pub(crate) strict_variables: bool,
    pub(crate) storeconfigs: bool,
    /// Whether the agents send legacy facts.
    pub(crate) include_legacy_facts: bool,
    semantics: &'static Semantics,
    /// What differs from the defaults. Later entries win.
    changed: Vec<(String, Value)>,
    all: OnceLock<Collection<Map>>,
    /// What the environment has of its own. `$settings::*` shows it, and `Puppet[]` does not.
    pub(super) own: Vec<(String, Value)>,
}

impl Settings {
    pub(super) fn new(options: &Options, name: &str) -> Result<Settings> {
        let semantics = Semantics::of(options.dialect);
        let strict = semantics.strict_by_default;
        let mut changed = vec![
            ("strict".to_owned(), Value::from(if strict { "error" } else { "warning" })),
            ("strict_variables".to_owned(), Value::Bool(strict)),
            ("environment".to_owned(), Value::from(name)),
        ];
        let others = semantics.other_defaults.iter();
        changed.extend(others.map(|(name, text)| ((*name).to_owned(), json::read(text))));
        if let Some((folder, _)) = path::split(&options.root) {
            changed.push(("environmentpath".to_owned(), Value::from(folder)));
        }
        if !options.basemodulepath.is_empty() {
            changed
                .push(("basemodulepath".to_owned(), Value::from(options.basemodulepath.join(":"))));
        }
        changed.extend(
            options
                .hiera_config
                .iter()
                .map(|file| ("hiera_config".to_owned(), Value::from(file.as_str()))),
        );
        for (name, text) in &options.settings {
            changed.push((name.clone(), parse(semantics, name, text)?));
        }

        let get = |name: &str| last(&changed, name);
        let strict = match get("strict").and_then(Value::as_str) {
            Some("off") => Strict::Off,
            Some("warning") => Strict::Warning,
            Some("error") => Strict::Error,
            _ => bail!(BadSetting, "the setting 'strict' must be off, warning or error"),
        };
        let [strict_variables, storeconfigs, include_legacy_facts] =
            ["strict_variables", "storeconfigs", "include_legacy_facts"]
                .map(|name| get(name).is_some_and(Value::is_truthy));
        let (own, all) = Default::default();
        Ok(Settings {
            strict,
            strict_variables,
            storeconfigs,
            include_legacy_facts,
            semantics,
            changed,
            own,
            all,
        })
    }

    /// A setting of the server, unless it has its default.
    pub(super) fn given(&self, name: &str) -> Option<&Value> {
        last(&self.changed, name)
    }

    /// A setting as the environment has it, unless it has its default.
    pub(super) fn of_environment(&self, name: &str) -> Option<&Value> {
        self.own(name).or_else(|| self.given(name))
    }

    /// A setting that is not the same for the environment as for the server.
    pub(crate) fn own(&self, name: &str) -> Option<&Value> {
        last(&self.own, name)
    }

    /// `$settings::all_local`.
    pub(crate) fn all_of_environment(&self) -> Value {
        let own = self.own.iter().map(|(name, value)| (Value::from(name.as_str()), value.clone()));
        self.all().iter().map(|(name, value)| (name.clone(), value.clone())).chain(own).collect()
    }

    /// Every setting by name.
    pub(crate) fn all(&self) -> &Collection<Map> {
        self.all.get_or_init(|| {
            let moved = self.moved_folders();
            let all = defaults(self.semantics).map(|(name, text)| {
                let given = self.given(name).cloned();
                (Value::from(name), given.unwrap_or_else(|| follow(&moved, json::read(text))))
            });
            // All compiles share them, so none may change them.
            Tracking::Off.during(|| Collection::new(all.collect()))
        })
    }

    /// The default and the value of each folder that has been set, the innermost first.
    fn moved_folders(&self) -> Vec<(String, &str)> {
        let folders = defaults(self.semantics).filter(|(name, _)| name.ends_with("dir"));
        let mut moved: Vec<_> = folders
            .filter_map(|(name, text)| {
                let to = self.given(name)?.as_str()?;
                Some((json::read(text).as_str()?.to_owned(), to))
            })
            .collect();
        moved.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        moved
    }
}

/// Puppet's defaults name other settings, as `$confdir/ssl` does, and so move with them.
fn follow(moved: &[(String, &str)], default: Value) -> Value {
    let Some(paths) = default.as_str().filter(|_| !moved.is_empty()) else { return default };
    let follow = |old: &str| {
        let below = |(from, to): &(String, &str)| Some(path::join(to, path::below(old, from)?));
        moved.iter().find_map(below).unwrap_or_else(|| old.to_owned())
    };
    paths.split(':').map(follow).collect::<Vec<_>>().join(":").into()
}

fn last<'a>(settings: &'a [(String, Value)], name: &str) -> Option<&'a Value> {
    settings.iter().rfind(|(known, _)| known == name).map(|(_, value)| value)
}

/// The settings that a dialect has, each with its default in the table.
fn defaults(semantics: &Semantics) -> impl Iterator<Item = (&'static str, &'static str)> {
    let table = match semantics.settings {
        SettingsOf::V3_2 => include_str!("settings_3_2.txt"),
        SettingsOf::V4_5 => include_str!("settings_4_5.txt"),
        SettingsOf::V8 => include_str!("settings_8.txt"),
    };
    let all = table.lines().skip(1).filter_map(|line| line.split_once(' '));
    all.filter(|(name, _)| !semantics.absent_settings.contains(name))
}

/// Reads `text` as the kind of value that the setting has by default.
fn parse(semantics: &Semantics, name: &str, text: &str) -> Result<Value> {
    // One file of settings serves both sides of an upgrade, so an old release takes today's too.
    let today =
        defaults(Semantics::of(Dialect::V8)).filter(|_| semantics.settings != SettingsOf::V8);
    let Some((_, default)) = defaults(semantics).chain(today).find(|(known, _)| *known == name)
    else {
        let names = defaults(semantics).map(|(known, _)| known);
        let version = semantics.version;
        let error = match semantics.absent_settings.contains(&name) {
            true => error!(BadSetting, "version {version} has no setting '{name}'"),
            false => error!(BadSetting, "Puppet has no setting '{name}'").suggest(name, names),
        };
        return Err(error);
    };
    let wrong =
        |kind: &str| error!(BadSetting, "the setting '{name}' must be {kind}, not '{text}'");
    Ok(match json::read(default) {
        Value::Bool(_) => Value::Bool(text.parse().map_err(|_| wrong("true or false"))?),
        Value::Int(_) => Value::Int(text.parse().map_err(|_| wrong("a whole number"))?),
        Value::Array(_) => text
            .split_terminator(',')
            .map(|item| Value::from(item.trim()))
            .collect::<Vec<_>>()
            .into(),
        _ => Value::from(text),
    })
}
