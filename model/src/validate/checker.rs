//! The walk over a tree, and the checks of expressions and resources.

use std::sync::Arc;

use bunraku_primitives::with_stack;
use bunraku_syntax::tree::{ExprKind as K, *};
use bunraku_syntax::visit::{self, Visitor};
use bunraku_syntax::{Feature, SourceKind};

use super::names::{describe, place_of};
use crate::{Diagnostic, Dialect, Source, Span, error};

/// How many faults are reported for one file, past which only a first error is.
const MAX_DIAGNOSTICS: usize = 100;

pub(super) fn validate(
    tree: &Tree,
    source: &Arc<Source>,
    kind: SourceKind,
    dialect: Dialect,
    depth: u8,
) -> Vec<Diagnostic> {
    let mut checker = Checker {
        source,
        dialect,
        is_plan: kind == SourceKind::Plan,
        depth,
        context: Context::default(),
        diagnostics: Vec::new(),
        has_error: false,
    };
    let parameters = tree.parameters.as_deref().unwrap_or_default();
    checker.fixed_parameters(parameters, "a template");
    parameters.iter().for_each(|parameter| checker.parameter(parameter));
    checker.body(&tree.body, if tree.is_template { Position::Nested } else { Position::Top });
    checker.diagnostics
}

/// Where a statement stands, which decides whether it may be a definition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Top,
    /// Directly in a class, or in the block of an `apply`.
    Class,
    Nested,
}

/// What surrounds the node that is checked.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub(super) in_apply: bool,
    pub(super) in_class: bool,
    pub(super) in_define: bool,
    /// In a parameter's default, and not in a lambda there.
    pub(super) in_default: bool,
}

pub(super) struct Checker<'s> {
    pub(super) source: &'s Arc<Source>,
    pub(super) dialect: Dialect,
    pub(super) is_plan: bool,
    pub(super) depth: u8,
    pub(super) context: Context,
    diagnostics: Vec<Diagnostic>,
    has_error: bool,
}

impl<'t> Visitor<'t> for Checker<'_> {
    fn block(&mut self, block: &'t Block) {
        self.body(block, Position::Nested);
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.statement(expr, Position::Nested);
    }

    fn lambda(&mut self, lambda: &'t Lambda) {
        self.rest_is_last(&lambda.parameters);
        let context = Context { in_default: false, ..self.context };
        self.within(context, |checker| visit::walk_lambda(checker, lambda));
    }

    fn parameter(&mut self, parameter: &'t Parameter) {
        self.parameter_name(&parameter.name);
        parameter.data_type.iter().for_each(|data_type| self.expr(data_type));
        if let Some(default) = &parameter.default {
            self.within(Context { in_default: true, ..self.context }, |checker| {
                checker.expr(default)
            });
        }
    }

    fn attribute(&mut self, attribute: &'t Attribute) {
        self.value(&attribute.value);
        self.expr(&attribute.value);
    }
}

