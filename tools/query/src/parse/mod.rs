//! From the text of a query to its terms. PQL is another way to write the AST's terms.

mod json;
pub(crate) mod path;
pub(crate) mod pattern;
mod pql;

use std::ops::Range;
use std::sync::Arc;

use bunraku_model::{Diagnostic, Result, Source, Span, Value, error};
use bunraku_primitives::with_stack;
use num_bigint::BigInt;
use smol_str::SmolStr;
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, cut_err, delimited, eof, fail, opt, preceded, repeat, separated};
use winnow::error::{ContextError, ErrMode, StrContext, StrContextValue};
use winnow::prelude::*;
use winnow::stream::LocatingSlice;
use winnow::token::{any, none_of, one_of};

use crate::jsonb;

/// How deeply the parts of a query can nest.
pub const MAX_NESTING: usize = 500;

type Input<'a> = LocatingSlice<&'a str>;

/// A part of a query, with the bytes of the text that it comes from.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) form: Form,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Atom(Value),
    List(Vec<Term>),
}

impl Term {
    fn atom((value, span): (impl Into<Value>, Range<usize>)) -> Term {
        Term { form: Form::Atom(value.into()), span }
    }

    fn list((items, span): (Vec<Term>, Range<usize>)) -> Term {
        Term { form: Form::List(items), span }
    }

    /// The list of an operator and its operands.
    fn call(operator: &str, operands: impl IntoIterator<Item = Term>, span: Range<usize>) -> Term {
        let operator = Term::atom((operator, span.clone()));
        Term::list((std::iter::once(operator).chain(operands).collect(), span))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Form::Atom(value) = &self.form { value.as_str() } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<&[Term]> {
        if let Form::List(items) = &self.form { Some(items) } else { None }
    }

    /// The elements of a list, or else the term itself.
    pub(crate) fn items(&self) -> &[Term] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// The operator and the operands of a list that starts with a string.
    pub(crate) fn as_call(&self) -> Option<(&str, &[Term])> {
        let (operator, operands) = self.as_list()?.split_first()?;
        Some((operator.as_str()?, operands))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.form, Form::Atom(Value::Undef))
    }

    pub(crate) fn make_lower_case(&mut self) {
        match &mut self.form {
            Form::Atom(Value::String(text)) => *text = text.to_lowercase().into(),
            Form::Atom(_) => {}
            Form::List(items) => with_stack(|| items.iter_mut().for_each(Term::make_lower_case)),
        }
    }

    /// The term as plain data.
    pub(crate) fn value(&self) -> Value {
        match &self.form {
            Form::Atom(value) => value.clone(),
            Form::List(items) => with_stack(|| items.iter().map(Term::value).collect()),
        }
    }
}

/// Reads PQL, or an AST in JSON.
pub(crate) fn parse(source: &Arc<Source>) -> Result<Term> {
    let text = source.text();
    let is_ast = text.trim_start().starts_with('[');
    let query = |input: &mut Input| if is_ast { json::term(input, 0) } else { pql::from(input, 0) };
    let end = (multispace0, expect("the end of the query", eof));
    delimited(multispace0, query, end).parse(LocatingSlice::new(text)).map_err(|fault| {
        let error = match fault.inner().context().next() {
            Some(StrContext::Expected(what)) => error!(BadQuery, "the query needs {what} here"),
            Some(_) => error!(Limit, "the query is nested more than {MAX_NESTING} deep"),
            None => error!(BadQuery, "the query cannot be read from here on"),
        };
        let word = text[fault.offset()..].split(char::is_whitespace).next().unwrap_or_default();
        mark(error, source, fault.offset()..fault.offset() + word.len())
    })
}

/// Gives an error its place in a query.
pub(crate) fn mark(error: Diagnostic, source: &Arc<Source>, bytes: Range<usize>) -> Diagnostic {
    error.at(source.place(Span { start: bytes.start as u32, end: bytes.end as u32 }))
}

/// Makes the failure of `parser` the query's error, which says that `what` is needed.
fn expect<'a, T>(
    what: &'static str,
    parser: impl ModalParser<Input<'a>, T, ContextError>,
) -> impl ModalParser<Input<'a>, T, ContextError> {
    cut_err(parser).context(StrContext::Expected(StrContextValue::Description(what)))
}

/// Runs the parser of a part that lies one level below `depth`.
fn nested<T>(
    input: &mut Input,
    depth: usize,
    parser: impl FnOnce(&mut Input, usize) -> ModalResult<T>,
) -> ModalResult<T> {
    if depth == MAX_NESTING {
        return cut_err(fail).context(StrContext::Label("nesting")).parse_next(input);
    }
    with_stack(|| parser(input, depth + 1))
}

/// One or more items with commas between them.
fn commas<'a, T>(
    item: impl Parser<Input<'a>, T, ErrMode<ContextError>>,
) -> impl ModalParser<Input<'a>, Vec<T>, ContextError> {
    separated(1.., item, (multispace0, ',', multispace0))
}

fn number(input: &mut Input) -> ModalResult<Value> {
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let digits = (opt('-'), digit1, opt(('.', digit1)), opt(exponent)).take();
    let value = |text: &str| match text.parse::<BigInt>() {
        Ok(integer) => Some(Value::from(integer)),
        Err(_) => text.parse::<f64>().ok().filter(|float| float.is_finite()).map(Value::from),
    };
    digits.verify_map(value).parse_next(input)
}

fn boolean(input: &mut Input) -> ModalResult<Value> {
    alt(("true".value(true), "false".value(false))).map(Value::from).parse_next(input)
}

/// A string in these quotes, as it is written.
fn quoted<'a>(quote: char) -> impl ModalParser<Input<'a>, &'a str, ContextError> {
    let content = repeat::<_, _, (), _, _>(0.., alt((preceded('\\', any), none_of(quote))));
    (quote, content, expect("a closing quote", quote)).take()
}

fn double_quoted(input: &mut Input) -> ModalResult<Value> {
    let start = input.checkpoint();
    let Ok(text) = serde_json::from_str::<String>(quoted('"').parse_next(input)?) else {
        input.reset(&start);
        let what = "a string with only JSON's escapes, or one in single quotes,";
        return expect(what, fail).parse_next(input);
    };
    Ok(text.into())
}

fn object(entries: Vec<(Value, Term)>) -> Value {
    let entry = |(key, term): (Value, Term)| (SmolStr::from(key.to_string()), term.value());
    jsonb::object(entries.into_iter().map(entry).collect())
}
