//! The compiler through its library interface.

mod aliases;
mod collectors;
mod conf;
mod inspection;
mod language;
mod layers;
mod limits;
mod oddities;
mod reads;
mod reloading;
mod shared_work;
mod sharing;
mod wording;

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options, Outcome};
use bunraku_model::catalog::Catalog;

/// An environment in `/env` that holds these files.
fn environment(files: &[(&str, &str)]) -> Environment {
    let memory = files
        .iter()
        .fold(Memory::new(), |memory, (path, text)| memory.with(&format!("/env/{path}"), *text));
    let options = Options { name: Some("production".into()), ..Options::new("/env") };
    Environment::open(Arc::new(memory.host()), options).unwrap()
}

fn compile(code: &str) -> Outcome<Catalog> {
    environment(&[("manifests/site.pp", code)]).compile(&Node::new("node"))
}

fn json(catalog: &Catalog) -> String {
    let mut bytes = Vec::new();
    catalog.write_json(&mut bytes);
    String::from_utf8(bytes).unwrap()
}
