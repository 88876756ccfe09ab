//! The resource types that need no module, as tools that run no code see them.

use bunraku_model::Dialect;

use super::core::{CoreType, METAPARAMETERS};
use super::{ResourceType, historic};

/// A resource type that Puppet or its packages bring.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltInType {
    /// Its name, in lower case.
    pub name: &'static str,
    /// Its attributes, with the metaparameters that take fixed words.
    pub attributes: Vec<BuiltInAttribute>,
}

/// An attribute of a [`BuiltInType`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltInAttribute {
    /// Its name.
    pub name: &'static str,
    /// The words that have a meaning as its value. It may take other values too.
    pub words: Vec<&'static str>,
}

/// The built-in resource types of a dialect.
pub fn built_in_types(dialect: Dialect) -> Vec<BuiltInType> {
    let Some(table) = historic(dialect) else {
        let present = CoreType::all().filter(|core| core.until >= dialect);
        return present.map(|core| describe(core, dialect)).collect();
    };
    let listed = |line: &'static str| {
        let name = line.split(' ').next().filter(|name| *name != "#")?;
        let mut names = Vec::from_iter(ResourceType::listed(table, name)?.parameters);
        names.sort_unstable();
        let attribute =
            |name: &bunraku_model::Name| BuiltInAttribute { name: name.as_str(), words: vec![] };
        Some(BuiltInType { name, attributes: names.iter().map(attribute).collect() })
    };
    table.lines().filter_map(listed).collect()
}

fn describe(core: &CoreType, dialect: Dialect) -> BuiltInType {
    let declared = core.attributes.iter().chain(&METAPARAMETERS).filter(|it| it.since <= dialect);
    let mut attributes: Vec<_> = declared
        .map(|it| BuiltInAttribute { name: it.name, words: it.known_words().collect() })
        .collect();
    if !core.providers.is_empty() {
        let present = core.providers.iter().filter(|provider| provider.since <= dialect);
        let mut words: Vec<_> = present.map(|provider| provider.name).collect();
        words.dedup();
        attributes.push(BuiltInAttribute { name: "provider", words });
    }
    BuiltInType { name: core.name, attributes }
}
