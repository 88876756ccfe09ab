//! Patterns as text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::{Flags, Regex};

const LETTERS: [(char, Flags); 3] =
    [('m', Flags::MULTILINE), ('i', Flags::IGNORE_CASE), ('x', Flags::EXTENDED)];

/// A pattern that matches exactly `text`, as Ruby's `Regexp.escape` writes it.
pub fn escape(text: &str) -> Cow<'_, str> {
    let special = |c| "[]{}()|-*.\\?+^$# \t\n\r\x0B\x0C".contains(c);
    if !text.contains(special) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if special(c) {
            out.push('\\');
        }
        out.push(match c {
            '\t' => 't',
            '\n' => 'n',
            '\r' => 'r',
            '\x0B' => 'v',
            '\x0C' => 'f',
            other => other,
        });
    }
    Cow::Owned(out)
}

fn write_source(f: &mut fmt::Formatter<'_>, source: &str) -> fmt::Result {
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => [Some(c), chars.next()].iter().flatten().try_for_each(|&c| f.write_char(c))?,
            '/' => f.write_str("\\/")?,
            '\t'..='\r' => f.write_char(c)?,
            _ if c.is_ascii_control() => write!(f, "\\x{:02X}", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    Ok(())
}

fn write_letters(f: &mut fmt::Formatter<'_>, flags: Flags, set: bool) -> fmt::Result {
    let mut letters = LETTERS.iter().filter(|(_, flag)| flags.contains(*flag) == set);
    letters.try_for_each(|(letter, _)| f.write_char(*letter))
}

/// Moves the options that `source` starts with into the flags, if they hold for all of it.
fn hoist_options(mut source: &str, mut flags: Flags) -> Option<(&str, Flags)> {
    while let Some(rest) = source.strip_prefix("(?").filter(|rest| rest.len() >= 2) {
        let (letters, rest) = rest.split_at(rest.find(|c| !"mix-".contains(c))?);
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        for (letter, flag) in LETTERS {
            if off.contains(letter) {
                flags.0 &= !flag.0;
            } else if on.contains(letter) {
                flags.0 |= flag.0;
            }
        }
        let Some(rest) = rest.strip_prefix(')') else {
            // In `(?:a)|(?:b)` the two outer parentheses are no pair, and the inside is invalid.
            let inside = rest.strip_prefix(':')?.strip_suffix(')')?;
            return Regex::with_flags(inside, flags).is_ok().then_some((inside, flags));
        };
        source = rest;
    }
    Some((source, flags))
}

impl fmt::Display for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_text())
    }
}

impl Regex {
    /// Ruby's `to_s`, which is made once.
    pub fn as_text(&self) -> &str {
        self.0.text.get_or_init(|| fmt::from_fn(|f| self.write_as_group(f)).to_string())
    }

    fn write_as_group(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = (self.source(), self.flags());
        let (source, flags) = hoist_options(given.0, given.1).unwrap_or(given);
        f.write_str("(?")?;
        write_letters(f, flags, true)?;
        if flags.bits() & 7 != 7 {
            f.write_char('-')?;
            write_letters(f, flags, false)?;
        }
        f.write_char(':')?;
        write_source(f, source)?;
        f.write_char(')')
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('/')?;
        write_source(f, self.source())?;
        f.write_char('/')?;
        write_letters(f, self.flags(), true)?;
        if self.flags().contains(Flags::NO_ENCODING) { f.write_char('n') } else { Ok(()) }
    }
}
