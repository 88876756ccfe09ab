//! The typed syntax tree, which is the same for all dialects.
//!
//! [`parse`](crate::parse) and [`parse_epp`](crate::parse_epp) take a text and a dialect, and
//! return a [`Parsed`](crate::Parsed): a [`Tree`] and every syntax error. The tree owns its text.
//!
//! # Places
//!
//! A node's `span` covers all of its text. The line that Puppet gives a node, in errors and in
//! catalogs, is not always that of its first byte, so an [`Expr`] also has an
//! [`anchor`](Expr::anchor). For every other node, Puppet's place is the start of the span unless
//! its documentation says otherwise.
//!
//! # Depth
//!
//! Brackets and blocks nest at most [`MAX_NESTING`](crate::MAX_NESTING) deep, but a chain such as
//! `1 + 1 + …`, `a -> b -> …` or `$x.f.g.…` leans to the left and is as deep as it is long. Code
//! that recurses over a tree wraps each step in [`with_stack`](crate::with_stack), as the
//! [visitor](crate::visit) does.

mod methods;

use bunraku_lexer::Span;
pub use methods::qualify;
use smol_str::SmolStr;

/// Gives every type of the tree the same derives.
macro_rules! nodes {
    ($($node:item)*) => {$(
        #[derive(Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $node
    )*};
}

/// An expression. Statements and definitions are expressions too.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Expr {
    /// What it is.
    #[cfg_attr(feature = "serde", serde(serialize_with = "methods::serialize_kind"))]
    pub kind: ExprKind,
    /// All of its text.
    pub span: Span,
    /// The offset whose line and column Puppet reports for this expression.
    ///
    /// - A binary operation, assignment or relationship: its operator.
    /// - A method call: its `(`, or its `.` if it has no parentheses.
    /// - An access, call, selector, collector, resource, default or override: the anchor of
    ///   its leftmost part, or the `@` of a virtual or exported one. A resource's line in the
    ///   catalog is this one, for all of its bodies.
    /// - A type alias: its name.
    /// - Anything else: the start of the span.
    pub anchor: u32,
}

