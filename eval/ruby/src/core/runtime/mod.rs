//! What a Ruby process has around it: libraries, output, the environment and other programs.

mod environment;
mod erb;
mod loading;
mod marshal;
mod outside;
mod printing;
mod threads;

pub(crate) use outside::{PROCESS, run_command};
pub(crate) use printing::WRITING;

use crate::prelude::*;
use crate::stdlib::IO;

static RUNTIME_KERNEL: NativeClass = NativeClass::reopen(&KERNEL).functions(&[
    &loading::FUNCTIONS,
    &printing::FUNCTIONS,
    &outside::FUNCTIONS,
]);

static RUNTIME_OBJECT: NativeClass = NativeClass::reopen(&OBJECT).constants(&[
    ("ENV", |_| Ok(Value::from(Hash::new()).with_class((&environment::ENVIRONMENT).into()))),
    ("Mutex", |_| Ok(threads::MUTEX.value())),
    ("STDOUT", |_| Ok(Value::native(&IO, crate::Stream::Out))),
    ("STDERR", |_| Ok(Value::native(&IO, crate::Stream::Error))),
]);

pub(super) static CLASSES: &[&NativeClass] = &[
    &RUNTIME_KERNEL,
    &RUNTIME_OBJECT,
    &outside::PROCESS,
    &outside::STATUS,
    &erb::ERB,
    &erb::UTIL,
    &marshal::MARSHAL,
    &threads::THREAD,
    &threads::MUTEX,
    &threads::MONITOR,
];
