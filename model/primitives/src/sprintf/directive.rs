//! Reading a format's directives, and finding the argument of each.

use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, dispatch, empty, opt, peek, preceded, terminated};
use winnow::error::EmptyError;
use winnow::token::{any, take_till};

use super::{Arguments, FormatError, malformed, small};
use crate::MAX_TEXT_BYTES;

/// One `%...` of a format.
#[derive(Default)]
pub struct Directive {
    pub letter: u8,
    pub left: bool,
    pub plus: bool,
    pub space: bool,
    pub zero: bool,
    pub alternate: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Directive {
    /// What a number starts with.
    pub fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    /// How many characters a number must be filled to with zeros.
    pub fn zero_width(&self) -> usize {
        if self.zero && !self.left { self.width } else { 0 }
    }
}

/// How a format refers to its arguments. It cannot mix the ways.
#[derive(Clone, Copy)]
enum Addressing {
    /// In order, with this many taken so far.
    InOrder(usize),
    Numbered,
    Named,
}

/// One part of a directive. Ruby takes them in nearly any order.
#[derive(Clone)]
enum Piece<'a> {
    Flag(u8),
    /// `2$`
    Position(&'a [u8]),
    Width(Size<'a>),
    Precision(Size<'a>),
    /// `<name>` or `{name}`, with its brackets.
    Name(&'a [u8]),
    Letter(u8),
}

#[derive(Clone)]
enum Size<'a> {
    Digits(&'a [u8]),
    /// `*` or `*2$`
    Argument(Option<&'a [u8]>),
}

fn piece<'a>(input: &mut &'a [u8]) -> Result<Piece<'a>, EmptyError> {
    let star = || preceded(b'*', opt(terminated(digit0, b'$'))).map(Size::Argument);
    let name = |close: u8| (take_till(1.., close), close).take().map(Piece::Name);
    dispatch! {peek(opt(any));
        Some(b' ' | b'#' | b'+' | b'-' | b'0') => any.map(Piece::Flag),
        Some(b'1'..=b'9') => alt((
            terminated(digit1, b'$').map(Piece::Position),
            digit1.map(Size::Digits).map(Piece::Width),
        )),
        Some(b'*') => star().map(Piece::Width),
        Some(b'.') => preceded(b'.', alt((star(), digit0.map(Size::Digits)))).map(Piece::Precision),
        Some(b'<') => name(b'>'),
        Some(b'{') => name(b'}'),
        Some(_) => any.map(Piece::Letter),
        None => empty.value(Piece::Letter(0)),
    }
    .parse_next(input)
}

fn number(digits: &[u8], what: &str) -> Result<i32, FormatError> {
    let append =
        |number: i32, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    digits.iter().try_fold(0, append).ok_or_else(|| malformed(format!("{what} too big")))
}

pub struct Reader<'a> {
    rest: &'a [u8],
    addressing: Addressing,
}

impl<'a> Reader<'a> {
    pub fn new(template: &'a [u8]) -> Reader<'a> {
        Reader { rest: template, addressing: Addressing::InOrder(0) }
    }

    /// Copies the text up to the next directive to `out`, and reads that directive.
    pub fn next<A: Arguments>(
        &mut self,
        arguments: &mut A,
        out: &mut Vec<u8>,
    ) -> Result<Option<(Directive, A::Value)>, A::Error> {
        while let Some(at) = memchr::memchr(b'%', self.rest) {
            out.extend_from_slice(&self.rest[..at]);
            self.rest = &self.rest[at + 1..];
            match self.rest {
                [] => {
                    let message = "incomplete format specifier; use %% (double %) instead";
                    return Err(malformed(message).into());
                }
                [b'%', rest @ ..] => self.rest = rest,
                [b'\n' | 0, ..] if arguments.follows_ruby_4() => {
                    return Err(malformed("malformed format string").into());
                }
                [b'\n' | 0, ..] => {}
                _ => return self.directive(arguments).map(Some),
            }
            out.push(b'%');
        }
        out.extend_from_slice(self.rest);
        Ok(None)
    }

    fn directive<A: Arguments>(
        &mut self,
        arguments: &mut A,
    ) -> Result<(Directive, A::Value), A::Error> {
        let fail = |message: &str| Err(malformed(message).into());
        let mut directive = Directive::default();
        let (mut has_width, mut has_precision) = (false, false);
        let mut value = None;
        directive.letter = loop {
            let Ok(piece) = piece(&mut self.rest) else {
                return fail("malformed name - unmatched parenthesis");
            };
            match piece {
                Piece::Flag(_) if has_precision => return fail("flag after precision"),
                Piece::Flag(_) if has_width => return fail("flag after width"),
                Piece::Flag(b' ') => directive.space = true,
                Piece::Flag(b'#') => directive.alternate = true,
                Piece::Flag(b'+') => directive.plus = true,
                Piece::Flag(b'-') => directive.left = true,
                Piece::Flag(_) => directive.zero = true,
                Piece::Position(digits) => {
                    let number = number(digits, "width")?;
                    if value.replace(self.numbered(number, arguments)?).is_some() {
                        return fail(&format!("value given twice - {number}$"));
                    }
                }
                Piece::Width(_) if has_width => return fail("width given twice"),
                Piece::Width(_) if has_precision => return fail("width after precision"),
                Piece::Width(size) => {
                    let width = self.size(size, "width", arguments)?;
                    has_width = true;
                    directive.left |= width < 0;
                    directive.width = width.unsigned_abs() as usize;
                }
                Piece::Precision(_) if has_precision => return fail("precision given twice"),
                Piece::Precision(size) => {
                    has_precision = true;
                    directive.precision = self.size(size, "precision", arguments)?.try_into().ok();
                }
                Piece::Name(written) => {
                    if value.replace(self.named(written, arguments)?).is_some() {
                        return fail("a directive names its argument twice");
                    } else if written[0] == b'{' {
                        break b's';
                    }
                }
                Piece::Letter(b'%' | b'\n' | 0) => return fail("invalid format character - %"),
                Piece::Letter(byte) if b"diuoxXbBfeEgGaAcsp".contains(&byte) => break byte,
                Piece::Letter(byte @ b'!'..=b'~') => {
                    return fail(&format!("malformed format string - %{}", char::from(byte)));
                }
                Piece::Letter(_) => return fail("malformed format string"),
            }
        };
        let precision = directive.precision.filter(|_| !b"spc".contains(&directive.letter));
        if directive.width.max(precision.unwrap_or(0)) > MAX_TEXT_BYTES {
            return Err(FormatError::Limit.into());
        }
        Ok((directive, value.map_or_else(|| self.in_order(arguments), Ok)?))
    }

    /// A width or precision, which `*` takes from the arguments.
    fn size<A: Arguments>(
        &mut self,
        size: Size,
        what: &str,
        arguments: &mut A,
    ) -> Result<i32, A::Error> {
        let value = match size {
            Size::Argument(Some(digits)) => self.numbered(number(digits, "val")?, arguments)?,
            _ if self.rest.is_empty() => {
                return Err(malformed("malformed format string - %*[0-9]").into());
            }
            Size::Argument(None) => self.in_order(arguments)?,
            Size::Digits(digits) => return Ok(number(digits, what)?),
        };
        Ok(small(arguments.operand(&value, false)?)?)
    }

    fn in_order<A: Arguments>(&mut self, arguments: &mut A) -> Result<A::Value, FormatError> {
        let taken = match self.addressing {
            Addressing::InOrder(taken) => taken,
            Addressing::Numbered => return Err(malformed("unnumbered(1) mixed with numbered")),
            Addressing::Named => return Err(malformed("unnumbered(1) mixed with named")),
        };
        self.addressing = Addressing::InOrder(taken + 1);
        arguments.positional(taken).ok_or_else(|| malformed("too few arguments"))
    }

    /// Switches to `wanted`, unless another way is in use.
    fn address(
        &mut self,
        wanted: Addressing,
        what: std::fmt::Arguments,
    ) -> Result<(), FormatError> {
        let earlier = match (std::mem::replace(&mut self.addressing, wanted), wanted) {
            (Addressing::InOrder(taken @ 1..), _) => format!("unnumbered({taken})"),
            (Addressing::Numbered, Addressing::Named) => "numbered".into(),
            (Addressing::Named, Addressing::Numbered) => "named".into(),
            _ => return Ok(()),
        };
        Err(malformed(format!("{what} after {earlier}")))
    }

    fn numbered<A: Arguments>(
        &mut self,
        number: i32,
        arguments: &mut A,
    ) -> Result<A::Value, FormatError> {
        self.address(Addressing::Numbered, format_args!("numbered({number})"))?;
        let index = usize::try_from(number - 1);
        let index = index.map_err(|_| malformed(format!("invalid index - {number}$")))?;
        arguments.positional(index).ok_or_else(|| malformed("too few arguments"))
    }

    /// The argument for `<name>` or `{name}`.
    fn named<A: Arguments>(
        &mut self,
        text: &'a [u8],
        arguments: &mut A,
    ) -> Result<A::Value, A::Error> {
        let written = String::from_utf8_lossy(text);
        self.address(Addressing::Named, format_args!("named{written}"))?;
        if !arguments.is_one_hash() {
            return Err(malformed("one hash required").into());
        }
        let value = arguments.named(&written[1..written.len() - 1])?;
        value.ok_or_else(|| FormatError::Key(format!("key{written} not found")).into())
    }
}
