//! The declaration of a built-in function, and dispatch on it.

use std::fmt;

use bunraku_model::{Dialect, Semantics, Type, Value, bail, warning};

use crate::kind::Kind;
use crate::{Block, Context, Flow, legacy, mismatch};

/// A run of dialects, from the oldest to the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialects {
    pub first: Dialect,
    pub last: Dialect,
}

impl Dialects {
    /// Dialect 0.16 has no functions.
    pub const ALL: Dialects = Dialects { first: Dialect::V3_2, last: Dialect::NEWEST };

    pub fn contains(self, dialect: Dialect) -> bool {
        (self.first as u8..=self.last as u8).contains(&(dialect as u8))
    }
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    One,
    Optional,
    Many,
    OneOrMore,
}

/// A parameter of a [`Signature`].
#[derive(Debug)]
pub(crate) struct Parameter {
    pub kind: Kind,
    pub name: &'static str,
    pub count: Count,
}

pub(crate) const fn one(kind: Kind, name: &'static str) -> Parameter {
    Parameter { kind, name, count: Count::One }
}

pub(crate) const fn optional(kind: Kind, name: &'static str) -> Parameter {
    Parameter { kind, name, count: Count::Optional }
}

pub(crate) const fn many(kind: Kind, name: &'static str) -> Parameter {
    Parameter { kind, name, count: Count::Many }
}

pub(crate) const fn one_or_more(kind: Kind, name: &'static str) -> Parameter {
    Parameter { kind, name, count: Count::OneOrMore }
}

/// The lambda that a [`Signature`] takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lambda {
    pub required: bool,
    /// The lists of parameters that it may have. If there is none, any list will do.
    pub forms: &'static [&'static [&'static str]],
}

/// The code of a [`Signature`].
pub(crate) type Body = fn(&mut Call<'_>) -> Flow;

/// One way to call a function, and the code that then runs.
#[derive(Debug)]
pub(crate) struct Signature {
    pub parameters: &'static [Parameter],
    pub lambda: Option<Lambda>,
    pub dialects: Dialects,
    /// The least and the greatest number of arguments.
    pub arity: (usize, usize),
    body: Body,
}

/// A signature without a lambda, in all the dialects of its function.
pub(crate) const fn takes(parameters: &'static [Parameter], body: Body) -> Signature {
    let (mut least, mut most, mut index) = (0, parameters.len(), 0);
    while index < parameters.len() {
        let count = parameters[index].count;
        if matches!(count, Count::One | Count::OneOrMore) {
            least += 1;
        }
        if matches!(count, Count::Many | Count::OneOrMore) {
            most = usize::MAX;
        }
        index += 1;
    }
    Signature { parameters, lambda: None, dialects: Dialects::ALL, arity: (least, most), body }
}

impl Signature {
    pub const fn lambda(mut self, forms: &'static [&'static [&'static str]]) -> Signature {
        self.lambda = Some(Lambda { required: true, forms });
        self
    }

    pub const fn optional_lambda(mut self, forms: &'static [&'static [&'static str]]) -> Signature {
        self.lambda = Some(Lambda { required: false, forms });
        self
    }

    pub const fn since(mut self, dialect: Dialect) -> Signature {
        self.dialects.first = dialect;
        self
    }

    pub const fn until(mut self, dialect: Dialect) -> Signature {
        self.dialects.last = dialect;
        self
    }

    pub fn takes_count(&self, count: usize) -> bool {
        self.arity.0 <= count && count <= self.arity.1
    }

    pub fn takes_block(&self, block: Option<Block>) -> bool {
        match (self.lambda, block) {
            (None, block) => block.is_none(),
            (Some(lambda), None) => !lambda.required,
            (Some(Lambda { forms, .. }), Some(block)) => {
                forms.is_empty() || forms.iter().any(|form| block.takes(form.len()))
            }
        }
    }

    /// The parameter that receives the argument at `index`, which the arity must allow.
    pub fn parameter(&self, index: usize) -> &Parameter {
        &self.parameters[index.min(self.parameters.len() - 1)]
    }

    /// The index of the first argument of the wrong type.
    pub fn first_misfit(&self, arguments: &[Value]) -> Option<usize> {
        (0..arguments.len()).find(|&index| !(self.parameter(index).kind.test)(&arguments[index]))
    }
}

/// Writes the parameters and the lambda as a definition in Puppet would.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters =
            self.parameters.iter().map(|Parameter { kind, name, count }| match count {
                Count::One => format!("{} ${name}", kind.name),
                Count::Optional => format!("{} ${name}?", kind.name),
                Count::Many => format!("{} *${name}", kind.name),
                Count::OneOrMore => format!("{} +${name}", kind.name),
            });
        write!(f, "({})", parameters.collect::<Vec<_>>().join(", "))?;
        self.lambda.map_or(Ok(()), |lambda| write!(f, " {lambda}"))
    }
}

impl fmt::Display for Lambda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.required { "" } else { "?" };
        if self.forms.is_empty() {
            return write!(f, "|...|{mark}");
        }
        let forms = self.forms.iter().map(|form| {
            let names: Vec<_> = form.iter().map(|name| format!("${name}")).collect();
            format!("|{}|{mark}", names.join(", "))
        });
        f.write_str(&forms.collect::<Vec<_>>().join(" or "))
    }
}

/// A built-in function.
#[derive(Debug)]
pub struct Builtin {
    name: &'static str,
    summary: &'static str,
    pub(crate) signatures: &'static [Signature],
    pub(crate) dialects: Dialects,
    statement: bool,
    legacy: bool,
    result: Option<&'static str>,
}

