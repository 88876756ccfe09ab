//! PQL, read into the terms of the AST language.

use bunraku_model::Value;
use winnow::ascii::{digit1, multispace0, multispace1};
use winnow::combinator::{
    alt, delimited, fail, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::ContextError;
use winnow::prelude::*;
use winnow::token::{take_until, take_while};

use super::{Input, Term, boolean, commas, double_quoted, expect, nested, number, quoted};

/// `entity[fields] { condition clauses }`
pub(super) fn from(input: &mut Input, depth: usize) -> ModalResult<Term> {
    let entity = expect("an entity, such as nodes,", word).with_span().map(Term::atom);
    let fields = opt(preceded(not(']'), commas(field_or_function)));
    let fields = opt(preceded(multispace0, brackets(fields).with_span()));
    let body = |input: &mut Input| body(input, depth);
    let ((entity, fields, (condition, clauses)), span) =
        (entity, fields, body).with_span().parse_next(input)?;

    let is_grouping = |clause: &Term| matches!(clause.as_call(), Some(("group_by", _)));
    let (grouping, paging): (Vec<_>, Vec<_>) = clauses.into_iter().partition(is_grouping);
    let mut parts: Vec<_> = condition.into_iter().chain(grouping).collect();
    if let Some((Some(fields), place)) = fields {
        parts.insert(0, Term::list((fields, place)));
        parts = vec![Term::call("extract", parts, span.clone())];
    }
    Ok(Term::call("from", [entity].into_iter().chain(parts).chain(paging), span))
}

/// What stands in braces: a condition, and the clauses after it.
fn body(input: &mut Input, depth: usize) -> ModalResult<(Option<Term>, Vec<Term>)> {
    let keyword = alt(("}", "group by", "order by", "limit", "offset"));
    let condition = opt(preceded(not(keyword), |input: &mut Input| nested(input, depth, either)));
    let clauses = repeat(0.., preceded(multispace0, clause));
    let close = expect("'and', 'or', 'group by', 'order by', 'limit', 'offset' or '}'", '}');
    let open = (multispace0, expect("'{'", '{'), multispace0);
    delimited(open, (condition, clauses), (multispace0, close)).parse_next(input)
}

fn clause(input: &mut Input) -> ModalResult<Term> {
    let direction = opt(preceded(multispace1, alt(("asc", "desc")).with_span().map(Term::atom)));
    let ordering =
        (expect("a field", field), direction).with_span().map(|(pair, span)| match pair {
            (field, Some(direction)) => Term::list((vec![field, direction], span)),
            (field, None) => field,
        });
    let orderings = commas(ordering).with_span().map(|list| vec![Term::list(list)]);
    let count = || expect("a number", number).with_span().map(|count| vec![Term::atom(count)]);
    alt((
        (("group by", multispace1).value("group_by"), commas(field_or_function)),
        (("order by", multispace1).value("order_by"), orderings),
        (terminated(alt(("limit", "offset")), multispace1), count()),
    ))
    .with_span()
    .map(|((name, operands), span)| Term::call(name, operands, span))
    .parse_next(input)
}

fn either(input: &mut Input, depth: usize) -> ModalResult<Term> {
    joined("or", joined("and", |input: &mut Input| operand(input, depth))).parse_next(input)
}

fn joined<'a>(
    keyword: &'static str,
    part: impl ModalParser<Input<'a>, Term, ContextError>,
) -> impl ModalParser<Input<'a>, Term, ContextError> {
    let parts = separated(1.., part, (multispace1, keyword, multispace1)).with_span();
    parts.map(move |(mut parts, span): (Vec<Term>, _)| match parts.len() {
        1 => parts.remove(0),
        _ => Term::call(keyword, parts, span),
    })
}

fn operand(input: &mut Input, depth: usize) -> ModalResult<Term> {
    let negation = preceded(('!', multispace0), |input: &mut Input| nested(input, depth, operand));
    let inner = |input: &mut Input| nested(input, depth, either);
    let entity = terminated(word.with_span().map(Term::atom), peek((multispace0, '{')));
    let subquery = (entity, |input: &mut Input| body(input, depth)).with_span();
    alt((
        negation.with_span().map(|(term, span)| Term::call("not", [term], span)),
        delimited(('(', multispace0), inner, (multispace0, expect("')'", ')'))),
        subquery.map(|((entity, (condition, clauses)), span)| {
            Term::call("subquery", [entity].into_iter().chain(condition).chain(clauses), span)
        }),
        |input: &mut Input| comparison(input, depth),
    ))
    .parse_next(input)
}

