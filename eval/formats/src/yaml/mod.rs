//! YAML as Ruby's Psych 4 reads and writes it.

mod libyaml;
mod locate;
mod plain;
mod read;

pub use locate::locate;
pub use read::{MAX_ALIASED_NODES, ReadOptions, read, read_all, read_with};
