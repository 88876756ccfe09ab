//! YAML, JSON and HOCON as Ruby reads and writes them.
//!
//! The readers hand what they find to a [`Builder`], so each caller gets its own kind of value
//! with no tree in between. Nothing here knows Puppet.

mod builder;
mod error;
pub mod hocon;
pub mod json;
pub mod yaml;

pub use builder::{Builder, Document, Refusal, Scalar};
pub use error::{Error, ErrorKind};

/// How deeply arrays and hashes may nest in a document.
pub const MAX_DEPTH: usize = 256;

/// The length of the byte-order mark that `text` starts with, or 0.
fn byte_order_mark_len(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}
