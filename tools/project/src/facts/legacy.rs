//! The flat facts that structured ones replaced.

use bunraku_eval::node::Node;
use bunraku_model::legacy_facts;
use bunraku_model::value::Collection;

/// Drops the facts that Puppet 8's agents no longer send, such as `osfamily`, but for the `kept`.
pub fn drop_legacy_facts(node: &mut Node, kept: &[String]) {
    let all = node.facts.clone();
    let goes = |name: &str| {
        legacy_facts::find_among(name, &all).is_some() && !kept.iter().any(|it| it == name)
    };
    Collection::make_mut(&mut node.facts).retain(|name, _| !name.as_str().is_some_and(goes));
}
