//! The lines that differ between two texts.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bunraku_model::mask::Mask;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use similar::{DiffOp, DiffTag, TextDiff};

use super::groups::digest;

/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;
/// After this time the search for the shortest difference gives way to a longer, but true one.
const PATIENCE: Duration = Duration::from_secs(1);

/// The difference of two texts. It is cheap to clone, and in JSON it is a unified diff.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Lines {
    hunks: Arc<Vec<Hunk>>,
    /// Stands for the lines that changed.
    pub(super) changed: u128,
    whole: u128,
}

/// A run of changed lines, with some unchanged ones around it.
#[derive(Clone, Debug, Hash)]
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
        [' ', '-', '+', '\\'][self as usize]
    }
}

impl Lines {
    /// The difference of two texts that hold no secret.
    pub fn between(texts: [&str; 2]) -> Lines {
        Edit::new(texts.map(str::to_owned)).show(&Mask::default())
    }

    /// The runs of changed lines.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    fn new(hunks: Vec<Hunk>) -> Lines {
        let lines = hunks.iter().flat_map(|hunk| &hunk.lines);
        let changed: Vec<_> = lines.filter(|(mark, _)| *mark != Mark::Same).collect();
        Lines { changed: digest(&changed), whole: digest(&hunks), hunks: Arc::new(hunks) }
    }

    pub(super) fn reword(&mut self, reword: &dyn Fn(&str) -> String) {
        let mut hunks = self.hunks.to_vec();
        for (_, line) in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
            let reworded = reword(line);
            if *reworded != **line {
                *line = reworded.into();
            }
        }
        *self = Lines::new(hunks);
    }

    /// Texts that differ from node to node still have most of their lines in common.
    pub(super) fn share(&mut self, known: &mut FxHashSet<Arc<str>>) {
        let hunks = Arc::get_mut(&mut self.hunks).into_iter().flatten();
        for (_, line) in hunks.flat_map(|hunk| &mut hunk.lines) {
            match known.get(line) {
                Some(shared) => *line = shared.clone(),
                None => _ = known.insert(line.clone()),
            }
        }
    }
}

impl Hash for Lines {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.whole.hash(state);
    }
}

impl From<Lines> for String {
    fn from(lines: Lines) -> String {
        let unified = |hunk: &Hunk| {
            let range = |side: usize, own: Mark| {
                let lines = hunk.lines.iter().filter(|(mark, _)| [Mark::Same, own].contains(mark));
                let length = lines.count();
                format!("{}{},{length}", own.sign(), hunk.starts[side] - usize::from(length == 0))
            };
            let lines = hunk.lines.iter().map(|(mark, line)| format!("{}{line}\n", mark.sign()));
            let (old, new) = (range(0, Mark::Removed), range(1, Mark::Added));
            format!("@@ {old} {new} @@\n{}", lines.collect::<String>())
        };
        lines.hunks.iter().map(unified).collect()
    }
}

impl TryFrom<String> for Lines {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Lines, &'static str> {
        let start = |range: &str| {
            let (first, length) = range.get(1..)?.split_once(',')?;
            usize::from(length == "0").checked_add(first.parse().ok()?).filter(|start| *start > 0)
        };
        let mut hunks: Vec<Hunk> = Vec::new();
        let read = text.split_terminator('\n').try_for_each(|line| {
            if let Some(ranges) = line.strip_prefix("@@ ") {
                let mut starts = ranges.split(' ').map(start);
                hunks.push(Hunk { starts: [starts.next()??, starts.next()??], lines: Vec::new() });
                return Some(());
            }
            let marks = [Mark::Same, Mark::Removed, Mark::Added, Mark::Note];
            let mark = marks.into_iter().find(|mark| line.starts_with(mark.sign()))?;
            hunks.last_mut().map(|hunk| hunk.lines.push((mark, line[1..].into())))
        });
        read.map(|()| Lines::new(hunks)).ok_or("expected a unified diff")
    }
}

