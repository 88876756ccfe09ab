//! What is kept of one node's compile.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use bunraku_check::FileKind;
use bunraku_eval::Environment;
use bunraku_eval::inspection::Inspection;
use bunraku_eval::node::Node;
use bunraku_eval::reads::Read;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::validate::SourceKind;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Value};
use bunraku_project::Workspace;
use rustc_hash::{FxHashMap, FxHashSet};

use super::one_thread;
use super::others::Others;

pub struct Compiled {
    pub node: String,
    pub facts: Value,
    /// Whether the compile came to its end.
    pub is_whole: bool,
    /// Whether it asked about the catalogs of other nodes, and whether those were yet to come.
    pub has_asked: bool,
    pub is_early: bool,
    /// Its values, which only `mask` makes fit to show.
    pub inspection: Inspection,
    pub mask: Mask<'static>,
    /// Its warnings and its error.
    messages: Vec<Diagnostic>,
    /// What the agent is given, and what it refuses once that is known.
    delivery: Option<(Arc<Environment>, Node, Catalog)>,
    faults: OnceLock<Vec<Diagnostic>>,
    /// The files that it read.
    pub files: FxHashSet<String>,
    /// For each Hiera key, the locations whose values were used.
    pub entries: FxHashMap<String, Vec<String>>,
}

impl Compiled {
    /// Only a catalog tells all that is secret. So a compile that fails starts from the `earlier`
    /// mask of its node, and any other from the project's `secrets`.
    pub(super) fn of(
        workspace: &Workspace,
        others: &Others,
        node: &Node,
        secrets: &Mask<'static>,
        earlier: &Mask<'static>,
    ) -> Compiled {
        let compiler = workspace.compiler(&one_thread());
        let inspection = RefCell::default();
        let (outcome, has_asked) =
            compiler.ask_with(&others.snapshot, node, |environment, node| {
                let (outcome, seen) = environment.inspect(node);
                inspection.replace(seen);
                outcome
            });
        let mut compiled = Compiled {
            node: node.name.clone(),
            facts: Value::Hash(node.facts.clone()),
            is_whole: outcome.result.is_ok(),
            has_asked,
            is_early: has_asked && !others.is_known,
            inspection: inspection.into_inner(),
            mask: if outcome.result.is_ok() { secrets } else { earlier }.clone(),
            messages: outcome.messages,
            delivery: None,
            faults: OnceLock::new(),
            files: FxHashSet::default(),
            entries: FxHashMap::default(),
        };
        outcome.secrets.iter().for_each(|secret| compiled.mask.add(secret));
        // The agent's verdict has what cannot be sent as an error.
        compiled
            .messages
            .retain(|it| it.level >= Level::Warning && it.code != DiagnosticCode::NotSendable);
        match outcome.result.and_then(|catalog| Ok((workspace.environments.of(node)?, catalog))) {
            Ok((environment, catalog)) => {
                bunraku_diff::masks::add_catalog(&mut compiled.mask, &catalog, &environment);
                compiled.delivery = Some((environment, node.clone(), catalog));
            }
            Err(error) => compiled.messages.push(error),
        }
        if compiled.is_early {
            // Any of these may only say that the other nodes are missing.
            (compiled.messages, compiled.delivery) = Default::default();
        }
        compiled.mask.apply_to_diagnostics(&mut compiled.messages);
        outcome.reads.for_each(|read, _| match read {
            Read::File(file) => drop(compiled.files.insert(file.to_owned())),
            Read::Entry { file, key } => {
                compiled.entries.entry(key.to_owned()).or_default().push(file.to_owned())
            }
            _ => {}
        });
        compiled
    }

    /// Asks the agent, which values need not wait for. Returns whether that has brought any fault.
    pub fn validate(&self, is_cancelled: impl Fn() -> bool) -> bool {
        let waiting = self.delivery.as_ref().filter(|_| self.faults.get().is_none());
        let Some((environment, node, catalog)) = waiting else { return false };
        let mut faults = environment.validate(node, catalog).faults;
        self.mask.apply_to_diagnostics(&mut faults);
        !is_cancelled() && !self.faults.get_or_init(|| faults).is_empty()
    }

    /// What the compile and the agent have said so far, masked.
    pub fn messages(&self) -> impl Iterator<Item = &Diagnostic> {
        self.messages.iter().chain(self.faults.get().into_iter().flatten())
    }
}

/// Whether a file is of a kind that is worth the search for a node that reads it.
pub fn may_be_read(file: &str) -> bool {
    FileKind::of(file).is_some_and(|kind| kind != FileKind::Puppet(SourceKind::Plan))
}
