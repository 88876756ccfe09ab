//! From text to unresolved nodes.

use std::rc::Rc;

use bunraku_primitives::with_stack;
use winnow::combinator::{
    alt, delimited, eof, not, opt, peek, preceded, repeat, repeat_till, separated, terminated,
};
use winnow::error::{ErrMode, ParserError};
use winnow::prelude::*;
use winnow::stream::{Stateful, Stream};
use winnow::token::{any, none_of, one_of, take_till, take_until, take_while};

use super::resolve::resolve;
use super::{Fields, Node, Result, Substitution, add_field};
use crate::{Error, ErrorKind, MAX_DEPTH, Scalar};

/// What cannot be part of a text without quotes.
const RESERVED: &str = "$\"{}[]:=,+#`^?!@*&\\";
/// How many substitutions a text may hold. Each can add a link to a chain of overrides.
const MAX_SUBSTITUTIONS: usize = 4000;

type Input<'t> = Stateful<&'t str, State<'t>>;
type Step<T> = ModalResult<T, Fault>;

#[derive(Debug, Default)]
struct State<'t> {
    text: &'t str,
    /// The keys that lead to the field being read.
    path: Vec<String>,
    /// How many arrays are open.
    arrays: usize,
    substitutions: usize,
}

/// Empty while another rule may still match.
#[derive(Debug)]
struct Fault(Option<Box<Error>>);

impl<'t> ParserError<Input<'t>> for Fault {
    type Inner = Fault;

    fn from_input(_: &Input<'t>) -> Fault {
        Fault(None)
    }

    fn into_inner(self) -> std::result::Result<Fault, Fault> {
        Ok(self)
    }
}

pub(super) fn parse(text: &str, start: usize) -> Result<Node> {
    let mut input = Input { input: &text[start..], state: State { text, ..State::default() } };
    let root = alt((braces, |input: &mut Input| object(input, "")));
    let end = (lines, required(eof, "the end of the text"));
    delimited(lines, root, end).parse_next(&mut input).map_err(|fault| match fault {
        ErrMode::Cut(Fault(Some(error))) => error,
        _ => Error::expected("a field", text, offset(&input)),
    })
}

fn offset(input: &Input) -> usize {
    input.state.text.len() - input.len()
}

fn stop(error: Box<Error>) -> ErrMode<Fault> {
    ErrMode::Cut(Fault(Some(error)))
}

fn refuse(input: &Input, kind: ErrorKind, message: impl Into<String>) -> ErrMode<Fault> {
    stop(Error::new(kind, message, input.state.text, offset(input)))
}

fn expected(input: &Input, what: &str) -> ErrMode<Fault> {
    stop(Error::expected(what, input.state.text, offset(input)))
}

fn required<'t, T>(
    rule: impl ModalParser<Input<'t>, T, Fault>,
    what: &str,
) -> impl ModalParser<Input<'t>, T, Fault> {
    alt((rule, |input: &mut Input<'t>| Err(expected(input, what))))
}

fn blanks<'t>(input: &mut Input<'t>) -> Step<&'t str> {
    take_while(0.., |char: char| char.is_whitespace() && char != '\n').parse_next(input)
}

/// Blanks, comments and line ends.
fn lines<'t>(input: &mut Input<'t>) -> Step<&'t str> {
    let comment = preceded(alt(("#", "//")), take_till(0.., '\n'));
    let space = take_while(1.., char::is_whitespace);
    repeat::<_, _, (), _, _>(0.., alt((space, comment))).take().parse_next(input)
}

/// Elements up to `close`, which is empty for the end of the text.
fn elements<'t, T>(
    input: &mut Input<'t>,
    close: &'static str,
    element: impl ModalParser<Input<'t>, T, Fault>,
) -> Step<Vec<T>> {
    let end = || {
        move |input: &mut Input<'t>| match close {
            "" => eof.parse_next(input),
            mut close => close.parse_next(input),
        }
    };
    let unfinished = |input: &mut Input<'t>| match input.is_empty() {
        true => Err(expected(input, &format!("'{close}'"))),
        false => Ok(()),
    };
    let line_end = lines.verify(|skipped: &str| skipped.contains('\n'));
    let separator = alt(((lines, ',', lines).take(), line_end, terminated(lines, peek(end()))));
    let separator = alt((separator, |input: &mut Input<'t>| {
        (lines, unfinished).parse_next(input)?;
        Err(expected(input, "',' or a new line"))
    }));
    let all = repeat_till(0.., delimited(unfinished, element, separator), end());
    preceded(lines, all).map(|(elements, _)| elements).parse_next(input)
}

