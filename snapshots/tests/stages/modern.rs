//! What differs between Puppet 7, Puppet 8, OpenVox 8 and OpenVox 9.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Options, Outcome};
use bunraku_model::Dialect::{self, OpenVox8, V7, V8, V9};
use bunraku_model::{Result, Source, Value};

const FACTS: &str = r#"{"osfamily": "Debian", "fqdn": "a.example.com", "hostname": "a",
    "interfaces": "eth0", "network_eth0": "10.0.0.0", "network_zone": "dmz", "os": {"family": "Debian"}}"#;

fn open(options: Options, files: &[(&str, &str)]) -> Result<Environment> {
    let host = Memory::new().with("/site/manifests/site.pp", "");
    files.iter().for_each(|(path, text)| host.write(&format!("/site/{path}"), *text));
    Environment::open(Arc::new(host.host()), options)
}

fn options(dialect: Dialect) -> Options {
    Options { dialect, ..Options::new("/site") }
}

fn node() -> Node {
    let Ok(Value::Hash(facts)) = read_value(&Source::inline(FACTS)) else { panic!("no facts") };
    Node { facts, ..Node::new("a.example.com") }
}

/// The value of an expression in each of today's dialects, or the code of its error.
fn values(code: &str) -> [String; 4] {
    [V7, V8, OpenVox8, V9].map(|dialect| {
        let result = open(options(dialect), &[]).unwrap().evaluate(&node(), code).result;
        result.map_or_else(|error| error.code.to_string(), |value| value.to_string())
    })
}

/// The title of the last resource in each of today's dialects, or the code of the error.
fn last_titles(manifest: &str) -> [String; 4] {
    [V7, V8, OpenVox8, V9].map(|dialect| {
        let environment = open(options(dialect), &[("manifests/site.pp", manifest)]).unwrap();
        match environment.compile(&node()).result {
            Ok(catalog) => catalog.resources.last().unwrap().title.to_string(),
            Err(error) => error.code.to_string(),
        }
    })
}

#[test]
fn openvox_names_itself() {
    assert_eq!(
        values("getvar('serverimplementation', none)"),
        ["none", "none", "openvox", "openvox"]
    );
    assert_eq!(values("$server_facts[serverversion]"), ["7.23.0", "8.10.0", "8.28.1", "9.0.0"]);
    let ruby =
        "inline_template('<%= Puppet.implementation if Puppet.respond_to?(:implementation) %>')";
    assert_eq!(values(ruby), ["", "", "openvox", "openvox"]);
}

#[test]
fn regsubst_gains_secrets_and_loses_its_encoding() {
    let secret = "regsubst([Sensitive(ab), cb], b, x).then |$all| { [$all[0].unwrap, $all] }";
    let done = "[ax, [Sensitive [value redacted], cx]]";
    assert_eq!(values(secret), ["type-mismatch", "type-mismatch", done, done]);
    assert_eq!(values("regsubst(ab, b, x, 'G', 'U')"), ["ax", "ax", "ax", "bad-argument"]);
}

#[test]
fn each_has_its_own_settings() {
    assert_eq!(values("$settings::preprocess_deferred"), ["true", "false", "false", "true"]);
    assert_eq!(values("$settings::pluginsync"), ["true", "true", "true", "unknown-variable"]);
    let settings = vec![("data_binding_terminus".to_owned(), "none".to_owned())];
    let error = open(Options { settings, ..options(V9) }, &[]).err().unwrap();
    assert_eq!(error.message, "version 9.0.0 has no setting 'data_binding_terminus'");
}

#[test]
fn openvox_9_has_no_environment_data_provider() {
    let files = [
        ("environment.conf", "environment_data_provider = function"),
        ("functions/environment/data.pp", "function environment::data() { { key => found } }"),
    ];
    let value = |dialect| {
        let environment = open(options(dialect), &files).unwrap();
        environment.evaluate(&node(), "lookup(key, undef, undef, none)").result.unwrap().to_string()
    };
    assert_eq!([OpenVox8, V9].map(value), ["found", "none"]);
}

#[test]
fn each_has_its_own_types() {
    let package = "package { p: environment => ['A=1'] }";
    assert_eq!(last_titles(package), ["unknown-parameter", "unknown-parameter", "p", "p"]);
    assert_eq!(last_titles("zone { z: }"), ["z", "z", "z", "unknown-resource-type"]);
    assert_eq!(last_titles("node /^a(?!b)/ { }")[2], "__node_regexp__alpquexbrp");
}

