//! Quotes around a lone variable.

use rustc_hash::FxHashSet;

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "only_variable_string",
    about: "A variable needs no quotes around it. They do turn a number or `undef` into a string, \
        so they are removed only around what is surely a string. Elsewhere, write \
        `String($value)` if that is meant.",
    bad: "\
define ntp::peer (String $host) {
  notice(\"${host}\")
}
",
    good: "\
define ntp::peer (String $host) {
  notice($host)
}
",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let strings = std::cell::LazyCell::new(|| sure_strings(file));
    for start in file.tokens.of_kind(StringStart) {
        let (first, end) = (start.next(), start.partner());
        let is_enclosed = first.kind() == InterpolationStart;
        let variable = if is_enclosed { first.next() } else { first };
        let mut after = variable.next();
        while after.kind() == LeftBracket && after.next().next().kind() == RightBracket {
            after = after.partner().next();
        }
        let last = if after.kind() == InterpolationEnd { after.next() } else { after };
        // A key of a hash may be in quotes to make it a string.
        if variable.kind() == Variable
            && last.kind() == StringEnd
            && end.next_code().kind() != FatArrow
        {
            let name = variable.text().trim_start_matches('$');
            let is_string = after.span() == variable.next().span() && strings.contains(name);
            report
                .add(variable.span(), "this string holds nothing but a variable")
                .fix(is_string.then(|| Edit::new(start.span().to(end.span()), format!("${name}"))));
        }
    }
}

/// The variables that are strings throughout a file which is one class or defined type.
fn sure_strings<'a>(file: &File<'a>) -> FxHashSet<&'a str> {
    let (Some([_]), [only]) = (file.tree.map(|it| &it.body.statements[..]), &file.definitions[..])
    else {
        return FxHashSet::default();
    };
    let typed = only
        .tree
        .parameters
        .iter()
        .filter(|it| it.data_type.as_ref().and_then(type_name) == Some("String"));
    let mut names: FxHashSet<_> = typed.map(|it| it.name.text.as_str()).chain(["title"]).collect();
    // A lambda can hide any of them.
    for name in file
        .lambdas
        .iter()
        .flat_map(|it| &it.parameters)
        .map(|it| it.name.text.as_str())
        .chain(assigned(file))
    {
        names.remove(name);
    }
    names
}
