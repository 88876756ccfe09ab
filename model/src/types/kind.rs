//! What a type is made of.

use bunraku_primitives::regex::Regex;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::{Alias, ObjectType, Type, TypeSet};
use crate::value::{Map, SemVerRange};
use crate::{Name, Value};

/// The kinds of [`Type`], with their parameters. A `None` is a parameter that was left out.
#[derive(Debug, PartialEq)]
pub enum Kind {
    /// `Any`.
    Any,
    /// The element type of an empty collection, which fits everything both ways.
    Unit,
    /// `Undef`.
    Undef,
    /// `Default`.
    Default,
    /// `Scalar`.
    Scalar,
    /// `ScalarData`.
    ScalarData,
    /// `Boolean[value]`.
    Boolean(Option<bool>),
    /// `Numeric`.
    Numeric,
    /// `Integer[min, max]`.
    Integer(Bounds),
    /// `Float[min, max]`, with infinities for open ends.
    Float(f64, f64),
    /// `String[min, max]`.
    String(Option<Bounds>),
    /// The type of exactly one string, as in `Optional['key']`. It prints as `String`.
    Literal(SmolStr),
    /// `Enum[values, ignore_case]`.
    Enum {
        /// The strings, sorted and distinct.
        values: Vec<SmolStr>,
        /// Whether ASCII letters match in either case.
        ignore_case: bool,
    },
    /// `Pattern[regexes]`.
    Pattern(Unordered<Regex>),
    /// `Regexp[regex]`.
    Regexp(Option<Regex>),
    /// `Binary`.
    Binary,
    /// `Timespan[min, max]`, in nanoseconds.
    Timespan(Bounds),
    /// `Timestamp[min, max]`, in nanoseconds.
    Timestamp(Bounds),
    /// `SemVer[ranges]`.
    SemVer(Vec<SemVerRange>),
    /// `SemVerRange`.
    SemVerRange,
    /// `URI[parts]`: what each named part must match.
    Uri(Option<Box<Map>>),
    /// `Collection[min, max]`.
    Collection(Option<Bounds>),
    /// `Array[element, min, max]`.
    Array(Type, Option<Bounds>),
    /// `Hash[key, value, min, max]`.
    Hash(Type, Type, Option<Bounds>),
    /// `Tuple[types, min, max]`. The last type repeats.
    Tuple(Vec<Type>, Option<Bounds>),
    /// `Struct[{members}]`.
    Struct(Vec<Member>),
    /// `Variant[types]`.
    Variant(Unordered<Type>),
    /// `Optional[type]`.
    Optional(Option<Type>),
    /// `NotUndef[type]`.
    NotUndef(Option<Type>),
    /// `Sensitive[type]`.
    Sensitive(Type),
    /// `Type[type]`.
    Type(Option<Type>),
    /// `Iterable[element]`.
    Iterable(Option<Type>),
    /// `Iterator[element]`.
    Iterator(Option<Type>),
    /// `Callable[[parameters, block], returns]`.
    Callable {
        /// A `Tuple`.
        parameters: Option<Type>,
        /// The type of the block.
        block: Option<Type>,
        /// The type of the result.
        returns: Option<Type>,
    },
    /// `Init[type, further arguments]`: what `new` can make the type from.
    Init(Option<Type>, Vec<Value>),
    /// `Runtime[runtime, class name]`.
    Runtime(Option<SmolStr>, Option<SmolStr>),
    /// `CatalogEntry`.
    CatalogEntry,
    /// `Class[name]`. The name is in lower case, with no leading `::`.
    Class(Option<Name>),
    /// `Resource[type, title]`, also written `File['title']`.
    Resource {
        /// The capitalised name, such as `Apache::Vhost`.
        type_name: Option<Name>,
        /// The title.
        title: Option<SmolStr>,
    },
    /// `Object[{…}]`.
    Object(ObjectType),
    /// An `Object` type with values for its type parameters, such as `Error['kind']`.
    Parameterized(Type, Box<Map>),
    /// `TypeSet[{…}]`.
    TypeSet(TypeSet),
    /// A name for another type.
    Alias(Alias),
    /// A name that no type has, as it was written. Nothing is an instance of it.
    Unresolved(SmolStr),
}

/// A closed range of whole numbers. The extremes of `i128` stand for open ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: i128,
}

impl Bounds {
    /// No bounds.
    pub const OPEN: Bounds = Bounds { min: i128::MIN, max: i128::MAX };
    /// The sizes that a string or collection can have.
    pub const ANY_SIZE: Bounds = Bounds::at_least(0);

