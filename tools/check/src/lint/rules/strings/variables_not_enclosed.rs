//! Variables in strings without braces.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "variables_not_enclosed",
    about: "A variable in a string has braces, which show where its name ends.",
    bad: "\
$url = \"http://$host/\"
",
    good: "\
$url = \"http://${host}/\"
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(Variable).filter(|it| it.is_in_text()) {
        let name = token.variable_name();
        // `${Name}` would be a type.
        let is_word =
            name.split("::").all(|part| !part.starts_with(|first: char| first.is_uppercase()));
        report
            .add(token.span(), format!("write this variable as `${{{name}}}`"))
            .fix(is_word.then(|| Edit::new(token.span(), format!("${{{name}}}"))));
    }
}
