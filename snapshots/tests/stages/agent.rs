//! What the agent would say to a catalog.

use std::sync::Arc;

use bunraku_eval::agent::{Cause, Reason, Verdict};
use bunraku_eval::host::Memory;
use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Options};
use bunraku_model::catalog::Catalog;
use bunraku_model::{Source, Value};
use bunraku_snapshots::render;

const DEBIAN: &str = r#"{"kernel": "Linux", "os": {"family": "Debian", "name": "Debian", "release": {"major": "11"}}}"#;
const WINDOWS: &str = r#"{"kernel": "windows", "os": {"family": "windows", "name": "windows"}}"#;

/// A type with each kind of rule, two providers, and a type of the Resource API.
const MODULE: [(&str, &str); 6] = [
    (
        "lib/puppet/type/share.rb",
        "Puppet::Type.newtype(:share) do
           feature :quotas, ''
           ensurable
           newparam(:name) { munge { |name| ShareNames.fold(name) } }
           newproperty(:path) { validate { |path| raise 'it must be absolute' unless absolute_path?(path) } }
           newproperty(:size) { newvalue(:auto, required_features: :quotas); newvalues(/^\\d+$/) }
           newparam(:owner) { validate { |name| Etc.getpwnam(name) } }
           newproperty(:key) { sensitive true; validate { |key| raise \"#{key} is short\" if key.size < 20 } }
           newparam(:label)
           newparam(:seed) { validate { |url| Puppet::FileServing::Content.indirection.find(url) } }
           newparam(:home) { defaultto { File.expand_path(\"~#{resource[:label]}\") if resource[:label] } }
           validate { raise \"#{self[:key]} needs a label\" if self[:key] && !self[:label] }
           autorequire(:file) { self[:path] }
           autonotify(:mirror) { catalog.resources.grep(Puppet::Type::Mirror).map(&:title) }
         end",
    ),
    (
        "lib/puppet/provider/share/nfs.rb",
        "module ShareNames; def self.fold(name) = name.downcase; end
         Puppet::Type.type(:share).provide(:nfs) { confine kernel: :linux; has_feature :quotas }",
    ),
    (
        "lib/puppet/provider/share/smb.rb",
        "Puppet::Util.set_env('PATH', Puppet::Util.get_env('PATH') + ':/opt')
         Puppet::Type.type(:share).provide(:smb, parent: Puppet::Type.type(:share).provider(:nfs)) { confine kernel: :windows }",
    ),
    (
        "lib/puppet/type/mirror.rb",
        "require 'puppet/resource_api'
         Puppet::ResourceApi.register_type(name: 'mirror', attributes: {
           name: { type: 'String', behaviour: :namevar }, port: { type: 'Optional[Integer[1]]' } })",
    ),
    (
        "lib/puppet/provider/host/wide.rb",
        "Puppet::Type::Host.newparam(:scope)
         Puppet::Type.type(:host).attrclass(:ensure).newvalues(:hidden)
         Puppet::Type.type(:host).provide(:wide) { }",
    ),
    ("files/banner", "hello"),
];

fn node(facts: &str) -> Node {
    let Ok(Value::Hash(facts)) = read_value(&Source::inline(facts)) else { panic!("no facts") };
    Node { facts, ..Node::new("a") }
}

fn open(manifest: &str) -> Environment {
    open_with(manifest, &MODULE)
}

fn open_with(manifest: &str, module: &[(&str, &str)]) -> Environment {
    let host = Memory::new().with("/site/manifests/site.pp", manifest);
    module.iter().for_each(|(path, text)| host.write(&format!("/site/modules/m/{path}"), *text));
    Environment::open(Arc::new(host.host()), Options::new("/site")).unwrap()
}

fn judge(environment: &Environment, facts: &str) -> (Catalog, Verdict) {
    let catalog = environment.compile(&node(facts)).result.unwrap();
    let verdict = environment.validate(&node(facts), &catalog);
    (catalog, verdict)
}

/// `refused`, or the automatic relationships, or `accepted` if there are none.
fn outline(environment: &Environment, facts: &str) -> String {
    let (catalog, Verdict { faults, graph, .. }) = judge(environment, facts);
    let name = |resource| graph.reference(&catalog, resource);
    let automatic = graph.edges().iter().filter(|it| matches!(it.cause, Cause::Automatic { .. }));
    let mut edges: Vec<_> = automatic.map(|edge| [edge.from, edge.to].map(name)).collect();
    edges.sort();
    match (faults.is_empty(), edges.is_empty()) {
        (false, _) => "refused".to_owned(),
        (true, true) => "accepted".to_owned(),
        _ => Vec::from_iter(edges.iter().map(|edge| edge.join(" -> "))).join("; "),
    }
}

fn faults(manifest: &str) -> String {
    judge(&open(manifest), DEBIAN).1.faults.iter().map(render).collect()
}

#[test]
fn core_types_give_the_verdicts_of_the_real_agent() {
    for line in include_str!("agent.txt").lines().filter(|line| !line.starts_with('#')) {
        let (code, expected) = line.split_once("  #=> ").unwrap();
        assert_eq!(outline(&open_with(code, &[]), DEBIAN), expected, "{code}");
    }
}

#[test]
fn each_refused_value_is_shown_at_its_line() {
    insta::assert_snapshot!(faults(
        "file { '/a':
  mode    => 644,
  recurse => maybe,
}
file { 'relative': }
file { '/b': content => x, source => '/c' }
exec { 'ls': }
Service { ensure => runing }
service { s: }
package { p: ensure => latest, provider => pkgdmg }
package { q: provider => atp }
file { '/d/e': } file { '/d//e': }"
    ));
}

#[test]
fn a_cycle_names_the_cause_of_each_edge() {
    insta::assert_snapshot!(faults(
        "class base { file { '/srv': } }
include base
file { '/srv/app/conf': }
notify { last: require => 'File[/srv/app/conf/]' }
Notify[last] -> Class[base]"
    ));
}

#[test]
fn a_source_must_be_in_a_module() {
    insta::assert_snapshot!(faults(
        "file { '/a': source => 'puppet:///modules/m/bannner' }
file { '/b': source => ['puppet:///modules/m/one', 'puppet:///modules/m/banner'] }
file { '/c': source => ['puppet:///modules/m/one', 'puppet:///modules/m/two'] }
file { '/d': source => ['puppet:///modules/m/one', '/on/the/machine'] }"
    ));
}

#[test]
fn a_modules_type_runs_its_own_rules() {
    insta::assert_snapshot!(faults(
        "share { a: path => relative, size => big }
share { 'B': } share { b: }
share { c: provider => afs }
mirror { m: port => '80' }"
    ));
    let related = open("share { s: path => '/srv' } file { '/srv/': } mirror { m: port => 80 }");
    assert_eq!(outline(&related, DEBIAN), "File[/srv/] -> Share[s]; Share[s] -> Mirror[m]");
}

#[test]
fn an_answer_serves_only_the_nodes_that_would_give_it() {
    let environment = open("share { s: size => auto } if $facts['mirrored'] { mirror { m: } }");
    let mirrored = DEBIAN.replacen('{', r#"{"mirrored": true, "#, 1);
    let outlines = [DEBIAN, WINDOWS, &mirrored, DEBIAN].map(|facts| outline(&environment, facts));
    assert_eq!(outlines, ["accepted", "refused", "Share[s] -> Mirror[m]", "accepted"]);
}

#[test]
fn paths_follow_the_nodes_system() {
    let environment = open(r"file { 'C:\app\conf': } file { 'C:/app': }");
    assert_eq!(outline(&environment, WINDOWS), r"File[C:/app] -> File[C:\app\conf]");
    assert_eq!(outline(&environment, DEBIAN), "refused");
    assert_eq!(outline(&open("file { '/etc': }"), WINDOWS), "refused");
}

#[test]
fn what_only_the_machine_knows_is_skipped() {
    let cases = [
        ("share { s: owner => nobody }", DEBIAN, Reason::Machine),
        ("share { s: label => nobody }", DEBIAN, Reason::Machine),
        ("share { s: seed => 'puppet:///a' }", DEBIAN, Reason::Machine),
        ("service { s: enable => mask }", "{}", Reason::Machine),
        ("host { h: ensure => hidden, scope => wide }", DEBIAN, Reason::Machine),
        ("file { '/a': mode => Deferred(join, [[]]) }", DEBIAN, Reason::Deferred),
    ];
    for (code, facts, reason) in cases {
        let (_, Verdict { faults, skipped, .. }) = judge(&open(code), facts);
        assert!(faults.is_empty(), "{code}: {faults:?}");
        assert_eq!(Vec::from_iter(skipped.iter().map(|it| it.reason)), [reason], "{code}");
    }
}

#[test]
fn no_fault_shows_a_secret() {
    for code in [
        "user { u: password => 'hunter2:x' }",
        "file { '/a': mode => Sensitive('hunter2') }",
        "exec { e: command => Sensitive('/bin/a'), unless => 'hunter2' }",
        "share { s: key => 'hunter2' }",
        "share { s: key => 'hunter2 and a long tail' }",
    ] {
        let shown = faults(code);
        assert!(shown.contains("agent-refuses") && !shown.contains("hunter2"), "{shown}");
    }
}
