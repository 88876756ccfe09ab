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
    let mut end = 0;
    for whole in file.text.split_inclusive('\n') {
        let (start, line) = (end, whole.trim_end_matches(['\r', '\n']));
        end += whole.len();
        if line.len() > limit
            && let Some((excess, _)) = line.char_indices().nth(limit)
            && !line.contains("://")
            && !line.contains("template(")
        {
            let span = Span::new((start + excess) as u32, (start + line.len()) as u32);
            report.add(span, format!("this line is longer than {limit} characters"));
        }
    }
}
