//! `nil`, `true` and `false`.

use crate::prelude::*;

methods! {
    pub(super) static LOGIC for Value;
    "&" (1) => |_, this, args| Ok((this.is_truthy() && args[0].is_truthy()).into()),
    "|" (1) => |_, this, args| Ok((this.is_truthy() || args[0].is_truthy()).into()),
    "^" (1) => |_, this, args| Ok((this.is_truthy() != args[0].is_truthy()).into()),
    "to_s" | "inspect" (0) => |_, this, _| {
        Ok(ascii(match this {
            Value::True => "true",
            Value::False => "false",
            _ => "nil",
        }))
    },
}

methods! {
    pub(super) static NIL for Value;
    "to_s" (0) => |_, _, _| Ok(ascii("")),
    "to_a" (0) => |_, _, _| Ok(Array::new().into()),
    "to_h" (0) => |_, _, _| Ok(Hash::new().into()),
    "to_i" (0) => |_, _, _| Ok(0.into()),
    "to_f" (0) => |_, _, _| Ok(0.0.into()),
    "=~" (1) => super::nothing,
}

fn ascii(text: &str) -> Value {
    Value::Str(Str::copied(text.as_bytes(), Encoding::Ascii)).frozen()
}
