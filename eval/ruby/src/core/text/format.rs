//! `format` and `String#%`.

use bunraku_primitives::sprintf::{self, Arguments, FormatError, Operand};

use super::encoding;
use crate::core::numeric::{Number, conversion};
use crate::prelude::*;

methods! {
    pub(super) static FUNCTIONS for Value;
    "format" | "sprintf" (0..) => |vm, _, args| {
        let template = args.first().ok_or_else(|| vm.argument_error("too few arguments"))?;
        let template = vm.to_str(template)?;
        format(vm, &template, &args[1..])
    },
}

methods! {
    pub(super) static METHODS for Str;
    "%" (1) => |vm, this, args| match vm.try_ary(&args[0])? {
        Some(values) => format(vm, this, &values.to_vec()),
        None => format(vm, this, &args),
    },
}

fn format(vm: &mut Vm<'_>, template: &Str, values: &[Value]) -> Result {
    encoding::need_ascii_superset(vm, template)?;
    let template = template.copy();
    let mut operands = Operands { vm, values, widest: template.clone() };
    let formatted = sprintf::format_bytes(&template.bytes(), &mut operands);
    let encoding = operands.widest.encoding();
    formatted.map(|bytes| Str::new(bytes, encoding).into()).map_err(|failure| match failure {
        Failure::Ruby(error) => error,
        Failure::Format(FormatError::Argument(message)) => vm.argument_error(message),
        Failure::Format(FormatError::Type(message)) => vm.type_error(message),
        Failure::Format(FormatError::Key(message)) => vm.error(&KEY_ERROR, message),
        Failure::Format(FormatError::FloatDomain(message)) => {
            vm.error(&FLOAT_DOMAIN_ERROR, message)
        }
        Failure::Format(limit @ FormatError::Limit) => vm.limit(limit.to_string()),
    })
}

struct Operands<'a, 'vm> {
    vm: &'a mut Vm<'vm>,
    values: &'a [Value],
    /// The piece so far whose encoding the result gets.
    widest: Str,
}

enum Failure {
    Ruby(Error),
    Format(FormatError),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Ruby(error)
    }
}

impl From<FormatError> for Failure {
    fn from(error: FormatError) -> Failure {
        Failure::Format(error)
    }
}

type Outcome<T> = std::result::Result<T, Failure>;

impl Arguments for Operands<'_, '_> {
    type Value = Value;
    type Error = Failure;

    fn follows_ruby_4(&self) -> bool {
        self.vm.has(Change::NewerFormat)
    }

    fn positional(&mut self, index: usize) -> Option<Value> {
        self.values.get(index).cloned()
    }

    fn is_one_hash(&mut self) -> bool {
        matches!(self.values, [Value::Hash(_)])
    }

    fn named(&mut self, name: &str) -> Outcome<Option<Value>> {
        let [Value::Hash(hash)] = self.values else { return Ok(None) };
        Ok(match hash.get_symbol(name) {
            None => Some(hash.index(self.vm, &Value::symbol(name))?).filter(|v| !v.is_nil()),
            found => found,
        })
    }

    fn write(&mut self, value: &Value, inspect: bool, out: &mut Vec<u8>) -> Outcome<()> {
        let text = if inspect { self.vm.inspect(value)? } else { self.vm.to_s(value)? };
        out.extend_from_slice(&text.bytes());
        if encoding::joined(self.vm, &self.widest, &text)? == text.encoding() && !text.is_ascii() {
            self.widest = text;
        }
        Ok(())
    }

    fn operand<'v>(&mut self, value: &'v Value, float: bool) -> Outcome<Operand<'v>> {
        let converted = match value {
            Value::Str(text) => return Ok(Operand::Text(text.bytes().to_vec().into())),
            Value::Nil => return Ok(Operand::Other("nil".into())),
            _ if Number::of(value).is_some() => value.clone(),
            Value::Object(_) if let Some(text) = self.vm.try_str(value)? => {
                return Ok(Operand::Text(text.bytes().to_vec().into()));
            }
            _ if float => conversion::to_float(self.vm, value)?,
            _ => conversion::to_integer(self.vm, value, None)?,
        };
        Ok(Number::of(&converted).map_or(Operand::Other("nil".into()), Number::into_operand))
    }
}
