//! What an example wants compiled, as the hash that `compile_request` makes in Ruby.

use std::hash::Hash as _;

use bunraku_eval::Options;
use bunraku_eval::harness;
use bunraku_eval::host::path;
use bunraku_eval::node::Node;
use bunraku_model::value::Map;
use bunraku_model::{Semantics, Value};
use bunraku_ruby::{Hash, Vm};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Raising, Ruby};

/// What tells one environment of a suite from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Setup {
    name: String,
    module_path: String,
    hiera_config: String,
    settings: Vec<(String, String)>,
    /// What the specs have put into the temporary folder.
    pub(super) written: Vec<(String, Vec<u8>)>,
}

impl Setup {
    pub(super) fn laid_over(&self, mut options: Options) -> Options {
        let root = options.working_folder.clone().unwrap_or_default();
        let absolute = |given: &str| path::normalize(&path::join(&root, given)).into_owned();
        options.name = Some(self.name.clone());
        options.modulepath = Some(self.module_path.split_terminator(':').map(absolute).collect());
        options.hiera_config = Some(self.hiera_config.as_str())
            .filter(|file| !matches!(*file, "" | "/dev/null"))
            .map(absolute);
        options.settings.extend(self.settings.iter().cloned());
        options
    }
}

pub(crate) struct Request(pub(crate) Hash);

impl Request {
    /// The same for all requests that ask for the same.
    pub(crate) fn digest(&self, vm: &mut Vm<'_>) -> Raising<u128> {
        let mut bytes = Vec::with_capacity(32 << 10);
        spell(vm, &self.0.clone().into(), &mut bytes)?;
        let mut hasher = Xxh3Default::new();
        (bytes, vm.written_files()).hash(&mut hasher);
        Ok(hasher.digest128())
    }

    fn field(&self, name: &str) -> Ruby {
        self.0.get_symbol(name).unwrap_or_default()
    }

    fn text(&self, vm: &mut Vm<'_>, name: &str) -> Raising<String> {
        Ok(vm.to_s(&self.field(name))?.to_string())
    }

    /// The hash in a field, or all the hashes of a list there, merged.
    fn map(&self, vm: &mut Vm<'_>, name: &str) -> Raising<Map> {
        let parts = match self.field(name) {
            Ruby::Array(parts) => parts.to_vec(),
            one => vec![one],
        };
        let mut merged = Map::default();
        for part in parts {
            let entries = vm.to_hash(&part)?;
            merged.extend(with_text_keys(vm, &entries)?);
        }
        Ok(merged)
    }

    pub(crate) fn setup(&self, vm: &mut Vm<'_>) -> Raising<Setup> {
        let mut settings = Vec::new();
        for (name, value) in vm.to_hash(&self.field("settings"))?.iter() {
            settings.push((vm.to_s(&name)?.to_string(), vm.to_s(&value)?.to_string()));
        }
        settings.sort();
        Ok(Setup {
            name: self.text(vm, "environment")?,
            module_path: self.text(vm, "module_path")?,
            hiera_config: self.text(vm, "hiera_config")?,
            settings,
            written: vm.written_files(),
        })
    }

    /// The node for the agent's checks, whose facts name the providers that the spec has mocked.
    pub(crate) fn for_agent(&self, vm: &mut Vm<'_>, node: Node) -> Raising<Node> {
        let mut facts = Map::clone(&node.facts);
        facts.extend(self.map(vm, "provider_facts")?);
        Ok(Node { facts: bunraku_model::value::Collection::new(facts), ..node })
    }

    pub(crate) fn node(&self, vm: &mut Vm<'_>, semantics: &Semantics) -> Raising<Node> {
        let name = self.text(vm, "node")?;
        let facts = self.facts(vm, &name, semantics)?;
        let network = facts.get("networking").and_then(Value::as_hash);
        let server_facts = [("servername", "fqdn"), ("serverip", "ip")].into_iter();
        let trusted = [
            ("authenticated", Value::from("remote")),
            ("extensions", self.map(vm, "extensions")?.into()),
            ("external", self.map(vm, "external")?.into()),
        ];
        Ok(Node {
            server_facts: server_facts
                .filter_map(|(key, fact)| Some((key.into(), network?.get(fact)?.clone())))
                .collect(),
            trusted: trusted.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            parameters: self.map(vm, "parameters")?,
            manifest: Some(self.text(vm, "code")?),
            facts: bunraku_model::value::Collection::new(facts),
            ..Node::new(name)
        })
    }

