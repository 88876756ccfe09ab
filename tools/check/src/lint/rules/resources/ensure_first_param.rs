//! Where `ensure` stands.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "ensure_first_param",
    about: "`ensure` is the first attribute, since it decides what the others mean.",
    bad: "\
package { 'ntp':
  provider => apt,
  ensure   => installed,
}
",
    good: "\
package { 'ntp':
  ensure   => installed,
  provider => apt,
}
",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for resource in file.resources.iter().filter(|it| it.type_name != "class") {
        let Some(at) = resource.attributes.iter().position(|it| it.name.text == "ensure") else {
            continue;
        };
        let (earlier, ensure) = (&resource.attributes[..at], &resource.attributes[at]);
        // A splat, and a name that is also a keyword, may come first.
        if earlier.iter().any(|it| file.tokens.at(it.span.start).is_word()) {
            report
                .add(ensure.name.span, "`ensure` should be the first attribute")
                .fix(moved(file, earlier, ensure).into_iter().flatten());
        }
    }
}

/// Moves `ensure`, unless that would part a comment from its line or reorder calls.
fn moved(file: &File, earlier: &[Attribute], ensure: &Attribute) -> Option<[Edit; 2]> {
    let (first, previous) = (file.tokens.at(earlier.first()?.span.start), earlier.last()?.span.end);
    let after = file.tokens.at(ensure.span.end);
    let after = if after.kind() == Comma { after.next() } else { after };
    let mut passed = file.tokens.within(Span::new(previous, ensure.span.end));
    let is_fixed = passed
        .any(|it| matches!(it.kind(), Comment | HeredocStart | HeredocEnd | LeftParen | Dot))
        || after.kind() == Comment && !after.gap_before().has_break()
        || first.previous().kind() == Comment;
    let glue = Some(first.gap_before().last_break()).filter(|it| it.contains('\n')).unwrap_or(" ");
    let text = format!("{},{glue}", file.text_at(ensure.span));
    (!is_fixed)
        .then(|| [Edit::insert(first.span().start, text), Edit::delete(previous, ensure.span.end)])
}
