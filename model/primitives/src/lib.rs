//! Regular expressions, numbers, text formats and time as Ruby has them.
//!
//! Puppet is written in Ruby, and its language shows that wherever it matches a pattern, prints a
//! float or sorts. This crate has those rules once, for the Puppet evaluator and the Ruby
//! evaluator alike, and knows the values of neither.
//!
//! ```
//! use bunraku_primitives::regex::Regex;
//! use bunraku_primitives::{float, text, wildcard};
//!
//! // In Ruby, `^` and `$` match at every line.
//! assert!(Regex::new(r"^\h+$")?.is_match("id\nc0ffee")?);
//! assert_eq!(float::to_s(1e16), "1.0e+16");
//! assert_eq!(text::succ("web09"), "web10");
//! assert!(wildcard::matches("**/*.pp", "manifests/site.pp", wildcard::PATHNAME));
//! # Ok::<(), bunraku_primitives::regex::RegexError>(())
//! ```

pub mod base64;
pub mod float;
pub mod glob;
mod name;
mod nearest;
pub mod number;
pub mod percent;
pub mod random;
pub mod regex;
mod sort;
pub mod sprintf;
pub mod text;
pub mod time;
pub mod uri;
pub mod wildcard;

pub use bunraku_allowance::{self as allowance, with_stack};
pub use name::{Name, NameMap, NameSet, split_first_segment, split_last_segment};
pub use nearest::nearest;
pub use sort::merge_sort;

/// The longest text that an operation here builds.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// Bytes that were put together from text, as text again.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into_owned())
}
