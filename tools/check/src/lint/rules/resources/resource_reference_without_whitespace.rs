//! A blank inside a reference.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "resource_reference_without_whitespace",
    about: "No blank stands between a resource type and its `[`, which would start an array.",
    gem: Some("puppet-lint-resource_reference_syntax"),
    bad: "$needs = [Package ['ntp']]\n",
    good: "$needs = [Package['ntp']]\n",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    report_spaced(file, report, |name| name.is_other_type());
}

pub fn report_spaced(file: &File, report: &mut Report, is_wanted: fn(Token) -> bool) {
    for name in file.tokens.of_kind(TypeName).filter(|it| it.next_code().kind() == LeftBracket) {
        if !name.gap_after().lead().is_empty() && is_wanted(name) {
            report.add(name.span(), "the blank after this type makes an array of its brackets");
        }
    }
}
