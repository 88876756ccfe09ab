//! The order in which the agent applies resources that no relationship orders.

use bunraku_eval::agent::{Cause, Graph};
use bunraku_model::catalog::Catalog;
use rustc_hash::FxHashSet;

use super::compare::Work;
use super::pairs::Pairs;
use crate::Ordering;

/// How many of the resources that have moved get a sentence.
const MOST_SENTENCES: usize = 3;

pub(super) fn has_cycle(catalog: &Catalog, graph: &Graph) -> bool {
    graph.order().len() < applied_count(catalog, graph)
}

fn applied_count(catalog: &Catalog, graph: &Graph) -> usize {
    (0..catalog.resources.len()).filter(|index| !graph.is_container(*index)).count()
}

/// The fewest resources whose move explains the new order. `has_moves` tells whether resources have
/// been reported in other containers.
pub(super) fn compare(work: &mut Work, graphs: [&Graph; 2], has_moves: bool) -> Option<Ordering> {
    let pairs = work.pairs;
    let [old, new] = [0, 1].map(|side| {
        let order = graphs[side].order();
        let is_whole = order.len() == applied_count(pairs.catalogs[side], graphs[side]);
        let numbers = order.into_iter().map(|index| pairs.numbers[side][index]);
        let is_applied = |number: &usize| {
            let indexes = pairs.all[*number].indexes.into_iter().zip(graphs);
            indexes.filter(|(at, graph)| at.is_some_and(|at| !graph.is_container(at))).count() == 2
        };
        is_whole.then(|| numbers.filter(is_applied).collect::<Vec<_>>())
    });
    let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
    // If the code declares them as it did, other relationships are the cause, and are reported.
    if pairs.are_declared_alike() && (has_moves || !have_same_relationships(pairs, graphs)) {
        return None;
    }
    let mut ranks = vec![0; pairs.all.len()];
    old.iter().enumerate().for_each(|(rank, number)| ranks[*number] = rank);
    let steady = longest_ascent(&new.iter().map(|number| ranks[*number]).collect::<Vec<_>>());
    let cause = "Unrelated resources are applied in another order".to_owned();
    let mut ordering = Ordering { cause, ..Ordering::default() };
    for (at, &number) in new.iter().enumerate() {
        let Err(next) = steady.binary_search(&at) else { continue };
        let (word, other) = match steady.get(next).map(|at| new[*at]) {
            Some(later) if ranks[later] < ranks[number] => ("before", later),
            _ => ("after", new[steady[next - 1]]),
        };
        if work.drops_position(number) || work.drops_position(other) {
            continue;
        }
        let resource = work.reference(number);
        if ordering.order.len() < MOST_SENTENCES {
            ordering.order.push(format!("{resource} now comes {word} {}", work.reference(other)));
        }
        ordering.resources.push(resource);
    }
    (!ordering.resources.is_empty()).then_some(ordering)
}

/// Whether the edges are the same wherever one of their ends has changed.
fn have_same_relationships(pairs: &Pairs, graphs: [&Graph; 2]) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let edges = graphs[side].edges().iter().filter(|edge| edge.cause != Cause::Containment);
        let ends = edges.map(|edge| [edge.from, edge.to].map(|end| pairs.numbers[side][end]));
        ends.filter(|ends| ends.iter().any(|end| pairs.all[*end].differs()))
            .collect::<FxHashSet<_>>()
    });
    old == new
}

/// The positions of a longest ascending subsequence.
fn longest_ascent(ranks: &[usize]) -> Vec<usize> {
    // For each length, where the ascent of that length with the least last rank ends.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, rank) in ranks.iter().enumerate() {
        let length = ends.partition_point(|end| ranks[*end] < *rank);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut ascent: Vec<_> = std::iter::successors(ends.pop(), |at| previous[*at]).collect();
    ascent.reverse();
    ascent
}
