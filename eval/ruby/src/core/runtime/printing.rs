//! `puts` and its kin, which write to whatever `$stdout` is.

use crate::Stream;
use crate::prelude::*;

/// The class of `STDOUT` and `STDERR`.
pub(super) static CONSOLE: NativeClass =
    NativeClass::class("IO", &OBJECT).methods(&[&WRITING, &CONSOLE_METHODS]);

methods! {
    pub(super) static FUNCTIONS for Value;
    "puts" (0..) => |vm, _, args| on_global(vm, "$stdout", "puts", args),
    "print" (0..) => |vm, _, args| on_global(vm, "$stdout", "print", args),
    "printf" (1..) => |vm, _, args| on_global(vm, "$stdout", "printf", args),
    "warn" (0..) => |vm, _, args| if args.is_empty() { Ok(Value::Nil) } else { on_global(vm, "$stderr", "puts", args.positional()) },
    "p" | "pp" (0..) => |vm, _, args| {
        for value in args.iter() {
            let shown = vm.inspect(value)?;
            on_global(vm, "$stdout", "puts", Args::new(&[shown.into()]))?;
        }
        Ok(args.packed())
    },
}

methods! {
    static CONSOLE_METHODS for Value;
    "write" (0..) => |vm, this, args| {
        let (stream, mut count) = (*vm.payload::<Stream>(this)?, 0);
        for value in args.iter() {
            let text = vm.to_s(value)?;
            vm.embedder().print(stream, &text.bytes());
            count += text.len();
        }
        Ok(count.into())
    },
    "flush" (0) => |_, this, _| Ok(this.clone()),
    "sync" (0) => |_, _, _| Ok(true.into()),
    "sync=" (1) => |_, _, args| Ok(args.at(0)),
    "tty?" | "isatty" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    /// What anything with a `write` method can do.
    pub(crate) static WRITING for Value;
    "<<" (1) => |vm, this, args| vm.call_with(this, name!("write"), args).map(|_| this.clone()),
    "print" (0..) => |vm, this, args| vm.call(this, name!("write"), &args).map(|_| Value::Nil),
    "printf" (1..) => |vm, this, args| {
        let text = vm.call_with(&KERNEL.value(), name!("format"), args)?;
        vm.call(this, name!("write"), &[text]).map(|_| Value::Nil)
    },
    "puts" (0..) => |vm, this, args| put_lines(vm, this, &args.to_vec().into()).map(Value::from),
}

fn on_global(vm: &mut Vm<'_>, global: &str, method: &str, args: Args<'_>) -> Result {
    let stream = vm.read_global(Name::new(global))?;
    vm.call_with(&stream, method, args)
}

fn put_lines(vm: &mut Vm<'_>, stream: &Value, value: &Value) -> Result<()> {
    let line = match vm.try_ary(value)? {
        Some(array) if array.is_empty() => "".into(),
        Some(array) => match vm.visiting("puts", value, |vm| {
            array.iter().try_for_each(|item| put_lines(vm, stream, &item))
        })? {
            Some(()) => return Ok(()),
            None => "[...]".into(),
        },
        None => vm.to_s(value)?,
    };
    let ending = if line.bytes().ends_with(b"\n") { "" } else { "\n" };
    vm.call(stream, name!("write"), &[line.into(), ending.into()]).map(drop)
}
