//! The short-lived variables of lambdas, functions, templates and matches, and variables by slot.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::program::{Code, Slot};
use bunraku_model::value::Match;
use bunraku_model::{Name, Value};

use super::scope::Layer;
use super::{Scopes, reassignment};
use crate::ids::ScopeId;

/// What [`Scopes::leave_frame`] goes back to.
pub(crate) struct OuterFrame {
    current: ScopeId,
    base: usize,
    /// The scope in which the frame runs, and how its layers were.
    scope: ScopeId,
    layers: usize,
    hidden_layers: usize,
    locals: usize,
}

/// What [`Scopes::forget_matches`] goes back to.
pub(crate) struct MatchMark(usize);

impl<'e> Scopes<'e> {
    /// Starts a frame for `code` in `scope`, with all of its slots unset. With `hides_layers`, the
    /// lambdas and matches that are active there are out of its sight.
    #[inline]
    pub(crate) fn enter_frame(
        &mut self,
        code: &'e Code,
        scope: ScopeId,
        hides_layers: bool,
    ) -> OuterFrame {
        let base = self.locals.len();
        self.locals.resize(base + code.layout.names().len(), None);
        let home = &mut self[scope];
        let (layers, hidden_layers) = (home.layers.len(), home.hidden_layers);
        if hides_layers {
            home.hidden_layers = layers;
        }
        home.layers.push(Layer::Frame { code, base, named: Default::default() });
        OuterFrame {
            current: mem::replace(&mut self.current, scope),
            base: mem::replace(&mut self.base, base),
            scope,
            layers,
            hidden_layers,
            locals: base,
        }
    }

    #[inline]
    pub(crate) fn leave_frame(&mut self, outer: OuterFrame) {
        (self.current, self.base) = (outer.current, outer.base);
        let home = &mut self[outer.scope];
        home.layers.truncate(outer.layers);
        home.hidden_layers = outer.hidden_layers;
        self.locals.truncate(outer.locals);
    }

    /// A slot of the innermost frame.
    #[inline]
    pub(crate) fn local(&mut self, slot: usize) -> &mut Option<Value> {
        &mut self.locals[self.base + slot]
    }

    /// The variables of the innermost frame.
    pub(crate) fn frame_variables(&self) -> impl Iterator<Item = (Name, &Value)> {
        let frame = self.here().visible_layers().find_map(|layer| match layer {
            Layer::Frame { code, base, named } => Some((code, *base, named)),
            Layer::Match(_) => None,
        });
        frame.into_iter().flat_map(|(code, base, named)| {
            let slots = code.layout.names().iter().zip(&self.locals[base..]);
            let set = slots.filter_map(|(name, slot)| Some((*name, slot.as_ref()?)));
            set.chain(named.iter().map(|(name, value)| (*name, value)))
        })
    }

    /// Sets a variable of the frame that has just been entered.
    pub(crate) fn bind_local(&mut self, name: Name, value: Value) {
        if let Some(Layer::Frame { code, named, .. }) = self.here_mut().layers.last_mut() {
            match code.layout.slot(name) {
                Some(slot) => *self.local(slot as usize) = Some(value),
                None => drop(named.insert(name, value)),
            }
        }
    }

    /// The value of a variable that has a slot, if it is set there.
    #[inline]
    pub(crate) fn in_slot(&self, slot: Slot) -> Option<&Value> {
        match slot {
            Slot::Local(slot) => self.locals[self.base + slot as usize].as_ref(),
            Slot::Scope(slot) => self.here().slots.get(slot as usize)?.as_ref(),
            Slot::ByName => None,
        }
    }

    /// Assigns a variable, which must not be set yet.
    #[inline]
    pub(crate) fn assign(&mut self, name: Name, slot: Slot, value: Value) -> Flow<()> {
        let slot = match slot {
            Slot::Local(slot) => self.local(slot as usize),
            Slot::Scope(slot) => &mut self.here_mut().slots[slot as usize],
            Slot::ByName => return self.assign_variable(self.current, name, value),
        };
        if slot.is_some() {
            return Err(reassignment(name).into());
        }
        *slot = Some(value);
        Ok(())
    }

    /// Whether `slot` belongs to a parameter. It is unset only while defaults are evaluated.
    pub(crate) fn is_parameter(&self, slot: Slot) -> bool {
        let scope = self.here();
        let (slot, code) = match slot {
            Slot::ByName => return false,
            Slot::Scope(slot) => (slot, scope.definition.map(|definition| &*definition.code)),
            Slot::Local(slot) => {
                let code = |layer: &Layer<'e>| {
                    if let Layer::Frame { code, .. } = layer { Some(*code) } else { None }
                };
                (slot, scope.visible_layers().find_map(code))
            }
        };
        code.is_some_and(|code| (slot as usize) < code.parameters.len())
    }

    /// Visits the value of every variable.
    pub(crate) fn each_value(&mut self, mut visit: impl FnMut(&mut Value)) {
        self.locals.iter_mut().flatten().for_each(&mut visit);
        for scope in &mut self.all {
            let layers = scope.layers.iter_mut().filter_map(|layer| match layer {
                Layer::Frame { named, .. } => Some(named.values_mut()),
                Layer::Match(_) => None,
            });
            let own = scope.slots.iter_mut().flatten().chain(scope.named.values_mut());
            own.chain(layers.flatten()).for_each(&mut visit);
        }
    }

    /// Makes the groups of a match `$0`, `$1` and so on.
    #[inline]
    pub(crate) fn keep_match(&mut self, found: Option<Match>) {
        if let Some(found) = found {
            self.here_mut().layers.push(Layer::Match(Box::new(found)));
        }
    }

    #[inline]
    pub(crate) fn mark_matches(&self) -> MatchMark {
        MatchMark(self.here().layers.len())
    }

    /// Forgets the matches that the current scope has kept since `mark`.
    #[inline]
    pub(crate) fn forget_matches(&mut self, mark: MatchMark) {
        self.here_mut().layers.truncate(mark.0);
    }
}
