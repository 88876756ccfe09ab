//! The making of an [`Inspection`].
//!
//! Scopes and resources last until a compile ends, and are read then. Only frames and
//! attributes go sooner, and are kept on the way.

use bunraku_functions::Flow;
use bunraku_model::program::Code;
use bunraku_model::{Name, Place, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::closures::Frame;
use crate::frames::CodeSpan;
use crate::ids::{ResourceId, ScopeId};
use crate::inspection::{Callable, Declared, Inspection, MAX_RUNS, Run, Scope};
use crate::scopes;

/// What an inspected compile keeps on its way.
#[derive(Default)]
pub(super) struct Kept {
    callables: IndexMap<*const Code, Callable>,
    passed: FxHashMap<ResourceId, Vec<(Name, Place)>>,
}

impl<'e> Evaluator<'e> {
    /// Does `work`, and fills in `inspection` whether or not that fails.
    pub(crate) fn inspecting<T>(
        &mut self,
        inspection: &mut Inspection,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        self.kept = Some(Box::default());
        let result = work(self);
        let mut kept = self.kept.take().unwrap_or_default();
        let scopes = self.scopes.all().iter().map(|scope| self.inspect_scope(scope, &mut kept));
        *inspection = Inspection {
            scopes: scopes.collect(),
            callables: kept.callables.into_values().collect(),
            resources: self.resources.ids().map(|id| self.inspect_resource(id)).collect(),
        };
        result
    }

    /// Keeps the places of the attributes with which a class or defined type was declared.
    #[cold]
    pub(super) fn keep_passed(&mut self, id: ResourceId) {
        let Some(kept) = &mut self.kept else { return };
        let given = self.resources[id].params.iter().filter(|param| !param.value.is_undef());
        kept.passed.insert(id, given.filter_map(|it| Some((it.name, it.site?.place()))).collect());
    }

    /// Keeps the variables of the innermost frame, which is about to end.
    #[cold]
    pub(super) fn keep_frame(&mut self, frame: Frame<'e>) {
        let Some(kept) = &mut self.kept else { return };
        let callable = kept.callables.entry(frame.code).or_insert_with(|| Callable {
            body: frame.source.place(frame.code.body.span),
            count: 0,
            runs: Vec::new(),
        });
        callable.count += 1;
        if callable.runs.len() < MAX_RUNS {
            let variables = owned(self.scopes.frame_variables());
            callable.runs.push(Run { scope: frame.scope.0 as usize, variables });
        }
    }

    fn inspect_scope(&self, scope: &scopes::Scope<'e>, kept: &mut Kept) -> Scope {
        let variables = match scope.definition {
            Some(_) => owned(self.scopes.own_variables(scope)),
            None => {
                let all = self.scopes.visible_variables(ScopeId::TOP);
                owned(all.iter().filter_map(|(name, it)| Some((Name::new(name.as_str()?), it))))
            }
        };
        Scope {
            definition: scope.definition.map(|definition| definition.place.clone()),
            resource: scope.resource.0 as usize,
            outer: scope.outer().map(|outer| outer.0 as usize),
            variables,
            passed: kept.passed.remove(&scope.resource).unwrap_or_default(),
        }
    }

    fn inspect_resource(&self, id: ResourceId) -> Declared {
        let resource = &self.resources[id];
        Declared {
            reference: resource.to_string(),
            origin: resource.origin.map(CodeSpan::place),
            container: (resource.container < id).then_some(resource.container.0 as usize),
            is_virtual: resource.is_virtual,
        }
    }
}

fn owned<'a>(variables: impl IntoIterator<Item = (Name, &'a Value)>) -> Vec<(Name, Value)> {
    variables.into_iter().map(|(name, value)| (name, value.clone())).collect()
}
