//! Tabs between tokens.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "hard_tabs",
    about: "Indent and align with spaces, since the width of a tab differs from screen to screen.",
    bad: "if $enabled {\n\tinclude ntp\n}\n",
    good: "\
if $enabled {
  include ntp
}
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    if !file.text.contains('\t') {
        return;
    }
    for blanks in file.tokens.gaps().flat_map(Gap::lines).filter(|it| it.text.contains('\t')) {
        let spaces = Edit::new(blanks.span, blanks.text.replace('\t', "  "));
        report.add(blanks.span, "this is a tab, and should be spaces").fix([spaces]);
    }
}
