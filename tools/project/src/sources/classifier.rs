//! External node classifiers.

use std::io;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use bunraku_eval::host::run_program;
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
        let failed = |cause| error!(NodeSource, "the classifier '{program}' failed: {cause}");
        let Output { status, stdout, stderr } = self.run(name).map_err(failed)?;
        if !status.success() {
            let error = error!(NodeSource, "the classifier '{program}' ended with {status}");
            return Err(match String::from_utf8_lossy(&stderr).trim() {
                "" => error,
                complaint => error.hint(format!("it said: {complaint}")),
            });
        }
        let answer = io::read_to_string(&*stdout).map_err(failed)?;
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

    fn run(&self, name: &str) -> io::Result<Output> {
        let mut left = self.timeout;
        let late = || io::Error::other(format!("no answer within {:?}", self.timeout));
        let mut command = Command::new(&self.program);
        run_program(command.args(&self.arguments).arg(name), MAX_ANSWER_BYTES, |wait| {
            left = left.checked_sub(wait).ok_or_else(late)?;
            Ok(())
        })
    }
}
