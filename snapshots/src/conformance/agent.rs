//! The agent's verdict on a catalog, as lines.

use bunraku_eval::agent::{Cause, Verdict};
use bunraku_model::catalog::Catalog;
use serde_json::{Value as Json, json};

use super::answer::{items, places_in, set, text};

/// The lines for a verdict in the form of `puppet/agent.rb`.
pub(super) fn lines(verdict: &Json) -> Vec<String> {
    if let Some(refused) = verdict.get("refused").map(text) {
        let head = ["refuses", "code agent-refuses"].map(String::from);
        return head
            .into_iter()
            .chain(places_in(&refused))
            .chain([format!("# {refused}")])
            .collect();
    }
    let cycles = items(&verdict["cycles"]).map(|cycle| format!("cycle {}", set(cycle)));
    let edge = |pair: &Json| format!("automatic {} -> {}", text(&pair[0]), text(&pair[1]));
    let mut lines: Vec<_> = cycles.chain(items(&verdict["automatic"]).map(edge)).collect();
    lines.sort();
    lines.insert(0, "builds".to_owned());
    lines
}

/// Our verdict on a catalog whose resources can all be built, in that form.
pub(super) fn to_json(catalog: &Catalog, verdict: &Verdict) -> Json {
    let graph = &verdict.graph;
    let name = |&resource: &usize| graph.reference(catalog, resource);
    let cycles = graph.cycles();
    if !cycles.is_empty() {
        let members = cycles.iter().map(|cycle| cycle.members.iter().map(name).collect::<Json>());
        return json!({ "cycles": members.collect::<Json>() });
    }
    let automatic = graph.edges().iter().filter(|it| matches!(it.cause, Cause::Automatic { .. }));
    let pairs = automatic.map(|edge| json!([name(&edge.from), name(&edge.to)]));
    json!({ "automatic": pairs.collect::<Json>() })
}
