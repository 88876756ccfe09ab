//! Operators, indexing and interpolation. The rules for values are the model's; this places their
//! faults.

use std::borrow::Cow;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::program::{BinaryOp, Expr, ExprKind, Pair};
use bunraku_model::value::{Collection, Fault, Tracking};
use bunraku_model::{Diagnostic, Result, Span, Value};
use smallvec::SmallVec;

use super::Evaluator;
use crate::ids::ScopeId;

/// What `*value` unfolds to.
pub(super) fn spread(value: Value) -> Result<Vec<Value>> {
    Ok(match value {
        Value::Undef => Vec::new(),
        Value::Array(items) => Collection::unwrap_or_clone(items),
        Value::Hash(_) | Value::Iterator(_) if let Some(items) = value.iterate() => {
            items.to_vec()?
        }
        single => vec![single],
    })
}

/// Whether `expr` is an operator whose left side is another.
#[inline]
fn is_chain(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Binary(_, both) if matches!(both[0].kind, ExprKind::Binary(..)))
}

impl<'e> Evaluator<'e> {
    pub(super) fn binary(&mut self, op: BinaryOp, operands: &'e Pair, span: Span) -> Flow {
        use BinaryOp::*;
        let [left, right] = operands;
        match op {
            _ if is_chain(left) => return self.chain(op, operands, span),
            And => return Ok(Value::Bool(self.test(left)? && self.test(right)?)),
            Or => return Ok(Value::Bool(self.test(left)? || self.test(right)?)),
            Equal | NotEqual if let (Some(a), Some(b)) = (self.peek(left), self.peek(right)) => {
                return Ok(a.compare(op, b)?);
            }
            _ => {}
        }
        // The result of a test has no part of its operands.
        let is_test = matches!(op, Equal | NotEqual | Match | NotMatch | In);
        let (a, b) = match right.constant().filter(|_| is_test || !Tracking::is_on()) {
            Some(b) => (self.eval(left)?, Cow::Borrowed(b)),
            None if matches!(left.kind, ExprKind::LastUse(..)) => {
                // The right side may still read the variable.
                let b = self.eval(right)?;
                (self.eval(left)?, Cow::Owned(b))
            }
            None => (self.eval(left)?, Cow::Owned(self.eval(right)?)),
        };
        self.operate(op, a, &b, operands, span)
    }

    /// Evaluates `a + b + c + …` from left to right. A long chain takes no more stack.
    #[inline(never)]
    fn chain(&mut self, op: BinaryOp, operands: &'e Pair, span: Span) -> Flow {
        let mut links = SmallVec::<[_; 8]>::from_slice(&[(op, operands, span)]);
        let mut first = &operands[0];
        while let ExprKind::Binary(op, operands) = &first.kind
            && is_chain(first)
        {
            links.push((*op, operands, first.span));
            first = &operands[0];
        }
        let first = self.eval(first)?;
        links.into_iter().rev().try_fold(first, |left, (op, operands, span)| {
            match (op, left.is_truthy()) {
                (BinaryOp::And, false) | (BinaryOp::Or, true) => Ok(left.is_truthy().into()),
                (BinaryOp::And | BinaryOp::Or, _) => Ok(self.test(&operands[1])?.into()),
                _ => {
                    let right = self.eval(&operands[1])?;
                    self.operate(op, left, &right, operands, span)
                        .map_err(|unwind| self.frames.locate(unwind, span))
                }
            }
        })
    }

