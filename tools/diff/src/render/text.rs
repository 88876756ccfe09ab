//! A report for the terminal.

use anstyle::{AnsiColor, Style as Ansi};
use bunraku_project::messages::{count, some_of};

use super::outline::{Style, one_line};
use crate::Report;

/// How many lines of one entry are shown without `--verbose`.
const MOST_LINES: usize = 200;

pub(super) fn render(report: &Report, uses_color: bool, is_whole: bool) -> String {
    let paint = |style: Ansi, text: &str| match uses_color {
        true => format!("{style}{text}{style:#}"),
        false => text.to_owned(),
    };
    let bold = Ansi::new().bold();
    let (mut lines, mut section, mut is_cut) = (Vec::new(), "", false);
    for mut entry in report.entries(is_whole) {
        if std::mem::replace(&mut section, entry.section) != entry.section {
            lines.extend([paint(bold.underline(), section), String::new()]);
        }
        is_cut |= !is_whole && (entry.omission.is_some() || entry.lines.len() > MOST_LINES);
        if !is_whole {
            entry.cut_to(MOST_LINES);
        }
        let nodes = count(entry.nodes.len(), "node");
        let heading = format!("{nodes}: {} {}", entry.subject, entry.predicate);
        lines.push(paint(ansi(entry.style).bold(), heading.trim_end()));
        let names = if is_whole { entry.nodes.join(", ") } else { some_of(entry.nodes) };
        let notes = entry.place.iter().map(|place| format!("  at {place}"));
        let notes = notes.chain([format!("  on {}", one_line(&names))]);
        lines.extend(notes.map(|note| paint(ansi(Style::Faint), &note)));
        lines.extend(
            entry.lines.iter().map(|(style, line)| format!("    {}", paint(ansi(*style), line))),
        );
        lines.extend(entry.omission.map(|omission| format!("  {omission}")));
        lines.push(String::new());
    }
    lines.extend(is_cut.then(|| "Pass --verbose to see what is left out.".to_owned()));
    lines.extend(report.caveat());
    let [from, to] = &report.sides;
    lines.push(paint(bold, &one_line(&format!("From {from} to {to}, {}", report.headline()))));
    lines.join("\n") + "\n"
}

fn ansi(style: Style) -> Ansi {
    match style {
        Style::Plain => Ansi::new(),
        Style::Faint => Ansi::new().dimmed(),
        Style::Added => AnsiColor::Green.on_default(),
        Style::Removed => AnsiColor::Red.on_default(),
        Style::Changed => AnsiColor::Yellow.on_default(),
    }
}
