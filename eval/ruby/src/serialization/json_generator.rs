//! Writing Ruby values as JSON.

use std::io::Write;

use bunraku_primitives::float;

use super::json::{GENERATOR_ERROR, STATE, max_nesting, too_deep};
use super::{flag, json_float, option};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flavor {
    Json,
    /// Passes bytes that are not UTF-8 through.
    Pson,
}

/// The options and depth of one generation: the content of a `JSON::State`.
#[derive(Clone)]
pub(super) struct Generator {
    flavor: Flavor,
    /// In the order of [`SPACING`].
    spacing: [String; 5],
    /// In the order of [`FLAGS`].
    flags: [bool; 3],
    /// Whether closing brackets are indented even where no line ends before them.
    is_pretty: bool,
    /// Whether values that JSON has no form for are refused.
    is_strict: bool,
    max_nesting: usize,
    depth: usize,
}

const SPACING: [&str; 5] = ["indent", "space", "space_before", "object_nl", "array_nl"];
const FLAGS: [&str; 3] = ["allow_nan", "ascii_only", "escape_slash"];

impl Generator {
    pub fn new(flavor: Flavor) -> Generator {
        Generator {
            flavor,
            spacing: Default::default(),
            flags: [false; 3],
            is_pretty: false,
            is_strict: false,
            max_nesting: 100,
            depth: 0,
        }
    }

    pub fn pretty(flavor: Flavor) -> Generator {
        Generator {
            spacing: ["  ", " ", "", "\n", "\n"].map(String::from),
            is_pretty: true,
            ..Generator::new(flavor)
        }
    }

    pub fn lenient(flavor: Flavor) -> Generator {
        Generator { flags: [true, false, false], max_nesting: usize::MAX, ..Generator::new(flavor) }
    }

    /// Applies a hash of options, or gives way to a state.
    pub fn configure(mut self, vm: &mut Vm<'_>, options: &Value) -> Result<Generator> {
        if let Some(state) = options.payload::<Generator>() {
            return Ok(state.clone());
        }
        for (slot, name) in self.spacing.iter_mut().zip(SPACING) {
            if let Some(text) = option(options, name).filter(Value::is_truthy) {
                *slot = vm.to_text(&text)?;
            }
        }
        for (slot, name) in self.flags.iter_mut().zip(FLAGS) {
            *slot = option(options, name).map_or(*slot, |given| given.is_truthy());
        }
        if vm.has(Change::StricterJson) {
            if flag(options, "as_json") {
                return Err(vm.unsupported("the option `as_json` of JSON's generator"));
            }
            self.flags[2] |= flag(options, "script_safe");
            self.is_strict = flag(options, "strict");
        }
        self.max_nesting = max_nesting(options).unwrap_or(self.max_nesting);
        if let Some(Value::Int(depth @ 0..=0xffff)) = option(options, "depth") {
            self.depth = depth as usize;
        }
        Ok(self)
    }

    pub fn into_state(self) -> Value {
        Value::native(&STATE, self)
    }

    pub fn to_hash(&self, vm: &mut Vm<'_>) -> Result {
        let spacing = SPACING.into_iter().zip(self.spacing.iter().map(|text| Value::from(&**text)));
        let flags = FLAGS.into_iter().zip(self.flags.map(Value::from));
        let limit = if self.max_nesting == usize::MAX { 0 } else { self.max_nesting };
        let numbers = [("max_nesting", limit.into()), ("depth", self.depth.into())];
        let pairs =
            spacing.chain(flags).chain(numbers).map(|(name, value)| (Value::symbol(name), value));
        Ok(Hash::from_pairs(vm, pairs)?.into())
    }

    /// What `JSON.generate` gives.
    pub fn generate(self, vm: &mut Vm<'_>, value: &Value) -> Result {
        self.collect(vm, value, Generator::value)
    }

