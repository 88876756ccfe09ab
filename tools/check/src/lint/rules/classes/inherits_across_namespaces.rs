//! Parents in other modules.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "inherits_across_namespaces",
    about: "A class inherits only within its module. Inheriting from another ties it to that one's \
        insides.",
    bad: "class ntp inherits base {}\n",
    good: "\
class ntp {
  include base
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for class in &file.definitions {
        if let Some(parent) =
            class.tree.parent.as_ref().filter(|it| module(&it.text) != module(class.name()))
        {
            report.add(parent.span, "this parent is in another module");
        }
    }
}

fn module(name: &str) -> Option<&str> {
    name.trim_start_matches("::").split("::").next()
}
