//! Ruby code through whole environments in memory.

mod catalog;
mod functions;
mod http;
mod identity;
mod overrides;
mod resource_types;
mod state;
mod templates;

use std::sync::Arc;

use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, Source, Value};

use crate::host::Memory;
use crate::node::{Node, read_value};
use crate::{Environment, Options};

/// An environment with one module, `m`, from which the paths of `files` start.
fn open(manifest: &str, files: &[(&str, &str)]) -> Environment {
    let memory =
        Memory::new().with("/env/manifests/site.pp", manifest).with("/env/stubs/none.pp", "");
    let memory = files.iter().fold(memory, |memory, (path, text)| {
        memory.with(&crate::host::path::normalize(&format!("/env/modules/m/{path}")), *text)
    });
    let options = Options { stubs: vec!["/env/stubs".to_owned()], ..Options::new("/env") };
    Environment::open(Arc::new(memory.host()), options).unwrap()
}

fn node() -> Node {
    let facts = r#"{"os": {"family": "Debian"}, "role": "web", "with-dash": 2}"#;
    let Ok(Value::Hash(facts)) = read_value(&Source::inline(facts)) else { panic!("no facts") };
    Node { facts, ..Node::new("web1") }
}

/// The value of `code`, as interpolation gives it.
fn show(code: &str, files: &[(&str, &str)]) -> String {
    open("", files).evaluate(&node(), code).result.unwrap().to_string()
}

fn compile(manifest: &str, files: &[(&str, &str)]) -> Result<Catalog, Diagnostic> {
    open(manifest, files).compile(&node()).result
}

/// An error with its labels and hints, one a line.
fn fault(manifest: &str, files: &[(&str, &str)]) -> String {
    let error = compile(manifest, files).unwrap_err();
    let labels = error.labels.iter().map(|label| format!("\n  {}: {}", label.place, label.message));
    let hints = error.hints.iter().map(|hint| format!("\n  hint: {hint}"));
    format!("{error}{}", labels.chain(hints).collect::<String>())
}
