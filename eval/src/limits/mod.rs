//! The limits of one compile. Each lies far above real use, and ends code that would never finish.

mod memory;

use std::time::Duration;

use bunraku_model::{Diagnostic, error};
pub use memory::Metered;

/// How deep calls, classes and templates may nest.
pub const MAX_CALL_DEPTH: usize = 1_000;
/// How many functions and lambdas one compile may call.
pub const MAX_STEPS: u64 = 20_000_000;
/// How many resources a catalog may hold, virtual ones included.
pub const MAX_RESOURCES: usize = 300_000;
/// How many arrows between single resources one compile may make.
pub const MAX_RELATIONSHIPS: usize = 5_000_000;
/// How many rounds collectors and defined types get to settle. Puppet has the same limit.
pub const MAX_ROUNDS: usize = 1_000;
/// How many values all the attributes of a catalog may hold between them, counted at any depth.
pub const MAX_CATALOG_VALUES: usize = 20_000_000;
/// How many bytes of text a catalog may hold in its titles, tags and attributes.
pub const MAX_CATALOG_BYTES: usize = 512 << 20;
/// How many messages one compile may log.
pub const MAX_MESSAGES: usize = 200_000;
/// How many bytes of text those messages may hold between them.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// About how much memory the work that the nodes of an environment share may take up.
pub const MAX_SHARED_BYTES: usize = 32 << 20;

/// What one compile may use up, whatever its code does.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How many bytes it may hold at once. This applies only if the allocator is [`Metered`].
    pub memory: usize,
    /// How much CPU time it may use, with its waits for programs. This stops loops whose steps are
    /// few but slow.
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { memory: 1 << 30, time: Duration::from_secs(30) }
    }
}

/// The error for going past the limit of `most` of `what`.
#[cold]
pub(crate) fn exceeded(most: impl std::fmt::Display, what: &str) -> Diagnostic {
    error!(Limit, "this goes past the limit of {most} {what}")
}
