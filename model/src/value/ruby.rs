//! Values as Ruby's `to_s` and `inspect` show them, where Puppet leaves the showing to Ruby.

use bunraku_primitives::text::{Quoting, write_quoted};
use bunraku_primitives::{MAX_TEXT_BYTES, allowance, with_stack};

use super::Value;
use crate::semantics::RubyVersion;
use crate::{Semantics, Type};

impl RubyVersion {
    /// The version of the compile on this thread.
    pub fn current() -> RubyVersion {
        Semantics::current().ruby
    }

    /// What stands before the value of a key that is a plain symbol, in this thread's version.
    pub fn symbol_key(name: &str) -> String {
        match RubyVersion::current() {
            RubyVersion::V2_3 | RubyVersion::V3_1 => format!(":{name}=>"),
            RubyVersion::V4_0 => format!("{name}: "),
        }
    }
}

impl Value {
    /// Ruby's `to_s`. It differs from interpolation for collections, as in `{"a"=>[1, nil]}`, and
    /// for regular expressions.
    pub fn to_ruby_string(&self) -> String {
        match self {
            Value::Array(_) | Value::Hash(_) => self.inspect(),
            Value::Regexp(regex) => regex.to_string(),
            _ => self.to_string(),
        }
    }

    /// Ruby's `inspect`. Where that would show an address, this gives `to_s`.
    pub fn inspect(&self) -> String {
        self.inspect_with(&mut Type::to_string)
    }

    /// [`Value::inspect`], where `show` gives the text of each type.
    pub fn inspect_with(&self, show: &mut dyn FnMut(&Type) -> String) -> String {
        let mut out = String::new();
        self.inspect_into(&mut out, show);
        out
    }

    fn inspect_into(&self, out: &mut String, show: &mut dyn FnMut(&Type) -> String) {
        match self {
            _ if out.len() > MAX_TEXT_BYTES => {
                allowance::exceed(MAX_TEXT_BYTES as f64, "bytes in one string")
            }
            Value::Undef => out.push_str("nil"),
            Value::Default => out.push_str(":default"),
            Value::String(text) => write_quoted(out, text.as_bytes(), Quoting::Text),
            Value::RawString(bytes) => write_quoted(out, bytes, Quoting::Text),
            Value::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    with_stack(|| item.inspect_into(out, show));
                }
                out.push(']');
            }
            Value::Hash(entries) => {
                out.push('{');
                for (index, (key, value)) in entries.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    if matches!(key, Value::Default)
                        || matches!(key, Value::Runtime(runtime) if runtime.is_symbol())
                    {
                        *out += &RubyVersion::symbol_key(&key.to_string());
                    } else {
                        with_stack(|| key.inspect_into(out, show));
                        out.push_str(if RubyVersion::current() != RubyVersion::V4_0 {
                            "=>"
                        } else {
                            " => "
                        });
                    }
                    with_stack(|| value.inspect_into(out, show));
                }
                out.push('}');
            }
            Value::Type(ty) => *out += &show(ty),
            Value::Regexp(regex) => *out += &format!("{regex:?}"),
            Value::Sensitive(_) => *out += &format!("#<{self}>"),
            Value::SemVerRange(range) => *out += &range.comparators(),
            Value::Runtime(runtime) if runtime.is_symbol() => *out += &format!(":{self}"),
            _ => *out += &self.to_string(),
        }
    }
}
