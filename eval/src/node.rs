//! Nodes: what is known about a machine before its catalog is compiled.

use std::sync::Arc;

use bunraku_formats::Document;
use bunraku_hiera::{Classes, Format, read_data};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Result, Source, Value};

/// The input of one compile.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The name on the node's certificate.
    pub name: String,
    /// `$facts`, which are also top-scope variables.
    pub facts: Collection<Map>,
    /// Entries of `$trusted` that replace the defaults. See [`Node::trusted_data`].
    pub trusted: Map,
    /// Entries of `$server_facts` that add to or replace the defaults.
    pub server_facts: Map,
    /// The classes that a node source assigns, in its order.
    pub classes: Vec<Class>,
    /// The top-scope variables that a node source sets. They win over facts.
    pub parameters: Map,
    /// The environment that a node source assigns.
    pub environment: Option<String>,
    /// The node definition in the manifest that a node source names as this node's parent.
    pub parent: Option<String>,
    /// The PuppetDB of its server. With one, stored configs are on.
    pub puppetdb: Option<Arc<dyn crate::puppetdb::PuppetDb>>,
    /// Code that takes the place of the main manifest, for this node alone.
    pub manifest: Option<String>,
    /// Mixed into the host's seed, so that nodes can get different random numbers from one seed.
    pub salt: u64,
}

/// A class that a node source assigns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Class {
    /// The name of the class.
    pub name: String,
    /// Its arguments. With none, the class is included; with some, it is declared like a resource.
    pub parameters: Map,
}

impl Node {
    /// A node with no facts and no classes.
    pub fn new(name: impl Into<String>) -> Node {
        Node { name: name.into(), ..Node::default() }
    }

    /// The value of `$trusted`.
    pub fn trusted_data(&self) -> Map {
        let certname = self.trusted.get("certname").and_then(Value::as_str).unwrap_or(&self.name);
        let mut parts = certname.splitn(2, '.');
        let defaults = [
            ("authenticated", Value::from("local")),
            ("certname", Value::from(certname)),
            ("extensions", Value::from(Map::default())),
            ("hostname", Value::from(parts.next())),
            ("domain", Value::from(parts.next())),
            ("external", Value::from(Map::default())),
        ];
        let defaults = defaults.into_iter().map(|(key, value)| (Value::from(key), value));
        defaults.chain(self.trusted.clone()).collect()
    }
}

/// Reads a file that the user gives, which is JSON if it looks so and YAML otherwise.
pub fn read_value(source: &Arc<Source>) -> Result<Value> {
    let text = source.text().trim_start_matches('\u{feff}').trim_start();
    let read = |format| read_data(source, format, Classes::Any).map(|read: Document<_>| read.value);
    let is_named_json =
        source.path().is_some_and(|it| it.ends_with(".json") || it.ends_with(".facts"));
    // If the text's start or the file's name says JSON, the fault to report is JSON's.
    match (text.starts_with(['{', '[']), is_named_json) {
        (true, true) => read(Format::Json),
        (false, false) => read(Format::Yaml),
        _ => read(Format::Json).or_else(|fault| read(Format::Yaml).map_err(|_| fault)),
    }
}
