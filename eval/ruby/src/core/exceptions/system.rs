//! The exceptions that stand for an exit status or an error number.

use super::{hidden, initialize, set_hidden};
use crate::prelude::*;

methods! {
    pub(super) static SYSTEM_EXIT_METHODS for Value;
    "initialize" (0..) => |vm, this, args| {
        let (status, rest) = match args.first() {
            Some(Value::True) => (0, args.skip(1)),
            Some(Value::False) => (1, args.skip(1)),
            Some(&Value::Int(status)) => (status, args.skip(1)),
            _ => (0, args),
        };
        set_hidden(vm, this, "status", status.into());
        initialize(vm, this, rest)
    },
    "status" (0) => |_, this, _| Ok(hidden(this, "status")),
    "success?" (0) => |_, this, _| {
        Ok(matches!(hidden(this, "status"), Value::Nil | Value::Int(0)).into())
    },
}

/// Linux's number and text for each error.
static ERRORS: &[(&NativeClass, i32, &str)] = &[
    (&EPERM, 1, "Operation not permitted"),
    (&ENOENT, 2, "No such file or directory"),
    (&EAGAIN, 11, "Resource temporarily unavailable"),
    (&EACCES, 13, "Permission denied"),
    (&EEXIST, 17, "File exists"),
    (&ENOTDIR, 20, "Not a directory"),
    (&EISDIR, 21, "Is a directory"),
    (&EINVAL, 22, "Invalid argument"),
    (&EPIPE, 32, "Broken pipe"),
    (&EDOM, 33, "Numerical argument out of domain"),
    (&ELOOP, 40, "Too many levels of symbolic links"),
    (&ENETUNREACH, 101, "Network is unreachable"),
    (&ECONNRESET, 104, "Connection reset by peer"),
    (&ETIMEDOUT, 110, "Connection timed out"),
    (&ECONNREFUSED, 111, "Connection refused"),
    (&EHOSTUNREACH, 113, "No route to host"),
];

pub(super) fn number(class: &NativeClass) -> Option<i32> {
    ERRORS.iter().find(|(known, ..)| std::ptr::eq(*known, class)).map(|&(_, number, _)| number)
}

fn system_error(vm: &Vm<'_>, exception: &Value) -> Option<(i32, &'static str)> {
    ERRORS
        .iter()
        .find(|(class, ..)| vm.is_a(exception, *class))
        .map(|&(_, number, text)| (number, text))
}

methods! {
    pub(super) static SYSTEM_CALL_ERROR_METHODS for Value;
    "initialize" (0..=3) => |vm, this, args| {
        let Some((_, text)) = system_error(vm, this) else {
            return Err(vm.unsupported("a `SystemCallError` that is not one of `Errno`"));
        };
        vm.check_arity(args.len(), 0, 2)?;
        let place = args.given(1).map(|place| vm.to_s(place)).transpose()?;
        let place = place.map(|place| format!(" @ {place}")).unwrap_or_default();
        let message = match args.given(0) {
            Some(detail) => format!("{text}{place} - {}", vm.to_text(detail)?),
            None => text.to_owned(),
        };
        initialize(vm, this, Args::new(&[message.into()]))
    },
    "errno" (0) => |vm, this, _| Ok(system_error(vm, this).map(|(number, _)| number).into()),
}
