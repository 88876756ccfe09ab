//! A report for a comment on a pull request. All text from the code stands in code spans.

use bunraku_project::messages::{count, some_of, without_commands};

use super::details::one_line;
use super::outline::{Entry, Section};
use crate::Report;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 58_000;
/// The room that is kept for each further section, so that a long one crowds out none.
const SECTION_BYTES: usize = 4_000;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;

pub(super) fn render(report: &Report) -> String {
    let (from, to) = (code(&report.from), code(&report.to));
    let mut page = format!("## {}\n\nCatalog diff from {from} to {to}.\n", report.headline());
    let caveats = report.caveats();
    if !caveats.is_empty() {
        page += &block("text", caveats.iter().take(MOST_LINES), SECTION_BYTES);
    }
    let mut sections = report.sections(false).into_iter();
    while let Some(section) = sections.next() {
        let room = MOST_BYTES.saturating_sub(page.len() + sections.len() * SECTION_BYTES);
        page += &render_section(section, room);
    }
    without_commands(&page)
}

fn render_section(Section { title, is_folded, entries, .. }: Section, room: usize) -> String {
    let mut text = match is_folded {
        true => {
            format!("\n<details><summary>{title}: {}</summary>\n", count(entries.len(), "group"))
        }
        false => format!("\n### {title}\n"),
    };
    let mut entries = entries.into_iter();
    while let Some(entry) = entries.next() {
        let left = room.saturating_sub(text.len());
        let entry = render_entry(entry, left / 2);
        if entry.len() > left {
            let rest = count(entries.len() + 1, "more group");
            text += &format!("\n**{rest} did not fit.** The other formats have them all.\n");
            break;
        }
        text += &entry;
    }
    text + if is_folded { "\n</details>\n" } else { "" }
}

fn render_entry(mut entry: Entry, room: usize) -> String {
    entry.cut_to(MOST_LINES);
    let is_plain = |char: char| char.is_ascii_alphanumeric() || matches!(char, ' ' | ',' | '_');
    let predicate = match entry.predicate.chars().all(is_plain) {
        true => entry.predicate.replace('_', "\\_"),
        false => code(&entry.predicate),
    };
    let mut text = match entry.nodes.len() {
        0 => format!("\n#### {} {predicate}", entry.subject).trim_end().to_owned() + "\n",
        number => {
            let heading =
                format!("{}: {} {predicate}", count(number, "node"), code(&entry.subject));
            let place = entry.place.iter().map(|place| format!(", at {}", code(place)));
            let sample = entry.sample.map(|node| format!("; unmarked lines as on {}", code(node)));
            let rest: String = place.chain(sample).collect();
            format!("\n#### {}\n\nOn {}{rest}\n", heading.trim_end(), code(&some_of(entry.nodes)))
        }
    };
    if !entry.lines.is_empty() {
        text += &block("diff", entry.lines.iter().map(|(_, line)| line), room);
    }
    text.extend(entry.omission.map(|omission| format!("\n{omission}\n")));
    text
}

/// A fenced block with as many of the lines as start within `room` bytes.
fn block<'a>(
    language: &str,
    mut lines: impl ExactSizeIterator<Item = &'a String>,
    room: usize,
) -> String {
    let mut body = String::new();
    while let Some(line) = lines.next() {
        body += &(shorten(line) + "\n");
        if body.len() > room && lines.len() > 1 {
            body += " ... the rest did not fit\n";
            break;
        }
    }
    let fence = backticks(&body, 3);
    format!("\n{fence}{language}\n{body}{fence}\n")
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
