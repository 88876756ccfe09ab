//! The data types of the Puppet language.
//!
//! | To | Use |
//! |---|---|
//! | find a built-in type | [`Type::builtin`], or a constant such as [`Type::STRING`] |
//! | read a type expression | [`Type::parse`], with a [`Resolver`] |
//! | load aliases and `Object` types once for all threads | [`TypeTable`] |
//! | evaluate `T[arguments]` | [`Type::parameterize`] |
//! | check a value | [`Type::is_instance`], and [`Type::check`] to learn what is wrong |
//! | compare types | [`Type::is_assignable_from`], [`Type::is_equivalent`] |
//! | infer a type | [`Type::of`], [`Type::detailed`], [`Type::generalize`] |
//! | evaluate `T(arguments)` | [`Type::construct`] |

mod alias;
mod assignable;
mod builtin;
mod expression;
mod infer;
mod instance;
mod kind;
mod mismatch;
mod new;
mod normalize;
mod object;
mod parameterize;
mod pcore;
pub(crate) mod print;
mod table;
mod type_set;
mod verdict;
pub mod wording;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

pub use alias::Alias;
pub use expression::{Builtins, Resolver};
pub use kind::{Bounds, Kind, Member, Unordered};
pub use mismatch::{Mismatch, Step};
pub use new::Clock;
pub use object::{Attribute, AttributeKind, ObjectType};
pub use table::{Define, Loader, Loading, TypeTable};
pub use type_set::TypeSet;

use crate::Name;

/// A data type, or a reference to a resource or class. It is cheap to clone.
///
/// Rust's `==` compares the form of two types, as hash keys do. `Display` gives the text that
/// interpolation gives.
#[derive(Clone)]
pub struct Type(Handle);

#[derive(Clone)]
enum Handle {
    /// A type that costs no count shared between threads, such as a built-in one.
    Static(&'static Kind),
    Shared(Arc<Kind>),
    /// A reference that has been the value of a resource's attribute.
    Attribute(Arc<Kind>),
}

/// Whether the compile on this thread has the types of dialect 4.5.
fn is_early() -> bool {
    crate::Semantics::current().data_types == crate::semantics::DataTypes::Basic
}

impl Type {
    /// What the type is.
    #[inline]
    pub fn kind(&self) -> &Kind {
        match &self.0 {
            Handle::Static(kind) => kind,
            Handle::Shared(kind) | Handle::Attribute(kind) => kind,
        }
    }

    /// `File['title']`, or `File`. The name must be capitalised: see [`capitalize_type_name`].
    #[inline]
    pub fn resource(type_name: Name, title: Option<SmolStr>) -> Type {
        Kind::Resource { type_name: Some(type_name), title }.into()
    }

    /// `Class[name]`. The name must be in lower case, with no leading `::`.
    #[inline]
    pub fn class(name: Name) -> Type {
        Kind::Class(Some(name)).into()
    }

    /// The capitalised type name and the title, if this is `File` or `File['title']` or the like.
    #[inline]
    pub fn as_resource(&self) -> Option<(Name, Option<&SmolStr>)> {
        match self.kind() {
            Kind::Resource { type_name: Some(name), title } => Some((*name, title.as_ref())),
            _ => None,
        }
    }

    /// The name, if this is `Class[name]`.
    #[inline]
    pub fn as_class(&self) -> Option<Name> {
        if let Kind::Class(name) = self.kind() { *name } else { None }
    }

    /// This reference as it is once it has been the value of a resource's attribute. It then
    /// prints as in a catalog, `File[/etc/motd]`, and is the same in all else.
    #[doc(hidden)]
    pub fn as_attribute(&self) -> Type {
        match &self.0 {
            Handle::Shared(kind) => Type(Handle::Attribute(kind.clone())),
            _ => self.clone(),
        }
    }

    /// Whether this came from `as_attribute`.
    #[doc(hidden)]
    pub fn is_attribute(&self) -> bool {
        matches!(self.0, Handle::Attribute(_))
    }

    /// `Array[element]`, with a size if one is given.
    pub fn array_of(element: Type, size: Option<Bounds>) -> Type {
        match size.map(Bounds::to_size) {
            Some(Bounds { max: 0, .. }) => Type::EMPTY_ARRAY,
            size => Kind::Array(element, size).into(),
        }
    }

    /// `Hash[key, value]`, with a size if one is given.
    pub fn hash_of(key: Type, value: Type, size: Option<Bounds>) -> Type {
        match size.map(Bounds::to_size) {
            Some(Bounds { max: 0, .. }) => Type::EMPTY_HASH,
            size => Kind::Hash(key, value, size).into(),
        }
    }

    /// `Optional[inner]`.
    pub fn optional(inner: Type) -> Type {
        Kind::Optional(Some(inner)).into()
    }

    /// `Variant[types]` without nesting or repeats, or the type itself if there is only one.
    pub fn variant(types: impl IntoIterator<Item = Type>) -> Type {
        let options = Unordered::distinct(types.into_iter().flat_map(|ty| ty.options().to_vec()));
        match &*options {
            [only] => only.clone(),
            _ => Kind::Variant(options).into(),
        }
    }

