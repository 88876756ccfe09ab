//! `Puppet::Pops`: data types, iterators and the other parts of the language that functions touch.

use bunraku_model::types::Kind;
use bunraku_model::types::wording;
use bunraku_model::value::Iter;
use bunraku_model::{Type, Value, name};
use bunraku_ruby::Args;
use bunraku_ruby::classes::{ARGUMENT_ERROR, ENUMERABLE, OBJECT, STOP_ITERATION};
use bunraku_ruby::native::{Methods, NativeClass};

use super::bridge::Bridge;
use super::errors::TYPE_ASSERTION_ERROR;
use super::sharing::Question;
use super::values::{self, VALUE_METHODS};
use super::{Raising, Ruby, util};

static POPS: NativeClass = NativeClass::module("Puppet::Pops").incomplete();
static TYPES: NativeClass = NativeClass::module("Puppet::Pops::Types").incomplete();
static EVALUATOR: NativeClass = NativeClass::module("Puppet::Pops::Evaluator").incomplete();
/// Only an agent makes these, but code that runs on both sides tests for them.
static DEFERRED_VALUE: NativeClass =
    NativeClass::class("Puppet::Pops::Evaluator::DeferredValue", &OBJECT).incomplete();
static LOADERS: NativeClass = NativeClass::class("Puppet::Pops::Loaders", &OBJECT)
    .methods(&[&LOADER_METHODS.methods])
    .incomplete();
static STACK: NativeClass = NativeClass::module("Puppet::Pops::PuppetStack")
    .class_methods(&[&STACK_FUNCTIONS.methods])
    .incomplete();
static SERIALIZERS: NativeClass = NativeClass::module("Puppet::Pops::Serialization").incomplete();
static TO_DATA: NativeClass =
    NativeClass::class("Puppet::Pops::Serialization::ToDataConverter", &OBJECT)
        .class_methods(&[&SERIALIZATION.methods])
        .incomplete();
static ITERABLE: NativeClass = NativeClass::module("Puppet::Pops::Types::Iterable")
    .class_methods(&[&ITERABLE_FUNCTIONS.methods]);
pub(super) static ITERATOR: NativeClass =
    NativeClass::class("Puppet::Pops::Types::Iterator", &OBJECT)
        .including(&[&ITERABLE, &ENUMERABLE])
        .methods(&[&VALUE_METHODS.methods, &ITERATOR_METHODS.methods])
        .incomplete();
static FACTORY: NativeClass = NativeClass::module("Puppet::Pops::Types::TypeFactory")
    .class_methods(&[&TYPE_FACTORY.methods])
    .incomplete();

static SERVICES: [&Methods; 1] = [&TYPE_SERVICES.methods];

/// A class whose methods can be called on it, on its `singleton` and on any instance.
const fn service(name: &'static str) -> NativeClass {
    NativeClass::class(name, &OBJECT).methods(&SERVICES).class_methods(&SERVICES).incomplete()
}

static CALCULATOR: NativeClass = service("Puppet::Pops::Types::TypeCalculator");
static PARSER: NativeClass = service("Puppet::Pops::Types::TypeParser");
static DESCRIBER: NativeClass = service("Puppet::Pops::Types::TypeMismatchDescriber");
static ASSERTER: NativeClass = service("Puppet::Pops::Types::TypeAsserter");
static CONVERTER: NativeClass = service("Puppet::Pops::Types::StringConverter");

static ANY: NativeClass = NativeClass::class("Puppet::Pops::Types::PAnyType", &OBJECT)
    .methods(&[&VALUE_METHODS.methods, &TYPE_METHODS.methods])
    .constants(&[("DEFAULT", |_| Ok(type_object(&Type::ANY)))])
    .incomplete();

