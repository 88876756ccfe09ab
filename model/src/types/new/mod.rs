//! `Type(arguments)`, also written `Type.new(arguments)`.

mod collections;
mod numbers;
mod scalars;

use std::sync::OnceLock;

use super::alias::Trail;
use super::kind::{tuple_element, tuple_sizes};
use super::{Bounds, Kind, Resolver, Type};
use crate::semantics::DataTypes;
use crate::value::Timestamp;
use crate::{Diagnostic, Result, Value, bail, error};

/// Gives the present time, for `Timestamp()`.
pub type Clock<'a> = &'a dyn Fn() -> Result<Timestamp>;

/// The arguments of a call that fit a signature, and what else a constructor may need.
#[derive(Clone, Copy)]
struct Call<'a> {
    arguments: &'a [Value],
    resolver: &'a dyn Resolver,
    clock: Clock<'a>,
}

impl<'a> Call<'a> {
    /// The argument at `index`, which is `undef` if it was left out.
    fn get(self, index: usize) -> &'a Value {
        self.arguments.get(index).unwrap_or(&Value::Undef)
    }

    /// The argument at `index`, or the entry `key` if the arguments come in one hash.
    fn named(self, index: usize, key: &str) -> &'a Value {
        match self.arguments {
            [Value::Hash(named)] => named.get(key).unwrap_or(&Value::Undef),
            _ => self.get(index),
        }
    }

    fn text(self, index: usize) -> &'a str {
        self.get(index).as_str().unwrap_or_default()
    }
}

/// One way to make a value.
struct Constructor {
    /// What stands in the brackets of the `Tuple` that the arguments must fit.
    parameters: &'static str,
    tuple: OnceLock<Type>,
    make: fn(Call) -> Result<Value>,
}

const fn constructor(parameters: &'static str, make: fn(Call) -> Result<Value>) -> Constructor {
    Constructor { parameters, tuple: OnceLock::new(), make }
}

impl Constructor {
    fn tuple(&self) -> &Type {
        self.tuple.get_or_init(|| match self.parameters {
            "" => Kind::Tuple(Vec::new(), Some(Bounds::exactly(0))).into(),
            parameters => Type::of_literal(&format!("Tuple[{parameters}]")),
        })
    }
}

impl Type {
    /// Evaluates `self.new(arguments)`. The resolver serves `Type('Name')`.
    pub fn construct(
        &self,
        arguments: &[Value],
        resolver: &dyn Resolver,
        clock: Clock,
    ) -> Result<Value> {
        let call = Call { arguments, resolver, clock };
        let semantics = crate::Semantics::of(resolver.dialect());
        let made = match (self.kind(), arguments) {
            (Kind::Init(Some(target), further), [source]) => {
                return target.construct_from(source, further, call);
            }
            (_, [only])
                if !matches!(self.kind(), Kind::Init(..)) && self.try_is_instance(only)? =>
            {
                return Ok(only.clone());
            }
            (Kind::String(_), [value, formats @ ..])
                if formats.len() < 2 && semantics.early_formats =>
            {
                value.format_early(formats.first().unwrap_or(&Value::Default))?
            }
            _ if semantics.data_types == DataTypes::Basic => {
                self.check_early_conversion(arguments).and_then(|()| self.convert(call))?
            }
            // By far the most common calls, which need no signature read.
            (Kind::Sensitive(_), [secret]) => {
                secret.check_nesting().map(|()| secret.clone().into_sensitive())?
            }
            (Kind::String(_), [value]) => value.format(&Value::Default)?,
            _ => self.convert(call)?,
        };
        self.check(&made, format_args!("the result of {}.new", self.name()))?;
        Ok(made)
    }

    /// Refuses what dialect 4.5 cannot make, or makes by rules of its own.
    fn check_early_conversion(&self, arguments: &[Value]) -> Result<()> {
        let is_alike = match (self.constructed().kind(), arguments) {
            (Kind::Regexp(_) | Kind::Type(_), _) => {
                bail!(BadArgument, "dialect 4.5 cannot make a new {}", self.name())
            }
            (Kind::SemVer(_) | Kind::SemVerRange | Kind::Object(_), _) => false,
            (Kind::Integer(_) | Kind::Float(..) | Kind::Numeric, [source]) => {
                source.as_hash().is_none()
                    && !source.as_str().is_some_and(|it| it.contains(['+', ' ']))
            }
            (Kind::Integer(_) | Kind::Float(..) | Kind::Numeric, [source, radix]) => {
                radix.as_int().is_some_and(|it| it <= 10)
                    && source
                        .as_str()
                        .is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
            }
            (Kind::Integer(_), [_, _, _]) => {
                bail!(BadArgument, "dialect 4.5 has no argument `abs`")
            }
            _ => true,
        };
        if !is_alike {
            bail!(Unsupported, "dialect 4.5 makes this {} by rules of its own", self.name());
        }
        Ok(())
    }

    /// The type whose constructors serve this one.
    fn constructed(&self) -> &Type {
        // A recursive alias can lead back to an `Optional`.
        let mut seen = Trail::default();
        let steps = std::iter::successors(Some(self.unaliased()), |ty| match ty.kind() {
            Kind::Optional(inner) | Kind::NotUndef(inner) => inner.as_ref().map(Type::unaliased),
            Kind::Parameterized(base, _) => Some(base),
            _ => None,
        });
        steps.take_while(|ty| seen.enter(ty.kind())).last().unwrap_or(self)
    }

