//! Selectors as the values of attributes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "selector_inside_resource",
    about: "A selector's result goes into a variable first, which keeps the resource plain.",
    bad: "\
file { '/etc/motd':
  mode => $private ? { true => '0600', default => '0644' },
}
",
    good: "\
$mode = $private ? { true => '0600', default => '0644' }
file { '/etc/motd':
  mode => $mode,
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for resource in &file.resources {
        for arrow in resource.colon.until(resource.end).filter(|it| it.kind() == FatArrow) {
            let value = arrow.next_code();
            if value.kind() == Variable && value.next_code().kind() == Question {
                report.add(arrow.span(), "this selector stands inside a resource");
            }
        }
    }
}
