//! Names, keywords, variables and numbers.

use super::Scanner;
use crate::TokenKind::{self, *};
use crate::{Feature, SourceKind};

/// The bytes that Ruby's `\w` matches.
static WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline(always)]
fn is_word(byte: u8) -> bool {
    WORD_BYTES[byte as usize]
}

fn is_word_or_hyphen(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

impl Scanner<'_> {
    /// The end of the run of bytes that starts at `from`.
    #[inline(always)]
    fn run(&self, mut from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while from < bytes.len() && belongs(bytes[from]) {
            from += 1;
        }
        from
    }

    #[inline(always)]
    fn colons_at(&self, at: usize) -> bool {
        self.byte(at) == b':' && self.byte(at + 1) == b':'
    }

    /// The end of a name that may start with `::`, and whose segments start with a byte that
    /// `opens` accepts. If there is no such name, this is `from`.
    #[inline(always)]
    fn qualified(
        &self,
        from: usize,
        opens: impl Fn(u8) -> bool,
        rest: impl Fn(u8) -> bool,
    ) -> usize {
        let mut end = if opens(self.byte(from)) { self.run(from, &rest) } else { from };
        while self.colons_at(end) && opens(self.byte(end + 2)) {
            end = self.run(end + 2, &rest);
        }
        end
    }

    /// The end of the variable's name that starts at `from`, or `from` if there is none.
    #[inline]
    pub(super) fn variable_end(&self, from: usize) -> usize {
        match self.has(Feature::Expressions) {
            true => self.qualified(from, is_word, is_word),
            false => self.run(from, is_word),
        }
    }

    /// A lone `$` is a variable too, which validation refuses.
    #[inline]
    pub(super) fn variable(&mut self) {
        self.take(Variable, self.variable_end(self.at + 1) - self.at);
    }

    #[inline]
    pub(super) fn word(&mut self) {
        if self.has(Feature::HyphenatedNames) {
            return self.hyphenated_name();
        }
        let start = self.at;
        let mut kind = Name;
        loop {
            if self.colons_at(self.at) {
                self.at += 2;
            }
            if self.peek(0) == b'_' {
                kind = Word;
            }
            self.at = self.run(self.at, is_word);
            while self.peek(0) == b'-' {
                let after_hyphens = self.run(self.at, |byte| byte == b'-');
                if !is_word(self.byte(after_hyphens)) {
                    break;
                }
                kind = Word;
                self.at = self.run(after_hyphens, is_word);
            }
            if !(self.colons_at(self.at) && matches!(self.peek(2), b'a'..=b'z' | b'_')) {
                break;
            }
        }
        self.emit(self.keyword(start).unwrap_or(kind), start);
    }

    /// A name of dialect 3.2, which may start with a digit and end with a hyphen.
    fn hyphenated_name(&mut self) {
        let start = self.at;
        self.at = self.hyphenated_name_end();
        if self.at == start {
            return self.take(Unknown, 1);
        }
        self.emit(self.keyword(start).unwrap_or(Name), start);
    }

    fn hyphenated_name_end(&self) -> usize {
        self.qualified(self.at, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'), is_word_or_hyphen)
    }

    /// The keyword that the text from `start` up to here is in this dialect.
    #[inline]
    fn keyword(&self, start: usize) -> Option<TokenKind> {
        TokenKind::keyword(&self.text[start..self.at]).filter(|keyword| match keyword {
            And | Or | In | If | Elsif | Else | Unless | Undef => self.has(Feature::Expressions),
            Import | Include | TagKeyword => !self.has(Feature::Expressions),
            Function | Type | Attr | Private => self.has(Feature::DataTypes),
            Application | Site | Produces | Consumes => self.has(Feature::Applications),
            Plan | Apply => self.options.kind == SourceKind::Plan && self.has(Feature::Plans),
            _ => true,
        })
    }

    #[inline]
    pub(super) fn type_name(&mut self) {
        let start = self.at;
        let capital = |byte: u8| byte.is_ascii_uppercase();
        if self.has(Feature::HyphenatedNames) {
            return self.take(TypeName, self.qualified(start, capital, is_word_or_hyphen) - start);
        }
        self.at = self.qualified(start, capital, is_word);
        if !self.colons_at(self.at) {
            return self.emit(TypeName, start);
        }
        self.at = self.variable_end(self.at).max(self.at + 2);
        let name = &self.text[start..self.at];
        let error = self
            .error(start, format!("'{name}' is not a valid type name"))
            .hint("start each part with a capital for a type, or with a small letter for a class");
        self.fault(start, error);
    }

    /// A name that starts with `::`.
    pub(super) fn rooted_name(&mut self) {
        match self.peek(2) {
            b'A'..=b'Z' => self.type_name(),
            b'a'..=b'z' | b'_' => self.word(),
            b'0'..=b'9' if self.has(Feature::HyphenatedNames) => self.word(),
            _ => {
                let start = self.at;
                self.at = self.run(start + 2, is_word);
                self.fault(start, self.error(start, "a letter must follow `::` in a name"));
            }
        }
    }

    pub(super) fn number(&mut self) {
        let start = self.at;
        let is_hex = self.peek(0) == b'0' && matches!(self.peek(1), b'x' | b'X');
        let end = match is_hex {
            true => self.run(start + 2, |byte| byte.is_ascii_hexdigit()),
            false => self.decimal_end(),
        };
        let is_name = self.has(Feature::HyphenatedNames) && self.hyphenated_name_end() > end;
        self.at = if is_name { self.hyphenated_name_end() } else { self.run(end, is_word) };
        let text = &self.text[start..self.at];
        let is_octal =
            !is_hex && text.len() > 1 && text.starts_with('0') && !text.starts_with("0.");
        let (what, hint) = if is_hex && (self.at > end || text.len() == 2) {
            ("a hexadecimal number", "only 0 to 9 and A to F may follow `0x`")
        } else if is_octal && !text.bytes().all(|byte| matches!(byte, b'0'..=b'7')) {
            ("an octal number", "a leading zero makes a number octal; quote it if it is text")
        } else if is_name {
            return self.emit(Name, start);
        } else if self.at > end && text.ends_with(['e', 'E']) && self.peek(0) == b'+' {
            ("a number", "write the exponent without `+`")
        } else if self.at > end {
            ("a number", "quote it if it is text")
        } else {
            return self.emit(Number, start);
        };
        self.fault(start, self.error(start, format!("'{text}' is not valid as {what}")).hint(hint));
    }

    fn decimal_end(&self) -> usize {
        let digits = |from| self.run(from, |byte| byte.is_ascii_digit());
        let mut end = digits(self.at);
        if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
            end = digits(end + 1);
        }
        let exponent = end + 1 + usize::from(self.byte(end + 1) == b'-');
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = digits(exponent);
        }
        end
    }

    /// A token of dialect 0.16, where names are never qualified and numbers are names.
    pub(super) fn plain_token(&mut self, first: u8) {
        let start = self.at;
        match first {
            b'a'..=b'z' => {
                self.at = self.run(start, is_word_or_hyphen);
                self.emit(self.keyword(start).unwrap_or(Name), start);
            }
            b'A'..=b'Z' => self.take(TypeName, self.run(start, is_word_or_hyphen) - start),
            b'0'..=b'9' => self.take(Name, self.run(start, |byte| byte.is_ascii_digit()) - start),
            b'$' if is_word(self.peek(1)) => self.variable(),
            _ => self.punctuation(first),
        }
    }
}
