//! `if`, `unless`, `case` and selectors.

use bunraku_functions::Flow;
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{Choice, Expr, ExprKind, Pair};
use bunraku_model::{Value, error};
use bunraku_primitives::with_stack;

use super::Evaluator;
use super::expressions::Wanted;
use super::operators::spread;

impl<'e> Evaluator<'e> {
    /// Does `work`, and then forgets the match variables that it set.
    #[inline]
    pub(super) fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let mark = self.scopes.mark_matches();
        let result = with_stack(|| work(self));
        self.scopes.forget_matches(mark);
        result
    }

    /// Whether an expression is true.
    #[inline]
    pub(super) fn test(&mut self, expr: &'e Expr) -> Flow<bool> {
        match self.peek(expr) {
            Some(value) => Ok(value.is_truthy()),
            None => Ok(self.run(expr, Wanted::Value)?.is_truthy()),
        }
    }

    pub(super) fn conditional(
        &mut self,
        branches: &'e [Pair],
        otherwise: &'e Expr,
        wanted: Wanted,
    ) -> Flow {
        for [test, body] in branches {
            if self.test(test)? {
                return self.run(body, wanted);
            }
        }
        self.run(otherwise, wanted)
    }

    pub(super) fn choose(&mut self, choice: &'e Choice, wanted: Wanted) -> Flow {
        let subject = self.eval(&choice.subject)?;
        for (patterns, body) in &choice.options {
            for pattern in patterns {
                if self.is_chosen(&subject, pattern)? {
                    return self.run(body, wanted);
                }
            }
        }
        match choice.default {
            Some(default) => self.run(&choice.options[default].1, wanted),
            None if choice.must_match => {
                Err(error!(NoMatch, "no option of the selector matches {}", subject.excerpt())
                    .hint("add `default => …`")
                    .in_puppet(
                        Raised::Issue,
                        format!(
                            "No matching entry for selector parameter with value '{}'",
                            subject.to_ruby_string()
                        ),
                    )
                    .at(self.frames.site_of(choice.subject.span).place())
                    .into())
            }
            None => Ok(Value::Undef),
        }
    }

    fn is_chosen(&mut self, subject: &Value, pattern: &'e Expr) -> Flow<bool> {
        match &pattern.kind {
            ExprKind::Constant(pattern) => self.matches(subject, pattern),
            ExprKind::Splat(operand) => {
                for pattern in spread(self.eval(operand)?)? {
                    if self.matches(subject, &pattern)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            _ => {
                let pattern = self.eval(pattern)?;
                self.matches(subject, &pattern)
            }
        }
    }
}
