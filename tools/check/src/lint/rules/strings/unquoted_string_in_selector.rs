//! Bare words as the options of a selector.

use super::unquoted_string_in_case::report_bare;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unquoted_string_in_selector",
    about: "Like `unquoted_string_in_case`, for selectors.",
    gem: Some("puppet-lint-unquoted_string-check"),
    bad: "$port = $scheme ? { https => 443, default => 80 }\n",
    good: "$port = $scheme ? { 'https' => 443, default => 80 }\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        if let ExprKind::Selector(selector) = &expr.kind {
            selector.entries.iter().for_each(|entry| report_bare(file, &entry.key, report));
        }
    }
}
