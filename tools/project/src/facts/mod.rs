//! Facts, in the forms in which people have them.

mod forms;
mod legacy;
mod path;

use std::sync::Arc;

use bunraku_eval::node::{Node, read_value};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Dialect, Result, Semantics, Source, Value, error};
use forms::Unwrapped;
pub use legacy::drop_legacy_facts;
pub use path::FactPath;
use path::dig;

/// The stored facts of one node.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The node's name, if the file tells it.
    pub name: Option<String>,
    /// The facts.
    pub values: Map,
    /// The node's trusted data, if the file has it.
    pub trusted: Map,
    /// Whether these come straight from Facter, and so lack what an agent adds.
    pub is_bare: bool,
}

impl Facts {
    /// Reads the facts of each node in a file.
    ///
    /// That can be the output of `facter` or `puppet facts` as JSON or YAML, a file of the server's
    /// caches of facts and nodes, of FacterDB or of `puppetdb export`, or rows of PuppetDB's `factsets`
    /// or `inventory`.
    pub fn read(source: &Arc<Source>) -> Result<Vec<Facts>> {
        let nodes = match read_value(source)? {
            Value::Array(nodes) => Collection::unwrap_or_clone(nodes),
            node => vec![node],
        };
        let facts = nodes.into_iter().map(Facts::from_value).collect::<Result<_>>();
        facts.map_err(|error| error.at(source.place(source.line_span(1))))
    }

    fn from_value(node: Value) -> Result<Facts> {
        let kind = node.type_name().to_owned();
        let Some(outer) = into_map(node) else {
            let error = error!(BadFacts, "expected a hash of facts, got {kind}");
            return Err(error.hint("`facter --json` and `puppet facts show` print such a hash"));
        };
        let Unwrapped { name, values, trusted, is_bare } = forms::unwrap(outer)?;
        Ok(Facts::new(name, values, trusted, is_bare))
    }

    fn new(name: Option<String>, mut values: Map, trusted: Option<Value>, is_bare: bool) -> Facts {
        // Servers before Puppet 4 kept the time of the upload among the facts.
        values.shift_remove("_timestamp");
        let stored = values.shift_remove("trusted");
        let trusted = trusted.or(stored).and_then(into_map).unwrap_or_default();
        values.values_mut().for_each(sanitize);
        let fact = |path: &[&str]| dig(&values, path.iter().copied())?.as_str();
        let name = name.or_else(|| {
            let certname = trusted.get("certname").and_then(Value::as_str);
            let fqdn = || fact(&["networking", "fqdn"]).or_else(|| fact(&["fqdn"]));
            let name = certname.or_else(|| fact(&["clientcert"])).map(str::to_owned);
            name.or_else(|| fqdn().map(str::to_lowercase))
        });
        Facts { name: name.filter(|name| !name.is_empty()), values, trusted, is_bare }
    }

    /// Makes these the facts of another host, by rewriting those that hold its names.
    pub fn rename(&mut self, name: &str) {
        let (hostname, domain) = name.split_once('.').unwrap_or((name, ""));
        for (key, text) in [("fqdn", name), ("hostname", hostname), ("domain", domain)] {
            if let Some(legacy) = self.values.get_mut(key) {
                *legacy = text.into();
            }
            FactPath::from(vec!["networking".into(), key.into()])
                .set(&mut self.values, text.into());
        }
        self.values.insert("clientcert".into(), name.into());
        for key in ["certname", "hostname", "domain"] {
            self.trusted.shift_remove(key);
        }
        self.name = Some(name.to_owned());
    }

    /// The node that sends these facts.
    pub fn into_node(mut self, name: String, dialect: Dialect) -> Node {
        if self.is_bare {
            let &Semantics { version, implementation, .. } = Semantics::of(dialect);
            if let Some(name) = implementation {
                self.values.entry("implementation".into()).or_insert_with(|| name.into());
            }
            self.values.insert("clientcert".into(), Value::from(&name));
            self.values.entry("clientversion".into()).or_insert_with(|| version.into());
            self.values.entry("puppetversion".into()).or_insert_with(|| version.into());
            self.values.entry("clientnoop".into()).or_insert(Value::Bool(false));
        }
        Node { facts: self.values.into(), trusted: self.trusted, ..Node::new(name) }
    }
}

fn into_map(value: Value) -> Option<Map> {
    if let Value::Hash(map) = value { Some(Collection::unwrap_or_clone(map)) } else { None }
}

