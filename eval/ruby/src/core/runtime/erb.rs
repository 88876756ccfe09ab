//! The `erb` library.

use bunraku_primitives::percent;

use crate::core::objects::{blank_binding, eval_in_binding, set_in_binding};
use crate::erb::{BUFFER, Trim, compile};
use crate::prelude::*;
use crate::stdlib::escape_html;

pub(super) static ERB: NativeClass =
    NativeClass::class("ERB", &OBJECT).methods(&[&METHODS]).lacking("VERSION");
pub(super) static UTIL: NativeClass = NativeClass::module("ERB::Util").functions(&[&ESCAPES]);

methods! {
    static METHODS for Value;
    "initialize" (1..=5) => initialize,
    "src" (0) => |vm, this, _| vm.instance_variable(this, "@src").map(Value::from),
    "filename" (0) => |vm, this, _| vm.instance_variable(this, "@filename").map(Value::from),
    "filename=" (1) => |vm, this, args| {
        vm.set_instance_variable(this, "@filename", args.at(0)).map(Value::from)
    },
    "result" (0..=1) => result,
    "result_with_hash" (1) => |vm, this, args| {
        let binding = blank_binding(vm.blank_frame());
        vm.to_hash(&args[0])?
            .iter()
            .try_for_each(|(name, value)| set_in_binding(vm, &binding, &name, value))?;
        result(vm, this, Args::new(&[binding]))
    },
    "run" (0..=1) => |vm, this, args| {
        result(vm, this, args).and_then(|text| vm.call(&KERNEL.value(), "print", &[text]))
    },
}

fn initialize(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    if vm.has(Change::ErbTakesKeywords) {
        vm.check_arity(args.positional().len(), 1, 1)?;
    }
    // The older form has these as the third and fourth argument.
    let option =
        |name, position| args.positional().given(position).cloned().or_else(|| args.keyword(name));
    let mode = match option("trim_mode", 2).unwrap_or_default() {
        Value::Int(1) => ">".to_owned(),
        Value::Int(2) => "<>".to_owned(),
        Value::Str(mode) => mode.to_string(),
        _ => String::new(),
    };
    let buffer = option("eoutvar", 3).map_or_else(
        || Ok(BUFFER.to_owned()),
        |name| vm.to_s(&name).map(|name| name.to_string()),
    )?;
    let code = compile(&vm.to_str(&args[0])?.bytes(), Trim::new(&mode, vm.heap.version()), &buffer);
    vm.set_instance_variable(this, "@src", Str::from(code).into()).map(Value::from)
}

fn result(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let binding = args.given(0).cloned().unwrap_or_else(|| blank_binding(vm.blank_frame()));
    let code = vm.instance_variable(this, "@src")?.unwrap_or_default();
    let file = vm
        .instance_variable(this, "@filename")?
        .filter(Value::is_truthy)
        .unwrap_or_else(|| "(erb)".into());
    eval_in_binding(vm, &binding, &code, Args::new(&[file, Value::Int(0)]))
}

methods! {
    static ESCAPES for Value;
    "html_escape" | "h" (1) => |vm, _, args| {
        Ok(Str::from(escape_html(&vm.to_s(&args[0])?.bytes())).into())
    },
    "url_encode" | "u" (1) => |vm, _, args| {
        let marks: &[u8] = if vm.has(Change::NewerEscapes) { b"_-.~" } else { b"_-." };
        let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || marks.contains(&byte);
        Ok(Str::from(percent::encode(&vm.to_s(&args[0])?.bytes(), is_kept)).into())
    },
}
