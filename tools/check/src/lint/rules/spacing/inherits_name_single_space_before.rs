//! The space after `inherits`.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_inherits_name_single_space_before",
    about: "One space stands between `inherits` and the name of the parent.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "class ntp::client inherits  ntp {}\n",
    good: "class ntp::client inherits ntp {}\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in file.tokens.of_kind(Inherits).map(Token::gap_after).filter(|gap| gap.text != " ") {
        report.add(gap.span, "`inherits` needs one space after it").fix(gap.replace(" "));
    }
}
