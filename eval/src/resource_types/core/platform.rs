//! The node's operating system, by its facts, and how that reads paths.

use bunraku_model::value::Map;
use bunraku_model::{Dialect, Value};

use super::rules::{matches, word};

/// A fact, or the part of one that a dotted name leads to.
pub(crate) fn fact<'a>(facts: &'a Map, name: &str) -> Option<&'a Value> {
    facts.get(name).or_else(|| {
        let mut parts = name.split('.');
        let top = parts.next()?;
        let top = facts.get(top).or_else(|| facts.get(top.to_lowercase().as_str()))?;
        parts.try_fold(top, |value, part| match value {
            Value::Array(items) => items.get(part.parse::<usize>().ok()?),
            _ => value.as_hash()?.get(part),
        })
    })
}

/// Each text is in lower case, and empty if the facts do not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Platform {
    /// The version of the agent.
    pub(crate) dialect: Dialect,
    pub(super) kernel: String,
    pub(super) family: String,
    pub(super) name: String,
    pub(super) major: Option<u32>,
    /// What the facts `service_provider` and `package_provider` report of the agent's choice.
    pub(super) service_provider: String,
    pub(super) package_provider: String,
    /// In a spec, whether rspec-puppet makes Puppet take itself to be on Windows.
    pub(crate) pretends_windows: Option<bool>,
}

impl Platform {
    pub(crate) fn of(facts: &Map, dialect: Dialect) -> Platform {
        let text = |names: &[&str]| {
            let value = names.iter().find_map(|name| fact(facts, name));
            value.map(|value| word(value).to_ascii_lowercase()).unwrap_or_default()
        };
        let major = text(&["os.release.major", "operatingsystemmajrelease"]);
        Platform {
            dialect,
            kernel: text(&["kernel"]),
            family: text(&["os.family", "osfamily"]),
            name: text(&["os.name", "operatingsystem"]),
            major: major.split('.').next().and_then(|digits| digits.parse().ok()),
            service_provider: text(&["service_provider"]),
            package_provider: text(&["package_provider"]),
            pretends_windows: None,
        }
    }

    /// That of a spec, where the first of four facts decides, and without any it is not Windows.
    pub(crate) fn of_spec(facts: &Map, dialect: Dialect) -> Platform {
        let names = ["operatingsystem", "osfamily", "os.name", "os.family"];
        let system = names.iter().find_map(|name| fact(facts, name));
        let is_windows = system.is_some_and(|name| word(name).eq_ignore_ascii_case("windows"));
        Platform { pretends_windows: Some(is_windows), ..Platform::of(facts, dialect) }
    }

    fn is_known(&self) -> bool {
        self.pretends_windows.is_some()
            || [&self.kernel, &self.family, &self.name].iter().any(|text| !text.is_empty())
    }

    pub(crate) fn is_windows(&self) -> bool {
        let names = [&self.kernel, &self.family, &self.name];
        self.pretends_windows.unwrap_or_else(|| names.iter().any(|text| *text == "windows"))
    }

    pub(super) fn is_linux(&self) -> Option<bool> {
        let families = ["debian", "redhat", "suse", "archlinux", "gentoo"];
        match &*self.kernel {
            "" => families.contains(&&*self.family).then_some(true),
            kernel => Some(kernel == "linux"),
        }
    }

    /// Without facts, a path of either kind passes.
    pub(crate) fn is_absolute(&self, path: &str) -> bool {
        let on_windows =
            || matches(pattern!(r"(?i)^(?:[a-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/])"), path);
        match self.is_windows() {
            true => on_windows(),
            false => path.starts_with('/') || !self.is_known() && on_windows(),
        }
    }

    /// How much of a clean path is its root: `/`, `C:/` or `//host/share`.
    pub(super) fn root_length(&self, path: &str) -> usize {
        match path.strip_prefix("//").filter(|_| self.is_windows()) {
            Some(share) => share.match_indices('/').nth(1).map_or(path.len(), |(at, _)| at + 2),
            None => path.find('/').map_or(path.len(), |at| at + 1),
        }
    }

    /// An absolute path without `.`, `..` and spare slashes, if it has any.
    pub(crate) fn clean(&self, path: &str) -> Option<String> {
        let is_odd = |pair: &[u8]| matches!(pair, b"//" | b"/.");
        let is_clean =
            !self.is_windows() && !path.ends_with('/') && !path.as_bytes().windows(2).any(is_odd);
        if is_clean || !self.is_absolute(path) {
            return None;
        }
        let path = if self.is_windows() { path.replace('\\', "/") } else { path.to_owned() };
        let (root, rest) = path.split_at(self.root_length(&path));
        let rest = crate::host::path::normalize(&format!("/{rest}")).into_owned();
        Some(if rest == "/" {
            root.to_owned()
        } else {
            format!("{}{rest}", root.trim_end_matches('/'))
        })
    }

    /// The folders above a clean path, the nearest first.
    pub(super) fn parents<'a>(&self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let root = self.root_length(path);
        let parent = move |path: &&'a str| {
            (path.len() > root).then(|| &path[..path.rfind('/').unwrap_or(0).max(root)])
        };
        std::iter::successors(Some(path), parent).skip(1)
    }
}