impl Checker<'_> {
    #[inline(always)]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.dialect.has(feature)
    }

    #[cold]
    pub(super) fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        let is_error = diagnostic.level == crate::Level::Error;
        if self.diagnostics.len() < MAX_DIAGNOSTICS || (is_error && !self.has_error) {
            self.diagnostics.push(diagnostic.at(self.source.place(span)));
        }
        self.has_error |= is_error;
    }

    /// Reports at the place that Puppet names for `expr`.
    #[cold]
    pub(super) fn refuse(&mut self, expr: &Expr, diagnostic: Diagnostic) {
        self.report(place_of(expr, self.source), diagnostic);
    }

    pub(super) fn within(&mut self, context: Context, check: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        check(self);
        self.context = outer;
    }

    pub(super) fn body(&mut self, block: &Block, position: Position) {
        self.effects(&block.statements);
        block.statements.iter().for_each(|statement| self.statement(statement, position));
    }

    #[inline]
    fn statement(&mut self, expr: &Expr, position: Position) {
        match &expr.kind {
            K::String(_) | K::Name(_) | K::TypeName(_) => {}
            K::Variable(name) => self.variable(expr, name),
            _ => self.compound(expr, position),
        }
    }

    fn compound(&mut self, expr: &Expr, position: Position) {
        if self.is_plan {
            self.allowed_in_plan(expr);
        }
        if !self.has(Feature::StrictChecks) {
            self.historic(expr);
        }
        match &expr.kind {
            K::Reserved(word) => {
                let error = error!(ReservedWord, "'{word}' is a reserved word");
                self.refuse(expr, error.hint("quote it to use it as a string"));
            }
            K::Regex(pattern) => self.regex(expr, pattern),
            K::Heredoc(heredoc) => self.heredoc(heredoc),
            K::Interpolated(parts) => parts.iter().for_each(|part| match part {
                StringPart::Expr(inner) => self.value(inner),
                StringPart::Text(_) => {}
            }),
            K::Array(elements) => elements.iter().for_each(|element| self.value(element)),
            K::Hash(entries) => {
                self.unique_keys(entries);
                entries.iter().for_each(|entry| self.values([&entry.key, &entry.value]));
            }
            K::Paren(inner) | K::Unary(_, inner) | K::Render(inner) => self.value(inner),
            K::Binary(_, both) if matches!(both.left.kind, K::Binary(..)) => {
                return with_stack(|| self.chain(expr));
            }
            K::Binary(_, both) => self.values([&both.left, &both.right]),
            K::Assignment(op, both) => self.assignment(expr, *op, both),
            K::Relationship(_, both) if self.has(Feature::StatementValues) => {
                self.values(
                    [&both.left, &both.right]
                        .into_iter()
                        .filter(|it| !matches!(it.kind, K::Collector(_))),
                );
            }
            K::Call(call) => self.callee(&call.callee),
            K::If(it) | K::Unless(it) => self.values(it.branches.iter().map(|branch| &branch.test)),
            K::Case(case) => {
                self.options(&case.subject, case.options.iter().flat_map(|it| &it.values))
            }
            K::Selector(it) => self.options(&it.subject, it.entries.iter().map(|entry| &entry.key)),
            K::Resource(resource) => self.resource(expr, resource),
            K::ResourceDefaults(it) | K::ResourceOverride(it) => self.amendment(expr, it),
            K::Collector(collector) => self.collector(collector),
            K::CapabilityMapping(mapping) => self.capability_mapping(expr, mapping),
            K::Class(_)
            | K::Define(_)
            | K::Function(_)
            | K::Plan(_)
            | K::Application(_)
            | K::Node(_)
            | K::TypeAlias(_)
            | K::TypeMapping(_)
            | K::TypeDefinition(_)
            | K::Apply(_) => {
                return with_stack(|| self.definition(expr, position));
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }

    /// Checks `a + b + c + …`. A long chain takes no more stack.
    fn chain(&mut self, mut expr: &Expr) {
        let mut rights = Vec::new();
        while let K::Binary(_, both) = &expr.kind
            && matches!(both.left.kind, K::Binary(..))
        {
            self.value(&both.right);
            rights.push(&both.right);
            expr = &both.left;
        }
        self.expr(expr);
        rights.into_iter().rev().for_each(|right| self.expr(right));
    }

    fn values<'t>(&mut self, exprs: impl IntoIterator<Item = &'t Expr>) {
        exprs.into_iter().for_each(|expr| self.value(expr));
    }

    /// Checks that `expr` is something that has a value.
    #[inline]
    fn value(&mut self, expr: &Expr) {
        match expr.kind {
            K::Collector(_)
            | K::Class(_)
            | K::Define(_)
            | K::Function(_)
            | K::Plan(_)
            | K::Node(_) => {}
            K::TypeAlias(_) | K::TypeMapping(_) | K::TypeDefinition(_) => {}
            K::Application(_) | K::Site(_) | K::CapabilityMapping(_) => {}
            K::If(_) | K::Unless(_) | K::Case(_) if !self.has(Feature::StatementValues) => {
                return self.lacks(Feature::StatementValues, place_of(expr, self.source));
            }
            _ => return,
        }
        self.refuse(expr, error!(NotAValue, "{} has no value to use here", describe(expr)));
    }

    fn assignment(&mut self, expr: &Expr, op: AssignOp, both: &Operands) {
        if op == AssignOp::Delete {
            let error = error!(Dialect, "there is no `-=`, since a variable cannot change");
            return self.refuse(
                expr,
                error.hint("assign to a new variable, as in `$rest = $list - ['one']`"),
            );
        } else if op == AssignOp::Append && !self.has(Feature::Append) {
            return self.lacks(Feature::Append, place_of(expr, self.source));
        } else if self.context.in_default && self.has(Feature::StrictChecks) {
            self.refuse(
                expr,
                error!(BadAssignment, "a parameter's default cannot assign a variable"),
            );
        }
        self.target(&both.left);
        self.value(&both.right);
    }

    /// Checks that `expr` can be assigned to.
    fn target(&mut self, expr: &Expr) {
        let error = match &expr.kind {
            K::Variable(_) if !self.has(Feature::Expressions) => return,
            K::Variable(name)
                if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                error!(BadAssignment, "${name} holds a match, and cannot be assigned")
            }
            K::Variable(name) if name.contains("::") => {
                error!(BadAssignment, "${name} belongs to another scope, and cannot be assigned")
                    .hint("a variable is assigned by its short name, in its own class")
            }
            K::Variable(_) => return,
            K::Array(targets) if self.has(Feature::Splat) => {
                return targets.iter().for_each(|target| self.target(target));
            }
            K::Access(_) => error!(
                BadAssignment,
                "an element of an array or hash cannot be assigned"
            )
            .hint(
                "values never change: build a new one with `+`, as in `$new = $old + { key => 1 }`",
            ),
            K::Name(name) => error!(BadAssignment, "only a variable can be assigned")
                .hint(format!("did you mean `${name}`?")),
            _ => error!(BadAssignment, "{} cannot be assigned, only a variable", describe(expr)),
        };
        self.refuse(expr, error);
    }

    fn callee(&mut self, callee: &Expr) {
        let is_type =
            |expr: &Expr| matches!(expr.kind, K::TypeName(_)) && self.has(Feature::DataTypes);
        let error = match &callee.kind {
            K::Name(name) if name == "import" => return self.modern_import(callee),
            K::Name(_) => return,
            K::Access(access) if is_type(&access.target) => return,
            _ if is_type(callee) => return,
            K::RenderText(_) => {
                error!(BadCall, "a `(` right after template text would call that text")
                    .hint("a template's parameters stand between bars, as in `<%- | $name | -%>`")
            }
            _ => {
                error!(BadCall, "{} cannot be called, only a function or a type", describe(callee))
            }
        };
        self.refuse(callee, error);
    }

    /// The subject of a `case` or a selector, and all that it is compared with.
    fn options<'t>(&mut self, subject: &Expr, values: impl Iterator<Item = &'t Expr>) {
        self.value(subject);
        let mut first_default = None;
        for value in values {
            self.value(value);
            if matches!(value.kind, K::Default)
                && self.has(Feature::LateChecks)
                && let Some(first) = first_default.replace(value.span)
            {
                let error = error!(DuplicateDefault, "there is already a `default` option");
                self.refuse(value, error.label(self.source.place(first), "it is here"));
            }
        }
    }

    fn resource(&mut self, expr: &Expr, resource: &Resource) {
        if resource.form != Form::Regular
            && matches!(&resource.type_name.kind, K::Name(name) if name == "class")
            && self.has(Feature::LateChecks)
        {
            self.refuse(expr, error!(NotVirtual, "a class cannot be virtual or exported"));
        }
        for body in &resource.bodies {
            self.no_appending(&body.attributes);
            for splat in body.attributes.iter().filter(|it| it.op == AttributeOp::Splat).skip(1) {
                let error = error!(BadAttribute, "a resource can have only one `* =>`");
                self.report(splat.span, error.hint("merge the hashes with `+`"));
            }
        }
    }

    fn amendment(&mut self, expr: &Expr, amendment: &Amendment) {
        if amendment.form != Form::Regular {
            self.refuse(
                expr,
                error!(NotVirtual, "{} cannot be virtual or exported", describe(expr)),
            );
        }
        if matches!(expr.kind, K::ResourceDefaults(_)) {
            self.no_appending(&amendment.attributes);
        }
    }

    pub(super) fn no_appending(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.iter().filter(|it| it.op == AttributeOp::Append) {
            let error = error!(BadAttribute, "`+>` can only stand in an override or a collector");
            self.report(attribute.span, error.hint("write `=>`"));
        }
    }

    fn collector(&mut self, collector: &Collector) {
        let type_name = &collector.type_name;
        if !matches!(type_name.kind, K::TypeName(_)) {
            let error = error!(
                BadCollector,
                "a collector needs a resource type, not {}",
                describe(type_name)
            );
            self.refuse(type_name, error.hint("capitalise the type, as in `User <| |>`"));
        }
        let mut pending: Vec<_> = collector.query.iter().collect();
        while let Some(query) = pending.pop() {
            match &query.kind {
                K::Binary(BinaryOp::And | BinaryOp::Or, both) => {
                    pending.extend([&both.right, &both.left])
                }
                K::Paren(inner) => pending.push(inner),
                K::Binary(BinaryOp::Equal | BinaryOp::NotEqual, _)
                | K::Variable(_)
                | K::Name(_) => {}
                K::Integer { .. } | K::Float(_) | K::String(_) | K::Boolean(_) => {}
                _ => {
                    let error = error!(BadCollector, "{} cannot stand in a query", describe(query));
                    self.refuse(query, error.hint("a query knows only `==`, `!=`, `and` and `or`"));
                }
            }
        }
    }
}
