//! `that_requires` and its siblings.
//!
//! They do not ask the agent's graph, which would accept more than rspec-puppet does. A chain must
//! keep to one kind of relationship, and may start or end at a container of the resource.

use bunraku_eval::agent::{Cause, Rule};
use bunraku_model::value::flatten;
use bunraku_model::{Diagnostic, Value};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::compiled::Judged;

/// The core types without an `autorequire`, which rspec-puppet does not build to follow one.
const WITHOUT_AUTOREQUIRE: [&str; 7] =
    ["Service", "Group", "Notify", "Host", "Schedule", "Tidy", "Filebucket"];

#[derive(Clone, Copy)]
pub(crate) enum Relation {
    Requires,
    ComesBefore,
    Notifies,
    SubscribesTo,
}

impl Relation {
    /// From the name of its method.
    pub(crate) fn named(method: &str) -> Relation {
        match method {
            "that_requires" => Relation::Requires,
            "that_comes_before" => Relation::ComesBefore,
            "that_notifies" => Relation::Notifies,
            _ => Relation::SubscribesTo,
        }
    }

    pub(crate) fn verb(self) -> &'static str {
        ["require", "come before", "notify", "subscribe to"][self as usize]
    }
}

/// What a catalog's own attributes do not tell of each resource.
pub(super) struct Links {
    containers: FxHashMap<usize, Vec<usize>>,
    automatic: FxHashMap<(usize, Rule), Vec<usize>>,
}

type Set = IndexSet<usize, FxBuildHasher>;

impl Judged<'_> {
    /// Whether the relation holds. It fails if the agent refuses a resource on the way.
    pub(crate) fn relates(
        &self,
        resource: usize,
        relation: Relation,
        reference: &str,
    ) -> Result<Option<bool>, &Diagnostic> {
        let Some(other) = self.compiled.resolve(reference) else { return Ok(None) };
        match relation {
            Relation::Requires => self.precedes(other, resource),
            Relation::ComesBefore => self.precedes(resource, other),
            Relation::Notifies => self.notifies(resource, other),
            Relation::SubscribesTo => self.notifies(other, resource),
        }
        .map(Some)
    }

    fn precedes(&self, first: usize, second: usize) -> Result<bool, &Diagnostic> {
        let seconds = self.with_containers(second);
        for early in self.with_containers(first) {
            let later = &self.chain(early, Rule::Before)? | &self.chain(early, Rule::Notify)?;
            // rspec-puppet follows `subscribe` from the earlier end, so that alone orders nothing.
            let subscribed = self.chain(early, Rule::Subscribe)?;
            for &late in &seconds {
                let earlier = &self.chain(late, Rule::Require)? | &subscribed;
                if later.contains(&late) || earlier.contains(&early) || !later.is_disjoint(&earlier)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn notifies(&self, first: usize, second: usize) -> Result<bool, &Diagnostic> {
        let (sources, targets) = (self.with_containers(first), self.with_containers(second));
        for (ends, others, rule) in
            [(&sources, &targets, Rule::Notify), (&targets, &sources, Rule::Subscribe)]
        {
            for &end in ends {
                if !self.chain(end, rule)?.is_disjoint(others) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn links(&self) -> &Links {
        self.compiled.links.get_or_init(|| {
            let (mut containers, mut automatic) =
                <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
            for edge in &self.compiled.catalog.edges {
                containers.entry(edge.target).or_default().push(edge.source);
            }
            for edge in self.verdict.graph.edges() {
                if let Cause::Automatic { holder, rule, .. } = edge.cause {
                    let other = if edge.from == holder { edge.to } else { edge.from };
                    automatic.entry((holder, rule)).or_default().push(other);
                }
            }
            Links { containers, automatic }
        })
    }

    fn with_containers(&self, resource: usize) -> Set {
        let (mut found, mut next) = (Set::from_iter([resource]), 0);
        while let Some(inner) = found.get_index(next) {
            found.extend(self.links().containers.get(inner).into_iter().flatten());
            next += 1;
        }
        found
    }

    /// All that one kind of relationship leads to from `start`, in any number of steps.
    fn chain(&self, start: usize, rule: Rule) -> Result<Set, &Diagnostic> {
        let (mut found, mut next, mut holder) = (Set::default(), 0, Some(start));
        while let Some(index) = holder {
            let (resource, verdict) = (&self.compiled.catalog.resources[index], self.verdict);
            if rule == Rule::Require
                && !verdict.graph.is_container(index)
                && !WITHOUT_AUTOREQUIRE.contains(&resource.type_name.as_str())
                && let Some(&(_, fault)) =
                    verdict.refused.iter().find(|(refused, _)| *refused == index)
            {
                return Err(&verdict.faults[fault]);
            }
            let written = flatten(resource.parameter(rule.as_str()).map_or(&[], Value::items));
            found.extend(written.iter().filter_map(|it| self.compiled.resolve(it.as_str()?)));
            found.extend(self.links().automatic.get(&(index, rule)).into_iter().flatten());
            holder = found.get_index(next).copied();
            next += 1;
        }
        Ok(found)
    }
}
