//! Changes to the agent's graph that no attribute shows: a resource in another container, or other
//! automatic relationships. Each cause is reported once, and only if something comes of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bunraku_eval::agent::{Cause, Graph, Rule};
use bunraku_model::Name;
use bunraku_project::messages::some_of;
use rustc_hash::FxHashSet;

use super::compare::Work;
use super::order::has_cycle;
use super::pairs::Pairs;
use crate::Ordering;

/// What can come of a cause, and how its loss and its gain are worded.
const EFFECTS: [(Rule, [&str; 2]); 4] = [
    (Rule::Notify, ["no longer notifies", "now notifies"]),
    (Rule::Subscribe, ["is no longer notified by", "is now notified by"]),
    (Rule::Before, ["need no longer come before", "must now come before"]),
    (Rule::Require, ["need no longer come after", "must now come after"]),
];

/// Resources are named by the numbers of their pairs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// The containers that a resource has left, and those that it has entered.
    Moved([Vec<usize>; 2]),
    /// The rules of a type relate it to others, or its references mean others.
    Related(Name),
}

#[derive(Default)]
struct Effects {
    subjects: BTreeSet<usize>,
    /// For each of [`EFFECTS`], the resources that it has lost and gained.
    others: [[BTreeSet<usize>; 2]; 4],
}

pub(super) fn compare(work: &mut Work, graphs: [&Graph; 2]) -> Vec<Ordering> {
    let pairs = work.pairs;
    let mut reasons: BTreeMap<Reason, Vec<usize>> = BTreeMap::new();
    for (reason, subject) in moves(pairs, graphs).chain(relations(pairs, graphs)) {
        reasons.entry(reason).or_default().push(subject);
    }
    let subjects =
        reasons.values().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, *it)));
    let subjects: Vec<_> = subjects.collect();
    let mut effects: Vec<_> = reasons.iter().map(|_| Effects::default()).collect();
    if !subjects.is_empty() && (0..2).any(|side| has_cycle(pairs.catalogs[side], graphs[side])) {
        // The agent then applies nothing, and any of the causes may be why.
        subjects.iter().for_each(|&(reason, subject)| _ = effects[reason].subjects.insert(subject));
    } else {
        subjects.chunks(Graph::BATCH).for_each(|batch| trace(pairs, graphs, batch, &mut effects));
    }
    let all = reasons.keys().zip(effects);
    all.filter_map(|(reason, effects)| describe(work, reason, effects)).collect()
}

/// The resources that are in other containers. One that has neither a resource in it nor a
/// relationship orders nothing.
fn moves(pairs: &Pairs, graphs: [&Graph; 2]) -> impl Iterator<Item = (Reason, usize)> {
    let containers = [0, 1].map(|side| pairs.containers(side));
    let mut waiting = Vec::new();
    for (graph, numbers) in graphs.iter().zip(&pairs.numbers) {
        let related = graph.edges().iter().filter(|edge| edge.cause != Cause::Containment);
        let applied = (0..numbers.len()).filter(|index| !graph.is_container(*index));
        waiting
            .extend(related.flat_map(|it| [it.from, it.to]).chain(applied).map(|it| numbers[it]));
    }
    let mut matters = vec![false; pairs.all.len()];
    while let Some(number) = waiting.pop() {
        if !std::mem::replace(&mut matters[number], true) {
            waiting.extend(containers.iter().flat_map(|side| &side[number]));
        }
    }
    (0..matters.len()).filter_map(move |number| {
        let [old, new] = containers.each_ref().map(|side| &side[number]);
        let only = |own: &[usize], other: &[usize]| {
            own.iter().copied().filter(|it| other.binary_search(it).is_err()).collect()
        };
        (old != new && matters[number] && pairs.all[number].is_kept())
            .then(|| (Reason::Moved([only(old, new), only(new, old)]), number))
    })
}

