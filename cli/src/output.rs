//! Results on standard output.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use bunraku_model::{Result, Value};
use bunraku_project::files::unwritable;
use bunraku_project::values::{to_json, to_text};

use crate::args::Format;

static IS_PIPE_CLOSED: AtomicBool = AtomicBool::new(false);

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            IS_PIPE_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.map_err(|cause| unwritable("standard output", cause)),
    }
}

/// Whether the reader of standard output has gone.
pub fn is_pipe_closed() -> bool {
    IS_PIPE_CLOSED.load(Ordering::Relaxed)
}

/// As text, a string stays as it is, and other values are in Puppet's notation.
pub fn print_value(value: &Value, format: Format) -> Result<()> {
    let mut text = match (format, value.as_bytes()) {
        (Format::Json, _) => format!("{:#}", to_json(value)).into_bytes(),
        (Format::Text, Some(bytes)) => bytes.to_vec(),
        (Format::Text, None) => to_text(value).into_bytes(),
    };
    text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
    print(text)
}
