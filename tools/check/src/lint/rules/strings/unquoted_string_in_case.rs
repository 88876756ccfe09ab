//! Bare words as the options of a `case`.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unquoted_string_in_case",
    about: "A string that a `case` compares with has quotes. A capitalised word without them is a \
        type, and matches no string.",
    gem: Some("puppet-lint-unquoted_string-check"),
    bad: "\
case $role {
  web: { include nginx }
  default: {}
}
",
    good: "\
case $role {
  'web': { include nginx }
  default: {}
}
",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        if let ExprKind::Case(case) = &expr.kind {
            let values = case.options.iter().flat_map(|option| &option.values);
            values.for_each(|value| report_bare(file, value, report));
        }
    }
}

pub fn report_bare(file: &File, value: &Expr, report: &mut Report) {
    for value in elements(value) {
        match &value.kind {
            ExprKind::Name(_) => {
                report.add(value.span, "this string needs quotes").fix([quote(file, value.span)])
            }
            ExprKind::TypeName(name) if !is_core_type(name) && !name.contains("::") => {
                report.add(value.span, "this is a type, and needs quotes if a string is meant");
            }
            _ => {}
        }
    }
}