nodes! {
    /// A manifest or an EPP template.
    #[derive(Default)]
    pub struct Tree {
        /// The parameters of a template that declares them between bars, even if there are none.
        pub parameters: Option<Vec<Parameter>>,
        /// The statements. Definitions stand among them, where they were written.
        pub body: Block,
        /// Whether the text was parsed as an EPP template.
        pub is_template: bool,
    }

    /// Statements in order. The value of a block is that of its last statement.
    #[derive(Default)]
    pub struct Block {
        /// The statements.
        pub statements: Vec<Expr>,
        /// The text of the block, with its braces if it has them.
        pub span: Span,
    }

    /// The kinds of [`Expr`].
    #[derive(Default)]
    pub enum ExprKind {
        /// `undef`.
        #[default]
        Undef,
        /// `default`.
        Default,
        /// `true` or `false`.
        Boolean(bool),
        /// An integer. A minus sign before it is a [`UnaryOp::Negate`].
        Integer {
            /// The value.
            value: i64,
            /// How it was written: 8, 10 or 16.
            radix: u8,
        },
        /// A floating-point number.
        Float(f64),
        /// A string with no interpolation, its escapes decoded.
        String(SmolStr),
        /// The pattern between the slashes of a regular expression, with `\/` decoded.
        Regex(SmolStr),
        /// A bare word, such as `present` or `apache::vhost`. In dialect 0.16, also a number.
        Name(SmolStr),
        /// A capitalised word, such as `File` or `Stdlib::Port`, as it was written.
        TypeName(SmolStr),
        /// A word that is set aside and means nothing: `attr` or `private`.
        Reserved(SmolStr),
        /// A variable's name without the `$`: `x`, `::x`, `a::b::x` or `1`.
        Variable(SmolStr),
        /// A double-quoted string with interpolation. No part is empty text.
        Interpolated(Vec<StringPart>),
        /// `@(END)` and its text.
        Heredoc(Box<Heredoc>),
        /// `[a, b]`.
        Array(Vec<Expr>),
        /// `{a => b}`, or a run of `a => b` among arguments, keys or elements.
        Hash(Vec<Entry>),
        /// `(a)`.
        Paren(Box<Expr>),
        /// `!a`, `-a` or `*a`.
        Unary(UnaryOp, Box<Expr>),
        /// `a + b`, `a and b`, `a in b` and the like.
        Binary(BinaryOp, Box<Operands>),
        /// `$a = b`, `[$a, $b] = c` or `$a += b`.
        Assignment(AssignOp, Box<Operands>),
        /// `a -> b` and the other arrows.
        Relationship(Arrow, Box<Operands>),
        /// `a[b, c]`.
        Access(Box<Access>),
        /// `f(a)`, `Type(a)` or the statement `include a`.
        Call(Box<Call>),
        /// `a.f(b)`.
        MethodCall(Box<MethodCall>),
        /// `if`, with its `elsif` and `else`.
        If(Box<If>),
        /// `unless`, with its `else`. It has exactly one branch, which runs if its test is false.
        Unless(Box<If>),
        /// `case a { b: { } }`.
        Case(Box<Case>),
        /// `a ? { b => c }`.
        Selector(Box<Selector>),
        /// `file { 'a': }`, `@user { 'a': }` or `class { 'a': }`.
        Resource(Box<Resource>),
        /// `File { mode => '0644' }`.
        ResourceDefaults(Box<Amendment>),
        /// `File['a'] { mode => '0644' }`.
        ResourceOverride(Box<Amendment>),
        /// `File <| query |> { }` or `File <<| query |>>`.
        Collector(Box<Collector>),
        /// `class a($b) inherits c { }`.
        Class(Box<Definition>),
        /// `define a($b) { }`.
        Define(Box<Definition>),
        /// `function a($b) >> C { }`.
        Function(Box<Definition>),
        /// `plan a($b) { }`, in a Bolt plan.
        Plan(Box<Definition>),
        /// `apply(targets) { }`, in a Bolt plan.
        Apply(Box<Apply>),
        /// `node a, /b/ inherits c { }`.
        Node(Box<Node>),
        /// `type A = B`. `type A = { }` and `type A = B { }` are read as `Object[{ }]`.
        TypeAlias(Box<TypeAlias>),
        /// `type Runtime[ruby, 'A'] = B`: the left and the right side.
        TypeMapping(Box<Operands>),
        /// `type A inherits B { }`, which parses but is never valid.
        TypeDefinition(Box<Definition>),
        /// Text of a template, outside its tags.
        RenderText(SmolStr),
        /// `<%= a %>`.
        Render(Box<Expr>),
        /// The statements of `<%= { a b } %>`. Puppet also reads `name { a => b }` as a block of a
        /// name and a hash, which validation refuses.
        Block(Box<Block>),
        /// `import 'a', 'b'` in dialects 0.16 and 3.2: the globs.
        Import(Vec<Word>),
        /// `application a($b) { }` in dialect 4.5.
        Application(Box<Definition>),
        /// `site { }` in dialect 4.5.
        Site(Box<Block>),
        /// `A produces B { }` or `A consumes B { }` in dialect 4.5.
        CapabilityMapping(Box<CapabilityMapping>),
    }

    /// A name or other plain text, with its place.
    #[derive(Clone)]
    pub struct Word {
        /// The text.
        pub text: SmolStr,
        /// Where it stands.
        pub span: Span,
    }

    /// A piece of an interpolated string.
    pub enum StringPart {
        /// Literal text, its escapes decoded.
        Text(Word),
        /// `$a` or `${a}`. Words that stand for variables are already [`ExprKind::Variable`]s.
        Expr(Expr),
    }

    /// A heredoc. The expression's span covers only `@(END)`, since the text lies on later lines.
    pub struct Heredoc {
        /// The `json` of `@(END:json)`, or nothing.
        pub syntax: SmolStr,
        /// A `String` or an `Interpolated`, with the margin removed.
        pub text: Expr,
    }

    /// `key => value` in a hash or a selector. Puppet's place for it is the arrow.
    pub struct Entry {
        /// The key, or what a selector matches.
        pub key: Expr,
        /// The offset of the `=>`.
        pub arrow: u32,
        /// The value.
        pub value: Expr,
    }

    /// The two sides of an operator.
    pub struct Operands {
        /// The left side.
        pub left: Expr,
        /// The right side.
        pub right: Expr,
    }

    /// An operator before its operand.
    #[derive(Clone, Copy, Eq, Hash)]
    pub enum UnaryOp {
        /// `!`
        Not,
        /// `-`
        Negate,
        /// `*`, which unfolds an array.
        Splat,
    }

    /// An operator between two values.
    #[derive(Clone, Copy, Eq, Hash)]
    pub enum BinaryOp {
        /// `+`
        Add,
        /// `-`
        Subtract,
        /// `*`
        Multiply,
        /// `/`
        Divide,
        /// `%`
        Modulo,
        /// `<<`
        ShiftLeft,
        /// `>>`
        ShiftRight,
        /// `==`
        Equal,
        /// `!=`
        NotEqual,
        /// `<`
        Less,
        /// `<=`
        LessOrEqual,
        /// `>`
        Greater,
        /// `>=`
        GreaterOrEqual,
        /// `=~`
        Match,
        /// `!~`
        NotMatch,
        /// `in`
        In,
        /// `and`
        And,
        /// `or`
        Or,
    }

    /// An assignment operator. Validation refuses all but `=` in modern dialects.
    #[derive(Clone, Copy, Eq, Hash)]
    pub enum AssignOp {
        /// `=`
        Assign,
        /// `+=`
        Append,
        /// `-=`
        Delete,
    }

    /// A relationship's arrow.
    #[derive(Clone, Copy, Eq, Hash)]
    pub enum Arrow {
        /// `->`
        Before,
        /// `~>`
        Notify,
        /// `<-`
        Require,
        /// `<~`
        Subscribe,
    }

    /// `target[keys]`.
    pub struct Access {
        /// What is indexed. The historic `file['a']` has the `TypeName` `File` here.
        pub target: Expr,
        /// The keys: at least one.
        pub keys: Vec<Expr>,
    }

    /// A call of a function or a type.
    pub struct Call {
        /// A `Name` or a `TypeName`, or an `Access` as in `Array[String](x)`.
        /// Validation refuses anything else.
        pub callee: Expr,
        /// The arguments.
        pub arguments: Vec<Expr>,
        /// The block.
        pub lambda: Option<Box<Lambda>>,
        /// Whether the call is a statement of a block, and not part of a larger expression.
        pub is_statement: bool,
    }

    /// `receiver.name(arguments)`.
    pub struct MethodCall {
        /// The first argument.
        pub receiver: Expr,
        /// The function.
        pub name: Word,
        /// The other arguments.
        pub arguments: Vec<Expr>,
        /// The block.
        pub lambda: Option<Box<Lambda>>,
    }

    /// `|$a| >> Type { }`, or any form that dialect 3.2 has for it.
    pub struct Lambda {
        /// The parameters.
        pub parameters: Vec<Parameter>,
        /// The type after `>>`.
        pub return_type: Option<Expr>,
        /// The body.
        pub body: Block,
        /// All of its text.
        pub span: Span,
    }

    /// A parameter of a definition, lambda or template. Puppet's place for it is its name.
    pub struct Parameter {
        /// A `TypeName`, or an `Access` on one.
        pub data_type: Option<Expr>,
        /// Whether it is written `*$name` and takes the remaining arguments.
        pub captures_rest: bool,
        /// The name without the `$`, whose span includes the `$`.
        pub name: Word,
        /// The default value.
        pub default: Option<Expr>,
        /// All of its text.
        pub span: Span,
    }

    /// A conditional.
    pub struct If {
        /// The first branch, then each `elsif`.
        pub branches: Vec<Branch>,
        /// The `else`.
        pub otherwise: Option<Block>,
    }

    /// A test and what runs if it holds.
    pub struct Branch {
        /// The test.
        pub test: Expr,
        /// The body.
        pub body: Block,
        /// From the keyword to the closing brace.
        pub span: Span,
    }

    /// A `case`.
    pub struct Case {
        /// What is compared.
        pub subject: Expr,
        /// The options, in order.
        pub options: Vec<CaseOption>,
    }

    /// `a, b: { }` in a `case`. Puppet's place for it is the colon.
    pub struct CaseOption {
        /// What it matches.
        pub values: Vec<Expr>,
        /// The offset of the `:`.
        pub colon: u32,
        /// The body.
        pub body: Block,
        /// All of its text.
        pub span: Span,
    }

    /// A selector.
    pub struct Selector {
        /// What is compared.
        pub subject: Expr,
        /// The options, in order.
        pub entries: Vec<Entry>,
    }

    /// Whether a resource has `@` or `@@` before it.
    #[derive(Clone, Copy, Default, Eq, Hash)]
    pub enum Form {
        /// Neither.
        #[default]
        Regular,
        /// `@`
        Virtual,
        /// `@@`
        Exported,
    }

    /// A declaration of resources.
    pub struct Resource {
        /// Regular, virtual or exported.
        pub form: Form,
        /// The type: any expression. `class { }` has the `Name` `class`.
        pub type_name: Expr,
        /// The bodies: at least one.
        pub bodies: Vec<ResourceBody>,
    }

    /// `title: attributes`. Puppet's place for it is that of the whole resource expression.
    pub struct ResourceBody {
        /// The title or titles. Dialect 0.16 may leave it out: then this is an empty `Undef`.
        pub title: Expr,
        /// The attributes.
        pub attributes: Vec<Attribute>,
        /// All of its text.
        pub span: Span,
    }

    /// Resource defaults, or an override.
    pub struct Amendment {
        /// The grammar allows `@` and `@@` here, and validation refuses them.
        pub form: Form,
        /// For defaults a `TypeName`. For an override an `Access`, and as in Puppet
        /// `Resource[File] { }` is parsed as one.
        pub target: Expr,
        /// The attributes.
        pub attributes: Vec<Attribute>,
    }

    /// `name => value`, `name +> value` or `* => value`.
    pub struct Attribute {
        /// The name, which is `*` for a splat.
        pub name: Word,
        /// How the value is given.
        pub op: AttributeOp,
        /// The value.
        pub value: Expr,
        /// All of its text.
        pub span: Span,
    }

    /// How an [`Attribute`] gives its value.
    #[derive(Clone, Copy, Eq, Hash)]
    pub enum AttributeOp {
        /// `name => value`
        Set,
        /// `name +> value`
        Append,
        /// `* => hash`
        Splat,
    }

    /// A collector.
    pub struct Collector {
        /// A `TypeName`. Validation refuses anything else.
        pub type_name: Expr,
        /// Whether it is written `<<| |>>`.
        pub exported: bool,
        /// Once validated: `and`, `or` and parentheses over `name == value` and `name != value`.
        pub query: Option<Expr>,
        /// The attributes to override.
        pub attributes: Vec<Attribute>,
    }

    /// A class, defined type, function, plan or application.
    pub struct Definition {
        /// The name as written. Puppet prefixes the names of enclosing classes to that of a class
        /// or defined type: see [`qualify`].
        pub name: Word,
        /// The parameters.
        pub parameters: Vec<Parameter>,
        /// What a class inherits.
        pub parent: Option<Word>,
        /// The type that a function returns.
        pub return_type: Option<Expr>,
        /// The body.
        pub body: Block,
    }

    /// `apply(arguments) { body }`.
    pub struct Apply {
        /// The targets and options.
        pub arguments: Vec<Expr>,
        /// The manifest to apply.
        pub body: Block,
    }

    /// A node definition.
    pub struct Node {
        /// Once validated, each is a `String` (also if written bare), a `Regex` or `Default`.
        pub matches: Vec<Expr>,
        /// What it inherits, which only dialects 0.16 and 3.2 allow: a `String` or `Default`.
        pub parent: Option<Expr>,
        /// The body.
        pub body: Block,
    }

    /// A type alias.
    pub struct TypeAlias {
        /// The name as written.
        pub name: Word,
        /// The type.
        pub value: Expr,
    }

    /// How a component gives or takes a capability.
    pub struct CapabilityMapping {
        /// A `TypeName`, a `Name`, or the `Access` `Class[name]`.
        pub component: Expr,
        /// Whether the keyword is `produces`, and not `consumes`.
        pub produces: bool,
        /// The capability's type.
        pub capability: Word,
        /// The mapped attributes.
        pub attributes: Vec<Attribute>,
    }
}
