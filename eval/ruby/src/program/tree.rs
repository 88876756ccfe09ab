//! The lowered tree: names are interned, and local variables are slots.

use bunraku_primitives::Name;
use bunraku_primitives::regex::{Flags, Regex};
use num_bigint::BigInt;

use crate::Encoding;
use crate::interpreter::Evaluator;
use crate::vm::hash_bytes;

/// The code of a method, block, class or file.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) id: BodyId,
    pub(crate) line: u32,
    /// The name of each slot.
    pub(crate) locals: Vec<Name>,
    pub(crate) parameters: Parameters,
    pub(crate) code: Expr,
}

/// A position in [`Program::bodies`](super::Program).
pub(crate) type BodyId = usize;

/// A local variable, `depth` blocks further out.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) depth: u32,
    pub(crate) index: u32,
}

#[derive(Default)]
pub(crate) struct Parameters {
    pub(crate) required: Vec<Target>,
    pub(crate) optional: Vec<(Slot, Expr)>,
    pub(crate) rest: Option<Slot>,
    pub(crate) trailing: Vec<Target>,
    pub(crate) keywords: Vec<(Name, Slot, Option<Expr>)>,
    pub(crate) keyword_rest: Option<Slot>,
    pub(crate) block: Option<Slot>,
    /// `**nil`.
    pub(crate) refuses_keywords: bool,
    /// Whether a block takes a lone array argument apart.
    pub(crate) spreads: bool,
    /// Whether there are only required parameters, which fill the first slots in order.
    pub(crate) is_simple: bool,
    /// The number of arguments that go into those slots as they are, if there is one.
    pub(crate) exact_count: Option<u8>,
}

#[derive(Default)]
pub(crate) enum Expr {
    #[default]
    Nil,
    This,
    Bool(bool),
    Int(i64),
    BigInt(Box<BigInt>),
    Float(f64),
    Symbol(Name),
    Str(Text),
    Interpolation(Vec<Expr>),
    ToSymbol(Box<Expr>),
    Regexp(Box<Regex>),
    ToRegexp(Vec<Expr>, Flags),
    /// Evaluated once in each heap. The number is unique in the process.
    Once(u64, Box<Expr>),
    Array(Vec<Item>),
    Hash(Vec<Pair>),
    Range(Box<[Expr; 2]>, bool),

    Local(Slot),
    InstanceVariable(Name),
    ClassVariable(Name),
    Global(Name),
    /// `$1`, or `$&` for 0.
    MatchGroup(u32),
    Constant(Box<Constant>),
    Assign(Box<(Target, Expr)>),
    Update(Box<Update>),
    /// `/(?<name>…)/ =~ text`, which assigns the groups.
    MatchAssign(Box<Expr>, Vec<(Name, Slot)>),
    Defined(Box<Expr>),

    Call(Box<Call>),
    Super(Box<Arguments>),
    Yield(Box<Arguments>),
    Lambda(BodyId),
    /// Adds literal text to a template's output, which is in the slot.
    Emit(Slot, Box<Text>),
    /// Adds the `to_s` of a value to a template's output.
    Insert(Slot, Box<Expr>),

    Sequence(Vec<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    /// Conditions with their branches, and the `else`.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Loop(Box<Loop>),
    Case(Box<Case<Vec<Item>>>),
    CaseIn(Box<Case<Pattern>>),
    Begin(Box<Begin>),
    Jump(Jump, Box<Expr>),

    Def(Box<Def>),
    Open(Box<Opening>),
    Alias(Box<[Expr; 2]>),
    Undef(Vec<Expr>),

    /// Notes the line for something that can fail and has no line of its own.
    At(u32, Box<Expr>),
    /// Makes sure of enough stack. Lowering puts one in every few levels.
    Deep(Box<Expr>),
    Unsupported(&'static str),
}

pub(crate) struct Text {
    pub(crate) bytes: Box<[u8]>,
    pub(crate) encoding: Encoding,
    pub(crate) frozen: bool,
    pub(crate) is_ascii: bool,
    /// What the text hashes to as a key.
    pub(crate) hash: u64,
}

impl Text {
    pub(crate) fn new(bytes: &[u8], encoding: Encoding, frozen: bool) -> Text {
        Text {
            bytes: bytes.into(),
            encoding,
            frozen,
            is_ascii: bytes.is_ascii(),
            hash: hash_bytes(bytes),
        }
    }
}

/// An argument, or an item of an array or a `when`.
pub(crate) enum Item {
    One(Expr),
    Splat(Expr),
}

pub(crate) enum Pair {
    One(Expr, Expr),
    Splat(Expr),
}

pub(crate) struct Constant {
    /// What is before `::`, if anything. A leading `::` is [`Parent::Top`].
    pub(crate) parent: Parent,
    pub(crate) name: Name,
    pub(crate) line: u32,
    /// Its number among the constants that the program reads, if its path has only names.
    pub(crate) site: Option<u32>,
}

pub(crate) enum Parent {
    Lexical,
    Top,
    Module(Expr),
}

/// What can be assigned to.
pub(crate) enum Target {
    Local(Slot),
    InstanceVariable(Name),
    ClassVariable(Name),
    Global(Name),
    Constant(Box<Constant>),
    /// An attribute or index: the call that reads it, and the name of the method that writes it.
    Call(Box<Call>, Name),
    Several(Box<Several<Target>>),
    Discard,
}

/// `a, *b, c`.
pub(crate) struct Several<T> {
    pub(crate) before: Vec<T>,
    pub(crate) rest: Option<T>,
    pub(crate) after: Vec<T>,
}

/// `a += b`, `a ||= b` or `a &&= b`.
pub(crate) struct Update {
    pub(crate) target: Target,
    pub(crate) operator: Operator,
    pub(crate) value: Expr,
    pub(crate) line: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    And,
    Or,
    Method(Name, Option<Shortcut>),
}

pub(crate) struct Call {
    pub(crate) receiver: Option<Expr>,
    pub(crate) name: Name,
    pub(crate) arguments: Arguments,
    pub(crate) style: Style,
    pub(crate) evaluate: Evaluator,
    /// The variable and the integer of a call such as `n - 1`, where they are soonest read.
    pub(crate) small_operands: Option<(Slot, i64)>,
    /// `a.to_hash[key]` or the like, with a plain key: one entry of the hash is all that it reads.
    pub(crate) reads_one_entry: bool,
    /// `&.`
    pub(crate) skips_nil: bool,
    /// `a.b = c`, whose value is `c`.
    pub(crate) is_assignment: bool,
}

/// How a call is written, which decides what it may reach and how it fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// With a receiver other than `self`.
    Public,
    /// With `self` or no receiver.
    Private,
    /// A bare word, which might have been meant as a variable.
    Word,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) items: Vec<Item>,
    pub(crate) keywords: Vec<Pair>,
    pub(crate) block: Block,
    pub(crate) line: u32,
}

