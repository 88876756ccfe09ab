//! The declaration of a built-in function, and dispatch on it.

use bunraku_model::Value;

use crate::{Block, Context, Flow};

/// A built-in function.
#[derive(Debug)]
pub struct Builtin {
    name: &'static str,
    run: fn(&mut dyn Context, &mut [Value], Option<Block>) -> Flow,
    statement: bool,
}

impl Builtin {
    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether dialect 3.2 allows the function only as a statement. It allows the others only as
    /// values.
    pub fn is_statement(&self) -> bool {
        self.statement
    }

    /// Checks the arguments and runs the function, which may take the values out of `arguments`.
    pub fn call(
        &self,
        cx: &mut dyn Context,
        arguments: &mut [Value],
        block: Option<Block>,
    ) -> Flow {
        (self.run)(cx, arguments, block)
    }
}
