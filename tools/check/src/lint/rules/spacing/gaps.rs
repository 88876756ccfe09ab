//! What the rules for braces and for brackets share.

use crate::lint::rules::prelude::*;

/// A bracket's noun, and what stands inside it where no line break does.
type Inside = (&'static str, &'static str);

pub fn needs(noun: &str, wanted: &str, side: &str) -> String {
    format!("this {noun} needs {} space {side} it", if wanted.is_empty() { "no" } else { "one" })
}

/// Reports the gap after an opening bracket, unless it starts with a single line break.
pub fn report_after_opening(gap: Gap, (noun, wanted): Inside, report: &mut Report) {
    let tidy = if gap.has_break() { gap.last_break() } else { wanted };
    if let Some(line) = gap.empty_first_line() {
        report.add(line, format!("an empty line follows an opening {noun}")).fix(gap.replace(tidy));
    } else if !gap.has_break() || !gap.lead().is_empty() {
        report.add(gap.span, needs(noun, wanted, "after")).fix(gap.replace(tidy));
    }
}

pub fn report_before_closing(gap: Gap, (noun, wanted): Inside, report: &mut Report) {
    if gap.has_break() && !gap.is_one_break() {
        let message = format!("only a line break should come before a closing {noun}");
        report.add(gap.span, message).fix(gap.replace(gap.last_break()));
    } else if !gap.has_break() && gap.text != wanted {
        report.add(gap.span, needs(noun, wanted, "before")).fix(gap.replace(wanted));
    }
}

pub fn report_after_closing(gap: Gap, noun: &str, report: &mut Report) {
    let next = gap.after.kind();
    let clings = matches!(
        next,
        RightBracket
            | RightParen
            | Semicolon
            | Comma
            | Colon
            | Dot
            | LeftBracket
            | InterpolationEnd
    );
    if clings && !gap.lead().is_empty() {
        let tidy = if gap.has_break() { gap.last_break() } else { "" };
        // Without the blank, an array would become an index.
        let edit = gap.replace(tidy).filter(|_| next != LeftBracket || gap.has_break());
        report.add(gap.span, needs(noun, "", "after")).fix(edit);
    } else if !clings && next != End && gap.text.is_empty() {
        report.add(gap.span, needs(noun, " ", "after")).fix(gap.replace(" "));
    }
}

pub fn report_empty_line(line: Blanks, message: &str, report: &mut Report) {
    let end = line.span.end + line.line_break.len() as u32;
    report.add(line.span, message).fix([Edit::delete(line.span.start, end)]);
}
