//! A report for the terminal.

use anstyle::{AnsiColor, Style as Ansi};
use bunraku_project::messages::{count, some_of, without_commands};

use super::details::{Style, one_line};
use super::outline::Entry;
use crate::Report;

/// How many lines of one entry are shown without `--verbose`.
const MOST_LINES: usize = 200;
/// How many entries of a folded section are, each on one line.
const MOST_FOLDED: usize = 10;
/// After more lines than this the headline has scrolled away, and stands again.
const SCREEN_LINES: usize = 20;

struct Page {
    lines: Vec<String>,
    uses_color: bool,
    is_whole: bool,
    is_cut: bool,
}

pub(super) fn render(report: &Report, uses_color: bool, is_whole: bool) -> String {
    let mut page = Page { lines: Vec::new(), uses_color, is_whole, is_cut: false };
    let bold = Ansi::new().bold();
    page.add(bold, "", &report.headline());
    page.add(Ansi::new(), "", &one_line(&format!("From {} to {}.", report.from, report.to)));
    page.lines.extend(report.caveats());
    for section in report.sections(is_whole) {
        page.lines.push(String::new());
        page.add(bold.underline(), "", section.title);
        match section.is_folded && !is_whole {
            true => page.add_folded(&section.entries),
            false => section.entries.into_iter().for_each(|entry| page.add_entry(entry)),
        }
    }
    if page.is_cut {
        page.lines.extend(["", "Pass --verbose to see what is left out."].map(str::to_owned));
    }
    if page.lines.len() > SCREEN_LINES {
        page.lines.push(String::new());
        page.add(bold, "", &report.headline());
    }
    without_commands(&(page.lines.join("\n") + "\n"))
}

impl Page {
    fn add(&mut self, style: Ansi, indent: &str, text: &str) {
        self.lines.push(match self.uses_color {
            true => format!("{indent}{style}{text}{style:#}"),
            false => format!("{indent}{text}"),
        });
    }

    fn add_entry(&mut self, mut entry: Entry) {
        self.is_cut |= !self.is_whole && (entry.cut_to(MOST_LINES) || entry.omission.is_some());
        self.lines.push(String::new());
        self.add(ansi(entry.style).bold(), "", &heading(&entry));
        let names = if self.is_whole { entry.nodes.join(", ") } else { some_of(entry.nodes) };
        let sample = entry.sample_note().map(|note| format!(" ({note})")).unwrap_or_default();
        let nodes = (!names.is_empty()).then(|| format!("on {}{sample}", one_line(&names)));
        for note in entry.place.iter().map(|place| format!("at {place}")).chain(nodes) {
            self.add(ansi(Style::Faint), "  ", &note);
        }
        entry.lines.iter().for_each(|(style, line)| self.add(ansi(*style), "    ", line));
        self.lines.extend(entry.omission.map(|omission| format!("  {omission}")));
    }

    fn add_folded(&mut self, entries: &[Entry]) {
        self.is_cut = true;
        self.lines.push(String::new());
        for entry in entries.iter().take(MOST_FOLDED) {
            let message = entry.lines.first().filter(|(style, _)| *style == Style::Plain);
            let message = message.map(|(_, line)| format!(" {line}")).unwrap_or_default();
            let names = one_line(&some_of(entry.nodes));
            self.lines.push(format!("{}{message} ({names})", heading(entry)));
        }
        let rest = entries.len().saturating_sub(MOST_FOLDED);
        self.lines.extend((rest > 0).then(|| format!("... {}", count(rest, "more group"))));
    }
}

fn heading(entry: &Entry) -> String {
    let nodes = (!entry.nodes.is_empty()).then(|| count(entry.nodes.len(), "node") + ": ");
    format!("{}{} {}", nodes.unwrap_or_default(), entry.subject, entry.predicate).trim_end().into()
}

fn ansi(style: Style) -> Ansi {
    match style {
        Style::Plain | Style::Context => Ansi::new(),
        Style::Faint => Ansi::new().dimmed(),
        Style::Added => AnsiColor::Green.on_default(),
        Style::Removed => AnsiColor::Red.on_default(),
        Style::Changed => AnsiColor::Yellow.on_default(),
    }
}
