//! The space before the name of a definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_class_name_single_space_before",
    about: "One space stands between `class` or `define` and the name.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "class  ntp {}\n",
    good: "class ntp {}\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for gap in
        file.definitions.iter().map(|it| it.keyword.gap_after()).filter(|gap| gap.text != " ")
    {
        report.add(gap.span, "this name needs one space before it").fix(gap.replace(" "));
    }
}
