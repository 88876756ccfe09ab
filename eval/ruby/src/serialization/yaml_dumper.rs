//! Writing Ruby values as YAML.

use bunraku_formats::yaml::{Mark, WriteOptions, Writer};
use bunraku_primitives::float;
use rustc_hash::FxHashMap;

use super::{flag, option};
use crate::prelude::*;

/// The text of one document for each of `values`.
pub(super) fn dump(vm: &mut Vm<'_>, values: &[Value], options: &Value) -> Result {
    let mut number = |name| -> Result<Option<i32>> {
        let given = option(options, name).map(|value| vm.to_int(&value)).transpose()?;
        Ok(given.map(|number| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
    };
    let (indentation, line_width) = (number("indentation")?.unwrap_or(2), number("line_width")?);
    if let Some(width @ ..-1) = line_width {
        let message =
            format!("Invalid line_width {width}, must be non-negative or -1 for unlimited.");
        return Err(vm.argument_error(message));
    }
    let header = flag(options, "header") || flag(options, "version");
    let stringifies_names = vm.has(Change::NewerYamlOptions) && flag(options, "stringify_names");
    let quotes_capitals = vm.has(Change::QuotedCapitalBooleans);
    let options = WriteOptions {
        indentation,
        line_width,
        canonical: flag(options, "canonical"),
        header,
        quotes_capitals,
        plain_letters: !vm.has(Change::NewerEscapes),
    };
    let mut dumper = Dumper {
        writer: Writer::new(options),
        written: FxHashMap::default(),
        bytes: 0,
        stringifies_names,
    };
    for value in values {
        dumper.writer.start_document();
        dumper.value(vm, value)?;
        dumper.writer.end();
    }
    dumper.writer.finish().map(Value::from).map_err(|problem| vm.runtime_error(problem))
}

struct Dumper {
    writer: Writer,
    /// The objects so far by address, each kept alive so that no other gets its address.
    written: FxHashMap<usize, (Mark, Value)>,
    bytes: usize,
    stringifies_names: bool,
}

impl Dumper {
    fn value(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        vm.step()?;
        crate::heap::visits::mark_identity();
        if let Some((mark, _)) = value.address().and_then(|address| self.written.get(&address)) {
            vm.heap.rely_on_identity(value);
            self.writer.alias(*mark);
            return Ok(());
        }
        let text = match value {
            Value::Nil => {
                self.writer.null();
                return Ok(());
            }
            Value::Symbol(name) if name.is_empty() => {
                self.writer.plain("", Some("!ruby/symbol"));
                return Ok(());
            }
            Value::Class(class) => {
                let tag = if vm.heap().is_module(*class) { "!ruby/module" } else { "!ruby/class" };
                self.writer.quoted(&vm.to_s(value)?.text(), tag);
                return Ok(());
            }
            Value::Str(string) => return self.string(vm, string),
            Value::Symbol(name) => format!(":{name}"),
            Value::Float(number) if number.get().is_nan() => ".nan".into(),
            Value::Float(number) if number.get().is_infinite() => {
                if number.get() > 0.0 { ".inf" } else { "-.inf" }.into()
            }
            Value::Float(number) => float::to_s(number.get()).to_string(),
            Value::True | Value::False | Value::Int(_) | Value::BigInt(_) => {
                vm.to_s(value)?.to_string()
            }
            _ => return vm.nested(|vm| self.compound(vm, value)),
        };
        self.writer.plain(&text, None);
        Ok(())
    }

    fn string(&mut self, vm: &mut Vm<'_>, string: &Str) -> Result<()> {
        self.bytes += string.len();
        vm.check_bytes(self.bytes)?;
        match (string.as_str(), string.encoding()) {
            (_, Encoding::Binary) if !string.bytes().is_ascii() => {
                self.writer.binary(&string.bytes())
            }
            (Some(text), _) => self.writer.string(&text),
            (None, _) => return Err(vm.argument_error("invalid byte sequence in UTF-8")),
        }
        Ok(())
    }

    fn remember(&mut self, value: &Value, mark: Mark) {
        self.written.extend(value.address().map(|address| (address, (mark, value.clone()))));
    }

    fn mapping(
        &mut self,
        vm: &mut Vm<'_>,
        value: &Value,
        tag: Option<&str>,
        entries: impl IntoIterator<Item = (Value, Value)>,
    ) -> Result<()> {
        let mark = self.writer.start_mapping(tag);
        self.remember(value, mark);
        for (key, value) in entries {
            match key {
                Value::Symbol(name) if self.stringifies_names => self.writer.string(&name),
                key => self.value(vm, &key)?,
            }
            self.value(vm, &value)?;
        }
        self.writer.end();
        Ok(())
    }

    fn compound(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        let class = vm.class_of(value);
        let tag = |family: &str| format!("!ruby/{family}:{}", vm.class_name(value));
        match value {
            Value::Hash(entries) => {
                let tag = (!class.is(&HASH)).then(|| tag("hash"));
                self.mapping(vm, value, tag.as_deref(), entries.iter())
            }
            Value::Array(items) => {
                let mark = self
                    .writer
                    .start_sequence((!class.is(&ARRAY)).then(|| tag("array")).as_deref());
                self.remember(value, mark);
                items.iter().try_for_each(|item| self.value(vm, &item))?;
                self.writer.end();
                Ok(())
            }
            Value::Range(range) => {
                let ends = [
                    ("begin", range.start().clone()),
                    ("end", range.end().clone()),
                    ("excl", range.is_exclusive().into()),
                ];
                self.mapping(
                    vm,
                    value,
                    Some("!ruby/range"),
                    ends.map(|(name, end)| (name.into(), end)),
                )
            }
            _ => self.object(vm, value),
        }
    }

    fn object(&mut self, vm: &mut Vm<'_>, value: &Value) -> Result<()> {
        let class = vm.class_name(value);
        let (text, tag) = if vm.is_a(value, &REGEXP) {
            (vm.inspect(value)?.into(), Some("!ruby/regexp"))
        } else if vm.is_a(value, &TIME) {
            let zone = if vm.call(value, name!("utc?"), &[])?.is_truthy() { "Z" } else { "%:z" };
            (
                vm.call(
                    value,
                    name!("strftime"),
                    &[format!("%Y-%m-%d %H:%M:%S.%9N {zone}").into()],
                )?,
                None,
            )
        } else if class == "Date" && vm.has(Change::AliasesOfDates) {
            (vm.to_s(value)?.into(), None)
        } else if class == "Date" {
            self.writer.plain(&vm.to_s(value)?.text(), None);
            return Ok(());
        } else {
            return self.fields(vm, value, &class);
        };
        let mark = self.writer.plain(&vm.to_s(&text)?.text(), tag);
        self.remember(value, mark);
        Ok(())
    }

    /// Writes a struct or a plain object as a tagged mapping.
    fn fields(&mut self, vm: &mut Vm<'_>, value: &Value, class: &str) -> Result<()> {
        let mut entries = Vec::new();
        let structure = super::constant(vm, "Struct")?;
        let is_struct = matches!(structure, Value::Class(structure) if vm.is_a(value, structure));
        let has_hidden_state =
            !matches!(value, Value::Object(object) if object.0.payload.get().is_none());
        if is_struct {
            let members = vm.call(value, name!("to_h"), &[])?;
            for (member, value) in vm.to_hash(&members)?.iter() {
                entries.push((vm.to_s(&member)?.to_string(), value));
            }
        } else if has_hidden_state
            || vm.is_a(value, &EXCEPTION)
            || vm.is_a(value, &crate::core::objects::DATA)
            || vm.responds_to(value, name!("encode_with"))?
        {
            return Err(vm.unsupported(format!("writing a `{class}` as YAML")));
        }
        for name in vm.instance_variable_names(value) {
            let content = vm.instance_variable(value, name)?.unwrap_or_default();
            entries.push((name.trim_start_matches('@').to_owned(), content));
        }
        let family = if is_struct { "!ruby/struct" } else { "!ruby/object" };
        let is_nameless = class == "Object" || class.starts_with('#');
        let mark = self.writer.start_mapping(Some(&if is_nameless {
            family.into()
        } else {
            format!("{family}:{class}")
        }));
        self.remember(value, mark);
        for (name, content) in entries {
            self.writer.plain(&name, None);
            self.value(vm, &content)?;
        }
        self.writer.end();
        Ok(())
    }
}
