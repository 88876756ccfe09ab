//! Heredocs that name the syntax of their text.

use bunraku_functions::Flow;
use bunraku_model::program::Expr;
use bunraku_model::{Name, validate};

use super::Evaluator;

impl<'e> Evaluator<'e> {
    /// Text without interpolation was checked with the rest of its file.
    pub(super) fn checked_heredoc(&mut self, syntax: Name, text: &'e Expr) -> Flow {
        let value = self.eval(text)?;
        if text.constant().is_none() {
            validate::check_heredoc_syntax(
                &syntax,
                value.as_str().unwrap_or_default(),
                self.env.dialect(),
            )
            .map_err(|error| error.at(self.frames.site_of(text.span).place()))?;
        }
        Ok(value)
    }
}
