//! A formatter for Puppet manifests, after the language's style guide.
//!
//! It keeps the author's tokens and line breaks, and rewrites the blanks between them. The result
//! is parsed again, and given out only if its tree, its tokens and its comments are the same.
//!
//! ```
//! use bunraku_syntax::{Dialect, SourceKind};
//!
//! let text = "user{'ada':\nensure=>present,\nuid=>1815\n}";
//! assert_eq!(
//!     bunraku_format::format(text, SourceKind::Manifest, Dialect::default())?,
//!     "user { 'ada':\n  ensure => present,\n  uid    => 1815,\n}\n",
//! );
//! # Ok::<(), bunraku_format::Refusal>(())
//! ```

mod breaks;
mod columns;
mod indentation;
mod pieces;
mod roles;
mod spacing;
mod verify;

use std::fmt;

use bunraku_syntax::{Dialect, SourceKind, Span, SyntaxError, Written, parse_written};

/// How often a layout may change before it must stay. Real code needs two rounds at most.
const MOST_ROUNDS: usize = 8;

/// Why a text stays as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// It has these syntax errors, starting with the one that Puppet reports.
    Syntax(Vec<SyntaxError>),
    /// It is a template, whose blanks are its output.
    Template,
    /// In the new layout, the code at this place would not be read as before.
    Changed(Span),
    /// Each run of the formatter would lay it out anew.
    Unsettled,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Refusal::Syntax(_) => "a file with a syntax error is not formatted",
            Refusal::Template => "a template is not formatted, since its blanks are its output",
            Refusal::Changed(_) => "formatting would change how this code is read",
            Refusal::Unsettled => "the formatter finds no layout for this file that stays",
        })
    }
}

impl std::error::Error for Refusal {}

/// A manifest or a plan in the style guide's layout.
pub fn format(text: &str, kind: SourceKind, dialect: Dialect) -> Result<String, Refusal> {
    if kind == SourceKind::Template {
        return Err(Refusal::Template);
    }
    let written = parse_written(text, kind, dialect);
    if !written.parsed.errors.is_empty() {
        return Err(Refusal::Syntax(written.parsed.errors));
    }
    let mut formatted = lay_out(&written, dialect)?;
    if formatted == text {
        return Ok(formatted);
    }
    // Aligning one column can tip the majority in another, so a second run could find work.
    for _ in 0..MOST_ROUNDS {
        let result = parse_written(&formatted, kind, dialect);
        verify::same_code(&written, &result)?;
        match lay_out(&result, dialect)? {
            again if again == formatted => return Ok(formatted),
            again => formatted = again,
        }
    }
    Err(Refusal::Unsettled)
}

fn lay_out(written: &Written, dialect: Dialect) -> Result<String, Refusal> {
    let mut pieces = pieces::split(written)?;
    breaks::lead_with_arrows(&mut pieces);
    let columns = roles::assign(&written.parsed.tree, &mut pieces);
    breaks::settle(&mut pieces, &columns, dialect);
    spacing::space(&mut pieces);
    indentation::indent(&mut pieces);
    columns::align(&mut pieces, &columns);
    Ok(pieces::join(&pieces, written.text))
}
