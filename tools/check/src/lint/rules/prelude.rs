//! What most rules need.

pub(super) use bunraku_lexer::TokenKind::{self, *};
use bunraku_model::Semantics;
pub(super) use bunraku_model::{DiagnosticCode, Span};
pub(super) use bunraku_syntax::tree::{Attribute, Expr, ExprKind};

pub(super) use crate::index::Kind;
pub(super) use crate::lint::file::{File, Resource, elements, literal_text, type_name, word};
pub(super) use crate::lint::finding::{Edit, Report};
pub(super) use crate::lint::rule::{Fixes, Reads, Rule};
pub(super) use crate::lint::tokens::{Blanks, Gap, Token, is_core_type};

/// Puts single quotes around a bare word.
pub(super) fn quote(file: &File, word: Span) -> Edit {
    Edit::new(word, format!("'{}'", file.text_at(word)))
}

/// Puts `code`, such as `facts['os']`, in the place of a variable, be that in a string or not.
pub(super) fn replace_variable(file: &File, variable: Span, code: &str) -> Option<Edit> {
    let token = file.tokens.at(variable.start + 1).previous();
    let is_in_index = token.span().start < variable.start;
    let text = match file.text_at(variable).starts_with('$') {
        // An index is part of one token, which does not show where its strings end.
        true if is_in_index && token.text().contains('"') => return None,
        true if token.is_in_text() => format!("${{{code}}}"),
        true => format!("${code}"),
        false => code.to_owned(),
    };
    Some(Edit::new(variable, text))
}

/// Reports a name that starts with `::`, perhaps after `opening`.
pub(super) fn report_rooted(file: &File, name: Span, opening: &str, report: &mut Report) {
    let text = file.text_at(name);
    if let Some(rest) = text.strip_prefix(opening).unwrap_or(text).strip_prefix("::") {
        let end = name.end - rest.len() as u32;
        // Without its colons, a bare word may be a keyword.
        let is_needed = Semantics::of(file.dialect).relative_names || is_keyword(rest, file);
        report
            .add(name, "this name needs no `::` before it")
            .fix((!is_needed).then(|| Edit::delete(end - 2, end)));
    }
}

fn is_keyword(word: &str, file: &File) -> bool {
    let options =
        || bunraku_lexer::Options { dialect: file.dialect, ..bunraku_lexer::Options::default() };
    !word.contains([':', '\'']) && bunraku_lexer::lex(word, options()).tokens[0].kind.is_keyword()
}

/// The variables that a file assigns anywhere.
pub(super) fn assigned<'a>(file: &File<'a>) -> Vec<&'a str> {
    let sides = file.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Assignment(_, sides) => Some(&sides.left),
        _ => None,
    });
    let (mut targets, mut names): (Vec<_>, _) = (sides.collect(), Vec::new());
    while let Some(target) = targets.pop() {
        match &target.kind {
            ExprKind::Variable(name) => names.push(name.as_str()),
            ExprKind::Array(inner) => targets.extend(inner),
            _ => {}
        }
    }
    names
}
