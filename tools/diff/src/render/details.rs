//! The lines that show how an attribute differs.

use bunraku_project::messages::is_invisible;

use crate::{Action, Attribute, Detail, Hunk, Mark};

/// An array or hash of a new resource that is longer than this gets a line for each element.
const LONGEST_INLINE_VALUE: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    /// What surrounds a change. The nodes of a group can differ in it.
    Context,
    Faint,
    Added,
    Removed,
    Changed,
}

impl Style {
    pub(super) fn of(action: Action) -> (Style, char) {
        match action {
            Action::Added => (Style::Added, '+'),
            Action::Removed => (Style::Removed, '-'),
            Action::Changed => (Style::Changed, '!'),
        }
    }
}

/// A line starts with its sign, as in a unified diff.
pub(super) type Line = (Style, String);

pub(super) fn attribute_lines(attribute: &Attribute, action: Action) -> Vec<Line> {
    let name = match &attribute.served {
        Some(url) => format!("{}: {url}", attribute.name),
        None => attribute.name.clone(),
    };
    let (style, sign) = Style::of(action);
    let ending = if action == Action::Changed { " changed" } else { "" };
    match &attribute.detail {
        Detail::Sensitive => vec![(style, format!("{sign}{name} => [sensitive]{ending}"))],
        Detail::Binary => vec![(style, format!("{sign}{name} => [binary]{ending}"))],
        Detail::Lines(lines) => {
            let heading =
                |hunk: &Hunk| (Style::Faint, format!("@@ {name}, line {} @@", hunk.starts[1]));
            lines
                .hunks()
                .iter()
                .flat_map(|it| [heading(it)].into_iter().chain(marked(it, "")))
                .collect()
        }
        Detail::Values(before, after) => {
            let sides = [(before, Action::Removed), (after, Action::Added)].into_iter();
            let inline = sides.filter(|(value, _)| !value.is_null()).map(|(value, action)| {
                let (style, sign) = Style::of(action);
                (style, format!("{sign}{name} => {value}"))
            });
            let inline: Vec<_> = inline.collect();
            let is_long = inline.iter().any(|(_, line)| line.len() > LONGEST_INLINE_VALUE);
            match (action == Action::Changed || is_long).then(|| attribute.detail.elements()) {
                Some(Some(elements)) => {
                    let hunks: Vec<Vec<_>> =
                        elements.hunks().iter().map(|it| marked(it, &name).collect()).collect();
                    hunks.join(&(Style::Context, " ...".to_owned()))
                }
                _ => inline,
            }
        }
    }
}

fn marked(hunk: &Hunk, prefix: &str) -> impl Iterator<Item = Line> {
    hunk.lines.iter().map(move |(mark, line)| {
        let style = match mark {
            Mark::Same => Style::Context,
            Mark::Removed => Style::Removed,
            Mark::Added => Style::Added,
            Mark::Note => Style::Faint,
        };
        (style, format!("{}{prefix}{line}", mark.sign()))
    })
}

/// Text with its control characters made visible, so that it can neither break out of its line
/// nor read as other than it is.
pub(super) fn one_line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '\t' => shown.push(char),
            '\0'..' ' => shown.extend(char::from_u32(0x2400 + u32::from(char))),
            _ if char.is_control() || is_invisible(char) => {
                shown += &format!("<U+{:04X}>", u32::from(char));
            }
            _ => shown.push(char),
        }
    }
    shown
}
