//! Variables from elsewhere.

use bunraku_model::catalog::METAPARAMETERS;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "variable_scope",
    about: "A class or defined type names a variable that it does not set in full, as \
        `$ntp::server` or `$facts['kernel']`. A short name may be a typing mistake, or depend \
        on who declared the class.",
    bad: "\
class ntp {
  notice($kernel)
}
",
    good: "\
class ntp {
  notice($facts['kernel'])
}
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let parameters = file.parameters().map(|(_, it)| it.name.text.as_str());
    // puppet-lint takes a variable that ends a default for one more parameter.
    let in_lists = file.parameters().flat_map(|(_, it)| file.tokens.within(it.span));
    let ends = in_lists.filter(|it| matches!(it.next_code().kind(), Comma | RightParen));
    let ends = ends.filter(|it| it.kind() == Variable).map(Token::variable_name);
    let known: FxHashSet<_> = parameters.chain(ends).chain(assigned(file)).collect();
    // For each name, the outermost lambdas that have it as a parameter.
    let mut lambdas = FxHashMap::<&str, Vec<Span>>::default();
    for lambda in &file.lambdas {
        for parameter in &lambda.parameters {
            let spans = lambdas.entry(&parameter.name.text).or_default();
            if spans.last().is_none_or(|outer| outer.end <= lambda.span.start) {
                spans.push(lambda.span);
            }
        }
    }
    let definitions = file.definitions.iter().filter(|it| !it.is_in_class);
    let tokens = definitions.flat_map(|it| file.tokens.within(it.span));
    for token in tokens.filter(|it| it.kind() == Variable && !it.is_in_text()) {
        let (name, at) = (token.variable_name(), token.span().start);
        let holds_it = |spans: &Vec<Span>| {
            spans.get(spans.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at)
        };
        let is_known = known.contains(name)
            || name.contains(':')
            || name.starts_with(|first: char| first.is_ascii_digit())
            || ALWAYS_SET.contains(&name)
            || METAPARAMETERS.contains(&name)
            || lambdas.get(name).is_some_and(holds_it);
        if !is_known {
            report.add(token.span(), format!("'{name}' is not set here, and needs its full name"));
        }
    }
}

const ALWAYS_SET: [&str; 13] = [
    "caller_module_name",
    "clientcert",
    "clientversion",
    "environment",
    "facts",
    "module_name",
    "name",
    "server_facts",
    "serverip",
    "servername",
    "serverversion",
    "title",
    "trusted",
];