fn comparison(input: &mut Input, depth: usize) -> ModalResult<Term> {
    let fields = brackets(commas(field_or_function)).with_span().map(Term::list);
    let left = expect("a condition", alt((field, fields))).parse_next(input)?;
    let symbols = alt(("~>", "~", ">=", "<=", "<", ">", "=", "!=", "!~"));
    let operator = expect("an operator", alt((symbols, "in", "is null", "is not null")));
    let (operator, place) = preceded(multispace0, operator.with_span()).parse_next(input)?;
    if operator.starts_with("is") {
        let span = left.span.start..place.end;
        return Ok(Term::call("null?", [left, Term::atom((operator == "is null", place))], span));
    }
    multispace0(input)?;
    let literal = |input: &mut Input| literal(input, depth);
    let right = match operator {
        "~" => expect("a string", string.with_span().map(Term::atom)).parse_next(input),
        "~>" => expect("a list of strings", preceded(peek('['), literal)).parse_next(input),
        "=" | "!=" | "!~" => nested(input, depth, self::literal),
        "in" => alt((
            preceded(peek('['), literal)
                .with_span()
                .map(|(list, span)| Term::call("array", [list], span)),
            |input: &mut Input| nested(input, depth, from),
        ))
        .parse_next(input),
        _ => {
            let ordered = alt((number, string)).with_span().map(Term::atom);
            expect("a number or a string", ordered).parse_next(input)
        }
    }?;
    let span = left.span.start..right.span.end;
    Ok(match operator.strip_prefix('!') {
        Some(operator) => {
            Term::call("not", [Term::call(operator, [left, right], span.clone())], span)
        }
        None => Term::call(operator, [left, right], span),
    })
}

fn literal(input: &mut Input, depth: usize) -> ModalResult<Term> {
    let list = brackets(commas(|input: &mut Input| nested(input, depth, literal)));
    let atom = alt((string, number, boolean)).with_span().map(Term::atom);
    expect("a value", alt((atom, list.with_span().map(Term::list)))).parse_next(input)
}

fn string(input: &mut Input) -> ModalResult<Value> {
    let content = |text: &str| Value::from(text[1..text.len() - 1].replace("\\'", "'"));
    alt((double_quoted, quoted('\'').map(content))).parse_next(input)
}

fn brackets<'a, T>(
    inner: impl ModalParser<Input<'a>, T, ContextError>,
) -> impl ModalParser<Input<'a>, T, ContextError> {
    delimited(('[', multispace0), inner, (multispace0, expect("',' or ']'", ']')))
}

fn field_or_function(input: &mut Input) -> ModalResult<Term> {
    let name = terminated(word.with_span().map(Term::atom), (multispace0, '(', multispace0));
    let arguments = opt(commas(alt((field, string.with_span().map(Term::atom)))));
    let call = terminated((name, arguments), (multispace0, expect("',' or ')'", ')')));
    let function = call.with_span().map(|((name, arguments), span)| {
        Term::call("function", [name].into_iter().chain(arguments.unwrap_or_default()), span)
    });
    alt((function, field, expect("a field", fail))).parse_next(input)
}

/// A name, with the steps of a dotted path as they are written.
fn field(input: &mut Input) -> ModalResult<Term> {
    let is_plain = |char: char| !char.is_whitespace() && !".\",[]!<=>~}".contains(char);
    let step = alt((
        ("match(\"", take_until(0.., "\")"), "\")").void(),
        quoted('"').void(),
        (take_while(1.., is_plain), opt(('[', digit1, ']'))).void(),
    ));
    let steps = repeat::<_, _, (), _, _>(0.., ('.', expect("a key", step)));
    (word, opt('?'), steps).take().with_span().map(Term::atom).parse_next(input)
}

fn word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    take_while(1.., |char: char| char.is_ascii_alphanumeric() || char == '_').parse_next(input)
}
