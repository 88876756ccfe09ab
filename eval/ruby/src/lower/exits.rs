//! Turns a `return` or `next` that ends a body anyway into its plain value, which is much cheaper
//! than a jump.

use std::mem::take;

use crate::program::tree::{Expr, Jump};

/// `code` with the same meaning, where it is the last that its body runs and `exit` leaves that.
pub(super) fn without_exits(mut code: Expr, exit: Jump) -> Expr {
    if let Some(value) = take_value(&mut code, exit) {
        return without_exits(value, exit);
    }
    match code {
        Expr::If(branches, otherwise) => {
            let branches =
                branches.into_iter().map(|(test, then)| (test, without_exits(then, exit)));
            Expr::If(branches.collect(), Box::new(without_exits(*otherwise, exit)))
        }
        Expr::Sequence(statements) => guards_to_branches(statements, exit),
        other => other,
    }
}

/// `a; return b if c; d` is `if (a; c) then b else d end`.
fn guards_to_branches(mut statements: Vec<Expr>, exit: Jump) -> Expr {
    let last = without_exits(statements.pop().unwrap_or_default(), exit);
    let (mut branches, mut pending) = (Vec::new(), Vec::new());
    for mut statement in statements {
        match take_guard(&mut statement, exit) {
            Some((test, value)) => branches.push((then(take(&mut pending), test), value)),
            None => pending.push(statement),
        }
    }
    let rest = then(pending, last);
    if branches.is_empty() { rest } else { Expr::If(branches, Box::new(rest)) }
}

fn then(mut statements: Vec<Expr>, last: Expr) -> Expr {
    if statements.is_empty() {
        return last;
    }
    statements.push(last);
    Expr::Sequence(statements)
}

/// The condition and the value of `return value if condition`, or of the same with `unless`.
fn take_guard(statement: &mut Expr, exit: Jump) -> Option<(Expr, Expr)> {
    let Expr::If(branches, otherwise) = statement else { return None };
    match (&mut branches[..], &mut **otherwise) {
        ([(test, branch)], Expr::Nil) => take_value(branch, exit).map(|value| (take(test), value)),
        ([(test, Expr::Nil)], branch) => take_value(branch, exit).map(|value| {
            (Expr::If(vec![(take(test), Expr::Nil)], Box::new(Expr::Bool(true))), value)
        }),
        _ => None,
    }
}

fn take_value(code: &mut Expr, exit: Jump) -> Option<Expr> {
    let Expr::At(line, inner) = code else { return None };
    match &mut **inner {
        Expr::Jump(jump, value) if *jump == exit => Some(Expr::At(*line, take(value))),
        _ => None,
    }
}
