//! Building each resource: its provider, its values, and the names by which it is found.

use bunraku_model::catalog::Resource;
use bunraku_model::diagnostic::Original;
use bunraku_model::value::flatten;
use bunraku_model::{Name, Value, name};
use smol_str::SmolStr;

use super::Reason;
use super::index::Key;
use super::modules::Modules;
use super::report::{Report, holds};
use super::view::{Implementation, View};
use crate::resource_types::core::{
    self, Attribute, COMPONENT, CoreType, Instance, METAPARAMETERS, Objection, Provider, Setting,
    Surroundings,
};
use crate::ruby_api::Step;

/// Gives for each resource whether it was built without a fault.
pub(super) fn all<'e>(
    view: &mut View<'e>,
    modules: &mut Modules<'e>,
    report: &mut Report,
) -> Vec<bool> {
    let catalog = view.catalog;
    let mut are_sound = vec![false; catalog.resources.len()];
    for (index, resource) in catalog.resources.iter().enumerate() {
        let (mut title, mut key) = (None, resource.parameter("name").and_then(key_of));
        let mut aliases = Vec::new();
        match view.implementation(index).clone() {
            Implementation::Core(core, default) => {
                view.providers[index] =
                    provider(view, modules, core, index, report).unwrap_or(default);
                let instance = view.instance_of(core, index);
                are_sound[index] = values(view, modules, &instance, index, report);
                (title, key) = (instance.own_title().map(SmolStr::from), core_key(&instance));
            }
            Implementation::Container => {
                values(view, modules, &view.instance_of(&COMPONENT, index), index, report);
            }
            Implementation::Module => {
                let faults = report.faults.len();
                values(view, modules, &view.instance_of(&COMPONENT, index), index, report);
                if let Some(entry) = modules.ask(view, index, Step::Build(index), report)
                    && let Some(answer) = entry.answer()
                {
                    are_sound[index] = report.faults.len() == faults;
                    title = answer
                        .text
                        .as_deref()
                        .filter(|own| *own != resource.title)
                        .map(SmolStr::from);
                    let mut munged = Key::default();
                    answer.key.iter().for_each(|part| munged.push_setting(part));
                    key = munged.finish().or(key.filter(|_| !are_sound[index]));
                    aliases.extend(answer.aliases.iter().filter_map(key_of));
                }
            }
            Implementation::Opaque => report.skip(index, None, Reason::Dialect),
            Implementation::Missing(Some(error)) => report.cannot_check(index, &error),
            Implementation::Missing(None) => report.refuse(index, None, "no module has its type"),
        }
        if let Some(given) = resource.parameter("alias") {
            aliases.extend(flatten(given.items()).iter().filter_map(key_of));
        }
        register(view, index, title, key.into_iter().chain(aliases), report);
    }
    // Some rules of a whole type ask for a resource that comes later.
    for index in (0..are_sound.len()).filter(|index| are_sound[*index]) {
        let Some(instance) = view.instance(index) else { continue };
        match (instance.of.validate)(&instance) {
            Ok(()) => {}
            Err((name, Objection::Refused(reason))) => {
                report.refuse(index, Some(Name::new(name)), &reason)
            }
            Err((name, Objection::Machine)) => {
                report.skip(index, Some(Name::new(name)), Reason::Machine)
            }
        }
    }
    are_sound
}

/// A stored catalog has each rich value as a tagged hash, of which as little is known.
pub(super) fn is_deferred(value: &Value) -> bool {
    holds(value, &|part| match part {
        Value::Hash(entries) => entries.contains_key("__ptype"),
        _ => part.as_object().is_some_and(|object| object.type_name() == "Deferred"),
    })
}

/// The provider that a resource names, if it names one. It is `None` within if nothing is known of it.
fn provider<'e>(
    view: &View<'e>,
    modules: &mut Modules<'e>,
    core: &CoreType,
    index: usize,
    report: &mut Report,
) -> Option<Option<Provider>> {
    let value = view.catalog.resources[index].parameter("provider")?;
    if is_deferred(value) {
        report.skip(index, Some(name!("provider")), Reason::Deferred);
        return Some(None);
    }
    let name = value.items().first().and_then(Value::as_str).unwrap_or_default();
    let found = core.provider(name, view.platform()).or_else(|| {
        let name = Name::new(name);
        let entry = modules.ask(
            view,
            index,
            Step::Features { type_name: core.name, provider: name },
            report,
        );
        let features = entry
            .as_ref()
            .and_then(|entry| entry.answer())
            .map_or(Some("?"), |answer| answer.text.as_deref());
        Some(core::provider(name.as_str(), Name::new(features?).as_str()))
    });
    if found.is_none() && view.knows_rules {
        let known = core.providers.iter().map(|provider| provider.name);
        let reason = "neither Puppet nor a module has that provider";
        report.refuse_value(index, name!("provider"), value, reason, known);
    }
    Some(found)
}

