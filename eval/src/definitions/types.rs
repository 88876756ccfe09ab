//! Data types by name, and the type expressions that are evaluated only once.

use std::ptr;

use bunraku_model::program::{ConstantType, Unit};
use bunraku_model::types::Resolver;
use bunraku_model::{Result, Value};
use rustc_hash::FxHashMap;

use super::aliases::Aliases;
use crate::environment::Environment;

/// The data types as one compile sees them. Most are the same for all nodes.
pub(crate) struct DataTypes<'e> {
    env: &'e Environment,
    aliases: Aliases<'e>,
    /// The constant types that are not the same for all nodes.
    own: FxHashMap<*const ConstantType, &'e Value>,
    own_uses: usize,
}

impl<'e> DataTypes<'e> {
    pub(super) fn new(env: &'e Environment) -> Self {
        DataTypes { env, aliases: Aliases::new(env), own: FxHashMap::default(), own_uses: 0 }
    }

    pub(crate) fn add_aliases(&mut self, unit: &'e Unit) -> Result<()> {
        self.aliases.add(unit)
    }

    /// How often an answer may have differed from what another compile would get.
    pub(crate) fn own_uses(&self) -> usize {
        self.own_uses
    }

    /// Asks the environment, and if that lacks a name, the aliases of this compile as well.
    pub(crate) fn resolve<T>(&mut self, ask: impl Fn(&dyn Resolver) -> T) -> T {
        let shared = self.env.type_resolver();
        let answer = ask(&shared);
        if !shared.has_gaps() {
            return answer;
        }
        self.own_uses += 1;
        if self.aliases.is_empty() { answer } else { ask(&self.aliases.resolver()) }
    }

    /// The value of a type expression, if any compile has evaluated it.
    #[inline]
    pub(crate) fn shared<'a>(&self, constant: &'a ConstantType) -> Option<&'a Value> {
        let (value, reads) = constant.value.get()?;
        self.env.ledger.replay(*reads);
        Some(value)
    }

    /// The value of a type expression, if this compile has evaluated it for itself alone.
    pub(crate) fn own(&mut self, constant: &ConstantType) -> Option<&'e Value> {
        let known = *self.own.get(&ptr::from_ref(constant))?;
        self.own_uses += 1;
        Some(known)
    }

    pub(crate) fn keep_own(&mut self, constant: &ConstantType, value: &'e Value) {
        self.own.insert(constant, value);
    }
}
