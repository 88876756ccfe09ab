//! Lowered expressions.

use std::sync::OnceLock;

use bunraku_primitives::with_stack;
pub use bunraku_syntax::tree::{Arrow, AttributeOp, BinaryOp, Form};
use smol_str::SmolStr;

use super::Code;
use crate::{Name, Span, Value};

/// An expression in the form that the evaluator runs.
#[derive(Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// From the place that Puppet reports for it to its end.
    pub span: Span,
}

/// The kinds of [`Expr`].
#[derive(Debug)]
pub enum ExprKind {
    /// A value that needs no evaluation.
    Constant(Value),
    /// An unqualified variable.
    Variable(Name, Slot),
    /// A parameter of a lambda that nothing can read afterwards, so that its value may be moved.
    /// It is always the left side of an operator.
    LastUse(Name, u32),
    /// `$::name`.
    TopVariable(Name),
    /// `$class::name`: the class and the name.
    ClassVariable(Name, Name),
    /// `$1`.
    Capture(usize),
    /// The parts of a string.
    Interpolation(Box<[Expr]>),
    /// A heredoc with interpolation, and the syntax that its text must have.
    Heredoc(Name, Box<Expr>),
    /// An array, whose items may be splats.
    Array(Box<[Expr]>),
    /// A hash.
    Hash(Box<[Pair]>),
    /// `!a`.
    Not(Box<Expr>),
    /// `-a`.
    Negate(Box<Expr>),
    /// `*a`.
    Splat(Box<Expr>),
    /// An operator between two values.
    Binary(BinaryOp, Box<Pair>),
    /// `$a = b`.
    Assign(Box<Target>, Box<Expr>),
    /// A type's name, as it was written.
    TypeName(Name),
    /// A type expression without variables, which is evaluated once for all nodes.
    ConstantType(Box<ConstantType>),
    /// `a[b]`.
    Access(Box<Expr>, Box<[Expr]>),
    /// A call in any of its forms.
    Call(Box<Call>),
    /// Statements in order.
    Block(Box<[Expr]>),
    /// Tests with their bodies, and the `else`.
    If(Box<[Pair]>, Box<Expr>),
    /// A `case` or a selector.
    Choice(Box<Choice>),
    /// A declaration of resources.
    Declare(Box<Declaration>),
    /// Defaults for a resource type.
    Defaults(Box<Amendment>),
    /// An override of declared resources.
    Override(Box<Amendment>),
    /// A collector.
    Collect(Box<Collector>),
    /// An arrow.
    Relationship(Arrow, Box<Pair>),
    /// Output of a template.
    Render(Box<Expr>),
    /// What only a historic dialect has.
    Historic(Box<super::Historic>),
    /// A construct that parses but that no catalog compile can run.
    Refused(&'static str),
}

/// Two expressions: the sides of an operator, a key and its value, or a test and its body.
pub type Pair = [Expr; 2];

/// Where a variable is kept. If a slot is unset when it is read, the name is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// In the frame of the innermost lambda, function or template.
    Local(u32),
    /// In the scope of the class, defined type or node.
    Scope(u32),
    /// Wherever its name leads.
    ByName,
}

/// The left side of an assignment.
#[derive(Debug)]
pub enum Target {
    /// One variable.
    Variable(Name, Slot),
    /// `[$a, $b]`.
    List(Box<[Target]>),
}

/// See [`ExprKind::ConstantType`].
#[derive(Debug)]
pub struct ConstantType {
    /// The expression.
    pub expr: Expr,
    /// Filled in by the evaluator: its value, and a number for what finding that read.
    pub value: OnceLock<(Value, u32)>,
}

/// A call. `Type(a)` is a call of `new`.
#[derive(Debug)]
pub struct Call {
    /// The function.
    pub name: Name,
    /// The arguments, which may be splats.
    pub arguments: Box<[Expr]>,
    /// The block.
    pub lambda: Option<Code>,
    /// Whether the first argument was written as a receiver, whose own members then come first.
    pub is_method: bool,
}

/// A `case` or a selector.
#[derive(Debug)]
pub struct Choice {
    /// What is compared.
    pub subject: Expr,
    /// The patterns of each option, apart from `default`, and its body.
    pub options: Box<[(Box<[Expr]>, Expr)]>,
    /// The option that has `default` among its patterns.
    pub default: Option<usize>,
    /// Whether it is an error that nothing matches, as in a selector.
    pub must_match: bool,
}

/// A declaration of resources.
#[derive(Debug)]
pub struct Declaration {
    /// Regular, virtual or exported.
    pub form: Form,
    /// The type.
    pub type_name: DeclaredType,
    /// The titles of each body, and its attributes.
    pub bodies: Box<[(Expr, Box<[Attribute]>)]>,
}

/// How a [`Declaration`] names its type.
#[derive(Debug)]
pub enum DeclaredType {
    /// By a bare word, here in lower case and without a leading `::`.
    Named(Name),
    /// By an expression that gives a type.
    Computed(Expr),
}

/// Resource defaults, or an override.
#[derive(Debug)]
pub struct Amendment {
    /// The type, or the references.
    pub target: Expr,
    /// The attributes.
    pub attributes: Box<[Attribute]>,
}

/// `name => value`, `name +> value` or `* => value`.
#[derive(Debug)]
pub struct Attribute {
    /// The name.
    pub name: Name,
    /// How the value is given.
    pub op: AttributeOp,
    /// The value.
    pub value: Expr,
    /// All of its text.
    pub span: Span,
}

/// A collector.
#[derive(Debug)]
pub struct Collector {
    /// The type, in lower case and without a leading `::`.
    pub type_name: Name,
    /// Whether it is written `<<| |>>`.
    pub exported: bool,
    /// The query.
    pub query: Option<Expr>,
    /// The attributes to override.
    pub attributes: Box<[Attribute]>,
}

impl Expr {
    /// The value of a constant.
    pub fn constant(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }
}

impl ExprKind {
    pub(crate) fn string(text: &SmolStr) -> ExprKind {
        ExprKind::Constant(Value::String(text.clone()))
    }
}

impl Drop for Expr {
    /// Keeps a long chain from overflowing the stack as it is freed.
    fn drop(&mut self) {
        use ExprKind::*;
        if let Binary(..) | Assign(..) | Relationship(..) | Access(..) | Call(_) | Choice(_)
        | Historic(_) = self.kind
        {
            with_stack(|| self.kind = Capture(0));
        }
    }
}
