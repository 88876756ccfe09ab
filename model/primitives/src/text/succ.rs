//! Ruby's `String#succ`.

/// The text that follows `text`, as in `az`, `ba`, `bb`.
pub fn succ(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    if !step_alphanumerics(&mut chars, char::is_alphabetic) {
        // Each character stays as long as it was in UTF-8.
        step_characters(&mut chars, |c| match c {
            '\x7F' => Err('\0'),
            '\u{7FF}' => Err('\u{80}'),
            '\u{FFFF}' => Err('\u{800}'),
            _ => (c..=char::MAX).nth(1).ok_or('\u{10000}'),
        });
    }
    chars.into_iter().collect()
}

/// [`succ`] for bytes that are not text.
pub fn succ_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut chars: Vec<char> = bytes.iter().copied().map(char::from).collect();
    if !step_alphanumerics(&mut chars, |c| c.is_ascii_alphabetic()) {
        step_characters(&mut chars, |c| (c..='\u{FF}').nth(1).ok_or('\0'));
    }
    chars.into_iter().map(|c| c as u8).collect()
}

/// Counts up the rightmost run of letters and digits. False if there is none.
fn step_alphanumerics(chars: &mut Vec<char>, is_letter: fn(char) -> bool) -> bool {
    // Where the last character wrapped around, and what to insert if nothing takes the carry.
    let mut carry: Option<(usize, char)> = None;
    for index in (0..chars.len()).rev() {
        let c = chars[index];
        if !c.is_ascii_digit() && !is_letter(c) {
            continue;
        }
        // A carry crosses punctuation only between two letters or two digits.
        if carry.is_some_and(|(from, carried)| {
            from > index + 1 && c.is_ascii() && c.is_ascii_digit() != carried.is_ascii_digit()
        }) {
            break;
        }
        let reach = if c.is_ascii() { 1 } else { 2 };
        let same_kind =
            |next: &char| if c.is_ascii_digit() { next.is_ascii_digit() } else { is_letter(*next) };
        if let Some(next) = (c..=char::MAX).skip(1).take(reach).find(same_kind) {
            chars[index] = next;
            return true;
        }
        let first = ('\0'..=c).rev().take_while(same_kind).last().unwrap_or(c);
        if first != c {
            chars[index] = first;
            carry = Some((index, if first == '0' { '1' } else { first }));
        }
    }
    carry.map(|(index, carried)| chars.insert(index, carried)).is_some()
}

/// Counts up from the right. `next` gives the following character, or the one to wrap around to.
fn step_characters(chars: &mut Vec<char>, next: fn(char) -> Result<char, char>) {
    for c in chars.iter_mut().rev() {
        let (Ok(stepped) | Err(stepped)) = next(*c);
        if next(std::mem::replace(c, stepped)).is_ok() {
            return;
        }
    }
    if !chars.is_empty() {
        chars.insert(0, '\x01');
    }
}
