//! Lowering of expressions.

use std::sync::OnceLock;

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::with_stack;
use bunraku_syntax::tree::{self, AssignOp, StringPart, UnaryOp};

use super::{Lowering, canonical_name};
use crate::program::{
    Call, Choice, ConstantType, DefinitionKind, Expr, ExprKind, Mention, Pair, Target,
};
use crate::value::Collection;
use crate::{Name, Span, Value, name};

const LONGEST_INTERNED: usize = 512;

const UNDEF: ExprKind = ExprKind::Constant(Value::Undef);

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &tree::Expr) -> Expr {
        if let tree::ExprKind::Paren(inner) = &expr.kind {
            return self.expr(inner);
        }
        let span = anchored(expr);
        let lowered = Expr {
            kind: with_stack(|| {
                if self.semantics.older_constructs {
                    self.historic_kind(expr)
                } else {
                    self.kind(expr)
                }
            }),
            span,
        };
        if !is_constant_type(&lowered) {
            return lowered;
        }
        Expr {
            kind: ExprKind::ConstantType(Box::new(ConstantType {
                expr: lowered,
                value: OnceLock::new(),
            })),
            span,
        }
    }

    pub(super) fn block(&mut self, block: &tree::Block) -> Expr {
        match &block.statements[..] {
            [] => Expr { kind: UNDEF, span: block.span },
            [only] => self.expr(only),
            statements => Expr { kind: ExprKind::Block(self.list(statements)), span: block.span },
        }
    }

    pub(super) fn kind(&mut self, expr: &tree::Expr) -> ExprKind {
        use tree::ExprKind as Tree;
        match &expr.kind {
            Tree::Undef => UNDEF,
            Tree::Default => ExprKind::Constant(Value::Default),
            Tree::Boolean(truth) => ExprKind::Constant(Value::Bool(*truth)),
            Tree::Integer { value, .. } => ExprKind::Constant(Value::Int(*value)),
            Tree::Float(value) => ExprKind::Constant(Value::Float(*value)),
            // Threads that clone one counted string slow each other down. An interned one has no count.
            Tree::String(text) | Tree::Name(text)
                if text.is_heap_allocated()
                    && text.len() <= LONGEST_INTERNED
                    && self.source.is_lasting() =>
            {
                ExprKind::string(&Name::new(text).into())
            }
            Tree::String(text) | Tree::Name(text) => ExprKind::string(text),
            Tree::Regex(pattern) => {
                ExprKind::Constant(Value::Regexp(Regex::lazy(pattern.clone(), Flags::NONE)))
            }
            Tree::TypeName(name) => {
                let name = Name::new(name);
                self.mentions.push(Mention::Type(name));
                ExprKind::TypeName(name)
            }
            Tree::Variable(name) => self.variable(name),
            Tree::Interpolated(parts) => {
                ExprKind::Interpolation(parts.iter().map(|part| self.part(part)).collect())
            }
            Tree::Heredoc(heredoc) if heredoc.syntax.is_empty() => self.kind(&heredoc.text),
            Tree::Heredoc(heredoc) => {
                ExprKind::Heredoc(Name::new(&heredoc.syntax), self.boxed(&heredoc.text))
            }
            Tree::Array(items) => array(self.list(items)),
            Tree::Hash(entries) => {
                hash(entries.iter().map(|e| [self.expr(&e.key), self.expr(&e.value)]).collect())
            }
            Tree::Paren(inner) => self.kind(inner),
            Tree::Unary(op, operand) => unary(*op, self.boxed(operand)),
            Tree::Binary(_, both)
                if matches!(both.left.kind, Tree::Binary(..))
                    && !self.semantics.older_constructs =>
            {
                self.operators(expr)
            }
            Tree::Binary(op, operands) => ExprKind::Binary(*op, self.operands(operands)),
            Tree::Assignment(op, operands) => self.assignment(*op, operands),
            Tree::Relationship(..) => self.chain(expr),
            Tree::Access(access) => self.access(access),
            Tree::Call(call) => self.function_call(call),
            Tree::MethodCall(call) => self.call(
                Name::new(&call.name.text),
                Some(&call.receiver),
                &call.arguments,
                &call.lambda,
                true,
            ),
            Tree::If(conditional) => self.conditional(conditional, false),
            Tree::Unless(conditional) => self.conditional(conditional, true),
            Tree::Case(case) => {
                let subject = self.expr(&case.subject);
                let options = case
                    .options
                    .iter()
                    .map(|option| (self.list(&option.values), self.block(&option.body)));
                choice(subject, options, false)
            }
            Tree::Selector(selector) => {
                let subject = self.expr(&selector.subject);
                let options = selector
                    .entries
                    .iter()
                    .map(|e| ([self.expr(&e.key)].into(), self.expr(&e.value)));
                choice(subject, options, true)
            }
            Tree::Resource(resource) => self.declaration(resource),
            Tree::ResourceDefaults(defaults) => ExprKind::Defaults(self.amendment(defaults)),
            Tree::ResourceOverride(amendment) => ExprKind::Override(self.amendment(amendment)),
            Tree::Collector(collector) => self.collector(collector),
            Tree::RenderText(text) => {
                ExprKind::Render(Box::new(Expr { kind: ExprKind::string(text), span: expr.span }))
            }
            Tree::Render(value) => ExprKind::Render(self.boxed(value)),
            Tree::Block(block) => ExprKind::Block(self.list(&block.statements)),
            Tree::Class(class) => {
                self.define(|this| this.resource_definition(DefinitionKind::Class, class))
            }
            Tree::Define(define) => {
                self.define(|this| this.resource_definition(DefinitionKind::Define, define))
            }
            Tree::Function(function) => self.define(|this| this.function(function)),
            Tree::Node(node) => self.define(|this| this.node(node)),
            Tree::TypeAlias(_) | Tree::TypeMapping(_) | Tree::TypeDefinition(_) => UNDEF,
            Tree::Reserved(_) => ExprKind::Refused("this word is reserved, so it must be quoted"),
            Tree::Plan(_) | Tree::Apply(_) => {
                ExprKind::Refused("plans belong to Bolt, and cannot be part of a catalog")
            }
            Tree::Import(_) | Tree::Application(_) | Tree::Site(_) | Tree::CapabilityMapping(_) => {
                ExprKind::Refused("this construct cannot stand here")
            }
        }
    }

    /// A definition takes effect when its file is loaded. Where it stands, it does nothing.
    fn define(&mut self, record: impl FnOnce(&mut Self)) -> ExprKind {
        record(self);
        UNDEF
    }

    fn boxed(&mut self, expr: &tree::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn list(&mut self, exprs: &[tree::Expr]) -> Box<[Expr]> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// Lowers a chain of arrows from left to right. A long one takes no more stack.
    fn chain(&mut self, chain: &tree::Expr) -> ExprKind {
        let (mut first, mut links) = (chain, Vec::new());
        while let tree::ExprKind::Relationship(arrow, operands) = &first.kind {
            links.push((anchored(first), *arrow, &operands.right));
            first = &operands.left;
        }
        let mut left = self.expr(first);
        for (span, arrow, right) in links.into_iter().rev() {
            let operands = Box::new([left, self.expr(right)]);
            left = Expr { kind: ExprKind::Relationship(arrow, operands), span };
        }
        std::mem::replace(&mut left.kind, UNDEF)
    }

    /// Lowers `a + b + c + …` in the same way.
    fn operators(&mut self, chain: &tree::Expr) -> ExprKind {
        let (mut first, mut links) = (chain, Vec::new());
        while let tree::ExprKind::Binary(op, operands) = &first.kind {
            links.push((anchored(first), *op, &operands.right));
            first = &operands.left;
        }
        let mut left = self.expr(first);
        for (span, op, right) in links.into_iter().rev() {
            left = Expr { kind: ExprKind::Binary(op, Box::new([left, self.expr(right)])), span };
        }
        std::mem::replace(&mut left.kind, UNDEF)
    }

    fn operands(&mut self, operands: &tree::Operands) -> Box<Pair> {
        Box::new([self.expr(&operands.left), self.expr(&operands.right)])
    }

    fn part(&mut self, part: &StringPart) -> Expr {
        match part {
            StringPart::Text(text) => Expr { kind: ExprKind::string(&text.text), span: text.span },
            StringPart::Expr(expr) => self.expr(expr),
        }
    }

    fn variable(&mut self, written: &str) -> ExprKind {
        if written.starts_with(|c: char| c.is_ascii_digit())
            && let Ok(index) = written.parse()
        {
            return ExprKind::Capture(index);
        }
        match written.as_bytes().iter().rposition(|&byte| byte == b':') {
            Some(0 | 1) => ExprKind::TopVariable(Name::new(written.trim_start_matches(':'))),
            Some(at) => ExprKind::ClassVariable(
                canonical_name(&written[..at - 1]),
                Name::new(&written[at + 1..]),
            ),
            None => {
                let name = Name::new(written);
                ExprKind::Variable(name, self.slot_to_read(name))
            }
        }
    }

    fn assignment(&mut self, op: AssignOp, operands: &tree::Operands) -> ExprKind {
        let value = self.boxed(&operands.right);
        match self.target(&operands.left) {
            Some(target) if op == AssignOp::Assign => ExprKind::Assign(Box::new(target), value),
            _ => ExprKind::Refused(
                "only a variable or an array of variables can be assigned to, and only with `=`",
            ),
        }
    }

    fn target(&mut self, target: &tree::Expr) -> Option<Target> {
        match &target.kind {
            tree::ExprKind::Variable(name) => {
                let name = Name::new(name);
                Some(Target::Variable(name, self.slot_to_assign(name)))
            }
            tree::ExprKind::Array(items) => {
                items.iter().map(|item| self.target(item)).collect::<Option<_>>().map(Target::List)
            }
            _ => None,
        }
    }

    fn access(&mut self, access: &tree::Access) -> ExprKind {
        let mut keys = self.list(&access.keys);
        if let tree::ExprKind::TypeName(name) = &access.target.kind
            && name.eq_ignore_ascii_case("class")
        {
            // `Class[Foo]` names no type, so it is refused whether or not one is called `Foo`.
            for (key, written) in keys.iter_mut().zip(&access.keys) {
                if let tree::ExprKind::TypeName(_) = written.kind {
                    key.kind = ExprKind::Refused(
                        "the name of a class must be a string or a word in lower case",
                    );
                }
            }
        }
        ExprKind::Access(self.boxed(&access.target), keys)
    }

    fn function_call(&mut self, call: &tree::Call) -> ExprKind {
        match &call.callee.kind {
            tree::ExprKind::Name(name) => {
                self.call(canonical_name(name), None, &call.arguments, &call.lambda, false)
            }
            tree::ExprKind::TypeName(_) | tree::ExprKind::Access(_) => {
                self.call(name!("new"), Some(&call.callee), &call.arguments, &call.lambda, false)
            }
            _ => ExprKind::Refused("only a function or a type can be called"),
        }
    }

    fn call(
        &mut self,
        name: Name,
        first: Option<&tree::Expr>,
        rest: &[tree::Expr],
        lambda: &Option<Box<tree::Lambda>>,
        is_method: bool,
    ) -> ExprKind {
        self.mention_call(name, rest);
        let arguments = first.into_iter().chain(rest).map(|argument| self.expr(argument)).collect();
        let lambda = lambda
            .as_ref()
            .map(|l| self.local_code(&l.parameters, l.return_type.as_ref(), &l.body));
        ExprKind::Call(Box::new(Call { name, arguments, lambda, is_method }))
    }

    fn conditional(&mut self, conditional: &tree::If, negated: bool) -> ExprKind {
        let lower = |branch: &tree::Branch| {
            let mut test = self.expr(&branch.test);
            if negated {
                test = Expr { span: test.span, kind: ExprKind::Not(Box::new(test)) };
            }
            [test, self.block(&branch.body)]
        };
        let branches = conditional.branches.iter().map(lower).collect();
        let otherwise =
            self.block(conditional.otherwise.as_ref().unwrap_or(&tree::Block::default()));
        ExprKind::If(branches, Box::new(otherwise))
    }
}

