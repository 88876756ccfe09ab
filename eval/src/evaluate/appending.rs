//! Lambdas that only add text to their first argument, as in `|$memo, $x| { "${memo}${x}" }`.
//!
//! `reduce` gives such a lambda an empty string, and keeps the long one to itself. Otherwise each
//! step would copy all that the steps before it have built.

use bunraku_model::program::{Code, Expr, ExprKind, Target};
use bunraku_model::{Dialect, Name, Type};
use bunraku_primitives::with_stack;

/// The built-in functions that see nothing of their caller but their arguments.
const BLIND: &str = "abs camelcase capitalize chomp dig downcase empty flatten fqdn_rand get join \
    keys length lstrip max md5 min new regsubst rstrip sha1 sha256 shellquote size sort split \
    sprintf strip unique upcase values";

/// Whether the result is always the first parameter and then some text that does not depend on it.
pub(super) fn only_appends(code: &Code, dialect: Dialect) -> bool {
    let Some(first) = code.parameters.first() else { return false };
    let is_any_string = |declared: &Expr| match &declared.kind {
        ExprKind::ConstantType(constant) => {
            constant.value.get().is_some_and(|(value, _)| value.as_type() == Some(&Type::STRING))
        }
        _ => false,
    };
    !first.captures_rest
        && code.parameters.iter().all(|parameter| parameter.default.is_none())
        && code.parameters[1..]
            .iter()
            .filter_map(|other| other.data_type.as_ref())
            .all(|declared| matches!(declared.kind, ExprKind::ConstantType(_)))
        && first.data_type.iter().chain(&code.return_type).all(is_any_string)
        && Memo { name: first.name, dialect }.starts(&code.body)
}

struct Memo {
    name: Name,
    dialect: Dialect,
}

impl Memo {
    /// Whether the value of `expr` starts with the memo, which it reads nowhere else.
    fn starts(&self, expr: &Expr) -> bool {
        with_stack(|| match &expr.kind {
            ExprKind::Variable(name, _) => *name == self.name,
            ExprKind::Interpolation(parts) => {
                let is_empty =
                    |part: &&Expr| part.constant().is_some_and(|it| it.as_str() == Some(""));
                let mut parts = parts.iter().skip_while(is_empty);
                parts.next().is_some_and(|first| self.starts(first)) && self.is_unread_in(parts)
            }
            ExprKind::Block(statements) => statements
                .split_last()
                .is_some_and(|(last, others)| self.starts(last) && self.is_unread_in(others)),
            ExprKind::If(branches, otherwise) => {
                self.starts(otherwise)
                    && branches.iter().all(|[test, body]| self.is_unread(test) && self.starts(body))
            }
            ExprKind::Choice(choice) => {
                (choice.must_match || choice.default.is_some())
                    && self.is_unread(&choice.subject)
                    && (choice.options.iter())
                        .all(|(patterns, body)| self.is_unread_in(patterns) && self.starts(body))
            }
            _ => false,
        })
    }

    fn is_unread_in<'a>(&self, all: impl IntoIterator<Item = &'a Expr>) -> bool {
        all.into_iter().all(|expr| self.is_unread(expr))
    }

    /// Whether `expr` is sure not to read the memo.
    fn is_unread(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        with_stack(|| match &expr.kind {
            Constant(_) | ConstantType(_) | TopVariable(_) | Capture(_) => true,
            Variable(name, _) | LastUse(name, _) | ClassVariable(_, name) => *name != self.name,
            Interpolation(parts) | Array(parts) | Block(parts) => self.is_unread_in(parts),
            Hash(pairs) => self.is_unread_in(pairs.iter().flatten()),
            Not(operand) | Negate(operand) | Splat(operand) => self.is_unread(operand),
            Binary(_, operands) => self.is_unread_in(&**operands),
            Assign(target, value) => {
                matches!(**target, Target::Variable(..)) && self.is_unread(value)
            }
            Access(target, keys) => self.is_unread(target) && self.is_unread_in(keys),
            If(branches, otherwise) => {
                self.is_unread_in(branches.iter().flatten()) && self.is_unread(otherwise)
            }
            Choice(choice) => {
                self.is_unread(&choice.subject)
                    && (choice.options.iter())
                        .all(|(patterns, body)| self.is_unread_in(patterns) && self.is_unread(body))
            }
            Call(call) => {
                call.lambda.is_none()
                    && BLIND.split(' ').any(|name| name == &*call.name)
                    && bunraku_functions::find(&call.name, self.dialect).is_some()
                    && self.is_unread_in(&call.arguments)
            }
            _ => false,
        })
    }
}
