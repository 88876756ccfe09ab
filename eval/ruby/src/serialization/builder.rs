//! Ruby values from the parts of a document.

use bunraku_formats::{Builder, ErrorKind, Refusal, Scalar};

use super::{constant, flag};
use crate::prelude::*;

pub(super) struct Values<'v, 'a> {
    vm: &'v mut Vm<'a>,
    symbolize_names: bool,
    freeze: bool,
    /// The classes that may be loaded besides the plain ones, or `None` for all.
    pub permitted_classes: Option<Vec<String>>,
    /// The symbols that may be loaded, unless it is empty.
    pub permitted_symbols: Vec<String>,
    /// What went wrong in Ruby, which the reader has no way to pass on.
    failure: Option<Error>,
}

impl<'v, 'a> Values<'v, 'a> {
    pub fn new(vm: &'v mut Vm<'a>, options: &Value) -> Self {
        let (symbolize_names, freeze) = (flag(options, "symbolize_names"), flag(options, "freeze"));
        let (permitted_classes, permitted_symbols, failure) = Default::default();
        Values { vm, symbolize_names, freeze, permitted_classes, permitted_symbols, failure }
    }

    /// The outcome of a read. `describe` makes the exception for a fault in the text.
    pub fn finish<T>(
        self,
        read: std::result::Result<T, Box<bunraku_formats::Error>>,
        describe: impl FnOnce(&mut Vm<'_>, &bunraku_formats::Error) -> Error,
    ) -> Result<T> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        read.map_err(|fault| match fault.kind {
            ErrorKind::Unsupported => {
                self.vm.unsupported(format!("a text in which {}", fault.message))
            }
            _ => describe(self.vm, &fault),
        })
    }

    fn permit(&self, class: &str) -> std::result::Result<(), Refusal> {
        match &self.permitted_classes {
            Some(names) if names.iter().all(|name| name != class) => Err(Refusal(class.into())),
            _ => Ok(()),
        }
    }

    fn keep(&mut self, made: Result) -> Value {
        match made {
            Ok(value) if self.freeze => value.frozen(),
            Ok(value) => value,
            Err(error) => {
                self.failure.get_or_insert(error);
                Value::Nil
            }
        }
    }
}

fn time(vm: &mut Vm<'_>, instant: jiff::Timestamp, offset: Option<i32>) -> Result {
    let parts =
        [instant.as_second().into(), instant.subsec_nanosecond().into(), Value::symbol("nsec")];
    let time = vm.call(&TIME.value(), name!("at"), &parts)?;
    match offset {
        Some(offset) => vm.call(&time, name!("localtime"), &[offset.into()]),
        None => vm.call(&time, name!("utc"), &[]),
    }
}

/// The regular expression that is written as `/source/flags`.
fn regexp(vm: &mut Vm<'_>, literal: &str) -> Result {
    let bit = |flag| "ixm".find(flag).map(|position| 1_i64 << position);
    let parts = literal.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    let options = |flags: &str| flags.chars().try_fold(0, |all, flag| Some(all | bit(flag)?));
    match parts.and_then(|(source, flags)| Some([source.into(), Value::Int(options(flags)?)])) {
        Some(arguments) => vm.call(&REGEXP.value(), name!("new"), &arguments),
        None => Err(vm.unsupported(format!("loading `{literal}` from YAML as a `Regexp`"))),
    }
}

impl Builder for Values<'_, '_> {
    type Value = Value;

    fn scalar(&mut self, scalar: Scalar<'_>) -> std::result::Result<Value, Refusal> {
        let made = match scalar {
            Scalar::Null => Ok(Value::Nil),
            Scalar::Boolean(truth) => Ok(truth.into()),
            Scalar::Integer(number) => Ok(number.into()),
            Scalar::BigInteger(number) => Ok(number.into()),
            Scalar::Float(number) => Ok(number.into()),
            Scalar::String(text) => Ok(text.into()),
            Scalar::Bytes(bytes) => Ok(Str::copied(bytes, Encoding::Binary).into()),
            Scalar::Symbol(name) => {
                self.permit("Symbol")?;
                let listed = &self.permitted_symbols;
                if !listed.is_empty() && listed.iter().all(|symbol| symbol != name) {
                    return Err(Refusal("Symbol".into()));
                }
                Ok(Value::symbol(name))
            }
            Scalar::Date(date) => {
                self.permit("Date")?;
                let parts = [date.year(), date.month().into(), date.day().into()];
                let parts = parts.map(|part| Value::Int(part.into()));
                constant(self.vm, "Date")
                    .and_then(|class| self.vm.call(&class, name!("new"), &parts))
            }
            Scalar::Time(instant, offset) => {
                self.permit("Time")?;
                time(self.vm, instant, offset)
            }
        };
        Ok(self.keep(made))
    }

    fn key(&mut self, scalar: Scalar<'_>) -> std::result::Result<Value, Refusal> {
        match scalar {
            Scalar::String(name) if self.symbolize_names => Ok(Value::symbol(name)),
            // A hash would copy a string that is not frozen.
            Scalar::String(name) => Ok(Value::from(name).frozen()),
            other => self.scalar(other),
        }
    }

    fn array(&mut self, items: Vec<Value>) -> Value {
        let counted = self.vm.steps(items.len());
        self.keep(counted.map(|()| items.into()))
    }

    fn hash(&mut self, entries: Vec<(Value, Value)>) -> Value {
        let hash = self.vm.steps(entries.len()).and_then(|()| Hash::from_pairs(self.vm, entries));
        self.keep(hash.map(Value::from))
    }

    fn entries(&mut self, value: &Value) -> Option<Vec<(Value, Value)>> {
        if let Value::Hash(hash) = value { Some(hash.iter().collect()) } else { None }
    }

    fn object(&mut self, class: &str, content: Value) -> std::result::Result<Value, Refusal> {
        self.permit(class)?;
        if let ("Regexp", Value::Str(literal)) = (class, &content) {
            let made = regexp(self.vm, &literal.to_string());
            return Ok(self.keep(made));
        }
        let unsupported = self.vm.unsupported(format!("loading a `{class}` from YAML"));
        Ok(self.keep(Err(unsupported)))
    }
}
