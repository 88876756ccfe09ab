//! The compile as Hiera sees it.

use bunraku_hiera::{Asker, Function as Backend};
use bunraku_model::{Diagnostic, Dialect, Name, Result, Type, Value, bail};

use crate::environment::Function;
use crate::evaluate::Evaluator;

impl Asker for Evaluator<'_> {
    fn exists(&mut self, path: &str) -> bool {
        self.env.kind_at(path).is_some()
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        self.env.host.read(path).map_err(|error| error.to_error(path))
    }

    fn glob(&mut self, pattern: &str) -> Result<Vec<String>> {
        self.env.data_files(pattern)
    }

    fn module_root(&mut self, name: &str) -> Option<String> {
        self.env.module(name).map(|module| module.path.clone())
    }

    fn variable(&mut self, name: Name) -> Option<Value> {
        if name.starts_with(|first: char| first.is_ascii_digit()) || name.contains(':') {
            return self.scopes.variable(self.scopes.current, &name);
        }
        let scope = &self.scopes.here();
        let is_unbound = self.lookups.is_binding(self.scopes.current)
            && scope.definition.is_some_and(|class| class.code.parameter_slot(name).is_some());
        self.scopes
            .unqualified_variable(
                if is_unbound { scope.outer()? } else { self.scopes.current },
                name,
            )
            .cloned()
    }

    fn fixed_view(&self) -> Option<u32> {
        let scope = self.scopes.current;
        self.lookups.is_binding(scope).then_some(scope.0)
    }

    fn remark_on(
        &mut self,
        variable: &str,
        value: &Value,
        key: Option<&Value>,
    ) -> Option<Diagnostic> {
        let of_variable = self.legacy_variable(self.scopes.current, variable);
        of_variable.or_else(|| self.legacy_key(value, key?))
    }

    fn surveys(&self) -> bool {
        self.env.options.surveys
    }

    fn calling_class(&mut self) -> Option<Name> {
        self.scopes.calling_class()
    }

    fn function(&mut self, name: Name, result_type: &str) -> Result<Backend> {
        let declared = match self.find_function(name)? {
            // Older dialects read the same files, though their code cannot call the back ends.
            None if bunraku_functions::find(&name, Dialect::NEWEST).is_some() => {
                return Ok(Backend::BuiltIn);
            }
            None => return Ok(Backend::Missing),
            Some(Function::Builtin(_)) => return Ok(Backend::BuiltIn),
            Some(Function::Puppet(function)) if let Some(declared) = &function.code.return_type => {
                vec![self.parameter_type(function, declared)?.into_owned()]
            }
            // If its file fails to load, the call says so, with the place and a way around it.
            Some(Function::Ruby(function)) => {
                self.ruby_api().return_types(function).unwrap_or_default()
            }
            Some(_) => Vec::new(),
        };
        for declared in declared.iter().filter(|declared| **declared != Type::ANY) {
            if !Evaluator::parse_type(self, result_type)?.is_assignable_from(declared) {
                bail!(
                    TypeMismatch,
                    "the back end '{name}' declares that it returns {declared}, which is not \
                     within {result_type}"
                );
            }
        }
        Ok(Backend::Custom)
    }

    fn call(&mut self, name: Name, arguments: &mut [Value]) -> Result<Value> {
        Ok(self.call_by_name(name, arguments, None)?)
    }

    fn parse_type(&mut self, text: &str) -> Result<Value> {
        Ok(Evaluator::parse_type(self, text)?.into())
    }

    fn changed_strictness(&self) -> Option<bunraku_hiera::Strictness> {
        self.ruby.strictness()
    }

    fn check_found(&mut self, value: &Value) -> Result<()> {
        self.ruby.check_data(value)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.remark(Some(warning), None);
    }
}
