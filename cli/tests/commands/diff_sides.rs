//! What each side of a `diff` is made of: git, its own `bunraku.toml`, or stored catalogs.

use serde_json::{Value as Json, json};

use crate::diff::{groups, site};
use crate::repo::Repo;

const LOOKUP: &str = "notify { a: message => lookup(key, default_value => fallback) }";

/// A site whose data is a submodule.
fn with_submodule() -> Repo {
    let repo = site(LOOKUP, &[("hiera.yaml", "version: 5"), ("../origin/common.yaml", "key: one")]);
    for line in ["init -q", "add -A", "commit -q -m data"] {
        repo.git(&format!("-C ../origin {line}"));
    }
    repo.git("-c protocol.file.allow=always submodule -q add ../origin data");
    repo.commit();
    repo
}

#[test]
fn a_submodule_can_move_or_go() {
    let repo = with_submodule();
    repo.git("mv data moved");
    repo.write("hiera.yaml", "version: 5\ndefaults: {datadir: moved, data_hash: yaml_data}");
    repo.run("diff --facts facts").exits(0);
    repo.git("rm -qf moved");
    repo.run("diff --facts facts").exits(2).says("-message => \"one\"");
}

#[test]
fn a_submodule_that_is_not_checked_out_is_named_and_cannot_change() {
    let repo = with_submodule();
    repo.git("submodule -q deinit data");
    repo.run("diff --facts facts").exits(0).says("The submodule data is not checked out");
    repo.git(&format!("update-index --cacheinfo 160000,{},data", "1".repeat(40)));
    repo.run("diff --facts facts").fails("the submodule 'data' differs");
}

#[test]
fn each_revision_has_its_own_attributes() {
    let repo = site("notify { a: message => file('m/a') }", &[("modules/m/files/a", "a\n")]);
    repo.write(".gitattributes", "a text eol=crlf");
    repo.commit();
    let run = repo.run("diff --facts facts --from HEAD^ --to HEAD");
    assert!(run.out.contains("+a\u{240d}") || run.err.contains("git 2.41"), "{run:?}");
}

#[test]
fn three_dots_mean_the_merge_base() {
    let repo = site("", &[]);
    repo.git("branch topic");
    repo.write("manifests/theirs.pp", "notify { theirs: }");
    repo.commit();
    ["branch trunk", "checkout -q topic"].iter().for_each(|line| repo.git(line));
    repo.write("manifests/mine.pp", "notify { mine: }");
    assert_eq!(groups(&repo, "--from trunk...", 2), ["db1,web1,web2 added mine"]);
    assert_eq!(groups(&repo, "--from topic... --to trunk", 2), ["db1,web1,web2 added theirs"]);
    repo.run("diff --facts facts --from trunk").says("`--from trunk...`");
    repo.run("diff --facts facts --from topic").omits("merge base");
}

#[test]
fn each_side_has_its_own_configuration() {
    let config = |tier, rest| format!("fact.tier = '{tier}'\n[nodes.a]\n{rest}");
    let repo = Repo::new(&[
        ("manifests/site.pp", "notify { $tier: }"),
        ("bunraku.toml", &config("old", "[nodes.b]")),
    ]);
    repo.commit();
    repo.write("bunraku.toml", config("new", "[nodes.c]"));
    let run = repo.run("diff").exits(2).says("1 node: Notify[old] removed").says("1 unchanged");
    run.says("Only the old bunraku.toml has the nodes b");
    repo.commit();
    repo.run("diff --from HEAD --to HEAD^").exits(2).says("Notify[old] added");

    let repo = site(
        "notify { vault(): }",
        &[("bunraku.toml", "stubs = ['a']"), ("a/f.pp", "function vault() { one }")],
    );
    repo.git("mv a b");
    repo.write("bunraku.toml", "stubs = ['b']");
    repo.run("diff --facts facts").exits(0);
    repo.write("b/f.pp", "function vault() { two }");
    repo.run("diff --facts facts").exits(2).says("Notify[two] added");
}

#[test]
fn a_side_without_a_configuration_borrows_it_with_its_fakes() {
    let code = "notify { vault(): }";
    let repo = site(code, &[("../old/manifests/site.pp", code)]);
    repo.write("bunraku.toml", "stubs = ['fakes/functions']");
    repo.write("fakes/functions/f.pp", "function vault() { fake }");
    repo.commit();
    for sides in ["--from HEAD^", "--from HEAD --to HEAD^", "--from ../old"] {
        repo.run(&format!("diff --facts facts {sides}")).exits(0).says("serves both sides");
    }
    repo.git("rm -rq fakes bunraku.toml");
    repo.run("diff --facts facts").exits(0);
}

