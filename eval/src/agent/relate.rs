//! The edges of the graph: those that the code asks for, those that types add, and containment.

use bunraku_model::catalog::split_reference;
use bunraku_model::lower::canonical_name;
use bunraku_model::value::flatten;
use bunraku_model::{Name, Value, name};
use rustc_hash::FxHashSet;

use super::Reason;
use super::build::is_deferred;
use super::graph::{Cause, Edge, Rule};
use super::modules::Modules;
use super::report::Report;
use super::view::{Implementation, View};
use crate::resource_types::{TitlePattern, Titles};
use crate::ruby_api::Step;

pub(super) fn all<'e>(
    view: &View<'e>,
    are_sound: &[bool],
    modules: &mut Modules<'e>,
    report: &mut Report,
) -> Vec<Edge> {
    let catalog = view.catalog;
    let mut edges =
        Edges { all: Vec::with_capacity(catalog.resources.len() * 3), pairs: FxHashSet::default() };
    for (holder, resource) in catalog.resources.iter().enumerate() {
        for (attribute, value) in &resource.parameters {
            if let Some(rule) = rule_of(*attribute) {
                for reference in flatten(value.items()).iter().filter(|item| !item.is_undef()) {
                    let Some(other) = resolve(view, holder, *attribute, reference, report) else {
                        continue;
                    };
                    edges.add(rule.edge(
                        holder,
                        other,
                        Cause::Written { holder, attribute: *attribute },
                    ));
                }
            }
        }
    }
    let mut answers = Vec::with_capacity(are_sound.len());
    for (holder, is_sound) in are_sound.iter().enumerate() {
        let is_asked = *is_sound && matches!(view.implementation(holder), Implementation::Module);
        let entry =
            is_asked.then(|| modules.ask(view, holder, Step::Relate(holder), report)).flatten();
        let written =
            entry.iter().filter_map(|entry| entry.answer()).flat_map(|answer| &answer.written);
        for (attribute, reference) in written {
            if let Some(rule) = rule_of(*attribute)
                && let Some(other) =
                    resolve(view, holder, *attribute, &reference.as_str().into(), report)
            {
                edges.add(rule.edge(
                    holder,
                    other,
                    Cause::Written { holder, attribute: *attribute },
                ));
            }
        }
        answers.push(entry);
    }
    for (holder, entry) in answers.iter().enumerate() {
        let automatic =
            entry.iter().filter_map(|entry| entry.answer()).flat_map(|answer| &answer.automatic);
        for (attribute, reference) in automatic {
            if let Some((rule, other)) = rule_of(*attribute).zip(view.index.resolve(reference)) {
                edges.add_automatic(holder, rule, other, None);
            } else if let Some(type_name) = type_that_refuses_title(view, reference) {
                let reason = format!(
                    "its auto{attribute} asks for a title that matches no pattern of {type_name}"
                );
                report.refuse(holder, None, &reason);
            }
        }
        let Some(instance) = view.instance(holder) else { continue };
        (instance.of.relate)(&instance, &mut |wanted| {
            let rule = if wanted.comes_first { Rule::Require } else { Rule::Before };
            let type_name = view.index.type_named(wanted.type_name);
            if let Some(other) = type_name.and_then(|name| view.index.find(name, wanted.title)) {
                edges.add_automatic(holder, rule, other, Some(wanted.role));
            }
        });
    }
    let contains = |edge: &bunraku_model::catalog::Edge| Edge {
        from: edge.source,
        to: edge.target,
        refreshes: true,
        cause: Cause::Containment,
    };
    edges.all.extend(catalog.edges.iter().map(contains));
    edges.all
}

/// The agent cannot even look for a resource whose title its type would not take.
fn type_that_refuses_title(view: &View, reference: &str) -> Option<Name> {
    let (type_name, title) = split_reference(reference)?;
    let type_name = canonical_name(type_name);
    let Titles::Patterns(patterns) = &view.env.resource_type(type_name).ok()??.titles else {
        return None;
    };
    let misses = |pattern: &TitlePattern| matches!(pattern.regex.is_match(title), Ok(false));
    patterns.iter().all(misses).then_some(type_name)
}

fn rule_of(attribute: Name) -> Option<Rule> {
    let rules = [
        (name!("require"), Rule::Require),
        (name!("before"), Rule::Before),
        (name!("notify"), Rule::Notify),
        (name!("subscribe"), Rule::Subscribe),
    ];
    rules.into_iter().find(|(name, _)| *name == attribute).map(|(_, rule)| rule)
}

fn resolve(
    view: &View,
    holder: usize,
    attribute: Name,
    reference: &Value,
    report: &mut Report,
) -> Option<usize> {
    let text = reference.as_str().unwrap_or_default();
    let found = view.index.resolve(text);
    if found.is_none() {
        let type_name = text.split('[').next().and_then(|name| view.index.type_named(name));
        if is_deferred(reference) {
            report.skip(holder, Some(attribute), Reason::Deferred);
        } else if type_name.is_some_and(|name| view.index.converts_titles(name)) {
            report.skip(holder, Some(attribute), Reason::Machine);
        } else {
            let reason = "the agent knows no resource by that name: refer to it by its title";
            report.refuse_value(holder, attribute, reference, reason, []);
        }
    }
    found
}

struct Edges {
    all: Vec<Edge>,
    /// The resources that an edge joins, in either direction.
    pairs: FxHashSet<[usize; 2]>,
}

impl Edges {
    fn add(&mut self, edge: Edge) {
        self.pairs.insert([edge.from.min(edge.to), edge.from.max(edge.to)]);
        self.all.push(edge);
    }

    /// An edge that is there already wins, also if it points the other way.
    fn add_automatic(
        &mut self,
        holder: usize,
        rule: Rule,
        other: usize,
        role: Option<&'static str>,
    ) {
        if self.pairs.insert([holder.min(other), holder.max(other)]) {
            self.all.push(rule.edge(holder, other, Cause::Automatic { holder, rule, role }));
        }
    }
}