/// Checks each attribute by itself, and says whether the rules of the whole type can be tried.
fn values<'e>(
    view: &View<'e>,
    modules: &mut Modules<'e>,
    instance: &Instance,
    index: usize,
    report: &mut Report,
) -> bool {
    if !view.knows_rules {
        report.skip(index, None, Reason::Dialect);
        return false;
    }
    let (of, resource) = (instance.of, instance.resource);
    let namevar = of.namevar();
    let title = resource.parameter(namevar).is_none().then(|| instance.name());
    let given = resource.parameters.iter().map(|(name, value)| (name.as_str(), value));
    let mut is_sound = true;
    for (name, value) in title.as_deref().map(|title| (namevar, title)).into_iter().chain(given) {
        let common = || METAPARAMETERS.iter().find(|attribute| attribute.name == name);
        let Some(attribute) = of.attribute(name).or_else(common) else { continue };
        let is_changed = |report: &mut Report| {
            let step = Step::Changes { type_name: of.name };
            let has_providers = !view.env.ruby_code().provider_files(Name::new(of.name)).is_empty();
            let entry = has_providers.then(|| modules.ask(view, index, step, report)).flatten();
            let changed = entry.as_ref().and_then(|entry| entry.answer()?.text.as_deref());
            changed.is_some_and(|names| names.split(' ').any(|changed| changed == name))
        };
        is_sound &= check(instance, attribute, value, index, is_changed, report);
    }
    is_sound
}

/// `is_changed` says whether a module has changed the attribute, so that its rule is not known.
fn check(
    instance: &Instance,
    attribute: &Attribute,
    value: &Value,
    index: usize,
    is_changed: impl FnOnce(&mut Report) -> bool,
    report: &mut Report,
) -> bool {
    let name = || Name::new(attribute.name);
    if is_deferred(value) {
        report.skip(index, Some(name()), Reason::Deferred);
        return false;
    }
    let Err((item, objection)) = attribute.check(value, instance) else { return true };
    match (attribute.feature.map_or(Some(true), |feature| instance.has_feature(feature)), objection)
    {
        (Some(false), _) => {}
        (Some(true), Objection::Refused(reason)) => {
            if is_changed(report) {
                report.skip(index, Some(name()), Reason::Machine);
                return true;
            }
            report.refuse_value(index, name(), item, &reason, attribute.choices());
            if let Some(text) = item.as_str().filter(|_| attribute.is_choice(item)) {
                let detail = format!("Invalid value {text:?}. Valid values are {}", Original::GAP);
                report.word_last(index, Some(name()), &detail);
            }
            return false;
        }
        _ => report.skip(index, Some(name()), Reason::Machine),
    }
    true
}

fn key_of(value: &Value) -> Option<SmolStr> {
    if let Value::String(text) = value {
        return Some(text.clone());
    }
    let mut key = Key::default();
    key.push(value);
    key.finish().filter(|_| !is_deferred(value))
}

fn core_key(instance: &Instance) -> Option<SmolStr> {
    // rspec-puppet leaves a path as it is written.
    if instance.platform().pretends_windows.is_some()
        && instance.of.name == "file"
        && (instance.resource.parameter("path").is_some()
            || !instance.resource.title.ends_with('/'))
    {
        return key_of(&instance.name());
    }
    if let [_] = instance.of.namevars {
        return key_of(&instance.munged_name()).filter(|_| instance.of.isomorphic);
    }
    let mut key = Key::default();
    for namevar in instance.of.namevars {
        match instance.setting(namevar) {
            Some(Setting::Plain(value)) if is_deferred(&value) => return None,
            Some(setting) => key.push_setting(&setting),
            None => key.push(&Value::Undef),
        }
    }
    key.finish()
}

fn register(
    view: &mut View,
    index: usize,
    own_title: Option<SmolStr>,
    others: impl Iterator<Item = SmolStr>,
    report: &mut Report,
) {
    let resource: &Resource = &view.catalog.resources[index];
    let title = own_title.clone().unwrap_or_else(|| resource.title.clone());
    view.index.own_titles.extend(own_title.map(|title| (index, title)));
    // The agent takes all before the last bracket for the type, so it never finds such an alias.
    let others = others.filter(|name| *name != title && !title.contains('['));
    let mut twin = None;
    for name in [title.clone()].into_iter().chain(others) {
        twin = view.index.add(resource.type_name, name, index).err().or(twin);
    }
    if let Some(twin) = twin {
        report.duplicate(index, twin);
    }
}
