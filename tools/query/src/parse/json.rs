//! The AST language: JSON, with the place of each part.

use bunraku_model::Value;
use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, not, opt, preceded, separated_pair};
use winnow::prelude::*;

use super::{Input, Term, boolean, commas, double_quoted, expect, nested, number, object};

pub(super) fn term(input: &mut Input, depth: usize) -> ModalResult<Term> {
    let part = |input: &mut Input| nested(input, depth, term);
    let items = opt(preceded(not(']'), commas(part))).map(Option::unwrap_or_default);
    let list = delimited(('[', multispace0), items, (multispace0, expect("',' or ']'", ']')));
    let entry = separated_pair(double_quoted, (multispace0, expect("':'", ':'), multispace0), part);
    let entries = opt(commas(entry)).map(|entries| object(entries.unwrap_or_default()));
    let hash = delimited(('{', multispace0), entries, (multispace0, expect("',' or '}'", '}')));
    let atom = alt((double_quoted, number, boolean, "null".value(Value::Undef), hash));
    let term = alt((list.with_span().map(Term::list), atom.with_span().map(Term::atom)));
    expect("a JSON value", term).parse_next(input)
}
