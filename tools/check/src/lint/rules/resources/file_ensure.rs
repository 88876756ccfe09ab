//! Files that need only be present.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "file_ensure",
    about: "`ensure => present` takes a folder or a symlink for the file. Say which is meant.",
    gem: Some("puppet-lint-file_ensure-check"),
    bad: "file { '/etc/motd': ensure => present }\n",
    good: "file { '/etc/motd': ensure => file }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for ensure in file.attributes(&["file"], "ensure") {
        if literal_text(&ensure.value) == Some("present") {
            report
                .add(ensure.value.span, "say `file`, `directory` or `link` in place of `present`");
        }
    }
}
