//! The signature of the call or the resource that is being typed.

use bunraku_check::index::{Found, Kind};
use serde_json::{Value as Json, json};

use crate::markdown::{self, prose};
use crate::protocol::{AboutDocument, Refusal};
use crate::server::{Document, Server};

impl Server<'_> {
    pub fn signature_help(
        &self,
        document: &Document,
        params: &AboutDocument,
    ) -> Result<Json, Refusal> {
        let Some(cursor) = self.cursor(document, document.lines.offset(params.position)) else {
            return Ok(Json::Null);
        };
        let find = |(kind, name)| self.index().find_near(&document.outline, kind, name);
        let of_body = cursor.body().and_then(|body| {
            Some(attributes(&find(body.owner)?, body.current.unwrap_or(cursor.typed)))
        });
        let of_call = || {
            cursor
                .call_around()
                .and_then(|call| Some(function(&find((Kind::Function, call.name))?, call.argument)))
        };
        Ok(of_body.or_else(of_call).into())
    }
}

fn function(found: &Found, argument: usize) -> Json {
    let (mut signatures, mut fitting) = (Vec::new(), None);
    for label in &found.signatures {
        let parameters = parameters_of(label);
        let repeats =
            parameters.last().is_some_and(|last| last.contains("*$") || last.contains("+$"));
        let active = if repeats { argument.min(parameters.len() - 1) } else { argument };
        fitting = fitting.or((active < parameters.len()).then_some((signatures.len(), active)));
        signatures.push(signature(found, label, &parameters, active));
    }
    let (active, parameter) = fitting.unwrap_or((0, argument));
    json!({ "signatures": signatures, "activeSignature": active, "activeParameter": parameter })
}

fn attributes(found: &Found, current: &str) -> Json {
    let on_one_line =
        |it| markdown::parameter(found, it).split_whitespace().collect::<Vec<_>>().join(" ");
    let parameters: Vec<_> = found.parameters.iter().map(on_one_line).collect();
    let label = format!("{}({})", found.name, parameters.join(", "));
    let exact = found.parameters.iter().position(|it| it.name == current);
    let begun =
        found.parameters.iter().position(|it| !current.is_empty() && it.name.starts_with(current));
    let active = exact.or(begun).unwrap_or(parameters.len());
    let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
    json!({ "signatures": [signature(found, &label, &parameters, active)], "activeSignature": 0, "activeParameter": active })
}

fn signature(found: &Found, label: &str, parameters: &[&str], active: usize) -> Json {
    let markup = |doc: &str| json!({ "kind": "markdown", "value": prose(doc) });
    let parameter = |(at, label): (usize, &&str)| json!({ "label": label, "documentation": markup(found.parameters.get(at).map_or("", |it| &it.doc)) });
    let parameters: Vec<_> = parameters.iter().enumerate().map(parameter).collect();
    json!({ "label": label, "documentation": markup(&found.doc), "parameters": parameters, "activeParameter": active })
}

/// The parts of `name(A[b, c] $d, $e = ',') >> F` that stand for parameters.
fn parameters_of(signature: &str) -> Vec<&str> {
    use bunraku_lexer::TokenKind::*;
    let (mut parameters, mut depth, mut start) = (Vec::new(), 0, 0);
    for token in bunraku_lexer::lex(signature, bunraku_lexer::Options::default()).tokens {
        let opens = matches!(token.kind, LeftParen | LeftBracket | SpacedBracket | LeftBrace);
        let closes = matches!(token.kind, RightParen | RightBracket | RightBrace);
        if depth == 1 && (closes || token.kind == Comma) {
            parameters.push(signature[start..token.span.start as usize].trim());
            if closes {
                break;
            }
        }
        if depth == 0 || depth == 1 && token.kind == Comma {
            start = token.span.end as usize;
        }
        depth += i32::from(opens) - i32::from(closes);
    }
    parameters.retain(|parameter| !parameter.is_empty());
    parameters
}
