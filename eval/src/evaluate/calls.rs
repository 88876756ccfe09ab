//! Calls of functions and methods.

use bunraku_functions::{Block, Flow};
use bunraku_model::program::Call;
use bunraku_model::value::Tracking;
use bunraku_model::{Name, Span, Value, bail};
use smallvec::SmallVec;

use super::Evaluator;
use super::closures::Closure;
use crate::environment::Function;
use crate::frames::trace;
use crate::ruby_api::Session;

impl<'e> Evaluator<'e> {
    pub(super) fn call(&mut self, call: &'e Call, span: Span) -> Flow {
        let mut arguments = SmallVec::<[Value; 4]>::new();
        self.unfold(&call.arguments, &mut arguments)?;
        if Tracking::current() == Tracking::Strings {
            self.ruby.note_arguments(&call.arguments, &arguments);
        }
        let site = self.frames.site_of(span);
        let outer_site = self.frames.enter_call(site);
        let result = match &call.lambda {
            None => self.call_with(call, &mut arguments, None).map_err(|unwind| {
                trace(unwind, site, || format!("in this call of '{}'", call.name))
            }),
            Some(code) => {
                let closure = Closure::Lambda {
                    code,
                    source: self.frames.source,
                    scope: self.scopes.current,
                };
                self.with_closure(closure, |this, block| {
                    this.call_with(call, &mut arguments, Some(block))
                })
            }
        };
        self.frames.leave_call(outer_site);
        result
    }

    #[inline]
    fn call_with(&mut self, call: &Call, arguments: &mut [Value], block: Option<Block>) -> Flow {
        let lookups = self.lookups;
        if call.is_method
            && let [receiver, rest @ ..] = arguments
        {
            if let Some(result) = lookups.call_context(self, receiver, call.name, rest, block) {
                return result;
            } else if let Some(result) = self.ruby_api().call_member(receiver, call.name, rest) {
                return result;
            } else if let Some(result) = receiver.call_member(&call.name, rest) {
                return Ok(result?);
            }
        }
        self.call_by_name(call.name, arguments, block)
    }

    /// Calls a function, which may take the values out of `arguments`.
    #[inline]
    pub(super) fn call_by_name(
        &mut self,
        name: Name,
        arguments: &mut [Value],
        block: Option<Block>,
    ) -> Flow {
        let is_replaced = |ruby: &Session, function: &Function| matches!(function, Function::Builtin(builtin) if ruby.replaces(builtin, name));
        match self.find_function(name)?.filter(|function| !is_replaced(&self.ruby, function)) {
            Some(function) => self.invoke(function, arguments, block),
            None if self.ruby.has_legacy_function(name) => {
                self.nested(|this| this.ruby_api().call_defined_legacy(name, arguments))
            }
            None => Err(self.definitions.unknown_function(name).into()),
        }
    }

    /// Calls a function that has been found.
    pub(super) fn invoke(
        &mut self,
        function: Function<'e>,
        arguments: &mut [Value],
        block: Option<Block>,
    ) -> Flow {
        match function {
            Function::Builtin(builtin)
                if self.ruby.binary_strings().pass_through(builtin.name(), arguments) =>
            {
                let result = builtin.call(self, arguments, block)?;
                Ok(self.ruby.binary_strings().mark(result))
            }
            Function::Builtin(builtin) => builtin.call(self, arguments, block),
            Function::Ruby(function) => {
                self.nested(|this| this.ruby_api().call_function(function, arguments, block))
            }
            // A stub has no way to take the lambda that the real function does.
            Function::Puppet(stub)
                if block.is_some() && self.env.replacement_function(stub.name)?.is_some() =>
            {
                self.call_definition(stub, arguments)
            }
            Function::Puppet(_) | Function::Custom(_) if block.is_some() => {
                bail!(BadArgument, "this function takes no lambda")
            }
            Function::Puppet(definition) => self.call_definition(definition, arguments),
            Function::Custom(custom) => Ok((custom.body)(arguments)?),
        }
    }
}
