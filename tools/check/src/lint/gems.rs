//! The plugins that a repository has installed.

use bunraku_model::{Result, error};

use super::RULES;
use crate::layout;

/// The gems that depend on all of Vox Pupuli's plugins.
const BUNDLES: [&str; 2] = ["voxpupuli-puppet-lint-plugins", "voxpupuli-test"];

/// The plugins that joined that bundle only with puppet-lint 5.
const LATECOMERS: [&str; 2] =
    ["puppet-lint-exec_idempotency-check", "puppet-lint-params_not_optional_with_undef-check"];

fn all() -> impl Iterator<Item = &'static str> {
    RULES.iter().filter_map(|rule| rule.gem)
}

/// The plugins of `Gemfile.lock`, which lists each, or else those that `Gemfile` asks for.
pub fn named_in(folder: &str) -> Vec<&'static str> {
    let lock = layout::read(folder, "Gemfile.lock");
    let Some(file) = lock.clone().or_else(|| layout::read(folder, "Gemfile")) else {
        return vec![];
    };
    let code = file.text().lines().filter_map(|line| line.split('#').next());
    let words: Vec<_> = code.flat_map(|line| line.split([' ', '\'', '"'])).collect();
    let has_bundle = lock.is_none() && BUNDLES.iter().any(|bundle| words.contains(bundle));
    all().filter(|gem| words.contains(gem) || has_bundle && !LATECOMERS.contains(gem)).collect()
}

/// The plugins that `--plugins` names.
pub fn chosen<'a>(names: impl Iterator<Item = &'a str>) -> Result<Vec<&'static str>> {
    let mut chosen = Vec::new();
    for name in names.filter(|name| *name != "none") {
        let count = chosen.len();
        chosen.extend(all().filter(|gem| name == "all" || name == *gem || BUNDLES.contains(&name)));
        if chosen.len() == count {
            return Err(error!(BadArgument, "no plugin is called '{name}'").suggest(name, all()));
        }
    }
    Ok(chosen)
}
