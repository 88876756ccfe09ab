//! A parser and syntax tree for the Puppet language, in all of its [dialects](Dialect).
//!
//! [`parse`] gives a typed [`tree`] in which every node has a span. Parsing goes on after a fault,
//! and the first error is the one that Puppet reports. Walk the tree with a [`visit::Visitor`], or
//! print it as `puppet parser dump` does with [`pn`]. [`parse_written`] adds the comments, and the
//! form in which each literal was written.
//!
//! ```
//! use bunraku_syntax::tree::ExprKind;
//! use bunraku_syntax::{Dialect, parse, pn};
//!
//! let parsed = parse("file { '/etc/motd': mode => '0644' }", Dialect::V8);
//! assert!(parsed.errors.is_empty());
//! let ExprKind::Resource(resource) = &parsed.tree.body.statements[0].kind else { panic!() };
//! assert_eq!(resource.bodies[0].attributes[0].name.text, "mode");
//!
//! assert_eq!(pn::to_pn(&parse("$a = 1 + 2", Dialect::V8).tree), r#"(= (var "a") (+ 1 2))"#);
//! ```
//!
//! With the feature `serde`, trees can be written and read.

mod parser;
pub mod pn;
pub mod tree;
pub mod visit;
mod written;

pub use bunraku_allowance::with_stack;
pub use bunraku_lexer::{
    Dialect, Feature, SourceKind, Span, SyntaxCode, SyntaxError, Token, TokenKind,
};
use bunraku_lexer::{Lexed, Options, lex};
pub use written::{Literal, LiteralForm, Written};

/// How deep brackets, blocks and operators that take a value to their right may nest.
pub const MAX_NESTING: usize = 500;

/// How many errors are reported for one text.
pub const MAX_ERRORS: usize = 20;

/// The result of parsing.
#[derive(Debug)]
pub struct Parsed {
    /// The tree. If there are errors, it lacks the statements, parameters and attributes that hold
    /// them.
    pub tree: tree::Tree,
    /// The faults, starting with the one that Puppet reports.
    pub errors: Vec<SyntaxError>,
    /// What Puppet accepts with a warning, such as an unknown escape.
    pub warnings: Vec<SyntaxError>,
}

/// Parses a manifest.
pub fn parse(text: &str, dialect: Dialect) -> Parsed {
    parse_as(text, SourceKind::Manifest, dialect)
}

/// Parses an EPP template.
pub fn parse_epp(text: &str, dialect: Dialect) -> Parsed {
    parse_as(text, SourceKind::Template, dialect)
}

/// Parses a manifest, a template or a plan.
pub fn parse_as(text: &str, kind: SourceKind, dialect: Dialect) -> Parsed {
    parser::parse(text, lex(text, Options { dialect, kind, trivia: false }), kind, dialect)
}

/// Like [`parse_as`], but keeps the tokens and the comments.
pub fn parse_written(text: &str, kind: SourceKind, dialect: Dialect) -> Written<'_> {
    let Lexed { tokens, mut errors } = lex(text, Options { dialect, kind, trivia: true });
    let trivia: Vec<_> = (0..tokens.len()).filter(|&at| written::is_trivia(&tokens[at])).collect();
    for (token, _) in &mut errors {
        *token -= trivia.partition_point(|at| at < token);
    }
    let mut code = tokens.clone();
    code.retain(|token| !written::is_trivia(token));
    let comments = trivia.iter().map(|&at| tokens[at]).filter(|it| it.kind == TokenKind::Comment);
    let mut comments: Vec<_> = comments.map(|comment| comment.span).collect();
    comments.sort_by_key(|comment| comment.start);
    let parsed = parser::parse(text, Lexed { tokens: code, errors }, kind, dialect);
    Written { text, parsed, tokens, comments }
}
