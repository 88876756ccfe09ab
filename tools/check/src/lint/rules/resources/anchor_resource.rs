//! Anchors.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "anchor_resource",
    about: "`contain` does what pairs of anchors were once needed for.",
    gem: Some("puppet-lint-anchor-check"),
    bad: "anchor { 'ntp::begin': } -> class { 'ntp::install': }\n",
    good: "contain ntp::install\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for resource in file.resources.iter().filter(|it| it.type_name == "anchor") {
        report.add(resource.type_span, "use `contain` in place of anchors");
    }
}
