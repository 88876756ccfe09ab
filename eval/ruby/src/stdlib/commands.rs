//! `IO.popen` and `Open3`. No program starts: each command has the embedder's fixed answer,
//! whatever it is fed.

use super::streams::Buffer;
use crate::CommandOutput;
use crate::core::runtime::run_command;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&OPEN3, &WAITER];

static OPEN3: NativeClass = NativeClass::module("Open3").functions(&[&RUNNING]).incomplete();
/// The thread that waits for a command, with the status as its payload.
static WAITER: NativeClass =
    NativeClass::class("Process::Waiter", &OBJECT).methods(&[&WAITING]).incomplete();

methods! {
    pub(super) static PIPING for Value;
    "popen" (1..=4) => |vm, _, args| {
        let command = args.at(usize::from(matches!(args[0], Value::Hash(_))));
        let pipe = Buffer::pipe(run_command(vm, Args::new(&[command]))?.output);
        args.block.map_or_else(|| Ok(pipe.clone()), |block| block.call1(vm, &pipe))
    },
}

methods! {
    static RUNNING for Value;
    "capture2" (1..) => |vm, _, args| capture(vm, args, output),
    "capture2e" (1..) => |vm, _, args| capture(vm, args, merged),
    "capture3" (1..) => |vm, _, args| capture(vm, args, apart),
    "popen2" (1..) => |vm, _, args| open(vm, args, output),
    "popen2e" (1..) => |vm, _, args| open(vm, args, merged),
    "popen3" (1..) => |vm, _, args| open(vm, args, apart),
}

methods! {
    static WAITING for Value;
    "value" (0) => |vm, this, _| vm.payload::<Value>(this).cloned(),
    "join" (0..=1) => |_, this, _| Ok(this.clone()),
    "alive?" (0) => |_, _, _| Ok(false.into()),
}

/// Picks the streams of an answer that a method gives.
type Streams = fn(CommandOutput) -> Vec<Vec<u8>>;

fn output(answer: CommandOutput) -> Vec<Vec<u8>> {
    vec![answer.output]
}

fn merged(answer: CommandOutput) -> Vec<Vec<u8>> {
    vec![[answer.output, answer.errors].concat()]
}

fn apart(answer: CommandOutput) -> Vec<Vec<u8>> {
    vec![answer.output, answer.errors]
}

/// The texts that a command prints, and then its status.
fn capture(vm: &mut Vm<'_>, args: Args<'_>, streams: Streams) -> Result {
    let texts = streams(run_command(vm, args)?).into_iter();
    Ok(texts.map(|text| Value::from(Str::from(text))).chain([vm.global(name!("$?"))]).collect())
}

/// The input of a command, its outputs, and then the thread that waits for it.
fn open(vm: &mut Vm<'_>, args: Args<'_>, streams: Streams) -> Result {
    let pipes = [Vec::new()].into_iter().chain(streams(run_command(vm, args)?)).map(Buffer::pipe);
    let values: Vec<_> = pipes.chain([Value::native(&WAITER, vm.global(name!("$?")))]).collect();
    match args.block {
        Some(block) => block.call(vm, &values),
        None => Ok(values.into()),
    }
}
