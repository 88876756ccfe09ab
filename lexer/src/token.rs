//! Tokens, and what goes into and comes out of the lexer.

use std::fmt::Write;

use crate::{Dialect, Span, SyntaxError};

/// What a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SourceKind {
    /// Puppet code.
    #[default]
    Manifest,
    /// An EPP template.
    Template,
    /// A Bolt plan, in which `plan` and `apply` are keywords.
    Plan,
}

/// How to read a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The version of the language.
    pub dialect: Dialect,
    /// What the text holds.
    pub kind: SourceKind,
    /// Whether to keep what a parser ignores: [`TokenKind::Comment`] and [`TokenKind::Tag`].
    pub trivia: bool,
}

/// The result of [`lex`](crate::lex).
#[derive(Clone, Debug, Default)]
pub struct Lexed {
    /// The tokens, of which the last is [`TokenKind::End`]. They are in the order of the text,
    /// except that a heredoc's lines come right after its `@(END)`.
    pub tokens: Vec<Token>,
    /// The faults, each with the index of the token at which Puppet would stop for it.
    pub errors: Vec<(usize, SyntaxError)>,
}

impl Lexed {
    /// Lists the tokens of `text`, one on each line.
    pub fn dump(&self, text: &str) -> String {
        let mut out = String::new();
        for Token { kind, span } in &self.tokens {
            let _ =
                writeln!(out, "{}..{} {kind:?} {:?}", span.start, span.end, &text[span.range()]);
        }
        out
    }
}

/// A piece of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub span: Span,
}

/// Declares the kinds. Those with a fixed spelling are documented by it.
macro_rules! token_kinds {
    (
        { $($(#[$doc:meta])* $other:ident,)* }
        keywords { $($keyword:ident $word:literal)* }
        punctuation { $($mark:ident $text:literal)* }
    ) => {
        /// The kinds of [`Token`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub enum TokenKind {
            $($(#[$doc])* $other,)*
            $(#[doc = concat!("`", $word, "`")] $keyword,)*
            $(#[doc = concat!("`", $text, "`")] $mark,)*
        }

        impl TokenKind {
            /// Whether this is a keyword, `true` and `false` included.
            pub fn is_keyword(self) -> bool {
                matches!(self, $(TokenKind::$keyword)|*)
            }

            /// The spelling of a keyword or of punctuation.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$keyword => Some($word),)*
                    $(TokenKind::$mark => Some($text),)*
                    _ => None,
                }
            }

            /// The keyword that `word` is in some dialect.
            #[inline]
            pub(crate) fn keyword(word: &str) -> Option<TokenKind> {
                match word {
                    $($word => Some(TokenKind::$keyword),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    {
        /// A lower-case name, such as `file` or `apache::vhost`.
        Name,
        /// A bare word that is no name, such as `x86-64` or `_hidden`.
        Word,
        /// A capitalised name, such as `File`.
        TypeName,
        /// `$name`, or a word in `${}` that stands for a variable.
        Variable,
        /// An integer or a floating-point number.
        Number,
        /// A regular expression, with its slashes.
        Regex,
        /// A string in single quotes.
        SingleQuoted,
        /// A string in double quotes that has no interpolation.
        DoubleQuoted,
        /// The quote that opens a string with interpolation.
        StringStart,
        /// The quote that closes it.
        StringEnd,
        /// Literal text in such a string, in a heredoc or in a template.
        Text,
        /// `@(END)`. A `HeredocMargin`, the pieces of the text and a `HeredocEnd` follow.
        HeredocStart,
        /// The blanks before the `|` on a heredoc's last line. It may be empty.
        HeredocMargin,
        /// The rest of a heredoc's last line.
        HeredocEnd,
        /// An empty token where a template's text starts. The `Text` pieces to join follow.
        TemplateText,
        /// `%>` or `-%>` after `<%=`.
        RenderEnd,
        /// A template's tag around code. Only kept on request.
        Tag,
        /// A comment. Only kept on request.
        Comment,
        /// A character that has no place in the language.
        Unknown,
        /// Text for which there is an error in [`Lexed::errors`].
        Error,
        /// An empty token at the end of the text.
        End,
    }
    keywords {
        And "and" Application "application" Apply "apply" Attr "attr" Case "case" Class "class"
        Consumes "consumes" Default "default" Define "define" Else "else" Elsif "elsif"
        False "false" Function "function" If "if" Import "import" In "in" Include "include"
        Inherits "inherits" Node "node" Or "or" Plan "plan" Private "private" Produces "produces"
        Site "site" TagKeyword "tag" True "true" Type "type" Undef "undef" Unless "unless"
    }
    punctuation {
        LeftBrace "{" RightBrace "}" LeftBracket "[" RightBracket "]" LeftParen "(" RightParen ")"
        SpacedBracket "[" LineParen "(" InterpolationStart "${" InterpolationEnd "}"
        RenderStart "<%=" Comma "," Semicolon ";" Colon ":" Dot "." Question "?" Pipe "|"
        At "@" AtAt "@@" Equals "=" PlusEquals "+=" MinusEquals "-=" FatArrow "=>" PlusArrow "+>"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" ShiftLeft "<<" ShiftRight ">>" Not "!"
        EqualEqual "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">="
        Match "=~" NotMatch "!~" Before "->" Notify "~>" Require "<-" Subscribe "<~"
        CollectStart "<|" CollectEnd "|>" ExportedStart "<<|" ExportedEnd "|>>"
    }
}