/// Two texts, compared as they are, so that a change under a mask still counts. Showing them under
/// one mask or another costs only as much as is shown.
pub(crate) struct Edit {
    texts: [Text; 2],
    hunks: Vec<Vec<DiffOp>>,
}

impl Edit {
    pub(crate) fn new(texts: [String; 2]) -> Edit {
        let [old, new] =
            texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
        let hunks = diff.grouped_ops(CONTEXT);
        Edit { texts: texts.map(Text::new), hunks }
    }

    pub(crate) fn show(&self, mask: &Mask) -> Lines {
        let range = |side: usize, step: &DiffOp| match side {
            0 => step.old_range(),
            _ => step.new_range(),
        };
        let masked = [0, 1].map(|side| {
            let shown = self.hunks.iter().flatten().map(|step| range(side, step));
            self.texts[side].masked_lines(shown, mask)
        });
        let mut hunks = Vec::new();
        for steps in self.hunks.iter().filter(|steps| !steps.is_empty()) {
            let mut lines = Vec::new();
            for step in steps {
                let own = match step.tag() {
                    DiffTag::Equal => &[(Mark::Same, 1)][..],
                    _ => &[(Mark::Removed, 0), (Mark::Added, 1)],
                };
                for &(mark, side) in own {
                    for (offset, at) in range(side, step).enumerate() {
                        let line = self.texts[side].part(at..at + 1);
                        // An unchanged line can be part of a secret on one side only.
                        let twin = (mark == Mark::Same).then(|| step.old_range().start + offset);
                        let shown =
                            twin.and_then(|at| masked[0].get(&at)).or(masked[side].get(&at));
                        let bare = line.trim_end_matches('\n');
                        lines.push((mark, shown.map_or(bare, String::as_str).into()));
                        if mark != Mark::Same && bare == line {
                            lines.push((Mark::Note, " No newline at the end".into()));
                        }
                    }
                }
            }
            hunks.push(Hunk { starts: [0, 1].map(|side| range(side, &steps[0]).start + 1), lines });
        }
        Lines::new(hunks)
    }
}

struct Text {
    text: String,
    /// Where each line starts, and at the end the text's length.
    starts: Vec<usize>,
}

impl Text {
    fn new(text: String) -> Text {
        let mut starts = vec![0];
        text.split_inclusive('\n').for_each(|it| starts.push(starts[starts.len() - 1] + it.len()));
        Text { text, starts }
    }

    fn part(&self, lines: Range<usize>) -> &str {
        &self.text[self.starts[lines.start]..self.starts[lines.end]]
    }

    /// The lines in or near the ascending `ranges` that the mask changes. A secret can start or end
    /// beyond what is shown, so the search goes as far around as one can reach.
    fn masked_lines(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
        mask: &Mask,
    ) -> FxHashMap<usize, String> {
        let reach = mask.reach();
        let margin = |lines: &mut dyn Iterator<Item = usize>| {
            let mut left = reach;
            let is_near = |at: &usize| {
                let rest = left.saturating_sub(self.part(*at..at + 1).trim().len());
                std::mem::replace(&mut left, rest) > 0
            };
            lines.take_while(is_near).count()
        };
        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in ranges.filter(|_| reach > 0) {
            let done = joined.last().map_or(0, |last| last.end);
            let start = range.start - margin(&mut (done..range.start).rev());
            match joined.last_mut().filter(|last| start <= last.end) {
                Some(last) => last.end = range.end,
                None => joined.push(start..range.end),
            }
        }
        let mut masked = FxHashMap::default();
        for range in joined {
            let range = range.start..range.end + margin(&mut (range.end..self.starts.len() - 1));
            let (plain, covered) = (self.part(range.clone()), mask.apply(self.part(range.clone())));
            let lines = range.zip(plain.split('\n').zip(covered.split('\n')));
            let changed = lines.filter(|(_, (plain, covered))| plain != covered);
            masked.extend(changed.map(|(at, (_, covered))| (at, covered.to_owned())));
        }
        masked
    }
}
