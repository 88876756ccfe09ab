//! A path as the `ensure` of a file.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "ensure_not_symlink_target",
    about: "A symlink has `ensure => link`, and its path in `target`.",
    bad: "\
file { '/etc/localtime':
  ensure => '/usr/share/zoneinfo/UTC',
}
",
    good: "\
file { '/etc/localtime':
  ensure => link,
  target => '/usr/share/zoneinfo/UTC',
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for ensure in file.attributes(&["file"], "ensure") {
        if file.tokens.at(ensure.value.span.start).string().is_some_and(|it| it.starts_with('/')) {
            report.add(ensure.value.span, "the target of a symlink belongs in `target`");
        }
    }
}
