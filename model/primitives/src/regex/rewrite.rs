//! Turns a pattern for Ruby's engine, Onigmo, into one that means the same to Oniguruma.

use std::fmt::Write;

use super::{Flags, MAX_NESTING, RegexError};

/// Which characters `\d`, `\w`, `\s`, `\b` and POSIX brackets know: Ruby's `(?d)`, `(?a)`, `(?u)`.
#[derive(Clone, Copy, PartialEq)]
enum Charset {
    Default,
    Ascii,
    Unicode,
}

#[derive(Clone, Copy)]
struct Mode {
    charset: Charset,
    extended: bool,
    ignore_case: bool,
    looks_behind: bool,
}

struct Rewriter<'a> {
    rest: &'a str,
    out: String,
    mode: Mode,
    /// For each open group, the mode to restore and where in `out` it starts.
    outer: Vec<(Mode, usize)>,
    class_depth: usize,
}

const WORD: &str = "a-zA-Z0-9_";

pub fn rewrite(source: &str, flags: Flags) -> Result<String, RegexError> {
    let mode = Mode {
        charset: Charset::Default,
        extended: flags.contains(Flags::EXTENDED),
        ignore_case: flags.contains(Flags::IGNORE_CASE),
        looks_behind: false,
    };
    let out = String::with_capacity(source.len() + 32);
    let mut rewriter = Rewriter { rest: source, out, mode, outer: Vec::new(), class_depth: 0 };
    rewriter.run()?;
    Ok(rewriter.out)
}

/// The only text that `source` matches, if it has no operator.
pub fn literal(source: &str, flags: Flags) -> Option<Box<[u8]>> {
    if source.is_empty() || flags.bits() & (Flags::IGNORE_CASE | Flags::EXTENDED).bits() != 0 {
        return None;
    }
    let mut text = Vec::new();
    let mut bytes = source.bytes();
    while let Some(byte) = bytes.next() {
        text.push(match byte {
            b'\\' => match bytes.next()? {
                b'n' => b'\n',
                b't' => b'\t',
                b'r' => b'\r',
                other if other.is_ascii_punctuation() || other == b' ' => other,
                _ => return None,
            },
            b'^' | b'$' | b'.' | b'|' | b'?' | b'*' | b'+' | b'(' | b')' | b'[' | b'{' => {
                return None;
            }
            other => other,
        });
    }
    Some(text.into())
}

/// The rest of `source` after each backslash that starts an escape.
pub fn escapes(mut source: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, escape) = source.split_once('\\')?;
        source = escape.strip_prefix('\\').unwrap_or(escape);
        Some(escape)
    })
}

/// Whether the bytes that `source` writes as `\xHH` make up whole characters.
pub fn escapes_are_text(source: &str) -> bool {
    let byte = |escape: &str| u8::from_str_radix(escape.strip_prefix('x')?.get(..2)?, 16).ok();
    String::from_utf8(escapes(source).filter_map(byte).collect()).is_ok()
}