#[test]
fn a_commit_cannot_ignore_itself() {
    let repo = site("", &[("bunraku.toml", "diff.ignore = ['User[*]']")]);
    repo.write("manifests/site.pp", "user { a: } notify { b: }");
    repo.write("bunraku.toml", "diff.ignore = ['User[*]', 'Notify[*]']");
    repo.run("diff --facts facts").exits(0).says("The ignore rule Notify[*] dropped 3 changes");
    repo.commit();
    let run = repo.run("diff --facts facts --from HEAD^").exits(2).says("Notify[b] added");
    run.says("adds the ignore rule Notify[*]").says("User[*] dropped 3 changes").omits("User[a]");
}

#[test]
fn changed_files_that_no_node_read_are_listed() {
    let files = [("modules/m/files/real/a", "1"), ("modules/m/files/idle", "1"), ("gone", "1")];
    let repo = site("notify { a: message => size(file('m/link/a')) }", &files);
    repo.link("modules/m/files/link", "real");
    repo.commit();
    repo.write("modules/m/files/real/a", "2");
    repo.write("modules/m/files/idle", "2");
    repo.write("manifests/new.txt", "2");
    repo.write("hiera.yaml.bak", "");
    repo.git("rm -q gone");
    let report = repo.run("diff --facts facts --format json").exits(0).json();
    let expected = ["gone", "hiera.yaml.bak", "manifests/new.txt", "modules/m/files/idle"];
    assert_eq!(report["unread"], json!(expected));
}

/// A catalog as PuppetDB's terminus sends it, with its edges in the form that `edge` gives.
fn for_puppetdb(
    catalog: &Json,
    edge: impl Fn([(&str, &str); 2]) -> Json,
) -> (Vec<Json>, Vec<Json>) {
    let mut resources = catalog["resources"].as_array().unwrap().clone();
    resources.reverse();
    resources.push(json!({ "type": "Host", "title": "own", "exported": true }));
    for resource in &mut resources {
        resource
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "kind" && key != "sensitive_parameters");
        match resource["title"].as_str().unwrap() {
            "motd" => resource["parameters"]["alias"] = json!(["/etc/motd", "other"]),
            "secret" => resource["parameters"] = json!({}),
            _ => {}
        }
    }
    let edges =
        catalog["edges"].as_array().unwrap().iter().map(|it| {
            edge(["source", "target"].map(|end| {
                it[end].as_str().unwrap().trim_end_matches(']').split_once('[').unwrap()
            }))
        });
    (resources, edges.collect())
}

#[test]
fn stored_catalogs_are_read_in_every_form() {
    let code = "class a { file { motd: path => '/etc/motd', alias => other, mode => '0644' } }
                include a Class[a] ~> notify { secret: message => Sensitive(x) } notify { last: }";
    let repo = Repo::with_site(code);
    repo.add_nodes("n");
    let catalog = repo.run("compile --facts facts").exits(0).json();
    let (resources, edges) = for_puppetdb(
        &catalog,
        |[from, to]| json!({ "relationship": "contains", "source_type": from.0, "source_title": from.1, "target_type": to.0, "target_title": to.1 }),
    );
    let answer =
        json!({ "certname": "n", "resources": { "data": resources }, "edges": { "data": edges } });
    let (resources, edges) = for_puppetdb(&catalog, |ends| {
        let [source, target] = ends.map(|(kind, title)| json!({ "type": kind, "title": title }));
        json!({ "relationship": "contains", "source": source, "target": target })
    });
    let exported = json!({ "certname": "n", "resources": resources, "edges": edges });
    repo.write("../v4/n.json", json!({ "catalog": catalog, "logs": [] }).to_string());
    repo.write("../one/n.json", format!("\u{feff}{answer:#}").replace('\n', "\r\n"));
    repo.write("../all.json", json!([answer]).to_string());
    repo.write("../puppetdb-bak/export-metadata.json", "{}");
    repo.write("../puppetdb-bak/catalogs/n-0123.json", exported.to_string());
    assert!(
        repo.program("tar", "-C .. -czf ../export.tgz puppetdb-bak").status().unwrap().success()
    );
    for (code, status) in [(code.to_owned(), 0), (code.replace("0644", "0600"), 2)] {
        repo.write("manifests/site.pp", code);
        for form in ["v4", "one", "all.json", "puppetdb-bak", "export.tgz"] {
            let run = repo.run(&format!("diff --facts facts --from ../{form}")).exits(status);
            assert_eq!(run.omits("alias").out.contains("PuppetDB does not keep"), form != "v4");
        }
    }
}
