//! Regular expressions, numbers, text formats and time as Ruby has them.

pub mod float;
mod name;
mod nearest;
pub mod number;
pub mod random;
pub mod regex;
pub mod sprintf;
pub mod text;
pub mod time;

pub use name::{Name, NameMap, NameSet};
pub use nearest::nearest;

/// The longest text that an operation here builds.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// Bytes that were put together from text, as text again.
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into_owned())
}
