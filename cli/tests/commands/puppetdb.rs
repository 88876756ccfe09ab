//! A fleet as its own PuppetDB.

use serde_json::json;

use crate::repo::Repo;

/// `has(CLASS)` gives the names of the nodes that have a class.
const HAS: &str = r#"function has($name) {
  puppetdb_query("resources[certname] { type = 'Class' and title = '${name.capitalize}' }").map |$row| { $row[certname] }
}
"#;

fn fleet(code: &str) -> Repo {
    let repo = Repo::with_site(&format!("{HAS}{code}"));
    repo.add_nodes("db1 mon1 web1 web2");
    repo
}

fn notes(repo: &Repo, flags: &str) -> Vec<String> {
    repo.run(&format!("compile --facts facts {flags}")).notes()
}

/// The monitor learns of the database only after that has learnt of the web servers.
const CHAIN: &str = "
class web {}
class db { has(web).each |$client| { @@notify { \"allow ${client}\": } } }
class mon { Notify <<| |>> }
include $role";

#[test]
fn answers_settle_whatever_the_threads_shards_and_selection() {
    let repo = fleet(CHAIN);
    assert_eq!(notes(&repo, "--node mon1"), ["allow web1", "allow web2"]);
    let alone = repo.run("compile --facts facts --node mon1").out;
    repo.run("compile --facts facts --out one --jobs 1").exits(0);
    repo.run("compile --facts facts --out many --jobs 4").exits(0);
    repo.run("compile --facts facts --out some --nodes mon").exits(0);
    for shard in ["1/2", "2/2"] {
        repo.run(&format!("compile --facts facts --out shards --shard {shard}")).exits(0);
    }
    for folder in ["one", "many", "some", "shards"] {
        assert_eq!(repo.read(&format!("{folder}/mon1.json")), alone, "{folder}");
    }
    assert_eq!(repo.list("many"), repo.list("facts"));
}

#[test]
fn every_command_has_the_answers() {
    let repo = fleet(CHAIN);
    repo.write("t.epp", "<%= has(db) %>");
    repo.write("hiera.yaml", "version: 5\nhierarchy: [{ name: a, data_hash: site::data }]");
    repo.write(
        "modules/site/functions/data.pp",
        "function site::data($o, $c) { { db => has(db) } }",
    );
    for command in ["eval has(db)", "render t.epp", "lookup db"] {
        repo.run(&format!("{command} --facts facts --node web1")).exits(0).says("db1");
    }
    let faulty = "if $role == mon { File <<| |>> } else { @@file { \"/${role}\": mode => 644 } }";
    let repo = fleet(&faulty.replace("${role}", "${trusted[certname]}"));
    let run = repo.run("validate --facts facts --format json").fails("3 accepted, 1 with faults");
    assert_eq!(run.out.lines().count(), 4);
}

#[test]
fn other_nodes_are_compiled_only_for_their_catalogs() {
    let repo = fleet("if $role != mon { fail(broken) } notify { String(puppetdb_query($query)): }");
    let ask =
        |query| repo.run(&format!("compile --facts facts --node mon1 --fact `query={query}`"));
    ask("facts[count()] { name = 'role' }").exits(0).says("'count' => 4").omits("failed");
    ask("edges[count()] {}").exits(0).says("nothing is collected from 3 nodes that failed");
}

#[test]
fn a_member_of_a_cluster_finds_itself() {
    let repo =
        fleet("class web { notify { has(web)[0].upcase: } } if $role == web { include web }");
    repo.run("compile --facts facts --out out").exits(0).omits("warning");
    assert_eq!(notes(&repo, "--node web2"), ["WEB1"]);
}

#[test]
fn a_node_that_fails_in_the_end_offers_nothing_and_keeps_its_own_error() {
    let repo = fleet(
        "class db { has(db)[0].upcase fail('no disk') }
         class mon { if has(db) != [] { fail('half a database') } notify { fine: } }
         class web {} include $role",
    );
    let run = repo.run("compile --facts facts --out out").fails("no disk").omits("half a");
    run.says("nothing is collected from 1 node that failed: db1");
    assert_eq!(repo.list("out"), "mon1.json web1.json web2.json");
}

#[test]
fn a_failure_that_passes_costs_the_other_nodes_no_compile() {
    // The monitor fails in the second round alone, and then has not got as far as `base`.
    let repo = fleet(
        "class base {} class late {}
         if $role == db and has(base) != [] { include late }
         if $role == mon and has(base) != [] and has(late) == [] { fail(early) }
         include base notify { String(has(base)): }",
    );
    repo.script("../enc", "echo $1 >> ../compiles; echo 'classes: []'");
    repo.run("compile --facts facts --out out --enc ../enc").exits(0);
    let compiles = |node| repo.read("../compiles").matches(node).count();
    assert_eq!(["db1", "mon1", "web1"].map(compiles), [2, 4, 2]);
}

#[test]
fn a_fleet_that_never_settles_is_an_error() {
    let repo = fleet("class flag {} if $role == db and has(flag) == [] { include flag }");
    let run = repo.run("compile --facts facts --out out").fails("error[unsettled]");
    run.says("the catalogs of db1 never settle").says("title = 'Flag'");
    assert_eq!(repo.list("out"), "mon1.json web1.json web2.json");
    repo.run("query --facts facts `resources {}`").fails("error[unsettled]");
}

#[test]
fn exports_follow_the_rules_of_puppetdb() {
    let repo = fleet(
        "define item($zone = undef, $value = unset) { notify { \"${title} ${value}\": } }
         if $role == db {
           @@item { upper: zone => 'AMS'; both: tag => [a, b]; one: tag => a }
           @@item { secret: zone => ams, value => Sensitive(lost) }
           @@item { rich: zone => ams, value => SemVer('1.2.3') }
         }
         if $role == mon { Item <<| zone == ams or (tag == a and tag != b) |>> }",
    );
    assert_eq!(notes(&repo, "--node mon1"), ["one unset", "secret unset", "rich 1.2.3"]);

    let repo = fleet("if $role == web { @@notify { same: } } else { Notify <<| |>> }");
    repo.run("compile --facts facts --node db1").fails("exported by both 'web1' and 'web2'");
}

#[test]
fn a_stub_wins_and_a_setting_turns_it_off() {
    let repo = fleet("notify { has(web): }");
    repo.write("stubs/query.pp", "function puppetdb_query($query) { [{ certname => stub }] }");
    assert_eq!(notes(&repo, "--node db1 --stubs stubs"), ["stub"]);
    repo.run("compile --facts facts --node db1 --setting storeconfigs=false")
        .fails("unknown function 'puppetdb_query'");
}

#[test]
fn query_prints_a_table_or_json() {
    let repo = fleet(CHAIN);
    let query = "`resources[certname, title] { type = 'Notify' and exported = false }`";
    let table = "certname  title\nmon1      allow web1\nmon1      allow web2";
    assert_eq!(repo.run(&format!("query --facts facts {query}")).value(), table);
    let ast = "\u{feff}[\"from\", \"facts\",\r\n [\"extract\", [[\"function\", \"count\"]], [\"=\", \"value\", \"web\"]]]\r\n";
    let run = repo.feed("query --facts facts --format json -", ast);
    assert_eq!(run.json(), json!([{ "count": 2 }]));

    let run = repo.run("query --facts facts `nodes[certnme] {}`").fails("error[bad-query]");
    run.says("1:7").says("did you mean 'certname'");
    repo.run("query --facts facts `reports {}`").fails("error[unsupported]");
    repo.run("eval --facts facts --node db1 `puppetdb_query('nodes { a }')`").fails("in the query");
}

#[test]
fn each_side_of_a_diff_has_its_own_answers_and_hides_other_nodes_secrets() {
    let code = "
        if $role == db { @@notify { db: message => Sensitive('first-password').unwrap } }
        if $role == mon { Notify <<| |>> }";
    let repo = fleet(code);
    repo.commit();
    repo.write("manifests/site.pp", code.replace("first", "second"));
    repo.run("diff --facts facts --nodes mon").exits(2).says("Notify[db]").omits("-password");
}

#[test]
fn the_catalogs_of_an_export_stand_in_for_nodes_that_are_not_selected() {
    let repo = Repo::with_site(
        "@@notify { \"new ${trusted[certname]}\": } if $trusted[certname] == a { Notify <<| |>> }",
    );
    repo.write("bak/export-metadata.json", "{}");
    for name in ["a", "b", "c"] {
        let facts = json!({ "certname": name, "values": {} });
        repo.write(&format!("bak/facts/{name}.json"), facts.to_string());
    }
    for name in ["a", "b"] {
        let [main, old] = [("Class", "main".to_owned()), ("Notify", format!("old {name}"))].map(
            |(kind, title)| json!({ "type": kind, "title": title, "exported": kind == "Notify", "tags": [], "parameters": {} }),
        );
        let edges = [json!({ "source": main, "target": old, "relationship": "contains" })];
        let catalog = json!({ "certname": name, "environment": "live", "resources": [main, old], "edges": edges });
        repo.write(&format!("bak/catalogs/{name}.json"), catalog.to_string());
    }
    assert!(repo.program("tar", "czf export.tgz bak").status().unwrap().success());
    for facts in ["export.tgz", "bak"] {
        let run = repo.run(&format!("compile --facts {facts} --node a"));
        assert_eq!(run.says("stand in for 1 node: b").notes(), ["new a", "old b", "new c"]);
    }
    repo.run("query --facts bak --nodes a `edges[target_title] { certname = 'b' }`").says("old b");
    // A shard selects nothing in this sense, or the result would depend on it.
    for shard in ["1/2", "2/2"] {
        repo.run(&format!("compile --facts bak --out out --shard {shard}")).omits("stand in");
    }
    assert!(repo.read("out/a.json").contains("new b"));
}

#[test]
fn ruby_reaches_puppetdb_as_its_terminus_does() {
    let repo = fleet("");
    let ask = |ruby: &str| {
        let function = format!(
            "require 'puppet/util/puppetdb'
            Puppet::Functions.create_function(:f) do
              def get(path)
                uri = Puppet::Util::Puppetdb.config.server_urls.first
                http = Puppet::Network::HttpPool.http_instance(uri.host, uri.port, true)
                response = http.get(URI.escape('/pdb/query/v4/' + path), {{}})
                response.is_a?(Net::HTTPSuccess) ? JSON.parse(response.body) : response.code
              end
              def f = ({ruby}).to_json
            end"
        );
        repo.write("lib/puppet/functions/f.rb", function);
        repo.run("eval f() --facts facts --node db1")
    };
    let cases = [
        ("Puppet::Util::Puppetdb.query_puppetdb('catalogs[count()] {}')", json!([{ "count": 4 }])),
        (
            r#"get('nodes?query=["extract","certname",["~","certname","^w"]]&limit=1&order_by=[{"field":"certname","order":"desc"}]')"#,
            json!([{ "certname": "web2" }]),
        ),
        ("get('nodes/db1')['certname']", json!("db1")),
        ("get('nodes/db9')", json!("404")),
        (r#"get('nodes/db1/facts/role?query=["extract","value"]')"#, json!([{ "value": "db" }])),
        ("get('resources/Stage/main').size", json!(4)),
        ("get('fact-names')", json!(["osfamily", "role", "trusted"])),
        (
            "JSON.parse(Puppet::Util::Puppetdb::Http.action('/pdb/query/v4', :query) { |http, uri|
               http.post(uri, { query: 'nodes[count()] {}' }.to_json, headers: { 'Content-Type' => 'application/json' })
             }.body)",
            json!([{ "count": 4 }]),
        ),
    ];
    for (ruby, expected) in cases {
        assert_eq!(ask(ruby).exits(0).json(), expected, "{ruby}");
    }
    ask("get('reports')").fails("error[unsupported]");
}

#[test]
fn a_capability_is_made_with_the_facts_of_its_node() {
    let repo = Repo::with_site(
        "define db() { }
         define web($host) { notify { \"uses ${host}\": } }
         Db produces Endpoint { host => $::role }
         Web consumes Endpoint { }
         application stack() { db { a: export => Endpoint[a] } web { a: consume => Endpoint[a] } }
         site { stack { one: nodes => { Node[db1] => Db[a], Node[web1] => Web[a] } } }",
    );
    repo.add_nodes("db1 web1");
    repo.write(
        "modules/net/lib/puppet/type/endpoint.rb",
        "Puppet::Type.newtype(:endpoint, :is_capability => true) { newparam(:name); newparam(:host) }",
    );
    assert_eq!(notes(&repo, "--dialect 4.5 --node web1"), ["uses db"]);
}