fn braces(input: &mut Input) -> Step<Node> {
    '{'.parse_next(input)?;
    object(input, "}")
}

fn object(input: &mut Input, close: &'static str) -> Step<Node> {
    let mut fields = Fields::new();
    elements(input, close, |input: &mut Input| field(input, &mut fields))?;
    Ok(Node::Object(Rc::new(fields)))
}

/// `keys { fields }`, or `keys (= | : | +=) value`
fn field(input: &mut Input, fields: &mut Fields) -> Step<()> {
    if opt(peek(("include", one_of([' ', '"'])))).parse_next(input)?.is_some() {
        return Err(refuse(input, ErrorKind::Unsupported, "'include' is not supported"));
    }
    let (outer, start) = (input.state.path.len(), offset(input));
    let keys = terminated(keys, lines).parse_next(input)?;
    input.state.path.extend(keys);
    let appended = preceded(("+=", lines), |input: &mut Input| {
        let items = Node::Array(Rc::new(vec![value(input)?]));
        let own = substitution(input, input.state.path.clone(), true, start)?;
        Ok(Node::Concatenation(Rc::new(vec![own, items]), start))
    });
    let assigned = preceded((one_of(['=', ':']), lines), value);
    let bare_object = preceded(peek('{'), part);
    let mut value =
        required(alt((appended, assigned, bare_object)), "'=', ':' or '{' after the key")
            .parse_next(input)?;
    let path = &mut input.state.path;
    for key in path.split_off(outer + 1).into_iter().rev() {
        value = Node::Object(Rc::new(Fields::from([(key, value)])));
    }
    let key = path.pop().unwrap_or_default();
    add_field(fields, key, value, path, |present, new| (new, present));
    Ok(())
}

/// A path such as `a."b.c" d`.
fn keys(input: &mut Input) -> Step<Vec<String>> {
    // What starts like a number takes the `+` of `+=` with it.
    let swallowed = numeral.verify(|text: &str| text.contains('+') && number(text).is_none());
    let word = preceded(not(swallowed), unquoted(".")).map(String::from);
    let key = repeat(1.., (blanks, alt((quoted, word))))
        .fold(String::new, |key, (blanks, piece): (&str, String)| key + blanks + &piece);
    let key = terminated(required(key, "a key"), blanks);
    preceded(blanks, separated(1.., key, '.')).parse_next(input)
}

fn unquoted<'t>(also_ends: &'static str) -> impl ModalParser<Input<'t>, &'t str, Fault> {
    let belongs = move |char: char| {
        !char.is_whitespace() && !RESERVED.contains(char) && !also_ends.contains(char)
    };
    repeat::<_, _, (), _, _>(1.., preceded(not("//"), one_of(belongs))).take()
}

fn numeral<'t>(input: &mut Input<'t>) -> Step<&'t str> {
    let rest = take_while(0.., ('0'..='9', 'e', 'E', '+', '-', '.'));
    (one_of(('0'..='9', '-')), rest).take().parse_next(input)
}

