//! A leading `::` where a class is declared.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "relative_classname_inclusion",
    about: "Since Puppet 4, every class name is absolute, so `include`, `contain`, `require`, \
        `class` and `inherits` need no `::` before it.",
    gem: Some("puppet-lint-absolute_classname-check"),
    bad: "include ::ntp\n",
    good: "include ntp\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let calls = file.calls().filter(|(name, _)| matches!(*name, "include" | "contain" | "require"));
    let mut names: Vec<_> = calls.flat_map(|(_, call)| &call.arguments).collect();
    for expr in &file.exprs {
        if let ExprKind::Resource(resource) = &expr.kind
            && word(&resource.type_name) == Some("class")
        {
            names.extend(resource.bodies.iter().map(|body| &body.title));
        }
    }
    let literals = names.into_iter().flat_map(elements).filter(|it| literal_text(it).is_some());
    let parents = file.definitions.iter().filter_map(|it| Some(it.tree.parent.as_ref()?.span));
    literals
        .map(|it| it.span)
        .chain(parents)
        .for_each(|name| report_rooted(file, name, "'", report));
}
