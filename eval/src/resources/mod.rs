//! Resources while a compile works on them: identity, defaults, tags, overrides, collectors,
//! relationships, and the catalog that they become.
//!
//! Other folders read a resource, and change one only through [`Resources`]. Nothing here evaluates
//! code or loads a type: where a rule needs that, it takes the result as an argument.

mod attributes;
mod collectors;
mod containment;
mod declare;
mod defaults;
mod finish;
mod identity;

mod overrides;
mod query;
mod relationships;
mod tags;
mod wire;

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, LazyLock};

use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::program::Definition;
use bunraku_model::semantics::Identity;
use bunraku_model::value::each_leaf;
use bunraku_model::{Name, Value, catalog};
use bunraku_primitives::{NameMap, NameSet};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::frames::CodeSpan;
use crate::ids::{ResourceId, ScopeId};
use crate::resource_types::ResourceType;

pub(crate) use attributes::check_unique;
pub(crate) use collectors::{CollectorId, Collectors, QuerySearch};
pub(crate) use defaults::add_unset;
pub(crate) use finish::CatalogBuilder;
pub(crate) use identity::{TitleParts, class_title, split_title};
pub(crate) use overrides::Override;
pub(crate) use query::Query;
pub(crate) use relationships::{End, Links, Relationship, Relationships, Resolved, ends};
pub(crate) use wire::{
    as_attribute, as_written, check_attribute, component_refused, into_attribute, reference_parts,
    reference_text,
};

/// Whether every resource takes the attribute `name`.
pub(crate) fn is_metaparameter(name: Name) -> bool {
    static ALL: LazyLock<[Name; 11]> = LazyLock::new(|| catalog::METAPARAMETERS.map(Name::new));
    ALL.contains(&name)
}

pub(crate) fn is_relationship(name: Name) -> bool {
    is_metaparameter(name) && catalog::is_relationship(&name)
}

/// Whether a container passes the attribute `name` on to what it contains.
fn is_inherited(name: Name) -> bool {
    is_metaparameter(name) && !catalog::is_relationship(&name)
}

/// The position of a type in [`Resources::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

/// The class, defined type or node whose code set something. The main manifest is `None`.
pub(crate) type Owner<'e> = Option<&'e Definition>;

/// A resource.
pub(crate) struct Resource<'e> {
    pub(crate) type_id: TypeId,
    /// The type, with each segment capitalised.
    pub(crate) type_name: Name,
    pub(crate) title: SmolStr,
    /// The title as `create_resources` got it, if that was not a string.
    pub(crate) given_title: Option<Box<Value>>,
    /// Whether queries see the title as `name`, as after `create_resources` in dialect 3.2.
    title_is_name: bool,
    pub(crate) params: Vec<Param<'e>>,
    pub(crate) tags: Tags,
    /// The code that evaluating it runs, unless the agent applies it.
    pub(crate) definition: Option<&'e Definition>,
    pub(crate) kind: Kind,
    /// The scope in which it was declared.
    pub(crate) scope: ScopeId,
    /// The resource of that scope. Only `Class[main]` is its own.
    pub(crate) container: ResourceId,
    pub(crate) owner: Owner<'e>,
    /// The code that brought it about. A catalog shows this only for declarations.
    pub(crate) origin: Option<CodeSpan<'e>>,
    pub(crate) is_virtual: bool,
    pub(crate) exported: bool,
    pub(crate) evaluated: bool,
    /// Whether a function has taken it out of the catalog. It then counts as virtual for good.
    pub(crate) is_removed: bool,
    /// Whether an override has changed it, so that earlier checks may no longer hold.
    pub(crate) overridden: bool,
    /// The last resource that was declared in its scope. The others follow from there.
    last_member: Option<ResourceId>,
    /// The resource that was declared before it in the same scope.
    previous_member: Option<ResourceId>,
    /// Its tags as its members share them, until they change.
    shared_tags: Option<Arc<[SmolStr]>>,
}

/// An attribute with its value.
#[derive(Clone)]
pub(crate) struct Param<'e> {
    pub(crate) name: Name,
    pub(crate) value: Value,
    pub(crate) owner: Owner<'e>,
    pub(crate) site: Option<CodeSpan<'e>>,
    /// Whether it was given with `+>`.
    pub(crate) appends: bool,
    /// Nonzero and equal for the copies of one array of `before` or `notify`. Puppet shares such
    /// an array between resources, so an arrow from one of them adds to all.
    share: u32,
}

impl<'e> Param<'e> {
    /// An attribute that no line of code stands for.
    pub(crate) fn new(name: Name, value: Value, owner: Owner<'e>) -> Param<'e> {
        Param { name, value, owner, site: None, appends: false, share: 0 }
    }
}

impl<'e> Resource<'e> {
    pub(crate) fn param(&self, name: Name) -> Option<&Param<'e>> {
        self.params.iter().find(|param| param.name == name)
    }

    /// The value of an attribute, unless it is unset or `undef`.
    pub(crate) fn get(&self, name: Name) -> Option<&Value> {
        self.param(name).map(|param| &param.value).filter(|value| !value.is_undef())
    }
}

/// Writes the reference to the resource, as in `File[/etc]`.
impl std::fmt::Display for Resource<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}[{}]", self.type_name, self.title)
    }
}

