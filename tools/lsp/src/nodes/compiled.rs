//! What is kept of one node's compile.

use std::cell::RefCell;

use bunraku_check::FileKind;
use bunraku_eval::inspection::Inspection;
use bunraku_eval::node::Node;
use bunraku_eval::reads::Read;
use bunraku_model::mask::Mask;
use bunraku_model::validate::SourceKind;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Value};
use bunraku_project::Workspace;
use bunraku_project::fleet::Workers;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Compiled {
    pub node: String,
    pub facts: Value,
    /// Whether the compile came to its end.
    pub is_whole: bool,
    /// Its values, which only `mask` makes fit to show.
    pub inspection: Inspection,
    pub mask: Mask<'static>,
    /// Its warnings and its error, or else the agent's faults. They are masked.
    pub messages: Vec<Diagnostic>,
    /// The files that it read.
    pub files: FxHashSet<String>,
    /// For each Hiera key, the locations whose values were used.
    pub entries: FxHashMap<String, Vec<String>>,
}

impl Compiled {
    /// Only a catalog tells all that is secret. So a compile that fails starts from the `earlier`
    /// mask of its node, and any other from the project's `secrets`.
    pub fn of(
        workspace: &Workspace,
        node: &Node,
        secrets: &Mask<'static>,
        earlier: &Mask<'static>,
    ) -> Compiled {
        // Only this thread hears of a cancellation, so it also compiles what a query needs.
        let compiler = workspace.compiler(&Workers { threads: 1, ..Workers::default() });
        let inspection = RefCell::default();
        let outcome = compiler.ask(node, |environment, node| {
            let (outcome, seen) = environment.inspect(node);
            inspection.replace(seen);
            outcome
        });
        let mut compiled = Compiled {
            node: node.name.clone(),
            facts: Value::Hash(node.facts.clone()),
            is_whole: outcome.result.is_ok(),
            inspection: inspection.into_inner(),
            mask: if outcome.result.is_ok() { secrets } else { earlier }.clone(),
            messages: outcome.messages,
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
                compiled.messages.extend(environment.validate(node, &catalog).faults);
            }
            Err(error) => compiled.messages.push(error),
        }
        compiled.messages.iter_mut().for_each(|message| compiled.mask.apply_to_diagnostic(message));
        outcome.reads.for_each(|read, _| match read {
            Read::File(file) => drop(compiled.files.insert(file.to_owned())),
            Read::Entry { file, key } => {
                compiled.entries.entry(key.to_owned()).or_default().push(file.to_owned())
            }
            _ => {}
        });
        compiled
    }
}

/// Whether a file is of a kind that is worth the search for a node that reads it.
pub fn may_be_read(file: &str) -> bool {
    FileKind::of(file).is_some_and(|kind| kind != FileKind::Puppet(SourceKind::Plan))
}
