//! Ruby code that replaces methods which Puppet itself would call.
//!
//! The compile calls a scope's own `lookupdefaults`. It calls no other replacement, so those are
//! refused.

use bunraku_model::name;
use bunraku_ruby::classes::{
    ARRAY, BASIC_OBJECT, COMPARABLE, ENUMERABLE, FALSE_CLASS, FLOAT, HASH, INTEGER, KERNEL,
    NIL_CLASS, NUMERIC, OBJECT, REGEXP, STRING, SYMBOL, TRUE_CLASS,
};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Class, Override};

use super::bridge::Bridge;
use super::{COMPILERS_OWN, Raising, scope, templates};

/// The classes of Ruby whose methods the language and its functions are made of.
static VALUES: &[&NativeClass] = &[
    &ARRAY,
    &BASIC_OBJECT,
    &COMPARABLE,
    &ENUMERABLE,
    &FALSE_CLASS,
    &FLOAT,
    &HASH,
    &INTEGER,
    &KERNEL,
    &NIL_CLASS,
    &NUMERIC,
    &OBJECT,
    &REGEXP,
    &STRING,
    &SYMBOL,
    &TRUE_CLASS,
];

fn is_among(class: Class, classes: &[&'static NativeClass]) -> bool {
    classes.iter().any(|native| class.is(native))
}

/// Whether a compile in Puppet could call the method.
fn matters(Override { class, name, is_public, object, .. }: &Override) -> bool {
    if class.is(&templates::WRAPPER) {
        // A `def` in a template lands here.
        return object.is_none() && matches!(name.as_str(), "initialize" | "file=" | "result");
    }
    if is_among(*class, VALUES) {
        // A `def` at the top of a file is private.
        return object.is_none() && *is_public && *name != name!("to_yaml");
    }
    COMPILERS_OWN.iter().any(|classes| is_among(*class, classes))
}

impl Bridge<'_, '_> {
    #[cold]
    pub(super) fn take_in_overrides(&mut self) -> Raising<()> {
        for found in self.heap.take_overrides().into_iter().filter(matters) {
            if found.class.is(&scope::SCOPE)
                && found.name == name!("lookupdefaults")
                && self.context.compile().is_some()
            {
                let scope = found.object.as_ref().and_then(|scope| scope.payload().copied());
                self.session().own_defaults.insert(scope.unwrap_or(super::ScopeHandle::TOP));
                continue;
            }
            if self.session().allows_overrides {
                continue;
            }
            let joint = if found.is_class_method { '.' } else { '#' };
            let method = format!("{}{joint}{}", self.heap.describe_class(found.class), found.name);
            return Err(self.heap.unsupported(format!("a compiler that calls its own `{method}`")));
        }
        Ok(())
    }
}
