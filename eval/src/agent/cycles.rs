//! Dependency cycles.

use std::collections::VecDeque;

use bunraku_model::catalog::Catalog;
use rustc_hash::FxHashMap;

use super::graph::{Arc, Edge, Graph};

/// A part of the graph in which each resource must come before each other, and before itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// All its resources but the containers, in the catalog's order.
    pub members: Vec<usize>,
    /// A shortest way round: each resource on it, with the edge that leads on to the next. A
    /// container is left by a containment edge for what it contains, and entered by one from it.
    pub shortest: Vec<(usize, Edge)>,
}

impl Cycle {
    /// The shortest way round, from the least name on, so that it reads the same on every node.
    pub fn steps(&self, graph: &Graph, catalog: &Catalog) -> Vec<(usize, Edge)> {
        let mut steps = self.shortest.clone();
        let least = (0..steps.len()).min_by_key(|at| graph.reference(catalog, steps[*at].0));
        steps.rotate_left(least.unwrap_or(0));
        steps
    }
}

impl Graph {
    /// The cycles, for each of which the agent refuses the whole catalog.
    pub fn cycles(&self) -> Vec<Cycle> {
        let mut search = Search { graph: self, waiting: self.arrivals() };
        let free =
            (0..search.waiting.len()).filter(|vertex| search.waiting[*vertex] == 0).collect();
        search.remove(free);
        let parts = search.components();
        let mut cycles: Vec<_> = parts.iter().filter_map(|part| search.cycle_in(part)).collect();
        cycles.sort_by_key(|cycle| cycle.shortest.iter().map(|(resource, _)| *resource).min());
        cycles
    }
}

struct Search<'a> {
    graph: &'a Graph,
    /// For each vertex, the arcs to it from those that are left. With none it is removed.
    waiting: Vec<u32>,
}

impl Search<'_> {
    /// Removes vertices, and all that only they lead to.
    fn remove(&mut self, mut vertices: Vec<usize>) {
        vertices.iter().for_each(|vertex| self.waiting[*vertex] = 0);
        while let Some(vertex) = vertices.pop() {
            for next in self.graph.arcs(vertex).iter().map(|arc| arc.to as usize) {
                vertices.extend((self.waiting[next] == 1).then_some(next));
                self.waiting[next] = self.waiting[next].saturating_sub(1);
            }
        }
    }

    /// The strongly connected parts of what is left, by Tarjan's method. All are then removed.
    fn components(&mut self) -> Vec<Vec<usize>> {
        const UNSEEN: usize = usize::MAX;
        let mut parts = Vec::new();
        // The depth of each vertex in `open`, and the least depth that it is known to reach.
        let (mut depths, mut open) = (vec![UNSEEN; self.waiting.len()], Vec::new());
        for root in 0..self.waiting.len() {
            let mut path = Vec::from_iter(
                (self.waiting[root] > 0).then(|| (root, self.graph.arcs(root).iter(), 0)),
            );
            while let Some((vertex, arcs, least)) = path.last_mut() {
                if depths[*vertex] == UNSEEN {
                    (depths[*vertex], *least) = (open.len(), open.len());
                    open.push(*vertex);
                }
                match arcs.next().map(|arc| arc.to as usize) {
                    Some(next) if self.waiting[next] == 0 => {}
                    Some(next) if depths[next] == UNSEEN => {
                        path.push((next, self.graph.arcs(next).iter(), 0))
                    }
                    Some(next) => *least = depths[next].min(*least),
                    None => {
                        let (vertex, reached) = (*vertex, *least);
                        path.pop();
                        if reached == depths[vertex] {
                            open[reached..].iter().for_each(|member| self.waiting[*member] = 0);
                            parts.push(open.split_off(reached));
                        } else if let Some((.., least)) = path.last_mut() {
                            *least = reached.min(*least);
                        }
                    }
                }
            }
        }
        parts
    }

    fn cycle_in(&mut self, part: &[usize]) -> Option<Cycle> {
        let mut part = part.to_vec();
        part.sort_unstable();
        for arc in part.iter().flat_map(|vertex| self.graph.arcs(*vertex)) {
            self.waiting[arc.to as usize] +=
                u32::from(part.binary_search(&(arc.to as usize)).is_ok());
        }
        let mut best: Option<Vec<(usize, Arc)>> = None;
        // Once a vertex has been tried, the ways through it need no second look.
        for &vertex in &part {
            if self.waiting[vertex] > 0 {
                best = self.way_round(vertex, best.as_ref().map_or(usize::MAX, Vec::len)).or(best);
                self.remove(vec![vertex]);
            }
        }
        let step = |(vertex, arc): &(usize, Arc)| Some((vertex / 2, *self.graph.edge(arc)?));
        Some(Cycle {
            shortest: best?.iter().filter_map(step).collect(),
            members: part.iter().filter_map(|vertex| self.graph.leaf(*vertex)).collect(),
        })
    }

    /// The shortest way from a vertex back to it, if that has fewer than `limit` arcs.
    fn way_round(&self, start: usize, limit: usize) -> Option<Vec<(usize, Arc)>> {
        let mut came_by = FxHashMap::default();
        let mut queue = VecDeque::from([(start, 1)]);
        while !came_by.contains_key(&start) {
            let (vertex, length) = queue.pop_front().filter(|(_, length)| *length < limit)?;
            for arc in
                self.graph.arcs(vertex).iter().filter(|arc| self.waiting[arc.to as usize] > 0)
            {
                came_by.entry(arc.to as usize).or_insert_with(|| {
                    queue.push_back((arc.to as usize, length + 1));
                    (vertex, *arc)
                });
            }
        }
        let back = |(vertex, _): &(usize, Arc)| (*vertex != start).then(|| came_by[vertex]);
        let mut way: Vec<_> = std::iter::successors(Some(came_by[&start]), back).collect();
        way.reverse();
        Some(way)
    }
}
