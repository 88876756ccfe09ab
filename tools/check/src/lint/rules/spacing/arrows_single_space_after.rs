//! The space after an arrow.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_arrows_single_space_after",
    about: "One space follows `=>`.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "package { 'ntp': ensure =>  installed }\n",
    good: "package { 'ntp': ensure => installed }\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in file.tokens.of_kind(FatArrow).map(Token::gap_after).filter(|gap| gap.lead() != " ") {
        report.add(gap.span, "an arrow needs one space after it").fix(gap.replace(" "));
    }
}
