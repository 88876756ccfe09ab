//! Packages that follow their latest version.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "package_ensure",
    about: "`ensure => latest` upgrades a package whenever its repository changes, with nobody \
        watching.",
    gem: Some("puppet-lint-package_ensure-check"),
    bad: "package { 'ntp': ensure => latest }\n",
    good: "package { 'ntp': ensure => installed }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for ensure in file.attributes(&["package"], "ensure") {
        if literal_text(&ensure.value) == Some("latest") {
            report.add(ensure.value.span, "say `installed` or a version in place of `latest`");
        }
    }
}
