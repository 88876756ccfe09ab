//! Hierarchies, merges and options.

use super::*;
use crate::lookup::{Layer, Presence, Query};

const TWO_LEVELS: &str = "path: 'nodes/%{trusted.certname}.yaml'\npath: common.yaml";

fn layered() -> Environment {
    let module = config("path: common.yaml") + "default_hierarchy: [{name: last, path: last.yaml}]";
    let files = [
        ("/global/hiera.yaml", &*config("path: common.yaml")),
        ("/global/data/common.yaml", "m::list: [global]"),
        ("data/nodes/web1.yaml", "m::list: [node]\nm::hash: {a: {x: 1}, l: ['--old', new]}"),
        ("data/common.yaml", "m::list: [common, node]\nm::hash: {a: {y: 2}, l: [old, kept]}"),
        ("modules/m/hiera.yaml", &module),
        (
            "modules/m/data/common.yaml",
            "m::list: [module]\nm::port: 80\nlookup_options: {'^m::l': {merge: unique}}",
        ),
        ("modules/m/data/last.yaml", "m::list: [last]\nm::user: nobody"),
        ("modules/m/manifests/init.pp", "class m($port, $user, $unset = 1) {}"),
        ("/fakes/deep/down.yml", "m::list: [fake]\nm::user: fake\nm::hash: {password: fake}"),
    ];
    open(TWO_LEVELS, &files, |options| {
        options.hiera_config = Some("/global/hiera.yaml".into());
        options.hiera_fallback = Some("/fakes".into());
    })
}

#[test]
fn layers_merge_in_order_as_the_options_say() {
    assert_eq!(show(&layered(), "lookup('m::list')"), "[global, node, common, module, fake]");
    assert_eq!(show(&layered(), "lookup('m::list', Array, 'first')"), "[global]");
}

#[test]
fn class_parameters_come_from_data_before_defaults() {
    assert_eq!(show(&layered(), "include m; [$m::port, $m::user, $m::unset]"), "[80, nobody, 1]");
}

#[test]
fn a_deep_merge_keeps_lower_keys_first_and_knocks_out() {
    let code = "lookup('m::hash', Hash, {strategy => deep, knockout_prefix => '--'})";
    assert_eq!(
        show(&layered(), code),
        "{password => fake, a => {y => 2, x => 1}, l => [kept, new]}"
    );
}

#[test]
fn the_fallback_fills_in_a_part_that_the_real_value_lacks() {
    assert_eq!(show(&layered(), "lookup('m::hash.password')"), "fake");
}

#[test]
fn a_node_gets_nothing_from_the_nodes_before_it() {
    let environment = layered();
    let list =
        |name| environment.evaluate(&Node::new(name), "lookup('m::list')[1]").result.unwrap();
    assert_eq!(
        [list("web1"), list("db1"), list("web1")],
        ["node", "common", "node"].map(Value::from)
    );
}

#[test]
fn a_hierarchy_follows_variables_as_they_change() {
    let files = [("data/a.yaml", "k: a"), ("data/b.yaml", "k: b")];
    let environment = open("path: '%{role}.yaml'", &files, |_| {});
    let code = "$x = lookup(k, Any, first, none) $role = a; [$x, lookup(k), with(b) |$role| { lookup(k) }, lookup(k)]";
    assert_eq!(show(&environment, code), "[none, a, b, a]");
}

#[test]
fn globs_and_mapped_paths_give_several_files() {
    let files =
        [("data/g/2.yaml", "k: 2"), ("data/g/1.yaml", "k: 1"), ("data/b.json", r#"{"k": "b"}"#)];
    let levels =
        "mapped_paths: [roles, role, '%{role}.json'], data_hash: json_data\nglob: 'g/*.yaml'";
    assert_eq!(
        show(&open(levels, &files, |_| {}), "$roles = [a, b] lookup(k, Array, unique)"),
        "[b, 1, 2]"
    );
}

#[test]
fn interpolation_writes_values_as_ruby_does_and_alias_keeps_them() {
    let environment =
        with_data(r#"{l: [1, a], text: "%{lookup('l')} %{literal('%')}", same: "%{alias('l')}"}"#);
    assert_eq!(show(&environment, "[lookup(text), lookup('same.0') + 1]"), r#"[[1, "a"] %, 2]"#);
}

#[test]
fn version_3_knows_the_calling_class_and_its_own_merge() {
    let files = [
        (
            "/etc/hiera.yaml",
            ":hierarchy: ['%{calling_class}', common]\n:merge_behavior: deeper\n:yaml: {datadir: /etc/d}",
        ),
        ("/etc/d/c.yaml", "h: {a: [1]}"),
        ("/etc/d/common.yaml", "h: {a: [2]}"),
    ];
    let environment = open("path: none.yaml", &files, |options| {
        options.hiera_config = Some("/etc/hiera.yaml".into())
    });
    assert_eq!(
        show(&environment, "class c { $h = hiera_hash(h) } include c; [$c::h, hiera(h)]"),
        "[{a => [2, 1]}, {a => [2]}]"
    );
}

#[test]
fn an_explanation_lists_each_place_up_to_the_winner() {
    let query = Query { keys: vec!["m::port".into()], ..Query::default() };
    let answer = layered().lookup(&Node::new("db1"), &query).result.unwrap();
    let tried: Vec<_> = answer.explanations[0]
        .attempts
        .iter()
        .map(|at| (&at.layer, &*at.location, &at.outcome))
        .collect();
    assert_eq!(
        tried,
        [
            (&Layer::Global, "/global/data/common.yaml", &Presence::NoKey),
            (&Layer::Environment, "/env/data/nodes/db1.yaml", &Presence::NoFile),
            (&Layer::Environment, "/env/data/common.yaml", &Presence::NoKey),
            (
                &Layer::Module("m".into()),
                "/env/modules/m/data/common.yaml",
                &Presence::Found(80.into())
            ),
        ]
    );
}

#[test]
fn the_parameters_of_a_class_do_not_steer_the_lookup_of_its_others() {
    let files = [("data/top.yaml", "c::p: top"), ("data/given.yaml", "c::p: given")];
    let code = "$role = top class c($role, $p) {} class { c: role => given } $c::p";
    assert_eq!(show(&open("path: '%{role}.yaml'", &files, |_| {}), code), "top");
}

#[test]
fn the_lookup_of_a_parameter_sees_the_name_of_its_module() {
    let files =
        [("data/m.yaml", "m::p: found"), ("modules/m/manifests/init.pp", "class m($p = none) {}")];
    assert_eq!(
        show(&open("path: '%{module_name}.yaml'", &files, |_| {}), "include m; $m::p"),
        "found"
    );
}