/// A function of all dialects. A call runs the first signature that fits.
pub(crate) const fn function(
    name: &'static str,
    summary: &'static str,
    signatures: &'static [Signature],
) -> Builtin {
    Builtin {
        name,
        summary,
        signatures,
        dialects: Dialects::ALL,
        statement: false,
        legacy: false,
        result: None,
    }
}

impl Builtin {
    pub(crate) const fn since(mut self, dialect: Dialect) -> Builtin {
        self.dialects.first = dialect;
        self
    }

    pub(crate) const fn until(mut self, dialect: Dialect) -> Builtin {
        self.dialects.last = dialect;
        self
    }

    pub(crate) const fn statement(mut self) -> Builtin {
        self.statement = true;
        self
    }

    /// Marks a function that Puppet still defines with its 3.x API. It ignores a lambda, and its
    /// arguments go through [`legacy::legacy_argument`].
    pub(crate) const fn legacy(mut self) -> Builtin {
        self.legacy = true;
        self
    }

    /// Gives the type that Puppet declares for the result.
    pub(crate) const fn gives(mut self, result: &'static str) -> Builtin {
        self.result = Some(result);
        self
    }

    /// The declared type of the result, if there is one. It fails if no signature takes the
    /// arguments, which a function of the 3.x API does not check before it runs.
    pub fn result_type(&self, cx: &mut dyn Context, args: &[Value]) -> Flow<Option<Type>> {
        if !self.legacy && self.fitting(cx.dialect(), args, None).is_none() {
            return Err(mismatch::explain(self, cx, args, None).into());
        }
        self.result.map(|result| cx.parse_type(result)).transpose()
    }

    #[inline]
    fn fitting(
        &self,
        dialect: Dialect,
        args: &[Value],
        block: Option<Block>,
    ) -> Option<&Signature> {
        self.signatures_in(dialect).find(|signature| {
            signature.takes_count(args.len())
                && signature.takes_block(block)
                && signature.first_misfit(args).is_none()
        })
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the function does, in a line of Markdown.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The ways to call the function in a dialect, such as `join(Array $array, String $glue?)`.
    pub fn usages(&self, dialect: Dialect) -> impl Iterator<Item = String> {
        self.signatures_in(dialect).map(|signature| format!("{}{signature}", self.name))
    }

    /// Whether dialect 3.2 allows the function only as a statement. It allows the others only as
    /// values.
    pub fn is_statement(&self) -> bool {
        self.statement
    }

    /// Whether Puppet still defines the function with its 3.x API.
    pub fn is_legacy(&self) -> bool {
        self.legacy
    }

    /// Whether Puppet had the function before it took over those of the standard library module.
    pub fn predates_modules(&self) -> bool {
        self.dialects.contains(crate::library::BEFORE_MODULE_FUNCTIONS)
    }

    pub(crate) fn signatures_in(&self, dialect: Dialect) -> impl Iterator<Item = &Signature> {
        self.signatures.iter().filter(move |signature| signature.dialects.contains(dialect))
    }

    /// Checks the arguments and runs the function, which may take the values out of `args`.
    pub fn call(&self, cx: &mut dyn Context, args: &mut [Value], block: Option<Block>) -> Flow {
        let dialect = cx.dialect();
        if self.legacy || Semantics::of(dialect).only_legacy_functions {
            args.iter_mut().try_for_each(legacy::legacy_argument)?;
        }
        let block = block.filter(|_| !self.legacy);
        match self.fitting(dialect, args, block) {
            Some(signature) => (signature.body)(&mut Call { cx, args, block, name: self.name }),
            None => Err(mismatch::explain(self, cx, args, block).into()),
        }
    }
}

/// A call whose arguments fit a [`Signature`].
pub(crate) struct Call<'a> {
    pub cx: &'a mut dyn Context,
    pub args: &'a mut [Value],
    pub block: Option<Block>,
    pub name: &'static str,
}

impl Call<'_> {
    /// Takes an argument by value. One that was left out is `undef`.
    pub fn take(&mut self, index: usize) -> Value {
        self.args.get_mut(index).map(std::mem::take).unwrap_or_default()
    }

    /// Whether the lambda can be called with `count` arguments.
    pub fn block_takes(&self, count: usize) -> bool {
        self.block.is_some_and(|block| block.takes(count))
    }

    /// Runs the lambda. Without one, the result is the first argument.
    pub fn run(&mut self, arguments: &mut [Value]) -> Flow {
        match self.block {
            Some(block) => self.cx.call_block(block, arguments),
            None => Ok(arguments.first_mut().map(std::mem::take).unwrap_or_default()),
        }
    }

    /// Refuses a lambda whose parameter types are narrower than those of the `Callable` spelled.
    pub fn check_block(&mut self, callable: &str) -> Flow<()> {
        let Some(block) = self.block.filter(|block| block.typed) else { return Ok(()) };
        let actual = self.cx.block_type(block)?;
        if !self.cx.parse_type(callable)?.is_assignable_from(&actual) {
            bail!(
                TypeMismatch,
                "the lambda of {}() must be a {callable}, not a {actual}",
                self.name
            );
        }
        Ok(())
    }

    /// Reports, once a compile for each function, that this use of it is deprecated.
    pub fn deprecated(&mut self, usage: &str, advice: &str) {
        let warned = &mut self.cx.state().warned;
        if !warned.contains(&self.name) {
            warned.push(self.name);
            let name = self.name;
            self.cx.log(warning!(Deprecated, "{name}(){usage} is deprecated").hint(advice));
        }
    }
}
