//! Tests a class as rspec-puppet would: from files in memory, with a function of its own in place
//! of one that needs a server.
//!
//! `cargo run -p bunraku-eval --example test_a_class`

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::model::{Result, Value};
use bunraku_eval::node::Node;
use bunraku_eval::{CustomFunction, Environment, Manifest, Options};

const CLASS: &str = r#"
class database (Integer $port) {
  file { '/etc/database.conf':
    content => "port=${port} password=${vault::secret('database')}",
    notify  => Service['database'],
  }
  service { 'database': ensure => running }
}
"#;

fn main() -> Result<()> {
    let host = Memory::new()
        .with("/env/modules/database/manifests/init.pp", CLASS)
        .with("/env/hiera.yaml", "version: 5")
        .with("/env/data/common.yaml", "database::port: 5432")
        .host();
    let secret =
        CustomFunction::new("vault::secret", |keys| Ok(Value::from(format!("fake-{}", keys[0]))));
    let options = Options {
        manifest: Some(Manifest::Code("include database".into())),
        functions: vec![secret],
        ..Options::new("/env")
    };

    let catalog = Environment::open(Arc::new(host), options)?.compile(&Node::new("db1")).result?;

    let file = catalog.resource("File", "/etc/database.conf").expect("the file is declared");
    assert_eq!(file.parameter("content"), Some(&"port=5432 password=fake-database".into()));
    assert_eq!(file.parameter("notify"), Some(&"Service[database]".into()));
    assert!(file.tags.contains("database"));
    println!("{file} is as expected");
    Ok(())
}
