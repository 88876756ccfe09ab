//! String, Symbol, Regexp and MatchData.

use crate::prelude::*;

/// `String`.
pub static STRING: NativeClass = NativeClass::class("String", &OBJECT)
    .including(&[&COMPARABLE])
    .allocator(|_, _| Ok(Str::new(Vec::new(), Encoding::Binary).into()))
    .methods(&[&STRING_METHODS]);
/// `Symbol`.
pub static SYMBOL: NativeClass = NativeClass::class("Symbol", &OBJECT).including(&[&COMPARABLE]);
/// `Regexp`.
pub static REGEXP: NativeClass = NativeClass::class("Regexp", &OBJECT);
/// `MatchData`.
pub static MATCH_DATA: NativeClass = NativeClass::class("MatchData", &OBJECT);

pub(super) static CLASSES: &[&NativeClass] = &[&STRING, &SYMBOL, &REGEXP, &MATCH_DATA];

methods! {
    static STRING_METHODS for Str;
    "bytesize" (0) => |_, this, _| Ok(this.len().into()),
    "clear" (0) => |vm, this, _| {
        this.modify(vm)?.clear();
        Ok(this.into())
    },
}
