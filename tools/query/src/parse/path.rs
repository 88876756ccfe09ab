//! Dotted paths, such as `facts.disks[0]."a.b"`.

use smol_str::SmolStr;
use winnow::ascii::dec_uint;
use winnow::combinator::{alt, delimited, eof, peek, preceded, repeat, repeat_till};
use winnow::error::ContextError;
use winnow::prelude::*;
use winnow::token::{any, take_till};

/// One step from a JSON value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Key(SmolStr),
    Index(usize),
    /// Digits that name a key of an object or an element of an array, whichever is there.
    KeyOrIndex(SmolStr),
    /// `match("…")`, which stands for all the paths of facts that fit.
    Match(SmolStr),
}

/// The column that a path starts from, and its steps.
pub(crate) fn parse(text: &str) -> Option<(&str, Vec<Step>)> {
    let steps = repeat(0.., preceded('.', segment)).map(|all: Vec<Vec<Step>>| all.concat());
    (take_till(1.., '.'), steps).parse(text).ok()
}

fn segment(input: &mut &str) -> winnow::Result<Vec<Step>> {
    alt((
        enclosed("match(\"", "\")").map(|pattern| vec![Step::Match(pattern.into())]),
        alt((enclosed("\"", "\""), take_till(1.., '.'))).map(key_and_index),
    ))
    .parse_next(input)
}

/// The text from `open` to the first `close` that ends a segment.
fn enclosed<'a>(
    open: &'static str,
    close: &'static str,
) -> impl Parser<&'a str, &'a str, ContextError> {
    let end = peek((close, alt((".", eof))));
    delimited(open, repeat_till::<_, _, (), _, _, _, _>(1.., any, end).take(), close)
}

fn key_and_index(text: &str) -> Vec<Step> {
    let index = || (delimited('[', dec_uint::<_, usize, ContextError>, ']'), eof);
    let key = repeat_till::<_, _, (), _, _, _, _>(1.., any, peek(index())).take();
    match (key, index()).parse(text) {
        Ok((key, (index, _))) => vec![Step::Key(key.into()), Step::Index(index)],
        Err(_) => vec![Step::Key(text.into())],
    }
}
