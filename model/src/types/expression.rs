//! Reading types from source text, without an evaluator.

use std::sync::Arc;

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::with_stack;
use bunraku_syntax::tree::{Access, Entry, Expr, ExprKind, UnaryOp};

use super::{Alias, Kind, Type};
use crate::value::{Map, parse_number};
use crate::{Dialect, Result, Source, Value, error};

/// Knows the types that are not built in.
pub trait Resolver {
    /// The dialect, which decides what is built in.
    fn dialect(&self) -> Dialect;

    /// The alias, `Object` type or resource type of this name. It comes as it was written, without
    /// a leading `::`.
    fn resolve(&self, name: &str) -> Result<Option<Type>>;

    /// The built-in or resolved type of this name.
    fn find(&self, name: &str) -> Result<Option<Type>> {
        let name = name.strip_prefix("::").unwrap_or(name);
        Type::builtin(name, self.dialect()).map_or_else(|| self.resolve(name), |ty| Ok(Some(ty)))
    }
}

/// A resolver that knows only the built-in types of today's language.
#[derive(Clone, Copy, Debug)]
pub struct Builtins;

impl Resolver for Builtins {
    fn dialect(&self) -> Dialect {
        Dialect::default()
    }

    fn resolve(&self, _: &str) -> Result<Option<Type>> {
        Ok(None)
    }
}

/// The type that a literal spells with built-in types, parsed when it is first needed.
macro_rules! known {
    ($text:expr) => {{
        static TYPE: std::sync::OnceLock<$crate::Type> = std::sync::OnceLock::new();
        TYPE.get_or_init(|| $crate::Type::of_literal($text))
    }};
}
pub(super) use known;

impl Type {
    /// Reads a type such as `Array[String[1]]`. A name that nothing has gives [`Kind::Unresolved`].
    pub fn parse(text: &str, resolver: &dyn Resolver) -> Result<Type> {
        if let Some(builtin) =
            Type::builtin(text, resolver.dialect()).filter(|_| super::is_type_name(text))
        {
            return Ok(builtin);
        }
        read_text(text, resolver, |reader, expr| reader.ty(expr))
    }

    /// Reads a type that is written in this crate.
    pub(super) fn of_literal(text: &str) -> Type {
        Type::parse(text, &Builtins).expect("the types that this crate spells out are valid")
    }

    /// The name in this type that nothing has, if there is one.
    pub fn find_unresolved(&self) -> Option<&str> {
        self.reachable().find_map(|ty| match ty.kind() {
            Kind::Unresolved(name) => name.split('[').next(),
            _ => None,
        })
    }
}

/// Parses `text`, which must be one expression, and hands that to `read`.
pub(super) fn read_text<T>(
    text: &str,
    resolver: &dyn Resolver,
    read: impl FnOnce(Reader, &Expr) -> Result<T>,
) -> Result<T> {
    let parsed = bunraku_syntax::parse(text, Dialect::default());
    match &parsed.tree.body.statements[..] {
        [expr] if parsed.errors.is_empty() => {
            read(Reader { source: &Source::inline(text), resolver }, expr)
        }
        _ => Err(error!(BadType, "'{text}' is not a data type")),
    }
}

/// `Integer[from, to]` with ends that are no integers, which Puppet keeps as they were written.
fn loose_integer(ends: [&Value; 2]) -> Result<Type> {
    let whole = |end: &Value, round: fn(f64) -> f64| match end {
        Value::Float(number) => Value::from(round(*number) as i128),
        other => other.clone(),
    };
    let within = [whole(ends[0], f64::ceil), whole(ends[1], f64::floor)];
    let target = Type::INTEGER.parameterize(&within).map_err(|mut error| {
        error.code = crate::DiagnosticCode::Unsupported;
        error
    })?;
    let text = match ends {
        [from, Value::Default] => format!("Integer[{from}]"),
        [from, to] => format!("Integer[{from}, {to}]"),
    };
    Ok(Kind::Alias(Alias::spelling(text, target)).into())
}

/// Evaluates the literals that types are written with.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub resolver: &'a dyn Resolver,
}

