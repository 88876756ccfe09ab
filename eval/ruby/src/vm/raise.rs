//! Making errors.

use bunraku_primitives::name;

use crate::classes::{ARGUMENT_ERROR, FROZEN_ERROR, RUNTIME_ERROR, TYPE_ERROR};
use crate::{Class, Error, Result, Unwind, Value, Vm};

impl Vm<'_> {
    /// An exception of `class`, raised at the running line: `Err(vm.error(&KEY_ERROR, "…"))`.
    #[cold]
    pub fn error(&self, class: impl Into<Class>, message: impl Into<String>) -> Error {
        self.error_with(class, message, &[])
    }

    /// Like [`Vm::error`], with hidden instance variables such as the `key` and `receiver` of a
    /// `KeyError` or the `result` of a `StopIteration`.
    #[cold]
    pub fn error_with(
        &self,
        class: impl Into<Class>,
        message: impl Into<String>,
        details: &[(&str, Value)],
    ) -> Error {
        let exception = Value::object(class);
        if let Some(header) = exception.header() {
            header.set_variable(self.heap, name!("message"), message.into().into());
            for (name, value) in details {
                header.set_variable(self.heap, (*name).into(), value.clone());
            }
        }
        self.raise(exception)
    }

    /// Raises an exception object at the running line.
    pub fn raise(&self, exception: Value) -> Error {
        self.note_origin(&exception);
        Unwind::Exception(exception).into()
    }

    /// An `ArgumentError`.
    pub fn argument_error(&self, message: impl Into<String>) -> Error {
        self.error(&ARGUMENT_ERROR, message)
    }

    /// A `TypeError`.
    pub fn type_error(&self, message: impl Into<String>) -> Error {
        self.error(&TYPE_ERROR, message)
    }

    /// A `RuntimeError`.
    pub fn runtime_error(&self, message: impl Into<String>) -> Error {
        self.error(&RUNTIME_ERROR, message)
    }

    /// The error for something that the evaluator lacks or will not do, which no `rescue`
    /// catches. `what` is a noun phrase, such as "writing the file /etc/motd".
    #[cold]
    pub fn unsupported(&self, what: impl Into<String>) -> Error {
        self.heap.unsupported(what)
    }

    /// Whether `error` is an exception that `rescue class` would catch.
    pub fn is_error(&self, error: &Error, class: impl Into<Class>) -> bool {
        error.exception().is_some_and(|exception| self.is_a(exception, class))
    }

    /// One line about `error`, with its place.
    pub fn describe_error(&mut self, error: &Error) -> String {
        let (location, text) = match error.unwind() {
            Unwind::Exception(exception) => {
                let text = format!(
                    "{} ({})",
                    self.exception_message(exception),
                    self.class_name(exception)
                );
                (self.exception_locations(exception).first().copied(), text)
            }
            Unwind::Unsupported { what, location } => (*location, format!("unsupported: {what}")),
            Unwind::Limit { message, location } => (*location, format!("limit: {message}")),
            Unwind::Embedder(_) | Unwind::Jump(_) => {
                (None, "the code was left by a jump".to_owned())
            }
        };
        location.map(|location| format!("{location}: ")).unwrap_or_default() + &text
    }

    /// The `FrozenError` for changing `value`.
    #[cold]
    pub fn frozen_error(&mut self, value: &Value) -> Error {
        let shown = self.show(value);
        let message = format!("can't modify frozen {}: {shown}", self.class_name(value));
        self.error_with(&FROZEN_ERROR, message, &[("receiver", value.clone())])
    }

    #[cold]
    pub(crate) fn wrong_receiver(&self, value: &Value) -> Error {
        self.type_error(format!("wrong argument type {}", self.kind_name(value)))
    }

    /// Fails unless `given` arguments are within the bounds. `usize::MAX` is no bound.
    #[inline]
    pub fn check_arity(&self, given: usize, least: usize, most: usize) -> Result<()> {
        if (least..=most).contains(&given) {
            Ok(())
        } else {
            Err(self.arity_error(given, least, most, ""))
        }
    }

    #[cold]
    pub(crate) fn arity_error(&self, given: usize, least: usize, most: usize, note: &str) -> Error {
        let expected = match most {
            usize::MAX => format!("{least}+"),
            _ if least == most => least.to_string(),
            _ => format!("{least}..{most}"),
        };
        self.argument_error(format!(
            "wrong number of arguments (given {given}, expected {expected}{note})"
        ))
    }
}
