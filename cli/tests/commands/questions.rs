//! `eval`, `render` and `lookup`.

use serde_json::json;

use crate::repo::Repo;

#[test]
fn eval_prints_a_value() {
    let repo = Repo::new(&[]);
    assert_eq!(repo.run("eval -1").value(), "-1");
    assert_eq!(repo.feed("eval -", "'a'").value(), "a");
    assert_eq!(repo.run("eval `{a => [undef, '1']}`").value(), "{'a' => [undef, '1']}");
    assert_eq!(repo.run("eval --format json `{a => [1.5]}`").json(), json!({ "a": [1.5] }));
    for format in ["text", "json"] {
        repo.run(&format!("eval --format {format} [Sensitive(hunter2)]")).exits(0).omits("hunter2");
    }
    repo.run("eval $nope").fails("unknown-variable");
}

#[test]
fn render_takes_values_in_three_ways() {
    let repo = Repo::new(&[
        ("../elsewhere.erb", "<%= @port + 1 %>"),
        ("modules/m/templates/t.epp", "<% |Integer $port| -%>\n<%= $port + 1 %>"),
        ("values.yaml", "port: 80"),
    ]);
    for template in ["m/t.epp", "../elsewhere.erb"] {
        for values in ["--value port=80", "--values values.yaml", "--values `{ port => 80 }`"] {
            assert_eq!(repo.run(&format!("render {template} {values}")).exits(0).out, "81");
        }
    }
    repo.run("render m/t.epp --value port=eighty").fails("port");
}

#[test]
fn lookup_merges_and_explains() {
    let hiera = "version: 5\nhierarchy:\n- {name: Node, path: 'nodes/%{trusted.certname}.yaml'}\n\
                 - {name: Role, path: '%{facts.role}.yaml'}\n- {name: Common, path: common.yaml}";
    let repo = Repo::new(&[
        ("hiera.yaml", hiera),
        ("data/web.yaml", "ports: [80, --22]"),
        ("data/common.yaml", "ports: [22, 25]"),
    ]);
    let run = |rest| repo.run(&format!("lookup --node a --fact role=web {rest}"));
    assert_eq!(run("ports").value(), "[80, '--22']");
    assert_eq!(run("ports --merge unique --format json").json(), json!([80, "--22", 22, 25]));
    assert_eq!(run("none --default x").value(), "x");
    run("port").fails("lookup-not-found");
    run("ports --merge hash --sort-merged-arrays").fails("--merge deep");
    insta::assert_snapshot!(run("ports --explain").value());
}
