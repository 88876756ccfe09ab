//! Titles without quotes in relationships.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "resource_reference_with_unquoted_title",
    about: "The title in the reference of a relationship has quotes.",
    gem: Some("puppet-lint-resource_reference_syntax"),
    bad: "service { 'ntp': require => Package[ntp] }\n",
    good: "service { 'ntp': require => Package['ntp'] }\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    for title in first_titles(file).filter(|it| it.is_word() && it.next().kind() != LeftParen) {
        report.add(title.span(), "this title needs quotes").fix([quote(file, title.span())]);
    }
}

/// The token after the `[` of each reference in `require`, `notify` and the like.
pub fn first_titles<'a>(file: &File<'a>) -> impl Iterator<Item = Token<'a>> {
    let is_relationship = |name: &str| {
        bunraku_model::catalog::is_relationship(name) || matches!(name, "consume" | "export")
    };
    let attributes = file.resources.iter().flat_map(|resource| resource.attributes);
    let values = attributes.filter(move |it| is_relationship(&it.name.text));
    let tokens = values.flat_map(|it| file.tokens.within(it.value.span));
    tokens
        .filter(|it| it.is_other_type() && it.next().kind() == LeftBracket)
        .map(|it| it.next().next())
}
