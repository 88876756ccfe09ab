//! `puts` and its kin, which write to whatever `$stdout` is.

use crate::prelude::*;

methods! {
    pub(super) static FUNCTIONS for Value;
    "puts" (0..) => |vm, _, args| on_global(vm, "$stdout", "puts", args),
    "print" (0..) => |vm, _, args| on_global(vm, "$stdout", "print", args),
    "printf" (0..) => |vm, _, args| match args.first() {
        None => Ok(Value::Nil),
        Some(Value::Str(_)) => on_global(vm, "$stdout", "printf", args),
        Some(stream) => {
            let text = vm.call_with(&KERNEL.value(), name!("format"), args.skip(1))?;
            vm.call(stream, name!("write"), &[text]).map(|_| Value::Nil)
        }
    },
    "warn" (0..) => warn,
    "p" (0..) => |vm, _, args| show_each(vm, "inspect", args),
    "pp" (0..) => |vm, _, args| show_each(vm, "pretty_inspect", args),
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
    "puts" (0..) => |vm, this, args| {
        let lines = if args.is_empty() { "".into() } else { args.to_vec().into() };
        put_lines(vm, this, &lines).map(Value::from)
    },
}

fn on_global(vm: &mut Vm<'_>, global: &str, method: &str, args: Args<'_>) -> Result {
    let stream = vm.read_global(Name::new(global))?;
    vm.call_with(&stream, method, args)
}

fn show_each(vm: &mut Vm<'_>, method: &str, args: Args<'_>) -> Result {
    for value in args.iter() {
        let shown = vm.call(value, method, &[])?;
        on_global(vm, "$stdout", "puts", Args::new(&[shown]))?;
    }
    Ok(args.packed())
}

fn put_lines(vm: &mut Vm<'_>, stream: &Value, value: &Value) -> Result<()> {
    let line = match vm.try_ary(value)? {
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

fn warn(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let mut lines = args.positional().to_vec();
    if lines.is_empty() || vm.read_global(name!("$VERBOSE"))?.is_nil() {
        return Ok(Value::Nil);
    }
    if let Some(level) = args.keyword("uplevel").filter(|level| !level.is_nil()) {
        let level = usize::try_from(vm.to_int(&level)?)
            .map_err(|_| vm.argument_error("negative level for uplevel option"))?;
        let place = vm.heap.0.stack.frames().nth(level).map(|frame| frame.location());
        let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
        lines[0] = format!("{place}warning: {}", vm.to_s(&lines[0])?).into();
    }
    on_global(vm, "$stderr", "puts", Args::new(&lines))
}
