//! The difference of two catalogs.

mod compare;
mod containers;
mod hidden;
mod ignore;
mod order;
mod pairs;
mod placement;
mod stored;
#[cfg(test)]
mod tests;
mod values;

use std::sync::{Arc, LazyLock, OnceLock};

use bunraku_eval::agent::Verdict;
use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_model::Name;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
pub(crate) use hidden::Hidden;
pub use ignore::Ignore;
pub(crate) use pairs::other_exports;
pub use stored::read_catalog;
pub(crate) use stored::{NOT_IN_PUPPETDB, fill_in, is_from_puppetdb};
pub(crate) use values::{each_flat, text_detail};

use crate::files::{Fetched, ServedFiles};
use crate::{Change, Ordering};

/// How the catalogs of one node differ.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Difference {
    /// The resources that were added, removed or changed.
    pub changes: Vec<Change>,
    /// The changes of order and refreshes that no attribute shows.
    pub ordering: Vec<Ordering>,
    /// The rule that dropped it, for each change that one did.
    pub ignored: Vec<Arc<str>>,
    /// The `puppet://` sources whose content could not be compared.
    pub not_compared: Vec<String>,
    /// Whether the agent gets anything else at all, also in what is ignored.
    pub(crate) is_touched: bool,
    pub(crate) fetched: Fetched,
}

impl Difference {
    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.ordering.is_empty()
    }
}

/// How `after` differs from `before`. With no code at hand, only Puppet's own types add automatic
/// relationships, and no file behind a source is compared.
pub fn compare_catalogs(before: &Catalog, after: &Catalog, ignores: &[Ignore]) -> Difference {
    let (node, verdicts) = (Node::default(), [OnceLock::new(), OnceLock::new()]);
    let agent = |catalog, verdict| Agent { environment: None, node: &node, catalog, verdict };
    let agents = [agent(before, &verdicts[0]), agent(after, &verdicts[1])];
    Comparison { ignores, ..Comparison::default() }.compare(&agents)
}

/// The rules of a comparison.
#[derive(Clone, Copy, Default)]
pub(crate) struct Comparison<'a> {
    pub(crate) ignores: &'a [Ignore],
    /// The secrets to mask, besides the `Sensitive` values of the two catalogs.
    pub(crate) mask: Option<&'a Mask<'a>>,
    /// The secrets that each side's compile met.
    pub(crate) secrets: [&'a [String]; 2],
    /// Whether a module's resource type, the first name, marks an attribute as sensitive.
    pub(crate) is_marked: Option<&'a (dyn Fn(Name, Name) -> bool + Sync)>,
    /// The files behind sources. Without it, all sources count as not compared.
    pub(crate) files: Option<&'a ServedFiles<'a>>,
    /// Whether one side has secrets that the mask cannot know, as a stored catalog does. A value
    /// that holds a secret on either side is then hidden whole.
    pub(crate) has_unknown_secrets: bool,
    /// Whether the agents may make something else of the very same catalog, as with other types.
    pub(crate) agents_differ: bool,
    /// The folder from which files are named.
    pub(crate) root: &'a str,
}

/// A node's agent on one side, and the catalog that it gets.
#[derive(Clone, Copy)]
pub(crate) struct Agent<'a> {
    /// Where its types come from.
    pub(crate) environment: Option<&'a Environment>,
    pub(crate) node: &'a Node,
    pub(crate) catalog: &'a Catalog,
    pub(crate) verdict: &'a OnceLock<Verdict>,
}

impl<'a> Agent<'a> {
    /// What it makes of the catalog. That costs about as much as a compile.
    pub(crate) fn verdict(&self) -> &'a Verdict {
        static BARE: LazyLock<Environment> = LazyLock::new(|| {
            let opened = Environment::open(Arc::new(Memory::new().host()), Options::new("/"));
            opened.expect("an environment without files has no fault")
        });
        let environment = || self.environment.unwrap_or_else(|| &BARE);
        self.verdict.get_or_init(|| environment().validate(self.node, self.catalog))
    }
}
