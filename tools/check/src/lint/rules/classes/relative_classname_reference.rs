//! A leading `::` in a reference to a class.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "relative_classname_reference",
    about: "Like `relative_classname_inclusion`, for `Class[...]`.",
    gem: Some("puppet-lint-absolute_classname-check"),
    bad: "Class['::ntp'] -> Class['ssh']\n",
    good: "Class['ntp'] -> Class['ssh']\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        if let ExprKind::Access(access) = &expr.kind
            && type_name(&access.target) == Some("Class")
        {
            let names =
                access.keys.iter().flat_map(elements).filter(|it| literal_text(it).is_some());
            names.for_each(|name| report_rooted(file, name.span, "'", report));
        }
    }
}