/// The resources that have an edge on one side only, although neither of its ends has changed.
fn relations(pairs: &Pairs, graphs: [&Graph; 2]) -> impl Iterator<Item = (Reason, usize)> {
    let [old, new] = [0, 1].map(|side| {
        let edges = graphs[side].edges().iter().filter_map(|edge| {
            let (Cause::Written { holder, .. } | Cause::Automatic { holder, .. }) = edge.cause
            else {
                return None;
            };
            let [from, to, holder] = [edge.from, edge.to, holder].map(|it| pairs.numbers[side][it]);
            let is_steady = !pairs.all[from].differs() && !pairs.all[to].differs();
            is_steady.then_some((holder, from, to, edge.refreshes))
        });
        edges.collect::<FxHashSet<_>>()
    });
    let holders: BTreeSet<_> = old.symmetric_difference(&new).map(|edge| edge.0).collect();
    holders.into_iter().map(|it| (Reason::Related(pairs.all[it].latest().type_name), it))
}

/// Finds what a batch of subjects, each with the index of its reason, has lost and gained.
fn trace(pairs: &Pairs, graphs: [&Graph; 2], batch: &[(usize, usize)], effects: &mut [Effects]) {
    let indexes = [0, 1].map(|side| {
        Vec::from_iter(batch.iter().filter_map(|(_, subject)| pairs.all[*subject].indexes[side]))
    });
    let mut bits_of: BTreeMap<usize, u64> = BTreeMap::new();
    for (bit, (reason, _)) in batch.iter().enumerate() {
        *bits_of.entry(*reason).or_default() |= 1 << bit;
    }
    let mut affected = 0;
    for (kind, (rule, _)) in EFFECTS.iter().enumerate() {
        let related = [0, 1].map(|side| graphs[side].related(&indexes[side], *rule));
        for (other, pair) in pairs.all.iter().enumerate() {
            let [Some(old), Some(new)] = pair.indexes else { continue };
            let (old, new) = (related[0][old], related[1][new]);
            affected |= old ^ new;
            for (way, bits) in
                [old & !new, new & !old].into_iter().enumerate().filter(|it| it.1 != 0)
            {
                for (reason, _) in bits_of.iter().filter(|(_, own)| *own & bits != 0) {
                    effects[*reason].others[kind][way].insert(other);
                }
            }
        }
    }
    for (_, (reason, subject)) in
        batch.iter().enumerate().filter(|(bit, _)| affected >> bit & 1 == 1)
    {
        effects[*reason].subjects.insert(*subject);
    }
}

fn describe(work: &mut Work, reason: &Reason, mut effects: Effects) -> Option<Ordering> {
    effects.subjects.retain(|subject| !work.drops_position(*subject));
    if effects.subjects.is_empty() {
        return None;
    }
    // A refresh implies an order, which needs no second mention.
    let (refreshes, order) = effects.others.split_at_mut(2);
    for (implied, said) in order.iter_mut().flatten().zip(refreshes.iter().flatten()) {
        implied.retain(|other| !said.contains(other));
    }
    let list = |numbers: &mut dyn Iterator<Item = &usize>| {
        some_of(&numbers.map(|it| work.reference(*it).into()).collect::<Vec<Arc<str>>>())
    };
    let cause = match reason {
        Reason::Related(type_name) => format!("Other implied relationships of {type_name}"),
        Reason::Moved(sides) => match sides.each_ref().map(|side| list(&mut side.iter())) {
            [left, entered] if entered.is_empty() => format!("No longer contained in {left}"),
            [left, entered] if left.is_empty() => format!("Now contained in {entered}"),
            [left, entered] => format!("Moved from {left} to {entered}"),
        },
    };
    let resources = effects.subjects.iter().map(|it| work.reference(*it)).collect();
    let mut ordering = Ordering { cause, resources, ..Ordering::default() };
    for ((rule, words), others) in EFFECTS.iter().zip(&effects.others) {
        let sentences = match rule {
            Rule::Notify | Rule::Subscribe => &mut ordering.refreshes,
            Rule::Before | Rule::Require => &mut ordering.order,
        };
        let ways = words.iter().zip(others).filter(|(_, others)| !others.is_empty());
        sentences
            .extend(ways.map(|(words, others)| format!("{words} {}", list(&mut others.iter()))));
    }
    Some(ordering)
}
