//! Reading a format's directives, and finding the argument of each.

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
            let before = self.rest;
            let byte = self.rest.split_off_first().copied().unwrap_or(0);
            let mut width = None;
            match byte {
                b' ' | b'#' | b'+' | b'-' | b'0' if has_precision => {
                    return fail("flag after precision");
                }
                b' ' | b'#' | b'+' | b'-' | b'0' if has_width => return fail("flag after width"),
                b' ' => directive.space = true,
                b'#' => directive.alternate = true,
                b'+' => directive.plus = true,
                b'-' => directive.left = true,
                b'0' => directive.zero = true,
                b'1'..=b'9' => {
                    self.rest = before;
                    let number = self.number("width")?;
                    if !self.eat(b'$') {
                        width = Some(number);
                    } else if value.replace(self.numbered(number, arguments)?).is_some() {
                        return fail(&format!("value given twice - {number}$"));
                    }
                }
                b'*' => width = Some(self.star(arguments)?),
                b'.' if has_precision => return fail("precision given twice"),
                b'.' => {
                    has_precision = true;
                    let precision = match self.eat(b'*') {
                        true => self.star(arguments)?,
                        false => self.number("precision")?,
                    };
                    directive.precision = usize::try_from(precision).ok();
                }
                b'<' | b'{' => {
                    if value.replace(self.named(before, arguments)?).is_some() {
                        return fail("a directive names its argument twice");
                    }
                    if byte == b'{' {
                        break b's';
                    }
                }
                b'%' | b'\n' | 0 => return fail("invalid format character - %"),
                _ if b"diuoxXbBfeEgGaAcsp".contains(&byte) => break byte,
                b'!'..=b'~' => {
                    return fail(&format!("malformed format string - %{}", char::from(byte)));
                }
                _ => return fail("malformed format string"),
            }
            match width {
                Some(_) if has_width => return fail("width given twice"),
                Some(_) if has_precision => return fail("width after precision"),
                Some(width) => {
                    has_width = true;
                    directive.left |= width < 0;
                    directive.width = width.unsigned_abs() as usize;
                }
                None => {}
            }
        };
        let precision = directive.precision.filter(|_| !b"spc".contains(&directive.letter));
        if directive.width.max(precision.unwrap_or(0)) > MAX_TEXT_BYTES {
            return Err(FormatError::Limit.into());
        }
        Ok((directive, value.map_or_else(|| self.in_order(arguments), Ok)?))
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self, what: &str) -> Result<i32, FormatError> {
        let mut number = 0i32;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            let next = number.checked_mul(10).and_then(|n| n.checked_add((digit - b'0').into()));
            number = next.ok_or_else(|| malformed(format!("{what} too big")))?;
            self.rest = rest;
        }
        if self.rest.is_empty() {
            return Err(malformed("malformed format string - %*[0-9]"));
        }
        Ok(number)
    }

    /// The width or precision that `*` or `*2$` takes from the arguments.
    fn star<A: Arguments>(&mut self, arguments: &mut A) -> Result<i32, A::Error> {
        let before = self.rest;
        let number = self.number("val")?;
        let value = if self.eat(b'$') {
            self.numbered(number, arguments)?
        } else {
            self.rest = before;
            self.in_order(arguments)?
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

    /// The argument for the `<name>` or `{name}` that `text` starts with.
    fn named<A: Arguments>(
        &mut self,
        text: &'a [u8],
        arguments: &mut A,
    ) -> Result<A::Value, A::Error> {
        let end = memchr::memchr(if text[0] == b'<' { b'>' } else { b'}' }, text);
        let end = end.ok_or_else(|| malformed("malformed name - unmatched parenthesis"))?;
        let written = String::from_utf8_lossy(&text[..=end]);
        self.rest = &text[end + 1..];
        self.address(Addressing::Named, format_args!("named{written}"))?;
        if !arguments.is_one_hash() {
            return Err(malformed("one hash required").into());
        }
        let value = arguments.named(&written[1..written.len() - 1])?;
        value.ok_or_else(|| FormatError::Key(format!("key{written} not found")).into())
    }
}
