//! The types that need no definition.

use super::{Alias, Bounds, Handle, Kind, ObjectType, Type, TypeSet, Unordered};
use crate::semantics::DataTypes;
use crate::{Dialect, Semantics};

/// Makes a [`Type`] that lives in static memory.
macro_rules! fixed {
    ($kind:expr) => {{
        static KIND: Kind = $kind;
        Type(Handle::Static(&KIND))
    }};
}

macro_rules! constants {
    ($($name:ident $text:literal = $kind:expr;)+) => {
        impl Type {$(
            #[doc = concat!("`", $text, "`.")]
            pub const $name: Type = fixed!($kind);
        )+}
    };
}

constants! {
    ANY "Any" = Kind::Any;
    UNIT "Unit" = Kind::Unit;
    UNDEF "Undef" = Kind::Undef;
    DEFAULT "Default" = Kind::Default;
    SCALAR "Scalar" = Kind::Scalar;
    SCALAR_DATA "ScalarData" = Kind::ScalarData;
    BOOLEAN "Boolean" = Kind::Boolean(None);
    NUMERIC "Numeric" = Kind::Numeric;
    INTEGER "Integer" = Kind::Integer(Bounds::OPEN);
    FLOAT "Float" = Kind::Float(f64::NEG_INFINITY, f64::INFINITY);
    STRING "String" = Kind::String(None);
    REGEXP "Regexp" = Kind::Regexp(None);
    BINARY "Binary" = Kind::Binary;
    TIMESPAN "Timespan" = Kind::Timespan(Bounds::OPEN);
    TIMESTAMP "Timestamp" = Kind::Timestamp(Bounds::OPEN);
    SEMVER "SemVer" = Kind::SemVer(Vec::new());
    SEMVER_RANGE "SemVerRange" = Kind::SemVerRange;
    URI "URI" = Kind::Uri(None);
    COLLECTION "Collection" = Kind::Collection(None);
    ARRAY "Array" = Kind::Array(Type::ANY, None);
    EMPTY_ARRAY "Array[0, 0]" = Kind::Array(Type::UNIT, Some(Bounds::exactly(0)));
    HASH "Hash" = Kind::Hash(Type::ANY, Type::ANY, None);
    EMPTY_HASH "Hash[0, 0]" = Kind::Hash(Type::UNIT, Type::UNIT, Some(Bounds::exactly(0)));
    SENSITIVE "Sensitive" = Kind::Sensitive(Type::ANY);
    TYPE "Type" = Kind::Type(None);
    ITERABLE "Iterable" = Kind::Iterable(None);
    CALLABLE "Callable" = Kind::Callable { parameters: None, block: None, returns: None };
    CLASS "Class" = Kind::Class(None);
    RESOURCE "Resource" = Kind::Resource { type_name: None, title: None };
    OBJECT "Object" = Kind::Object(ObjectType::builtin(None, "{}"));
    TYPE_SET "TypeSet" = Kind::TypeSet(TypeSet::any());
    DATA "Data" = Kind::Alias(Alias::builtin("Data", data));
    RICH_DATA_KEY "RichDataKey" = Kind::Alias(Alias::builtin("RichDataKey", rich_data_key));
    RICH_DATA "RichData" = Kind::Alias(Alias::builtin("RichData", rich_data));
    DEFERRED "Deferred" = Kind::Object(ObjectType::builtin(Some("Deferred"), DEFERRED));
    ERROR "Error" = Kind::Object(ObjectType::builtin(Some("Error"), ERROR));
    PCORE "Pcore" = Kind::Object(ObjectType::builtin(Some("Pcore"), "{}"));
    ANNOTATION "Annotation" = Kind::Object(ObjectType::builtin(Some("Annotation"), "{}"));
}

// In dialect 4.5.
impl Type {
    const EARLY_DATA: Type = fixed!(Kind::Alias(Alias::builtin("Data", early_data)));
    pub(super) const EARLY_ARRAY: Type = fixed!(Kind::Array(Type::EARLY_DATA, None));
    pub(super) const EARLY_HASH: Type = fixed!(Kind::Hash(Type::SCALAR, Type::EARLY_DATA, None));
}

const DEFERRED: &str = r"{ attributes => {
    name => Pattern[/\A[$]?[a-z][a-z0-9_]*(?:::[a-z][a-z0-9_]*)*\z/],
    arguments => Optional[Array],
} }";

const ERROR: &str = "{
    type_parameters => {
        kind => Variant[String, Regexp, Type[Enum], Type[Pattern], Type[NotUndef], Type[Undef]],
        issue_code => Variant[String, Regexp, Type[Enum], Type[Pattern], Type[NotUndef], \
                     Type[Undef]],
    },
    attributes => {
        msg => String[1],
        kind => Optional[String[1]],
        details => Optional[Hash[String[1], Data]],
        issue_code => Optional[String[1]],
    },
    functions => { message => Callable[[], String[1]] },
}";

