//! Running a program that may never end.

use std::io::{self, Read};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// How long a wait for output lasts before the caller is asked again.
const TICK: Duration = Duration::from_millis(20);
/// The same for the end of a program that has closed its output, which mostly follows at once.
const LAST_TICK: Duration = Duration::from_micros(100);

/// Runs a program with no input, and gives at most `most_bytes` of each of its outputs.
///
/// `after_wait` is told of each stretch of waiting. If it fails or unwinds, the program is killed.
pub fn run_program(
    command: &mut Command,
    most_bytes: u64,
    mut after_wait: impl FnMut(Duration) -> io::Result<()>,
) -> io::Result<Output> {
    let piped = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let Running(child) = &mut Running(piped.spawn()?);
    let pipes = [drain(child.stdout.take(), most_bytes), drain(child.stderr.take(), most_bytes)];
    let mut told = Instant::now();
    let mut tell = || after_wait(std::mem::replace(&mut told, Instant::now()).elapsed());
    let mut receive = |pipe: &Receiver<_>| loop {
        let received = pipe.recv_timeout(TICK);
        tell()?;
        if let Ok(bytes) = received {
            break bytes;
        }
    };
    let (stdout, stderr) = (receive(&pipes[0])?, receive(&pipes[1])?);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Output { status, stdout, stderr });
        }
        thread::sleep(LAST_TICK);
        tell()?;
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Reads a pipe on a thread of its own, which a stuck program cannot make us wait for.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    most_bytes: u64,
) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    let (mut pipe, mut bytes) = (pipe.expect("it is piped").take(most_bytes), Vec::new());
    thread::spawn(move || {
        let read = pipe.read_to_end(&mut bytes);
        let limit = most_bytes >> 20;
        sender.send(match pipe.limit() {
            0 => Err(io::Error::other(format!("its answer is past the limit of {limit} MiB"))),
            _ => read.map(|_| bytes),
        })
    });
    receiver
}
