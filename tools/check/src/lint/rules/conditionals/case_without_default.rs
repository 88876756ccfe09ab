//! A `case` that may do nothing.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "case_without_default",
    about: "A `case` has a `default`, if only an empty one, which shows that other values were \
        thought of.",
    bad: "\
case $role {
  'web': { include nginx }
}
",
    good: "\
case $role {
  'web': { include nginx }
  default: { fail(\"unknown role ${role}\") }
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        let ExprKind::Case(case) = &expr.kind else { continue };
        let mut values = case.options.iter().flat_map(|option| &option.values).flat_map(elements);
        if !values.any(|value| value.kind == ExprKind::Default) {
            report.add(expr.span, "this `case` has no `default`");
        }
    }
}
