//! The lines that differ between two texts.

use std::sync::Arc;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;
/// After this time the search for the shortest difference gives way to a longer, but true one.
const PATIENCE: Duration = Duration::from_secs(1);

/// A run of changed lines, with some unchanged ones around it.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// The number of its first line in each text, counted from 1.
    pub starts: [usize; 2],
    /// Its lines, without their newlines.
    pub lines: Vec<(Mark, Arc<str>)>,
}

/// What became of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Both texts have it.
    Same,
    /// Only the first has it.
    Removed,
    /// Only the second has it.
    Added,
    /// This is no line, but says that the one before it has no newline.
    Note,
}

impl Mark {
    /// The character that starts such a line in a unified diff.
    pub fn sign(self) -> char {
        match self {
            Mark::Same => ' ',
            Mark::Removed => '-',
            Mark::Added => '+',
            Mark::Note => '\\',
        }
    }
}

/// Compares the texts as they are, and shows their lines as `show` makes them, so that a change
/// under a mask still counts. `show` must keep the newlines.
pub fn diff_lines(texts: [&str; 2], show: impl Fn(&str) -> String) -> Vec<Hunk> {
    let [old, new] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let shown = texts.map(show);
    let [shown_old, shown_new] = shown.each_ref().map(|text| text.split('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let mut hunks = Vec::new();
    for operations in diff.grouped_ops(CONTEXT) {
        let Some(first) = operations.first() else { continue };
        let starts = [first.old_range().start + 1, first.new_range().start + 1];
        let mut lines = Vec::new();
        for change in operations.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let old = change.old_index().map(|index| shown_old[index]);
            let new = change.new_index().map(|index| shown_new[index]);
            let mark = match change.tag() {
                ChangeTag::Equal => Mark::Same,
                ChangeTag::Delete => Mark::Removed,
                ChangeTag::Insert => Mark::Added,
            };
            // A line can be part of a secret on one side only.
            let is_masked = |line: &&str| *line != change.value().trim_end_matches('\n');
            lines.push((mark, old.filter(is_masked).or(new).or(old).unwrap_or_default().into()));
            if mark != Mark::Same && !change.value().ends_with('\n') {
                lines.push((Mark::Note, " No newline at the end".into()));
            }
        }
        hunks.push(Hunk { starts, lines });
    }
    hunks
}
