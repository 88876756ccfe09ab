//! What comes before or after many resources at once.

use super::graph::{Graph, Rule};

impl Graph {
    /// How many resources [`Graph::related`] takes at once.
    pub const BATCH: usize = u64::BITS as usize;

    /// What some resources have a relationship with, in effect. The result has a word for each
    /// resource that the agent applies, and in it a bit for each of the `subjects`.
    ///
    /// An order holds through any chain of edges. A refresh is followed through containers only,
    /// since whether a resource passes one on is a matter of its type.
    ///
    /// # Panics
    ///
    /// If there are more than [`Graph::BATCH`] subjects.
    pub fn related(&self, subjects: &[usize], rule: Rule) -> Vec<u64> {
        assert!(subjects.len() <= Graph::BATCH);
        let looks_ahead = matches!(rule, Rule::Before | Rule::Notify);
        let only_refreshes = matches!(rule, Rule::Notify | Rule::Subscribe);
        let [mut own, mut reached] = [(); 2].map(|()| vec![0; self.vertex_count()]);
        for (bit, &subject) in subjects.iter().enumerate() {
            own[subject * 2 + usize::from(looks_ahead && self.is_container(subject))] |= 1 << bit;
        }
        let mut vertices = self.sorted_vertices();
        if !looks_ahead {
            vertices.reverse();
        }
        for vertex in vertices {
            for arc in self.arcs(vertex) {
                if only_refreshes && !self.edge(arc).is_some_and(|edge| edge.refreshes) {
                    continue;
                }
                let next = arc.to as usize;
                let (from, to) = if looks_ahead { (vertex, next) } else { (next, vertex) };
                let passes = !only_refreshes || self.leaf(from).is_none();
                reached[to] |= own[from] | if passes { reached[from] } else { 0 };
            }
        }
        let of_leaf = |vertex| self.leaf(vertex).map_or(0, |_| reached[vertex]);
        (0..reached.len()).step_by(2).map(of_leaf).collect()
    }

    /// Each vertex after all that lead to it. Those on or behind a cycle are left out.
    fn sorted_vertices(&self) -> Vec<usize> {
        let mut waiting = self.arrivals();
        let mut sorted: Vec<_> = (0..waiting.len()).filter(|at| waiting[*at] == 0).collect();
        let mut done = 0;
        while let Some(&vertex) = sorted.get(done) {
            done += 1;
            for next in self.arcs(vertex).iter().map(|arc| arc.to as usize) {
                waiting[next] -= 1;
                sorted.extend((waiting[next] == 0).then_some(next));
            }
        }
        sorted
    }
}
