//! What assigns classes and variables to nodes.

mod classifier;
#[cfg(feature = "ldap")]
mod ldap;

use bunraku_eval::node::{Class, Node};
use bunraku_model::value::Map;
use bunraku_model::{Result, Value, bail, error};
pub use classifier::Classifier;
#[cfg(feature = "ldap")]
pub use ldap::{Ldap, LdapOptions};

/// Something that knows which classes nodes get, such as a classifier or a directory.
pub trait NodeSource: Send + Sync {
    /// What the source says of a node, or `None` if it does not know it.
    ///
    /// A source that cannot be asked gives an error, never `None`.
    fn find(&self, name: &str) -> Result<Option<Classification>>;
}

/// What a node source says of one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classification {
    /// The classes to evaluate.
    pub classes: Vec<Class>,
    /// Top-scope variables.
    pub parameters: Map,
    /// The node's environment.
    pub environment: Option<String>,
    /// A parent that the source does not hold, and that the manifest must define.
    pub parent: Option<String>,
}

impl Classification {
    /// Gives a node all this, in addition to what it has.
    pub fn apply_to(self, node: &mut Node) {
        for class in self.classes {
            node.classes.retain(|known| known.name != class.name);
            node.classes.push(class);
        }
        node.parameters.extend(self.parameters);
        node.environment = node.environment.take().or(self.environment);
        node.parent = self.parent.or(node.parent.take());
    }

    /// Reads a hash with `classes`, `parameters` and `environment`, as a classifier prints it.
    pub fn from_value(answer: &Value) -> Result<Classification> {
        let Some(answer) = answer.as_hash() else {
            bail!(BadClassification, "expected a hash, got {}", answer.type_name());
        };
        if let Some(key) = answer.keys().find(|key| key.as_str().is_none()) {
            bail!(BadClassification, "expected a String as a key, got {}", key.type_name());
        }
        let entry = |key: &str| answer.get(key).unwrap_or(&Value::Undef);
        let plain = |name| text(name, "a class").map(|name| Class { name, ..Class::default() });
        let classes = match entry("classes") {
            Value::Undef | Value::Bool(false) => Ok(Vec::new()),
            Value::Array(names) => names.iter().map(plain).collect(),
            Value::Hash(classes) => (classes.iter())
                .map(|(name, arguments)| {
                    let name = text(name, "a class")?;
                    Ok(Class { parameters: class_arguments(arguments, &name)?, name })
                })
                .collect(),
            other => {
                let kind = other.type_name();
                bail!(BadClassification, "expected an array or a hash for 'classes', got {kind}")
            }
        };
        let environment = Some(entry("environment")).filter(|name| name.is_truthy());
        Ok(Classification {
            classes: classes?,
            parameters: hash(entry("parameters"), "parameters")?,
            environment: environment.map(|name| text(name, "the environment")).transpose()?,
            parent: None,
        })
    }
}

fn text(value: &Value, owner: &str) -> Result<String> {
    let kind = value.type_name();
    let wrong = || error!(BadClassification, "expected a name for {owner}, got {kind}");
    value.as_str().map(str::to_owned).ok_or_else(wrong)
}

fn class_arguments(value: &Value, class: &str) -> Result<Map> {
    // Some classifiers print a class without arguments so, and Puppet takes it.
    let is_empty = value.as_str() == Some("") || value.as_array().is_some_and(<[Value]>::is_empty);
    if is_empty { Ok(Map::default()) } else { hash(value, class) }
}

fn hash(value: &Value, owner: &str) -> Result<Map> {
    match value {
        Value::Hash(entries) => Ok(Map::clone(entries)),
        Value::Undef | Value::Bool(false) => Ok(Map::default()),
        _ => {
            bail!(BadClassification, "expected a hash for '{owner}', got {}", value.type_name())
        }
    }
}
