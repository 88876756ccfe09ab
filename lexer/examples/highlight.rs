//! Prints a manifest in colour: `cargo run --example highlight -- site.pp`.

use bunraku_lexer::{Options, TokenKind, lex};

/// The ANSI colour of a token, if it has one.
fn colour(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    match kind {
        Comment => Some(90),
        Error | Unknown => Some(31),
        SingleQuoted | DoubleQuoted | StringStart | StringEnd | Text | Regex => Some(32),
        HeredocStart | HeredocEnd | Number => Some(33),
        TypeName => Some(34),
        Variable | InterpolationStart | InterpolationEnd => Some(36),
        _ => kind.is_keyword().then_some(35),
    }
}

fn main() -> std::io::Result<()> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => "# Says hello.\nif $name { notify { \"Hello, ${name}\": } }\n".to_owned(),
    };
    let mut tokens = lex(&text, Options { trivia: true, ..Options::default() }).tokens;
    // A heredoc's lines come before the rest of the line that opens it.
    tokens.sort_by_key(|token| (token.span.start, token.span.end));
    let mut printed = 0;
    for token in tokens {
        if let Some(colour) = colour(token.kind) {
            let range = token.span.range();
            print!("{}\x1b[{colour}m{}\x1b[0m", &text[printed..range.start], &text[range.clone()]);
            printed = range.end;
        }
    }
    print!("{}", &text[printed..]);
    Ok(())
}