    /// What the library's own `to_json` gives, even if the class has another.
    pub fn built_in(self, vm: &mut Vm<'_>, value: &Value) -> Result {
        self.collect(vm, value, Generator::plain_value)
    }

    fn collect(
        mut self,
        vm: &mut Vm<'_>,
        value: &Value,
        write: fn(&mut Generator, &mut Vm<'_>, &Value, &mut Vec<u8>) -> Result<()>,
    ) -> Result {
        let mut out = Vec::new();
        write(&mut self, vm, value, &mut out)?;
        let encoding = if self.flavor == Flavor::Pson && !out.is_ascii() {
            Encoding::Binary
        } else {
            Encoding::Utf8
        };
        Ok(Str::new(out, encoding).into())
    }

    fn value(&mut self, vm: &mut Vm<'_>, value: &Value, out: &mut Vec<u8>) -> Result<()> {
        let is_plain = match value {
            Value::Str(_) | Value::Array(_) | Value::Hash(_) => {
                [&STRING, &ARRAY, &HASH].into_iter().any(|class| value.class().is(class))
            }
            Value::Object(_) | Value::Range(_) | Value::Class(_) => false,
            _ => true,
        };
        if is_plain {
            return self.plain_value(vm, value, out);
        }
        if self.is_strict {
            let message = format!("{} not allowed in JSON", vm.class_name(value));
            return Err(vm.error(&GENERATOR_ERROR, message));
        }
        let method = if self.flavor == Flavor::Json { name!("to_json") } else { name!("to_pson") };
        let text = vm.call(value, method, &[self.clone().into_state()])?;
        out.extend_from_slice(&vm.to_str(&text)?.bytes());
        Ok(())
    }

    fn plain_value(&mut self, vm: &mut Vm<'_>, value: &Value, out: &mut Vec<u8>) -> Result<()> {
        vm.step()?;
        vm.check_bytes(out.len())?;
        let [allow_nan, ..] = self.flags;
        match value {
            Value::Nil => out.extend(b"null"),
            Value::True => out.extend(b"true"),
            Value::False => out.extend(b"false"),
            Value::Int(number) => out.extend(itoa::Buffer::new().format(*number).bytes()),
            Value::BigInt(number) => out.extend(number.to_string().bytes()),
            Value::Float(number) if number.get().is_finite() && vm.has(Change::OwnJsonFloats) => {
                out.extend(json_float::text(number.get()).bytes())
            }
            Value::Float(number) if number.get().is_finite() || allow_nan => {
                out.extend(float::to_s(number.get()).bytes())
            }
            Value::Float(number) => {
                return Err(vm.error(
                    &GENERATOR_ERROR,
                    format!("{} not allowed in JSON", float::to_s(number.get())),
                ));
            }
            Value::Array(items) => self.deeper(vm, |this, vm| this.array(vm, items, out))?,
            Value::Hash(entries) => self.deeper(vm, |this, vm| this.hash(vm, entries, out))?,
            other => self.string(vm, other, out)?,
        }
        Ok(())
    }

    fn deeper(
        &mut self,
        vm: &mut Vm<'_>,
        write: impl FnOnce(&mut Self, &mut Vm<'_>) -> Result<()>,
    ) -> Result<()> {
        self.depth += 1;
        if self.depth > self.max_nesting {
            return Err(too_deep(vm, self.depth));
        }
        vm.nested(|vm| write(self, vm))?;
        self.depth -= 1;
        Ok(())
    }

    fn indent(&self, vm: &Vm<'_>, levels: usize, out: &mut Vec<u8>) -> Result<()> {
        vm.check_bytes(self.spacing[0].len() * levels)?;
        (0..levels).for_each(|_| out.extend(self.spacing[0].bytes()));
        Ok(())
    }

    fn array(&mut self, vm: &mut Vm<'_>, items: &Array, out: &mut Vec<u8>) -> Result<()> {
        const NEW_LINE: usize = 4;
        out.push(b'[');
        if items.is_empty() && vm.has(Change::CompactEmptyJson) {
            out.push(b']');
            return Ok(());
        }
        out.extend(self.spacing[NEW_LINE].bytes());
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.push(b',');
                out.extend(self.spacing[NEW_LINE].bytes());
            }
            self.indent(vm, self.depth, out)?;
            self.value(vm, &item, out)?;
        }
        self.close(vm, &self.spacing[NEW_LINE], b']', out)
    }

