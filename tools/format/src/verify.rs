//! The proof that formatting has changed nothing but the layout.

use bunraku_syntax::TokenKind::{Comma, Comment};
use bunraku_syntax::{Span, Written, pn};

use crate::Refusal;

/// Fails unless both texts have the same tree, the same comments and, but for commas, the same
/// tokens.
pub(crate) fn same_code(before: &Written, after: &Written) -> Result<(), Refusal> {
    same_texts(tokens(before), tokens(after))?;
    same_texts(comments(before), comments(after))?;
    let is_same = after.parsed.errors.is_empty()
        && pn::to_pn(&before.parsed.tree) == pn::to_pn(&after.parsed.tree);
    is_same.then_some(()).ok_or(Refusal::Changed(Span::default()))
}

fn tokens<'a>(written: &'a Written) -> impl Iterator<Item = (Span, &'a str)> {
    let kept = written.tokens.iter().filter(|token| !matches!(token.kind, Comma | Comment));
    kept.map(|token| (token.span, &written.text[token.span.range()]))
}

/// A comment's token includes the first half of a Windows line ending.
fn comments<'a>(written: &'a Written) -> impl Iterator<Item = (Span, &'a str)> {
    written.comments().map(|(span, text)| (span, text.trim_end_matches('\r')))
}

fn same_texts<'a>(
    before: impl Iterator<Item = (Span, &'a str)>,
    mut after: impl Iterator<Item = (Span, &'a str)>,
) -> Result<(), Refusal> {
    for (span, text) in before {
        if after.next().is_none_or(|(_, other)| other != text) {
            return Err(Refusal::Changed(span));
        }
    }
    after.next().map_or(Ok(()), |_| Err(Refusal::Changed(Span::default())))
}

#[cfg(test)]
mod tests {
    use bunraku_syntax::{SourceKind, parse_written};

    #[test]
    fn it_notices_each_kind_of_change() {
        let parse = |text| parse_written(text, SourceKind::Manifest, Default::default());
        let before = parse("f($a[1], 'x', 010) # c");
        assert!(super::same_code(&before, &parse("f( $a[1],'x',010, )   # c\r\n")).is_ok());
        for changed in [
            "f($a, [1], 'x', 010) # c",
            "f($a [1], 'x', 010) # c",
            "f($a[1], \"x\", 010) # c",
            "f($a[1], 'x', 8) # c",
            "f($a[1], 'x', 010) #c",
            "f($a[1], 'x', 010) # c\n# d",
        ] {
            assert!(super::same_code(&before, &parse(changed)).is_err(), "{changed}");
        }
    }
}
