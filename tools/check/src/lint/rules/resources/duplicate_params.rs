//! Attributes that are given twice.

use rustc_hash::FxHashSet;

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "duplicate_params",
    about: "A resource sets each attribute once, and a hash in it has each key once.",
    bad: "\
file { '/etc/motd':
  owner => 'root',
  owner => 'adm',
}
",
    good: "\
file { '/etc/motd':
  owner => 'root',
  group => 'adm',
}
",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    let mut seen = FxHashSet::default();
    for arrows in file.resources.iter().flat_map(Resource::arrow_groups) {
        seen.clear();
        for name in arrows.into_iter().map(Token::previous_code).filter(|it| it.is_word()) {
            if !seen.insert(name.text()) {
                report.add(name.span(), format!("'{}' is given twice", name.text()));
            }
        }
    }
}
