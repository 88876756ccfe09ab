//! A test that rules out most failing searches of a short text in a few steps.
//!
//! Code tries one name against dozens of patterns, and the engine takes longer to start than to
//! find that the name lacks the pattern's plain text.

use super::Flags;

/// A longer text has so many pairs that it would pass anyway.
const LONGEST: usize = 64;

/// The bytes of a text and its pairs of adjacent bytes, as one bit each. Many share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sketch {
    bytes: u64,
    pairs: u64,
}

impl Sketch {
    /// What all matches of a valid pattern contain. It is empty if the syntax is at all unusual.
    pub(super) fn required(source: &str, flags: Flags) -> Sketch {
        if flags.contains(Flags::IGNORE_CASE) || flags.contains(Flags::EXTENDED) {
            return Sketch::default();
        }
        let mut rest = source.as_bytes();
        choices(&mut rest).filter(|_| rest.is_empty()).unwrap_or_default()
    }

    /// Whether `text` surely lacks some of this.
    #[inline]
    pub(super) fn rules_out(self, text: &[u8]) -> bool {
        if self.bytes == 0 || text.len() > LONGEST {
            return false;
        }
        let (mut found, mut before) = (Sketch::default(), 0);
        for &byte in text {
            found.add(Some(before), byte);
            before = byte;
        }
        self.common(found) != self
    }

    #[inline]
    fn add(&mut self, before: Option<u8>, byte: u8) {
        self.bytes |= 1 << (byte % 64);
        if let Some(before) = before {
            self.pairs |= 1 << ((9 * u32::from(before) + u32::from(byte)) % 64);
        }
    }

    #[inline]
    fn common(self, other: Sketch) -> Sketch {
        Sketch { bytes: self.bytes & other.bytes, pairs: self.pairs & other.pairs }
    }
}

enum Atom {
    Byte(u8),
    Other(Sketch),
}

/// `a|b`, up to the end of the group.
fn choices(rest: &mut &[u8]) -> Option<Sketch> {
    let mut required = sequence(rest)?;
    while let Some(after) = rest.strip_prefix(b"|") {
        *rest = after;
        required = required.common(sequence(rest)?);
    }
    Some(required)
}

fn sequence(rest: &mut &[u8]) -> Option<Sketch> {
    let (mut required, mut before) = (Sketch::default(), None);
    while !matches!(rest, [] | [b'|' | b')', ..]) {
        let (atom, last) = (atom(rest)?, before.take());
        match atom {
            _ if is_optional(rest)? => {}
            Atom::Byte(byte) => required.add(last, *before.insert(byte)),
            Atom::Other(inner) => {
                required.bytes |= inner.bytes;
                required.pairs |= inner.pairs;
            }
        }
    }
    Some(required)
}

fn atom(rest: &mut &[u8]) -> Option<Atom> {
    let unknown = Atom::Other(Sketch::default());
    Some(match *rest.split_off_first()? {
        b'\\' => match *rest.split_off_first()? {
            byte if byte.is_ascii_punctuation() || byte == b' ' => Atom::Byte(byte),
            letter if b"AbBdDhHnrsStwWzZ".contains(&letter) => unknown,
            _ => return None,
        },
        b'(' => {
            // Any other `(?` fails as a quantifier without an atom.
            *rest = rest.strip_prefix(b"?:").or(rest.strip_prefix(b"?-mix:")).unwrap_or(rest);
            let inner = choices(rest)?;
            rest.split_off_first().map(|_| Atom::Other(inner))?
        }
        b'[' => skip_class(rest).map(|()| unknown)?,
        b'?' | b'*' | b'+' | b'{' => return None,
        b'.' | b'^' | b'$' | 0x80.. => unknown,
        byte => Atom::Byte(byte),
    })
}

fn skip_class(rest: &mut &[u8]) -> Option<()> {
    if let [b']', ..] | [b'^', b']', ..] = rest {
        return None;
    }
    loop {
        match rest.split_off_first()? {
            b']' => return Some(()),
            b'[' => return None,
            // These escapes take the next character too.
            b'\\' if b"cCM".contains(rest.split_off_first()?) => return None,
            _ => {}
        }
    }
}

/// Reads the quantifiers of an atom, and says whether they may leave it out.
fn is_optional(rest: &mut &[u8]) -> Option<bool> {
    let mut is_optional = false;
    while let [symbol @ (b'?' | b'*' | b'+' | b'{'), after @ ..] = *rest {
        // Even `{1,0}` may.
        is_optional |= *symbol != b'+';
        *rest = after;
        if *symbol == b'{' {
            let length = after.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b','))?;
            *rest = after[length..].strip_prefix(b"}")?;
        }
    }
    Some(is_optional)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::regex::Regex;

    #[test]
    fn a_text_without_the_plain_parts_is_ruled_out() {
        let required = Sketch::required(r"^(mw|mc)[12]\d{3}\.(?:eqiad)+s?$", Flags::NONE);
        assert!(required.rules_out(b"db1163.eqiad") && required.rules_out(b"mw1414.daiqe"));
        assert!(!required.rules_out(b"mc1414.eqiad"));
    }

    #[test]
    fn nothing_that_the_engine_matches_is_ruled_out() {
        const PARTS: &str = r"a b c ab a b é \. . ( ) ( ) (?: (?-mix: (?i) (?! (?<= | ? * + {2} {0} {,1}
            {1,2} {1,0} {,} { } ] [ [^ [ab] [^a] \] \\ \x61 \w \1 \n ^ $";
        let (mut random, mut ruled_out) = (Random::new(1), 0);
        let mut pick = |parts: &[&str], most| {
            let count = random.below(most) + 1;
            (0..count).map(|_| parts[random.below(parts.len() as u64) as usize]).collect::<String>()
        };
        let parts: Vec<_> = PARTS.split_whitespace().collect();
        for _ in 0..10_000 {
            let regex = Regex::lazy(pick(&parts, 6), Flags::NONE);
            let Ok(program) = regex.program(true) else { continue };
            let required = Sketch::required(regex.source(), Flags::NONE);
            for _ in 0..20 {
                let text = pick(&["a", "b", "a", "b", "c", "A", "é", ".", "]", "{", "}", ","], 4);
                if required.rules_out(text.as_bytes()) {
                    let found = program.search(text.as_bytes(), 0, false, false);
                    assert_eq!(found, Ok(None), "{regex:?} in {text}");
                    ruled_out += 1;
                }
            }
        }
        assert!(ruled_out > 10_000);
    }
}
