//! Finds the collections that can grow in place.
//!
//! `reduce` usually ends in `$memo + [$item]`. Copying `$memo` each time would make the whole
//! quadratic, so where nothing can read a local variable afterwards, its value is moved.

use crate::program::{BinaryOp, Expr, ExprKind, Slot, Target};

/// Marks the last uses in the body of a lambda or a function.
pub(super) fn mark(body: &mut Expr) {
    match &mut body.kind {
        ExprKind::Block(statements) => match &mut **statements {
            // `$result = $memo + …` with only `$result` after it.
            [
                ..,
                Expr { kind: ExprKind::Assign(target, value), .. },
                Expr { kind: ExprKind::Variable(read, _), .. },
            ] if matches!(**target, Target::Variable(assigned, _) if assigned == *read) => {
                mark(value);
            }
            [.., last] => mark(last),
            [] => {}
        },
        ExprKind::If(branches, otherwise) => {
            branches.iter_mut().for_each(|[_, body]| mark(body));
            mark(otherwise);
        }
        ExprKind::Choice(choice) if !matches!(choice.subject.kind, ExprKind::Choice(_)) => {
            choice.options.iter_mut().for_each(|(_, body)| mark(body));
        }
        ExprKind::Binary(..) => mark_chain(body),
        _ => {}
    }
}

/// Marks `$a` in `$a + b + c`. The evaluator takes `$a` after it has evaluated `b`, so only the
/// later operands must not read it.
fn mark_chain(mut expr: &mut Expr) {
    let mut later_reads = Vec::new();
    while let ExprKind::Binary(BinaryOp::Add | BinaryOp::ShiftLeft, operands) = &mut expr.kind {
        let [left, right] = &mut **operands;
        if let ExprKind::Variable(name, Slot::Local(slot)) = left.kind {
            if !later_reads.contains(&name) {
                left.kind = ExprKind::LastUse(name, slot);
            }
            return;
        }
        if !collect_reads(right, &mut later_reads) {
            return;
        }
        expr = left;
    }
}

/// Lists the variables that `expr` reads. Returns false if it might read others too.
fn collect_reads(expr: &Expr, reads: &mut Vec<crate::Name>) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Variable(name, _) => {
            reads.push(*name);
            true
        }
        ExprKind::Array(items) | ExprKind::Interpolation(items) => {
            items.iter().all(|item| collect_reads(item, reads))
        }
        ExprKind::Hash(entries) => entries.iter().flatten().all(|part| collect_reads(part, reads)),
        _ => false,
    }
}
