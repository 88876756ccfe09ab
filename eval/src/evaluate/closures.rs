//! Lambdas and functions written in Puppet: their frames and their arguments.

use std::borrow::Cow;
use std::fmt::Display;
use std::mem;
use std::sync::Arc;

use bunraku_functions::{Block, Flow, Jump};
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{Code, Definition, Parameter};
use bunraku_model::types::{Bounds, Kind, wording};
use bunraku_model::{Source, Type, Value, bail, error};

use super::Evaluator;
use crate::frames::CodeSpan;
use crate::ids::ScopeId;
use crate::ruby_api;

/// What a [`Block`] stands for.
#[derive(Clone)]
pub(super) enum Closure<'e> {
    Lambda { code: &'e Code, source: &'e Arc<Source>, scope: ScopeId },
    Ruby(ruby_api::RubyBlock),
}

/// Where code with local variables runs.
#[derive(Clone, Copy)]
pub(super) struct Frame<'e> {
    pub(super) code: &'e Code,
    pub(super) source: &'e Arc<Source>,
    pub(super) scope: ScopeId,
    /// Whether the lambdas and matches that are active in the scope are out of its sight.
    pub(super) hides_layers: bool,
}

/// The least and the most arguments that code takes.
pub(super) fn arity(code: &Code) -> (usize, Option<usize>) {
    let required =
        code.parameters.iter().filter(|p| p.default.is_none() && !p.captures_rest).count();
    let takes_any = code.parameters.last().is_some_and(|last| last.captures_rest);
    (required, (!takes_any).then_some(code.parameters.len()))
}

#[inline]
fn check_count(code: &Code, callee: &dyn Display, count: usize) -> Flow<()> {
    let (min, max) = arity(code);
    if count < min || max.is_some_and(|max| count > max) {
        let expected = match max {
            None => format!("at least {min}"),
            Some(max) if max == min => min.to_string(),
            Some(max) => format!("{min} to {max}"),
        };
        bail!(BadArgument, "{callee} takes {expected} argument(s), but is given {count}");
    }
    Ok(())
}

impl<'e> Evaluator<'e> {
    /// Does `work` with a handle on `closure`.
    pub(super) fn with_closure(
        &mut self,
        closure: Closure<'e>,
        work: impl FnOnce(&mut Self, Block) -> Flow,
    ) -> Flow {
        let ((min, max), typed) = match &closure {
            Closure::Lambda { code, .. } => {
                (arity(code), code.parameters.iter().any(|p| p.data_type.is_some()))
            }
            Closure::Ruby(block) => (block.arity(), false),
        };
        let narrow = |count: usize| count.min(usize::from(Block::ANY)) as u8;
        let block = Block {
            id: self.closures.len() as u32,
            min: narrow(min),
            max: max.map_or(Block::ANY, narrow),
            typed,
        };
        self.closures.push(closure);
        let result = work(self, block);
        self.closures.pop();
        result
    }