    #[inline(always)]
    fn operate(&mut self, op: BinaryOp, a: Value, b: &Value, operands: &Pair, span: Span) -> Flow {
        use BinaryOp::*;
        let mut found = None;
        let result = match op {
            Match | NotMatch => {
                a.is_match(b, &mut found).map(|matched| Value::Bool(matched == (op == Match)))
            }
            In => {
                let remark = self.legacy_key(b, &a);
                self.remark(remark, Some(operands[0].span));
                Ok(Value::Bool(b.contains(&a, &mut found)?))
            }
            Less | LessOrEqual | Greater | GreaterOrEqual
                if self.semantics.orders_as_capitals
                    && let (Some(a), Some(b)) = (a.as_str(), b.as_str()) =>
            {
                let order = a.to_ascii_uppercase().cmp(&b.to_ascii_uppercase());
                Ok(Value::Int(order as i64).compare(op, &Value::Int(0))?)
            }
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                Ok(a.compare(op, b)?)
            }
            _ => a.arithmetic(op, b, &mut |doubt| self.doubt(doubt, span)),
        };
        self.scopes.keep_match(found);
        result.map_err(|fault| self.place_fault(fault, operands))
    }

    pub(super) fn negate(&mut self, operand: &'e Expr) -> Flow {
        let value = self.eval(operand)?;
        value
            .negate(&mut |doubt| self.doubt(doubt, operand.span))
            .map_err(|fault| self.place_fault(fault, [operand]))
    }

    /// Whether an option of a `case` or a selector takes `subject`.
    #[inline]
    pub(super) fn matches(&mut self, subject: &Value, option: &Value) -> Flow<bool> {
        let mut found = None;
        let matched = subject.matches(option, &mut found)?;
        self.scopes.keep_match(found);
        Ok(matched)
    }

    #[cold]
    fn doubt(&mut self, doubt: Diagnostic, span: Span) -> Result<()> {
        let place = self.frames.site_of(span).place();
        Ok(self.by_strictness(doubt.at(place))?)
    }

    #[cold]
    fn place_fault<'a>(
        &self,
        fault: Fault,
        operands: impl IntoIterator<Item = &'a Expr>,
    ) -> Unwind {
        match fault.operand.and_then(|position| operands.into_iter().nth(position)) {
            Some(operand) => self.frames.locate(fault.diagnostic.into(), operand.span),
            None => fault.diagnostic.into(),
        }
    }

    /// `target[keys]`.
    pub(super) fn access(&mut self, target: &'e Expr, keys: &'e [Expr]) -> Flow {
        let subject = self.eval(target)?;
        if let (Value::Hash(entries), [key]) = (&subject, keys)
            && let Some(key) = self.peek(key)
            && !self.is_legacy_key(entries, key)
        {
            return Ok(entries.get(key).cloned().unwrap_or_default());
        }
        let values = keys.iter().map(|key| self.eval(key)).collect::<Flow<SmallVec<[_; 2]>>>()?;
        for (key, value) in keys.iter().zip(&values) {
            let remark = self.legacy_key(&subject, value);
            self.remark(remark, Some(key.span));
        }
        if let Value::Type(ty) = &subject
            && let Some(result) = self.access_reference(ty, &values)?
        {
            return Ok(result);
        }
        subject.index(&values, &mut |doubt| self.doubt(doubt, target.span)).map_err(|fault| {
            let unwind = self.place_fault(fault, std::iter::once(target).chain(keys));
            match self.missing_fact(target).filter(|_| subject.is_undef()) {
                Some(fact) => unwind.map_error(|mut error| {
                    error.message = format!(
                        "the node '{}' has no fact '{fact}', so this cannot be indexed",
                        self.node.name
                    );
                    error.hints.clear();
                    error.hint(format!(
                        "add it to the node's facts, or pass `--fact {fact}.KEY=VALUE`"
                    ))
                }),
                None => unwind,
            }
        })
    }

    /// The dotted name of the fact that `expr` reads, if it reads one.
    #[cold]
    fn missing_fact(&self, expr: &Expr) -> Option<String> {
        let (mut path, mut expr) = (Vec::new(), expr);
        while let ExprKind::Access(target, keys) = &expr.kind {
            let key = keys.first()?;
            path.push(self.peek(key).map_or_else(
                || self.frames.source.text()[key.span.range()].to_owned(),
                Value::to_string,
            ));
            expr = target;
        }
        match &expr.kind {
            ExprKind::Variable(name, _) | ExprKind::TopVariable(name)
                if name.as_str() == "facts" => {}
            ExprKind::TopVariable(name) if self.scopes[ScopeId::TOP].get(*name).is_none() => {
                path.push(name.to_string())
            }
            ExprKind::Variable(name, _)
                if self.scopes.unqualified_variable(self.scopes.current, *name).is_none() =>
            {
                path.push(name.to_string())
            }
            _ => return None,
        }
        path.reverse();
        Some(path.join("."))
    }

    pub(super) fn interpolate(&mut self, parts: &'e [Expr]) -> Flow {
        let mut text = self.spare_text.pop().unwrap_or_default();
        for part in parts {
            match self.peek(part) {
                Some(value) => text.push(value)?,
                None => text.push(&self.eval(part)?)?,
            }
        }
        let value = text.to_value();
        text.clear();
        self.spare_text.push(text);
        Ok(value)
    }
}
