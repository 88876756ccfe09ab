//! Lookups through whole environments in memory.

mod backends;
mod faults;
mod layers;
mod secrets;

use bunraku_model::{Diagnostic, Value};

use crate::host::Memory;
use crate::node::Node;
use crate::{Environment, Options};

/// A `hiera.yaml` of version 5 with one level for each line of `levels`.
fn config(levels: &str) -> String {
    let level = |(index, level)| format!("  - {{name: level{index}, {level}}}\n");
    format!("version: 5\nhierarchy:\n{}", levels.lines().enumerate().map(level).collect::<String>())
}

/// An environment in `/env` with the given hierarchy. Relative paths of `files` start there.
fn open(levels: &str, files: &[(&str, &str)], adjust: impl FnOnce(&mut Options)) -> Environment {
    let memory =
        Memory::new().with("/env/hiera.yaml", config(levels)).with("/env/manifests/site.pp", "");
    let memory = (files.iter()).fold(memory, |memory, (path, text)| {
        memory.with(&crate::host::path::join("/env", path), *text)
    });
    let mut options = Options::new("/env");
    adjust(&mut options);
    Environment::open(std::sync::Arc::new(memory.host()), options).unwrap()
}

fn with_data(common: &str) -> Environment {
    open("path: common.yaml", &[("data/common.yaml", common)], |_| {})
}

fn evaluate(environment: &Environment, code: &str) -> Result<Value, Diagnostic> {
    environment.evaluate(&Node::new("web1"), code).result
}

fn show(environment: &Environment, code: &str) -> String {
    evaluate(environment, code).unwrap().to_string()
}
