//! External node classifiers.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use bunraku_hiera::{Classes, Format, read_data};
use bunraku_model::{Result, Source, bail, error};

use super::{Classification, NodeSource};
use crate::files;

/// The size of the longest answer.
const MAX_ANSWER_BYTES: u64 = 16 << 20;

/// A program that takes a node's name and prints its classes as YAML.
///
/// As in Puppet, printing nothing means that it does not know the node, and any exit status but 0
/// is an error.
#[derive(Clone, Debug)]
pub struct Classifier {
    /// The program.
    pub program: String,
    /// The arguments that come before the node's name.
    pub arguments: Vec<String>,
    /// How long it may take for one node.
    pub timeout: Duration,
}

impl NodeSource for Classifier {
    fn find(&self, name: &str) -> Result<Option<Classification>> {
        let program = &self.program;
        if name.starts_with('-') {
            bail!(BadNodeName, "the classifier would take the name '{name}' for an option");
        }
        let (status, answer, complaint) = self
            .run(name)
            .map_err(|cause| error!(NodeSource, "the classifier '{program}' failed: {cause}"))?;
        if !status.success() {
            let error = error!(NodeSource, "the classifier '{program}' ended with {status}");
            return Err(match complaint.trim() {
                "" => error,
                complaint => error.hint(format!("it said: {complaint}")),
            });
        }
        if answer.trim().is_empty() {
            return Ok(None);
        }
        // Puppet reads even JSON as YAML. It refuses dates and objects, but takes symbols.
        let answer = Source::inline(answer);
        let read = |classes| read_data(&answer, Format::Yaml, classes);
        let answer = read(Classes::Data).and_then(|_| read(Classes::Any));
        let found = answer.and_then(|answer| Classification::from_value(&answer.value));
        found.map(Some).map_err(|mut error| {
            error.message =
                format!("bad answer from the classifier '{program}': {}", error.message);
            error
        })
    }
}

impl Classifier {
    /// Like Puppet's `external_nodes`, the command may hold arguments after the program.
    pub fn new(command: &str, timeout: Duration) -> Classifier {
        if Path::new(command).is_file() {
            return Classifier {
                program: files::absolute(command),
                arguments: Vec::new(),
                timeout,
            };
        }
        let mut words = command.split_whitespace().map(str::to_owned);
        Classifier {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
            timeout,
        }
    }

    fn run(&self, name: &str) -> io::Result<(ExitStatus, String, String)> {
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .arg(name)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let finished = self.finish(&mut child);
        if finished.is_err() {
            // It may have ended by now, and the first error is the one that matters.
            let _ = child.kill().and_then(|()| child.wait());
        }
        finished
    }

    fn finish(&self, child: &mut Child) -> io::Result<(ExitStatus, String, String)> {
        let deadline = Instant::now() + self.timeout;
        let late = || io::Error::other(format!("no answer within {:?}", self.timeout));
        let pipes = [drain(child.stdout.take()), drain(child.stderr.take())];
        let [answer, complaint] = pipes.map(|pipe| {
            let left = deadline.saturating_duration_since(Instant::now());
            pipe.recv_timeout(left).map_err(|_| late())?
        });
        let (answer, complaint) = (answer?, complaint.unwrap_or_default());
        loop {
            match child.try_wait()? {
                Some(status) => return Ok((status, answer, complaint)),
                None if Instant::now() > deadline => return Err(late()),
                None => thread::sleep(Duration::from_micros(100)),
            }
        }
    }
}

/// Reads a pipe on a thread of its own, which a stuck program cannot make us wait for.
fn drain(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<io::Result<String>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(pipe) = pipe {
        thread::spawn(move || {
            let mut pipe = pipe.take(MAX_ANSWER_BYTES);
            let text = io::read_to_string(&mut pipe);
            let limit = MAX_ANSWER_BYTES >> 20;
            sender.send(match pipe.limit() {
                0 => Err(io::Error::other(format!("its answer is past the limit of {limit} MiB"))),
                _ => text,
            })
        });
    }
    receiver
}
