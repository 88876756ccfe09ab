//! Text in another language: heredocs that name their syntax, and regular expressions.

use base64::Engine;
use bunraku_syntax::tree::{Expr, ExprKind, Heredoc};
use bunraku_syntax::{Feature, SourceKind};

use super::checker::Checker;
use crate::{Diagnostic, Dialect, Result, Source, error};

/// How deep heredocs of Puppet code may nest in each other.
const MAX_DEPTH: u8 = 8;

/// Checks the text of a heredoc that names its `syntax`. Puppet knows `json`, `base64`, `pp` and
/// `epp`, also after a `+`, and accepts any text for other names. The error has no place.
///
/// Validation does this for plain text, and evaluation must do it for text with interpolation.
pub fn check_heredoc_syntax(syntax: &str, text: &str, dialect: Dialect) -> Result<()> {
    check_at_depth(syntax, text, dialect, 0)
}

fn check_at_depth(syntax: &str, text: &str, dialect: Dialect, depth: u8) -> Result<()> {
    let code = |kind| {
        if depth == MAX_DEPTH {
            return Some(format!("such heredocs are nested more than {MAX_DEPTH} deep"));
        }
        let checked = super::check_embedded(&Source::inline(text), kind, dialect, depth + 1);
        let error = checked.error()?;
        Some(format!(
            "{}, on its line {}",
            error.message,
            error.place.as_ref().map_or(1, |it| it.line())
        ))
    };
    let language = syntax.rsplit('+').find(|name| !name.is_empty()).unwrap_or_default();
    let fault = match language {
        "json" => bunraku_formats::json::check(text).err().map(|error| error.to_string()),
        "base64" => {
            let packed: String = text.chars().filter(|c| !c.is_whitespace() && *c != '?').collect();
            base64::prelude::BASE64_STANDARD.decode(packed).err().map(|error| error.to_string())
        }
        "pp" if dialect.has(Feature::LateChecks) => code(SourceKind::Manifest),
        "epp" if dialect.has(Feature::LateChecks) => code(SourceKind::Template),
        _ => None,
    };
    match fault {
        Some(cause) => Err(error!(HeredocSyntax, "this heredoc is not valid {language}: {cause}")),
        None => Ok(()),
    }
}

impl Checker<'_> {
    pub(super) fn heredoc(&mut self, heredoc: &Heredoc) {
        if let ExprKind::String(text) = &heredoc.text.kind
            && self.has(Feature::LateChecks)
            && let Err(error) = check_at_depth(&heredoc.syntax, text, self.dialect, self.depth)
        {
            self.refuse(&heredoc.text, error);
        }
    }

    /// Puppet compiles each regular expression as it reads the file, whether or not it is used.
    pub(super) fn regex(&mut self, expr: &Expr, pattern: &str) {
        let may_be_invalid = pattern.contains(['(', ')', '[', '\\', '*', '+', '?', '{']);
        if may_be_invalid && let Err(error) = bunraku_primitives::regex::Regex::new(pattern) {
            self.refuse(expr, Diagnostic::error(&error, error.to_string()));
        }
    }
}
