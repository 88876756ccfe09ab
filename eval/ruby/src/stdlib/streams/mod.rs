//! `IO` and `StringIO`. An open file is a string too, since it is read whole and never written.

mod mode;
mod reading;

use std::cell::Cell;

pub(super) use mode::Mode;

use super::character_width;
use crate::core::runtime::WRITING;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&IO, &STRING_IO];

pub(crate) static IO: NativeClass = NativeClass::class("IO", &OBJECT)
    .including(&[&ENUMERABLE])
    .class_methods(&[&super::files::WHOLE_FILES, &super::commands::PIPING])
    .methods(&[&METHODS, &WRITING, &reading::METHODS])
    .constants(mode::CONSTANTS)
    .lacking(mode::LACKING);
static STRING_IO: NativeClass = NativeClass::class("StringIO", &OBJECT)
    .including(&[&ENUMERABLE])
    .class_methods(&[&OPENING])
    .methods(&[&METHODS, &WRITING, &reading::METHODS, &STRING_METHODS])
    .lacking("getch getpass read_nonblock readpartial sysread write_nonblock");

/// The payload of an open file or a `StringIO`.
pub(super) struct Buffer {
    text: Str,
    position: Cell<usize>,
    line: Cell<usize>,
    is_readable: Cell<bool>,
    is_writable: Cell<bool>,
    is_for_writing: bool,
    appends: bool,
    /// Whether reading gives bytes, whatever the encoding of the text.
    is_binary: Cell<bool>,
    /// Whether writing feeds a command, whose fixed answer it cannot change.
    is_pipe: bool,
}

impl Buffer {
    pub(super) fn open(text: Str, mode: &Mode) -> Self {
        Self {
            text,
            position: Cell::new(0),
            line: Cell::new(0),
            is_readable: mode.reads.into(),
            is_writable: mode.writes.into(),
            is_for_writing: mode.writes,
            appends: mode.appends,
            is_binary: false.into(),
            is_pipe: false,
        }
    }

    /// A stream to and from a command that prints `output`.
    pub(super) fn pipe(output: Vec<u8>) -> Value {
        Value::native(&IO, Self { is_pipe: true, ..Self::open(output.into(), &Mode::plain(true)) })
    }

    fn need_writable(&self, vm: &Vm<'_>) -> Result<()> {
        match self.is_writable.get() {
            true => Ok(()),
            false => Err(vm.error(&IO_ERROR, "not opened for writing")),
        }
    }

    fn is_closed(&self) -> bool {
        !self.is_readable.get() && !self.is_writable.get()
    }

    fn write(&self, vm: &mut Vm<'_>, data: &[u8]) -> Result<()> {
        self.need_writable(vm)?;
        if self.is_pipe {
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
        let buffer = buffer(vm, this)?;
        buffer.is_writable.set(false);
        if !buffer.is_for_writing {
            return Err(vm.error(&IO_ERROR, "closing non-duplex IO for writing"));
        }
        Ok(Value::Nil)
    },
    "closed?" (0) => |vm, this, _| Ok(buffer(vm, this)?.is_closed().into()),
    "flush" (0) => |_, this, _| Ok(this.clone()),
    "fsync" (0) => |_, _, _| Ok(0.into()),
    "sync" (0) => |_, _, _| Ok(true.into()),
    "sync=" (1) => |_, _, args| Ok(args.at(0)),
    "tty?" | "isatty" (0) => |_, _, _| Ok(false.into()),
    "binmode" (0) => |vm, this, _| {
        let buffer = buffer(vm, this)?;
        buffer.is_binary.set(true);
        if buffer.is_writable.get() && !vm.is_a(this, &IO) {
            buffer.text.set_encoding(Encoding::Binary);
        }
        Ok(this.clone())
    },
    "size" (0) => |vm, this, _| Ok(buffer(vm, this)?.text.len().into()),
    "lineno" (0) => |vm, this, _| Ok(buffer(vm, this)?.line.get().into()),
    "pos" | "tell" (0) => |vm, this, _| Ok(buffer(vm, this)?.position.get().into()),
    "pos=" | "seek" (1..=2) => |vm, this, args| {
        let buffer = buffer(vm, this)?;
        if buffer.is_closed() {
            return Err(vm.error(&IO_ERROR, "closed stream"));
        }
        let origin = match args.at(1) {
            whence if whence.is_same(&1.into()) || whence.is_same(&Value::symbol("CUR")) => {
                buffer.position.get()
            }
            whence if whence.is_same(&2.into()) || whence.is_same(&Value::symbol("END")) => {
                buffer.text.len()
            }
            Value::Nil | Value::Int(0) => 0,
            whence if whence.is_same(&Value::symbol("SET")) => 0,
            _ => return Err(vm.error(&EINVAL, "Invalid argument - Invalid whence")),
        };
        let position = origin.checked_add_signed(vm.to_int(&args[0])? as isize);
        buffer.position.set(position.ok_or_else(|| vm.error(&EINVAL, "Invalid argument"))?);
        Ok(0.into())
    },
    "truncate" (1) => |vm, this, args| {
        let (buffer, length) = (buffer(vm, this)?, vm.to_int(&args[0])?);
        buffer.need_writable(vm)?;
        let length = usize::try_from(length)
            .map_err(|_| vm.error(&EINVAL, "Invalid argument - negative length"))?;
        vm.check_bytes(length)?;
        buffer.text.modify(vm)?.resize(length, 0);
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
    "initialize" (0..=3) => |vm, this, args| {
        let given = args.positional();
        let text = given.first().map_or_else(|| Ok("".into()), |text| vm.to_str(text))?;
        let mode = Mode::of(vm, given.given(1), args, Mode::plain(!text.is_frozen()))?;
        if mode.writes && text.is_frozen() {
            return Err(vm.error(&EACCES, "Permission denied"));
        } else if mode.encodings.is_some() {
            return Err(vm.unsupported("a `StringIO` with an encoding of its own"));
        } else if mode.truncates {
            text.modify(vm)?.clear();
        }
        this.set_payload(Buffer { is_binary: mode.is_binary.into(), ..Buffer::open(text, &mode) });
        Ok(Value::Nil)
    },
    "string" (0) => |vm, this, _| Ok((&buffer(vm, this)?.text).into()),
    "length" (0) => |vm, this, _| Ok(buffer(vm, this)?.text.len().into()),
    "putc" (1) => |vm, this, args| {
        let character = match &args[0] {
            Value::Str(text) => {
                let bytes = text.bytes();
                bytes[..character_width(&bytes, text.encoding())].to_vec()
            }
            number => vec![vm.to_int(number)? as u8],
        };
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
