//! Evaluation of lowered expressions.

mod calls;
mod closures;
mod conditionals;
mod heredocs;
mod operators;
mod templates;
mod types;

use std::mem;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::program::{Expr, ExprKind, Pair, Slot, Target};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Name, Span, Value, bail, error, name};
use bunraku_primitives::{allowance, with_stack};
pub(crate) use calls::trace;
pub(crate) use closures::Closure;
pub(crate) use operators::find_match;
pub(crate) use templates::Output;

use crate::compiler::Compiler;
use crate::compiler::scope::Layer;
use crate::compiler::variables::reassignment;

/// How many bytes of work one expression counts as.
const WORK_PER_EXPRESSION: usize = 64;

/// Whether anything reads the value of an expression. Declarations are cheaper if nothing does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Value,
    Effect,
}

/// The key under which a hash has the value for a target. That of a list is the array of names.
fn key_of(target: &Target) -> Value {
    match target {
        Target::Variable(name, _) => Value::from(*name),
        Target::List(targets) => with_stack(|| targets.iter().map(key_of).collect()),
    }
}

impl<'e> Compiler<'e> {
    /// The value of an expression.
    #[inline]
    pub(crate) fn eval(&mut self, expr: &'e Expr) -> Flow {
        match self.peek(expr) {
            Some(value) if expr.constant().is_some() => Ok(value.evaluated()),
            Some(value) => Ok(value.clone()),
            None => self.run(expr, Wanted::Value),
        }
    }

    /// Evaluates a statement.
    #[inline]
    pub(crate) fn execute(&mut self, expr: &'e Expr) -> Flow<()> {
        self.run(expr, Wanted::Effect).map(drop)
    }

    /// Lends the value of an expression that needs no evaluation.
    #[inline]
    fn peek<'a>(&'a self, expr: &'a Expr) -> Option<&'a Value> {
        match &expr.kind {
            ExprKind::Constant(value) => Some(value),
            ExprKind::ConstantType(constant) => self.known_type(constant),
            ExprKind::Variable(_, Slot::Local(slot)) => {
                self.locals[self.base + *slot as usize].as_ref()
            }
            ExprKind::Variable(_, Slot::Scope(slot)) => {
                self.scopes[self.scope].slots.get(*slot as usize)?.as_ref()
            }
            _ => None,
        }
    }

    /// Evaluates an expression, and gives an error its place if it has none.
    fn run(&mut self, expr: &'e Expr, wanted: Wanted) -> Flow {
        allowance::spend(WORK_PER_EXPRESSION);
        self.dispatch(expr, wanted).map_err(|unwind| self.locate(unwind, expr.span))
    }

    #[cold]
    pub(crate) fn locate(&self, unwind: Unwind, span: Span) -> Unwind {
        match unwind.error() {
            Some(error) if error.place.is_some() => unwind,
            _ => unwind.at(self.site_of(span).place()),
        }
    }

