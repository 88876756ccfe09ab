//! JSON as Ruby reads it. Beyond the standard, it takes comments, any escape and huge integers.

use bunraku_primitives::with_stack;

use crate::{Builder, Document, Error, ErrorKind, MAX_DEPTH, Refusal, Scalar};

type Result<T> = std::result::Result<T, Box<Error>>;

/// The options of `JSON.parse` that change what is accepted.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Whether `NaN`, `Infinity` and `-Infinity` are numbers.
    pub allow_nan: bool,
    /// How deeply values may nest. [`MAX_DEPTH`] applies as well.
    pub max_nesting: usize,
}

impl Default for ReadOptions {
    fn default() -> ReadOptions {
        ReadOptions { allow_nan: false, max_nesting: 100 }
    }
}

/// Reads `text` as `JSON.parse` does.
pub fn read<B: Builder>(text: &str, builder: &mut B) -> Result<Document<B::Value>> {
    read_with(text, builder, ReadOptions::default())
}

/// Reads `text` as `JSON.parse` does with options.
pub fn read_with<B: Builder>(
    text: &str,
    builder: &mut B,
    options: ReadOptions,
) -> Result<Document<B::Value>> {
    let start = crate::byte_order_mark_len(text);
    let mut reader = Reader { text, at: start, builder, options };
    let value = reader.value(0)?;
    match reader.peek()? {
        None => Ok(Document { value, had_byte_order_mark: start > 0 }),
        Some(_) => Err(reader.expected("the end of the text")),
    }
}

/// Fails where [`read`] would, and builds nothing.
pub fn check(text: &str) -> Result<()> {
    read(text, &mut Discard).map(drop)
}

struct Discard;

impl Builder for Discard {
    type Value = ();

    fn scalar(&mut self, _: Scalar<'_>) -> std::result::Result<(), Refusal> {
        Ok(())
    }

    fn array(&mut self, _: Vec<()>) {}

    fn hash(&mut self, _: Vec<((), ())>) {}

    fn entries(&mut self, (): &()) -> Option<Vec<((), ())>> {
        None
    }
}

struct Reader<'a, B> {
    text: &'a str,
    at: usize,
    builder: &'a mut B,
    options: ReadOptions,
}

