//! What Puppet says of the faults that the evaluator finds.

use bunraku_functions::Unwind;
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{Definition, Expr, ExprKind};
use bunraku_model::types::wording::{self, Signature};
use bunraku_model::{DiagnosticCode, Type, Value, name};

use super::Evaluator;
use crate::ids::ResourceId;
use crate::resources::is_metaparameter;

/// Notes the kind of expression in which an error arose, unless an inner one has.
#[cold]
pub(super) fn during(unwind: Unwind, expr: &Expr) -> Unwind {
    let kind = match &expr.kind {
        ExprKind::Call(call) if call.is_method => "a Method call",
        ExprKind::Call(_) => "a Function Call",
        ExprKind::Declare(_) => RESOURCE,
        ExprKind::Access(..) => "a '[]' expression",
        _ => "an expression",
    };
    unwind.map_error(|mut error| {
        error.original.during.get_or_insert(kind);
        error
    })
}

/// Puppet wraps an error in an instance of a defined type once more.
#[cold]
pub(super) fn in_instance(unwind: Unwind) -> Unwind {
    unwind.map_error(|mut error| {
        let is_known = error.original.words.is_some() || error.code == DiagnosticCode::Fail;
        if is_known && error.original.during.is_some() {
            let inner = error.known_words();
            error = error.in_puppet(Raised::Parse, inner);
        }
        error.original.during = Some(RESOURCE);
        error
    })
}

const RESOURCE: &str = "a Resource Statement";

impl<'e> Evaluator<'e> {
    /// Adds every fault in the parameters of the current scope to the error about the first.
    #[cold]
    pub(super) fn with_parameter_faults(
        &mut self,
        unwind: Unwind,
        id: ResourceId,
        definition: &'e Definition,
    ) -> Unwind {
        let (code, given) = (&definition.code, self.resources[id].params.iter().map(|it| it.name));
        let unknown = given.filter(|&name| {
            code.parameter_slot(name).is_none() && !is_metaparameter(name) && name != name!("name")
        });
        let mut faults: Vec<_> =
            unknown.map(|name| format!(" has no parameter named '{name}'")).collect();
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let declared = parameter.data_type.as_ref();
            let expected = declared.and_then(|it| self.parameter_type(definition, it).ok());
            let subject = format!("parameter '{}'", parameter.name);
            match (self.scopes.here().parameter(slot), expected) {
                (None, _) => faults.push(format!(" expects a value for {subject}")),
                (Some(value), Some(expected)) if !expected.is_instance(value) => {
                    faults.extend(wording::faults(&subject, &expected, &Type::detailed(value)));
                }
                _ => {}
            }
        }
        if faults.is_empty() {
            return unwind;
        }
        let words = wording::parameters(&self.resources[id].to_string(), &faults);
        unwind.map_error(|error| error.in_puppet(Raised::Parse, words))
    }

    /// Adds Puppet's words to the error of a function that does not take `arguments`.
    #[cold]
    pub(super) fn with_call_faults(
        &mut self,
        unwind: Unwind,
        function: &'e Definition,
        arguments: &[Value],
    ) -> Unwind {
        let is_mismatch = unwind.error().is_some_and(|error| {
            matches!(error.code, DiagnosticCode::BadArgument | DiagnosticCode::TypeMismatch)
                && error.place.is_none()
                && error.original.during.is_none()
        });
        if !is_mismatch || self.result_type(function, arguments).is_ok() {
            return unwind;
        }
        let parameters = function.code.parameters.iter().map(|parameter| {
            let declared = parameter.data_type.as_ref();
            let declared = declared.and_then(|it| self.parameter_type(function, it).ok());
            (parameter.name.as_str(), declared.map_or(Type::ANY, |it| it.into_owned()))
        });
        let (least, most) = super::closures::arity(&function.code);
        let arity = (least, most.unwrap_or(usize::MAX));
        let signature = Signature { parameters: parameters.collect(), arity, block: None };
        let words = wording::call(&function.name, &[signature], arguments, false);
        unwind.map_error(|error| error.in_puppet(Raised::Argument, words))
    }
}
