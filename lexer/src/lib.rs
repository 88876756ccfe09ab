//! A lexer for the Puppet language, in all of its [dialects](Dialect).
//!
//! [`lex`] turns a text into [`Token`]s, which are `Copy` and hold only a kind and a [`Span`].
//! It never fails: a fault becomes a [`TokenKind::Error`] token and a [`SyntaxError`].
//!
//! ```
//! use bunraku_lexer::{Options, TokenKind::*, lex};
//!
//! let text = "$port = 80 # the default";
//! let lexed = lex(text, Options { trivia: true, ..Options::default() });
//! let kinds: Vec<_> = lexed.tokens.iter().map(|token| token.kind).collect();
//! assert_eq!(kinds, [Variable, Equals, Number, Comment, End]);
//! assert_eq!(&text[lexed.tokens[2].span.range()], "80");
//! ```
//!
//! With the feature `serde`, tokens and spans can be written and read.

mod dialect;
mod error;
mod feature;
mod scan;
mod span;
mod token;

pub use dialect::{Dialect, UnknownDialect};
pub use error::{SyntaxCode, SyntaxError};
pub use feature::Feature;
pub use scan::{HeredocHeader, MAX_STRING_NESTING, MAX_TEXT_SIZE, lex};
pub use span::Span;
pub use token::{Lexed, Options, SourceKind, Token, TokenKind};
