//! Control comments: `# lint:ignore:NAME reason` and `# lint:endignore`.

use bunraku_lexer::TokenKind::{Comment, End};
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Span};
use rustc_hash::FxHashMap;

use super::Rule;
use super::file::File;

/// The lines on which a file turns rules off.
#[derive(Default)]
pub struct Ignores<'a> {
    /// For each rule, its stretches in order. They do not overlap.
    stretches: FxHashMap<&'a str, Vec<Stretch>>,
    /// Notices of comments that lack their counterpart.
    pub faults: Vec<Diagnostic>,
}

struct Stretch {
    first: u32,
    last: u32,
    reason: String,
}

struct Control<'a> {
    span: Span,
    /// The text from `lint:` on.
    text: &'a str,
    follows_code: bool,
}

impl<'a> Ignores<'a> {
    pub fn of(file: &File<'a>) -> Ignores<'a> {
        let mut ignores = Ignores::default();
        if !file.text.contains("lint:") {
            return ignores;
        }
        let mut open: Vec<(Span, Vec<&str>, String)> = Vec::new();
        for Control { span, text, follows_code } in controls(file) {
            let line = file.source.line(span.start);
            let words: Vec<_> = text.split_whitespace().collect();
            let count = words.iter().take_while(|word| word.starts_with("lint:")).count();
            let (commands, reason) = (&words[..count], words[count..].join(" "));
            for _ in commands.iter().filter(|word| word.starts_with("lint:endignore")) {
                match open.pop() {
                    Some((start, names, reason)) => {
                        ignores.add(&names, file.source.line(start.start), line, &reason);
                    }
                    None => ignores.fault(file, span, "this lint:endignore ends nothing"),
                }
            }
            let names = commands.iter().filter_map(|word| word.strip_prefix("lint:ignore:"));
            let names: Vec<_> = names.filter_map(|name| name.split(':').next()).collect();
            if follows_code {
                ignores.add(&names, line, line, &reason);
            } else if !names.is_empty() {
                open.push((span, names, reason));
            }
        }
        for (span, ..) in open {
            ignores.fault(file, span, "this lint:ignore has no lint:endignore, and so no effect");
        }
        ignores
    }

    /// Stretches come in the order of their ends, so a new one swallows those inside it.
    fn add(&mut self, names: &[&'a str], first: u32, last: u32, reason: &str) {
        for name in names {
            let stretches = self.stretches.entry(name).or_default();
            stretches.truncate(stretches.partition_point(|it| it.first < first));
            stretches.push(Stretch { first, last, reason: reason.to_owned() });
        }
    }

    fn fault(&mut self, file: &File, span: Span, message: &str) {
        let place = file.source.place(span);
        let (code, message) =
            (DiagnosticCode::Lint("control_comment"), format!("{place}: {message}"));
        self.faults.push(Diagnostic::new(Level::Notice, code, message).at(place));
    }

    /// The reason for ignoring a rule at a place, if it is ignored there.
    pub fn reason(&self, rule: &Rule, file: &File, span: Span) -> Option<String> {
        let (stretches, line) = (self.stretches.get(rule.name)?, file.source.line(span.start));
        let stretch = stretches.get(stretches.partition_point(|it| it.last < line))?;
        (stretch.first <= line).then(|| stretch.reason.clone())
    }
}

fn controls<'a>(file: &File<'a>) -> Vec<Control<'a>> {
    let bare = |comment: &'a str| {
        let text = comment.trim_start_matches(['#', '/', '*']).trim();
        let text = text.split("%>").next()?.trim_end_matches(['*', '/', '-']);
        text.starts_with("lint:").then_some(text)
    };
    if file.tree.is_some_and(|tree| !tree.is_template) {
        let controls = file.tokens.of_kind(Comment).filter_map(|token| {
            let gap = token.gap_before();
            let follows_code = !gap.has_break() && gap.before.kind() != End;
            Some(Control { span: token.span(), text: bare(token.text())?, follows_code })
        });
        return controls.collect();
    }
    // In templates and data, a comment of any kind has a `#` right before its text.
    let mut end = 0;
    let controls = file.text.split_inclusive('\n').filter_map(|line| {
        end += line.len() as u32;
        let before = line[..line.find("lint:")?].trim_end().strip_suffix('#')?;
        let comment = &line[before.len()..];
        let follows_code = !before.trim_matches(['<', '%', '-', ' ', '\t']).is_empty();
        let span = Span::new(end - comment.len() as u32, end);
        Some(Control { span, text: bare(comment)?, follows_code })
    });
    controls.collect()
}