impl Reader<'_> {
    pub fn ty(&self, expr: &Expr) -> Result<Type> {
        match self.value(expr)? {
            Value::Type(ty) => Ok(ty),
            other => {
                Err(self.blame(expr, error!(BadType, "{} is not a data type", other.describe())))
            }
        }
    }

    pub fn value(&self, expr: &Expr) -> Result<Value> {
        with_stack(|| {
            Ok(match &expr.kind {
                ExprKind::Undef => Value::Undef,
                ExprKind::Default => Value::Default,
                ExprKind::Boolean(flag) => Value::Bool(*flag),
                ExprKind::Integer { value, .. } => Value::Int(*value),
                ExprKind::Float(number) => Value::Float(*number),
                ExprKind::String(text) | ExprKind::Name(text) => text.clone().into(),
                // The lexer has checked the pattern, and many are never used.
                ExprKind::Regex(source) => Regex::lazy(source.clone(), Flags::NONE).into(),
                ExprKind::Heredoc(heredoc) => self.value(&heredoc.text)?,
                ExprKind::Unary(UnaryOp::Negate, number) => self.value(number)?.negate(&mut Err)?,
                ExprKind::Array(items) => self.values(items)?.into(),
                ExprKind::Hash(entries) => self.hash(entries)?.into(),
                ExprKind::TypeName(name) => self
                    .resolver
                    .find(name)?
                    .unwrap_or_else(|| Kind::Unresolved(name.clone()).into())
                    .into(),
                ExprKind::Access(access) if let ExprKind::TypeName(name) = &access.target.kind => {
                    self.access(expr, name, access)?.into()
                }
                _ => {
                    let fault =
                        error!(BadType, "'{}' cannot be part of a data type here", self.text(expr));
                    return Err(self.blame(expr, fault).hint("only literals and other types can"));
                }
            })
        })
    }

    pub fn hash(&self, entries: &[Entry]) -> Result<Map> {
        entries
            .iter()
            .map(|entry| Ok((self.value(&entry.key)?, self.value(&entry.value)?)))
            .collect()
    }

    fn values(&self, exprs: &[Expr]) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn access(&self, expr: &Expr, name: &str, access: &Access) -> Result<Type> {
        let mut arguments = self.values(&access.keys)?;
        let Some(base) = self.resolver.find(name)? else {
            return Ok(Kind::Unresolved(self.text(expr).into()).into());
        };
        let is_size = |value: &Value| matches!(value, Value::Int(_) | Value::Default);
        let has_array = arguments.iter().any(|argument| argument.as_array().is_some());
        // Outside the evaluator, Puppet reads some brackets in another way.
        let ty = match base.kind() {
            Kind::Array(..) | Kind::Hash(..) if arguments.len() == 2 && is_size(&arguments[0]) => {
                arguments.splice(0..0, base.parts().map(|_| Type::DEFAULT.into()));
                base.parameterize(&arguments)
            }
            Kind::Integer(_)
                if let [from, to] = &arguments[..]
                    && !(is_size(from) && is_size(to)) =>
            {
                loose_integer([from, to])
            }
            Kind::Float(..) if arguments.len() == 2 && !has_array => {
                let number = |end: &Value| end.as_str().and_then(parse_number)?.to_f64();
                let ends =
                    arguments.iter().map(|end| number(end).map_or(end.clone(), Value::Float));
                base.parameterize(&ends.collect::<Vec<_>>())
            }
            Kind::Tuple(..) => base.lenient_tuple(&arguments),
            Kind::Callable { .. } | Kind::Init(..) | Kind::Object(_) => {
                base.parameterize(&arguments)
            }
            _ if has_array => {
                Err(error!(BadType, "here the parameters of {name} cannot come in an array"))
            }
            _ => base.parameterize(&arguments),
        };
        ty.map_err(|fault| self.blame(expr, fault))
    }

    fn text(&self, expr: &Expr) -> &str {
        self.source.text().get(expr.span.range()).unwrap_or_default()
    }

    /// Points at `expr` with a label. The place is left to the code that uses the type, as in
    /// Puppet.
    pub fn blame(&self, expr: &Expr, fault: crate::Diagnostic) -> crate::Diagnostic {
        match self.source.path() {
            Some(_) => fault.label(self.source.place(expr.span), "in this type"),
            None => fault,
        }
    }
}
