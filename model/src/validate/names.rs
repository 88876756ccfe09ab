//! The forms of names, and how messages speak of expressions.

use std::borrow::Cow;

use bunraku_syntax::Feature;
use bunraku_syntax::tree::{ExprKind as K, *};

use super::checker::Checker;
use crate::{Source, Span, error};

impl Checker<'_> {
    #[inline]
    pub(super) fn variable(&mut self, expr: &Expr, name: &str) {
        if !is_variable_name(name) && self.has(Feature::StrictChecks) {
            let hint = match name.as_bytes() {
                [] => "a name must follow the `$` at once",
                [b'0'..=b'9', ..] => {
                    "a name that starts with a digit must be a plain number, as in `$1`"
                }
                _ if name.contains('-') => {
                    "a name cannot hold a hyphen; to subtract, write `$a - $b`"
                }
                _ => {
                    "a name starts with a small letter or `_`; in a string, write `\\$` for a \
                     dollar sign"
                }
            };
            self.refuse(
                expr,
                error!(BadName, "'${name}' is not a valid name for a variable").hint(hint),
            );
        }
    }

    pub(super) fn parameter_name(&mut self, name: &Word) {
        let text = name.text.as_str();
        let is_valid = match self.has(Feature::StrictChecks) {
            true => {
                text.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
                    && !text.contains(':')
            }
            false => {
                !self.has(Feature::Expressions) || !text.bytes().all(|byte| byte.is_ascii_digit())
            }
        };
        if !is_valid {
            let error = error!(BadName, "'${text}' is not a valid name for a parameter");
            self.report(
                name.span,
                error.hint("it starts with a small letter or `_`, and has no `::`"),
            );
        }
    }
}

/// Only the last part of a variable's name may start with `_`.
fn is_variable_name(name: &str) -> bool {
    let bytes = name.strip_prefix("::").unwrap_or(name).as_bytes();
    if let [first @ b'0'..=b'9', rest @ ..] = name.as_bytes() {
        return rest.iter().all(u8::is_ascii_digit) && (*first != b'0' || rest.is_empty());
    }
    let mut start = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'-' => return false,
            b':' if index >= start && !bytes[start].is_ascii_lowercase() => return false,
            b':' if index >= start => start = index + 2,
            _ => {}
        }
    }
    matches!(bytes.get(start), Some(b'a'..=b'z' | b'_'))
}

/// Whether `name` is words joined by `::`, each of which starts with a byte that `opens` accepts.
pub(super) fn is_qualified(name: &str, opens: fn(&u8) -> bool) -> bool {
    name.split("::").all(|part| part.as_bytes().first().is_some_and(opens) && !part.contains('-'))
}

/// The text to underline for `expr`: from its anchor, and on that line alone.
pub(super) fn place_of(expr: &Expr, source: &Source) -> Span {
    let text = &source.text()[Span::new(expr.anchor, expr.span.end.max(expr.anchor)).range()];
    let length = match &expr.kind {
        K::Binary(op, _) => op.as_str().len(),
        K::Assignment(op, _) => op.as_str().len(),
        K::Relationship(arrow, _) => arrow.as_str().len(),
        _ => text.lines().next().unwrap_or_default().len(),
    };
    Span::new(expr.anchor, expr.anchor + length as u32)
}

/// What `expr` is, with its article.
pub(super) fn describe(expr: &Expr) -> Cow<'static, str> {
    Cow::Borrowed(match &expr.kind {
        K::Name(name) | K::Reserved(name) => return format!("the word '{name}'").into(),
        K::TypeName(name) => return format!("the type {name}").into(),
        K::Variable(name) => return format!("the variable ${name}").into(),
        K::Unary(op, _) => return format!("the operator `{}`", op.as_str()).into(),
        K::Binary(op, _) => return format!("the operator `{}`", op.as_str()).into(),
        K::Undef => "`undef`",
        K::Default => "`default`",
        K::Boolean(_) => "a boolean",
        K::Integer { .. } | K::Float(_) => "a number",
        K::String(_) => "a string",
        K::Regex(_) => "a regular expression",
        K::Interpolated(_) => "a string with interpolation",
        K::Heredoc(_) => "a heredoc",
        K::Array(_) => "an array",
        K::Hash(_) => "a hash",
        K::Paren(_) => "an expression in parentheses",
        K::Assignment(..) => "an assignment",
        K::Relationship(..) => "a relationship",
        K::Access(access) if matches!(access.target.kind, K::TypeName(_)) => "a reference",
        K::Access(_) => "an element",
        K::Call(_) | K::MethodCall(_) => "a call",
        K::If(_) => "an `if`",
        K::Unless(_) => "an `unless`",
        K::Case(_) => "a `case`",
        K::Selector(_) => "a selector",
        K::Resource(_) => "a resource",
        K::ResourceDefaults(_) => "a resource default",
        K::ResourceOverride(_) => "an override",
        K::Collector(_) => "a collector",
        K::Class(_) => "a class",
        K::Define(_) => "a defined type",
        K::Function(_) => "a function",
        K::Plan(_) => "a plan",
        K::Apply(_) => "an `apply`",
        K::Node(_) => "a node definition",
        K::TypeAlias(_) | K::TypeDefinition(_) => "a type alias",
        K::TypeMapping(_) => "a type mapping",
        K::RenderText(_) | K::Render(_) => "template text",
        K::Block(_) => "a block",
        K::Import(_) => "an `import`",
        K::Application(_) => "an application",
        K::Site(_) => "a site",
        K::CapabilityMapping(_) => "a capability mapping",
    })
}
