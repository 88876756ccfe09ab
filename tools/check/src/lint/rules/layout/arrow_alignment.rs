//! The arrows of a resource.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "arrow_alignment",
    about: "In a resource, the arrows between one pair of braces stand in one column, one space \
        after the longest name.",
    bad: "\
file { '/etc/motd':
  ensure => file,
  mode => '0644',
}
",
    good: "\
file { '/etc/motd':
  ensure => file,
  mode   => '0644',
}
",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for arrows in file.resources.iter().flat_map(Resource::arrow_groups) {
        if let [first, .., last] = arrows[..]
            && file.text_at(first.span().to(last.span())).contains('\n')
        {
            check_group(file, &arrows, report);
        }
    }
}

fn check_group(file: &File, arrows: &[Token], report: &mut Report) {
    let key = |arrow: &Token| {
        let last = arrow.previous_code();
        let first = if last.kind() == StringEnd { last.partner() } else { last };
        first.span().to(last.span())
    };
    let width = |span| file.text_at(span).chars().count() as u32;
    let first_key = file.source.column(key(&arrows[0]).start);
    let lines: Vec<_> = arrows.chunk_by(|a, b| file.line(*a) == file.line(*b)).collect();
    // A further key on a line counts as if it stood below the first.
    let ends = lines.iter().flat_map(|line| {
        let others = line[1..].iter().map(|arrow| first_key + width(key(arrow)));
        others.chain([file.source.column(key(&line[0]).end)])
    });
    let wanted = ends.max().unwrap_or(0) + 1;
    for line in lines {
        let (mut column, mut counted) =
            (file.source.column(line[0].span().start), line[0].span().start);
        for (at, arrow) in line.iter().enumerate() {
            column += width(Span::new(counted, arrow.span().start));
            counted = arrow.span().start;
            if column != wanted {
                let gap = arrow.gap_before();
                let is_movable = at == 0 && !gap.has_break() && gap.before.kind() != Comment;
                let spaces = (wanted + width(gap.span)).saturating_sub(column) as usize;
                let message = format!("this arrow is in column {column}, and belongs in {wanted}");
                report
                    .add(arrow.span(), message)
                    .fix(is_movable.then(|| Edit::new(gap.span, " ".repeat(spaces))));
            }
        }
    }
}
