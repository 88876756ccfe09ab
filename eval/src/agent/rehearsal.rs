//! The agent's checks as rspec-puppet makes them.

use std::sync::Arc;

use bunraku_model::catalog::Catalog;

use super::Verdict;
use super::modules::Process;
use crate::Environment;
use crate::node::Node;
use crate::resource_types::core::Platform;

/// A heap frees objects that refer to each other only when it ends, so it serves this many catalogs.
const MOST_CATALOGS: usize = 64;

/// The agent of a suite of specs. It stays on its thread.
///
/// Unlike [`Environment::validate`], it takes a node for Windows by rspec-puppet's rule, and keeps
/// the modules' types loaded from one catalog to the next.
#[derive(Default)]
pub struct Rehearsal {
    process: Process,
    /// What the types were loaded for.
    setting: Option<(Arc<Environment>, Platform)>,
    catalogs: usize,
}

impl Rehearsal {
    /// What the agent says to the catalog of `node`.
    pub fn validate(&mut self, env: &Arc<Environment>, node: &Node, catalog: &Catalog) -> Verdict {
        let platform = Platform::of_spec(&node.facts, env.dialect());
        let is_same = |(own_env, own_platform): &(_, _)| {
            Arc::ptr_eq(own_env, env) && *own_platform == platform
        };
        if self.catalogs == MOST_CATALOGS
            || !self.setting.as_ref().is_some_and(is_same)
            || !self.process.suits(node)
        {
            let setting = Some((Arc::clone(env), platform.clone()));
            *self = Rehearsal { setting, ..Rehearsal::default() };
        }
        self.catalogs += 1;
        env.judge(node, platform, catalog, &mut self.process)
    }
}
