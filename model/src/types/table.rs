//! Loading the types that Puppet code defines.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use bunraku_syntax::tree::{Expr, ExprKind, TypeAlias};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, StrExt};

use super::expression::Reader;
use super::{Alias, Kind, ObjectType, Resolver, Type, TypeSet};
use crate::{Dialect, Result, Source, bail};

/// How many definitions may wait for one another to be read.
const MAX_PENDING_DEFINITIONS: usize = 1000;

/// Turns a `type Name = …` of a source into its type.
pub type Define<'a> = dyn FnMut(&TypeAlias, &Arc<Source>) -> Result<Type> + 'a;

/// Finds definitions for a [`TypeTable`].
pub trait Loader {
    /// Looks for the type with this name, which is in lower case.
    ///
    /// For a `type Name = …` it returns what `define` makes of that. It may also return a type of
    /// its own making, such as a resource type.
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>>;

    /// Called in place of [`Loader::load`] for a name that has been defined.
    fn reuse(&self, _name: &str) {}
}

/// The types that have been loaded, for all threads, each with whether it met an unknown name.
#[derive(Debug, Default)]
pub struct TypeTable(RwLock<FxHashMap<SmolStr, (Type, bool)>>);

impl TypeTable {
    /// A resolver that answers from this table, and fills it from `loader`.
    pub fn resolver<'a>(&'a self, loader: &'a dyn Loader, dialect: Dialect) -> Loading<'a> {
        Loading {
            table: self,
            loader,
            dialect,
            pending: RefCell::default(),
            depth: Cell::new(0),
            has_gaps: Cell::new(false),
        }
    }
}

/// The resolver of a [`TypeTable`].
///
/// Definitions can refer to one another, so they become visible to other threads together, once
/// the first that was asked for is complete. Two threads may both read a definition, which does no
/// harm, and spares a lock around the reading.
pub struct Loading<'a> {
    table: &'a TypeTable,
    loader: &'a dyn Loader,
    dialect: Dialect,
    pending: RefCell<FxHashMap<SmolStr, Type>>,
    depth: Cell<usize>,
    has_gaps: Cell<bool>,
}

impl Resolver for Loading<'_> {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn resolve(&self, name: &str) -> Result<Option<Type>> {
        let key = name.to_ascii_lowercase_smolstr();
        let pending = self.pending.borrow().get(&key).map(|ty| (ty.clone(), false));
        if let Some((ty, has_gaps)) = pending.or_else(|| self.table.0.read().get(&key).cloned()) {
            self.loader.reuse(&key);
            self.has_gaps.update(|before| before || has_gaps);
            return Ok(Some(ty));
        }
        if self.depth.get() >= MAX_PENDING_DEFINITIONS {
            bail!(
                Limit,
                "type aliases refer to others more than the limit of {MAX_PENDING_DEFINITIONS} deep"
            );
        }
        self.depth.update(|depth| depth + 1);
        let found = self.load(&key);
        self.depth.update(|depth| depth - 1);
        self.has_gaps.update(|before| before || !matches!(found, Ok(Some(_))));
        if self.depth.get() == 0 {
            let complete = self.pending.take();
            if found.is_ok() && !complete.is_empty() {
                let mut table = self.table.0.write();
                for (name, ty) in complete {
                    table.entry(name).or_insert((ty, self.has_gaps.get()));
                }
            }
        }
        found
    }
}

impl Loading<'_> {
    /// Whether any answer so far rests on a name that nothing had. Another loader may know more.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps.get()
    }

    fn load(&self, key: &SmolStr) -> Result<Option<Type>> {
        let found = self.loader.load(key, &mut |definition, source| {
            let ty = declare(definition.name.text.trim_start_matches("::"), &definition.value);
            self.pending.borrow_mut().insert(key.clone(), ty.clone());
            define(&ty, &definition.value, Reader { source, resolver: self })?;
            Ok(ty)
        })?;
        match (found, key.rsplit_once("::")) {
            (None, _) if key.starts_with("pcore::") || key.starts_with("puppet::ast::") => {
                bail!(Unsupported, "'{key}' is one of Puppet's internal types, which bunraku lacks")
            }
            (None, Some((set, member))) => {
                Ok(self.resolve(set)?.and_then(|set| set.member(member)))
            }
            (found, _) => Ok(found),
        }
    }
}

/// The name before the brackets of `Object[…]` or `TypeSet[…]`, and what is in them.
fn meta_type(value: &Expr) -> Option<(&str, &Expr)> {
    match &value.kind {
        ExprKind::Hash(_) | ExprKind::ResourceDefaults(_) => Some(("Object", value)),
        ExprKind::Access(access) if let ExprKind::TypeName(name) = &access.target.kind => {
            Some((name.as_str(), access.keys.first()?))
                .filter(|(name, _)| matches!(*name, "Object" | "TypeSet"))
        }
        _ => None,
    }
}

/// Makes the type that `type name = value` defines, as yet without its content.
pub(super) fn declare(name: &str, value: &Expr) -> Type {
    Type::from(match meta_type(value) {
        Some(("Object", _)) => Kind::Object(ObjectType::declare(Some(name.into()))),
        Some(_) => Kind::TypeSet(TypeSet::declare(name.into())),
        None => Kind::Alias(Alias::declare(name.into())),
    })
}

/// Fills in what [`declare`] made.
pub(super) fn define(ty: &Type, value: &Expr, reader: Reader) -> Result<()> {
    let outcome = match (ty.kind(), meta_type(value)) {
        (Kind::Object(object), Some((_, body))) => object.define(&object_definition(body, reader)?),
        (Kind::TypeSet(set), Some((_, body))) => return set.read(body, reader),
        (Kind::Alias(alias), _) => alias.define(&reader.ty(value)?),
        _ => Ok(()),
    };
    outcome.map_err(|fault| reader.blame(value, fault))
}

/// Reads `{ … }`, or the `Parent { … }` that a `TypeSet` allows.
fn object_definition(body: &Expr, reader: Reader) -> Result<crate::value::Map> {
    match &body.kind {
        ExprKind::Hash(entries) => reader.hash(entries),
        ExprKind::ResourceDefaults(short) => {
            let parent = Some(reader.ty(&short.target)?).filter(|parent| !parent.is(&Type::OBJECT));
            let parent = parent.map(|parent| Ok(("parent".into(), parent.into())));
            let entries = short
                .attributes
                .iter()
                .map(|it| Ok((it.name.text.clone().into(), reader.value(&it.value)?)));
            parent.into_iter().chain(entries).collect()
        }
        _ => Err(reader.blame(body, crate::error!(BadType, "Object takes a hash that defines it"))),
    }
}
