//! Functions that check, infer and convert data types.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use bunraku_model::Dialect::{self, V4_5, V7};
use bunraku_model::diagnostic::Raised;
use bunraku_model::semantics::DataTypes;
use bunraku_model::types::wording;
use bunraku_model::types::{Kind as TypeKind, Resolver};
use bunraku_model::value::Timestamp;
use bunraku_model::{Result, Type, Value, bail, error};

use crate::builtin::{Builtin, Call, function, many, one, optional, takes};
use crate::kind::{ANY, Argument, HASH, Kind, TYPE, is_string, kind};
use crate::{Context, Flow};

const TYPE_OR_TEXT: Kind =
    kind("Variant[Type, String]", |value| value.as_type().is_some() || is_string(value));
const INFERENCE: Kind = kind("Enum[detailed, reduced, generalized]", |value| {
    matches!(value.as_str(), Some("detailed" | "reduced" | "generalized"))
});
const CLEAR: Kind = kind("Enum[clear]", |value| value.as_str() == Some("clear"));

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "annotate",
        "Gets, sets or clears a value's annotation of a type. With `Pcore` as the type, sets \
         several.",
        &[
            takes(&[one(TYPE, "type"), one(ANY, "value")], annotate).optional_lambda(&[&[]]),
            takes(&[one(TYPE, "type"), one(ANY, "value"), one(HASH, "attributes")], annotate),
            takes(&[one(TYPE, "type"), one(ANY, "value"), one(CLEAR, "clear")], annotate),
        ],
    )
    .since(V7),
    function(
        "assert_type",
        "The value if it has the type. Otherwise fails, or gives the lambda's result.",
        &[takes(&[one(TYPE_OR_TEXT, "type"), one(ANY, "value")], assert_type)
            .optional_lambda(&[&["expected", "actual"]])],
    )
    .since(V4_5),
    function(
        "convert_to",
        "The same as `new`, with the value before the type.",
        &[takes(&[one(ANY, "value"), one(TYPE, "type"), many(ANY, "arguments")], |call| {
            call.args.swap(0, 1);
            let converted = instantiate(call)?;
            call.run(&mut [converted])
        })
        .optional_lambda(&[&["result"]])],
    )
    .since(V7),
    function(
        "new",
        "Makes a value of a type, or gives the lambda's result for it. `Integer('7')` is short \
         for this.",
        &[takes(&[one(TYPE, "type"), many(ANY, "arguments")], new).optional_lambda(&[])],
    )
    .since(V4_5),
    function(
        "type",
        "The type of a value, in full detail unless asked otherwise.",
        &[takes(&[one(ANY, "value"), optional(INFERENCE, "inference")], infer)],
    )
    .since(V4_5),
    function(
        "unwrap",
        "The content of a `Sensitive` value, or any other value as it is, or the lambda's result \
         for that.",
        &[takes(&[one(ANY, "value")], |call| match call.take(0) {
            Value::Sensitive(secret) => {
                call.cx.state().note_unwrapped(&secret);
                call.run(&mut [Value::clone(&secret)])
            }
            plain => call.run(&mut [plain]),
        })
        .optional_lambda(&[])],
    )
    .since(V7),
];

/// The type in the first argument.
fn subject(call: &mut Call<'_>) -> Flow<Type> {
    match call.take(0) {
        Value::Type(ty) => Ok(ty),
        text => call.cx.parse_type(text.text()?),
    }
}

fn assert_type(call: &mut Call<'_>) -> Flow {
    let (expected, value) = (subject(call)?, call.take(1));
    if call.block.is_none() {
        expected.check(&value, "the value given to assert_type()").map_err(|error| {
            let words = wording::mismatch("assert_type():", &expected, &Type::detailed(&value));
            error.in_puppet(Raised::Assertion, words)
        })?;
    } else if !expected.try_is_instance(&value)? {
        return call.run(&mut [expected.into(), Type::detailed(&value).into()]);
    }
    Ok(value)
}

fn infer(call: &mut Call<'_>) -> Flow {
    let value = &call.args[0];
    let is_own = call.cx.semantics().data_types == DataTypes::Basic
        && matches!(value, Value::Array(_) | Value::Hash(_) | Value::Type(_));
    Ok(Value::from(match call.args.get(1).and_then(Value::as_str) {
        Some(how @ ("reduced" | "generalized")) if is_own => {
            let kind = value.type_name();
            bunraku_model::bail!(
                Unsupported,
                "dialect 4.5 infers the {how} type of this {kind} by rules of its own"
            )
        }
        Some("reduced") => Type::of(value),
        Some("generalized") => Type::of(value).generalize(),
        _ => Type::detailed(value),
    }))
}

