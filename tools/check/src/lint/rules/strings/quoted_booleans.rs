//! Booleans in quotes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "quoted_booleans",
    about: "`'false'` is a string, and so counts as true.",
    is_opt_in: true,
    bad: "$enabled = 'false'\n",
    good: "$enabled = false\n",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(SingleQuoted).chain(file.tokens.of_kind(DoubleQuoted)) {
        if let Some(word @ ("true" | "false")) = token.string() {
            report.add(token.span(), format!("this is a string, and not the boolean {word}"));
        }
    }
}
