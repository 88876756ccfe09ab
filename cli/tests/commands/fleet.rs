//! `compile --out`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::repo::Repo;

fn fleet(code: &str) -> Repo {
    let repo = Repo::with_site(code);
    repo.add_nodes("db1 db2 web1 web2");
    repo
}

#[test]
fn a_catalog_is_the_same_alone_and_on_any_number_of_threads() {
    let repo = fleet("notify { $role: }");
    repo.run("compile --facts facts --out one --jobs 1").exits(0).says("wrote 4 catalogs");
    repo.run("compile --facts facts --out many --jobs 4").exits(0);
    for node in ["db1", "web2"] {
        let alone = repo.run(&format!("compile --facts facts --node {node}")).out;
        assert_eq!(repo.read(&format!("one/{node}.json")), alone);
        assert_eq!(repo.read(&format!("many/{node}.json")), alone);
    }
    assert_eq!(repo.path("one/db1.json").metadata().unwrap().permissions().mode() & 0o077, 0);
    repo.run("compile --facts facts --node web3").fails("did you mean 'web1'");
}

#[test]
fn a_node_that_is_not_named_in_full_is_offered() {
    let repo =
        Repo::new(&[("bunraku.toml", "[nodes.'web1.example.com']\n[nodes.'web2.example.com']")]);
    repo.run("eval 1").fails("`--node web1.example.com`");
    repo.run("eval 1 --node web2").fails("did you mean 'web2.example.com'");
}

#[test]
fn failures_are_grouped_and_leave_no_stale_catalog() {
    let repo = fleet("");
    repo.run("compile --facts facts --out out").exits(0);
    repo.write("manifests/site.pp", r#"if $role == db { fail("${trusted[certname]} is bad") }"#);
    repo.write("facts/broken.json", "{");
    let run = repo.run("compile --facts facts --out out").fails("2 nodes: db1, db2");
    run.says("facts/broken.json").says("wrote 2 catalogs to out; 3 nodes failed");
    assert_eq!(repo.list("out"), "web1.json web2.json");
}

#[test]
fn nodes_are_selected_by_name_fact_and_shard() {
    let repo = fleet("");
    repo.run("compile --facts facts --out a --nodes 1$ --where role=web").exits(0);
    assert_eq!(repo.list("a"), "web1.json");
    repo.run("compile --facts facts --out b --where role=none").fails("no node is selected");
    repo.run("compile --facts facts --out c --shard 1/2").exits(0).omits("wrote 4");
    repo.run("compile --facts facts --out c --shard 2/2").exits(0).omits("wrote 4");
    assert_eq!(repo.list("c"), repo.list("facts"));
}

#[test]
fn an_export_of_puppetdb_is_a_fleet() {
    let repo = Repo::with_site(r#"notify { "${x} ${trusted[extensions][pp_role]}": }"#);
    let trusted = json!({ "extensions": { "pp_role": "web" } });
    let node = |name| json!({ "certname": name, "facts": { "x": "]}," }, "trusted": trusted });
    repo.write("inventory.json", format!("{:#}", json!([node("a"), node("b")])));
    repo.run("compile --facts inventory.json --out out").exits(0);
    assert_eq!(repo.list("out"), "a.json b.json");
    assert_eq!(repo.run("compile --facts inventory.json --node b").notes(), ["]}, web"]);
    repo.run("compile --facts inventory.json").fails("--node");
}

#[test]
fn no_name_writes_outside_or_over_the_facts() {
    let repo = fleet("");
    repo.run("compile --facts facts --out facts").fails("overwrite the facts");
    repo.write("facts/evil.json", r#"{"name": "../evil", "values": {}}"#);
    repo.write("facts/twin.json", r#"{"name": "db1", "values": {}}"#);
    repo.run("compile --facts facts --out out").fails("bad-node-name").says("duplicate-node");
    assert_eq!(repo.list("."), "facts manifests out");
}

#[test]
fn exported_resources_come_from_the_whole_fleet() {
    let repo = fleet(
        r#"if $role == web { @@notify { $trusted[certname]: } }
           else { Notify <<| |>> notify { "stored ${settings::storeconfigs}": } }"#,
    );
    let notes = |flag| repo.run(&format!("compile --facts facts --node db1 {flag}")).notes();
    assert_eq!(notes("--setting storeconfigs=false"), ["stored false"]);
    assert_eq!(notes(""), ["stored true", "web1", "web2"]);
    assert_eq!(notes("--collect-exported"), ["stored true", "web1", "web2"]);
}

#[test]
fn an_archive_of_puppetdb_export_is_a_fleet() {
    let repo = Repo::with_site("notify { $facts[role]: }");
    repo.write("bak/export-metadata.json", "{}");
    repo.write("bak/catalogs/a.json", r#"{"certname": "a", "resources": [], "edges": []}"#);
    repo.write("bak/facts/a.json", r#"{"certname": "a", "values": {"role": "web"}}"#);
    repo.write("bak/facts/b.json", "{");
    assert!(repo.program("tar", "czf export.tgz bak").status().unwrap().success());
    for facts in ["export.tgz", "bak"] {
        assert_eq!(repo.run(&format!("compile --facts {facts} --node a")).notes(), ["web"]);
        repo.run(&format!("compile --facts {facts} --out out")).fails("1 catalog to out; 1 node");
    }
    repo.run("compile --facts bak/catalogs/a.json").fails("this is a catalog");
}

#[test]
fn each_node_definition_gives_a_node_if_there_are_no_others() {
    let definitions = [
        (r"'mail.lab.test', 'smtp.lab.test'", "mail.lab.test"),
        (r"/^web\d+/", "web1.lab.test"),
        (r"/^db(0[2-9]|10)\.(ams|nyc)\./", "db02.ams.test"),
        (r"/^db\d{2}\.ams\./", "db11.ams.test"),
        (r"/^(?i:LB)-[[:alpha:]]{2,}.(internal.)?example.org$/", "lb-aa.example.org"),
        (r"/\.dmz\.example\.org\z/", "node.dmz.example.org"),
        (r"/^(?!cache1)cache[^a-z]$/", "cache2"),
        ("default", "default.lab.test"),
    ];
    let body = |(head, name): (&str, &str)| {
        format!("node {head} {{ notify {{ \"{name} ${{kernel}}\": }} }}\n")
    };
    let repo = Repo::with_site(&(definitions.map(body).concat() + r"node /^web9/ {}"));
    repo.write("base.json", r#"{"kernel": "Linux", "clientcert": "box.lab.test"}"#);
    repo.write("bunraku.toml", "facts = 'base.json'");
    let run = repo.run("compile --out out").exits(0).says("8 nodes made from the node definitions");
    run.says("no name was found").says("site.pp:9");
    for (_, name) in definitions {
        assert!(repo.read(&format!("out/{name}.json")).contains(&format!("{name} Linux")));
    }
    assert_eq!(repo.run("compile").notes(), ["default.lab.test Linux"]);
    repo.run("compile --facts base.json --out one").says("wrote 1 catalog ");
    repo.run("compile --facts base.json --out all --defined-nodes").says("wrote 8 catalogs");
    repo.write("bunraku.toml", "facts = 'base.json'\n[nodes.web7]");
    repo.run("compile --out listed").says("wrote 1 catalog ");
}
