//! Just enough of an evaluator to write the tests of values and types in Puppet's own syntax.

use std::sync::Arc;

use bunraku_syntax::tree::{BinaryOp, Expr, ExprKind, UnaryOp};

use crate::types::{Define, Loader, Resolver, TypeTable, capitalize_type_name};
use crate::value::{Iter, Timestamp};
use crate::{Dialect, Result, Source, Type, Value, bail};

/// The value of the last statement of `code`. The others may define types.
pub fn evaluate(code: &str) -> Result<Value> {
    let parsed = bunraku_syntax::parse(code, Dialect::V8);
    let statements = &parsed.tree.body.statements;
    let (Some(last), []) = (statements.last(), &parsed.errors[..]) else {
        bail!(Syntax, "cannot parse {code}")
    };
    let table = TypeTable::default();
    let definitions = Definitions { statements, source: Source::inline(code) };
    Calculator(&table.resolver(&definitions, Dialect::V8)).value(last)
}

struct Definitions<'a> {
    statements: &'a [Expr],
    source: Arc<Source>,
}

impl Loader for Definitions<'_> {
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        let mut aliases = self.statements.iter().filter_map(|statement| match &statement.kind {
            ExprKind::TypeAlias(alias) if alias.name.text.eq_ignore_ascii_case(name) => Some(alias),
            _ => None,
        });
        let resource_type = matches!(name, "file" | "notify")
            .then(|| Type::resource(capitalize_type_name(name), None));
        Ok(aliases.next().map(|alias| define(alias, &self.source)).transpose()?.or(resource_type))
    }
}

struct Calculator<'a>(&'a dyn Resolver);

impl Calculator<'_> {
    fn values<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Value>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn value(&self, expr: &Expr) -> Result<Value> {
        Ok(match &expr.kind {
            ExprKind::Undef => Value::Undef,
            ExprKind::Default => Value::Default,
            ExprKind::Boolean(flag) => (*flag).into(),
            ExprKind::Integer { value, .. } => (*value).into(),
            ExprKind::Float(number) => (*number).into(),
            ExprKind::String(text) | ExprKind::Name(text) => text.clone().into(),
            ExprKind::Regex(source) => bunraku_primitives::regex::Regex::new(source)?.into(),
            ExprKind::TypeName(name) => self.0.find(name)?.into(),
            ExprKind::Array(items) => self.values(items)?.into(),
            ExprKind::Hash(entries) => entries
                .iter()
                .map(|it| Ok((self.value(&it.key)?, self.value(&it.value)?)))
                .collect::<Result<_>>()?,
            ExprKind::Paren(inner) => self.value(inner)?,
            ExprKind::Unary(UnaryOp::Negate, inner) => self.value(inner)?.negate(&mut Err)?,
            ExprKind::Binary(operator, it) => {
                operate(self.value(&it.left)?, *operator, &self.value(&it.right)?)?
            }
            ExprKind::Access(it) => {
                self.value(&it.target)?.index(&self.values(&it.keys)?, &mut Err)?
            }
            ExprKind::Selector(selector) => {
                let subject = self.value(&selector.subject)?;
                for entry in &selector.entries {
                    if subject.matches(&self.value(&entry.key)?, &mut None)? {
                        return self.value(&entry.value);
                    }
                }
                Value::Undef
            }
            ExprKind::Call(call) => match &call.callee.kind {
                ExprKind::Name(name) => self.call(name, &self.values(&call.arguments)?)?,
                _ => self.call(
                    "new",
                    &self.values([&call.callee].into_iter().chain(&call.arguments))?,
                )?,
            },
            ExprKind::MethodCall(call) => {
                let arguments = self.values([&call.receiver].into_iter().chain(&call.arguments))?;
                let member = arguments[0].call_member(&call.name.text, &arguments[1..]);
                member.unwrap_or_else(|| self.call(&call.name.text, &arguments))?
            }
            other => bail!(Unsupported, "{other:?}"),
        })
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        let text = |index: usize| arguments.get(index).and_then(Value::as_str);
        let clock = || Ok(Timestamp::from_nanos(0).unwrap());
        Ok(match (name, arguments, text(1)) {
            ("new", [Value::Type(ty), rest @ ..], _) => ty.construct(rest, self.0, &clock)?,
            ("type", [value], _) => Type::detailed(value).into(),
            ("type", [value, _], Some("reduced")) => Type::of(value).into(),
            ("type", [value, _], Some("generalized")) => Type::of(value).generalize().into(),
            ("strftime", [Value::Timespan(span), _], Some(format)) => span.format(format)?.into(),
            ("strftime", [Value::Timestamp(time), ..], Some(format)) => {
                time.format(format, text(2))?.into()
            }
            ("assert_type", [Value::Type(ty), value], _) => {
                ty.check(value, "the value").map(|()| value.clone())?
            }
            ("reverse_each", [value], _) => value.iterate().map(Iter::reversed).into(),
            ("step", [value, Value::Int(step)], _) => {
                value.iterate().map(|it| it.stepped(*step as u64)).into()
            }
            ("rich_data", [value], _) => value.to_rich_data()?,
            _ => bail!(UnknownFunction, "{name}"),
        })
    }
}

fn operate(left: Value, operator: BinaryOp, right: &Value) -> Result<Value> {
    use BinaryOp::*;
    Ok(match operator {
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
            left.compare(operator, right)?
        }
        Match => left.is_match(right, &mut None)?.into(),
        In => right.contains(&left, &mut None)?.into(),
        _ => left.arithmetic(operator, right, &mut Err)?,
    })
}
