//! Evaluation of lowered expressions.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{DefinitionKind, Expr, ExprKind, Pair, Slot, Target};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Level, Name, Span, Value, bail, error, name};
use bunraku_primitives::{allowance, with_stack};

use super::Evaluator;
use super::operators::spread;
use crate::environment::Strict;
use crate::ids::ScopeId;

/// How many bytes of work one expression counts as.
const WORK_PER_EXPRESSION: usize = 64;

/// Whether anything reads the value of an expression. Declarations are cheaper if nothing does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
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

impl<'e> Evaluator<'e> {
    /// The value of an expression.
    #[inline]
    pub(super) fn eval(&mut self, expr: &'e Expr) -> Flow {
        match self.peek(expr) {
            Some(value) if expr.constant().is_some() => Ok(value.evaluated()),
            Some(value) => Ok(value.clone()),
            None => self.run(expr, Wanted::Value),
        }
    }

    /// Evaluates a statement.
    #[inline]
    pub(super) fn execute(&mut self, expr: &'e Expr) -> Flow<()> {
        self.run(expr, Wanted::Effect).map(drop)
    }

    /// Lends the value of an expression that needs no evaluation.
    #[inline]
    pub(super) fn peek<'a>(&'a self, expr: &'a Expr) -> Option<&'a Value> {
        match &expr.kind {
            ExprKind::Constant(value) => Some(value),
            ExprKind::ConstantType(constant) => self.definitions.types.shared(constant),
            ExprKind::Variable(_, slot) => self.scopes.in_slot(*slot),
            _ => None,
        }
    }

    /// Evaluates an expression, and gives an error its place if it has none.
    pub(super) fn run(&mut self, expr: &'e Expr, wanted: Wanted) -> Flow {
        allowance::spend(WORK_PER_EXPRESSION);
        self.dispatch(expr, wanted)
            .map_err(|unwind| self.frames.locate(super::wording::during(unwind, expr), expr.span))
    }

    #[inline]
    fn dispatch(&mut self, expr: &'e Expr, wanted: Wanted) -> Flow {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.evaluated()),
            ExprKind::Variable(name, slot) => match self.peek(expr) {
                Some(value) => Ok(value.clone()),
                None => self.read_by_name(*name, *slot, expr.span),
            },
            ExprKind::LastUse(name, slot) => match self.scopes.local(*slot as usize) {
                Some(value) if self.kept.is_some() => Ok(value.clone()),
                Some(value) => Ok(mem::take(value)),
                None => self.read_by_name(*name, Slot::ByName, expr.span),
            },
            ExprKind::TopVariable(name) => match self.scopes.top_variable(*name).cloned() {
                Some(value) => {
                    let remark = self.legacy_variable(ScopeId::TOP, name);
                    self.remark(remark, Some(expr.span));
                    Ok(value)
                }
                None => self.unset_variable(Some(name!("")), *name, expr.span),
            },
            ExprKind::ClassVariable(class, name) => match self.scopes.class_variable(*class, *name)
            {
                Some(value) => Ok(value),
                None => self.unset_variable(Some(*class), *name, expr.span),
            },
            ExprKind::Capture(index) => Ok(self.scopes.capture(self.scopes.current, *index)),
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
    pub(super) fn at(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let site = self.frames.site_of(span);
        let outer = mem::replace(&mut self.frames.site, site);
        let result = with_stack(|| work(self));
        self.frames.site = outer;
        result
    }

    #[inline(never)]
    fn read_by_name(&mut self, name: Name, slot: Slot, span: Span) -> Flow {
        if self.scopes.is_parameter(slot)
            || self.semantics.older_constructs && self.scopes.awaits_parameter(name)
        {
            let error = error!(
                BadParameter,
                "'${name}' has no value yet: a default can use only the parameters before it"
            )
            .label(self.frames.site_of(span).place(), "it is read here");
            return Err(self
                .frames
                .current_site()
                .into_iter()
                .fold(error, |error, call| error.at(call.place()))
                .into());
        }
        let remark = self.legacy_variable(self.scopes.current, &name);
        self.remark(remark, Some(span));
        match self.scopes.unqualified_variable(self.scopes.current, name) {
            Some(value) => Ok(value.clone()),
            None => self.unset_variable(None, name, span),
        }
    }

    #[inline]
    fn assign(&mut self, target: &'e Target, value: Value) -> Flow<()> {
        match target {
            Target::Variable(name, slot) => self.scopes.assign(*name, *slot, value),
            Target::List(targets) => self.assign_each(targets, value),
        }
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
                (Some(class), Target::Variable(name, _)) => {
                    self.scopes.class_variable(class, *name)
                }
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
    pub(super) fn unfold(
        &mut self,
        items: &'e [Expr],
        values: &mut impl Extend<Value>,
    ) -> Flow<()> {
        for item in items {
            match &item.kind {
                ExprKind::Splat(operand) => {
                    values.extend(spread(self.eval(operand)?)?);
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

    /// What reading an unset variable gives: an error, or `undef` with or without a warning.
    #[cold]
    fn unset_variable(&mut self, class: Option<Name>, name: Name, span: Span) -> Flow {
        if class.is_none_or(|class| class.is_empty())
            && matches!(name.as_str(), "module_name" | "caller_module_name")
        {
            return Ok(Value::Undef);
        }
        let exists = match class.filter(|class| !class.is_empty()) {
            Some(class) => self.find_definition(DefinitionKind::Class, class)?.is_some(),
            None => true,
        };
        let written = class.map_or_else(|| name.to_string(), |class| format!("{class}::{name}"));
        let mut error = error!(UnknownVariable, "unknown variable '${written}'")
            .in_puppet(Raised::Issue, format!("Unknown variable: '{written}'."))
            .at(self.frames.site_of(span).place());
        let is_strict = self.ruby.strict_variables().unwrap_or(self.env.settings.strict_variables);
        if is_strict || self.strictness() == Strict::Error {
            self.messages.refuse(self.scopes.explain_unset(error, class, name, exists), None)?;
        } else if self.strictness() == Strict::Warning {
            error.level = Level::Warning;
            self.log(error);
        }
        Ok(Value::Undef)
    }
}
