//! Finding where a value is written, for messages.

use std::collections::HashMap;
use std::ops::Range;

use super::parser::{Event, Kind, Parser};

/// The bytes of the key or item that `path` leads to in the first document of `text`.
///
/// Each step is a key or the index of an item. Where the path cannot be followed to its end, as
/// through an alias, the result is the last step that could. JSON is near enough to YAML for this.
pub fn locate(text: &str, path: &[&str]) -> Option<Range<usize>> {
    let mut parser = Parser::new(text);
    let root = parser.next().ok()?;
    descend(&mut parser, &root, path)?
}

/// The text and the bytes of each key of the root mapping, as far as `text` can be read.
pub fn locate_keys(text: &str) -> Vec<(String, Range<usize>)> {
    let mut parser = Parser::new(text);
    if !parser.next().is_ok_and(|root| root.kind == Kind::MappingStart) {
        return Vec::new();
    }
    let next_key = || {
        let key = parser.next().ok().filter(|key| key.kind != Kind::End)?;
        skip(&mut parser, &key)?;
        let value = parser.next().ok()?;
        skip(&mut parser, &value)?;
        Some((key.text().to_owned(), key.start..key.end))
    };
    std::iter::from_fn(next_key).collect()
}

/// The value and the bytes of each scalar, key or not, as far as `text` can be read.
pub fn locate_scalars(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let mut parser = Parser::new(text);
    std::iter::from_fn(move || parser.next().ok().filter(|event| event.kind != Kind::StreamEnd))
        .filter(|event| matches!(event.kind, Kind::Scalar | Kind::Quoted))
        .map(|event| (event.text().to_owned(), event.start..event.end))
}

/// The keys of the root mapping whose values hold an anchor that the value of another key uses.
pub fn aliased_keys(text: &str) -> Vec<String> {
    let (mut parser, mut owners, mut aliased) = (Parser::new(text), HashMap::new(), Vec::new());
    let (mut open, mut nodes, mut key) = (0_usize, 0, String::new());
    while let Some(event) = parser.next().ok().filter(|event| event.kind != Kind::StreamEnd) {
        if open == 1 {
            if nodes % 2 == 0 {
                key = event.text().to_owned();
            }
            nodes += 1;
        }
        match (event.kind, event.anchor()) {
            (Kind::Alias, Some(name)) => {
                aliased.extend(owners.get(name).filter(|owner| **owner != key).cloned());
            }
            (_, Some(name)) => drop(owners.insert(name.to_owned(), key.clone())),
            _ => {}
        }
        open += usize::from(matches!(event.kind, Kind::MappingStart | Kind::SequenceStart));
        open = open.saturating_sub(usize::from(event.kind == Kind::End));
    }
    aliased
}

/// Reads the node that `event` starts. The outer `None` is a syntax error.
fn descend(parser: &mut Parser, event: &Event, path: &[&str]) -> Option<Option<Range<usize>>> {
    let is_collection = matches!(event.kind, Kind::MappingStart | Kind::SequenceStart);
    let (true, Some((step, rest))) = (is_collection, path.split_first()) else {
        return skip(parser, event).map(|()| None);
    };
    let mut found = None;
    for index in 0.. {
        let mut child = parser.next().ok()?;
        if matches!(child.kind, Kind::End | Kind::StreamEnd) {
            break;
        }
        let place = child.start..child.end;
        let mut matches = step.parse() == Ok(index);
        if event.kind == Kind::MappingStart {
            // Version 3 files write their keys as symbols.
            matches = child.text() == *step || child.text().strip_prefix(':') == Some(step);
            skip(parser, &child)?;
            child = parser.next().ok()?;
        }
        if matches {
            // The search goes on, since the last of two equal keys is the one that counts.
            found = descend(parser, &child, rest)?.or(Some(place));
        } else {
            skip(parser, &child)?;
        }
    }
    Some(found)
}

fn skip(parser: &mut Parser, event: &Event) -> Option<()> {
    let mut open = usize::from(matches!(event.kind, Kind::MappingStart | Kind::SequenceStart));
    while open > 0 {
        match parser.next().ok()?.kind {
            Kind::MappingStart | Kind::SequenceStart => open += 1,
            Kind::End | Kind::StreamEnd => open -= 1,
            _ => {}
        }
    }
    Some(())
}
