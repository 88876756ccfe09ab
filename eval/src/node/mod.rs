//! Nodes: what is known about a machine before its catalog is compiled, and where it comes from.

mod classifier;
mod facts;
#[cfg(feature = "ldap")]
mod ldap;
mod legacy;
mod source;

use std::sync::Arc;

use bunraku_model::Value;
use bunraku_model::value::Map;
pub use classifier::Classifier;
pub use facts::{FactPath, Facts, read_value};
#[cfg(feature = "ldap")]
pub use ldap::{Ldap, LdapOptions};
pub use source::{Classification, NodeSource};

/// The input of one compile.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The name on the node's certificate.
    pub name: String,
    /// `$facts`, which are also top-scope variables.
    pub facts: Arc<Map>,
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

    /// Takes on what a node source says, in addition to what the node has.
    pub fn classify(&mut self, classification: Classification) {
        for class in classification.classes {
            self.classes.retain(|known| known.name != class.name);
            self.classes.push(class);
        }
        self.parameters.extend(classification.parameters);
        self.environment = self.environment.take().or(classification.environment);
        self.parent = classification.parent.or(self.parent.take());
    }

    /// Drops the facts that Puppet 8's agents no longer send, such as `osfamily`.
    pub fn drop_legacy_facts(&mut self) {
        legacy::drop_from(Arc::make_mut(&mut self.facts));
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
