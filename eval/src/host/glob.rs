//! Ruby's `Dir.glob`, over a host.

use bunraku_model::Result;
use bunraku_primitives::wildcard::{MAX_ALTERNATIVES, expand_braces, matches_name};

use super::{Host, Kind, path};
use crate::limits;

enum Part<'a> {
    /// A name that needs no listing of its folder.
    Literal(String),
    Wild(&'a str),
    /// `**/`, any number of folders.
    Deep,
    /// A final slash.
    Folder,
}

pub(super) fn find(host: &(impl Host + ?Sized), pattern: &str) -> Result<Vec<String>> {
    let patterns = expand_braces(pattern)
        .ok_or_else(|| limits::exceeded(MAX_ALTERNATIVES, "alternatives in one file pattern"))?;
    let mut found = Vec::new();
    for pattern in patterns.iter().filter(|pattern| pattern.starts_with('/')) {
        walk(host, "/".to_owned(), &parse(pattern), &mut found);
    }
    Ok(found)
}

fn parse(pattern: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut texts = pattern.split('/').skip(1).peekable();
    while let Some(text) = texts.next() {
        match (text, texts.peek().is_some()) {
            ("", true) => {}
            ("", false) => parts.push(Part::Folder),
            ("**", true) if matches!(parts.last(), Some(Part::Deep)) => {}
            ("**", true) => parts.push(Part::Deep),
            _ => parts.push(literal(text).map_or(Part::Wild(text), Part::Literal)),
        }
    }
    parts
}

/// The one name that `text` matches, unless it has a wildcard .
fn literal(text: &str) -> Option<String> {
    let (mut name, mut chars) = (String::new(), text.chars());
    while let Some(char) = chars.next() {
        name.push(match char {
            '*' | '?' => return None,
            '[' if chars.as_str().contains(']') => return None,
            '\\' => chars.next().unwrap_or(char),
            _ => char,
        });
    }
    Some(name)
}

impl Part<'_> {
    fn matches(&self, name: &str) -> bool {
        match self {
            Part::Literal(literal) => literal == name,
            Part::Wild(pattern) => matches_name(pattern, name, 0),
            Part::Deep | Part::Folder => false,
        }
    }
}

fn walk(host: &(impl Host + ?Sized), mut at: String, mut parts: &[Part], found: &mut Vec<String>) {
    while let [Part::Literal(name), rest @ ..] = parts {
        at = path::join(&at, name);
        parts = rest;
    }
    let (is_deep, next, rest) = match parts {
        [] => return found.extend(host.kind(&at).is_ok().then_some(at)),
        [Part::Deep, next, rest @ ..] => (true, next, rest),
        [next, rest @ ..] => (false, next, rest),
    };
    let Ok(entries) = host.list(&at) else { return };
    if let Part::Folder = next {
        found.push(format!("{}/", at.trim_end_matches('/')));
    }
    for entry in entries {
        let child = || path::join(&at, &entry.name);
        let is_folder = entry.kind == Kind::Folder;
        if next.matches(&entry.name) {
            if rest.is_empty() {
                found.push(child());
            } else if is_folder {
                walk(host, child(), rest, found);
            }
        }
        if is_deep && is_folder && !entry.is_link && !entry.name.starts_with('.') {
            walk(host, child(), parts, found);
        }
    }
}
