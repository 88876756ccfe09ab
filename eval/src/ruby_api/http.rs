//! `Puppet.runtime`, and the HTTP client in it.

use bunraku_ruby::native::Library;
use bunraku_ruby::prelude::*;

use super::puppet::{FACTER, PUPPET};

pub(super) static CLASSES: &[&NativeClass] = &[&RUNTIME, &MODULES];

static CLIENT: Library = Library::new("puppet/http", &[include_str!("http.rb")]);

static RUNTIME: NativeClass =
    NativeClass::class("Puppet::Runtime", &OBJECT).methods(&[&SERVICES]).incomplete();
static MODULES: NativeClass = NativeClass::reopen(&PUPPET).class_methods(&[&ACCESS]).constants(&[
    ("HTTP", |vm| CLIENT.module(vm, &PUPPET, "HTTP")),
    ("Network", |vm| CLIENT.module(vm, &PUPPET, "Network")),
]);

methods! {
    static ACCESS for Value;
    "runtime" (0) => |_, _, _| Ok(Value::object(&RUNTIME)),
}

methods! {
    static SERVICES for Value;
    "[]" (1) => |vm, _, args| match &args[0] {
        Value::Symbol(name) if name.as_str() == "facter" => Ok(FACTER.value()),
        Value::Symbol(name) if name.as_str() == "http" => {
            let class = vm.call(&PUPPET.value(), "const_get", &["HTTP::Client".into()])?;
            vm.call(&class, "new", &[])
        }
        other => {
            let name = vm.to_s(other)?;
            Err(vm.argument_error(format!("Unknown service {name}")))
        }
    },
}
