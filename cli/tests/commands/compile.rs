//! `compile` for one node, and classifiers.

use std::fs::File;

use crate::repo::{Repo, Run};

#[test]
fn the_name_comes_from_the_flag_or_the_facts() {
    let repo = Repo::with_site(r#"notify { "${trusted[certname]} ${facts[clientcert]}": }"#);
    repo.write("bare.yaml", "networking: {fqdn: a.example.com}");
    assert_eq!(repo.run("compile --facts bare.yaml").notes(), ["a.example.com a.example.com"]);
    assert_eq!(repo.run("compile --facts bare.yaml --node b").notes(), ["b b"]);
    assert_eq!(repo.feed("compile --facts -", r#"{"name": "c", "values": {}}"#).notes(), ["c "]);
    repo.run("compile").fails("the node has no name");
}

#[test]
fn there_must_be_code() {
    let repo = Repo::new(&[]);
    repo.run("compile --node a").fails("no-manifest");
    repo.run("compile --node a --environment nowhere").fails("is not a folder");
    assert_eq!(repo.run("compile --node a -e `notify { 'x': }`").notes(), ["x"]);
    assert_eq!(repo.feed("compile --node a --manifest -", "notify { 'y': }").notes(), ["y"]);
}

#[test]
fn bad_facts_name_their_cause() {
    let repo = Repo::with_site("");
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases =
        [(&utf16[..], "UTF-16"), (b"", "expected a hash"), (b"{\n\"a\": }", "facts.json:2")];
    for (content, cause) in cases {
        repo.write("facts.json", content);
        repo.run("compile --node a --facts facts.json").fails(cause);
    }
}

#[test]
fn a_flag_keeps_the_type_of_the_fact_that_it_replaces() {
    let repo = Repo::new(&[("facts.json", r#"{"os": {"major": "11", "name": "Debian"}}"#)]);
    let flags = "--fact os.major=12 --fact cores=4 --fact full=22.10 --fact list=[true]";
    let run = repo.run(&format!("eval --facts facts.json {flags} [$os,$cores,$full,$list]"));
    assert_eq!(run.value(), "[{'major' => '12', 'name' => 'Debian'}, 4, '22.10', [true]]");
}

#[test]
fn classifiers_are_asked_in_order_until_one_knows() {
    let repo = Repo::new(&[(
        "modules/m/manifests/init.pp",
        r#"class m($p = 0) { notify { "$p $::v": } }"#,
    )]);
    repo.script("first", r#"[ "$1" != a ] || echo '{classes: {m: {p: 1}}, parameters: {v: x}}'"#);
    repo.script(
        "second",
        r#"[ "$1" = c ] || printf 'classes: [m]\nparameters: {v: y}\nenvironment: test'"#,
    );
    let run = |node| repo.run(&format!("compile --enc first --enc second --node {node}"));
    assert_eq!(run("a").notes(), ["1 x"]);
    assert_eq!(run("b").says("assigns 'test'").notes(), ["0 y"]);
    run("c").fails("no node source knows");
}

#[test]
fn a_failing_classifier_is_never_an_empty_answer() {
    let repo = Repo::with_site("");
    let cases = [
        ("echo broken >&2; exit 3", "it said: broken"),
        ("echo 'classes: ['", "bad answer"),
        ("echo 'classes: [1]'", "expected a name"),
        ("echo 'classes: web'", "expected an array or a hash"),
        ("echo 'parameters: []'", "expected a hash"),
        ("echo 'parameters: {since: 2024-01-02}'", "put it in quotes"),
        ("echo '1: x'", "expected a String as a key"),
    ];
    for (body, cause) in cases {
        repo.script("enc", body);
        repo.run("compile --node a --enc enc").fails(cause);
    }
    repo.script("enc", "exec sleep 60");
    repo.run("compile --node a --enc enc --source-timeout 0.1").fails("no answer within");
    repo.run("compile --node a --enc ./missing").fails("node-source");
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let repo = Repo::with_site("");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Run::of(repo.command("compile --node a").stdout(writer), "").exits(0).err, "");
    if let Ok(full) = File::options().write(true).open("/dev/full") {
        Run::of(repo.command("compile --node a").stdout(full), "").fails("No space left");
    }
}

#[test]
fn the_site_catalog_places_components_on_nodes() {
    let repo = Repo::with_site(
        "define db() {} Db produces Sql {}
         application shop() { db { $name: export => Sql[$name] } }
         site { shop { one: nodes => { Node[a] => Db[one] } } }",
    );
    let sql =
        "Puppet::Type.newtype(:sql, :is_capability => true) { newparam :name, :namevar => true }";
    repo.write("modules/m/lib/puppet/type/sql.rb", sql);
    let catalog = repo.run("compile --dialect 4.5 --site").exits(0).json();
    assert_eq!(catalog["applications"]["Shop[one]"]["Db[one]"]["node"], "a");
}
