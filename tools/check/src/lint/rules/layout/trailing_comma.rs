//! The comma after a last element.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "trailing_comma",
    about: "If a line ends with the last attribute, entry or element, a comma follows that too. \
        Adding one more then changes one line.",
    gem: Some("puppet-lint-trailing_comma-check"),
    bad: "\
$servers = [
  'ntp1',
  'ntp2'
]
",
    good: "\
$servers = [
  'ntp1',
  'ntp2',
]
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let mut ends: Vec<_> =
        file.resources.iter().map(|it| it.end).filter(|it| it.kind() == RightBrace).collect();
    for expr in file.exprs.iter().filter(|it| matches!(it.kind, ExprKind::ResourceDefaults(_))) {
        ends.push(file.tokens.at(expr.span.end - 1));
    }
    // As in the plugin, an array ends at its first `]`, so that one which holds references passes.
    let mut is_in_array = false;
    for token in file.tokens.iter() {
        match token.kind() {
            LeftBracket => is_in_array |= token.previous_code().kind() != TypeName,
            RightBracket if std::mem::take(&mut is_in_array) => ends.push(token),
            LeftBrace
                if matches!(
                    token.previous_code().kind(),
                    Equals | EqualEqual | FatArrow | LeftParen
                ) =>
            {
                ends.push(token.partner());
            }
            _ => {}
        }
    }
    for end in ends {
        let mut last = end.previous_code();
        if last.kind() == HeredocEnd {
            while !matches!(last.kind(), HeredocMargin | End) {
                last = last.previous();
            }
            last = last.previous_code();
        }
        let gap = last.gap_after();
        if !matches!(last.kind(), Comma | Colon | LeftBrace | LeftBracket)
            && gap.has_break()
            && gap.lead().is_empty()
        {
            let at = last.span().end;
            report
                .add(Span::new(at, at), "a comma should follow the last element")
                .fix([Edit::insert(at, ",")]);
        }
    }
}
