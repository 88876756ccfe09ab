//! A file's mode without quotes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unquoted_file_mode",
    about: "The `mode` of a `file` or `concat` is a string. Without quotes it is a number, which \
        an agent refuses.",
    bad: "file { '/etc/motd': mode => 0644 }\n",
    good: "file { '/etc/motd': mode => '0644' }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for mode in file.attributes(&["file", "concat"], "mode") {
        if matches!(mode.value.kind, ExprKind::Integer { .. } | ExprKind::Name(_)) {
            report.add(mode.value.span, "this mode needs quotes");
        }
    }
}