fn instantiate(call: &mut Call<'_>) -> Flow {
    let ty = subject(call)?;
    let made = construct(call.cx, &ty, &call.args[1..])?;
    if let Value::Sensitive(secret) = &made {
        call.cx.state().note_unwrapped(secret);
    }
    call.cx.initialize(made)
}

/// The context as the type system's source of names.
struct Names<'a>(RefCell<&'a mut dyn Context>);

impl Resolver for Names<'_> {
    fn dialect(&self) -> Dialect {
        self.0.borrow().dialect()
    }

    fn resolve(&self, name: &str) -> Result<Option<Type>> {
        let found = self.0.borrow_mut().parse_type(name)?;
        Ok(Some(found).filter(|found| !matches!(found.kind(), TypeKind::Unresolved(_))))
    }
}

pub(super) fn construct(cx: &mut dyn Context, ty: &Type, arguments: &[Value]) -> Flow {
    let names = Names(RefCell::new(cx));
    Ok(ty.construct(arguments, &names, &|| now(*names.0.borrow_mut()))?)
}

pub(super) fn now(cx: &mut dyn Context) -> Result<Timestamp> {
    let elapsed = cx.now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Timestamp::from_nanos(elapsed.as_nanos() as i128)
        .ok_or_else(|| error!(BadArgument, "the clock is out of range"))
}

fn new(call: &mut Call<'_>) -> Flow {
    // A value that has the type already is returned without a call of the lambda.
    if let [Value::Type(ty), value] = &call.args[..]
        && call.block.is_some()
        && !matches!(ty.kind(), TypeKind::Init(..))
        && ty.try_is_instance(value)?
    {
        return Ok(call.take(1));
    }
    let made = instantiate(call)?;
    call.run(&mut [made])
}

fn annotate(call: &mut Call<'_>) -> Flow {
    let (ty, value, given) = (subject(call)?, call.take(1), call.take(2));
    if let Some(several) = given.as_hash().filter(|_| ty == Type::PCORE) {
        for (ty, attributes) in several {
            let Value::Type(ty) = ty else {
                bail!(
                    TypeMismatch,
                    "the keys of the annotations must be types, not {}",
                    ty.type_name()
                );
            };
            annotation(call, ty, &value, |_| Ok(attributes.clone()))?;
        }
        return Ok(value);
    }
    if given.is_undef() {
        return annotation(call, &ty, &value, |call| call.run(&mut []));
    }
    if declared(&ty, &value).is_some() {
        bail!(
            BadArgument,
            "the {ty} annotation is part of the declaration of {value}, and cannot change"
        );
    }
    let annotations = &mut call.cx.state().annotations;
    let old = annotations.iter().position(|(known, of, _)| *known == ty && is_same(of, &value));
    let old = old.map(|index| annotations.swap_remove(index).2);
    match given {
        Value::Hash(_) => annotation(call, &ty, &value, |_| Ok(given)),
        _ => Ok(old.into()),
    }
}

/// The attributes of an annotation that the declaration of a type gives.
fn declared(ty: &Type, value: &Value) -> Option<Value> {
    value.as_type()?.as_object_type()?.annotations()?.get(&Value::from(ty.clone())).cloned()
}

/// Whether two values are one object, which is what an annotation belongs to.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => Arc::ptr_eq(a, b),
        (Value::Array(_) | Value::Hash(_), _) => a.address() == b.address(),
        _ => a == b,
    }
}

/// The annotation that a value has, or else one made from the attributes that `fallback` gives.
fn annotation(
    call: &mut Call<'_>,
    ty: &Type,
    value: &Value,
    fallback: impl FnOnce(&mut Call<'_>) -> Flow,
) -> Flow {
    if !call.cx.parse_type("Annotation")?.is_assignable_from(ty) {
        bail!(TypeMismatch, "annotate() needs a type that extends Annotation, not {ty}");
    }
    let mut annotations = call.cx.state().annotations.iter();
    if let Some((.., found)) = annotations.find(|(known, of, _)| known == ty && is_same(of, value))
    {
        return Ok(found.clone());
    }
    let attributes = declared(ty, value).map_or_else(|| fallback(call), Ok)?;
    if attributes.is_undef() {
        return Ok(attributes);
    }
    let made = construct(call.cx, ty, &[attributes])?;
    call.cx.state().annotations.push((ty.clone(), value.clone(), made.clone()));
    Ok(made)
}
