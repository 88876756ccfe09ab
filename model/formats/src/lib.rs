//! YAML, JSON and HOCON as Ruby reads and writes them.
//!
//! The readers hand what they find to a [`Builder`], so each caller gets its own kind of value
//! with no tree in between. Nothing here knows Puppet.
//!
//! ```
//! use bunraku_formats::{Builder, Refusal, Scalar, yaml};
//!
//! /// Spells a document on one line.
//! struct Outline;
//!
//! impl Builder for Outline {
//!     type Value = String;
//!
//!     fn scalar(&mut self, scalar: Scalar<'_>) -> Result<String, Refusal> {
//!         Ok(format!("{scalar:?}"))
//!     }
//!     fn array(&mut self, items: Vec<String>) -> String {
//!         items.join(", ")
//!     }
//!     fn hash(&mut self, entries: Vec<(String, String)>) -> String {
//!         entries.iter().map(|(key, value)| format!("{key}: {value};")).collect()
//!     }
//!     fn entries(&mut self, _: &String) -> Option<Vec<(String, String)>> {
//!         None
//!     }
//! }
//!
//! // Ruby follows YAML 1.1.
//! let document = yaml::read("- on\n- 0644\n- :present", &mut Outline)?;
//! assert_eq!(document.value, r#"Boolean(true), Integer(420), Symbol("present")"#);
//! # Ok::<(), Box<bunraku_formats::Error>>(())
//! ```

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
