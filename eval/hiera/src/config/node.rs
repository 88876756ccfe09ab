//! A value of `hiera.yaml` that knows where it is written.

use std::sync::Arc;

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Diagnostic, Place, Result, Source, Value, error};
use smol_str::{SmolStr, ToSmolStr};

use crate::read;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub value: &'a Value,
    source: &'a Arc<Source>,
    path: Vec<SmolStr>,
}

impl<'a> Node<'a> {
    pub fn root(source: &'a Arc<Source>, value: &'a Value) -> Node<'a> {
        Node { value, source, path: Vec::new() }
    }

    fn child(&self, step: SmolStr, value: &'a Value) -> Node<'a> {
        let path = self.path.iter().cloned().chain([step]).collect();
        Node { value, source: self.source, path }
    }

    pub fn place(&self) -> Place {
        read::locate(self.source, &self.path.iter().map(SmolStr::as_str).collect::<Vec<_>>())
    }

    /// A fault that Puppet reports in the file.
    pub fn fault(&self, message: String) -> Diagnostic {
        error!(BadHieraConfig, "{message}").at(self.place())
    }

    /// A fault in the file's shape, which Puppet reports at the lookup that made it read the file.
    pub fn misshapen(&self, problem: &str) -> Diagnostic {
        let subject = match self.path.is_empty() {
            true => "hiera.yaml".to_owned(),
            false => format!("'{}' in hiera.yaml", self.path.join(".")),
        };
        error!(BadHieraConfig, "{subject} {problem}").label(self.place(), "written here")
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.misshapen(&format!("must be {what}, not {}", self.value.describe()))
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        Some(self.child(key.into(), self.value.as_hash()?.get(key)?))
    }

    /// The entry for a key that has a default, which also replaces null and false.
    pub fn get_set(&self, key: &str) -> Option<Node<'a>> {
        self.get(key).filter(|node| node.value.is_truthy())
    }

    pub fn require(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| self.misshapen(&format!("needs the key '{key}'")))
    }

    pub fn hash(&self) -> Result<&'a Collection<Map>> {
        match self.value {
            Value::Hash(entries) => Ok(entries),
            _ => Err(self.expected("a hash")),
        }
    }

    /// Checks that this is a hash with no keys but those in the `groups`.
    pub fn allow_keys(&self, groups: &[&[&str]]) -> Result<()> {
        let allowed = || groups.iter().copied().flatten();
        match self.hash()?.keys().find(|key| !allowed().any(|name| key.as_str() == Some(name))) {
            None => Ok(()),
            Some(key) => {
                let key = key.to_smolstr();
                let unknown = self.child(key.clone(), self.value);
                Err(unknown.misshapen("is not a known key").suggest(&key, allowed()))
            }
        }
    }

    pub fn items(&self) -> Result<Vec<Node<'a>>> {
        let items = self.value.as_array().ok_or_else(|| self.expected("an array"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, item)| self.child(index.to_smolstr(), item))
            .collect())
    }

    /// The items of an array, or else the value alone.
    pub fn one_or_many(&self) -> Vec<Node<'a>> {
        match self.value {
            Value::Array(_) => self.items().unwrap_or_default(),
            _ => vec![self.clone()],
        }
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.value.as_str() {
            Some("") => Err(self.misshapen("cannot be empty")),
            Some(text) => Ok(text),
            None => Err(self.expected("a string")),
        }
    }

    /// The string under `key`, or `default` if there is no such key.
    pub fn text_or(&self, key: &str, default: &'a str) -> Result<&'a str> {
        self.get(key).map_or(Ok(default), |node| node.text())
    }

    /// The one of `keys` that this hash has.
    pub fn at_most_one(&self, keys: &[&'static str]) -> Result<Option<(&'static str, Node<'a>)>> {
        let mut present = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((second, node))) => {
                Err(node.fault(format!("'{first}' and '{second}' cannot both be given")))
            }
            (only, _) => Ok(only),
        }
    }
}

pub(super) fn texts(nodes: &[Node]) -> Result<Vec<SmolStr>> {
    nodes.iter().map(|node| node.text().map(SmolStr::new)).collect()
}