    /// The defaults, with what the node's name tells where they are silent, and then the example's.
    fn facts(&self, vm: &mut Vm<'_>, node: &str, semantics: &Semantics) -> Raising<Map> {
        let (host, domain) = node.split_once('.').unwrap_or((node, node));
        let network = [("hostname", host), ("fqdn", node), ("domain", domain)];
        let address = ("ipaddress6", "FE80:0000:0000:0000:AAAA:AAAA:AAAA");
        let mut own = [&network[..], &[("clientcert", node)]].concat();
        own.extend(self.field("has_real_facter").is_truthy().then_some(address));
        let name_node = |facts: &mut Map, overrides: bool| {
            let fill = |facts: &mut Map, entries: &[(&str, &str)]| {
                for &(key, text) in entries {
                    let slot = facts.entry(key.into()).or_default();
                    if overrides || slot.is_undef() {
                        *slot = text.into();
                    }
                }
            };
            fill(facts, &own);
            let mut inner =
                facts.get("networking").and_then(Value::as_hash).cloned().unwrap_or_default();
            fill(&mut inner, &network);
            facts.insert("networking".into(), inner.into());
        };
        let mut facts = self.map(vm, "default_facts")?;
        name_node(&mut facts, false);
        facts.insert("clientversion".into(), semantics.version.into());
        facts.insert("environment".into(), self.text(vm, "environment")?.into());
        facts.extend(self.map(vm, "facts")?);
        if self.field("node_gives_facts").is_truthy() {
            name_node(&mut facts, true);
        }
        Ok(facts
            .into_iter()
            .map(|(key, value)| (key.to_string().to_lowercase().into(), value))
            .collect())
    }
}

fn with_text_keys(vm: &mut Vm<'_>, entries: &Hash) -> Raising<Map> {
    let mut map = Map::with_capacity_and_hasher(entries.len(), Default::default());
    for (key, value) in entries.iter() {
        let key = Value::from(&*vm.to_s(&key)?.text());
        map.insert(key, fact(vm, &value)?);
    }
    Ok(map)
}

fn fact(vm: &mut Vm<'_>, value: &Ruby) -> Raising<Value> {
    match value {
        Ruby::Str(text) => Ok(Value::from_bytes(&text.bytes())),
        Ruby::Int(number) => Ok(Value::Int(*number)),
        Ruby::Hash(entries) => vm.nested(|vm| with_text_keys(vm, entries)).map(Value::from),
        Ruby::Array(items) => vm.nested(|vm| items.iter().map(|item| fact(vm, &item)).collect()),
        other => harness::from_ruby(vm, other),
    }
}

/// Writes a value so that no other is written the same.
fn spell(vm: &mut Vm<'_>, value: &Ruby, out: &mut Vec<u8>) -> Raising<()> {
    let mut tagged = |tag: u8, length: usize, bytes: &[u8]| {
        out.push(tag);
        out.extend((length as u32).to_le_bytes());
        out.extend_from_slice(bytes);
    };
    match value {
        Ruby::Nil => out.push(b'n'),
        Ruby::True => out.push(b't'),
        Ruby::False => out.push(b'f'),
        Ruby::Int(number) => tagged(b'i', 8, &number.to_le_bytes()),
        Ruby::Str(text) => tagged(b's', text.len(), &text.bytes()),
        Ruby::Symbol(name) => tagged(b':', name.as_str().len(), name.as_str().as_bytes()),
        Ruby::Array(items) => {
            tagged(b'[', items.len(), &[]);
            vm.nested(|vm| items.iter().try_for_each(|item| spell(vm, &item, out)))?;
        }
        Ruby::Hash(entries) => {
            tagged(b'{', entries.len(), &[]);
            vm.nested(|vm| {
                entries
                    .iter()
                    .try_for_each(|(key, item)| spell(vm, &key, out).and(spell(vm, &item, out)))
            })?;
        }
        other => {
            let mut hasher = Xxh3Default::new();
            let adopted = harness::from_ruby(vm, other)?;
            (adopted.type_name(), &adopted).hash(&mut hasher);
            tagged(b'?', 16, &hasher.digest128().to_le_bytes());
        }
    }
    Ok(())
}
