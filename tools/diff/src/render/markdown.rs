//! A report for a comment on a pull request. All text from the code stands in code spans.

use bunraku_project::messages::{count, some_of};

use super::outline::{Entry, one_line};
use crate::Report;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;

pub(super) fn render(report: &Report) -> String {
    let [from, to] = report.sides.each_ref().map(|side| code(side));
    let mut page = format!("## Catalog diff\n\nFrom {from} to {to}, **{}**\n", report.headline());
    page.extend(report.caveat().map(|caveat| format!("\n{caveat}\n")));
    let (mut entries, mut section) = (report.entries(false).into_iter(), "");
    while let Some(entry) = entries.next() {
        let is_first = std::mem::replace(&mut section, entry.section) != entry.section;
        let text = render_entry(entry);
        if page.len() + text.len() > MOST_BYTES {
            let rest = count(entries.len() + 1, "more group");
            return page + &format!("\n**{rest} did not fit.** The other formats have them all.\n");
        }
        page.extend(is_first.then(|| format!("\n### {section}\n")));
        page += &text;
    }
    page
}

fn render_entry(mut entry: Entry) -> String {
    entry.cut_to(MOST_LINES);
    let is_plain = |char: char| char.is_ascii_alphanumeric() || matches!(char, ' ' | ',' | '_');
    let predicate = match entry.predicate.chars().all(is_plain) {
        true => entry.predicate.replace('_', "\\_"),
        false => code(&entry.predicate),
    };
    let nodes = count(entry.nodes.len(), "node");
    let heading = format!("#### {nodes}: {} {predicate}", code(&entry.subject));
    let place = entry.place.map(|place| format!(", at {}", code(&place))).unwrap_or_default();
    let mut text =
        format!("\n{}\n\nOn {}{place}\n", heading.trim_end(), code(&some_of(entry.nodes)));
    if !entry.lines.is_empty() {
        let body: String = entry.lines.iter().map(|(_, line)| shorten(line) + "\n").collect();
        let fence = backticks(&body, 3);
        text += &format!("\n{fence}diff\n{body}{fence}\n");
    }
    text.extend(entry.omission.map(|omission| format!("\n{omission}\n")));
    text
}

fn shorten(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(LONGEST_LINE)];
    [kept, if kept.len() < line.len() { " ..." } else { "" }].concat()
}

fn code(text: &str) -> String {
    let text = shorten(&one_line(text));
    let (ticks, gap) = (backticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// A run of backticks that is longer than any in the text.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
