//! The resource types that need no module: Puppet's own, and those that its packages bundle.
//!
//! Each type is declared once. A compile takes the names of its attributes from here, and
//! [`crate::agent`] the rules for their values, the providers and the automatic relationships.

#[macro_use]
mod rules;

mod accounts;
mod attribute;
mod cron;
mod exec;
mod file;
mod instance;
mod lines;
mod package;
mod platform;
mod relatives;
mod service;
mod small;
mod solaris;
mod task;
mod yumrepo;

pub(crate) use attribute::{Attribute, METAPARAMETERS, Setting};
use bunraku_model::{Dialect, Value};
pub(crate) use file::served_path;
pub(crate) use instance::{Instance, Provider, Surroundings, Wanted, provider};
pub(crate) use platform::{Platform, fact};
pub(crate) use relatives::Relatives;
pub(crate) use rules::Objection;
use rules::WholeCheck;
pub(crate) use small::COMPONENT;

/// The types that are part of Puppet itself, which no module can replace.
pub(crate) static OWN: [&CoreType; 14] = [
    &file::FILE,
    &package::PACKAGE,
    &exec::EXEC,
    &service::SERVICE,
    &accounts::USER,
    &accounts::GROUP,
    &small::COMPONENT,
    &small::FILEBUCKET,
    &small::NOTIFY,
    &small::RESOURCES,
    &small::SCHEDULE,
    &small::STAGE,
    &small::TIDY,
    &small::WHIT,
];

static BUNDLED: [&CoreType; 13] = [
    &small::AUGEAS,
    &cron::CRON,
    &lines::HOST,
    &lines::MOUNT,
    &lines::AUTHORIZED_KEY,
    &lines::HOST_KEY,
    &small::SELBOOLEAN,
    &small::SELMODULE,
    &solaris::ZFS,
    &solaris::ZONE,
    &solaris::ZPOOL,
    &task::SCHEDULED_TASK,
    &yumrepo::YUMREPO,
];

type Relate = fn(&Instance, &mut dyn FnMut(Wanted));

/// A resource type as the agent knows it.
#[derive(Debug)]
pub(crate) struct CoreType {
    pub(crate) name: &'static str,
    /// The last dialect whose packages have it.
    pub(crate) until: Dialect,
    /// All but `provider` and the metaparameters.
    pub(crate) attributes: &'static [Attribute],
    /// The attributes that identify a resource, sorted by name.
    pub(crate) namevars: &'static [&'static str],
    /// Whether two resources with the same namevars are one and the same.
    pub(crate) isomorphic: bool,
    /// The features that a provider has by having methods, as in `upgradeable=update,latest`.
    /// Unlike those that it declares, they pass to the providers that inherit from it.
    pub(crate) method_features: &'static str,
    pub(crate) providers: &'static [Provider],
    /// The provider that the facts decide on, for a type that has several.
    pub(crate) default_provider: fn(&Platform) -> Option<&'static str>,
    /// What the agent makes of the only namevar.
    pub(crate) munge_name: fn(&Value, &Platform) -> Option<Value>,
    /// The rules that concern several attributes.
    pub(crate) validate: fn(&Instance) -> WholeCheck,
    /// Names the resources that come before or after this one, if the catalog has them.
    pub(crate) relate: Relate,
}

impl CoreType {
    /// What a type is like, unless it says otherwise.
    const PLAIN: CoreType = CoreType {
        name: "",
        until: Dialect::NEWEST,
        attributes: &[attribute::parameter("name")],
        namevars: &["name"],
        isomorphic: true,
        method_features: "",
        providers: &[],
        default_provider: |_| None,
        munge_name: |_, _| None,
        validate: |_| Ok(()),
        relate: |_, _| {},
    };

    pub(crate) fn all() -> impl Iterator<Item = &'static CoreType> {
        OWN.iter().chain(&BUNDLED).copied()
    }

    /// The type of that name, in either case.
    pub(crate) fn named(name: &str) -> Option<&'static CoreType> {
        CoreType::all().find(|known| known.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn is_own(&self) -> bool {
        OWN.iter().any(|own| own.name == self.name)
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&'static Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(crate) fn attribute_names(&self, dialect: Dialect) -> impl Iterator<Item = &'static str> {
        let provider = (!self.providers.is_empty()).then_some("provider");
        let attributes = self.attributes.iter().filter(move |attribute| attribute.since <= dialect);
        attributes.map(|attribute| attribute.name).chain(provider)
    }

    /// The attribute that the title stands for.
    pub(crate) fn namevar(&self) -> &'static str {
        if let [only] = self.namevars { only } else { "name" }
    }

    pub(crate) fn provider(&self, name: &str, platform: &Platform) -> Option<Provider> {
        self.providers.iter().rfind(|it| it.name == name && it.since <= platform.dialect).copied()
    }

    /// The provider of a resource that names none, unless only the machine can tell.
    pub(crate) fn provider_on(&self, platform: &Platform) -> Option<Provider> {
        match self.providers {
            [only] => Some(*only),
            _ => self.provider((self.default_provider)(platform)?, platform),
        }
    }
}