    /// From `min` up.
    pub(crate) const fn at_least(min: i128) -> Bounds {
        Bounds { min, max: i128::MAX }
    }

    /// Exactly `count`.
    pub const fn exactly(count: usize) -> Bounds {
        Bounds { min: count as i128, max: count as i128 }
    }

    /// The least number, unless that end is open.
    pub fn lower(self) -> Option<i128> {
        (self.min != i128::MIN).then_some(self.min)
    }

    /// The greatest number, unless that end is open.
    pub fn upper(self) -> Option<i128> {
        (self.max != i128::MAX).then_some(self.max)
    }

    #[inline]
    pub(crate) fn contains(self, number: i128) -> bool {
        self.min <= number && number <= self.max
    }

    pub(super) fn covers(self, other: Bounds) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub(super) fn hull(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn to_size(self) -> Bounds {
        Bounds { min: self.min.max(0), max: self.max.max(0) }
    }
}

/// The sizes that a collection type allows.
pub(super) fn sizes(size: &Option<Bounds>) -> Bounds {
    size.unwrap_or(Bounds::ANY_SIZE)
}

/// The sizes that a `Tuple` allows.
pub(super) fn tuple_sizes(types: &[Type], size: &Option<Bounds>) -> Bounds {
    size.unwrap_or(if types.is_empty() { Bounds::ANY_SIZE } else { Bounds::exactly(types.len()) })
}

/// The type of a tuple's element at `index`.
pub(super) fn tuple_element(types: &[Type], index: usize) -> Option<&Type> {
    types.get(index).or(types.last())
}

/// An entry of a `Struct`.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The key.
    pub key: SmolStr,
    /// Whether the key may be absent.
    pub optional: bool,
    /// The type of the value.
    pub ty: Type,
}

/// Distinct items that print in their order, but are equal in any order.
#[derive(Debug)]
pub struct Unordered<T>(pub Vec<T>);

impl<T: Eq + std::hash::Hash> Unordered<T> {
    pub(super) fn distinct(items: impl IntoIterator<Item = T>) -> Unordered<T> {
        Unordered(IndexSet::<T, FxBuildHasher>::from_iter(items).into_iter().collect())
    }
}

impl<T: PartialEq> PartialEq for Unordered<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|item| other.contains(item))
    }
}

impl<T> std::ops::Deref for Unordered<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl Type {
    /// The name of the type without its parameters. For any resource type it is `Resource`.
    pub fn name(&self) -> &str {
        match self.kind() {
            Kind::Any => "Any",
            Kind::Unit => "Unit",
            Kind::Undef => "Undef",
            Kind::Default => "Default",
            Kind::Scalar => "Scalar",
            Kind::ScalarData => "ScalarData",
            Kind::Boolean(_) => "Boolean",
            Kind::Numeric => "Numeric",
            Kind::Integer(_) => "Integer",
            Kind::Float(..) => "Float",
            Kind::String(_) | Kind::Literal(_) => "String",
            Kind::Enum { .. } => "Enum",
            Kind::Pattern(_) => "Pattern",
            Kind::Regexp(_) => "Regexp",
            Kind::Binary => "Binary",
            Kind::Timespan(_) => "Timespan",
            Kind::Timestamp(_) => "Timestamp",
            Kind::SemVer(_) => "SemVer",
            Kind::SemVerRange => "SemVerRange",
            Kind::Uri(_) => "URI",
            Kind::Collection(_) => "Collection",
            Kind::Array(..) => "Array",
            Kind::Hash(..) => "Hash",
            Kind::Tuple(..) => "Tuple",
            Kind::Struct(_) => "Struct",
            Kind::Variant(_) => "Variant",
            Kind::Optional(_) => "Optional",
            Kind::NotUndef(_) => "NotUndef",
            Kind::Sensitive(_) => "Sensitive",
            Kind::Type(_) => "Type",
            Kind::Iterable(_) => "Iterable",
            Kind::Iterator(_) => "Iterator",
            Kind::Callable { .. } => "Callable",
            Kind::Init(..) => "Init",
            Kind::Runtime(..) => "Runtime",
            Kind::CatalogEntry => "CatalogEntry",
            Kind::Class(_) => "Class",
            Kind::Resource { .. } => "Resource",
            Kind::Object(object) => object.label(),
            Kind::Parameterized(base, _) => base.name(),
            Kind::TypeSet(_) => "TypeSet",
            Kind::Alias(alias) => alias.name(),
            Kind::Unresolved(_) => "TypeReference",
        }
    }
}
