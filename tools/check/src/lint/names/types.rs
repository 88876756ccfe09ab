//! Data types and values, read without running code.

use bunraku_model::types::{Define, Loader};
use bunraku_model::{Result, Source, Type, Value};
use bunraku_syntax::tree::{Expr, ExprKind, UnaryOp};
use bunraku_syntax::{parse, with_stack};

use super::Names;
use crate::index::{Index, Kind, Origin};

impl Names<'_> {
    /// Why a parameter of the type that `written` spells refuses a value, if it surely does.
    pub fn mismatch(&self, written: &str, value: &Value, name: &str) -> Option<String> {
        let known = self.knowledge.types.read().get(written).cloned();
        let ty = known.unwrap_or_else(|| {
            let aliases = Aliases(self.index);
            let resolver = self.knowledge.aliases.resolver(&aliases, self.index.dialect());
            let ty =
                Type::parse(written, &resolver).ok().filter(|it| it.find_unresolved().is_none());
            self.knowledge.types.write().insert(written.to_owned(), ty.clone());
            ty
        })?;
        let is_refused = !ty.takes_named_argument(value) && ty.try_is_instance(value).is_ok();
        is_refused.then(|| {
            ty.mismatch(value).to_diagnostic(format!("the parameter '{name}'")).message.clone()
        })
    }
}

struct Aliases<'a>(&'a Index);

impl Loader for Aliases<'_> {
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        let found = self.0.find(Kind::DataType, name).filter(|it| it.origin == Origin::Puppet);
        let Some(found) = found else { return Ok(None) };
        let source = Source::inline(&found.outline.source.text()[found.span.range()]);
        let parsed = parse(source.text(), self.0.dialect());
        match parsed.tree.body.statements.first().map(|statement| &statement.kind) {
            Some(ExprKind::TypeAlias(alias)) if parsed.errors.is_empty() => {
                define(alias, &source).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// The value of an expression that is made of nothing but literals.
pub fn literal_value(expr: &Expr) -> Option<Value> {
    with_stack(|| {
        Some(match &expr.kind {
            ExprKind::Undef => Value::Undef,
            ExprKind::Boolean(flag) => Value::Bool(*flag),
            ExprKind::Integer { value, .. } => Value::Int(*value),
            ExprKind::Float(number) => Value::Float(*number),
            ExprKind::String(text) | ExprKind::Name(text) => text.clone().into(),
            ExprKind::Unary(UnaryOp::Negate, number) => {
                literal_value(number)?.negate(&mut Err).ok()?
            }
            ExprKind::Array(items) => items.iter().map(literal_value).collect::<Option<_>>()?,
            ExprKind::Hash(entries) => (entries.iter())
                .map(|entry| Some((literal_value(&entry.key)?, literal_value(&entry.value)?)))
                .collect::<Option<_>>()?,
            _ => return None,
        })
    })
}
