//! Going through the elements of a value.

use std::sync::Arc;

use super::Value;

/// A position in a sequence of values.
#[derive(Clone, Debug)]
pub struct Iter {
    /// The values that are left.
    pub items: Arc<Vec<Value>>,
}
