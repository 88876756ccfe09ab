//! The compile as Ruby code sees it.

mod catalog;
mod scopes;

use std::mem;

use bunraku_functions::{Block, Builtin, Flow};
use bunraku_model::{Diagnostic, Name, Source, Type, Value};

use super::Compiler;
use crate::environment::Strict;
use crate::evaluate::Closure;
use crate::node::Node;
use crate::ruby_api::{Calls, Codebase, Compile, Context, Lambda, ScopeHandle, Session};

impl<'e> Compiler<'e> {
    /// The way to run Ruby functions and templates for this compile.
    #[inline]
    pub(crate) fn ruby_api(&mut self) -> &mut dyn Context<'e> {
        self
    }

    /// The setting `strict`.
    pub(crate) fn strictness(&self) -> Strict {
        self.ruby.strictness().unwrap_or(self.env.settings.strict)
    }

    fn in_scope<T>(&mut self, scope: ScopeHandle, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.scope, scope.into());
        let result = work(self);
        self.scope = outer;
        result
    }
}

impl<'e> Context<'e> for Compiler<'e> {
    fn code(&self) -> &'e dyn Codebase {
        self.env
    }

    fn node(&self) -> &'e Node {
        self.node
    }

    fn session(&mut self) -> &mut Session {
        &mut self.ruby
    }

    fn compile(&mut self) -> Option<&mut dyn Compile<'e>> {
        Some(self)
    }

    fn setting(&self, name: &str) -> Option<Value> {
        Compiler::setting(self, name)
    }

    fn log(&mut self, message: Diagnostic) {
        Compiler::log(self, message);
    }

    fn check_limits(&mut self) -> Flow<()> {
        self.nested(|_| Ok(()))
    }

    fn note_unwrapped(&mut self, secret: &Value) {
        self.memory.note_unwrapped(secret);
    }
}

impl<'e> Compile<'e> for Compiler<'e> {}

impl<'e> Calls<'e> for Compiler<'e> {
    fn has_function(&mut self, name: Name) -> Flow<bool> {
        Ok(self.find_function(name)?.is_some())
    }

    fn call_function(
        &mut self,
        scope: ScopeHandle,
        name: Name,
        arguments: &mut [Value],
        lambda: Option<Lambda>,
    ) -> Flow {
        self.in_scope(scope, |this| match lambda {
            None => this.call_by_name(name, arguments, None),
            Some(Lambda::Puppet(block)) => this.call_by_name(name, arguments, Some(block)),
            Some(Lambda::Ruby(block)) => this.with_closure(Closure::Ruby(block), |this, block| {
                this.call_by_name(name, arguments, Some(block))
            }),
        })
    }

    fn call_builtin(
        &mut self,
        scope: ScopeHandle,
        builtin: &'static Builtin,
        arguments: &mut [Value],
    ) -> Flow {
        self.in_scope(scope, |this| builtin.call(this, arguments, None))
    }

    fn call_lambda(&mut self, lambda: Block, arguments: &mut [Value]) -> Flow {
        self.call_closure(lambda, arguments)
    }

    fn lambda_type(&mut self, lambda: Block) -> Flow<Type> {
        self.closure_type(lambda)
    }

    fn call_stack(&self) -> Box<dyn Iterator<Item = (&'e Source, u32)> + '_> {
        let calls = self.calls.iter().rev();
        let calls = calls.map(|call| (&**call.source, call.source.line(call.span.start)));
        Box::new(calls.chain(self.main_file.map(|file| (file, 0))))
    }

    fn current_source(&self) -> &'e Source {
        self.source
    }

    fn warn_once(&mut self, warning: Diagnostic) {
        Compiler::warn_once(self, warning);
    }

    fn interpolate(&mut self, value: &Value) -> Flow {
        Ok(self.lookup_interpolate(value)?)
    }

    fn is_explaining(&self) -> bool {
        self.lookup_is_explaining()
    }

    fn explain(&mut self, text: String) {
        self.lookup_note(text);
    }
}