    fn constructors(&self) -> Result<&'static [Constructor]> {
        Ok(match self.kind() {
            Kind::Integer(_) => &numbers::INTEGER,
            Kind::Float(..) => &numbers::FLOAT,
            Kind::Numeric => &numbers::NUMERIC,
            Kind::Boolean(_) => &numbers::BOOLEAN,
            Kind::Array(..) | Kind::Tuple(..) => &collections::ARRAY,
            Kind::Hash(..) | Kind::Struct(_) => &collections::HASH,
            Kind::String(_) | Kind::Literal(_) => &scalars::STRING,
            Kind::Regexp(_) => &scalars::REGEXP,
            Kind::Binary => &scalars::BINARY,
            Kind::Timespan(_) => &scalars::TIMESPAN,
            Kind::Timestamp(_) => &scalars::TIMESTAMP,
            Kind::SemVer(_) => &scalars::SEMVER,
            Kind::SemVerRange => &scalars::SEMVER_RANGE,
            Kind::Uri(_) => &scalars::URI,
            Kind::Sensitive(_) => &scalars::SENSITIVE,
            Kind::Type(_) => &scalars::TYPE,
            Kind::NotUndef(None) | Kind::Unit => &scalars::UNCHANGED,
            Kind::Unresolved(name) => {
                return Err(error!(UnknownResourceType, "there is no type named '{name}'"));
            }
            _ => {
                return Err(error!(
                    BadConversion,
                    "new cannot make a value of the type {}",
                    self.brief()
                ));
            }
        })
    }

    fn convert(&self, call: Call) -> Result<Value> {
        let ty = self.constructed();
        if let Kind::Object(object) = ty.kind() {
            return ty.instantiate(object, call.arguments);
        }
        let constructors = ty.constructors()?;
        for constructor in constructors {
            if constructor.tuple().admits_list(call.arguments)? {
                return (constructor.make)(call);
            }
        }
        Err(no_constructor(ty, constructors, call.arguments))
    }

    /// Evaluates `Init[self, further].new(source)`.
    fn construct_from(&self, source: &Value, further: &[Value], call: Call) -> Result<Value> {
        let single = [std::slice::from_ref(source), further].concat();
        let is_single = |tuple: &Type| {
            counts(tuple) == Bounds::exactly(1) && tuple.admits_list(&single).unwrap_or(false)
        };
        self.sources(further)?;
        let arguments = match source {
            Value::Array(list)
                if further.is_empty()
                    && !self.is_instance(source)
                    && !self.signatures()?.iter().any(is_single) =>
            {
                &list[..]
            }
            _ => &single,
        };
        self.construct(arguments, call.resolver, call.clock)
    }

    /// The tuples of arguments that `new` takes for this type.
    fn signatures(&self) -> Result<Vec<Type>> {
        match self.constructed().kind() {
            _ if matches!(self.kind(), Kind::Optional(_) | Kind::NotUndef(_)) => {
                Err(error!(BadType, "Init cannot take {}", self.brief()))
            }
            Kind::Object(object) => Ok(object.signatures().into()),
            _ => {
                Ok(self.constructed().constructors()?.iter().map(|it| it.tuple().clone()).collect())
            }
        }
    }

    /// Whether `Init[self, further]` also takes an array of several arguments.
    pub(super) fn takes_lists(&self, further: &[Value]) -> bool {
        further.is_empty()
            && self
                .signatures()
                .is_ok_and(|all| all.iter().any(|it| counts(it) != Bounds::exactly(1)))
    }

    /// What `Init[self, further]` takes: this type, and whatever `new` makes it from.
    pub(super) fn sources(&self, further: &[Value]) -> Result<Type> {
        let mut sources = vec![self.clone()];
        for tuple in self.signatures()? {
            let first = tuple.parts().next().cloned();
            let Kind::Tuple(types, _) = tuple.kind() else { continue };
            let fits = |(index, value)| {
                tuple_element(types, index + 1).is_some_and(|ty| ty.is_instance(value))
            };
            if counts(&tuple).contains(1 + further.len() as i128)
                && further.iter().enumerate().all(fits)
            {
                sources.extend(first);
            }
            if further.is_empty() && counts(&tuple) != Bounds::exactly(1) {
                sources.push(tuple);
            }
        }
        match sources.len() {
            1 => Err(error!(
                BadType,
                "{}.new cannot take {:?} after its first argument",
                self.name(),
                Value::from(further.to_vec())
            )),
            _ => Ok(Type::variant(sources)),
        }
    }
}

/// How many arguments a signature takes.
fn counts(tuple: &Type) -> Bounds {
    if let Kind::Tuple(types, size) = tuple.kind() {
        tuple_sizes(types, size)
    } else {
        Bounds::ANY_SIZE
    }
}

#[cold]
fn no_constructor(ty: &Type, constructors: &[Constructor], arguments: &[Value]) -> Diagnostic {
    let name = ty.name();
    let mut by_count = constructors
        .iter()
        .map(Constructor::tuple)
        .filter(|it| counts(it).contains(arguments.len() as i128));
    let takes_first = |tuple: &&Type| {
        tuple.parts().zip(arguments).next().is_some_and(|(ty, first)| ty.is_instance(first))
    };
    match (by_count.clone().find(takes_first), by_count.next()) {
        (Some(tuple), _) => {
            let mut mismatch = tuple.mismatch(&arguments.to_vec().into());
            mismatch.path.iter_mut().take(1).for_each(|step| *step = super::Step::Argument);
            mismatch.to_diagnostic(format_args!("{name}.new"))
        }
        (None, Some(_)) => {
            error!(BadConversion, "cannot convert {} to {name}", arguments[0].describe())
        }
        (None, None) => {
            error!(BadArgument, "{name}.new cannot take {} arguments", arguments.len())
        }
    }
}
