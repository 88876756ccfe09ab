//! Dependency cycles, which a compile accepts and the agent refuses.
//!
//! Each resource has two vertices, its start and its end, so that what a class contains comes
//! after all that the class requires. The agent's own automatic relationships are not known here.

use std::collections::VecDeque;

use bunraku_model::Name;
use bunraku_model::catalog::{Catalog, Resource, split_reference};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{RELATIONSHIPS, each_flat};

/// The cycles of `after` that pass through an edge which `before` lacks.
pub(super) fn new_in<'a>(before: &Catalog, after: &'a Catalog) -> Vec<Vec<&'a Resource>> {
    let graph = Graph::of(after);
    let mut is_open = graph.not_sortable();
    if !is_open.contains(&true) {
        return Vec::new();
    }
    let old = Graph::of(before);
    let old_edges: FxHashSet<_> =
        old.edges().map(|edge| edge.map(|end| old.identity(end))).collect();
    let mut cycles = Vec::new();
    for [from, to] in graph.edges() {
        if is_open[from]
            && !old_edges.contains(&[from, to].map(|end| graph.identity(end)))
            && let Some(path) = graph.shortest_path(to, from, &is_open)
        {
            let mut members: Vec<_> = path.iter().map(|vertex| vertex / 2).collect();
            path.iter().for_each(|vertex| is_open[*vertex] = false);
            members.dedup();
            members.truncate(
                members.len() - usize::from(members.len() > 1 && members.first() == members.last()),
            );
            // Starting at the least name makes the cycle read the same on every node.
            let least = (0..members.len()).min_by_key(|at| graph.identity(members[*at] * 2));
            members.rotate_left(least.unwrap_or(0));
            cycles.push(members.into_iter().map(|index| &after.resources[index]).collect());
        }
    }
    cycles
}

struct Graph<'a> {
    resources: &'a [Resource],
    /// For each vertex, those that must come after it. Resource `n` has `2n` and `2n + 1`.
    successors: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn of(catalog: &'a Catalog) -> Graph<'a> {
        let resources = &catalog.resources[..];
        let (start, end) = (|index: usize| index * 2, |index: usize| index * 2 + 1);
        let mut successors = vec![Vec::new(); resources.len() * 2];
        for edge in &catalog.edges {
            successors[start(edge.source)].push(start(edge.target));
            successors[end(edge.target)].push(end(edge.source));
        }
        let index = index_by_name(resources);
        for (own, resource) in resources.iter().enumerate() {
            successors[start(own)].push(end(own));
            for (attribute, comes_first) in RELATIONSHIPS {
                let Some(targets) = resource.parameter(attribute) else { continue };
                each_flat(targets, &mut |target| {
                    let reference = target.as_str().and_then(split_reference);
                    if let Some(&other) = reference.and_then(|reference| index.get(&reference)) {
                        let (first, second) = if comes_first { (own, other) } else { (other, own) };
                        successors[end(first)].push(start(second));
                    }
                });
            }
        }
        Graph { resources, successors }
    }

    fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let lists = self.successors.iter().enumerate();
        lists.flat_map(|(from, list)| list.iter().map(move |to| [from, *to]))
    }

    /// What names a vertex in any catalog.
    fn identity(&self, vertex: usize) -> (Name, &'a str, usize) {
        let resource = &self.resources[vertex / 2];
        (resource.type_name, &resource.title, vertex % 2)
    }

    /// For each vertex, whether it is on a cycle or behind one.
    fn not_sortable(&self) -> Vec<bool> {
        let mut waiting = vec![0; self.successors.len()];
        self.edges().for_each(|[_, to]| waiting[to] += 1);
        let mut ready: Vec<_> = (0..waiting.len()).filter(|vertex| waiting[*vertex] == 0).collect();
        while let Some(vertex) = ready.pop() {
            for &next in &self.successors[vertex] {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
        waiting.into_iter().map(|count| count > 0).collect()
    }

    fn shortest_path(&self, from: usize, to: usize, is_open: &[bool]) -> Option<Vec<usize>> {
        let mut came_from = FxHashMap::from_iter([(from, None)]);
        let mut queue = VecDeque::from([from]);
        while !came_from.contains_key(&to) {
            let vertex = queue.pop_front()?;
            for &next in self.successors[vertex].iter().filter(|next| is_open[**next]) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some(vertex)
                });
            }
        }
        let mut path: Vec<_> =
            std::iter::successors(Some(to), |vertex| came_from[vertex]).collect();
        path.reverse();
        Some(path)
    }
}

/// Finds resources by type and by title, name or alias. A title wins.
fn index_by_name(resources: &[Resource]) -> FxHashMap<(&str, &str), usize> {
    let mut index = FxHashMap::default();
    for (position, resource) in resources.iter().enumerate() {
        let type_name = resource.type_name.as_str();
        let namevar = if type_name == "File" { "path" } else { "name" };
        for names in ["alias", namevar].into_iter().filter_map(|name| resource.parameter(name)) {
            each_flat(names, &mut |name| {
                if let Some(name) = name.as_str() {
                    index.entry((type_name, name)).or_insert(position);
                }
            });
        }
        index.insert((type_name, &*resource.title), position);
    }
    index
}
