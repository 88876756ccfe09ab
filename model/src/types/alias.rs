//! Names for types, which may refer to themselves.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Handle, Kind, Type};
use crate::{Diagnostic, Result, bail, error};

/// How often one check or comparison may open an alias. Aliases of aliases can double the work with
/// each level.
pub(super) const MAX_STEPS: usize = 20_000_000;

#[cold]
pub(super) fn too_many_steps() -> Diagnostic {
    error!(Limit, "checking a type takes more than the limit of {MAX_STEPS} steps")
}

/// What `type Name = …` defines. Aliases are equal if their names are.
///
/// An alias exists before its target does, so that the target can mention it. Such a circle is
/// never freed.
#[derive(Debug)]
pub struct Alias {
    name: SmolStr,
    target: OnceLock<Type>,
    is_recursive: OnceLock<bool>,
    /// How a built-in alias gets its target, when it is first used.
    builtin: Option<fn() -> Type>,
}

impl Alias {
    pub(super) const fn builtin(name: &'static str, target: fn() -> Type) -> Alias {
        Alias {
            name: SmolStr::new_static(name),
            target: OnceLock::new(),
            is_recursive: OnceLock::new(),
            builtin: Some(target),
        }
    }

    pub(super) fn declare(name: SmolStr) -> Alias {
        Alias { name, target: OnceLock::new(), is_recursive: OnceLock::new(), builtin: None }
    }

    /// A type that means `target`, and prints as `text`.
    pub(super) fn spelling(text: String, target: Type) -> Alias {
        Alias { target: target.into(), ..Alias::declare(text.into()) }
    }

    pub(super) fn is_spelling(&self) -> bool {
        self.name.ends_with(']')
    }

    /// The name, as its definition spells it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that the name stands for.
    #[inline]
    pub fn target(&self) -> &Type {
        static PENDING_KIND: Kind = Kind::Unresolved(SmolStr::new_static("UnresolvedReference"));
        static PENDING: Type = Type(Handle::Static(&PENDING_KIND));
        match self.builtin {
            Some(make) => self.target.get_or_init(make),
            None => self.target.get().unwrap_or(&PENDING),
        }
    }

    pub(super) fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    /// Whether the target leads back to this alias.
    #[inline]
    pub(super) fn is_recursive(&self) -> bool {
        self.is_recursive.get().copied().unwrap_or_else(|| {
            let aliases = || self.target().reachable().filter_map(Type::as_alias);
            let is_recursive = aliases().any(|alias| alias == self);
            // While an alias on the way still lacks its target, the answer may change.
            if aliases().chain([self]).all(|alias| alias.target.get().is_some()) {
                self.is_recursive.get_or_init(|| is_recursive);
            }
            is_recursive
        })
    }

    /// Gives a declared alias its meaning.
    pub(super) fn define(&self, target: &Type) -> Result<()> {
        let target = target.normalize();
        if !self.leads_elsewhere(&target) {
            bail!(BadType, "the type alias '{}' stands for nothing but itself", self.name);
        }
        let target = match target.kind() {
            Kind::Variant(types) => {
                Type::variant(types.iter().filter(|ty| self.leads_elsewhere(ty)).cloned())
            }
            _ => target,
        };
        self.target.get_or_init(|| target);
        Ok(())
    }

    /// Whether `ty` reaches anything but aliases and variants, short of coming back to this alias.
    fn leads_elsewhere(&self, ty: &Type) -> bool {
        let mut seen = FxHashSet::from_iter([self.name()]);
        let mut waiting = vec![ty];
        while let Some(ty) = waiting.pop() {
            match ty.kind() {
                Kind::Alias(alias) if seen.insert(alias.name()) => waiting.push(alias.target()),
                Kind::Alias(_) => {}
                Kind::Variant(types) => waiting.extend(types.iter()),
                _ => return true,
            }
        }
        false
    }
}

impl PartialEq for Alias {
    fn eq(&self, other: &Alias) -> bool {
        self.name == other.name
    }
}

/// The aliases or values that a walk over recursive types is inside of.
///
/// Once one comes round again, that is remembered until the walk leaves the last new one. Puppet
/// does it so, and its answers for types with several recursive aliases depend on it.
#[derive(Default)]
pub(super) struct Trail {
    addresses: SmallVec<[usize; 4]>,
    pub has_repeat: bool,
}

impl Trail {
    /// Notes an item. Pass the answer to [`Trail::leave`].
    #[inline]
    pub fn enter<T>(&mut self, item: &T) -> bool {
        let address = std::ptr::from_ref(item).addr();
        self.has_repeat = self.has_repeat || self.addresses.contains(&address);
        self.addresses.extend((!self.has_repeat).then_some(address));
        !self.has_repeat
    }

    #[inline]
    pub fn leave(&mut self, was_new: bool) {
        if was_new {
            self.addresses.pop();
            self.has_repeat = false;
        }
    }
}

/// Ends a walk that has come round both in the aliases and in what it compares them with.
#[derive(Default)]
pub(super) struct Guard {
    pub aliases: Trail,
    pub subjects: Trail,
    /// Each `Init` that is being checked, with its value.
    pub inits: Vec<(usize, usize)>,
    /// Whether a bare `Optional` takes any value.
    pub is_lenient: bool,
    steps: usize,
}

impl Guard {
    /// Counts a step, and tells whether there have been too many.
    #[inline]
    pub fn is_exhausted(&mut self) -> bool {
        self.steps += 1;
        self.steps > MAX_STEPS
    }

    #[inline]
    pub fn is_going_in_circles(&self) -> bool {
        self.aliases.has_repeat && self.subjects.has_repeat
    }
}