    fn closure(&self, block: Block) -> Flow<Closure<'e>> {
        let closure = self.closures.get(block.id as usize).cloned();
        closure.ok_or_else(|| {
            error!(Unsupported, "a lambda cannot be called after its function has returned").into()
        })
    }

    /// See [`Context::block_only_appends`](bunraku_functions::Context::block_only_appends).
    pub(super) fn closure_only_appends(&self, block: Block) -> bool {
        let is_inspected = self.kept.is_some();
        matches!(self.closure(block), Ok(Closure::Lambda { code, .. })
            if !is_inspected && super::appending::only_appends(code, self.env.dialect()))
    }

    /// Runs the lambda of a call.
    pub(super) fn call_closure(&mut self, block: Block, arguments: &mut [Value]) -> Flow {
        match self.closure(block)? {
            Closure::Lambda { code, source, scope } => self.call_code(
                Frame { code, source, scope, hides_layers: false },
                &"the lambda",
                arguments,
            ),
            Closure::Ruby(block) => {
                self.nested(|this| this.ruby_api().call_block(&block, arguments))
            }
        }
    }

    /// Runs a function that is written in Puppet.
    pub(super) fn call_definition(
        &mut self,
        function: &'e Definition,
        arguments: &mut [Value],
    ) -> Flow {
        let frame = Frame {
            code: &function.code,
            source: &function.place.source,
            scope: ScopeId::TOP,
            hides_layers: true,
        };
        self.call_code(frame, &format_args!("'{}'", function.name), arguments)
            .or_else(|unwind| unwind.catch(Jump::Return))
            .map_err(|unwind| self.with_call_faults(unwind, function, arguments))
    }

    /// The type that a function declares for its result. It must take the arguments.
    pub(super) fn result_type(
        &mut self,
        function: &'e Definition,
        arguments: &[Value],
    ) -> Flow<Option<Type>> {
        let (code, callee) = (&function.code, format!("'{}'", function.name));
        check_count(code, &callee, arguments.len())?;
        for (index, value) in arguments.iter().enumerate() {
            let parameter = &code.parameters[index.min(code.parameters.len() - 1)];
            let Some(declared) = &parameter.data_type else { continue };
            let declared = self.parameter_type(function, declared)?;
            let expected = match declared.kind() {
                Kind::Array(element, _) if parameter.captures_rest => element,
                _ => &declared,
            };
            check_argument(&callee, &function.place.source, parameter, expected, value)?;
        }
        let declared = code.return_type.as_ref();
        declared.map(|it| Ok(self.parameter_type(function, it)?.into_owned())).transpose()
    }

    fn call_code(
        &mut self,
        frame: Frame<'e>,
        callee: &dyn Display,
        arguments: &mut [Value],
    ) -> Flow {
        let code = frame.code;
        self.in_frame(frame, |this| {
            this.bind_arguments(code, callee, arguments)?;
            let result = this.eval(&code.body).or_else(|unwind| {
                if let (true, Some(first)) = (unwind.is(Jump::Break), arguments.first_mut()) {
                    *first = this.first_argument(code);
                }
                unwind.catch(Jump::Next)
            })?;
            if let Some(declared) = &code.return_type {
                let expected = this.declared_type(declared)?;
                expected.check(&result, format_args!("the result of {callee}")).map_err(
                    |mut error| {
                        let subject = format!(
                            "value returned from {} has wrong type,",
                            callee.to_string().trim_matches('\'')
                        );
                        error.original.during = Some("a Function Call");
                        error
                            .in_puppet(
                                Raised::Assertion,
                                wording::mismatch(&subject, &expected, &Type::detailed(&result)),
                            )
                            .label(
                                this.frames.site_of(declared.span).place(),
                                "the type is declared here",
                            )
                    },
                )?;
            }
            Ok(result)
        })
    }

    /// Takes back the first argument of the code that runs.
    fn first_argument(&mut self, code: &Code) -> Value {
        let Some(first) = code.parameters.first() else { return Value::Undef };
        let bound = self.scopes.local(0).take().unwrap_or_default();
        match first.captures_rest {
            true => bound.as_array().and_then(<[_]>::first).cloned().unwrap_or_default(),
            false => bound,
        }
    }

    /// Does `work` in a new frame, whose slots are all unset.
    #[inline]
    pub(super) fn in_frame<T>(
        &mut self,
        frame: Frame<'e>,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let outer = self.scopes.enter_frame(frame.code, frame.scope, frame.hides_layers);
        let source = mem::replace(&mut self.frames.source, frame.source);
        let result = self.nested(work);
        self.frames.source = source;
        if self.kept.is_some() {
            self.keep_frame(frame);
        }
        self.scopes.leave_frame(outer);
        result
    }

    fn bind_arguments(
        &mut self,
        code: &'e Code,
        callee: &dyn Display,
        arguments: &mut [Value],
    ) -> Flow<()> {
        check_count(code, callee, arguments.len())?;
        let mut seen_optional = false;
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let is_required = parameter.default.is_none() && !parameter.captures_rest;
            if is_required && seen_optional {
                let error = error!(
                    BadParameter,
                    "'${}' is required, but follows an optional parameter", parameter.name
                );
                return Err(error.at(self.frames.site_of(parameter.span).place()).into());
            }
            if parameter.is_reserved {
                bail!(
                    ReservedVariable,
                    "'${}' is reserved and cannot be a parameter",
                    parameter.name
                );
            }
            seen_optional |= !is_required;
            let is_given = !parameter.captures_rest && slot < arguments.len();
            let given = arguments.get_mut(slot..).unwrap_or_default();
            let value = match (given, &parameter.default) {
                ([first, ..], _) if !parameter.captures_rest => mem::take(first),
                ([] | [Value::Undef], Some(default)) => {
                    match self.guarded(|this| this.eval(default))? {
                        single if parameter.captures_rest && single.as_array().is_none() => {
                            Value::from(vec![single])
                        }
                        value => value,
                    }
                }
                (rest, _) => Value::from(rest.iter_mut().map(mem::take).collect::<Vec<_>>()),
            };
            if let Some(declared) = &parameter.data_type {
                let mut expected = self.declared_type(declared)?;
                if parameter.captures_rest && !matches!(expected.kind(), Kind::Array(..)) {
                    expected = Cow::Owned(Type::array_of(expected.into_owned(), None));
                }
                if let Err(error) =
                    check_argument(callee, self.frames.source, parameter, &expected, &value)
                {
                    if is_given {
                        self.give_back(arguments, slot, value);
                    }
                    return Err(error.into());
                }
            }
            *self.scopes.local(slot) = Some(value);
        }
        Ok(())
    }

    /// Puts the arguments up to `slot` back, so that the caller can say what is wrong with them.
    #[cold]
    fn give_back(&mut self, arguments: &mut [Value], slot: usize, value: Value) {
        arguments[slot] = value;
        for (earlier, argument) in arguments[..slot].iter_mut().enumerate() {
            *argument = self.scopes.local(earlier).take().unwrap_or_default();
        }
    }

    /// Checks an argument of a class, defined type or template, which may be `Deferred`.
    #[inline]
    pub(super) fn check_named_argument(
        &mut self,
        callee: &dyn Display,
        source: &Arc<Source>,
        parameter: &Parameter,
        expected: Option<&Type>,
        value: Option<&Value>,
    ) -> Flow<()> {
        match (value, expected) {
            (None, _) => Err(error!(
                MissingParameter,
                "{callee} needs a value for its parameter '{}'", parameter.name
            )
            .label(CodeSpan { source, span: parameter.span }.place(), "it has no default")
            .into()),
            (Some(value), Some(expected)) if expected.takes_named_argument(value) => Ok(()),
            (Some(value), Some(expected)) if !self.may_resolve_to(value, expected)? => {
                Ok(check_argument(callee, source, parameter, expected, value)?)
            }
            _ => Ok(()),
        }
    }

    /// The `Callable` type of a lambda.
    pub(super) fn closure_type(&mut self, block: Block) -> Flow<Type> {
        let size = Bounds {
            min: block.min.into(),
            max: if block.max == Block::ANY { i128::MAX } else { block.max.into() },
        };
        let callable = |types, returns| {
            Type::from(Kind::Callable {
                parameters: Some(Kind::Tuple(types, Some(size)).into()),
                block: None,
                returns,
            })
        };
        let Closure::Lambda { code, source, scope } = self.closure(block)? else {
            return Ok(callable(vec![Type::ANY], None));
        };
        self.in_frame(Frame { code, source, scope, hides_layers: false }, |this| {
            let mut declared = |expr: Option<_>| {
                expr.map(|expr| Flow::Ok(this.declared_type(expr)?.into_owned())).transpose()
            };
            let types = code
                .parameters
                .iter()
                .map(|p| Ok(declared(p.data_type.as_ref())?.unwrap_or(Type::ANY)));
            let types = types.collect::<Flow<_>>()?;
            Ok(callable(types, declared(code.return_type.as_ref())?))
        })
    }
}

#[inline]
fn check_argument(
    callee: &dyn Display,
    source: &Arc<Source>,
    parameter: &Parameter,
    expected: &Type,
    value: &Value,
) -> bunraku_model::Result<()> {
    let declaration = || CodeSpan { source, span: parameter.span }.place();
    let checked = expected.check(value, format_args!("parameter '{}' of {callee}", parameter.name));
    checked.map_err(|error| error.label(declaration(), "the parameter is declared here"))
}
