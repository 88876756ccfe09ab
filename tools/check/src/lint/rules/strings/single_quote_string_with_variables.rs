//! Variables in single quotes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "single_quote_string_with_variables",
    about: "Single quotes do not interpolate, so `${` in them is most often a mistake. The \
        argument of `inline_epp` and `inline_template` may have it.",
    bad: "$url = 'http://${host}/'\n",
    good: "\
$url = \"http://${host}/\"
",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(SingleQuoted).filter(|it| it.text().contains("${")) {
        if !matches!(token.previous().previous().text(), "inline_epp" | "inline_template") {
            report.add(token.span(), "single quotes do not interpolate the `${` in this string");
        }
    }
}
