//! The documentation of parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "parameter_documentation",
    about: "The comments above a class or defined type describe each of its parameters once, and \
        no others, as `@param name`, `[*name*]` or `$name:: text`. One that is `@api private` \
        may leave some out.",
    gem: Some("puppet-lint-param-docs"),
    bad: "\
# @param host Whom to ask.
class ntp (String $server) {}
",
    good: "\
# @param server Whom to ask.
class ntp (String $server) {}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let mut start = 0;
    for definition in &file.definitions {
        let above = file.tokens.within(Span::new(start, definition.span.start));
        start = if definition.is_in_class { definition.span.start } else { definition.span.end };
        let (mut described, mut is_private) = (FxHashMap::<_, Vec<_>>::default(), false);
        for comment in above.filter(|it| it.is_line_comment()) {
            let text = comment.text()[1..].trim_start();
            is_private |=
                text.starts_with("@api") && text.split_whitespace().eq(["@api", "private"]);
            if let Some(name) = described_name(text) {
                let name = if name == "title" && !definition.is_class { "name" } else { name };
                described.entry(name).or_default().push(comment.span());
            }
        }
        let parameters = &definition.tree.parameters;
        let names: FxHashSet<_> = parameters.iter().map(|it| it.name.text.as_str()).collect();
        for (name, places) in &described {
            for place in places.iter().filter(|_| places.len() > 1) {
                report.add(*place, format!("'{name}' is described more than once"));
            }
            if !names.contains(name) && (definition.is_class || *name != "name") {
                report.add(
                    places[places.len() - 1],
                    format!("this {} has no parameter '{name}'", definition.noun()),
                );
            }
        }
        for name in parameters.iter().map(|it| &it.name).filter(|_| !is_private) {
            if !described.contains_key(name.text.as_str()) {
                report.add(name.span, format!("the parameter '{}' is not described", name.text));
            }
        }
    }
}

/// The parameter that a line of a comment starts to describe, in any of the three styles.
fn described_name(text: &str) -> Option<&str> {
    let (rest, end) = match text.strip_prefix("@param ") {
        Some(typed) if typed.starts_with('[') => (typed.split_once("] ")?.1, " "),
        Some(rest) => (rest, " "),
        None if text.starts_with('$') => (&text[1..], ":: "),
        None => (text.strip_prefix("[*")?, "*]"),
    };
    let after = rest.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '_');
    let is_closed = after.starts_with(end) || after.is_empty() && end == " ";
    Some(&rest[..rest.len() - after.len()]).filter(|name| is_closed && !name.is_empty())
}
