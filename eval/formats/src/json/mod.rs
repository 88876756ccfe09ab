//! JSON as Ruby's `json` library reads and writes it.

mod read;

pub use read::{ReadOptions, read, read_with};
