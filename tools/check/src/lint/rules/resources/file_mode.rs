//! The form of a file's mode.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "file_mode",
    about: "The `mode` of a `file` or `concat` has four octal digits, or is symbolic like \
        `'u=rw,go=r'`.",
    bad: "file { '/etc/motd': mode => '644' }\n",
    good: "file { '/etc/motd': mode => '0644' }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for mode in file.attributes(&["file", "concat"], "mode") {
        let first = file.tokens.at(mode.value.span.start);
        let is_computed = matches!(first.kind(), Variable | Undef)
            || first.is_word() && first.next().kind() == LeftParen;
        if !is_computed && !is_mode(first.string().unwrap_or(first.text())) {
            report.add(mode.value.span, "a mode should have four octal digits, or be symbolic");
        }
    }
}

fn is_mode(text: &str) -> bool {
    let is_clause = |clause: &str| {
        let change = clause.trim_start_matches(['u', 'g', 'o', 'a']);
        change.starts_with(['-', '=', '+']) && change.chars().all(|it| "-=+rstwxXugo".contains(it))
    };
    text.len() == 4 && text.chars().all(|digit| digit.is_digit(8)) || text.split(',').all(is_clause)
}
