//! Full Unicode case mapping, one character at a time as Ruby does it.

/// A change of case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// `upcase`.
    Upper,
    /// `downcase`.
    Lower,
    /// `capitalize`.
    Capital,
    /// `swapcase`.
    Swap,
}

impl Case {
    /// Changes the case of ASCII letters alone.
    pub fn apply_ascii(self, bytes: &mut [u8]) {
        match self {
            Case::Upper => bytes.make_ascii_uppercase(),
            Case::Lower => bytes.make_ascii_lowercase(),
            Case::Capital => {
                bytes.make_ascii_lowercase();
                bytes.iter_mut().take(1).for_each(u8::make_ascii_uppercase);
            }
            Case::Swap => {
                let letters = bytes.iter_mut().filter(|byte| byte.is_ascii_alphabetic());
                letters.for_each(|letter| *letter ^= 0x20);
            }
        }
    }

    /// Changes the case of all letters.
    pub fn apply(self, text: &str) -> String {
        if text.is_ascii() {
            let mut bytes = text.as_bytes().to_vec();
            self.apply_ascii(&mut bytes);
            return crate::into_text(bytes);
        }
        let mut out = String::with_capacity(text.len());
        for (offset, c) in text.char_indices() {
            match (self, c) {
                _ if has_newer_case(c) => out.push(c),
                (Case::Capital, _) if offset == 0 => push_title(&mut out, c),
                (Case::Swap, 'ǅ') => out.push_str("dŽ"),
                (Case::Swap, 'ǈ') => out.push_str("lJ"),
                (Case::Swap, 'ǋ') => out.push_str("nJ"),
                (Case::Swap, 'ǲ') => out.push_str("dZ"),
                (Case::Swap, '\u{1F80}'..='\u{1FFC}')
                    if !c.is_lowercase() && c.to_uppercase().len() > 1 =>
                {
                    let mut upper = c.to_uppercase();
                    out.extend(upper.next().into_iter().flat_map(char::to_lowercase).chain(upper));
                }
                (Case::Swap, _) if c.is_lowercase() => out.extend(c.to_uppercase()),
                (Case::Upper, _) => out.extend(c.to_uppercase()),
                _ => out.extend(c.to_lowercase()),
            }
        }
        out
    }
}

/// Whether `c` got its other case after Unicode 13, which is what Ruby 3.1 knows.
pub fn has_newer_case(c: char) -> bool {
    matches!(c, '\u{19B}' | '\u{264}' | '\u{1C89}' | '\u{1C8A}' | '\u{2C2F}' | '\u{2C5F}')
        || matches!(c, '\u{A7C0}' | '\u{A7C1}' | '\u{A7CB}'..='\u{A7DC}')
        || matches!(c, '\u{10570}'..='\u{105BC}' | '\u{10D50}'..='\u{10D85}' | '\u{16EA0}'..='\u{16ED3}')
}

fn push_title(out: &mut String, c: char) {
    match c {
        'Ǆ'..='ǆ' => out.push('ǅ'),
        'Ǉ'..='ǉ' => out.push('ǈ'),
        'Ǌ'..='ǌ' => out.push('ǋ'),
        'Ǳ'..='ǳ' => out.push('ǲ'),
        // Georgian has capitals, but does not start words with them.
        '\u{10D0}'..='\u{10FF}' | '\u{1C90}'..='\u{1CBF}' => out.extend(c.to_lowercase()),
        // Greek capitals keep the iota below them.
        '\u{1F80}'..='\u{1FAF}' => out.extend(char::from_u32(u32::from(c) | 8)),
        '\u{1FB3}' | '\u{1FC3}' | '\u{1FF3}' => out.extend(char::from_u32(u32::from(c) + 9)),
        '\u{1FBC}' | '\u{1FCC}' | '\u{1FFC}' => out.push(c),
        '\u{1FB2}' | '\u{1FB4}' | '\u{1FB7}' | '\u{1FC2}' | '\u{1FC4}' | '\u{1FC7}'
        | '\u{1FF2}' | '\u{1FF4}' | '\u{1FF7}' => {
            out.extend(c.to_uppercase().map(|part| if part == 'Ι' { '\u{345}' } else { part }));
        }
        'ŉ' => out.extend(c.to_uppercase()),
        _ => {
            let mut upper = c.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(char::to_lowercase));
        }
    }
}

/// Ruby's `upcase`.
pub fn upcase(text: &str) -> String {
    Case::Upper.apply(text)
}

/// Ruby's `downcase`.
pub fn downcase(text: &str) -> String {
    Case::Lower.apply(text)
}

/// Ruby's `capitalize`.
pub fn capitalize(text: &str) -> String {
    Case::Capital.apply(text)
}

/// Ruby's `swapcase`.
pub fn swapcase(text: &str) -> String {
    Case::Swap.apply(text)
}

/// Ruby's `downcase(:fold)`, which makes texts equal that differ only in case.
pub fn fold(text: &str) -> String {
    let folded = |c: char| match c {
        'ı' => c.to_string(),
        'ẞ' => "ss".to_owned(),
        // Cherokee had only capitals at first.
        '\u{13A0}'..='\u{13FD}' | '\u{AB70}'..='\u{ABBF}' => c.to_uppercase().collect(),
        // By way of capitals, `ß` folds to `ss` and a final sigma to the usual one.
        _ => downcase(&upcase(c.encode_utf8(&mut [0; 4]))),
    };
    text.chars().map(folded).collect()
}
