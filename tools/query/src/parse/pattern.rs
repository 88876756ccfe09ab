//! PostgreSQL's regular expressions, rewritten as Ruby's.

use bunraku_model::{Result, bail, error};
use bunraku_primitives::regex::{Flags, Regex, RegexError, escape};
use winnow::ascii::{alpha1, digit0, digit1};
use winnow::combinator::{alt, delimited, empty, not, opt, peek, preceded, repeat, terminated};
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_while};

/// What the options at the start of a pattern say about newlines.
#[derive(Clone, Copy, Default)]
struct Lines {
    /// `^` and `$` match at each line.
    anchor: bool,
    /// `.` and `[^…]` match no newline.
    stop: bool,
}

pub(crate) fn compile(pattern: &str) -> Result<Regex> {
    let invalid = |why: &dyn std::fmt::Display| error!(BadQuery, "bad regular expression: {why}");
    let mut rest = pattern;
    let options = options(&mut rest).unwrap_or_default();
    let (mut flags, mut lines, mut is_literal) = (Flags::NONE, Lines::default(), false);
    for option in options.chars() {
        match option {
            'c' | 't' => {}
            'i' => flags = flags | Flags::IGNORE_CASE,
            'x' => flags = flags | Flags::EXTENDED,
            'q' => is_literal = true,
            'm' | 'n' | 'p' | 's' | 'w' => {
                lines = Lines { anchor: "mnw".contains(option), stop: "mnp".contains(option) }
            }
            'b' | 'e' => bail!(Unsupported, "the option (?{option}) in a query's pattern"),
            _ => return Err(invalid(&format_args!("there is no option '{option}'"))),
        }
    }
    let ruby = match is_literal {
        true => escape(rest).to_string(),
        false => repeat(0.., |input: &mut &str| piece(input, lines))
            .map(|pieces: Vec<String>| pieces.concat())
            .parse(rest)
            .map_err(|fault| {
                invalid(&format_args!("PostgreSQL does not take '{}'", &rest[fault.offset()..]))
            })?,
    };
    let flags = if lines.stop { flags } else { flags | Flags::MULTILINE };
    Regex::with_flags(&ruby, flags).map_err(|fault| match fault {
        RegexError::Invalid(why) => invalid(&why),
        other => other.into(),
    })
}

fn options<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let embedded = opt(delimited("(?", alpha1, ')')).map(Option::unwrap_or_default);
    alt(("***=".value("q"), preceded(opt("***:"), embedded))).parse_next(input)
}

fn piece(input: &mut &str, lines: Lines) -> winnow::Result<String> {
    let bound = || ('{', digit1, opt((',', digit0)), '}');
    let quantifier = || alt((one_of(['*', '+', '?']).void(), bound().void()));
    let group = alt(("(?:", "(?=", "(?!", "(?<=", "(?<!", "(?#", terminated("(", not('?'))));
    let fixed = alt((
        (quantifier(), opt('?'), not(quantifier())).take(),
        group,
        '^'.value(if lines.anchor { "^" } else { r"\A" }),
        '$'.value(if lines.anchor { "$" } else { r"\z" }),
        terminated('{', not(digit1)).value(r"\{"),
        alt((r"\m", "[[:<:]]")).value(r"\b(?=[[:word:]])"),
        alt((r"\M", "[[:>:]]")).value(r"\b(?<=[[:word:]])"),
        alt((r"\y".value(r"\b"), r"\Y".value(r"\B"), r"\Z".value(r"\z"), r"\A")),
        none_of(['*', '+', '?', '{', '(', '[', '\\']).take(),
    ));
    let class = |input: &mut &str| class(input, lines);
    alt((fixed.map(str::to_owned), escaped.map(str::to_owned), class)).parse_next(input)
}

/// An escape that means the same inside and outside brackets.
fn escaped<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let is_shared = |char: char| !char.is_ascii_alphabetic() || "acdDefnrsStuvx".contains(char);
    alt((
        r"\w".value("[[:word:]]"),
        r"\W".value("[^[:word:]]"),
        r"\b".value(r"\x08"),
        r"\B".value(r"\\"),
        ('\\', any.verify(move |char| is_shared(*char))).take(),
    ))
    .parse_next(input)
}

fn class(input: &mut &str, lines: Lines) -> winnow::Result<String> {
    let named = ("[:", take_while(1.., char::is_alphabetic), ":]").take();
    let member = alt((
        named,
        escaped,
        terminated('[', not(one_of(['.', '=', ':']))).value(r"\["),
        '&'.value(r"\&"),
        none_of(['[', ']', '\\']).take(),
    ));
    let negation = alt(('^'.value(if lines.stop { r"^\n" } else { "^" }), empty.value("")));
    let first = alt((']'.value(r"\]"), ('-', peek(not('-'))).value(r"\-"), empty.value("")));
    delimited('[', (negation, first, repeat(0.., member)), ']')
        .map(|(negation, first, members): (_, _, Vec<&str>)| {
            format!("[{negation}{first}{}]", members.concat())
        })
        .parse_next(input)
}
