//! Where a chain breaks its line.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "arrow_on_right_operand_line",
    about: "A chain breaks its line before `->` or `~>`, where the reader looks for what comes \
        first.",
    bad: "\
Package['ntp'] ->
Service['ntp']
",
    good: "\
Package['ntp']
-> Service['ntp']
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for arrow in file.tokens.of_kind(Before).chain(file.tokens.of_kind(Notify)) {
        let (before, right) = (arrow.gap_before(), arrow.next_code());
        if file.line(right) != file.line(arrow) {
            let removal = match before.has_break() {
                true => Edit::delete(arrow.span().start, arrow.next().span().start),
                false => Edit::delete(before.span.start, arrow.span().end),
            };
            let insertion = Edit::insert(right.span().start, format!("{} ", arrow.text()));
            report
                .add(arrow.span(), "this arrow belongs on the line of its right side")
                .fix([removal, insertion]);
        }
    }
}