impl<'a, B: Builder> Reader<'a, B> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn syntax(&self, message: impl Into<String>) -> Box<Error> {
        Error::new(ErrorKind::Syntax, message, self.text, self.at)
    }

    fn expected(&self, what: &str) -> Box<Error> {
        Error::expected(what, self.text, self.at)
    }

    /// Skips blanks and comments, and gives the byte after them.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                Some(b'/') => {
                    let end = match self.text.as_bytes().get(self.at + 1) {
                        Some(b'/') => "\n",
                        Some(b'*') => "*/",
                        _ => return Ok(Some(b'/')),
                    };
                    let length = self.rest()[2..].find(end);
                    let length = length.ok_or_else(|| self.syntax("the comment does not end"))?;
                    self.at += 2 + length + end.len();
                }
                next => return Ok(next.copied()),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == Some(byte);
        self.at += usize::from(found);
        Ok(found)
    }

    fn value(&mut self, depth: usize) -> Result<B::Value> {
        let next = self.peek()?;
        let start = self.at;
        let scalar = match next {
            Some(b'"') => return self.string(false),
            Some(open @ (b'[' | b'{')) => {
                let limit = self.options.max_nesting.min(MAX_DEPTH);
                if depth >= limit {
                    return Err(Error::too_deep(limit, self.text, start));
                }
                self.at += 1;
                return with_stack(|| match open {
                    b'[' => self.array(depth + 1),
                    _ => self.object(depth + 1),
                });
            }
            Some(b'-' | b'0'..=b'9') if !self.rest().starts_with("-I") => self.number()?,
            _ => self.word()?,
        };
        self.builder.scalar(scalar).map_err(|refusal| Error::refused(refusal, self.text, start))
    }

    fn word(&mut self) -> Result<Scalar<'static>> {
        const WORDS: &[(&str, Scalar)] = &[
            ("null", Scalar::Null),
            ("true", Scalar::Boolean(true)),
            ("false", Scalar::Boolean(false)),
            ("NaN", Scalar::Float(f64::NAN)),
            ("Infinity", Scalar::Float(f64::INFINITY)),
            ("-Infinity", Scalar::Float(f64::NEG_INFINITY)),
        ];
        let words = if self.options.allow_nan { WORDS } else { &WORDS[..3] };
        let found = words.iter().find(|(word, _)| self.rest().starts_with(word));
        let (word, scalar) = found.ok_or_else(|| self.expected("a value"))?;
        self.at += word.len();
        Ok(scalar.clone())
    }

    fn array(&mut self, depth: usize) -> Result<B::Value> {
        let mut items = Vec::new();
        while !self.eat(b']')? {
            if !items.is_empty() && !self.eat(b',')? {
                return Err(self.expected("',' or ']'"));
            }
            items.push(self.value(depth)?);
        }
        Ok(self.builder.array(items))
    }

    fn object(&mut self, depth: usize) -> Result<B::Value> {
        let mut entries = Vec::new();
        while !self.eat(b'}')? {
            if !entries.is_empty() && !self.eat(b',')? {
                return Err(self.expected("',' or '}'"));
            }
            if self.peek()? != Some(b'"') {
                return Err(self.expected("a key in double quotes"));
            }
            let key = self.string(true)?;
            if !self.eat(b':')? {
                return Err(self.expected("':'"));
            }
            entries.push((key, self.value(depth)?));
        }
        Ok(self.builder.hash(entries))
    }

    /// Skips one of `bytes` if it comes next.
    fn skip_one(&mut self, bytes: &[u8]) -> bool {
        let found = self.text.as_bytes().get(self.at).is_some_and(|next| bytes.contains(next));
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> Result<()> {
        match self.rest().bytes().take_while(u8::is_ascii_digit).count() {
            0 => return Err(self.expected("a digit")),
            count => self.at += count,
        }
        Ok(())
    }

    fn number(&mut self) -> Result<Scalar<'static>> {
        let start = self.at;
        self.skip_one(b"-");
        if !self.skip_one(b"0") {
            self.digits()?;
        }
        let whole_end = self.at;
        if self.skip_one(b".") {
            self.digits()?;
        }
        if self.skip_one(b"eE") {
            self.skip_one(b"+-");
            self.digits()?;
        }
        let number = &self.text[start..self.at];
        let scalar = match self.at == whole_end {
            true => Scalar::integer(number, 10),
            false => number.parse().ok().map(Scalar::Float),
        };
        scalar.ok_or_else(|| self.expected("a number"))
    }

    fn string(&mut self, is_key: bool) -> Result<B::Value> {
        let start = self.at;
        let unescaped;
        let run = plain_run(&self.rest()[1..]);
        let scalar = if self.rest()[1 + run.len()..].starts_with('"') {
            self.at += run.len() + 2;
            Scalar::String(run)
        } else {
            (unescaped, self.at) = unescape(self.text, start)?;
            str::from_utf8(&unescaped).map_or(Scalar::Bytes(&unescaped), Scalar::String)
        };
        let built = if is_key { self.builder.key(scalar) } else { self.builder.scalar(scalar) };
        built.map_err(|refusal| Error::refused(refusal, self.text, start))
    }
}

/// The start of `text` that stands for itself in a string.
fn plain_run(text: &str) -> &str {
    let end = text.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20));
    &text[..end.unwrap_or(text.len())]
}

/// The bytes of the string whose opening quote is at `start`, and where it ends.
pub(crate) fn unescape(text: &str, start: usize) -> Result<(Vec<u8>, usize)> {
    let (mut bytes, mut rest) = (Vec::new(), &text[start + 1..]);
    let expected = |what, rest: &str| Error::expected(what, text, text.len() - rest.len());
    let code_unit = |rest: &mut &str| {
        let digits = rest.get(..4).filter(|hex| !hex.starts_with('+'));
        let unit = digits.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let unit = unit.ok_or_else(|| expected("four hexadecimal digits", rest))?;
        *rest = &rest[4..];
        Result::Ok(unit)
    };
    loop {
        let run = plain_run(rest);
        bytes.extend_from_slice(run.as_bytes());
        let mut chars = rest[run.len()..].chars();
        let letter = match chars.next() {
            Some('"') => return Ok((bytes, text.len() - chars.as_str().len())),
            Some('\\') => chars.next().filter(|letter| *letter >= ' '),
            _ => None,
        };
        let letter = letter.ok_or_else(|| expected("the closing quote", &rest[run.len()..]))?;
        rest = chars.as_str();
        let mut code = match letter {
            'b' => 8,
            'f' => 12,
            'n' => 10,
            'r' => 13,
            't' => 9,
            'u' => code_unit(&mut rest)?,
            other => u32::from(other),
        };
        if let (0xd800..0xdc00, Some(low)) = (code, rest.strip_prefix("\\u")) {
            rest = low;
            code = 0x10000 + ((code & 0x3ff) << 10 | code_unit(&mut rest)? & 0x3ff);
        }
        match char::from_u32(code) {
            Some(char) => bytes.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes()),
            // Ruby encodes half a surrogate pair as if it were a character.
            None => {
                bytes.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8])
            }
        }
    }
}