/// Declares the class of each kind of type, with the type that its `DEFAULT` is.
macro_rules! type_classes {
    ($($constant:ident = $name:literal < $parent:ident, [$kind:pat];)+) => {
        $(static $constant: NativeClass =
            NativeClass::class(concat!("Puppet::Pops::Types::P", $name, "Type"), &$parent)
                .constants(&[("DEFAULT", |_| {
                    Ok(Type::builtin($name, Default::default()).map(|ty| type_object(&ty)).into())
                })])
                .incomplete();)+

        pub(super) static CLASSES: &[&NativeClass] = &[
            &POPS, &TYPES, &EVALUATOR, &DEFERRED_VALUE, &LOADERS, &STACK, &SERIALIZERS, &TO_DATA,
            &ITERABLE, &ITERATOR, &FACTORY, &CALCULATOR, &PARSER, &DESCRIBER, &ASSERTER, &CONVERTER,
            &ANY, $(&$constant),+
        ];

        /// The Ruby object of a type.
        pub(super) fn type_object(ty: &Type) -> Ruby {
            let class = match ty.kind() {
                $($kind => &$constant,)+
                Kind::Any => &ANY,
            };
            Ruby::native(class, Value::Type(ty.clone()))
        }
    };
}

type_classes! {
    SCALAR = "Scalar" < ANY, [Kind::Scalar];
    SCALAR_DATA = "ScalarData" < SCALAR, [Kind::ScalarData];
    NUMERIC = "Numeric" < SCALAR_DATA, [Kind::Numeric];
    INTEGER = "Integer" < NUMERIC, [Kind::Integer(_)];
    FLOAT = "Float" < NUMERIC, [Kind::Float(..)];
    STRING = "String" < SCALAR_DATA, [Kind::String(_) | Kind::Literal(_)];
    ENUM = "Enum" < SCALAR_DATA, [Kind::Enum { .. }];
    PATTERN = "Pattern" < SCALAR_DATA, [Kind::Pattern(_)];
    BOOLEAN = "Boolean" < SCALAR_DATA, [Kind::Boolean(_)];
    REGEXP = "Regexp" < SCALAR, [Kind::Regexp(_)];
    TIMESPAN = "Timespan" < SCALAR, [Kind::Timespan(_)];
    TIMESTAMP = "Timestamp" < SCALAR, [Kind::Timestamp(_)];
    SEMVER = "SemVer" < SCALAR, [Kind::SemVer(_)];
    SEMVER_RANGE = "SemVerRange" < ANY, [Kind::SemVerRange];
    COLLECTION = "Collection" < ANY, [Kind::Collection(_)];
    ARRAY = "Array" < COLLECTION, [Kind::Array(..)];
    HASH = "Hash" < COLLECTION, [Kind::Hash(..)];
    TUPLE = "Tuple" < ANY, [Kind::Tuple(..)];
    STRUCT = "Struct" < ANY, [Kind::Struct(_)];
    CATALOG_ENTRY = "CatalogEntry" < ANY, [Kind::CatalogEntry];
    CLASS = "Class" < CATALOG_ENTRY, [Kind::Class(_)];
    RESOURCE = "Resource" < CATALOG_ENTRY, [Kind::Resource { .. }];
    UNIT = "Unit" < ANY, [Kind::Unit];
    UNDEF = "Undef" < ANY, [Kind::Undef];
    DEFAULT = "Default" < ANY, [Kind::Default];
    BINARY = "Binary" < ANY, [Kind::Binary];
    URI = "URI" < ANY, [Kind::Uri(_)];
    VARIANT = "Variant" < ANY, [Kind::Variant(_)];
    OPTIONAL = "Optional" < ANY, [Kind::Optional(_)];
    NOT_UNDEF = "NotUndef" < ANY, [Kind::NotUndef(_)];
    SENSITIVE = "Sensitive" < ANY, [Kind::Sensitive(_)];
    TYPE = "Type" < ANY, [Kind::Type(_)];
    ITERABLE_TYPE = "Iterable" < ANY, [Kind::Iterable(_)];
    ITERATOR_TYPE = "Iterator" < ANY, [Kind::Iterator(_)];
    CALLABLE = "Callable" < ANY, [Kind::Callable { .. }];
    INIT = "Init" < ANY, [Kind::Init(..)];
    RUNTIME = "Runtime" < ANY, [Kind::Runtime(..)];
    OBJECT_TYPE = "Object" < ANY, [Kind::Object(_) | Kind::Parameterized(..)];
    TYPE_SET = "TypeSet" < ANY, [Kind::TypeSet(_)];
    ALIAS = "TypeAlias" < ANY, [Kind::Alias(_)];
    REFERENCE = "TypeReference" < ANY, [Kind::Unresolved(_)];
}

