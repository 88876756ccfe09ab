//! Capitalised titles in relationships.

use super::resource_reference_with_unquoted_title::first_titles;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "resource_reference_without_title_capital",
    about: "A capitalised word without quotes is a type, and cannot be the title in a reference.",
    gem: Some("puppet-lint-resource_reference_syntax"),
    bad: "service { 'NetworkManager': require => Package[NetworkManager] }\n",
    good: "service { 'NetworkManager': require => Package['NetworkManager'] }\n",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for title in first_titles(file).filter(|it| it.is_other_type()) {
        report.add(title.span(), "this title is read as a type").hint("put it in quotes");
    }
}
