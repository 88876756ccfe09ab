//! Symbol.

use bunraku_primitives::text::{self, Quoting};

use crate::prelude::*;

methods! {
    pub(super) static METHODS for Symbol;
    "to_s" | "id2name" (0) => |_, this, _| Ok(to_s(this)),
    "name" (0) => |_, this, _| Ok(to_s(this).frozen()),
    "to_sym" | "intern" (0) => |_, this, _| Ok(this.into()),
    "to_proc" (0) => |_, this, _| Ok(Proc::symbol(this.name()).into()),
    "inspect" (0) => |_, this, _| Ok(inspect(this).into()),
    "==" | "===" (1) => |_, this, args| Ok(args[0].is_same(&this.into()).into()),
    "<=>" (1) => |vm, this, args| compare(vm, this, "<=>", &args[0]),
    "casecmp" (1) => |vm, this, args| compare(vm, this, "casecmp", &args[0]),
    "casecmp?" (1) => |vm, this, args| compare(vm, this, "casecmp?", &args[0]),

    "length" | "size" (0) => |_, this, _| Ok(this.chars().count().into()),
    "empty?" (0) => |_, this, _| Ok(this.is_empty().into()),
    "encoding" (0) => |vm, this, args| vm.call_with(&to_s(this), name!("encoding"), args),
    "[]" | "slice" (1..=2) => |vm, this, args| vm.call_with(&to_s(this), name!("[]"), args),
    "=~" (1) => |vm, this, args| vm.call_with(&to_s(this), name!("=~"), args),
    "match" (1..=2) => |vm, this, args| vm.call_with(&to_s(this), name!("match"), args),
    "match?" (1..=2) => |vm, this, args| vm.call_with(&to_s(this), name!("match?"), args),
    "start_with?" (0..) => |vm, this, args| vm.call_with(&to_s(this), name!("start_with?"), args),
    "end_with?" (0..) => |vm, this, args| vm.call_with(&to_s(this), name!("end_with?"), args),

    "upcase" (0..=2) => |vm, this, args| derive(vm, this, "upcase", args),
    "downcase" (0..=2) => |vm, this, args| derive(vm, this, "downcase", args),
    "capitalize" (0..=2) => |vm, this, args| derive(vm, this, "capitalize", args),
    "swapcase" (0..=2) => |vm, this, args| derive(vm, this, "swapcase", args),
    "succ" | "next" (0) => |vm, this, args| derive(vm, this, "succ", args),
}

fn to_s(name: &Symbol) -> Value {
    if name.is_ascii() { super::ascii(name) } else { name.as_str().into() }
}

fn compare(vm: &mut Vm<'_>, this: &Symbol, method: &str, other: &Value) -> Result {
    let Value::Symbol(other) = other else { return Ok(Value::Nil) };
    vm.call(&to_s(this), method, &[to_s(other)])
}

/// The symbol for what a method of String makes of the name.
fn derive(vm: &mut Vm<'_>, this: &Symbol, method: &str, args: Args<'_>) -> Result {
    let text = vm.call_with(&to_s(this), method, args)?;
    vm.to_symbol(&text).map(Value::Symbol)
}

/// The literal for a symbol, with quotes if it needs them.
pub(crate) fn inspect(name: &Symbol) -> String {
    if needs_no_quotes(name) {
        return format!(":{name}");
    }
    let mut out = String::from(":");
    text::write_quoted(
        &mut out,
        name.as_bytes(),
        if name.is_ascii() { Quoting::Bytes } else { Quoting::Text },
    );
    out
}

/// A symbol as the key of a hash, as in `name:` and `"a b":`.
pub(crate) fn label(name: &Symbol) -> String {
    let is_word =
        name.starts_with(|first: char| first == '_' || first.is_alphabetic() || !first.is_ascii());
    let literal = inspect(name);
    match &literal[1..] {
        bare if bare.starts_with('"') || is_word && !bare.ends_with('=') => format!("{bare}:"),
        bare => format!("{}:", text::inspect(bare)),
    }
}

fn needs_no_quotes(name: &str) -> bool {
    const OPERATORS: &str =
        "+ - * / % ** +@ -@ ! != !~ == === =~ < <= << > >= >> <=> & | ^ ~ [] []= `";
    let is_word = |text: &str| {
        let is_letter = |c: char| {
            c == '_' || c.is_ascii_alphabetic() || (!c.is_ascii() && text::is_printable(c))
        };
        text.starts_with(is_letter) && text.chars().all(|c| is_letter(c) || c.is_ascii_digit())
    };
    if let Some(global) = name.strip_prefix('$') {
        return match global.as_bytes() {
            [b'-', option] => option.is_ascii_alphanumeric() || *option == b'_',
            [b'1'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit),
            [special] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(special) => true,
            _ => is_word(global),
        };
    }
    let variable = name.strip_prefix("@@").or_else(|| name.strip_prefix('@'));
    is_word(variable.or_else(|| name.strip_suffix(['?', '!', '='])).unwrap_or(name))
        || OPERATORS.split(' ').any(|operator| operator == name)
}