    #[inline]
    fn dispatch(&mut self, expr: &'e Expr, wanted: Wanted) -> Flow {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.evaluated()),
            ExprKind::Variable(name, slot) => match self.peek(expr) {
                Some(value) => Ok(value.clone()),
                None => self.read_by_name(*name, *slot, expr.span),
            },
            ExprKind::LastUse(name, slot) => match &mut self.locals[self.base + *slot as usize] {
                Some(value) => Ok(mem::take(value)),
                None => self.read_by_name(*name, Slot::ByName, expr.span),
            },
            ExprKind::TopVariable(name) => match self.top_variable(*name) {
                Some(value) => Ok(value.clone()),
                None => self.unset_variable(Some(name!("")), *name, expr.span),
            },
            ExprKind::ClassVariable(class, name) => match self.class_variable(*class, *name) {
                Some(value) => Ok(value),
                None => self.unset_variable(Some(*class), *name, expr.span),
            },
            ExprKind::Capture(index) => Ok(self.capture(self.scope, *index)),
            ExprKind::Interpolation(parts) => self.interpolate(parts),
            ExprKind::Heredoc(syntax, text) => self.checked_heredoc(*syntax, text),
            ExprKind::Array(items) => self.array(items),
            ExprKind::Hash(entries) => self.hash(entries),
            ExprKind::Not(operand) => Ok(Value::Bool(!self.test(operand)?)),
            ExprKind::Negate(operand) => self.negate(operand),
            ExprKind::Splat(_) => self.array(std::slice::from_ref(expr)),
            ExprKind::Binary(op, operands) => with_stack(|| self.binary(*op, operands, expr.span)),
            ExprKind::Assign(target, value) => {
                let value = self.eval(value)?;
                let result = if wanted == Wanted::Value { value.clone() } else { Value::Undef };
                self.assign(target, value).map(|()| result)
            }
            ExprKind::TypeName(name) => self.named_type(*name).map(Value::Type),
            ExprKind::ConstantType(constant) => self.constant_type(constant).cloned(),
            ExprKind::Access(target, keys) => with_stack(|| self.access(target, keys)),
            ExprKind::Call(call) => with_stack(|| self.call(call, expr.span)),
            ExprKind::Block(statements) => {
                let Some((last, others)) = statements.split_last() else { return Ok(Value::Undef) };
                others.iter().try_for_each(|statement| self.execute(statement))?;
                self.run(last, wanted)
            }
            ExprKind::If(branches, otherwise) => {
                self.guarded(|this| this.conditional(branches, otherwise, wanted))
            }
            ExprKind::Choice(choice) => self.guarded(|this| this.choose(choice, wanted)),
            ExprKind::Declare(declaration) => {
                self.at(expr.span, |this| this.declaration(declaration, wanted))
            }
            ExprKind::Defaults(defaults) => self.set_defaults(defaults),
            ExprKind::Override(amendment) => {
                self.at(expr.span, |this| this.override_resources(amendment))
            }
            ExprKind::Collect(collector) => {
                self.at(expr.span, |this| this.add_collector(collector))
            }
            ExprKind::Relationship(..) => self.at(expr.span, |this| this.relate(expr)),
            ExprKind::Render(value) => self.render(value),
            ExprKind::Historic(historic) => {
                with_stack(|| self.evaluate_historic(historic, expr.span))
            }
            ExprKind::Refused(reason) => Err(error!(IllegalExpression, "{reason}").into()),
        }
    }

    /// Does `work` with `span` as the innermost call or declaration.
    #[inline]
    pub(crate) fn at(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let site = self.site_of(span);
        let outer = mem::replace(&mut self.site, site);
        let result = with_stack(|| work(self));
        self.site = outer;
        result
    }

    #[inline(never)]
    fn read_by_name(&mut self, name: Name, slot: Slot, span: Span) -> Flow {
        if self.is_parameter(slot) {
            let error = error!(
                BadParameter,
                "'${name}' has no value yet: a default can use only the parameters before it"
            )
            .label(self.site_of(span).place(), "it is read here");
            return Err(self
                .current_site()
                .into_iter()
                .fold(error, |error, call| error.at(call.place()))
                .into());
        }
        match self.unqualified_variable(self.scope, name) {
            Some(value) => Ok(value.clone()),
            None => self.unset_variable(None, name, span),
        }
    }

    /// Whether `slot` belongs to a parameter. It is unset only while defaults are evaluated.
    fn is_parameter(&self, slot: Slot) -> bool {
        let scope = &self.scopes[self.scope];
        let (slot, code) = match slot {
            Slot::ByName => return false,
            Slot::Scope(slot) => (slot, scope.definition.map(|definition| &*definition.code)),
            Slot::Local(slot) => {
                let code = |layer: &Layer<'e>| {
                    if let Layer::Frame { code, .. } = layer { Some(*code) } else { None }
                };
                (slot, scope.visible_layers().find_map(code))
            }
        };
        code.is_some_and(|code| (slot as usize) < code.parameters.len())
    }

    #[inline]
    fn assign(&mut self, target: &'e Target, value: Value) -> Flow<()> {
        let (name, slot) = match *target {
            Target::Variable(name, Slot::Local(slot)) => {
                (name, &mut self.locals[self.base + slot as usize])
            }
            Target::Variable(name, Slot::Scope(slot)) => {
                (name, &mut self.scopes[self.scope].slots[slot as usize])
            }
            Target::Variable(name, Slot::ByName) => {
                return self.assign_variable(self.scope, name, value);
            }
            Target::List(ref targets) => return self.assign_each(targets, value),
        };
        if slot.is_some() {
            return Err(reassignment(name).into());
        }
        *slot = Some(value);
        Ok(())
    }

    /// `[$a, $b] = value`, from an array by position, or from a hash or a class by name.
    fn assign_each(&mut self, targets: &'e [Target], value: Value) -> Flow<()> {
        let class = value.as_type().and_then(|ty| ty.as_class());
        if value.as_hash().is_none() && class.is_none() {
            let values = value.as_array().unwrap_or(std::slice::from_ref(&value));
            if values.len() != targets.len() {
                bail!(
                    BadAssignment,
                    "{} values cannot be assigned to {} variables",
                    values.len(),
                    targets.len()
                );
            }
            return targets
                .iter()
                .zip(values)
                .try_for_each(|(target, value)| self.assign(target, value.clone()));
        }
        if let Some(class) = class
            && self.find_resource(name!("Class"), &class)?.is_none()
        {
            bail!(UnknownResource, "the class '{class}' has not been declared");
        }
        for target in targets {
            let key = key_of(target);
            let found = match (class, target) {
                (Some(class), Target::Variable(name, _)) => self.class_variable(class, *name),
                _ => value.as_hash().and_then(|entries| entries.get(&key).cloned()),
            };
            let mark = if key.as_str().is_some() { "$" } else { "" };
            let missing = || error!(BadAssignment, "there is no value for '{mark}{key}'");
            self.assign(target, found.ok_or_else(missing)?)?;
        }
        Ok(())
    }

    fn array(&mut self, items: &'e [Expr]) -> Flow {
        let mut values = Vec::with_capacity(items.len());
        self.unfold(items, &mut values)?;
        values.iter().try_for_each(Value::check_nesting)?;
        Ok(Value::Array(Collection::new(values)))
    }

    /// Evaluates `items` into `values`, spreading the splats among them.
    #[inline]
    fn unfold(&mut self, items: &'e [Expr], values: &mut impl Extend<Value>) -> Flow<()> {
        for item in items {
            match &item.kind {
                ExprKind::Splat(operand) => {
                    values.extend(operators::spread(self.eval(operand)?)?);
                    allowance::spend(0);
                }
                _ => values.extend([self.eval(item)?]),
            }
        }
        Ok(())
    }

    fn hash(&mut self, entries: &'e [Pair]) -> Flow {
        let mut map = Map::with_capacity_and_hasher(entries.len(), Default::default());
        for [key, value] in entries {
            let (key, value) = (self.eval(key)?, self.eval(value)?);
            key.check_nesting().and(value.check_nesting())?;
            map.insert(key, value);
        }
        Ok(Value::Hash(Collection::new(map)))
    }
}