fn unary(op: UnaryOp, operand: Box<Expr>) -> ExprKind {
    match (op, operand.constant()) {
        (UnaryOp::Negate, Some(Value::Int(number @ 0..))) => {
            ExprKind::Constant(Value::Int(-number))
        }
        (UnaryOp::Negate, Some(Value::Float(number))) => ExprKind::Constant(Value::Float(-number)),
        (UnaryOp::Negate, _) => ExprKind::Negate(operand),
        (UnaryOp::Not, _) => ExprKind::Not(operand),
        (UnaryOp::Splat, _) => ExprKind::Splat(operand),
    }
}

fn array(items: Box<[Expr]>) -> ExprKind {
    match items.iter().map(|item| item.constant().cloned()).collect() {
        Some(values) => ExprKind::Constant(Value::Array(Collection::new(values))),
        None => ExprKind::Array(items),
    }
}

fn hash(entries: Box<[Pair]>) -> ExprKind {
    if entries.iter().flatten().any(|part| part.constant().is_none()) {
        return ExprKind::Hash(entries);
    }
    let entries = entries
        .iter()
        .filter_map(|[key, value]| key.constant().cloned().zip(value.constant().cloned()));
    ExprKind::Constant(Value::Hash(Collection::new(entries.collect())))
}

fn choice(
    subject: Expr,
    options: impl Iterator<Item = (Box<[Expr]>, Expr)>,
    must_match: bool,
) -> ExprKind {
    let mut default = None;
    let without_default = |(index, (patterns, body)): (usize, (Box<[Expr]>, Expr))| {
        let is_default = |pattern: &Expr| matches!(pattern.constant(), Some(Value::Default));
        if !patterns.iter().any(is_default) {
            return (patterns, body);
        }
        default = Some(index);
        (patterns.into_iter().filter(|pattern| !is_default(pattern)).collect(), body)
    };
    let options = options.enumerate().map(without_default).collect();
    ExprKind::Choice(Box::new(Choice { subject, options, default, must_match }))
}

/// The part of an expression that an error points at.
fn anchored(expr: &tree::Expr) -> Span {
    Span { start: expr.anchor, end: expr.span.end.max(expr.anchor) }
}

/// Whether `expr` is a type that depends on no variable and on no declared resource.
fn is_constant_type(expr: &Expr) -> bool {
    let is_bare_name = |expr: &Expr| match &expr.kind {
        ExprKind::ConstantType(constant) => matches!(constant.expr.kind, ExprKind::TypeName(..)),
        _ => false,
    };
    match &expr.kind {
        ExprKind::TypeName(..) => true,
        // `Resource[File, 'a']['mode']` reads an attribute, so only one pair of brackets is safe.
        ExprKind::Access(target, keys) => is_bare_name(target) && keys.iter().all(is_constant_key),
        _ => false,
    }
}

fn is_constant_key(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::ConstantType(_) => true,
        ExprKind::Array(items) => items.iter().all(is_constant_key),
        ExprKind::Hash(entries) => entries.iter().flatten().all(is_constant_key),
        _ => false,
    }
}
