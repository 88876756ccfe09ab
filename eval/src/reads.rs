//! What a compile read, and whether a change can reach it.
//!
//! Each [`Outcome`](crate::Outcome) has its [`Reads`]. If none of them has another answer, and the
//! node and the [`Options`](crate::Options) are the same, a new compile would give the same outcome.
//!
//! ```
//! use std::sync::Arc;
//!
//! use bunraku_eval::host::Memory;
//! use bunraku_eval::node::Node;
//! use bunraku_eval::{Environment, Options, reads};
//!
//! let files = Memory::new()
//!     .with("/site/manifests/site.pp", "node web1 { include web } node db1 { }")
//!     .with("/site/modules/web/manifests/init.pp", "class web { }");
//! let environment = Environment::open(Arc::new(files.host()), Options::new("/site"))?;
//! let [web1, db1] = ["web1", "db1"].map(|name| environment.compile(&Node::new(name)).reads);
//!
//! files.write("/site/modules/web/manifests/init.pp", "class web { package { 'nginx': } }");
//! let after = files.host();
//! let changes = reads::changes_on(&after);
//! assert!(changes.reach(&web1) && !changes.reach(&db1));
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```

pub use bunraku_reads::{Changes, Digest, Read, Reads, note};

use crate::host::Host;
pub use crate::host::recorded::answer;

/// How a host differs from the one that records were made on.
///
/// A compile that ran a command or a query always counts as reached, and so does one that used the
/// clock or chance, unless both hosts are [frozen](crate::host::Sandbox::freeze) alike. To answer
/// queries too, give [`Changes::new`] a function that falls back on [`answer`].
pub fn changes_on(host: &dyn Host) -> Changes<'_> {
    Changes::new(|read| Some(answer(host, read)))
}

/// How the files of a host differ from those that records were made on. Nothing else counts.
pub fn changed_files(host: &dyn Host) -> Changes<'_> {
    Changes::new(|read| read.path().map(|_| answer(host, read)))
}
