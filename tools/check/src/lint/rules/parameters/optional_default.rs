//! `Optional` parameters that cannot be `undef`.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "optional_default",
    about: "Passing `undef` selects a parameter's default, so an `Optional` one defaults to \
        `undef`, or to something computed. In a defined type, it needs that default to be \
        optional at all.",
    gem: Some("puppet-lint-optional_default-check"),
    bad: "class ntp (Optional[Integer] $port = 123) {}\n",
    good: "class ntp (Integer $port = 123) {}\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for (owner, parameter) in file.parameters() {
        if parameter.data_type.as_ref().and_then(type_name) != Some("Optional") {
            continue;
        }
        let is_constant = |default: &Expr| {
            !matches!(file.tokens.at(default.span.start).kind(), Undef | Variable)
                && !file.tokens.within(default.span).any(|it| matches!(it.kind(), Dot | LeftParen))
        };
        let message = match &parameter.default {
            Some(default) if is_constant(default) => {
                "this `Optional` parameter defaults to something other than `undef`"
            }
            None if !owner.is_class => {
                "this `Optional` parameter has no default, and so is required"
            }
            _ => continue,
        };
        report.add(parameter.name.span, message);
    }
}
