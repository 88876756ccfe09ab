//! A readable dump of lowered code: one statement a line, each as an s-expression.

use std::fmt::{self, Display, Formatter};

use bunraku_primitives::with_stack;

use super::*;
use crate::Value;

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for alias in &self.aliases {
            let written = &self.source.text()[alias.syntax().value.span.range()];
            writeln!(f, "type {} = {written}", alias.name)?;
        }
        self.directives.iter().try_for_each(|directive| writeln!(f, "{directive}"))?;
        for definition in &self.definitions {
            write!(f, "{} {}", definition.kind.as_str(), definition.name)?;
            if let Some(parent) = definition.parent {
                write!(f, " inherits {parent}")?;
            }
            write_code(f, &self.source, &definition.code)?;
        }
        self.statements
            .iter()
            .try_for_each(|statement| write_statement(f, &self.source, statement, ""))
    }
}

impl Display for Template {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("template")?;
        write_code(f, &self.source, &self.code)
    }
}

fn write_code(f: &mut Formatter<'_>, source: &Source, code: &Code) -> fmt::Result {
    writeln!(f, " {}", Signature(code))?;
    let statements = match &code.body.kind {
        ExprKind::Block(statements) => statements,
        _ => std::slice::from_ref(&code.body),
    };
    statements.iter().try_for_each(|statement| write_statement(f, source, statement, "  "))
}

fn write_statement(
    f: &mut Formatter<'_>,
    source: &Source,
    statement: &Expr,
    indent: &str,
) -> fmt::Result {
    writeln!(f, "{indent}{}: {statement}", source.line(statement.span.start))
}

pub(super) struct Signature<'a>(pub(super) &'a Code);

impl Display for Signature<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "(slots{})", Each(self.0.layout.names()))?;
        for parameter in &self.0.parameters {
            let star = if parameter.captures_rest { "*" } else { "" };
            write!(
                f,
                " (param{} {star}{}{})",
                Each(&parameter.data_type),
                parameter.name,
                Each(&parameter.default)
            )?;
        }
        self.0.return_type.iter().try_for_each(|data_type| write!(f, " (returns {data_type})"))
    }
}

/// Writes a space before each item.
pub(super) struct Each<I>(pub(super) I);

impl<I: IntoIterator<Item: Display> + Clone> Display for Each<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.clone().into_iter().try_for_each(|item| write!(f, " {item}"))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        with_stack(|| match &self.kind {
            ExprKind::Constant(Value::String(text)) => write!(f, "{text:?}"),
            ExprKind::Constant(value) => f.write_str(&value.inspect()),
            ExprKind::Variable(name, slot) => write!(f, "${name}{slot}"),
            ExprKind::LastUse(name, slot) => write!(f, "(move ${name}{})", Slot::Local(*slot)),
            ExprKind::TopVariable(name) => write!(f, "$::{name}"),
            ExprKind::ClassVariable(class, name) => write!(f, "${class}::{name}"),
            ExprKind::Capture(index) => write!(f, "${index}"),
            ExprKind::Interpolation(parts) => write!(f, "(concat{})", Each(parts)),
            ExprKind::Heredoc(syntax, text) => write!(f, "(heredoc {syntax} {text})"),
            ExprKind::Array(items) => write!(f, "(array{})", Each(items)),
            ExprKind::Hash(entries) => write!(f, "(hash{})", Each(entries.as_flattened())),
            ExprKind::Not(operand) => write!(f, "(! {operand})"),
            ExprKind::Negate(operand) => write!(f, "(- {operand})"),
            ExprKind::Splat(operand) => write!(f, "(* {operand})"),
            ExprKind::Binary(op, operands) => write!(f, "({}{})", op.as_str(), Each(&**operands)),
            ExprKind::Assign(target, value) => write!(f, "(= {target} {value})"),
            ExprKind::TypeName(written) => write!(f, "{written}"),
            ExprKind::ConstantType(constant) => write!(f, "{}", constant.expr),
            ExprKind::Access(target, keys) => write!(f, "(access {target}{})", Each(keys)),
            ExprKind::Call(call) => {
                write!(f, "(call {}{}", call.name, Each(&call.arguments))?;
                call.lambda.iter().try_for_each(|code| {
                    write!(f, " (lambda {} {})", Signature(code), code.body)
                })?;
                f.write_str(")")
            }
            ExprKind::Block(statements) => write!(f, "(block{})", Each(statements)),
            ExprKind::If(branches, otherwise) => {
                write!(f, "(if{} {otherwise})", Each(branches.as_flattened()))
            }
            ExprKind::Choice(choice) => choice.fmt(f),
            ExprKind::Historic(historic) => historic.fmt(f),
            ExprKind::Declare(declaration) => {
                let form =
                    ["declare", "declare-virtual", "declare-exported"][declaration.form as usize];
                match &declaration.type_name {
                    DeclaredType::Named(name) => write!(f, "({form} {name}")?,
                    DeclaredType::Computed(expr) => write!(f, "({form} {expr}")?,
                }
                declaration
                    .bodies
                    .iter()
                    .try_for_each(|(title, body)| write!(f, " ({title}{})", Each(body)))?;
                f.write_str(")")
            }
            ExprKind::Defaults(defaults) => {
                write!(f, "(defaults {}{})", defaults.target, Each(&defaults.attributes))
            }
            ExprKind::Override(change) => {
                write!(f, "(override {}{})", change.target, Each(&change.attributes))
            }
            ExprKind::Collect(collector) => {
                let form = if collector.exported { "collect-exported" } else { "collect" };
                write!(
                    f,
                    "({form} {}{}{})",
                    collector.type_name,
                    Each(&collector.query),
                    Each(&collector.attributes)
                )
            }
            ExprKind::Relationship(arrow, operands) => {
                write!(f, "({}{})", arrow.as_str(), Each(&**operands))
            }
            ExprKind::Render(value) => write!(f, "(render {value})"),
            ExprKind::Refused(reason) => write!(f, "(refused {reason:?})"),
        })
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({} {}", if self.must_match { "select" } else { "case" }, self.subject)?;
        for (index, (patterns, body)) in self.options.iter().enumerate() {
            let default = if self.default == Some(index) { " default" } else { "" };
            write!(f, " (when{}{default} => {body})", Each(patterns))?;
        }
        f.write_str(")")
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Slot::Local(slot) => write!(f, "@local{slot}"),
            Slot::Scope(slot) => write!(f, "@scope{slot}"),
            Slot::ByName => Ok(()),
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Target::Variable(name, slot) => write!(f, "${name}{slot}"),
            Target::List(targets) => write!(f, "(list{})", Each(targets)),
        }
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({} {} {})", self.name, self.op.as_str(), self.value)
    }
}