    /// The options of a `Variant`, or else this type alone.
    fn options(&self) -> &[Type] {
        if let Kind::Variant(options) = self.kind() { options } else { std::slice::from_ref(self) }
    }

    /// `Enum[values]`.
    pub(crate) fn enumeration(
        values: impl IntoIterator<Item = SmolStr>,
        ignore_case: bool,
    ) -> Type {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort();
        values.dedup();
        Kind::Enum { values, ignore_case }.into()
    }

    /// The type behind any aliases.
    pub fn unaliased(&self) -> &Type {
        let mut ty = self;
        // A definition that is only a circle of aliases is refused, so this ends.
        while let Kind::Alias(alias) = ty.kind() {
            ty = alias.target();
        }
        ty
    }

    fn as_alias(&self) -> Option<&Alias> {
        if let Kind::Alias(alias) = self.kind() { Some(alias) } else { None }
    }

    /// This type and each that it is made of, also through aliases and the members of objects.
    fn reachable(&self) -> impl Iterator<Item = &Type> {
        let mut seen = FxHashSet::default();
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let ty = std::iter::from_fn(|| waiting.pop())
                .find(|ty| seen.insert(std::ptr::from_ref(ty.kind())))?;
            waiting.extend(ty.mentions());
            Some(ty)
        })
    }

    /// The parts of this type, or of the definition that it names.
    fn mentions(&self) -> Vec<&Type> {
        match self.kind() {
            Kind::Alias(alias) => vec![alias.target()],
            Kind::Object(object) => object.member_types().collect(),
            _ => self.parts().collect(),
        }
    }

    fn is(&self, other: &Type) -> bool {
        std::ptr::eq(self.kind(), other.kind())
    }

    /// The types that this one is directly made of, not counting what a name stands for.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let (list, members, single): (&[Type], &[Member], _) = match self.kind() {
            Kind::Tuple(types, _) | Kind::Variant(Unordered(types)) => (types, &[], [None; 3]),
            Kind::Struct(members) => (&[], members, [None; 3]),
            Kind::Array(inner, _) | Kind::Sensitive(inner) => (&[], &[], [Some(inner), None, None]),
            Kind::Hash(key, value, _) => (&[], &[], [Some(key), Some(value), None]),
            Kind::Optional(inner)
            | Kind::NotUndef(inner)
            | Kind::Type(inner)
            | Kind::Iterable(inner)
            | Kind::Iterator(inner)
            | Kind::Init(inner, _) => (&[], &[], [inner.as_ref(), None, None]),
            Kind::Callable { parameters, block, returns } => {
                (&[], &[], [parameters.as_ref(), block.as_ref(), returns.as_ref()])
            }
            _ => (&[], &[], [None; 3]),
        };
        list.iter()
            .chain(members.iter().map(|member| &member.ty))
            .chain(single.into_iter().flatten())
    }
}

/// The form that references give the name of a type or class: `Apache::Vhost` for
/// `::apache::vhost`.
pub fn capitalize_segments(name: &str) -> SmolStr {
    let name = name.strip_prefix("::").unwrap_or(name);
    let mut bytes = smallvec::SmallVec::<[u8; 64]>::from_slice(name.as_bytes());
    let mut starts_segment = true;
    for byte in &mut bytes {
        match std::mem::replace(&mut starts_segment, *byte == b':') {
            true => byte.make_ascii_uppercase(),
            false => byte.make_ascii_lowercase(),
        }
    }
    str::from_utf8(&bytes).unwrap_or(name).into()
}

/// [`capitalize_segments`], as a name.
pub fn capitalize_type_name(name: &str) -> Name {
    Name::new(&capitalize_segments(name))
}

impl From<Kind> for Type {
    #[inline]
    fn from(kind: Kind) -> Type {
        Type(Handle::Shared(Arc::new(kind)))
    }
}

impl Drop for Type {
    /// Keeps a deeply nested type from overflowing the stack as it is freed.
    #[inline]
    fn drop(&mut self) {
        if let Handle::Shared(kind) = &mut self.0
            && !matches!(**kind, Kind::Resource { .. } | Kind::Class(_))
            && let Some(kind) = Arc::get_mut(kind)
        {
            with_stack(|| *kind = Kind::Any);
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.is(other) || with_stack(|| self.kind() == other.kind())
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self.kind()).hash(state);
        match self.kind() {
            Kind::Integer(bounds) | Kind::Timespan(bounds) | Kind::Timestamp(bounds) => {
                bounds.hash(state);
            }
            Kind::Float(min, _) => (min + 0.0).to_bits().hash(state),
            Kind::Literal(text) => text.hash(state),
            Kind::Class(name) => name.hash(state),
            Kind::Resource { type_name, title } => (type_name, title).hash(state),
            Kind::Alias(alias) => alias.name().hash(state),
            Kind::Variant(types) => types.len().hash(state),
            _ => with_stack(|| self.parts().for_each(|part| part.hash(state))),
        }
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.brief())
    }
}

/// Whether `name` is made of capitalised words with `::` between them.
fn is_type_name(name: &str) -> bool {
    name.split("::").all(|word| {
        word.starts_with(|c: char| c.is_ascii_uppercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
