//! Titles without quotes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unquoted_resource_title",
    about: "A title has quotes.",
    bad: "package { ntp: }\n",
    good: "package { 'ntp': }\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        let ExprKind::Resource(resource) = &expr.kind else { continue };
        for title in resource.bodies.iter().flat_map(|body| elements(&body.title)) {
            if word(title).is_some() {
                report.add(title.span, "this title needs quotes").fix([quote(file, title.span)]);
            }
        }
    }
}