/// What stands for any loader, since all names resolve in the environment.
pub(super) fn loader() -> Ruby {
    Ruby::object(&LOADERS)
}

bound! {
    static LOADER_METHODS;
    "private_environment_loader" | "public_environment_loader"
    | "private_loader" (0) => |_, this, _| Ok(this.clone()),
    "load" (2) => |bridge, _, args| {
        let (kind, name) =
            (bridge.name(&args[0])?, bunraku_model::lower::canonical_name(&bridge.name(&args[1])?));
        match kind.as_str() {
            "type" => Ok(bridge
                .or_raise(bridge.code.named_type(&name))?
                .map(|ty| type_object(&ty))
                .into()),
            "function" => {
                let exists = bridge.in_puppet(|compile| compile.has_function(name))?;
                Ok(exists.then(|| super::functions::handle(name)).into())
            }
            other => Err(bridge.heap.unsupported(format!("a loader's `{other}`"))),
        }
    },
}

fn type_in(bridge: &mut Bridge<'_, '_>, object: &Ruby) -> Raising<Type> {
    match object.payload() {
        Some(Value::Type(ty)) => Ok(ty.clone()),
        _ => Err(bridge.vm().conversion_error(object, "a Puppet type")),
    }
}

fn is_instance(bridge: &mut Bridge<'_, '_>, ty: &Ruby, value: &Ruby) -> Raising {
    Ok(type_in(bridge, ty)?.is_instance(&bridge.adopt(value)?).into())
}

fn is_assignable(bridge: &mut Bridge<'_, '_>, wide: &Ruby, narrow: &Ruby) -> Raising {
    Ok(type_in(bridge, wide)?.is_assignable_from(&type_in(bridge, narrow)?).into())
}

/// A part of a type, for a method that only some kinds of type have.
fn part(bridge: &mut Bridge<'_, '_>, this: &Ruby, pick: fn(&Kind) -> Option<Value>) -> Raising {
    let ty = type_in(bridge, this)?;
    let part = pick(ty.kind()).ok_or_else(|| {
        bridge.heap.unsupported(format!("this method of the type {}", ty.brief()))
    })?;
    bridge.to_ruby(&part)
}

bound! {
    static TYPE_METHODS;
    "name" | "simple_name" (0) => |bridge, this, _| Ok(type_in(bridge, this)?.name().into()),
    "instance?" | "===" (1..=2) => |bridge, this, args| is_instance(bridge, this, &args[0]),
    "assignable?" | ">=" (1..=2) => |bridge, this, args| is_assignable(bridge, this, &args[0]),
    "<=" (1) => |bridge, this, args| is_assignable(bridge, &args[0], this),
    "generalize" (0) => |bridge, this, _| Ok(type_object(&type_in(bridge, this)?.generalize())),
    "resolved_type" (0) => |bridge, this, _| Ok(type_object(type_in(bridge, this)?.unaliased())),
    "create" (0..) => |bridge, this, args| {
        type_in(bridge, this).and_then(|ty| bridge.builtin("new", ty.into(), &args))
    },
    "implementation_class" (0..=1) => |bridge, this, _| {
        type_in(bridge, this).and_then(|ty| bridge.implementation(&ty)).map(Ruby::Class)
    },
    "each" (0) => |bridge, this, args| match Value::from(type_in(bridge, this)?).iterate() {
        Some(items) => each(bridge, &values::wrap(&items.into()), args),
        None => Err(bridge.heap.unsupported("`each` of a type that is not iterable")),
    },
    "type_name" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Resource { type_name, .. } => Some((*type_name).into()),
        _ => None,
    }),
    "title" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Resource { title, .. } => Some(title.clone().into()),
        _ => None,
    }),
    "class_name" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Class(name) => Some((*name).into()),
        _ => None,
    }),
    "type" | "element_type" | "optional_type" (0) => |bridge, this, _| {
        part(bridge, this, |kind| match kind {
            Kind::Array(inner, _) | Kind::Sensitive(inner) => Some(inner.clone().into()),
            Kind::Optional(inner)
            | Kind::NotUndef(inner)
            | Kind::Type(inner)
            | Kind::Iterable(inner) => Some(inner.clone().into()),
            _ => None,
        })
    },
    "key_type" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Hash(key, ..) => Some(key.clone().into()),
        _ => None,
    }),
    "value_type" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Hash(_, value, _) => Some(value.clone().into()),
        _ => None,
    }),
    "types" (0) => |bridge, this, _| {
        part(bridge, this, |kind| match kind {
            Kind::Tuple(types, _) | Kind::Variant(bunraku_model::types::Unordered(types)) => {
                Some(types.iter().cloned().map(Value::from).collect())
            }
            _ => None,
        })
    },
    "values" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Enum { values, .. } => Some(values.iter().cloned().map(Value::from).collect()),
        _ => None,
    }),
    "from" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Integer(bounds) => Some(bounds.lower().into()),
        _ => None,
    }),
    "to" (0) => |bridge, this, _| part(bridge, this, |kind| match kind {
        Kind::Integer(bounds) => Some(bounds.upper().into()),
        _ => None,
    }),
}

