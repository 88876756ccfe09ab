//! Code outside any definition.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "code_on_top_scope",
    about: "A module's manifest holds nothing but a class or a defined type.",
    is_opt_in: true,
    bad: "\
include ssh
class ntp {}
",
    good: "\
class ntp {
  include ssh
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let statements = file.tree.iter().flat_map(|tree| &tree.body.statements);
    let outside =
        statements.filter(|it| !matches!(it.kind, ExprKind::Class(_) | ExprKind::Define(_)));
    let mut last_line = 0;
    for token in
        outside.flat_map(|it| file.tokens.within(it.span)).filter(|it| it.kind() != Comment)
    {
        if std::mem::replace(&mut last_line, file.line(token)) != last_line {
            report.add(token.span(), "this line is outside any class or defined type");
        }
    }
}
