//! The space before an arrow that has nothing to line up with.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "space_before_arrow",
    about: "If all arrows of a resource are on one line, each has a single space before it.",
    bad: "\
package { 'ntp':
  ensure   => installed,
}
",
    good: "\
package { 'ntp':
  ensure => installed,
}
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for resource in &file.resources {
        let arrows = || resource.colon.until(resource.end).filter(|it| it.kind() == FatArrow);
        let mut lines = arrows().map(|arrow| file.line(arrow));
        if lines.next().is_some_and(|first| lines.all(|line| line == first)) {
            for gap in arrows().map(Token::gap_before).filter(|gap| gap.text != " ") {
                report.add(gap.span, "this arrow needs one space before it").fix(gap.replace(" "));
            }
        }
    }
}
