//! Finding any number of secrets in one pass over a text.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::fold::Folded;
use super::{SHORTEST_FRAGMENT, TELLING_LENGTH};

/// Secrets in their folded forms.
#[derive(Clone, Debug)]
pub(super) struct Matcher {
    /// Finds where a secret may start. A secret can be a whole file, so it holds only the starts.
    starts: AhoCorasick,
    sorted: Vec<Vec<u8>>,
}

impl Matcher {
    /// What to look for, to find a secret.
    pub(super) fn forms(secret: &str) -> impl Iterator<Item = Vec<u8>> {
        Folded::views(secret).map(|view| view.text.trim().into())
    }

    pub(super) fn new(forms: impl Iterator<Item = Vec<u8>>) -> Matcher {
        let mut sorted = Vec::from_iter(forms);
        sorted.retain(|secret| !secret.is_empty());
        sorted.sort_unstable();
        sorted.dedup();
        let mut starts: Vec<_> =
            sorted.iter().map(|secret| &secret[..secret.len().min(TELLING_LENGTH)]).collect();
        starts.dedup();
        let kind = Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA);
        let starts = AhoCorasick::builder().kind(kind).build(starts);
        Matcher {
            starts: starts.expect("memory runs out before the automaton's states do"),
            sorted,
        }
    }

    /// Where `original`, of which this is a view, has a secret, or the start of one if it may cut
    /// them short.
    pub(super) fn find(
        &self,
        view: &Folded,
        original: &str,
        may_cut: bool,
        found: &mut Vec<Range<usize>>,
    ) {
        let text = view.text.as_bytes();
        for start in self.starts.find_overlapping_iter(text) {
            let length = match start.len() {
                TELLING_LENGTH => self.longest(&text[start.start()..], may_cut),
                whole => whole,
            };
            let secret = text[start.start()..][..length].trim_ascii_end();
            if secret.is_empty() {
                continue;
            }
            let range = start.start()..start.start() + secret.len();
            let origin = view.origin(range.clone());
            if length >= SHORTEST_FRAGMENT
                || is_word(original, origin.clone())
                || is_word(&view.text, range)
            {
                found.push(origin);
            }
        }
    }

    /// Each form that stands in a text, also those that a longer one starts with.
    pub(super) fn all_in<'v>(&self, view: &'v Folded) -> impl Iterator<Item = &'v [u8]> {
        self.starts.find_overlapping_iter(&view.text).flat_map(move |start| {
            let rest = &view.text.as_bytes()[start.start()..];
            let longest = move |text: &'v [u8]| {
                Some(&text[..self.longest(text, false)]).filter(|form| !form.is_empty())
            };
            let first = match start.len() {
                TELLING_LENGTH => longest(rest),
                whole => Some(&rest[..whole]),
            };
            std::iter::successors(first, move |form| longest(&form[..form.len() - 1]))
        })
    }

    /// The length of the longest secret that a text starts with.
    fn longest(&self, mut text: &[u8], may_cut: bool) -> usize {
        loop {
            // The secrets that have most in common with a text are its neighbours in the order.
            let after = self.sorted.partition_point(|secret| **secret <= *text);
            let common =
                |secret: &Vec<u8>| secret.iter().zip(text).take_while(|(a, b)| a == b).count();
            let before = self.sorted[..after].last();
            let length = before.map_or(0, common);
            if may_cut {
                return length.max(self.sorted.get(after).map_or(0, common));
            }
            match before {
                _ if length < TELLING_LENGTH => return 0,
                Some(secret) if secret.len() == length => return length,
                _ => text = &text[..length],
            }
        }
    }
}

/// Whether no letter or digit touches a part of a text.
fn is_word(text: &str, part: Range<usize>) -> bool {
    let (before, after) = (text.get(..part.start), text.get(part.end..));
    !before.is_some_and(|text| text.ends_with(char::is_alphanumeric))
        && !after.is_some_and(|text| text.starts_with(char::is_alphanumeric))
}