    fn hash(&mut self, vm: &mut Vm<'_>, entries: &Hash, out: &mut Vec<u8>) -> Result<()> {
        const NEW_LINE: usize = 3;
        out.push(b'{');
        if entries.is_empty() && vm.has(Change::CompactEmptyJson) {
            out.push(b'}');
            return Ok(());
        }
        for (index, (key, value)) in entries.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            let [_, after_colon, before_colon, new_line, _] = &self.spacing;
            out.extend(new_line.bytes());
            self.indent(vm, self.depth, out)?;
            self.string(vm, &key, out)?;
            out.extend([before_colon, ":", after_colon].into_iter().flat_map(str::bytes));
            self.value(vm, &value, out)?;
        }
        if entries.is_empty() && self.flavor == Flavor::Pson {
            out.extend(self.spacing[NEW_LINE].bytes());
        }
        self.close(vm, &self.spacing[NEW_LINE], b'}', out)
    }

    fn close(&self, vm: &Vm<'_>, new_line: &str, bracket: u8, out: &mut Vec<u8>) -> Result<()> {
        if self.is_pretty && !vm.has(Change::CompactEmptyJson) || !new_line.is_empty() {
            out.extend(new_line.bytes());
            self.indent(vm, self.depth - 1, out)?;
        }
        out.push(bracket);
        Ok(())
    }

    /// Writes the `to_s` of `value` in quotes.
    fn string(&self, vm: &mut Vm<'_>, value: &Value, out: &mut Vec<u8>) -> Result<()> {
        let mut string = vm.to_s(value)?;
        if !matches!(string.encoding(), Encoding::Utf8 | Encoding::Binary | Encoding::Ascii) {
            let recoded = vm.call(&string.into(), name!("encode"), &["UTF-8".into()])?;
            string = vm.to_str(&recoded)?;
        }
        let [_, ascii_only, escape_slash] = self.flags;
        let escapes_separators = escape_slash && vm.has(Change::StricterJson);
        out.push(b'"');
        for chunk in string.bytes().utf8_chunks() {
            let mut rest = chunk.valid();
            let needs_escape = |char: char| {
                matches!(char, '"' | '\\' | ..' ')
                    || escape_slash && char == '/'
                    || escapes_separators && matches!(char, '\u{2028}' | '\u{2029}')
                    || ascii_only && !char.is_ascii()
            };
            while let Some((at, char)) = rest.char_indices().find(|(_, char)| needs_escape(*char)) {
                out.extend_from_slice(&rest.as_bytes()[..at]);
                escape(char, out);
                rest = &rest[at + char.len_utf8()..];
            }
            out.extend_from_slice(rest.as_bytes());
            if !chunk.invalid().is_empty() && self.flavor == Flavor::Json {
                return Err(
                    vm.error(&GENERATOR_ERROR, "source sequence is illegal/malformed utf-8")
                );
            }
            out.extend_from_slice(chunk.invalid());
        }
        out.push(b'"');
        Ok(())
    }
}

fn escape(char: char, out: &mut Vec<u8>) {
    let letter = match char {
        '"' | '\\' | '/' => char as u8,
        '\x08' => b'b',
        '\x0c' => b'f',
        '\n' => b'n',
        '\r' => b'r',
        '\t' => b't',
        _ => {
            for unit in char.encode_utf16(&mut [0; 2]) {
                // Writing to a vector cannot fail.
                let _ = write!(out, "\\u{unit:04x}");
            }
            return;
        }
    };
    out.extend([b'\\', letter]);
}
