//! Comparing two catalogs, resource by resource.

use std::cell::LazyCell;

use bunraku_eval::host::path;
use bunraku_model::Name;
use bunraku_model::catalog::{Resource, is_relationship};
use bunraku_model::mask::Mask;

use super::containers::{Surroundings, set_tags};
use super::pairs::{Pair, Pairs};
use super::values::{detail, plain_value};
use super::{Agent, Comparison, Difference, Hidden, order, placement};
use crate::files::Request;
use crate::{Attribute, Change, Detail};

/// The name by which an ignore rule means a resource's place in the order and in its class.
const POSITION: &str = "position";

/// One comparison under way.
pub(super) struct Work<'w, 'a> {
    rules: Comparison<'a>,
    agents: &'w [Agent<'a>; 2],
    pub(super) pairs: &'w Pairs<'a>,
    /// Most nodes have no change, and then nothing is searched for secrets.
    secrecy: &'w dyn Fn() -> (&'w Hidden<'a>, &'w Mask<'a>),
    difference: Difference,
}

impl<'a> Comparison<'a> {
    /// How what the second agent gets differs from what the first does.
    pub(crate) fn compare(self, agents: &[Agent<'a>; 2]) -> Difference {
        let pairs = Pairs::new(agents.map(|agent| agent.catalog));
        let hidden = LazyCell::new(|| Hidden::new(self, pairs.catalogs.to_vec()));
        let mask = LazyCell::new(|| hidden.mask(&pairs.all));
        let (secrecy, difference) = (&|| (&*hidden, &*mask), Difference::default());
        let mut work = Work { rules: self, agents, pairs: &pairs, secrecy, difference };
        work.compare_resources();
        // With the same shape and agent, all else in the graph has a cause that is reported already.
        if self.agents_differ || !pairs.have_same_shape() {
            work.difference.is_touched = true;
            let graphs = agents.map(|agent| &agent.verdict().graph);
            let mut ordering = placement::compare(&mut work, graphs);
            ordering.extend(order::compare(&mut work, graphs, !ordering.is_empty()));
            work.difference.ordering = ordering;
        }
        work.difference
    }
}

impl<'w, 'a> Work<'w, 'a> {
    pub(super) fn mask(&self) -> &'w Mask<'a> {
        (self.secrecy)().1
    }

    /// The masked reference to the resource of a pair.
    pub(super) fn reference(&self, number: usize) -> String {
        let resource = self.pairs.all[number].latest();
        format!("{}[{}]", resource.type_name, self.mask().apply(&resource.title))
    }

    /// Whether a rule drops a change of a resource's position, which is then counted.
    pub(super) fn drops_position(&mut self, number: usize) -> bool {
        self.drops(self.pairs.all[number].latest(), Some(POSITION))
    }

    fn drops(&mut self, resource: &Resource, attribute: Option<&str>) -> bool {
        let rule = self.rules.ignores.iter().find(|rule| rule.matches(resource, attribute));
        self.difference.ignored.extend(rule.map(|rule| rule.text().clone()));
        rule.is_some()
    }

    fn compare_resources(&mut self) {
        let pairs = self.pairs;
        let (mut applied, mut containers) = (Vec::new(), Vec::new());
        for (number, pair) in pairs.all.iter().enumerate() {
            if pair.is_container() {
                let tags = set_tags(pair, pairs);
                containers.extend((pair.differs() || tags.is_some()).then_some((number, tags)));
            } else {
                let served = self.served(pair);
                applied.extend((pair.differs() || !served.is_empty()).then_some((number, served)));
            }
        }
        if applied.is_empty() && containers.is_empty() {
            return;
        }
        self.difference.is_touched = true;
        let mut around = Surroundings::new(pairs, containers.iter().map(|(number, _)| *number));
        for (number, served) in applied {
            // What is dropped still takes its containers' changes with it.
            let outer = around.take(number);
            if let Some(mut change) = self.change(number, |_| true, served) {
                change.with = outer.into_iter().filter_map(|it| self.in_brief(it)).collect();
                self.difference.changes.push(change);
            }
        }
        for (number, tags) in containers {
            let (pair, is_folded) = (&pairs.all[number], around.is_taken(number));
            // Relationships change what the agent does even if no resource in the container changes.
            let is_related = pair.differing.iter().any(|name| is_relationship(name));
            if is_folded && !(is_related && pair.is_kept()) {
                continue;
            }
            let tags = tags.filter(|_| !is_folded).map(|sides| Attribute {
                name: "tags".to_owned(),
                served: None,
                detail: detail(sides, self.mask(), false),
            });
            let is_shown = |name: Name| !is_folded || is_relationship(&name);
            let change = self.change(number, is_shown, tags.into_iter().collect());
            self.difference.changes.extend(change.map(|it| Change { inert: !is_related, ..it }));
        }
    }

