//! Operators, `case`, selectors and calls in dialects 0.16 and 3.2.

use bunraku_functions::{Block, Flow, hashes_as_text};
use bunraku_model::program::{BinaryOp, Choice, Expr, ExprKind};
use bunraku_model::{Value, bail, error};

use super::values;
use crate::environment::Function;
use crate::evaluate::Evaluator;

impl<'e> Evaluator<'e> {
    pub(super) fn loose_binary(&mut self, op: BinaryOp, left: &'e Expr, right: &'e Expr) -> Flow {
        use BinaryOp::*;
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        Ok(Value::Bool(match op {
            Equal | Match => self.loosely_matches(&left, &right)?,
            NotEqual | NotMatch => !self.loosely_matches(&left, &right)?,
            Less => values::order(&left, &right)?.is_lt(),
            LessOrEqual => values::order(&left, &right)?.is_le(),
            Greater => values::order(&left, &right)?.is_gt(),
            GreaterOrEqual => values::order(&left, &right)?.is_ge(),
            In => values::is_in(&left, &right)?,
            _ => return Ok(values::arithmetic(left, op, &right)?),
        }))
    }

    pub(super) fn loose_text(&mut self, parts: &'e [Expr]) -> Flow {
        let mut texts = Vec::new();
        for part in parts {
            let text = self.eval(part).and_then(|value| hashes_as_text(self, value))?;
            let text = values::join(&[text])?;
            let is_read_again = self.semantics.runs_in_order && part.constant().is_none();
            if is_read_again && text.as_str().is_some_and(|text| text.contains(['$', '\\'])) {
                bail!(Unsupported, "dialect 0.16 would expand {} again", text.excerpt());
            }
            texts.push(text);
        }
        Ok(values::join(&texts)?)
    }

    /// A pattern is matched against a value's text. Anything else is compared, even after `=~`.
    fn loosely_matches(&mut self, subject: &Value, option: &Value) -> Flow<bool> {
        match option {
            Value::Regexp(_) if subject.as_array().is_some() => {
                self.matches(&Value::from(subject.inspect()), option)
            }
            Value::Regexp(_) => self.matches(&values::join(std::slice::from_ref(subject))?, option),
            _ if self.semantics.runs_in_order => Ok(subject.equals_exactly(option)),
            _ => Ok(values::are_equal(subject, option)),
        }
    }

    pub(super) fn loose_choice(&mut self, choice: &'e Choice) -> Flow {
        let subject = self.eval(&choice.subject)?;
        let mut chosen = choice.default;
        'options: for (index, (patterns, _)) in choice.options.iter().enumerate() {
            // In dialect 0.16, an option with several values matches everything.
            let count = patterns.len() + usize::from(choice.default == Some(index));
            if self.semantics.runs_in_order && count > 1 {
                chosen = Some(index);
                break;
            }
            for pattern in patterns {
                let pattern = self.eval(pattern)?;
                if self.loosely_matches(&subject, &pattern)? {
                    chosen = Some(index);
                    break 'options;
                }
            }
        }
        match chosen.map(|index| &choice.options[index].1) {
            Some(body) if self.semantics.runs_in_order && !choice.must_match => {
                self.run_block(body).map(|()| Value::Undef)
            }
            Some(body) => self.eval(body),
            None if choice.must_match => {
                let error =
                    error!(NoMatch, "no option of the selector matches {}", subject.excerpt());
                Err(error.hint("add `default => …`").into())
            }
            None => Ok(Value::Undef),
        }
    }

    /// Dialect 3.2 takes an argument of a lambda that is `false` or `nil` to be missing.
    #[cold]
    pub(in crate::evaluate) fn call_loose_block(
        &mut self,
        block: Block,
        arguments: &mut [Value],
    ) -> Flow {
        for argument in arguments.iter_mut() {
            match argument {
                Value::Bool(false) if block.min == block.max => {
                    bail!(BadCall, "in dialect 3.2, a lambda cannot be given false")
                }
                Value::Bool(false) | Value::Undef => {
                    bail!(
                        Unsupported,
                        "dialect 3.2 may take this argument of a lambda to be missing"
                    )
                }
                _ => *argument = std::mem::take(argument).symbol_to_undef(),
            }
        }
        self.call_closure(block, arguments)
    }

    /// In dialect 3.2 a function either gives a value, which must be used, or gives none.
    pub(super) fn statement_or_value(&mut self, expr: &'e Expr, is_statement: bool) -> Flow {
        if let ExprKind::Call(call) = &expr.kind
            && let Some(Function::Builtin(builtin)) = self.find_function(call.name)?
        {
            match (builtin.is_statement(), is_statement) {
                (true, false) => {
                    bail!(BadCall, "'{}' gives no value, so it can only be a statement", call.name)
                }
                (false, true) if call.lambda.is_none() => {
                    bail!(BadCall, "the value of '{}' is not used", call.name)
                }
                _ => {}
            }
        }
        self.eval(expr)
    }
}
