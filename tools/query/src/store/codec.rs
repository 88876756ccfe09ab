//! Values as bytes for the spool. What goes in comes out as PuppetDB would give it back.

use bunraku_model::Value;
use bunraku_primitives::with_stack;
use smol_str::{SmolStr, ToSmolStr};

use crate::jsonb;

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INTEGER: u8 = 3;
const BIG_INTEGER: u8 = 4;
const FLOAT: u8 = 5;
const STRING: u8 = 6;
const ARRAY: u8 = 7;
const OBJECT: u8 = 8;

/// From here on Java writes a float with an exponent, so a whole one comes back as an integer.
const EXPONENT_FROM: f64 = 1e7;

#[derive(Default)]
pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    pub(super) fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub(super) fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.0.extend_from_slice(text.as_bytes());
    }

    pub(super) fn string(&mut self, text: &str) {
        self.0.push(STRING);
        self.text(text);
    }

    /// Starts an array. Its elements follow.
    pub(super) fn array(&mut self, len: usize) {
        self.0.push(ARRAY);
        self.number(len as u64);
    }

    /// Starts an object. A text and a value follow for each entry.
    pub(super) fn object(&mut self, len: usize) {
        self.0.push(OBJECT);
        self.number(len as u64);
    }

    pub(super) fn value(&mut self, value: &Value) {
        match value {
            Value::Undef => self.0.push(NULL),
            Value::Bool(flag) => self.0.push(if *flag { TRUE } else { FALSE }),
            Value::String(text) => self.string(text),
            Value::Int(number) => {
                self.0.push(INTEGER);
                self.number(*number as u64);
            }
            Value::BigInt(number) => {
                self.0.push(BIG_INTEGER);
                self.text(&number.to_string());
            }
            Value::Float(number) if number.is_finite() => {
                self.0.push(FLOAT);
                self.number((number + 0.0).to_bits());
            }
            Value::Array(items) => {
                self.array(items.len());
                with_stack(|| items.iter().for_each(|item| self.value(item)));
            }
            Value::Hash(entries) => {
                self.object(entries.len());
                for (key, value) in entries.iter() {
                    match key.as_str() {
                        Some(key @ ("__ptype" | "__pvalue")) => {
                            self.text(&format!("reserved key: {key}"))
                        }
                        Some(key) => self.text(key),
                        None => self.text(&rich_text(key)),
                    }
                    with_stack(|| self.value(value));
                }
            }
            rich => self.string(&rich_text(rich)),
        }
    }
}

/// What Puppet sends for a value that JSON cannot hold.
fn rich_text(value: &Value) -> SmolStr {
    match value {
        // Puppet writes an object's number here, which differs from one run to the next.
        Value::Sensitive(_) => "#<Sensitive [value redacted]:0>".into(),
        Value::RawString(bytes) => Value::Binary(bytes.clone()).to_smolstr(),
        _ => value.to_smolstr(),
    }
}

/// Reads what a [`Writer`] wrote.
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl Reader<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or_default()
    }

    pub(super) fn number(&mut self) -> u64 {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        number
    }

    pub(super) fn text(&mut self) -> SmolStr {
        let len = self.number() as usize;
        String::from_utf8_lossy(self.0.split_off(..len).unwrap_or_default()).into()
    }

    pub(super) fn value(&mut self) -> Value {
        match self.byte() {
            FALSE => false.into(),
            TRUE => true.into(),
            INTEGER => (self.number() as i64).into(),
            BIG_INTEGER => self.text().parse::<num_bigint::BigInt>().ok().into(),
            FLOAT => match f64::from_bits(self.number()) {
                large if large.abs() >= EXPONENT_FROM => {
                    jsonb::whole(large).unwrap_or(large.into())
                }
                number => number.into(),
            },
            STRING => self.text().into(),
            ARRAY => (0..self.number()).map(|_| with_stack(|| self.value())).collect(),
            OBJECT => {
                let entries =
                    (0..self.number()).map(|_| (self.text(), with_stack(|| self.value())));
                jsonb::object(entries.collect())
            }
            _ => Value::Undef,
        }
    }
}
