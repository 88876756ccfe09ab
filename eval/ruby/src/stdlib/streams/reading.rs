//! Reading from an open file or a `StringIO`.

use super::{Buffer, IO, buffer};
use crate::core::collections::block_or_enumerator;
use crate::prelude::*;
use crate::stdlib::{binary, bytes_of, flag, length_of};

methods! {
    pub(super) static METHODS for Value;
    "eof?" | "eof" (0) => |vm, this, _| {
        readable(vm, this).map(|it| (it.position.get() >= it.text.len()).into())
    },
    "read" (0..=2) => |vm, this, args| {
        let buffer = readable(vm, this)?;
        if args.given(1).is_some() {
            return Err(vm.unsupported("reading into a given string"));
        }
        let Some(length) = args.given(0) else {
            return Ok(buffer.string(buffer.take(<[u8]>::len)));
        };
        let length = length_of(vm, length)?;
        let bytes = buffer.take(|_| length);
        Ok((length == 0 || !bytes.is_empty()).then(|| binary(bytes)).into())
    },
    "getc" (0) => |vm, this, _| Ok(readable(vm, this)?.character().into()),
    "getbyte" (0) => |vm, this, _| Ok(readable(vm, this)?.take(|_| 1).pop().into()),
    "readchar" (0) => |vm, this, _| readable(vm, this)?.character().ok_or_else(|| at_end(vm)),
    "readbyte" (0) => |vm, this, _| {
        readable(vm, this)?.take(|_| 1).pop().map(Value::from).ok_or_else(|| at_end(vm))
    },
    "gets" (0..=2) => |vm, this, args| Ok(line(vm, this, args)?.into()),
    "readline" (0..=2) => |vm, this, args| {
        line(vm, this, args)?.ok_or_else(|| at_end(vm))
    },
    "readlines" (0..=2) => |vm, this, args| {
        std::iter::from_fn(|| line(vm, this, args).transpose()).collect()
    },
    "each_line" | "each" (0..=2) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_line");
        while let Some(line) = line(vm, this, args)? {
            block.call1(vm, &line)?;
        }
        Ok(this.clone())
    },
    "each_char" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_char");
        while let Some(character) = readable(vm, this)?.character() {
            block.call1(vm, &character)?;
        }
        Ok(this.clone())
    },
}

impl Buffer {
    /// Moves past as many bytes as `length` says for those that are left.
    fn take(&self, length: impl FnOnce(&[u8]) -> usize) -> Vec<u8> {
        let bytes = self.text.bytes();
        let rest = bytes.get(self.position.get()..).unwrap_or_default();
        let taken = &rest[..length(rest).min(rest.len())];
        self.position.update(|position| position + taken.len());
        taken.to_vec()
    }

    fn encoding(&self) -> Encoding {
        if self.is_binary.get() { Encoding::Binary } else { self.text.encoding() }
    }

    fn string(&self, bytes: Vec<u8>) -> Value {
        Str::new(bytes, self.encoding()).into()
    }

    fn character(&self) -> Option<Value> {
        let bytes = self.take(|rest| crate::stdlib::character_width(rest, self.encoding()));
        (!bytes.is_empty()).then(|| self.string(bytes))
    }
}

fn at_end(vm: &Vm<'_>) -> Error {
    vm.error(&EOF_ERROR, "end of file reached")
}

fn readable<'v>(vm: &Vm<'_>, this: &'v Value) -> Result<&'v Buffer> {
    let buffer = buffer(vm, this)?;
    if buffer.is_readable.get() {
        Ok(buffer)
    } else {
        Err(vm.error(
            &IO_ERROR,
            if vm.is_a(this, &IO) { "closed stream" } else { "not opened for reading" },
        ))
    }
}

fn line(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result<Option<Value>> {
    let separator = match args.positional().values {
        [] => match vm.read_global(name!("$/"))? {
            Value::Str(text) if !text.is_empty() => Some(text.bytes().to_vec()),
            _ => return Err(vm.unsupported("reading lines while `$/` is empty")),
        },
        [Value::Nil] => None,
        [separator @ Value::Str(text)] if !text.is_empty() => Some(bytes_of(vm, separator)?),
        _ => return Err(vm.unsupported("reading by paragraphs or up to a limit")),
    };
    vm.step()?;
    let buffer = readable(vm, this)?;
    let end = |rest: &[u8]| {
        separator.as_ref().and_then(|it| Some(memchr::memmem::find(rest, it)? + it.len()))
    };
    let mut line = buffer.take(|rest| end(rest).unwrap_or(rest.len()));
    if line.is_empty() {
        return Ok(None);
    }
    buffer.line.update(|line| line + 1);
    if let Some(separator) =
        separator.filter(|separator| flag(args, "chomp") && line.ends_with(separator))
    {
        line.truncate(line.len() - separator.len());
        line.pop_if(|last| *last == b'\r' && separator == b"\n");
    }
    Ok(Some(buffer.string(line)))
}