fn data() -> Type {
    let hash = Type::hash_of(Type::STRING, Type::DATA, None);
    Type::variant([Type::SCALAR_DATA, Type::UNDEF, hash, Type::array_of(Type::DATA, None)])
}

fn early_data() -> Type {
    Type::variant([Type::SCALAR, Type::UNDEF, Type::EARLY_HASH, Type::EARLY_ARRAY])
}

fn rich_data_key() -> Type {
    Type::variant([Type::STRING, Type::NUMERIC])
}

fn rich_data() -> Type {
    Type::variant([
        Type::SCALAR,
        Type::SEMVER_RANGE,
        Type::BINARY,
        Type::SENSITIVE,
        Type::TYPE,
        Type::TYPE_SET,
        Type::URI,
        Type::OBJECT,
        Type::UNDEF,
        Type::DEFAULT,
        Type::hash_of(Type::RICH_DATA_KEY, Type::RICH_DATA, None),
        Type::array_of(Type::RICH_DATA, None),
    ])
}

impl Type {
    /// The built-in type of this name, in any case, if the dialect has it.
    ///
    /// The core resource types such as `File` are not among these: a resolver supplies them.
    pub fn builtin(name: &str, dialect: Dialect) -> Option<Type> {
        let mut buffer = [0; 24];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name.as_bytes());
        lower.make_ascii_lowercase();
        match Semantics::of(dialect).data_types {
            DataTypes::None => (lower == b"class").then_some(Type::CLASS),
            DataTypes::Basic => match &*lower {
                b"array" => Some(Type::EARLY_ARRAY),
                b"data" => Some(Type::EARLY_DATA),
                b"hash" => Some(Type::EARLY_HASH),
                b"optional" => Some(fixed!(Kind::Optional(Some(Type::UNDEF)))),
                _ => since_puppet_4(lower),
            },
            DataTypes::Rich => since_puppet_4(lower).or_else(|| later(lower)),
        }
    }
}

fn since_puppet_4(name: &[u8]) -> Option<Type> {
    Some(match name {
        b"any" => Type::ANY,
        b"array" => Type::ARRAY,
        b"boolean" => Type::BOOLEAN,
        b"callable" => Type::CALLABLE,
        b"catalogentry" => fixed!(Kind::CatalogEntry),
        b"class" => Type::CLASS,
        b"collection" => Type::COLLECTION,
        b"data" => Type::DATA,
        b"default" => Type::DEFAULT,
        b"enum" => fixed!(Kind::Enum { values: Vec::new(), ignore_case: false }),
        b"float" => Type::FLOAT,
        b"hash" => Type::HASH,
        b"integer" => Type::INTEGER,
        b"iterable" => Type::ITERABLE,
        b"iterator" => fixed!(Kind::Iterator(None)),
        b"notundef" => fixed!(Kind::NotUndef(None)),
        b"numeric" => Type::NUMERIC,
        b"object" => Type::OBJECT,
        b"optional" => fixed!(Kind::Optional(None)),
        b"pattern" => fixed!(Kind::Pattern(Unordered(Vec::new()))),
        b"regexp" => Type::REGEXP,
        b"resource" => Type::RESOURCE,
        b"runtime" => fixed!(Kind::Runtime(None, None)),
        b"scalar" => Type::SCALAR,
        b"semver" => Type::SEMVER,
        b"semverrange" => Type::SEMVER_RANGE,
        b"string" => Type::STRING,
        b"struct" => fixed!(Kind::Struct(Vec::new())),
        b"tuple" => fixed!(Kind::Tuple(Vec::new(), None)),
        b"type" => Type::TYPE,
        b"undef" => Type::UNDEF,
        b"variant" => fixed!(Kind::Variant(Unordered(Vec::new()))),
        _ => return None,
    })
}

fn later(name: &[u8]) -> Option<Type> {
    Some(match name {
        b"annotation" => Type::ANNOTATION,
        b"binary" => Type::BINARY,
        b"deferred" => Type::DEFERRED,
        b"error" => Type::ERROR,
        b"init" => fixed!(Kind::Init(None, Vec::new())),
        b"pcore" => Type::PCORE,
        b"puppet::lookupcontext" => {
            fixed!(Kind::Object(ObjectType::builtin(Some("Puppet::LookupContext"), "{}")))
        }
        b"puppet::lookupkey" => {
            fixed!(Kind::Alias(Alias::builtin("Puppet::LookupKey", || Type::RICH_DATA_KEY)))
        }
        b"puppet::lookupvalue" => {
            fixed!(Kind::Alias(Alias::builtin("Puppet::LookupValue", || Type::RICH_DATA)))
        }
        b"richdata" => Type::RICH_DATA,
        b"richdatakey" => Type::RICH_DATA_KEY,
        b"scalardata" => Type::SCALAR_DATA,
        b"sensitive" => Type::SENSITIVE,
        b"timespan" => Type::TIMESPAN,
        b"timestamp" => Type::TIMESTAMP,
        b"typeset" => Type::TYPE_SET,
        b"uri" => Type::URI,
        _ => return None,
    })
}