fn quoted(input: &mut Input) -> Step<String> {
    const TRIPLE: &str = "\"\"\"";
    if opt(TRIPLE).parse_next(input)?.is_some() {
        // Further quotes at the end belong to the text.
        let text = (take_until(0.., TRIPLE), take_while(3.., '"')).take();
        let text = required(text, "a string that ends").parse_next(input)?;
        return Ok(text[..text.len() - TRIPLE.len()].to_owned());
    }
    // JSON's strings, but an unknown escape is refused.
    let escape = preceded('\\', required(one_of(|c| "\"\\/bfnrtu".contains(c)), "an escape"));
    let body = repeat::<_, _, (), _, _>(0.., alt((none_of(['"', '\\']), escape)));
    peek(('"', body)).parse_next(input)?;
    let start = offset(input);
    let (text, end) = crate::json::unescape(input.state.text, start).map_err(stop)?;
    input.next_slice(end - start);
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn substitution(
    input: &mut Input,
    path: Vec<String>,
    is_optional: bool,
    offset: usize,
) -> Step<Node> {
    input.state.substitutions += 1;
    if input.state.substitutions > MAX_SUBSTITUTIONS {
        let message = format!("there are more than {MAX_SUBSTITUTIONS} substitutions");
        return Err(refuse(input, ErrorKind::Limit, message));
    }
    Ok(Node::Substitution(Rc::new(Substitution { path, is_optional, offset, earlier: None })))
}

/// One or more parts on a line, which are joined.
fn value(input: &mut Input) -> Step<Node> {
    let (start, substitutions) = (offset(input), input.state.substitutions);
    let parts =
        repeat(1.., (blanks, part)).fold(Vec::new, |mut parts, (blanks, part): (&str, _)| {
            parts.extend((!blanks.is_empty()).then(|| Node::Bare(blanks.into())));
            parts.push(part);
            parts
        });
    let mut parts = required(parts, "a value").parse_next(input)?;
    if parts.len() == 1 && !matches!(parts[0], Node::Bare(_)) {
        return Ok(parts.swap_remove(0));
    }
    let joined = Node::Concatenation(Rc::new(parts), start);
    match input.state.substitutions > substitutions {
        true => Ok(joined),
        false => resolve(input.state.text, &joined).map_err(stop),
    }
}

fn part(input: &mut Input) -> Step<Node> {
    if input.state.path.len() + input.state.arrays > MAX_DEPTH {
        return Err(stop(Error::too_deep(MAX_DEPTH, input.state.text, offset(input))));
    }
    match peek(any).parse_next(input)? {
        '{' => with_stack(|| braces(input)),
        '[' => with_stack(|| array(input)),
        '$' => {
            let start = offset(input);
            let mut reference = delimited("${", (opt('?'), keys), required('}', "'}'"));
            let (mark, path) = reference.parse_next(input)?;
            substitution(input, path, mark.is_some(), start)
        }
        '"' => quoted.map(|text| Node::Text(text.into(), None)).parse_next(input),
        _ => simple(input),
    }
}

fn array(input: &mut Input) -> Step<Node> {
    '['.parse_next(input)?;
    input.state.arrays += 1;
    let items = elements(input, "]", value)?;
    input.state.arrays -= 1;
    Ok(Node::Array(Rc::new(items)))
}

/// A number, a keyword or a word. A word that starts with a keyword is two parts.
fn simple(input: &mut Input) -> Step<Node> {
    let keyword = alt((
        "true".value(Scalar::Boolean(true)),
        "false".value(Scalar::Boolean(false)),
        "null".value(Scalar::Null),
    ));
    let numeric = numeral.verify_map(|text: &str| match number(text) {
        None => (!text.contains('+')).then(|| Node::Bare(text.into())),
        meaning => Some(Node::Text(text.into(), meaning)),
    });
    alt((
        keyword
            .with_taken()
            .map(|(meaning, text): (_, &str)| Node::Text(text.into(), Some(meaning))),
        numeric,
        unquoted("").map(|word: &str| Node::Bare(word.into())),
    ))
    .parse_next(input)
}

/// What Ruby's `Integer` or `Float` makes of `text`. A float with no fraction becomes an integer.
fn number(text: &str) -> Option<Scalar<'static>> {
    if !text.contains(['.', 'e', 'E']) {
        return Scalar::integer(
            text,
            if text.trim_start_matches('-').starts_with('0') { 8 } else { 10 },
        );
    }
    let is_between_digits = |(before, after): (&str, &str)| {
        before.ends_with(|char: char| char.is_ascii_digit())
            && after.starts_with(|char: char| char.is_ascii_digit())
    };
    let float: f64 =
        text.parse().ok().filter(|_| text.split_once('.').is_none_or(is_between_digits))?;
    if float.fract() == 0.0 {
        Scalar::integer(&format!("{float:.0}"), 10)
    } else {
        Some(Scalar::Float(float))
    }
}
