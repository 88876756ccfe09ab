//! Diagnostics and explanations as text, for people and for programs.
//!
//! Each form of a diagnostic takes the nodes that got it, of which there may be none.

mod explain;
mod human;
mod machine;
mod sarif;

use std::sync::Arc;

pub use explain::explain;
pub use human::human;
pub use machine::{github, json};
pub use sarif::Sarif;

/// How many nodes a message names before it only counts them.
const NAMES_SHOWN: usize = 5;

/// A number with its noun, as in "1 node" or "3 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of some names, as in "a, b and 7 more".
pub fn some_of(names: &[Arc<str>]) -> String {
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    match names.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// Whether a character has no shape, yet turns the direction of the text around it or breaks it.
pub fn is_invisible(char: char) -> bool {
    matches!(char, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(char, '\u{2066}'..='\u{2069}')
}

/// Text that gives no command to the runner of a CI job when it is written to the log. A backslash
/// breaks up each `::name::` at the start of a line, and each `##[name]` anywhere.
pub fn without_commands(text: &str) -> String {
    if !text.contains("::") && !text.contains("##") {
        return text.to_owned();
    }
    let defuse = |line: &str| {
        let rest = line.trim_start().strip_prefix("::").unwrap_or_default().trim_start();
        let is_command = rest.starts_with(char::is_alphabetic) && rest.contains("::");
        line.replacen("::", "\\::", usize::from(is_command))
    };
    let text: String = text.split_inclusive('\n').map(defuse).collect();
    let marks = ["##[", "##vso[", "##teamcity["].into_iter();
    marks.fold(text, |text, mark| text.replace(mark, &format!("#\\{}", &mark[1..])))
}

/// Text without the control characters that could steer a terminal. Its length stays the same.
pub fn printable(text: &str) -> String {
    // With no early exit, this compiles to vector instructions.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    let mut result = String::with_capacity(text.len());
    for (at, char) in text.char_indices() {
        let is_layout = || matches!(char, '\n' | '\t') || text[at..].starts_with("\r\n");
        match (char.is_control() || is_invisible(char)) && !is_layout() {
            true => result.extend(std::iter::repeat_n('?', char.len_utf8())),
            false => result.push(char),
        }
    }
    result
}
