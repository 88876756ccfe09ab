//! Patterns that are one class of characters, such as `[^a-z]` and `\s+`. They are the commonest in
//! `gsub` and `split`, and a table finds their many matches much sooner than the engine.

use std::ops::Range;

/// The ASCII characters of such a pattern.
pub(super) struct Class {
    members: [bool; 128],
    repeats: bool,
}

impl Class {
    /// The class that `source` is, if it plainly is one. The engine says which characters it `has`.
    pub(super) fn of(source: &str, has: impl Fn(u8) -> bool) -> Option<Class> {
        let single = source.strip_suffix('+').unwrap_or(source);
        let is_class = match single.as_bytes() {
            [b'\\', letter] => b"dDhHsSwW".contains(letter),
            [b'[', inner @ .., b']'] => {
                single.is_ascii() && !inner.iter().any(|byte| b"[]".contains(byte))
            }
            _ => false,
        };
        let members = || std::array::from_fn(|byte| has(byte as u8));
        is_class.then(|| Class { members: members(), repeats: single != source })
    }

    /// The first match from `at` on. Only the engine can tell once the text goes beyond ASCII.
    pub(super) fn find(&self, text: &[u8], at: usize) -> Result<Option<Range<usize>>, BeyondAscii> {
        let next = |from: usize, is_member: bool| {
            let stops = |byte: &u8| {
                self.members.get(usize::from(*byte)).is_none_or(|&has| has == is_member)
            };
            match text[from..].iter().position(stops) {
                Some(skipped) if !text[from + skipped].is_ascii() => Err(BeyondAscii),
                skipped => Ok(skipped.map(|skipped| from + skipped)),
            }
        };
        let Some(start) = next(at, true)? else { return Ok(None) };
        Ok(Some(
            start..if self.repeats { next(start, false)?.unwrap_or(text.len()) } else { start + 1 },
        ))
    }
}

#[derive(Debug)]
pub(super) struct BeyondAscii;

#[cfg(test)]
mod tests {
    use crate::regex::Regex;

    #[test]
    fn a_table_finds_what_the_engine_finds() {
        for source in [r"[^a-z0-9]", r"\s+", r"\W+", r"[\w.-]+", r"[+]", r"\d"] {
            let [plain, grouped] =
                [source, &format!("(?:{source})")].map(|source| Regex::new(source).unwrap());
            for text in ["", "a1 \t+b.C", "é x", "a  é1", "+"] {
                assert!(plain.matches(text).eq(grouped.matches(text)), "{source} in {text}");
            }
        }
    }
}
