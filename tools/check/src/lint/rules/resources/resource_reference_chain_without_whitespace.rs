//! A blank inside a reference to a class.

use super::resource_reference_without_whitespace::report_spaced;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "resource_reference_chain_without_whitespace",
    about: "Like `resource_reference_without_whitespace`, for `Class` and the data types.",
    gem: Some("puppet-lint-resource_reference_syntax"),
    bad: "Class ['ntp'] -> Class['ssh']\n",
    good: "Class['ntp'] -> Class['ssh']\n",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    report_spaced(file, report, |name| !name.is_other_type());
}
