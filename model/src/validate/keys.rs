//! Checks that need the value of a literal: repeated keys, and the types of a class's parameters.

use bunraku_primitives::with_stack;
use bunraku_syntax::Feature;
use bunraku_syntax::tree::{ExprKind as K, *};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, StrExt};

use super::checker::Checker;
use crate::{Diagnostic, DiagnosticCode, Level, Span, warning};

/// A value that is known without evaluation.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Literal {
    Undef,
    Default,
    Boolean(bool),
    Integer(i64),
    Float(u64),
    String(SmolStr),
    Regex(SmolStr),
    Array(Vec<Literal>),
    Hash(Vec<(Literal, Literal)>),
}

impl Checker<'_> {
    pub(super) fn unique_keys(&mut self, entries: &[Entry]) {
        if entries.len() < 2 || !self.has(Feature::StrictChecks) {
            return;
        }
        let mut seen = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
        for Entry { key, arrow, .. } in entries {
            let Some(first) = self.literal(key).and_then(|value| seen.insert(value, key.span))
            else {
                continue;
            };
            let text = self.source.text();
            let level = if self.has(Feature::StrictKeys) { Level::Error } else { Level::Warning };
            let message = format!("the key {} stands twice in this hash", &text[key.span.range()]);
            let mut diagnostic = Diagnostic::new(level, DiagnosticCode::DuplicateKey, message)
                .label(self.source.place(first), "first here");
            if matches!(key.kind, K::Access(_)) {
                diagnostic = diagnostic.hint(
                    "Puppet 8 compares only what is between the brackets: put a key in parentheses",
                );
            }
            let on_one_line = !text[key.span.start as usize..*arrow as usize].contains('\n');
            self.report(
                if on_one_line { key.span } else { Span::new(*arrow, arrow + 2) },
                diagnostic,
            );
        }
    }

    pub(super) fn literal_types(&mut self, parameters: &[Parameter]) {
        for Parameter { data_type, name, .. } in parameters {
            if self.has(Feature::StrictKeys)
                && data_type.as_ref().is_some_and(|it| !is_literal_type(it))
            {
                let message = warning!(
                    Deprecated,
                    "the type of ${} is computed, which Puppet deprecates for a class",
                    name.text
                );
                self.report(name.span, message);
            }
        }
    }

    fn literal(&self, expr: &Expr) -> Option<Literal> {
        let all = |exprs: &[Expr]| {
            with_stack(|| exprs.iter().map(|it| self.literal(it)).collect::<Option<_>>())
        };
        Some(match &expr.kind {
            K::String(text) | K::Name(text) => Literal::String(text.clone()),
            K::Integer { value, .. } => Literal::Integer(*value),
            K::Float(value) => Literal::Float(value.to_bits()),
            K::Boolean(value) => Literal::Boolean(*value),
            K::Undef => Literal::Undef,
            K::Default => Literal::Default,
            K::Regex(pattern) => Literal::Regex(pattern.clone()),
            K::Array(elements) => Literal::Array(all(elements)?),
            K::Hash(entries) => {
                let pair = |it: &Entry| {
                    with_stack(|| Some((self.literal(&it.key)?, self.literal(&it.value)?)))
                };
                let mut pairs = entries.iter().map(pair).collect::<Option<Vec<_>>>()?;
                pairs.sort();
                Literal::Hash(pairs)
            }
            _ if !self.has(Feature::StrictKeys) => return None,
            K::TypeName(name) => Literal::String(name.to_ascii_lowercase_smolstr()),
            K::Access(access) if !has_one_array(access) => Literal::Array(all(&access.keys)?),
            K::Unary(UnaryOp::Negate, operand) => match operand.kind {
                K::Integer { value, .. } => Literal::Integer(-value),
                K::Float(value) => Literal::Float((-value).to_bits()),
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn has_one_array(access: &Access) -> bool {
    matches!(&access.keys[..], [Expr { kind: K::Array(_), .. }])
}

/// Whether [`Checker::literal`] has a value for a type. This is asked too often to build that
/// value.
fn is_literal_type(expr: &Expr) -> bool {
    with_stack(|| match &expr.kind {
        K::Variable(_) => false,
        K::Access(access) => !has_one_array(access) && access.keys.iter().all(is_literal_type),
        K::Array(elements) => elements.iter().all(is_literal_type),
        K::Hash(entries) => {
            entries.iter().all(|it| is_literal_type(&it.key) && is_literal_type(&it.value))
        }
        K::Unary(UnaryOp::Negate, operand) => is_literal_type(operand),
        other => other.is_leaf(),
    })
}