fn parse(bridge: &mut Bridge<'_, '_>, text: &str) -> Raising {
    Ok(type_object(&bridge.or_raise(bridge.code.parse_type(text))?))
}

bound! {
    static TYPE_SERVICES;
    "singleton" (0) => |_, this, _| Ok(this.clone()),
    "parse" (1..=2) => |bridge, _, args| {
        bridge.text(&args[0]).and_then(|text| parse(bridge, &text))
    },
    "instance?" (2) => |bridge, _, args| is_instance(bridge, &args[0], &args[1]),
    "assignable?" (2) => |bridge, _, args| is_assignable(bridge, &args[0], &args[1]),
    "infer" (1) => |bridge, _, args| Ok(type_object(&Type::of(&bridge.adopt(&args[0])?))),
    "infer_set" (1) => |bridge, _, args| Ok(type_object(&Type::detailed(&bridge.adopt(&args[0])?))),
    "infer_generic" (1) => |bridge, _, args| {
        Ok(type_object(&Type::of(&bridge.adopt(&args[0])?).generalize()))
    },
    "generalize" (1) => |bridge, _, args| Ok(type_object(&type_in(bridge, &args[0])?.generalize())),
    "convert" (1..=2) => |bridge, _, args| bridge.builtin("new", Type::STRING.into(), &args),
    "describe_mismatch" (3) => |bridge, _, args| {
        let (subject, expected, actual) =
            (bridge.text(&args[0])?, type_in(bridge, &args[1])?, type_in(bridge, &args[2])?);
        Ok(wording::mismatch(&subject, &expected, &actual).into())
    },
    "assert_instance_of" (3..=4) => |bridge, _, args| {
        if args[2].is_nil() && args.at(3).is_truthy() {
            return Ok(Ruby::Nil);
        }
        let (subject, expected, value) =
            (bridge.text(&args[0])?, type_in(bridge, &args[1])?, bridge.adopt(&args[2])?);
        expected.check(&value, &subject).map_err(|error| {
let subject = format!("{subject} has wrong type,");
let words = wording::mismatch(&subject, &expected, &Type::detailed(&value));
bridge.exception(&TYPE_ASSERTION_ERROR, &words, Some(error)) })?;
        Ok(args.at(2))
    },
}

bound! {
    static TYPE_FACTORY;
    "any" (0) => |bridge, _, _| parse(bridge, "Any"),
    "boolean" (0) => |bridge, _, _| parse(bridge, "Boolean"),
    "data" (0) => |bridge, _, _| parse(bridge, "Data"),
    "deferred" (0) => |bridge, _, _| parse(bridge, "Deferred"),
    "error" (0) => |bridge, _, _| parse(bridge, "Error"),
    "float" (0) => |bridge, _, _| parse(bridge, "Float"),
    "integer" (0) => |bridge, _, _| parse(bridge, "Integer"),
    "numeric" (0) => |bridge, _, _| parse(bridge, "Numeric"),
    "rich_data" (0) => |bridge, _, _| parse(bridge, "RichData"),
    "string" (0) => |bridge, _, _| parse(bridge, "String"),
    "undef" (0) => |bridge, _, _| parse(bridge, "Undef"),
    "host_class" (1) => |bridge, _, args| {
        Ok(type_object(&Type::class(bunraku_model::lower::canonical_name(&bridge.text(&args[0])?))))
    },
    "resource" (1..=2) => |bridge, _, args| {
        let type_name = bunraku_model::types::capitalize_type_name(&bridge.text(&args[0])?);
        let title = args.given(1).map(|title| bridge.text(title)).transpose()?;
        Ok(type_object(&Type::resource(type_name, title.map(Into::into))))
    },
}

