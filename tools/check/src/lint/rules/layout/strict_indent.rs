//! The depth of each line.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "strict_indent",
    about: "A line is one level deeper for each line with brackets that are still open, after a \
        title on its own line, and after a line that ends with `=` or `=>`. A heredoc's margin \
        is one level deeper than its tag. `--chars-per-indent` sets the width of a level.",
    gem: Some("puppet-lint-strict_indent-check"),
    bad: "\
if $enabled {
    include ntp
}
",
    good: "\
if $enabled {
  include ntp
}
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let mut depth = Depth::default();
    let mut line = file.tokens.at(0);
    while line.kind() != End {
        let mut next = line.next();
        while next.kind() != End && !next.gap_before().has_break() {
            next = next.next();
        }
        let mut parts = line.gap_before().lines().filter(|it| it.follows_break).peekable();
        while let Some(blanks) = parts.next() {
            let is_blank_line = parts.peek().is_some();
            let levels =
                if is_blank_line { depth.of_line() } else { depth.close(file, line, next) };
            let is_exempt = blanks.text.is_empty() && (is_blank_line || line.is_line_comment());
            if !is_exempt {
                compare(levels * file.settings.chars_per_indent, blanks, (line, next), report);
            }
        }
        depth.open(file, line, next);
        line = next;
    }
}

#[derive(Default)]
struct Depth {
    lasting: usize,
    /// Further levels for the next line alone.
    passing: usize,
    /// The line of the title whose attributes go on.
    title: Option<u32>,
}

impl Depth {
    fn of_line(&mut self) -> usize {
        self.lasting + std::mem::take(&mut self.passing)
    }

    /// Leaves the levels that a line ends, and gives its depth.
    fn close(&mut self, file: &File, first: Token, end: Token) -> usize {
        let mut closed = partner_lines(file, first, end, [RightBrace, RightBracket, RightParen]);
        let mut braces = first.until(end).filter(|it| it.kind() == RightBrace);
        if self.title.take_if(|title| braces.any(|it| file.line(it.partner()) < *title)).is_some() {
            closed += 1;
        }
        self.lasting = self.lasting.saturating_sub(closed);
        let is_lone_semicolon = first.kind() == Semicolon && first.until(end).count() == 1;
        self.of_line().saturating_sub(usize::from(is_lone_semicolon && self.title.is_some()))
    }

    /// Enters the levels that a line starts.
    fn open(&mut self, file: &File, first: Token, end: Token) {
        let opened = partner_lines(file, first, end, [LeftBrace, LeftBracket, LeftParen]);
        self.lasting += opened;
        self.passing = first.until(end).filter(|it| it.kind() == HeredocStart).count();
        let Some(last) = first.until(end).filter(|it| !it.is_line_comment()).last() else { return };
        match last.kind() {
            Colon if opened == 0 && self.title.is_none() => {
                self.title = Some(file.line(last));
                self.lasting += 1;
            }
            Semicolon if self.title.take().is_some() => {
                self.lasting = self.lasting.saturating_sub(1)
            }
            Equals | FatArrow => self.passing += 1,
            _ => {}
        }
    }
}

/// On how many other lines the counterparts of some brackets of a line stand.
fn partner_lines(file: &File, first: Token, end: Token, kinds: [TokenKind; 3]) -> usize {
    let brackets = first.until(end).filter(|it| kinds.contains(&it.kind()));
    let lines = brackets.map(|it| (file.line(it), file.line(it.partner())));
    let mut others: Vec<_> =
        lines.filter(|(own, other)| own != other).map(|(_, other)| other).collect();
    others.dedup();
    others.len()
}

fn compare(wanted: usize, blanks: Blanks, (first, end): (Token, Token), report: &mut Report) {
    // A heredoc's margin is its indentation, and changing that is no matter of layout.
    let is_heredoc = first.kind() == HeredocMargin;
    let last_line = end.previous().text().rsplit('\n').next().unwrap_or_default();
    let margin = || last_line.split_once('|').map_or("", |(margin, _)| margin);
    let found = if is_heredoc { margin() } else { blanks.text }.chars().count();
    if found != wanted {
        report
            .add(blanks.span, format!("this should be indented by {wanted}, not {found}"))
            .fix((!is_heredoc).then(|| Edit::new(blanks.span, " ".repeat(wanted))));
    }
}
