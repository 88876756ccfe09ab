//! Regular expressions, numbers, text formats and time as Ruby has them.

mod name;
mod nearest;

pub use name::{Name, NameMap, NameSet};
pub use nearest::nearest;