/// Puppet turns a null among the facts into an empty string. The readers bound the depth.
fn sanitize(fact: &mut Value) {
    match fact {
        Value::Undef => *fact = Value::from(""),
        Value::Array(items) => Collection::make_mut(items).iter_mut().for_each(sanitize),
        Value::Hash(entries) => Collection::make_mut(entries).values_mut().for_each(sanitize),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Facts> {
        Facts::read(&Source::inline(text)).unwrap()
    }

    fn path(text: &str) -> FactPath {
        text.parse().unwrap()
    }

    #[test]
    fn every_form_gives_the_same_facts() {
        let forms = [
            r#"{"os": {"family": "Debian"}, "networking": {"fqdn": "A.example.com"}}"#,
            "os:\r\n  family: Debian\r\nclientcert: a.example.com",
            "\u{feff}{\"name\": \"a.example.com\", \"values\": {\"os\": {\"family\": \"Debian\"}}}",
            "--- !ruby/object:Puppet::Node::Facts\nname: a.example.com\nvalues:\n  os:\n    \
             family: Debian\ntimestamp: 2024-01-02 03:04:05.000000000 +00:00\n",
            r#"[{"certname": "a.example.com", "facts": {"os": {"family": "Debian"}}}]"#,
            r#"[{"certname": "a.example.com", "facts.os.family": "Debian", "facts.gone": null}]"#,
            r#"[{"facts": {"os": {"family": "Debian"}}, "trusted.certname": "a.example.com"}]"#,
            r#"{"certname": "a.example.com", "producer": null, "values": {"os": {"family": "Debian"}}}"#,
            "--- !ruby/object:Puppet::Node\nname: a.example.com\nenvironment: production\n\
             parameters: {os: {family: Debian}, environment: production}",
            "--- !ruby/object:Puppet::Node\nname: a.example.com\nparameters: {tier: 1}\nfacts: \
             !ruby/object:Puppet::Node::Facts {name: a.example.com, values: {os: {family: Debian}}}",
            r#"[{"certname": "a.example.com", "facts": {"href": "/",
                 "data": [{"name": "os", "value": {"family": "Debian"}}]}}]"#,
        ];
        for form in forms {
            let facts = &read(form)[0];
            assert_eq!(facts.name.as_deref(), Some("a.example.com"), "{form}");
            assert_eq!(path("os.family").get(&facts.values), Some(&"Debian".into()), "{form}");
            assert_eq!(facts.values.len(), 1 + usize::from(facts.is_bare), "{form}");
        }
    }

    #[test]
    fn bare_facts_get_what_an_agent_adds() {
        let node = |text| read(text).remove(0).into_node("a".into(), Dialect::V7);
        assert_eq!(node(r#"{"x": null}"#).facts.get("clientversion"), Some(&"7.23.0".into()));
        assert_eq!(node(r#"{"x": null}"#).facts.get("puppetversion"), Some(&"7.23.0".into()));
        assert_eq!(node(r#"{"x": null}"#).facts.get("x"), Some(&"".into()));
        assert!(node(r#"{"name": "a", "values": {}}"#).facts.is_empty());
    }

    #[test]
    fn trusted_data_comes_along() {
        let text = r#"{"certname": "a.b", "facts": {"trusted": {"authenticated": "remote"}}}"#;
        let node = read(text).remove(0).into_node("a.b".into(), Dialect::V8);
        assert!(node.facts.is_empty());
        assert_eq!(node.trusted_data().get("authenticated"), Some(&"remote".into()));
        assert_eq!(node.trusted_data().get("domain"), Some(&"b".into()));
    }

    #[test]
    fn paths_reach_into_hashes_and_arrays() {
        let mut facts = read(r#"{"a": [1, {"b": 2}], "c": 3}"#).remove(0).values;
        path("a.1.b").set(&mut facts, 4.into());
        path("c.\"d.e\"").set(&mut facts, 5.into());
        assert_eq!(facts, read(r#"{"a": [1, {"b": 4}], "c": {"d.e": 5}}"#)[0].values);
    }

    #[test]
    fn only_facters_own_legacy_facts_are_dropped() {
        let text = r#"{"name": "a", "values": {"osfamily": 1, "interfaces": "eth0",
            "network_eth0": 1, "network_zone": 1, "processor0": 1, "processors": 1}}"#;
        let mut node = read(text).remove(0).into_node("a".into(), Dialect::V8);
        drop_legacy_facts(&mut node, &[]);
        let kept: Vec<_> = node.facts.keys().filter_map(Value::as_str).collect();
        assert_eq!(kept, ["network_zone", "processors"]);
    }
}
