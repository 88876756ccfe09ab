//! `environment.conf`. What is expected comes from Puppet 8.10.

use std::sync::Arc;
use std::time::Duration;

use bunraku_eval::host::{Memory, Sandbox};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_model::{Name, Result};

fn open(conf: &str) -> Result<Environment> {
    let files = Memory::new().with("/e[1]/environment.conf", conf).with("/e[1]/site/m/x", "");
    let options = Options { basemodulepath: vec!["/base".into()], ..Options::new("/e[1]") };
    Environment::open(Arc::new(files.host()), options)
}

fn setting(conf: &str, name: &str) -> String {
    let value =
        |env: Environment| env.evaluate(&Node::new("n"), &format!("$settings::{name}")).result;
    open(conf).and_then(value).map_or_else(|error| error.code.to_string(), |it| it.to_string())
}

#[test]
fn settings_are_read_as_puppet_reads_them() {
    let cases = [
        ("", "modulepath", "R/modules:/base"),
        ("", "manifest", "R/manifests"),
        ("manifest = one\nmanifest = two", "manifest", "R/one"),
        ("[x]\nmanifest = q\r\n[main]\r\nmanifest = 'r {owner = x}'\r\n", "manifest", "R/r"),
        ("manifest =", "manifest", "R"),
        ("modulepath =", "modulepath", ""),
        ("modulepath = a::b:", "modulepath", "R/a:R:R/b"),
        (
            "modulepath = s*:$codedir/m*:a/$environment:a$",
            "modulepath",
            "R/site:R/a/$environment:R/a$",
        ),
        ("config_version = 'bin/v $environment'", "config_version", "R/bin/v e[1]"),
        ("environment_timeout = 3m", "all_local['environment_timeout']", "180"),
        ("rich_data = False", "rich_data", "false"),
        ("modulepath = ~/x", "modulepath", "unsupported"),
    ];
    for (conf, name, expected) in cases {
        assert_eq!(setting(conf, name).replace("/e[1]", "R"), expected, "{conf}");
    }
}

#[test]
fn what_puppet_refuses_is_refused_at_its_line() {
    let lines = "modulepath = ${basemodulepath}:a|modulepath = {a,b}|foo = {x}|[a b]|=a|; c|\
                 environment_timeout = 0 # c|rich_data = no|modulepath = $nosuch";
    for line in lines.split('|') {
        let error = open(&format!("# first\n{line}")).err().expect(line);
        let found = (error.code.as_str(), error.place.as_ref().map(|place| place.line()));
        assert_eq!(found, ("bad-environment", Some(2)), "{line}");
    }
}

#[test]
fn without_rich_data_only_plain_values_pass() {
    let compile = |value: &str| {
        let code = format!("notify {{ a: message => {value} }}");
        let files = [("environment.conf", "rich_data = false"), ("manifests/site.pp", &code)];
        crate::environment(&files).compile(&Node::new("n")).result.map_err(|error| error.code)
    };
    assert!(compile("[1, {a => Notify[a]}]").is_ok());
    assert!(compile("Sensitive([1, {a => b}])").is_ok());
    assert_eq!(compile("[Deferred(f)]").unwrap_err(), "unsupported");
}

#[test]
fn a_glob_over_looping_links_ends_at_the_time_limit() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a", "b", "c"] {
        std::os::unix::fs::symlink(".", folder.path().join(name)).unwrap();
    }
    let conf = format!("modulepath = {}none", "*/".repeat(30));
    std::fs::write(folder.path().join("environment.conf"), conf).unwrap();
    let mut options = Options::new(folder.path().to_str().unwrap());
    options.budget.time = Duration::from_millis(10);
    let opened = Environment::open(Arc::new(Sandbox::new(&options.root)), options);
    assert_eq!(opened.err().unwrap().code, "limit");
}

#[test]
fn the_name_of_a_node_is_not_kept() {
    let env = crate::environment(&[("manifests/site.pp", "node default { }")]);
    assert!(env.compile(&Node::new("one-of-many")).result.is_ok());
    assert_eq!(Name::find("one-of-many"), None);
}

#[test]
fn defaults_follow_the_folders_that_they_are_in() {
    let settings = [("confdir", "/c"), ("certdir", "/certs"), ("vardir", "/v")];
    let settings = settings.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    let host = Memory::new().with("/e/environment.conf", "").host();
    let env = Environment::open(Arc::new(host), Options { settings, ..Options::new("/e") });
    let code = "[$settings::hostcrl, $settings::localcacert, $settings::factpath].join(' ')";
    let paths = env.unwrap().evaluate(&Node::new("n"), code).result.unwrap();
    assert_eq!(paths.as_str(), Some("/c/ssl/crl.pem /certs/ca.pem /v/lib/facter:/v/facts"));
}
