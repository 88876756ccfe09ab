//! A resource of a core type, as the rules see it.

use std::borrow::Cow;

use bunraku_model::catalog::Resource;
use bunraku_model::{Dialect, Value};

use super::rules::{Check, Objection, refuse, word};
use super::{CoreType, METAPARAMETERS, Platform, Relatives, Setting};

/// A way of managing a type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Provider {
    pub(crate) name: &'static str,
    /// What it can do, parted by spaces. A `?` before one leaves that to the machine, and a `?`
    /// alone leaves all others to it.
    pub(crate) features: &'static str,
    /// The first of today's dialects in which it is so. A later entry of its name takes over.
    pub(crate) since: Dialect,
}

pub(crate) const fn provider(name: &'static str, features: &'static str) -> Provider {
    Provider { name, features, since: Dialect::V7 }
}

impl Provider {
    pub(super) const fn since(self, since: Dialect) -> Provider {
        Provider { since, ..self }
    }

    fn has(self, feature: &str) -> Option<bool> {
        for known in self.features.split(' ') {
            match known.strip_prefix('?') {
                Some(doubtful) if doubtful.is_empty() || doubtful == feature => return None,
                None if known == feature => return Some(true),
                _ => {}
            }
        }
        Some(false)
    }
}

/// What a rule may ask about the node, its catalog and its environment.
pub(crate) trait Surroundings {
    fn platform(&self) -> &Platform;
    /// The resources of a type, which is named as in a reference.
    fn resources(&self, type_name: &str) -> &[&Resource];
    fn relatives(&self) -> &Relatives;
    /// Whether the catalog has a resource with that title or alias.
    fn has(&self, type_name: &str, title: &str) -> bool;
    /// Whether the type has that attribute, or `None` if the agent has no such type.
    fn type_takes(&self, type_name: &str, attribute: &str) -> Option<bool>;
}

/// A resource to which another is related, if the catalog has it.
pub(crate) struct Wanted<'a> {
    /// Whether it comes before the resource that names it.
    pub(crate) comes_first: bool,
    pub(crate) type_name: &'static str,
    pub(crate) title: &'a str,
    /// What it is to the resource that names it, such as "its owner".
    pub(crate) role: &'static str,
}

impl<'a> Wanted<'a> {
    pub(super) fn first(type_name: &'static str, title: &'a str, role: &'static str) -> Wanted<'a> {
        Wanted { comes_first: true, type_name, title, role }
    }
}

pub(crate) struct Instance<'a> {
    pub(crate) of: &'static CoreType,
    pub(crate) resource: &'a Resource,
    /// `None` if only the machine can tell which it is.
    pub(crate) provider: Option<Provider>,
    pub(crate) around: &'a dyn Surroundings,
}

impl<'a> Instance<'a> {
    pub(crate) fn platform(&self) -> &'a Platform {
        self.around.platform()
    }

    pub(crate) fn has_feature(&self, feature: &str) -> Option<bool> {
        self.provider?.has(feature)
    }

    pub(super) fn require(&self, feature: &str) -> Check {
        match (self.has_feature(feature), self.provider) {
            (Some(true), _) => Ok(()),
            (Some(false), Some(Provider { name, .. })) => {
                refuse(format!("the provider '{name}' lacks the feature '{feature}'"))
            }
            _ => Err(Objection::Machine),
        }
    }

    pub(super) fn takes(&self, name: &str) -> bool {
        let type_takes = self.around.type_takes(&self.resource.type_name, name);
        name == "name" || bunraku_model::catalog::is_metaparameter(name) || type_takes == Some(true)
    }

    /// The value of the attribute that the title stands for.
    pub(crate) fn name(&self) -> Cow<'a, Value> {
        match self.resource.parameter(self.of.namevar()) {
            Some(given) => Cow::Borrowed(given),
            None => Cow::Owned(Value::String(self.resource.title.clone())),
        }
    }

    /// Like [`Instance::name`], after munging.
    pub(crate) fn munged_name(&self) -> Cow<'a, Value> {
        let name = self.name();
        (self.of.munge_name)(&name, self.platform()).map_or(name, Cow::Owned)
    }

    /// The value of an attribute, unless the agent ignores it.
    pub(super) fn given(&self, name: &str) -> Option<&'a Value> {
        let value = self.resource.parameter(name)?;
        let feature = self.of.attribute(name)?.feature;
        feature.is_none_or(|feature| self.has_feature(feature) != Some(false)).then_some(value)
    }

    /// The items of an attribute, which need not be a list.
    pub(super) fn items(&self, name: &str) -> &'a [Value] {
        self.given(name).map_or(&[], Value::items)
    }

    /// The value of a property that uses only the first item of a list.
    pub(super) fn first(&self, name: &str) -> Option<&'a Value> {
        self.items(name).first().filter(|value| !value.is_undef())
    }

    /// Which of its words an attribute has.
    pub(super) fn meaning(&self, name: &str) -> Option<&'static str> {
        let first = self.first(name)?;
        self.of.attribute(name)?.meaning(first)
    }

    /// Names the resources whose titles are the items of an attribute.
    pub(super) fn want_each(
        items: &[Value],
        type_name: &'static str,
        role: &'static str,
        want: &mut dyn FnMut(Wanted),
    ) {
        for item in items.iter().filter(|item| item.is_truthy()) {
            want(Wanted::first(type_name, &word(item), role));
        }
    }

    /// What the agent holds for an attribute.
    pub(crate) fn setting(&self, name: &str) -> Option<Setting> {
        let namevar = self.of.namevar();
        if name == "name" || name == namevar {
            return Some(Setting::Plain(self.munged_name().into_owned()));
        }
        if name == "provider" {
            return self.provider.map(|provider| Setting::Symbol(provider.name));
        }
        let common = || METAPARAMETERS.iter().find(|attribute| attribute.name == name);
        let given = self.resource.parameter(name);
        let Some(attribute) = self.of.attribute(name).or_else(common) else {
            return given.cloned().map(Setting::Plain);
        };
        if attribute.feature.is_some_and(|feature| self.has_feature(feature) == Some(false)) {
            return None;
        }
        let is_word = attribute.is_property && self.meaning(name).is_some();
        attribute.setting(if is_word { self.first(name) } else { given })
    }

    /// The title by which the agent knows the resource, if that is not the catalog's.
    pub(crate) fn own_title(&self) -> Option<String> {
        (self.of.name == "sshkey")
            .then(|| format!("{}@{}", word(&self.name()), self.meaning("type").unwrap_or_default()))
    }
}