#[test]
fn openvox_9_runs_on_ruby_4() {
    let (tight, spaced) = (r#"{"a"=>1, :default=>2}"#, r#"{"a" => 1, default: 2}"#);
    for code in ["sprintf('%p', $hash)", "[$hash].join", "inline_template('<%= @hash %>')"] {
        let code = format!("$hash = {{ a => 1, default => 2 }} {code}");
        assert_eq!(values(&code), [tight, tight, tight, spaced], "{code}");
    }
    let (short, whole) = ("puppet:/a", "puppet:///a");
    assert_eq!(values("String(URI('puppet:///a'), '%s')"), [short, short, short, whole]);
    assert_eq!(values(r#"sprintf("%\n")"#), ["%\n", "%\n", "%\n", "bad-argument"]);
    let restored =
        "inline_template('<%= [File, Dir, FileTest].map { _1.respond_to?(:exists?) } %>')";
    assert_eq!(values(restored)[3], "[true, true, false]");
    let pson = "inline_template('<%= [1].respond_to?(:to_pson) %>')";
    assert_eq!(values(pson), ["true", "false", "false", "false"]);
}

const OLD_SITE: [(&str, &str); 5] = [
    (
        "manifests/site.pp",
        "$all = [$osfamily, $::fqdn, $facts['hostname'], $facts.dig('network_eth0')]
         $own = [$network_zone, $facts['os'], with(1) |$fqdn| { $fqdn }, getvar('facts.fqdn')]
         [1, 2].each |$n| { $again = $hostname }
         notify { lookup('motd'): message => template('m/t.erb') }",
    ),
    ("hiera.yaml", "version: 5\nhierarchy:\n- { name: os, path: '%{facts.osfamily}.yaml' }\n"),
    ("data/Debian.yaml", "other: 1\nmotd: 'on %{::hostname}'\n"),
    (
        "modules/m/templates/t.erb",
        "<%= @fqdn %>\n<%= scope['::osfamily'] %>\n<%= @facts['hostname'] %>",
    ),
    ("modules/m/manifests/init.pp", "class m { }"),
];

/// Each message with its place and its first hint.
fn messages<T>(outcome: &Outcome<T>) -> String {
    let lines = outcome.messages.iter().map(|message| {
        let (place, level) = (message.place.as_ref().unwrap(), message.level.as_str());
        let (file, hint) = (place.source.path().unwrap(), message.hints.first());
        let hint = hint.map(|hint| format!(": {hint}")).unwrap_or_default();
        format!("{file}:{}: {level}: {}{hint}\n", place.line(), message.message)
    });
    lines.collect()
}

#[test]
fn each_read_of_a_legacy_fact_gets_a_warning() {
    let compile = |options| open(options, &OLD_SITE).unwrap().compile(&node());
    let outcome = compile(options(V8));
    insta::assert_snapshot!(messages(&outcome));
    assert_eq!(outcome.legacy_facts, ["osfamily", "fqdn", "hostname", "network_eth0"]);
    assert_eq!(outcome.result.unwrap().resources.last().unwrap().title, "on a");

    assert_eq!(messages(&compile(options(V7))), "");
    let settings = vec![("include_legacy_facts".to_owned(), "true".to_owned())];
    assert_eq!(messages(&compile(Options { settings, ..options(V9) })), "");
}

#[test]
fn a_legacy_fact_is_noticed_in_tests_and_copies() {
    let read = |code: &str| {
        let files = [("manifests/site.pp", &*format!("$it = {code}"))];
        let outcome = open(options(V8), &files).unwrap().compile(&node());
        outcome.result.map(|_| outcome.legacy_facts).unwrap()
    };
    for code in [
        "defined('$fqdn')",
        "'fqdn' in $facts",
        "($facts + { a => 1 })['fqdn']",
        "($facts - ['os']).dig('fqdn')",
        "inline_template('<%= has_variable?(\"fqdn\") %>')",
        "inline_template('<%= scope.exist?(\"::fqdn\") %>')",
        "inline_template('<%= @facts.key?(\"fqdn\") %>')",
        "inline_template('<%= { a: 1 }.merge(@facts.dup)[\"fqdn\"] %>')",
        "with($facts + { a => 1 }) |$all| { inline_template('<%= @all[\"fqdn\"] %>') }",
    ] {
        assert_eq!(read(code), ["fqdn"], "{code}");
    }
    for code in ["($facts + { fqdn => own })['fqdn']", "'fqdn' in { fqdn => 1 }", "defined('$os')"]
    {
        assert!(read(code).is_empty(), "{code}");
    }
}

#[test]
fn strict_decides_on_a_repeated_key() {
    let levels = |dialect, strict: &str| {
        let settings = vec![("strict".to_owned(), strict.to_owned())];
        let files = [("manifests/site.pp", "$hash = { a => 1, a => 2 }")];
        let outcome =
            open(Options { settings, ..options(dialect) }, &files).unwrap().compile(&node());
        let all = outcome.messages.into_iter().chain(outcome.result.err());
        Vec::from_iter(all.map(|message| message.level.as_str()))
    };
    assert_eq!(levels(V8, "warning"), ["warning"]);
    assert_eq!(levels(V7, "error"), ["error"]);
    assert!(levels(V9, "off").is_empty());
}

#[test]
fn a_survey_goes_on_past_what_strict_refuses() {
    let files = [
        (
            "manifests/site.pp",
            "$a = [$unset, '1' + 1,\n $fqdn, lookup(key), template('m/t.erb'), {} =~ M::Pair]",
        ),
        ("hiera.yaml", "version: 5"),
        ("data/common.yaml", "key: '%{nowhere}'"),
        ("modules/m/templates/t.erb", "\n<%= scope['gone'] %>"),
        ("modules/m/types/pair.pp", "type M::Pair = Struct[{ a => Any, a => Any }]"),
    ];
    let compile =
        |surveys| open(Options { surveys, ..options(V9) }, &files).unwrap().compile(&node());
    assert_eq!(compile(false).result.unwrap_err().code, "unknown-variable");
    let outcome = compile(true);
    insta::assert_snapshot!(messages(&outcome));
    assert!(outcome.result.is_ok());
}

#[test]
fn a_survey_looks_behind_ruby_that_fails_by_strict() {
    let code = "inline_template('<% raise %(too old) if Puppet[:strict] == :error %>') $a = $fqdn";
    let options = Options { surveys: true, ..options(V9) };
    let outcome = open(options, &[("manifests/site.pp", code)]).unwrap().compile(&node());
    assert_eq!(outcome.legacy_facts, ["fqdn"]);
    assert!(outcome.result.unwrap_err().message.contains("too old"));
}
