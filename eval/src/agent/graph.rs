//! The agent's graph of a catalog.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bunraku_model::catalog::Catalog;
use bunraku_model::{Name, Place};

use super::index::Index;

/// A relationship, or a containment. Its ends are indexes into the catalog's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The resource that comes first, or the container.
    pub from: usize,
    /// The resource that comes after it, or that it contains.
    pub to: usize,
    /// Whether a change passes along it as a refresh. Otherwise it only orders.
    pub refreshes: bool,
    /// What made it.
    pub cause: Cause,
}

impl Edge {
    /// The attribute or the arrow that made the edge, if the catalog comes from a compile.
    pub fn place(&self, catalog: &Catalog) -> Option<Place> {
        let Cause::Written { holder, attribute } = self.cause else { return None };
        let other = if holder == self.from { self.to } else { self.from };
        let places = &catalog.places;
        places.arrow(holder, attribute, other).or_else(|| places.attribute(holder, attribute))
    }
}

/// What made an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// An attribute, or an arrow, which a compile turns into one.
    Written {
        /// The end that has the attribute.
        holder: usize,
        /// `require`, `before`, `notify` or `subscribe`.
        attribute: Name,
    },
    /// `from` is a stage, class or defined resource, and `to` is in it.
    Containment,
    /// A rule of a resource type.
    Automatic {
        /// The end whose type has the rule.
        holder: usize,
        /// The kind of rule.
        rule: Rule,
        /// What the other end is to the holder, such as "its owner". Modules' types do not say.
        role: Option<&'static str>,
    },
}

/// The four kinds of relationship, as seen from the resource that asks for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The other comes first.
    Require,
    /// The other comes first, and refreshes this one.
    Subscribe,
    /// This one comes first.
    Before,
    /// This one comes first, and refreshes the other.
    Notify,
}

impl Rule {
    /// The name of its attribute. With `auto` before it, that is the name of a type's rule.
    pub fn as_str(self) -> &'static str {
        match self {
            Rule::Require => "require",
            Rule::Subscribe => "subscribe",
            Rule::Before => "before",
            Rule::Notify => "notify",
        }
    }

    pub(super) fn edge(self, holder: usize, other: usize, cause: Cause) -> Edge {
        let (from, to) = if matches!(self, Rule::Before | Rule::Notify) {
            (holder, other)
        } else {
            (other, holder)
        };
        Edge { from, to, refreshes: matches!(self, Rule::Subscribe | Rule::Notify), cause }
    }
}

/// Which resources of a catalog come before which. They are named by their index in it.
#[derive(Debug)]
pub struct Graph {
    edges: Vec<Edge>,
    containers: Vec<bool>,
    index: Index,
    /// The arcs, sorted by the vertex that they leave.
    arcs: Vec<Arc>,
    /// Where the arcs of each vertex start, and at the end their number.
    starts: Vec<u32>,
}

/// An edge between vertices. A container has two of those, its start and its end, so that what it
/// contains comes after all that it requires.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arc {
    pub(super) to: u32,
    /// An index into the edges. The arc from a container's start to its end has none.
    pub(super) edge: Option<u32>,
}

impl Graph {
    pub(super) fn new(edges: Vec<Edge>, containers: Vec<bool>, index: Index) -> Graph {
        let start = |resource: usize| resource * 2;
        let end = |resource: usize| resource * 2 + usize::from(containers[resource]);
        let mut is_empty = containers.clone();
        let mut unsorted = Vec::with_capacity(edges.len() * 2);
        for (number, &Edge { from, to, cause, .. }) in edges.iter().enumerate() {
            let number = Some(number as u32);
            if cause != Cause::Containment {
                unsorted.push((end(from), start(to), number));
            } else if containers[from] {
                is_empty[from] = false;
                unsorted.extend([(start(from), start(to), number), (end(to), end(from), number)]);
            }
        }
        unsorted.extend(
            (0..is_empty.len()).filter(|at| is_empty[*at]).map(|at| (start(at), end(at), None)),
        );

        let mut starts = vec![0; containers.len() * 2 + 1];
        unsorted.iter().for_each(|(from, ..)| starts[*from] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut arcs = vec![Arc::default(); unsorted.len()];
        for (from, to, edge) in unsorted.into_iter().rev() {
            starts[from] -= 1;
            arcs[starts[from] as usize] = Arc { to: to as u32, edge };
        }
        Graph { edges, containers, index, arcs, starts }
    }

    /// The written edges, then the automatic ones, then containment.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The resource that a reference such as `File[/etc/]` means to the agent.
    pub fn find(&self, reference: &str) -> Option<usize> {
        self.index.resolve(reference)
    }

    /// The reference that the agent has for a resource. A few types give themselves another title.
    pub fn reference(&self, catalog: &Catalog, resource: usize) -> String {
        let declared = &catalog.resources[resource];
        format!(
            "{}[{}]",
            declared.type_name,
            self.index.own_titles.get(&resource).unwrap_or(&declared.title)
        )
    }

    /// Whether it is a stage, class or defined resource, which the agent does not apply itself.
    pub fn is_container(&self, resource: usize) -> bool {
        self.containers[resource]
    }

    /// The resources that the agent applies, in its order. Those on or behind a cycle are left out.
    pub fn order(&self) -> Vec<usize> {
        let mut waiting = self.arrivals();
        let mut ready: BinaryHeap<_> =
            (0..waiting.len()).filter(|at| waiting[*at] == 0).map(Reverse).collect();
        let mut order = Vec::new();
        while let Some(Reverse(vertex)) = ready.pop() {
            order.extend(self.leaf(vertex));
            for next in self.arcs(vertex).iter().map(|arc| arc.to as usize) {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(Reverse(next)));
            }
        }
        order
    }

    /// Whether all of `earlier` must be done before `later` starts, by any chain of edges.
    pub fn precedes(&self, earlier: usize, later: usize) -> bool {
        self.reaches(earlier, later, |_| true)
    }

    /// Whether a chain of refreshing edges leads from `source` to `target`.
    pub fn notifies(&self, source: usize, target: usize) -> bool {
        self.reaches(source, target, |edge| edge.is_some_and(|edge| edge.refreshes))
    }

    fn reaches(&self, from: usize, to: usize, follows: impl Fn(Option<&Edge>) -> bool) -> bool {
        let mut is_seen = vec![false; self.vertex_count()];
        let mut open = vec![from * 2 + usize::from(self.containers[from])];
        while let Some(vertex) = open.pop() {
            for arc in self.arcs(vertex).iter().filter(|arc| follows(self.edge(arc))) {
                if !std::mem::replace(&mut is_seen[arc.to as usize], true) {
                    open.push(arc.to as usize);
                }
            }
        }
        is_seen[to * 2]
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn arcs(&self, vertex: usize) -> &[Arc] {
        &self.arcs[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    pub(super) fn edge(&self, arc: &Arc) -> Option<&Edge> {
        arc.edge.map(|number| &self.edges[number as usize])
    }

    /// The resource that a vertex stands for, unless it is a container.
    pub(super) fn leaf(&self, vertex: usize) -> Option<usize> {
        (vertex.is_multiple_of(2) && !self.containers[vertex / 2]).then_some(vertex / 2)
    }

    /// How many arcs lead to each vertex.
    pub(super) fn arrivals(&self) -> Vec<u32> {
        let mut counts = vec![0; self.vertex_count()];
        self.arcs.iter().for_each(|arc| counts[arc.to as usize] += 1);
        counts
    }
}
