//! Hints that show what can stand in for Ruby code which cannot run here.

use bunraku_hiera::LookupContext;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Value};

use super::Context;
use crate::host::path;

impl dyn Context<'_> + '_ {
    /// Names the innermost function that cannot run here, and the stub that would replace it.
    #[cold]
    pub(super) fn offer_stub(
        &mut self,
        mut error: Diagnostic,
        name: Name,
        arguments: &[Value],
    ) -> Diagnostic {
        // An error with a place comes from Puppet code that the function has called.
        if error.place.is_some() || self.session().has_named_function {
            return error;
        }
        match (error.code, self.session().missing_library.take()) {
            (DiagnosticCode::Unsupported, _) => {
                self.session().has_named_function = true;
                error.message = format!("the function '{name}' cannot run here: {}", error.message);
            }
            (DiagnosticCode::RubyError, Some(library)) => {
                error =
                    error.hint(format!("'{name}' asked for '{library}', and no gem loads here"));
            }
            _ => return error,
        }
        let is_context = |value: &Value| value.as_runtime::<LookupContext>().is_some();
        let rest = match arguments {
            [_, _, last] if is_context(last) => "($key, $options, $context) { $context.not_found }",
            [_, last] if is_context(last) => "($options, $context) { $context.not_found }",
            _ => "(*$arguments) { ... }",
        };
        error.hint(format!(
            "a stub can stand in for it: write `function {name}{rest}` in a folder given to --stubs"
        ))
    }

    /// Shows how to replace a template that cannot run here, unless something less would do.
    #[cold]
    pub(super) fn offer_other_file(
        &mut self,
        error: Diagnostic,
        template: Option<Name>,
    ) -> Diagnostic {
        let caller = self.compile().and_then(|compile| compile.current_source().path());
        let file = template.map(Name::as_str).or(caller.map(|path| &**path));
        match file.filter(|_| error.code == DiagnosticCode::Unsupported && error.hints.is_empty()) {
            Some(file) => error.hint(format!(
                "a copy without that code can stand in for the file: pass `--map '{}=COPY'`",
                path::below(file, self.code().root()).unwrap_or(file)
            )),
            None => error,
        }
    }
}