/// What stands behind a resource type.
#[derive(Clone, Copy)]
pub(crate) enum Implementation<'e> {
    Native(&'e ResourceType),
    Defined(&'e Definition),
    Class,
    Node,
}

/// A type that this compile has met, and its resources.
pub(crate) struct TypeState<'e> {
    /// The name, with each segment capitalised.
    pub(crate) name: Name,
    pub(crate) implementation: Implementation<'e>,
    /// The tags that each of its resources starts with.
    pub(crate) tags: Tags,
    /// The attributes that other types or providers are known to give it.
    added: RefCell<NameSet>,
    /// The defaults that each scope has set for it.
    defaults: FxHashMap<ScopeId, Vec<Param<'e>>>,
    /// Its resources by title, alias or single namevar.
    by_title: FxHashMap<SmolStr, ResourceId>,
    /// Its resources by any other identity.
    by_key: FxHashMap<Vec<Value>, ResourceId>,
    /// Each resource when it is declared, and again whenever it changes. Collectors read on from
    /// where they stopped.
    changes: Vec<ResourceId>,
}

/// All resources of a compile.
#[derive(Default)]
pub(crate) struct Resources<'e> {
    /// The node that each collected export comes from.
    exporters: rustc_hash::FxHashMap<ResourceId, SmolStr>,
    all: Vec<Resource<'e>>,
    /// Only the agent reads the attribute `alias`, in the historic dialects.
    ignores_aliases: bool,
    /// Each pair that an arrow joins, with the attribute that the first got for it.
    arrows: Vec<(ResourceId, Name, ResourceId, CodeSpan<'e>)>,
    types: Vec<TypeState<'e>>,
    /// The types by every spelling that code has used.
    type_ids: NameMap<TypeId>,
    /// The classes and instances of defined types that wait to be evaluated.
    pending: Vec<ResourceId>,
    /// Containers and what they contain.
    edges: Vec<(ResourceId, ResourceId)>,
    /// The edges that `contain` has made.
    contained: FxHashSet<(ResourceId, ResourceId)>,
    classes: Vec<SmolStr>,
    catalog_tags: IndexSet<SmolStr, FxBuildHasher>,
    /// The overrides of resources that have not been declared yet.
    early_overrides: IndexMap<(TypeId, SmolStr), Vec<overrides::Override<'e>>, FxBuildHasher>,
    /// The owners that have overridden through a collector. Puppet then lets them override
    /// anything.
    privileged: FxHashSet<*const Definition>,
    shares: u32,
}

impl Resources<'_> {
    /// Has room for a typical catalog, since resources are large and slow to move.
    pub(crate) fn new(identity: Identity) -> Self {
        let ignores_aliases = identity != Identity::Full;
        Resources { all: Vec::with_capacity(2048), ignores_aliases, ..Resources::default() }
    }

    /// All resources, in the order of declaration.
    pub(crate) fn ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.all.len() as u32).map(ResourceId)
    }

    /// The resources that code has declared, and `Class[main]`.
    pub(crate) fn declared(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (ResourceId::MAIN.0..self.all.len() as u32).map(ResourceId)
    }

    /// Takes a resource out of the catalog, so that it can be declared again.
    pub(crate) fn remove(&mut self, id: ResourceId) {
        let resource = &mut self.all[id];
        (resource.is_removed, resource.is_virtual) = (true, true);
        (resource.evaluated, resource.exported) = (true, false);
        let type_id = resource.type_id;
        self.types[type_id].by_title.retain(|_, other| *other != id);
        self.types[type_id].by_key.retain(|_, other| *other != id);
        self.edges.retain(|&(container, member)| container != id && member != id);
    }

    /// Lets collectors know that a resource is new or has changed.
    pub(crate) fn touch(&mut self, id: ResourceId) {
        let type_id = self[id].type_id;
        self.types[type_id].changes.push(id);
    }
}

// Only the tables can be indexed for a change, and those are private.
macro_rules! index_by {
    ($($id:ident => $field:ident: $output:ident),*) => {$(
        impl<'e> Index<$id> for Resources<'e> {
            type Output = $output<'e>;

            #[inline]
            fn index(&self, id: $id) -> &$output<'e> {
                &self.$field[id]
            }
        }

        impl<'e> Index<$id> for Vec<$output<'e>> {
            type Output = $output<'e>;

            #[inline]
            fn index(&self, id: $id) -> &$output<'e> {
                &self[id.0 as usize]
            }
        }

        impl<'e> IndexMut<$id> for Vec<$output<'e>> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $output<'e> {
                &mut self[id.0 as usize]
            }
        }
    )*};
}

index_by!(ResourceId => all: Resource, TypeId => types: TypeState);

/// The values that are not arrays, at any depth.
pub(crate) fn leaves(value: &Value) -> bunraku_model::Result<Vec<Value>> {
    let mut leaves = Vec::with_capacity(value.as_array().map_or(1, <[_]>::len));
    each_leaf(value.items(), &mut |leaf| {
        leaves.push(leaf.clone());
        match leaves.len() > crate::limits::MAX_RELATIONSHIPS {
            true => Err(crate::limits::exceeded(
                crate::limits::MAX_RELATIONSHIPS,
                "entries in one list",
            )),
            false => Ok(()),
        }
    })?;
    Ok(leaves)
}