fn invalid(message: &str) -> RegexError {
    RegexError::Invalid(message.into())
}

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn copy(&mut self, length: usize) {
        let taken = self.take(length);
        self.out.push_str(taken);
    }

    fn run(&mut self) -> Result<(), RegexError> {
        while let Some(next) = self.next() {
            let mut start = self.out.len();
            match next {
                '\\' => self.escape()?,
                '[' => self.open_class(),
                ']' if self.class_depth > 0 => {
                    self.class_depth -= 1;
                    self.out.push(next);
                }
                _ if self.class_depth > 0 => self.class_member(next)?,
                '(' => self.open_group()?,
                ')' => {
                    (self.mode, start) = self.outer.pop().unwrap_or((self.mode, start));
                    self.out.push(next);
                }
                '#' if self.mode.extended => {
                    self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
                }
                '*' | '+' | '?' | '{' => self.quantifier(next)?,
                _ => self.out.push(next),
            }
            if self.class_depth == 0 && self.rest.starts_with(['*', '+', '?', '{']) {
                self.wrap_anchor(start);
            }
        }
        Ok(())
    }

    /// Ruby lets an anchor be repeated, as in `$?`. Oniguruma allows that only within a group
    /// that sets an option.
    fn wrap_anchor(&mut self, start: usize) {
        const ANCHORS: &str = r"^ $ \A \b \B \z \Z \G (?= (?! (?<= (?<!";
        let atom = &self.out[start..];
        let is_anchor = match atom.strip_prefix("(?:") {
            Some(choices) => ANCHORS.split(' ').any(|anchor| choices.contains(anchor)),
            None => ANCHORS.split(' ').any(|anchor| atom.starts_with(anchor)),
        };
        if is_anchor {
            self.out.insert_str(start, if self.mode.ignore_case { "(?i:" } else { "(?-i:" });
            self.out.push(')');
        }
    }

    /// Refuses the repetitions that only Oniguruma allows.
    fn quantifier(&mut self, symbol: char) -> Result<(), RegexError> {
        self.out.push(symbol);
        let length = self.rest.bytes().take_while(|&b| b == b',' || b.is_ascii_digit()).count();
        let bounds =
            self.rest[..length].split_once(',').filter(|_| self.rest[length..].starts_with('}'));
        let varies = match bounds.map(|(least, most)| (least.parse::<u32>(), most.parse::<u32>())) {
            _ if symbol != '{' => true,
            Some((Ok(least), Ok(most))) if least > most => {
                return Err(invalid("upper is smaller than lower in repeat range"));
            }
            Some((least, most)) => least != most,
            None => false,
        };
        if varies && self.mode.looks_behind {
            Err(invalid("invalid pattern in look-behind"))
        } else {
            Ok(())
        }
    }

    fn class_member(&mut self, member: char) -> Result<(), RegexError> {
        // A digit may belong to an escape such as `\x20`, whose role is not known here.
        let starts_range =
            !self.out.ends_with('-') && !member.is_ascii_hexdigit() || self.out.ends_with('[');
        self.out.push(member);
        match self.rest.as_bytes() {
            [b'-', b'\\', class, ..] if b"dDwWsShH".contains(class) && starts_range => {
                Err(invalid("char-class value at end of range"))
            }
            _ => Ok(()),
        }
    }

    fn open_class(&mut self) {
        if self.class_depth > 0
            && let Some(name) = self.rest.strip_prefix(':')
            && let end = name.bytes().take_while(|&b| b == b'^' || b.is_ascii_lowercase()).count()
            && name[end..].starts_with(":]")
        {
            self.take(end + 3);
            let (negation, name) = name[..end].split_at(usize::from(name.starts_with('^')));
            let _ = match (self.mode.charset, name) {
                (Charset::Ascii, _) => write!(self.out, "[{negation}[:{name}:]&&[:ascii:]]"),
                (_, "punct") => write!(self.out, r"[{negation}[:punct:]$+<=>\^`|~]"),
                _ => write!(self.out, "[:{negation}{name}:]"),
            };
            return;
        }
        self.class_depth += 1;
        self.out.push('[');
        self.copy(usize::from(self.rest.starts_with('^')));
        // A bracket that comes first is a member of the class.
        self.copy(usize::from(self.rest.starts_with(']')));
    }

    fn open_group(&mut self) -> Result<(), RegexError> {
        if self.outer.len() >= MAX_NESTING {
            return Err(RegexError::Limit("a regular expression is nested too deeply"));
        }
        if self.rest.starts_with("?#") {
            self.out.push_str("(?#)");
            loop {
                match self.next().ok_or_else(|| invalid("end pattern in group"))? {
                    ')' => return Ok(()),
                    '\\' => drop(self.next()),
                    _ => {}
                }
            }
        }
        if self.rest.starts_with("?~") {
            return self.absence();
        }
        let options = self.rest.strip_prefix('?').unwrap_or("");
        let length = options.bytes().take_while(|byte| b"imxadu-".contains(byte)).count();
        let end = options.as_bytes().get(length).filter(|end| length > 0 && b":)".contains(end));
        let Some(&end) = end else {
            self.outer.push((self.mode, self.out.len()));
            self.mode.looks_behind |= options.starts_with("<=") || options.starts_with("<!");
            self.out.push('(');
            self.copy(usize::from(self.rest.starts_with('?')));
            return Ok(());
        };
        if end == b':' {
            self.outer.push((self.mode, self.out.len()));
        }
        self.take(length + 2);
        let mut kept = String::new();
        let mut on = true;
        for option in options[..length].chars() {
            match option {
                'a' | 'd' | 'u' if !on => return Err(invalid("undefined group option")),
                'a' => self.mode.charset = Charset::Ascii,
                'd' => self.mode.charset = Charset::Default,
                'u' => self.mode.charset = Charset::Unicode,
                '-' => on = false,
                'x' => self.mode.extended = on,
                'i' => self.mode.ignore_case = on,
                _ => {}
            }
            if !matches!(option, 'a' | 'd' | 'u') {
                kept.push(option);
            }
        }
        if end == b':' || !kept.is_empty() {
            let _ = write!(self.out, "(?{kept}{}", char::from(end));
        }
        Ok(())
    }

    /// Rewrites `(?~text)`, which matches whatever does not contain the text. That includes all but
    /// the last character of the text, where Oniguruma would stop before the first.
    fn absence(&mut self) -> Result<(), RegexError> {
        let inside = self.rest[2..].split_once(')').map_or("", |(inside, _)| inside);
        let text = literal(inside, Flags::NONE).filter(|_| !self.mode.extended);
        let text = text.ok_or(RegexError::Unsupported("`(?~...)` around more than plain text"))?;
        self.take(inside.len() + 3);
        let most = String::from_utf8_lossy(&text).chars().count() - 1;
        let _ = write!(self.out, "(?m:(?:(?!{inside}).)*(?:(?={inside}).{{0,{most}}}|))");
        Ok(())
    }

    fn escape(&mut self) -> Result<(), RegexError> {
        let letter = self.next().ok_or_else(|| invalid("too short escape sequence"))?;
        match letter {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' if self.mode.charset != Charset::Unicode => {
                self.ascii_class(letter)?;
            }
            'b' | 'B' if self.mode.charset == Charset::Ascii && self.class_depth == 0 => {
                let (a, b) = if letter == 'b' { ('!', '=') } else { ('=', '!') };
                let word = format_args!("[{WORD}]");
                let _ = write!(self.out, "(?-i:(?<={word})(?{a}{word})|(?<!{word})(?{b}{word}))");
            }
            'y' | 'Y' | 'o' => self.out.push(letter),
            'x' if !self.rest.starts_with(|c: char| c.is_ascii_hexdigit()) => {
                return Err(invalid("invalid hex escape"));
            }
            'u' => self.code_points()?,
            _ => self.out.extend(['\\', letter]),
        }
        Ok(())
    }

    fn ascii_class(&mut self, letter: char) -> Result<(), RegexError> {
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9",
            'w' => WORD,
            _ => r"\t-\r\x20",
        };
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        if self.class_depth > 0 {
            let after_dash = self.rest.strip_prefix('-');
            if after_dash.is_some_and(|rest| !rest.starts_with(']') && !rest.starts_with("&&")) {
                return Err(invalid("unmatched range specifier in char-class"));
            }
        }
        // Folding case would let the Kelvin sign into `\w`, and is slow to compile.
        let _ = if self.class_depth == 0 && self.mode.ignore_case {
            write!(self.out, "(?-i:[{negation}{members}])")
        } else {
            write!(self.out, "[{negation}{members}]")
        };
        Ok(())
    }

    /// Rewrites `\uXXXX` and `\u{X Y}`.
    fn code_points(&mut self) -> Result<(), RegexError> {
        let list = match self.rest.strip_prefix('{') {
            Some(rest) => rest.find('}').map(|end| &self.take(end + 2)[1..=end]),
            None => self.rest.get(..4).filter(|hex| !hex.contains(' ')).map(|_| self.take(4)),
        };
        let list = list.filter(|list| !list.trim().is_empty());
        for digits in list.ok_or_else(|| invalid("invalid Unicode escape"))?.split_whitespace() {
            let code = u32::from_str_radix(digits, 16);
            let code = code.map_err(|_| invalid("invalid Unicode escape"))?;
            char::from_u32(code).ok_or_else(|| invalid("invalid Unicode range"))?;
            let _ = write!(self.out, r"\x{{{code:x}}}");
        }
        Ok(())
    }
}
