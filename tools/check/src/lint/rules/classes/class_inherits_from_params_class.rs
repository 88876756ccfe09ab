//! The `params` pattern.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "class_inherits_from_params_class",
    about: "Defaults are in the module's Hiera data, and not in a `params` class to inherit from.",
    is_opt_in: true,
    bad: "class ntp ($server = $ntp::params::server) inherits ntp::params {}\n",
    good: "class ntp (String $server) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let parents = file.definitions.iter().filter_map(|class| class.tree.parent.as_ref());
    for parent in parents.filter(|parent| parent.text.ends_with("::params")) {
        report.add(parent.span, "this class inherits from a `params` class");
    }
}
