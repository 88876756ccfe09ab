//! The space after the name of a definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "manifest_whitespace_class_name_single_space_after",
    about: "One space follows the name of a class or defined type.",
    gem: Some("puppet-lint-manifest_whitespace-check"),
    bad: "class ntp(String $server) {}\n",
    good: "class ntp (String $server) {}\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for name in file.definitions.iter().map(|it| it.keyword.next_code()) {
        let gap = name.gap_after();
        if gap.text != " " {
            report.add(name.span(), "this name needs one space after it").fix(gap.replace(" "));
        }
    }
}
