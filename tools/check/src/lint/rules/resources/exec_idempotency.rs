//! Commands that run every time.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "exec_idempotency",
    about: "An `exec` has `creates`, `onlyif`, `unless` or `refreshonly`, so that a second run \
        changes nothing.",
    gem: Some("puppet-lint-exec_idempotency-check"),
    bad: "exec { '/usr/bin/newaliases': }\n",
    good: "exec { '/usr/bin/newaliases': refreshonly => true }\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    const GUARDS: [&str; 4] = ["creates", "onlyif", "unless", "refreshonly"];
    for exec in file.resources.iter().filter(|it| it.type_name == "exec") {
        if GUARDS.iter().all(|guard| exec.attribute(guard).is_none()) {
            report
                .add(exec.colon.span(), "this command runs every time")
                .hint(format!("give it one of {}", GUARDS.join(", ")));
        }
    }
}
