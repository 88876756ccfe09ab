//! Type expressions, and references to resources and classes.

use std::borrow::Cow;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{ConstantType, DefinitionKind, Expr, ExprKind};
use bunraku_model::types::{Kind, capitalize_type_name};
use bunraku_model::value::flatten;
use bunraku_model::{Name, Type, Value, bail, error, name};

use super::Evaluator;
use crate::environment::Function;

impl<'e> Evaluator<'e> {
    /// The type that a name means.
    pub(super) fn named_type(&mut self, written: Name) -> Flow<Type> {
        let uses = self.definitions.types.own_uses();
        let mut found = self.definitions.types.resolve(|types| types.find(&written));
        if self.definitions.types.own_uses() != uses {
            // Puppet first looks for a defined type, and what that loads may fill the gaps.
            self.find_definition(DefinitionKind::Define, canonical_name(&written))?;
            found = self.definitions.types.resolve(|types| types.find(&written));
        }
        found?.ok_or_else(|| self.definitions.unknown_data_type(written).into())
    }

    /// The type that `text` spells.
    pub(super) fn parse_type(&mut self, text: &str) -> Flow<Type> {
        Ok(self.definitions.types.resolve(|types| Type::parse(text, types))?)
    }

    #[inline]
    pub(super) fn constant_type(&mut self, constant: &'e ConstantType) -> Flow<&'e Value> {
        if let Some(known) = self.definitions.types.shared(constant) {
            return Ok(known);
        }
        self.evaluate_constant_type(constant)
    }

    #[cold]
    fn evaluate_constant_type(&mut self, constant: &'e ConstantType) -> Flow<&'e Value> {
        if let Some(known) = self.definitions.types.own(constant) {
            return Ok(known);
        }
        let uses = self.definitions.types.own_uses();
        let (value, trace) = bunraku_reads::traced(|| self.eval(&constant.expr));
        let value = value?;
        if self.definitions.types.own_uses() == uses {
            return Ok(&constant.value.get_or_init(|| (value, self.env.ledger.keep(&trace))).0);
        }
        let value = self.scratch.types.push_get(Box::new(value));
        self.definitions.types.keep_own(constant, value);
        Ok(value)
    }

    /// The type that a parameter or a result is declared to have.
    #[inline]
    pub(super) fn declared_type(&mut self, expr: &'e Expr) -> Flow<Cow<'e, Type>> {
        let value = match &expr.kind {
            ExprKind::ConstantType(constant) => Cow::Borrowed(self.constant_type(constant)?),
            _ => Cow::Owned(self.eval(expr)?),
        };
        match value {
            Cow::Borrowed(Value::Type(ty)) => Ok(Cow::Borrowed(ty)),
            Cow::Owned(Value::Type(ty)) => Ok(Cow::Owned(ty)),
            other => Err(self.frames.locate(
                error!(TypeMismatch, "{} is not a type", other.describe()).into(),
                expr.span,
            )),
        }
    }

    /// Whether `value` is `Deferred`, and its function may give an instance of `expected`.
    pub(super) fn may_resolve_to(&mut self, value: &Value, expected: &Type) -> Flow<bool> {
        let Some(deferred) = value.as_object().filter(|object| *object.ty() == Type::DEFERRED)
        else {
            return Ok(false);
        };
        let name = canonical_name(deferred.get("name").and_then(Value::as_str).unwrap_or_default());
        let arguments = deferred.get("arguments").and_then(Value::as_array).unwrap_or_default();
        let returned = match self.find_function(name)? {
            None => bail!(
                UnknownDeferred,
                "the deferred function '{name}' does not exist, so its result cannot be checked"
            ),
            Some(Function::Puppet(function)) => self.result_type(function, arguments)?,
            Some(Function::Ruby(function)) => self.ruby_api().return_type(function, arguments)?,
            Some(Function::Builtin(builtin)) => builtin.result_type(self, arguments)?,
            Some(Function::Custom(_)) => None,
        };
        Ok(returned.is_none_or(|returned| {
            expected.generalize().is_assignable_from(&returned.generalize())
        }))
    }

    /// `File['a', 'b']`, `Class['a']`, `Resource[file, 'a']` and `File['a']['mode']`.
    /// Gives `None` for any other type.
    #[inline]
    pub(super) fn access_reference(&mut self, ty: &Type, keys: &[Value]) -> Flow<Option<Value>> {
        let (type_name, declared, keys) = match (ty.kind(), keys) {
            (
                Kind::Resource { type_name: Some(type_name), title: None },
                [Value::String(title)],
            ) => {
                return Ok(Some(Value::Type(Type::resource(*type_name, Some(title.clone())))));
            }
            (Kind::Resource { type_name: Some(type_name), title }, _) => {
                (*type_name, title.as_deref(), keys)
            }
            (Kind::Resource { .. }, [first, rest @ ..]) => match first {
                Value::Type(inner) if inner.as_resource().is_some() && rest.is_empty() => {
                    return Ok(Some(first.clone()));
                }
                _ if rest.is_empty() => {
                    return Ok(Some(Value::Type(Type::resource(resource_type_name(first)?, None))));
                }
                _ => (resource_type_name(first)?, None, rest),
            },
            (Kind::Class(class), _) => (name!("Class"), class.map(Name::as_str), keys),
            _ => return Ok(None),
        };
        let is_list = keys.len() > 1 || keys.first().is_some_and(|key| key.as_array().is_some());
        let keys = flatten(keys);
        let mut results = smallvec::SmallVec::<[Value; 1]>::new();
        for key in keys.iter().filter(|key| !key.is_undef()) {
            results.push(match (declared, key) {
                (Some(title), _) => match self.find_resource(type_name, title)? {
                    Some(id) => self.read_attribute(id, key)?,
                    None => bail!(
                        UnknownResource,
                        "{ty} has not been declared, so it has no attributes yet"
                    ),
                },
                (None, Value::String(class)) if matches!(ty.kind(), Kind::Class(_)) => {
                    Value::Type(class_reference(class)?)
                }
                (None, Value::String(title)) => {
                    Value::Type(Type::resource(type_name, Some(title.clone())))
                }
                (None, other) => bail!(
                    BadTitle,
                    "the title in a reference must be a string, not {}",
                    other.describe()
                ),
            });
        }
        Ok(Some(if is_list {
            Value::from(results.into_vec())
        } else {
            results.pop().unwrap_or_default()
        }))
    }
}

fn resource_type_name(value: &Value) -> Flow<Name> {
    match value {
        Value::Type(ty) if let Some((type_name, _)) = ty.as_resource() => Ok(type_name),
        Value::String(name) if is_qualified_name(name.strip_prefix("::").unwrap_or(name)) => {
            Ok(capitalize_type_name(name))
        }
        other => {
            bail!(IllegalExpression, "{} is not the name of a resource type", other.describe())
        }
    }
}

fn class_reference(written: &str) -> Flow<Type> {
    let name = canonical_name(written);
    if !is_qualified_name(&name) {
        bail!(IllegalExpression, "'{written}' is not the name of a class");
    }
    Ok(Type::class(name))
}

fn is_qualified_name(name: &str) -> bool {
    let mut bytes = name.bytes();
    let mut starts_segment = true;
    while let Some(byte) = bytes.next() {
        let is_allowed = match byte {
            b':' => !starts_segment && bytes.next() == Some(b':'),
            b'0'..=b'9' | b'_' => !starts_segment,
            _ => byte.is_ascii_alphabetic(),
        };
        if !is_allowed {
            return false;
        }
        starts_segment = byte == b':';
    }
    !starts_segment
}
