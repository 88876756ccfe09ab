//! The compile as Ruby code sees it.

mod catalog;
mod scopes;

use std::mem;

use bunraku_functions::{Block, Builtin, Flow};
use bunraku_model::{Diagnostic, Name, Source, Type, Value};

use crate::environment::{Function, Strict};
use crate::evaluate::Evaluator;
use crate::evaluate::closures::Closure;
use crate::evaluate::run::StrictInRuby;
use crate::node::Node;
use crate::ruby_api::{
    Calls, Codebase, Compile, Context, Lambda, RubyFunction, ScopeHandle, Session,
};

impl<'e> Evaluator<'e> {
    /// The way to run Ruby functions and templates for this compile.
    #[inline]
    pub(in crate::evaluate) fn ruby_api(&mut self) -> &mut dyn Context<'e> {
        self
    }

    /// The setting `strict`.
    pub(in crate::evaluate) fn strictness(&self) -> Strict {
        self.ruby.strictness().unwrap_or(self.env.settings.strict)
    }

    fn in_scope<T>(&mut self, scope: ScopeHandle, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.scopes.current, scope.into());
        let result = work(self);
        self.scopes.current = outer;
        result
    }
}

impl<'e> Context<'e> for Evaluator<'e> {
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
        if name == "strict" && self.env.options.surveys {
            match self.strict_in_ruby.get() {
                StrictInRuby::Relaxed => return Some("warning".into()),
                _ => self.strict_in_ruby.set(StrictInRuby::Read),
            }
        }
        self.scopes.setting(name)
    }

    fn keeps(&self, level: bunraku_model::Level) -> bool {
        self.messages.keeps(level)
    }

    fn log(&mut self, message: Diagnostic) {
        Evaluator::log(self, message);
    }

    fn check_limits(&mut self) -> Flow<()> {
        self.nested(|_| Ok(()))
    }

    fn note_unwrapped(&mut self, secret: &Value) {
        self.functions.note_unwrapped(secret);
    }
}

impl<'e> Compile<'e> for Evaluator<'e> {}

impl<'e> Calls<'e> for Evaluator<'e> {
    fn has_function(&mut self, name: Name) -> Flow<bool> {
        Ok(self.find_function(name)?.is_some())
    }

    fn ruby_function(&mut self, name: Name) -> Flow<Option<&'e RubyFunction>> {
        Ok(match self.find_function(name)? {
            Some(Function::Ruby(function)) => Some(function),
            _ => None,
        })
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
        Box::new(self.frames.call_stack())
    }

    fn current_source(&self) -> &'e Source {
        self.frames.source
    }

    fn warn_once(&mut self, warning: Diagnostic) {
        Evaluator::warn_once(self, warning);
    }

    fn interpolate(&mut self, value: &Value) -> Flow {
        let session = self.lookups.session();
        Ok(session.interpolate(self, value)?)
    }

    fn is_explaining(&self) -> bool {
        self.lookups.session().is_explaining()
    }

    fn explain(&mut self, text: String) {
        self.lookups.session().note(text);
    }
}
