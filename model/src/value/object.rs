//! Instances of `Object` types.

use super::Value;
use crate::{Name, Type};

/// An instance of an `Object` type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    name: Name,
    ty: Type,
    values: Vec<Value>,
}

impl Object {
    /// The name of the instance's type.
    pub fn type_name(&self) -> &str {
        &self.name
    }
}
