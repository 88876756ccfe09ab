//! Whether the latest short texts have matched. A fleet checks the same addresses and names against
//! the same patterns on every node.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Captures, Found};

const PLACES: usize = 4096;
/// With this, an answer fills one line of the processor's cache.
const LONGEST: usize = 54;

#[derive(Clone, Copy)]
struct Answer {
    /// No pattern has the number zero.
    pattern: u64,
    length: u8,
    text: [u8; LONGEST],
    is_match: bool,
}

const BLANK: Answer = Answer { pattern: 0, length: 0, text: [0; LONGEST], is_match: false };

thread_local! {
    static ANSWERS: RefCell<Box<[Answer]>> = RefCell::new(vec![BLANK; PLACES].into());
}

/// What `search` finds in the whole of `text`, for the pattern with this number. It need not run if
/// its answer is known, and there are no groups to `capture`.
pub(super) fn recall(
    pattern: u64,
    text: &[u8],
    capture: bool,
    search: impl FnOnce() -> Found,
) -> Found {
    if text.len() > LONGEST {
        return search();
    }
    ANSWERS.with_borrow_mut(|answers| {
        let answer = &mut answers[FxBuildHasher.hash_one((pattern, text)) as usize % PLACES];
        if answer.pattern == pattern && answer.text[..answer.length.into()] == *text {
            return if answer.is_match && capture {
                search()
            } else {
                Ok(answer.is_match.then(Captures::default))
            };
        }
        let found = search()?;
        *answer = Answer { pattern, length: text.len() as u8, is_match: found.is_some(), ..BLANK };
        answer.text[..text.len()].copy_from_slice(text);
        Ok(found)
    })
}

#[cfg(test)]
mod tests {
    use crate::regex::Regex;

    #[test]
    fn answers_are_not_mixed_up() {
        let [even, odd] = [r"([02468])\z", r"([13579])\z"].map(|it| Regex::new(it).unwrap());
        for number in (0..2).flat_map(|_| 0..2 * super::PLACES) {
            let text = number.to_string();
            assert_eq!(even.is_match(&*text), Ok(number % 2 == 0));
            assert_eq!(odd.is_match(&*text), Ok(number % 2 == 1));
            let digit = odd.find(&*text).unwrap().and_then(|found| found.get(1));
            assert_eq!(digit, (number % 2 == 1).then(|| text.len() - 1..text.len()));
        }
    }
}
