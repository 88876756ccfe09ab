//! Names for types, which may refer to themselves.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Handle, Kind, Type};
use crate::{Result, bail};

/// What `type Name = …` defines. Aliases are equal if their names are.
///
/// An alias exists before its target does, so that the target can mention it. Such a circle is
/// never freed.
#[derive(Debug)]
pub struct Alias {
    name: SmolStr,
    target: OnceLock<Type>,
    /// How a built-in alias gets its target, when it is first used.
    builtin: Option<fn() -> Type>,
}

impl Alias {
    pub(super) const fn builtin(name: &'static str, target: fn() -> Type) -> Alias {
        Alias { name: SmolStr::new_static(name), target: OnceLock::new(), builtin: Some(target) }
    }

    pub(super) fn declare(name: SmolStr) -> Alias {
        Alias { name, target: OnceLock::new(), builtin: None }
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

    /// Gives a declared alias its meaning.
    pub(super) fn define(&self, target: &Type) -> Result<()> {
        let target = target.normalize();
        if !self.leads_elsewhere(&target) {
            bail!("bad-type", "the type alias '{}' stands for nothing but itself", self.name);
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

/// The aliases that a walk has entered without getting anywhere, as a list on the stack.
#[derive(Clone, Copy, Default)]
pub(super) struct Entered<'a>(Option<(&'a Alias, &'a Entered<'a>)>);

impl<'a> Entered<'a> {
    /// The list with one more alias, or nothing if the walk has come full circle.
    #[inline]
    pub(super) fn enter(&'a self, alias: &'a Alias) -> Option<Entered<'a>> {
        let mut rest = self;
        while let Some((earlier, outer)) = rest.0 {
            if std::ptr::eq(earlier, alias) {
                return None;
            }
            rest = outer;
        }
        Some(Entered(Some((alias, self))))
    }
}
