//! Loading definitions, which evaluates the types of their parameters.

use std::borrow::Cow;
use std::mem;

use bunraku_functions::Flow;
use bunraku_model::program::{Definition, DefinitionKind, Expr, ExprKind, Unit};
use bunraku_model::{Name, Type, error};
use bunraku_primitives::split_first_segment;
use bunraku_reads::traced;

use super::Evaluator;
use crate::environment::{Function, namespaces};
use crate::ids::ScopeId;
use crate::resources::is_metaparameter;

impl<'e> Evaluator<'e> {
    /// A class or defined type by its canonical name, loaded from its module if need be.
    pub(super) fn find_definition(
        &mut self,
        kind: DefinitionKind,
        name: Name,
    ) -> Flow<Option<&'e Definition>> {
        if let Some(known) = self.definitions.known(kind, name) {
            return Ok(Some(known));
        }
        // A module's `init.pp` is loaded with each of its files, except under rspec-puppet, where
        // a spec may define that class itself.
        if self.node.manifest.is_none() {
            let module = split_first_segment(&name).map_or(name, |(module, _)| Name::new(module));
            self.load_manifest(module)?;
        }
        // The definition may stand in its own file, or in that of any namespace around it.
        for file in namespaces(name) {
            self.load_manifest(file)?;
            if let Some(found) = self.definitions.known(kind, name) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Evaluates the types of a definition's parameters. Puppet does so when it loads a file, so
    /// a fault shows even if the definition is never used.
    pub(super) fn check_signature(&mut self, definition: &'e Definition) -> Flow<()> {
        if let Some(reads) = definition.types_resolved.get() {
            self.env.ledger.replay(*reads);
        } else if definition.kind != DefinitionKind::Function {
            let (is_same_for_all, trace) = traced(|| self.evaluate_signature(definition));
            if is_same_for_all? {
                definition.types_resolved.get_or_init(|| self.env.ledger.keep(&trace));
            }
        }
        Ok(())
    }

    /// Gives whether the types are the same for all nodes.
    fn evaluate_signature(&mut self, definition: &'e Definition) -> Flow<bool> {
        let mut is_same_for_all = true;
        for parameter in &definition.code.parameters {
            if parameter.default.is_none() && is_metaparameter(parameter.name) {
                let place = definition.place.source.place(parameter.span);
                return Err(error!(BadParameter, "'{}' is a metaparameter", parameter.name)
                    .hint("give the parameter another name")
                    .at(place)
                    .into());
            }
            if let Some(data_type) = &parameter.data_type {
                self.parameter_type(definition, data_type)?;
                is_same_for_all &= matches!(&data_type.kind, ExprKind::ConstantType(it) if it.value.get().is_some());
            }
        }
        Ok(is_same_for_all)
    }

    /// The type of a parameter of a class or defined type, which is evaluated in the top scope.
    pub(super) fn parameter_type(
        &mut self,
        definition: &'e Definition,
        data_type: &'e Expr,
    ) -> Flow<Cow<'e, Type>> {
        let outer = (
            mem::replace(&mut self.scopes.current, ScopeId::TOP),
            mem::replace(&mut self.frames.source, &definition.place.source),
        );
        let result = self.declared_type(data_type);
        (self.scopes.current, self.frames.source) = outer;
        result
    }

    fn load_manifest(&mut self, name: Name) -> Flow<()> {
        let unit = self.definitions.new_manifest(name, &mut self.messages)?;
        let Some(unit) = unit else { return Ok(()) };
        if self.semantics.older_constructs
            && let Some(node) = unit.definitions.iter().find(|it| it.kind == DefinitionKind::Node)
        {
            let error = bunraku_model::error!(
                Unsupported,
                "this Puppet may match a node that a module defines"
            );
            return Err(error.at(node.place.clone()).into());
        }
        self.take_in(unit)
    }

    /// Makes the definitions of a file known, and checks them.
    pub(super) fn take_in(&mut self, unit: &'e Unit) -> Flow<()> {
        self.definitions.add(unit, &mut self.messages)?;
        self.take_in_directives(&unit.directives)?;
        unit.definitions.iter().try_for_each(|definition| self.check_signature(definition))
    }

    /// The function that `name` means to the code that runs.
    #[inline]
    pub(super) fn find_function(&mut self, name: Name) -> Flow<Option<Function<'e>>> {
        self.definitions.function(name, self.frames.source)
    }
}
