//! Calls of functions and methods.

use std::mem;

use bunraku_functions::{Block, Flow, Unwind};
use bunraku_model::diagnostic::Label;
use bunraku_model::program::Call;
use bunraku_model::value::Tracking;
use bunraku_model::{Diagnostic, Name, Span, Value, bail, error};
use smallvec::SmallVec;

use super::Closure;
use crate::compiler::{Compiler, Site};
use crate::environment::Function;

/// How many of the calls that led to an error are shown.
const MOST_TRACED: usize = 24;

impl<'e> Compiler<'e> {
    pub(super) fn call(&mut self, call: &'e Call, span: Span) -> Flow {
        let mut arguments = SmallVec::<[Value; 4]>::new();
        self.unfold(&call.arguments, &mut arguments)?;
        if Tracking::current() == Tracking::Strings {
            self.ruby.note_arguments(&call.arguments, &arguments);
        }
        let site = self.site_of(span);
        let outer_site = mem::replace(&mut self.site, site);
        self.calls.push(site);
        let result = match &call.lambda {
            None => self.call_with(call, &mut arguments, None).map_err(|unwind| {
                trace(unwind, site, || format!("in this call of '{}'", call.name))
            }),
            Some(code) => {
                let closure = Closure::Lambda { code, source: self.source, scope: self.scope };
                self.with_closure(closure, |this, block| {
                    this.call_with(call, &mut arguments, Some(block))
                })
            }
        };
        self.calls.pop();
        self.site = outer_site;
        result
    }

    #[inline]
    fn call_with(&mut self, call: &Call, arguments: &mut [Value], block: Option<Block>) -> Flow {
        if call.is_method
            && let [receiver, rest @ ..] = arguments
        {
            if let Some(result) = self.call_lookup_context(receiver, call.name, rest, block) {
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
    pub(crate) fn call_by_name(
        &mut self,
        name: Name,
        arguments: &mut [Value],
        block: Option<Block>,
    ) -> Flow {
        match self.find_function(name)? {
            Some(function) => self.invoke(function, arguments, block),
            None if self.ruby.has_legacy_function(name) => {
                self.nested(|this| this.ruby_api().call_defined_legacy(name, arguments))
            }
            None => Err(self.unknown_function(name).into()),
        }
    }

    /// Calls a function that has been found.
    pub(crate) fn invoke(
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

    #[cold]
    fn unknown_function(&self, name: Name) -> Diagnostic {
        let error = error!(UnknownFunction, "unknown function '{name}'");
        let error = match name.split_once("::") {
            Some((module, _)) if self.env.module(module).is_none() => {
                self.env.without_module(error, module)
            }
            _ => error.suggest(&name, self.env.function_names_near(&name)),
        };
        if !error.hints.is_empty() {
            return error;
        }
        let error = match name.contains("::") {
            true => error,
            false => {
                error.hint("it is not built in: is the module that has it on the module path?")
            }
        };
        error.hint(format!(
            "if only the server has it, write `function {name}(*$arguments) {{ ... }}` in a folder \
             given to --stubs"
        ))
    }
}

/// Notes that an error which arose elsewhere came about through the code at `site`.
#[cold]
pub(crate) fn trace(unwind: Unwind, site: Site, message: impl FnOnce() -> String) -> Unwind {
    unwind.map_error(|mut error| {
        let place = site.place();
        let is_elsewhere = |other: &bunraku_model::Place| {
            other.span.start != place.span.start
                || !std::sync::Arc::ptr_eq(&other.source, &place.source)
        };
        if error
            .trace
            .last()
            .map(|label| &label.place)
            .or(error.place.as_ref())
            .is_some_and(is_elsewhere)
        {
            // The outermost calls are the user's own code, so a long trace loses its middle.
            if error.trace.len() == MOST_TRACED {
                error.trace.remove(MOST_TRACED / 2);
            }
            error.trace.push(Label { place, message: message() });
        }
        error
    })
}
