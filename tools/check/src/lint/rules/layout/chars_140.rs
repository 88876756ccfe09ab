//! Very long lines.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "140chars",
    about: "A line has at most 140 characters, unless it holds a URL or a call of `template`.",
    bad: "$motd = 'This machine is managed by Puppet, and any change that is made by hand will be undone at the next run, which is never more than half an hour away.'\n",
    good: "\
$motd = @(END/L)
  This machine is managed by Puppet, and any change that is made by hand will \\
  be undone at the next run, which is never more than half an hour away.
  | END
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    report_lines_over(140, file, report);
}

pub fn report_lines_over(limit: usize, file: &File, report: &mut Report) {
    for (line, text) in file.lines().filter(|(_, text)| text.len() > limit) {
        if let Some((excess, _)) = text.char_indices().nth(limit)
            && !text.contains("://")
            && !text.contains("template(")
        {
            let span = Span::new(line.start + excess as u32, line.end);
            report.add(span, format!("this line is longer than {limit} characters"));
        }
    }
}
