//! What each stage of the compiler makes of a file, as text.

use std::sync::Arc;

use bunraku_eval::Outcome;
use bunraku_model::lower::{lower, lower_template};
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{Dialect, Source, error};
use bunraku_syntax::pn;

use crate::FileKind;

/// A form in which to show a manifest or EPP template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// A token on each line. These are shown also if they do not parse.
    Tokens,
    /// The tree, as `puppet parser dump --format pn` prints it.
    Pn,
    /// The same with `--pretty`.
    PrettyPn,
    /// The same with `--format json`.
    Json,
    /// The lowered code.
    Model,
}

impl Stage {
    /// The source in this form, which is `None` if an error among the messages prevents it.
    pub fn show(self, source: &Arc<Source>, dialect: Dialect) -> Outcome<Option<String>> {
        let name = source.path().map_or("", |path| path);
        let FileKind::Puppet(kind) = FileKind::of_given(name) else {
            let error = error!(BadArgument, "'{name}' is neither a manifest nor an EPP template");
            return Outcome::from(Err(error));
        };
        let checked = validate::check(source, kind, dialect);
        let text = match self {
            Stage::Tokens => {
                let options = bunraku_lexer::Options { dialect, kind, trivia: false };
                Some(bunraku_lexer::lex(source.text(), options).dump(source.text()))
            }
            _ if checked.error().is_some() => None,
            Stage::Pn => Some(pn::to_pn(&checked.tree)),
            Stage::PrettyPn => Some(pn::to_pretty_pn(&checked.tree)),
            Stage::Json => Some(pn::to_json(&checked.tree)),
            Stage::Model if kind == SourceKind::Template => {
                Some(lower_template(source, &checked.tree, dialect).to_string())
            }
            Stage::Model => Some(lower(source, &Arc::new(checked.tree), None, dialect).to_string()),
        };
        let mut outcome = Outcome::from(Ok(text));
        outcome.messages = checked.diagnostics;
        outcome
    }
}
