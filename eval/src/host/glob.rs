//! Ruby's `Dir.glob`, over a host.

use glob::{MatchOptions, Pattern};

use super::{Host, Kind, path};

/// How many patterns the braces of one pattern may expand to.
const MAX_ALTERNATIVES: usize = 4096;

enum Part {
    Literal(String),
    Wild(Pattern),
    /// `**/`, any number of folders.
    Deep,
    /// A final slash.
    Folder,
}

pub(super) fn find(host: &(impl Host + ?Sized), pattern: &str) -> Vec<String> {
    let mut found = Vec::new();
    for pattern in expand_braces(pattern).iter().filter(|pattern| pattern.starts_with('/')) {
        walk(host, "/".to_owned(), &parse(pattern), &mut found);
    }
    found
}

fn expand_braces(pattern: &str) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop().filter(|_| done.len() < MAX_ALTERNATIVES) {
        let Some(marks) = first_group(&pattern) else {
            done.push(pattern);
            continue;
        };
        let (before, after) = (&pattern[..marks[0]], &pattern[marks[marks.len() - 1] + 1..]);
        let choices = marks.windows(2).rev().map(|pair| &pattern[pair[0] + 1..pair[1]]);
        pending.extend(choices.map(|choice| [before, choice, after].concat()));
    }
    done
}

/// The offsets of the opening brace, the commas and the closing brace of the first group.
fn first_group(pattern: &str) -> Option<Vec<usize>> {
    let (mut marks, mut depth) = (Vec::new(), 0);
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => _ = bytes.next(),
            (b'{', 0) | (b',', 1) => {
                marks.push(at);
                depth = 1;
            }
            (b'{', _) => depth += 1,
            (b'}', 1) => {
                marks.push(at);
                return Some(marks);
            }
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn parse(pattern: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut texts = pattern.split('/').skip(1).peekable();
    while let Some(text) = texts.next() {
        match (text, texts.peek().is_some()) {
            ("", true) => {}
            ("", false) => parts.push(Part::Folder),
            ("**", true) if matches!(parts.last(), Some(Part::Deep)) => {}
            ("**", true) => parts.push(Part::Deep),
            _ => parts.push(parse_name(text)),
        }
    }
    parts
}

/// Translates one name of a pattern from Ruby's syntax to the `glob` crate's.
fn parse_name(text: &str) -> Part {
    let (mut literal, mut pattern, mut is_wild) = (String::new(), String::new(), false);
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => {
                let escaped = chars.next().unwrap_or('\\');
                literal.push(escaped);
                pattern.push_str(&Pattern::escape(&escaped.to_string()));
                continue;
            }
            '*' if pattern.ends_with('*') => {}
            '^' if pattern.ends_with('[') => pattern.push('!'),
            _ => pattern.push(char),
        }
        is_wild |= matches!(char, '*' | '?' | '[');
        literal.push(char);
    }
    let pattern = is_wild.then(|| Pattern::new(&pattern).ok()).flatten();
    pattern.map_or(Part::Literal(literal), Part::Wild)
}

impl Part {
    fn matches(&self, name: &str) -> bool {
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        match self {
            Part::Literal(literal) => literal == name,
            Part::Wild(pattern) => pattern.matches_with(name, options),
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
