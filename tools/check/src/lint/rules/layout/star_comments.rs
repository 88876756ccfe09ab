//! Comments between slashes and stars.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "star_comments",
    about: "A comment starts with `#` on each of its lines.",
    bad: "\
/* Keeps the time,
 * as the policy demands. */
include ntp
",
    good: "\
# Keeps the time,
# as the policy demands.
include ntp
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for comment in file.tokens.of_kind(Comment).filter(|it| !it.is_line_comment()) {
        let inner = comment.text().trim_matches('/').trim_matches('*').trim();
        let lines = inner
            .lines()
            .map(|line| format!("# {}", line.trim().trim_start_matches('*').trim_start()));
        let lines: Vec<_> = lines.map(|line| line.trim_end().to_owned()).collect();
        let before = comment.gap_before();
        let glue = if before.has_break() { before.last_break() } else { file.line_break() };
        let ends_line = comment.gap_after().has_break() || comment.next().kind() == End;
        report
            .add(comment.span(), "a comment starts with `#`, not `/*`")
            .fix(ends_line.then(|| Edit::new(comment.span(), lines.join(glue))));
    }
}
