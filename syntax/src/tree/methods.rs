//! What the nodes of the tree can do. All that recurses does so on a stack that grows.

use std::fmt;

use smol_str::SmolStr;

use super::*;
use crate::with_stack;

impl ExprKind {
    /// Whether this is a literal, a word or a variable, and so holds no other expression.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        use ExprKind::*;
        matches!(self, Undef | Default | Boolean(_) | Integer { .. } | Float(_) | String(_))
            || matches!(self, Regex(_) | Name(_) | TypeName(_) | Reserved(_) | Variable(_))
            || matches!(self, RenderText(_))
    }
}

impl Drop for Expr {
    /// Keeps a long chain from overflowing the stack as it is freed.
    #[inline]
    fn drop(&mut self) {
        if !self.kind.is_leaf() {
            with_stack(|| self.kind = ExprKind::Undef);
        }
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.span.range())?;
        with_stack(|| self.kind.fmt(f))
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        (self.span, self.anchor) == (other.span, other.anchor)
            && with_stack(|| self.kind == other.kind)
    }
}

#[cfg(feature = "serde")]
pub(super) fn serialize_kind<S: serde::Serializer>(
    kind: &ExprKind,
    to: S,
) -> Result<S::Ok, S::Error> {
    with_stack(|| serde::Serialize::serialize(kind, to))
}

/// The full name of a class or defined type called `name`, written inside the class `enclosing`.
/// At the top level, `enclosing` is empty.
pub fn qualify(enclosing: &str, name: &str) -> SmolStr {
    match enclosing {
        "" => name.strip_prefix("::").unwrap_or(name).into(),
        _ => smol_str::format_smolstr!("{enclosing}::{name}"),
    }
}

/// Gives an operator its spelling.
macro_rules! spelling {
    ($($op:ident { $($variant:ident $text:literal)* })*) => {$(
        impl $op {
            /// The operator as it is written.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($op::$variant => $text,)*
                }
            }
        }
    )*};
}

spelling! {
    UnaryOp { Not "!" Negate "-" Splat "*" }
    BinaryOp {
        Add "+" Subtract "-" Multiply "*" Divide "/" Modulo "%" ShiftLeft "<<" ShiftRight ">>"
        Equal "==" NotEqual "!=" Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">="
        Match "=~" NotMatch "!~" In "in" And "and" Or "or"
    }
    AssignOp { Assign "=" Append "+=" Delete "-=" }
    Arrow { Before "->" Notify "~>" Require "<-" Subscribe "<~" }
    AttributeOp { Set "=>" Append "+>" Splat "=>" }
}