#[derive(Default)]
pub(crate) enum Block {
    #[default]
    None,
    Literal(BodyId),
    Pass(Expr),
}

/// A method that the interpreter runs itself for the commonest receivers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortcut {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Index,
    Not,
    IsNil,
    IsEmpty,
    ToString,
    Append,
    Length,
    HasKey,
    IsA,
}

impl Shortcut {
    /// The shortcut for a method, and the number of arguments that it takes.
    pub(crate) fn of(name: &str) -> Option<(Shortcut, usize)> {
        Some(match name {
            "+" => (Shortcut::Add, 1),
            "-" => (Shortcut::Subtract, 1),
            "*" => (Shortcut::Multiply, 1),
            "/" => (Shortcut::Divide, 1),
            "%" => (Shortcut::Modulo, 1),
            "<" => (Shortcut::Less, 1),
            "<=" => (Shortcut::LessOrEqual, 1),
            ">" => (Shortcut::Greater, 1),
            ">=" => (Shortcut::GreaterOrEqual, 1),
            "==" => (Shortcut::Equal, 1),
            "!=" => (Shortcut::NotEqual, 1),
            "[]" => (Shortcut::Index, 1),
            "!" => (Shortcut::Not, 0),
            "nil?" => (Shortcut::IsNil, 0),
            "empty?" => (Shortcut::IsEmpty, 0),
            "to_s" => (Shortcut::ToString, 0),
            "<<" => (Shortcut::Append, 1),
            "size" | "length" => (Shortcut::Length, 0),
            "key?" | "has_key?" | "include?" => (Shortcut::HasKey, 1),
            "is_a?" | "kind_of?" => (Shortcut::IsA, 1),
            _ => return None,
        })
    }
}

pub(crate) struct Loop {
    pub(crate) condition: Expr,
    /// True for `while`, false for `until`.
    pub(crate) goes_on_if: bool,
    /// `begin … end while`.
    pub(crate) runs_first: bool,
    pub(crate) body: Expr,
}

pub(crate) struct Case<Test> {
    pub(crate) subject: Option<Expr>,
    pub(crate) branches: Vec<(Test, Expr)>,
    pub(crate) otherwise: Option<Expr>,
    pub(crate) line: u32,
}

pub(crate) enum Pattern {
    Any,
    Value(Expr),
    Bind(Slot),
    Both(Box<[Pattern; 2]>),
    Either(Box<[Pattern; 2]>),
    /// A condition, and the truth that it must have.
    Guard(Expr, bool),
    Array(Box<Several<Pattern>>),
    /// `[*before, middle, *after]`.
    Find(Box<[Pattern; 2]>, Vec<Pattern>),
    Hash(Vec<(Name, Pattern)>, OtherKeys),
}

pub(crate) enum OtherKeys {
    Allowed,
    Forbidden,
    Bind(Slot),
}

pub(crate) struct Begin {
    pub(crate) body: Expr,
    pub(crate) rescues: Vec<Rescue>,
    pub(crate) otherwise: Option<Expr>,
    pub(crate) ensure: Option<Expr>,
}

pub(crate) struct Rescue {
    /// None at all means `StandardError`.
    pub(crate) classes: Vec<Item>,
    pub(crate) target: Target,
    pub(crate) body: Expr,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Jump {
    LeaveLoop,
    LeaveBlock,
    Next,
    Redo,
    Retry,
    Return,
}

pub(crate) struct Def {
    pub(crate) receiver: Option<Expr>,
    pub(crate) name: Name,
    pub(crate) body: BodyId,
}

/// `class`, `module` or `class <<`.
pub(crate) struct Opening {
    pub(crate) subject: Subject,
    pub(crate) body: BodyId,
}

pub(crate) enum Subject {
    Class(Constant, Option<Expr>),
    Module(Constant),
    Singleton(Expr),
}
