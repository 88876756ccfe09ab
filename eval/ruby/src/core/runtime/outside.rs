//! Commands, which run only as the embedder's fixed answers.

use crate::CommandOutput;
use crate::prelude::*;

pub(crate) static PROCESS: NativeClass = NativeClass::module("Process");
pub(super) static STATUS: NativeClass =
    NativeClass::class("Process::Status", &OBJECT).methods(&[&STATUS_METHODS]);

struct ExitStatus(i32);

methods! {
    pub(super) static FUNCTIONS for Value;
    "`" (1) => |vm, _, args| run_command(vm, args).map(|answer| Str::from(answer.output).into()),
    "system" (1..) => |vm, _, args| run_command(vm, args).map(|answer| (answer.status == 0).into()),
    "exec" | "spawn" (1..) => |vm, _, args| {
        Err(command_line(vm, args).map(|command| refuse(vm, &command))?)
    },
    "open" (1..) => |vm, _, args| match &args[0] {
        Value::Str(path) if path.bytes().starts_with(b"|") => Err(refuse(vm, &path.text()[1..])),
        _ => vm.constant(&OBJECT, "File").and_then(|file| vm.call_with(&file, "open", args)),
    },
}

methods! {
    static STATUS_METHODS for Value;
    "exitstatus" (0) => |vm, this, _| Ok(vm.payload::<ExitStatus>(this)?.0.into()),
    "to_i" (0) => |vm, this, _| Ok((i64::from(vm.payload::<ExitStatus>(this)?.0) << 8).into()),
    "==" (1) => |vm, this, args| {
        vm.call(this, "to_i", &[]).and_then(|status| vm.equal(&status, &args[0])).map(Value::from)
    },
    "success?" (0) => |vm, this, _| Ok((vm.payload::<ExitStatus>(this)?.0 == 0).into()),
    "exited?" (0) => |_, _, _| Ok(true.into()),
}

/// The words of a command, without the hashes that give its environment and options.
fn command_line(vm: &mut Vm<'_>, args: Args<'_>) -> Result<String> {
    let words: Vec<Value> = match args.first() {
        Some(Value::Array(words)) if args.len() == 1 => words.to_vec(),
        _ => args.to_vec(),
    };
    let words = words.iter().filter(|word| !matches!(word, Value::Hash(_)));
    Ok(words
        .map(|word| vm.to_s(word).map(|word| word.to_string()))
        .collect::<Result<Vec<_>>>()?
        .join(" "))
}

fn refuse(vm: &Vm<'_>, command: &str) -> Error {
    vm.unsupported(format!("running the command `{command}`"))
}

/// The fixed answer to a command, whose status becomes `$?`.
pub(crate) fn run_command(vm: &mut Vm<'_>, args: Args<'_>) -> Result<CommandOutput> {
    let command = command_line(vm, args)?;
    let answer = vm.embedder().command(&command).ok_or_else(|| refuse(vm, &command))?;
    vm.set_global(name!("$?"), Value::native(&STATUS, ExitStatus(answer.status)));
    Ok(answer)
}
