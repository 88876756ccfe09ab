//! YAML as Ruby's Psych 4 reads and writes it.

mod emitter;
mod locate;
mod parser;
mod plain;
mod read;
mod write;

pub use locate::{aliased_keys, locate, locate_keys, locate_scalars};
pub use read::{MAX_ALIASED_NODES, ReadOptions, read, read_all, read_with};
pub use write::{Mark, WriteOptions, Writer};