bound! {
    static ITERABLE_FUNCTIONS;
    "on" (1..=3) => |bridge, _, args| {
        if args.given(1).is_some() {
            return Err(bridge.heap.unsupported("an iterator with a given type of elements"));
        }
        Ok(bridge.adopt(&args[0])?.iterate().map(|items| values::wrap(&items.into())).into())
    },
    "asserted_iterable" (2..=3) => |bridge, _, args| match bridge.adopt(&args[1])?.iterate() {
        Some(items) => Ok(values::wrap(&items.into())),
        None => Err(bridge.error(&ARGUMENT_ERROR, "the argument is not iterable")),
    },
}

fn items(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising<Iter> {
    let rest = bridge.vm().instance_variable(this, name!("rest"))?;
    Ok(bridge
        .payload::<Value>(rest.as_ref().unwrap_or(this))?
        .iterate()
        .unwrap_or_else(|| Iter::from_values(Vec::new())))
}

fn each(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let Some(block) = args.block else { return bridge.send(this, "to_enum", &[]) };
    for item in items(bridge, this)? {
        let item = bridge.to_ruby(&item)?;
        let mut vm = bridge.vm();
        match block.call1(&mut vm, &item) {
            // That is how `break()` in a lambda arrives.
            Err(error) if vm.is_error(&error, &STOP_ITERATION) => break,
            result => result?,
        };
    }
    Ok(this.clone())
}

bound! {
    static ITERATOR_METHODS;
    "each" (0) => each,
    "next" (0) => |bridge, this, _| {
        let mut rest = items(bridge, this)?;
        let item =
            rest.next().ok_or_else(|| bridge.error(&STOP_ITERATION, "iteration reached an end"))?;
        bridge.vm().set_instance_variable(this, name!("rest"), values::wrap(&rest.into()))?;
        bridge.to_ruby(&item)
    },
    "hash_style?" (0) => |bridge, this, _| Ok(items(bridge, this)?.is_over_entries().into()),
    "unbounded?" (0) => |_, _, _| Ok(false.into()),
    "size" (0) => |bridge, this, _| Ok(Ruby::Int(items(bridge, this)?.size_hint().0 as i64)),
}

bound! {
    static SERIALIZATION;
    "convert" (1..=2) => |bridge, _, args| {
        util::only_options(&mut bridge.vm(), &args, 1, &["rich_data", "message_prefix"])?;
        let value = bridge.adopt(&args[0])?;
        let data = bridge.or_raise(value.to_rich_data())?;
        if !util::is_on(&args, 1, "rich_data") && data != value {
            return Err(bridge.heap.unsupported("`ToDataConverter` without rich data"));
        }
        bridge.to_ruby(&data.apart())
    },
}

/// The file and line of a call.
/// The file and line of the innermost calls, as pairs.
fn calls(bridge: &mut Bridge<'_, '_>, most: usize) -> Raising<Vec<Ruby>> {
    let answer = bridge.ask(super::ScopeHandle::TOP, Question::Calls(most), &mut [])?;
    let pair = |call: &[Value]| Ruby::pair(call[0].as_str(), call[1].as_int());
    Ok(answer.items().chunks_exact(2).map(pair).collect())
}

bound! {
    static STACK_FUNCTIONS;
    "top_of_stack" (0) => |bridge, _, _| {
        Ok(calls(bridge, 1)?.pop().unwrap_or_else(|| Vec::<Ruby>::new().into()))
    },
    "stacktrace" (0) => |bridge, _, _| calls(bridge, usize::MAX).map(Ruby::from),
}