    /// The change of a pair with `further` attributes, unless the rules leave nothing of it.
    fn change(
        &mut self,
        number: usize,
        is_shown: impl Fn(Name) -> bool,
        further: Vec<Attribute>,
    ) -> Option<Change> {
        let pair = &self.pairs.all[number];
        let resource = pair.latest();
        if self.drops(resource, None) {
            return None;
        }
        let mut attributes = Vec::new();
        for &name in &pair.differing {
            if is_shown(name) && !self.drops(resource, Some(&name)) {
                let detail = self.detail(pair, name);
                attributes.push(Attribute { name: name.to_string(), served: None, detail });
            }
        }
        attributes.extend(further.into_iter().filter(|it| !self.drops(resource, Some(&it.name))));
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        let file =
            resource.file.as_deref().map(|it| path::below(it, self.rules.root).unwrap_or(it));
        (!pair.is_kept() || !attributes.is_empty()).then(|| Change {
            action: pair.action(),
            resource: self.reference(number),
            type_name: resource.type_name.to_string(),
            title: self.mask().apply(&resource.title),
            file: resource.line.and(file).map(str::to_owned),
            line: file.and(resource.line),
            attributes,
            with: Vec::new(),
            inert: false,
        })
    }

    fn detail(&self, pair: &Pair, name: Name) -> Detail {
        let (hidden, mask) = (self.secrecy)();
        if pair.present().any(|side| hidden.hides(side, name)) {
            return Detail::Sensitive;
        }
        let sides = pair.sides.map(|side| plain_value(side?, name));
        detail(sides, mask, self.rules.has_unknown_secrets)
    }

    /// The change of a container in a few words, unless a rule drops it.
    fn in_brief(&self, number: usize) -> Option<String> {
        let pair = &self.pairs.all[number];
        let is_kept = |name| !self.rules.ignores.iter().any(|it| it.matches(pair.latest(), name));
        let names = pair.differing.iter().filter(|name| is_kept(Some(name.as_str())));
        let parts: Vec<_> = if pair.is_kept() {
            names.map(|name| name.to_string()).collect()
        } else {
            let related = names.filter(|name| is_relationship(name)).map(|&name| {
                match self.detail(pair, name) {
                    Detail::Values(old, new) => {
                        format!("{name} => {}", if new.is_null() { old } else { new })
                    }
                    _ => name.to_string(),
                }
            });
            [pair.action().as_str().to_owned()].into_iter().chain(related).collect()
        };
        (is_kept(None) && !parts.is_empty())
            .then(|| format!("{} {}", self.reference(number), parts.join(", ")))
    }

    /// The files that differ behind the `puppet://` URLs of a resource that the new side has.
    fn served(&mut self, pair: &Pair) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        let Some(resource) = pair.sides[1] else { return attributes };
        for name in Request::attributes(resource) {
            let is_secret = pair.present().any(|side| side.sensitive_parameters.contains(&name));
            let requests = pair.sides.map(|side| Request::of(side?, name));
            let environments = self.agents.map(|agent| agent.environment);
            let (served, mut unknown) = match self.rules.files {
                Some(files) => files.compare(&requests, environments, &mut self.difference.fetched),
                None => (None, requests[1].iter().flat_map(Request::urls).collect()),
            };
            unknown.extend(served.iter().flat_map(|served| served.unknown()).cloned());
            for url in unknown {
                let url = if is_secret { "[sensitive]".into() } else { self.mask().apply(&url) };
                self.difference.not_compared.push(url);
            }
            for file in served.iter().flat_map(|served| served.files()) {
                let (hidden, mask) = (self.secrecy)();
                let hides = |side| hidden.hides_content(side) || hidden.hides(side, name);
                let details = match pair.present().any(hides) {
                    true => vec![Detail::Sensitive],
                    false => file.details(mask),
                };
                attributes.extend(details.into_iter().map(|detail| Attribute {
                    name: name.to_string(),
                    served: (!is_secret).then(|| mask.apply(&file.name)),
                    detail,
                }));
            }
        }
        attributes
    }
}
