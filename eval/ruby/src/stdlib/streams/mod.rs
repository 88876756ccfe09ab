//! `IO` and `StringIO`. An open file is a string too, since it is read whole and never written.

mod reading;

use std::cell::Cell;

use super::{bytes_of, length_of};
use crate::core::runtime::WRITING;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&IO, &STRING_IO];

pub(crate) static IO: NativeClass = NativeClass::class("IO", &OBJECT)
    .including(&[&ENUMERABLE])
    .class_methods(&[&super::files::WHOLE_FILES, &super::commands::PIPING])
    .methods(&[&METHODS, &WRITING, &reading::METHODS])
    .constants(&[
        ("SEEK_SET", |_| Ok(0.into())),
        ("SEEK_CUR", |_| Ok(1.into())),
        ("SEEK_END", |_| Ok(2.into())),
        ("NULL", |_| Ok("/dev/null".into())),
        ("RDONLY", |_| Ok(0.into())),
    ]);
static STRING_IO: NativeClass = NativeClass::class("StringIO", &OBJECT)
    .including(&[&ENUMERABLE])
    .class_methods(&[&OPENING])
    .methods(&[&METHODS, &WRITING, &reading::METHODS, &STRING_METHODS]);

/// The payload of an open file or a `StringIO`.
pub(super) struct Buffer {
    text: Str,
    position: Cell<usize>,
    line: Cell<usize>,
    is_readable: Cell<bool>,
    is_writable: Cell<bool>,
    appends: bool,
    /// Whether writing feeds a command, whose fixed answer it cannot change.
    is_pipe: bool,
}

impl Buffer {
    /// Opens `text` in a `mode` such as `r` or `w+`.
    pub(super) fn open(text: Str, mode: &str) -> Self {
        let mode = mode.split(':').next().unwrap_or_default();
        Self {
            text,
            position: Cell::new(0),
            line: Cell::new(0),
            is_readable: mode.contains(['r', '+']).into(),
            is_writable: mode.contains(['w', 'a', '+']).into(),
            appends: mode.contains('a'),
            is_pipe: false,
        }
    }

    /// A stream to and from a command that prints `output`.
    pub(super) fn pipe(output: Vec<u8>) -> Value {
        Value::native(&IO, Self { is_pipe: true, ..Self::open(output.into(), "r+") })
    }

    fn write(&self, vm: &mut Vm<'_>, data: &[u8]) -> Result<()> {
        if !self.is_writable.get() {
            return Err(vm.error(&IO_ERROR, "not opened for writing"));
        } else if self.is_pipe {
            return Ok(());
        }
        let start = if self.appends { self.text.len() } else { self.position.get() };
        let end = start.saturating_add(data.len());
        vm.check_bytes(end)?;
        let mut bytes = self.text.modify(vm)?;
        let length = bytes.len().max(end);
        bytes.resize(length, 0);
        bytes[start..end].copy_from_slice(data);
        self.position.set(end);
        Ok(())
    }
}

methods! {
    pub(super) static OPENING for Class;
    "open" (0..) => |vm, class, args| {
        let stream = vm.instantiate(*class, args.with_block(None))?;
        let Some(block) = args.block else { return Ok(stream) };
        let result = block.call1(vm, &stream);
        close(vm, &stream).and(result)
    },
}

methods! {
    static METHODS for Value;
    "write" | "syswrite" (0..) => |vm, this, args| {
        let mut written = 0;
        for value in args.iter() {
            let data = vm.to_s(value)?.bytes().to_vec();
            match this.payload::<crate::Stream>() {
                Some(stream) => vm.embedder().print(*stream, &data),
                None => buffer(vm, this)?.write(vm, &data)?,
            }
            written += data.len();
        }
        Ok(written.into())
    },
    "close" (0) => |vm, this, _| close(vm, this),
    "close_write" (0) => |vm, this, _| {
        buffer(vm, this)?.is_writable.set(false);
        Ok(Value::Nil)
    },
    "closed?" (0) => |vm, this, _| {
        buffer(vm, this).map(|it| (!it.is_readable.get() && !it.is_writable.get()).into())
    },
    "flush" | "fsync" (0) => |_, this, _| Ok(this.clone()),
    "sync" (0) => |_, _, _| Ok(true.into()),
    "sync=" (1) => |_, _, args| Ok(args.at(0)),
    "tty?" | "isatty" (0) => |_, _, _| Ok(false.into()),
    "binmode" (0) => |vm, this, _| {
        buffer(vm, this).map(|it| it.text.set_encoding(Encoding::Binary)).map(|()| this.clone())
    },
    "size" (0) => |vm, this, _| Ok(buffer(vm, this)?.text.len().into()),
    "lineno" (0) => |vm, this, _| Ok(buffer(vm, this)?.line.get().into()),
    "pos" | "tell" (0) => |vm, this, _| Ok(buffer(vm, this)?.position.get().into()),
    "pos=" | "seek" (1..=2) => |vm, this, args| {
        let buffer = buffer(vm, this)?;
        let origin = match args.at(1) {
            whence if whence.is_same(&1.into()) || whence.is_same(&Value::symbol("CUR")) => {
                buffer.position.get()
            }
            whence if whence.is_same(&2.into()) || whence.is_same(&Value::symbol("END")) => {
                buffer.text.len()
            }
            _ => 0,
        };
        let position = origin.checked_add_signed(vm.to_int(&args[0])? as isize);
        buffer.position.set(position.ok_or_else(|| vm.error(&EINVAL, "Invalid argument"))?);
        Ok(0.into())
    },
    "rewind" (0) => |vm, this, _| {
        let buffer = buffer(vm, this)?;
        buffer.position.set(0);
        buffer.line.set(0);
        Ok(0.into())
    },
}

methods! {
    static STRING_METHODS for Value;
    "initialize" (0..=2) => |vm, this, args| {
        let text = args.first().map_or_else(|| Ok("".into()), |text| vm.to_str(text))?;
        let usual = if text.is_frozen() { "r" } else { "r+" };
        let mode = args.given(1).map_or_else(|| Ok(usual.to_owned()), |mode| vm.to_text(mode))?;
        if mode.starts_with('w') {
            text.modify(vm)?.clear();
        }
        this.set_payload(Buffer::open(text, &mode));
        Ok(Value::Nil)
    },
    "string" (0) => |vm, this, _| Ok((&buffer(vm, this)?.text).into()),
    "length" (0) => |vm, this, _| Ok(buffer(vm, this)?.text.len().into()),
    "truncate" (1) => |vm, this, args| {
        let length = length_of(vm, &args[0])?;
        vm.check_bytes(length)?;
        buffer(vm, this)?.text.modify(vm)?.resize(length, 0);
        Ok(0.into())
    },
    "putc" (1) => |vm, this, args| {
        let character =
            vm.call(&args[0], name!("chr"), &[]).and_then(|character| bytes_of(vm, &character))?;
        buffer(vm, this)?.write(vm, &character).map(|()| args.at(0))
    },
}

fn buffer<'v>(vm: &Vm<'_>, this: &'v Value) -> Result<&'v Buffer> {
    this.payload()
        .ok_or_else(|| vm.unsupported("this use of a stream that is neither a file nor a string"))
}

fn close(vm: &mut Vm<'_>, this: &Value) -> Result {
    let buffer = buffer(vm, this)?;
    buffer.is_readable.set(false);
    buffer.is_writable.set(false);
    Ok(Value::Nil)
}
