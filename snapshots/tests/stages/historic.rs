//! What the historic dialects do beyond one file and one node.

use std::sync::Arc;

use bunraku_eval::host::{Memory, Sandbox};
use bunraku_eval::node::{Class, Node};
use bunraku_eval::{Environment, Manifest, Options};
use bunraku_model::Dialect;
use bunraku_snapshots::CAPABILITY;

fn open(dialect: Dialect, manifest: &str, files: &[(&str, &str)]) -> Environment {
    let host = Memory::new().with("/site/site.pp", manifest);
    host.write("/site/modules/net/lib/puppet/type/endpoint.rb", CAPABILITY);
    files.iter().for_each(|(path, text)| host.write(&format!("/site/{path}"), *text));
    let manifest = Some(Manifest::Path("/site/site.pp".to_owned()));
    Environment::open(Arc::new(host.host()), Options { dialect, manifest, ..Options::new("/site") })
        .unwrap()
}

/// The titles of the resources of one type, or the code of the error.
fn titles(
    environment: &Environment,
    node: &Node,
    type_name: &str,
) -> Result<Vec<String>, &'static str> {
    let catalog = environment.compile(node).result.map_err(|error| error.code.as_str())?;
    let wanted = catalog.resources.iter().filter(|resource| *resource.type_name == *type_name);
    Ok(wanted.map(|resource| resource.title.to_string()).collect())
}

const STACK: &str = r#"
define db($port = 5432) { notify { "db": } }
define web($host = 'none', $port = 80) { notify { "web uses ${host}:${port}": } }
Db produces Endpoint { host => $trusted['certname'] }
Web consumes Endpoint { }
application stack() {
  web { $name: consume => Endpoint[$name] }
  db { $name: export => Endpoint[$name] }
}
site { stack { 'one': nodes => { Node['n1'] => Db['one'], Node['n2'] => Web['one'] } } }
"#;

fn notices(manifest: &str, node: &str) -> Result<Vec<String>, &'static str> {
    titles(&open(Dialect::V4_5, manifest, &[]), &Node::new(node), "Notify")
}

#[test]
fn the_site_says_where_each_component_runs() {
    let mut json = Vec::new();
    open(Dialect::V4_5, STACK, &[]).compile_site().result.unwrap().write_json(&mut json);
    let expected = serde_json::json!({"environment": "site", "code_id": null, "applications": {"Stack[one]": {
        "Web[one]": {"produces": [], "consumes": ["Endpoint[one]"], "node": "n2"},
        "Db[one]": {"produces": ["Endpoint[one]"], "consumes": [], "node": "n1"},
    }}});
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&json).unwrap(), expected);
    assert!(open(Dialect::V4_5, "", &[]).compile_site().result.unwrap().applications.is_empty());
    assert_eq!(open(Dialect::V8, "", &[]).compile_site().result.unwrap_err().code, "dialect");
}

#[test]
fn a_faulty_site_is_refused() {
    for (old, new, message) in [
        (", Node['n2'] => Web['one']", "", "on which node Web[one] runs"),
        ("=> Web['one']", "=> [Web['one'], Db['one']]", "on both 'n1' and 'n2'"),
        ("consume => Endpoint[$name]", "consume => Endpoint[other]", "which nothing exports"),
        (
            "consume => Endpoint[$name]",
            "export => Endpoint[$name]",
            "both Web[one] and Db[one] export",
        ),
        ("consume => Endpoint[$name]", "", "requires no capability"),
        ("site { stack", "if true { stack", "only be declared in the site"),
    ] {
        let error =
            open(Dialect::V4_5, &STACK.replace(old, new), &[]).compile_site().result.unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn a_capability_comes_from_its_node() {
    assert_eq!(notices(STACK, "n1").unwrap(), ["db"]);
    assert_eq!(notices(STACK, "n2").unwrap(), ["web uses n1:5432"]);
    let together = STACK.replace("Db['one'], Node['n2'] => Web['one']", "[Db['one'], Web['one']]");
    assert_eq!(notices(&together, "n1"), Err("unknown-resource"), "the consumer stands first");
    let consumer = "web { $name: consume => Endpoint[$name] }";
    let ordered = together.replace(consumer, "").replace("\n}\n", &format!("{consumer} }}\n"));
    assert_eq!(notices(&ordered, "n1").unwrap(), ["db", "web uses n1:5432"]);
    let required = open(Dialect::V4_5, &STACK.replace("consume =>", "require =>"), &[]);
    assert_eq!(titles(&required, &Node::new("n2"), "Endpoint").unwrap(), ["one"]);
}

#[test]
fn the_facts_of_another_node_are_not_guessed() {
    assert_eq!(
        notices(&STACK.replace("$trusted['certname']", "$::fqdn"), "n2"),
        Err("unsupported")
    );
}

#[test]
fn capabilities_that_wait_for_each_other_are_refused() {
    let circle = "define part() { }
        Part produces Endpoint { } Part consumes Endpoint { }
        application pair() {
          part { a: export => Endpoint[a], consume => Endpoint[b]; b: export => Endpoint[b], consume => Endpoint[a] }
        }
        site { pair { one: nodes => { Node[n1] => Part[a], Node[n2] => Part[b] } } }";
    assert_eq!(notices(circle, "n1"), Err("bad-capability"));
}

#[test]
fn a_module_imports_its_own_files() {
    let files = [
        ("modules/web/manifests/init.pp", "import 'parts/*' class web { include helper }"),
        ("modules/web/manifests/parts/a.pp", "class web::helper { notify { $module_name: } }"),
    ];
    assert_eq!(
        titles(&open(Dialect::V3_2, "include web", &files), &Node::new("a"), "Notify").unwrap(),
        ["web"]
    );
}

#[test]
fn a_collector_finds_its_type_in_the_namespace() {
    let manifest = "class app { define conf { notify { $name: } } @conf { [a, b]: } Conf <| title == a |> } include app";
    assert_eq!(
        titles(&open(Dialect::V3_2, manifest, &[]), &Node::new("a"), "Notify").unwrap(),
        ["a"]
    );
}

#[test]
fn an_import_cannot_leave_the_environment() {
    for dialect in [Dialect::V0_16, Dialect::V3_2] {
        let compile = |glob: &str| {
            let files =
                Memory::new().with("/outside.pp", "$a = b").with("/site/inside.pp", "$a = b");
            let host = Sandbox::over(
                Arc::new(files.with("/site/site.pp", format!("import '{glob}'"))),
                "/site",
            );
            let (site, manifest) = ("/site", Some(Manifest::Path("/site/site.pp".to_owned())));
            let environment = Environment::open(
                Arc::new(host),
                Options { dialect, manifest, ..Options::new(site) },
            );
            titles(&environment.unwrap(), &Node::new("a"), "File")
        };
        assert_eq!(compile("inside.pp"), Ok(vec![]));
        assert_eq!(compile("../outside.pp"), Err("file-not-found"));
    }
}

#[test]
fn a_node_source_can_name_a_parent_in_0_16() {
    let manifest = r#"class c { file { "/$role": mode => 1 } }
        node base { $role = base } node a { file { "/own": mode => 1 } }"#;
    let environment = open(Dialect::V0_16, manifest, &[]);
    let classes = vec![Class { name: "c".to_owned(), ..Class::default() }];
    let node = |parent: &str| Node {
        parent: Some(parent.to_owned()),
        classes: classes.clone(),
        ..Node::new("a")
    };
    assert_eq!(titles(&environment, &node("base"), "File").unwrap(), ["/base"]);
    assert_eq!(titles(&environment, &node("absent"), "File"), Err("unknown-parent"));
}

#[test]
fn circles_end_in_0_16() {
    for (manifest, code) in [
        ("define d { d { x: } } d { x: }", "limit"),
        ("class a inherits b { } class b inherits a { } include a", "limit"),
        ("node a inherits b { } node b inherits a { }", "unknown-parent"),
    ] {
        assert_eq!(
            titles(&open(Dialect::V0_16, manifest, &[]), &Node::new("a"), "File"),
            Err(code)
        );
    }
}

/// The titles of the `notify` resources that a manifest gives in dialect 3.2.
fn notices_in_3_2(manifest: &str) -> Vec<String> {
    titles(&open(Dialect::V3_2, manifest, &[]), &Node::new("a"), "Notify").unwrap()
}

#[test]
fn a_query_of_3_2_takes_a_resource_as_it_stands() {
    let declared =
        "class c { tag outer @notify { a: tag => [web, 10]; b: name => given } } include c
        create_resources('@notify', { made => {} })";
    for (query, expected) in [
        ("tag == web", &["a"][..]),
        ("tag == 10", &["a"]),
        ("tag == 'Web'", &[]),
        ("tag == outer or tag == c", &[]),
        ("title == [b, a]", &["b"]),
        ("name == a or name == given or name == made", &["b", "made"]),
    ] {
        assert_eq!(
            notices_in_3_2(&format!("{declared} Notify <| {query} |>")),
            expected,
            "{query}"
        );
    }
}

#[test]
fn functions_of_3_2_try_relative_names() {
    let manifest = r#"class app::part { notify { part: } } define app::conf { notify { $name: } }
        class app {
          if defined(part) and defined(conf) and !defined('::part') { notify { found: } }
          create_resources('app::conf', { a => {} })
          create_resources('class', { part => {} })
        }
        include app"#;
    assert_eq!(notices_in_3_2(manifest), ["found", "a", "part"]);
}

#[test]
fn floats_have_a_remainder_in_3_2() {
    assert_eq!(notices_in_3_2("notify { [7.5 % 2, -7.5 % 2, 7 % -2.5]: }"), ["1.5", "0.5", "-0.5"]);
}

#[test]
fn a_class_is_joined_across_the_files_of_a_module() {
    for dialect in [Dialect::V3_2, Dialect::V4_5] {
        let compile = |first_parent: &str| {
            let init = format!(
                "class m {{ notify {{ base: }} }} class m::x {first_parent} {{ notify {{ init: }} }}"
            );
            let own = "class m::x inherits m { notify { own: } Notify[base] { message => new } }";
            let files =
                [("modules/m/manifests/init.pp", &*init), ("modules/m/manifests/x.pp", own)];
            titles(&open(dialect, "include m::x", &files), &Node::new("a"), "Notify")
        };
        assert_eq!(compile("").unwrap(), ["base", "init", "own"]);
        assert_eq!(compile("inherits other"), Err("duplicate-definition"));
    }
}

#[test]
fn a_file_that_is_imported_and_autoloaded_counts_once() {
    let files = [
        ("modules/m/manifests/init.pp", "import 'x.pp'"),
        (
            "modules/m/manifests/x.pp",
            "class m::x { d { a: } } define m::x::d { notify { $name: } }",
        ),
    ];
    let environment = open(Dialect::V3_2, "include m::x", &files);
    assert_eq!(titles(&environment, &Node::new("a"), "Notify").unwrap(), ["a"]);
}

#[test]
fn a_parent_is_found_in_the_namespace_unless_its_name_is_absolute() {
    for (parent, expected) in [("base", "near"), ("::base", "far")] {
        let heir =
            format!("class m::x inherits {parent} {{ Notify[{expected}] {{ message => new }} }}");
        let files = [
            ("modules/m/manifests/x.pp", &*heir),
            ("modules/m/manifests/base.pp", "class m::base { notify { near: } }"),
        ];
        let environment =
            open(Dialect::V3_2, "class base { notify { far: } } include m::x", &files);
        assert_eq!(titles(&environment, &Node::new("a"), "Notify").unwrap(), [expected]);
    }
}

#[test]
fn search_adds_a_namespace_after_the_own_one() {
    let classes = "class lib::a { notify { lib_a: } } class lib::b { notify { lib_b: } } class b { notify { b: } }";
    assert_eq!(
        notices_in_3_2(&format!("{classes} class c {{ search lib include a, b }} include c")),
        ["lib_a", "b"]
    );
    assert_eq!(notices_in_3_2(&format!("{classes} search lib include b")), ["lib_b"]);
}

#[test]
fn extlookup_reads_csv_files_in_order() {
    let files = [
        ("data/web.csv", "\u{feff}near,\"a,b\"\r\nbare\r\n"),
        (
            "data/common.csv",
            "near,hidden\nbare,far\nlist,one,%{role}\nloop,%{circle}\nunset,%{none}\n",
        ),
        ("data/extra.csv", "near,extra\n"),
        ("data/broken.csv", "near,\"open\n"),
    ];
    let look_up = |arguments: &str| {
        let manifest = format!(
            "$role = web $circle = '%{{circle}}'
            $extlookup_datadir = '/site/data' $extlookup_precedence = ['%{{role}}', absent, common]
            notify {{ [extlookup({arguments})]: }}"
        );
        titles(&open(Dialect::V3_2, &manifest, &files), &Node::new("a"), "Notify")
    };
    assert_eq!(look_up("near").unwrap(), ["a,b"]);
    assert_eq!(look_up("bare").unwrap(), ["far"]);
    assert_eq!(look_up("list").unwrap(), ["one", "web"]);
    assert_eq!(look_up("near, fallback, extra").unwrap(), ["extra"]);
    assert_eq!(look_up("other, fallback").unwrap(), ["fallback"]);
    assert_eq!(look_up("other"), Err("lookup-not-found"));
    assert_eq!(look_up("loop"), Err("limit"));
    assert_eq!(look_up("unset"), Err("unknown-variable"));
    assert!(look_up("near, fallback, broken").is_err());
}

#[test]
fn old_defects_are_repeated_or_refused() {
    use Dialect::{V0_16, V3_2, V4_5};
    let cases: &[(Dialect, &str, Result<&str, &str>)] = &[
        (V3_2, r#"$z = 0 + 0 notify { "$z ${[0]} ${[Big]}": }"#, Ok("0 00 big")),
        (V3_2, "unless true { } else { notify { a: } } notify { b: }", Ok("b")),
        (V3_2, "node a { } node n inherits 'a' { }", Err("unknown-parent")),
        (V3_2, r#"class c($a = x, $b = "<$a>") { notify { $b: } } include c"#, Ok("<>")),
        (V3_2, "define d($p) { } @d { x: } notify { a: }", Ok("a")),
        (V3_2, "$a = [x].select |$x| { $unset } notify { $a: }", Ok("x")),
        (V3_2, "notify { true: }", Err("unsupported")),
        (V4_5, "class c($a = $b, $b = 1) { } include c", Err("bad-parameter")),
        (V4_5, "include undef notify { a: }", Ok("a")),
        (V4_5, r#"$v = top class c { } include c notify { "$c::v": }"#, Ok("top")),
        (V4_5, r#"file { '/a': alias => b } notify { "${defined(File[b])}": }"#, Ok("false")),
        (V4_5, "notify { String([a, 1, 2].filter |$x| { $x == a or $x }): }", Ok(r#"["a", 1, 2]"#)),
        (V4_5, "notify { String([a].filter |$x| { $x }): }", Ok("[]")),
        (V4_5, "notify { a: require => b }", Err("illegal-relationship")),
        (V4_5, "notify { a: message => 1 << 64 }", Err("unsupported")),
        (V4_5, "class n { } node n { }", Err("unsupported")),
        (V4_5, "define task() { } task { a: } notify { b: require => Task[a] }", Ok("b")),
        (V4_5, "notify { inline_epp('a<%= 1 %>b<%# c %>'): }", Ok("a1")),
        (V0_16, r#"$a = x case $a { p, q: { file { "/p": mode => 1 } } }"#, Ok("/p")),
        (V0_16, r#"$a = '$b' file { "/$a": mode => 1 }"#, Err("unsupported")),
    ];
    for (dialect, code, expected) in cases {
        let type_name = if *dialect == V0_16 { "File" } else { "Notify" };
        let found = titles(&open(*dialect, code, &[]), &Node::new("n"), type_name);
        assert_eq!(found.map(|all| all.join(" ")), expected.map(str::to_owned), "{code}");
    }
}

#[test]
fn a_default_for_tag_tags_nothing() {
    for dialect in [Dialect::V3_2, Dialect::V4_5] {
        let environment = open(dialect, "Notify { tag => extra } notify { one: }", &[]);
        let catalog = environment.compile(&Node::new("a")).result.unwrap();
        let notify = catalog.resources.last().unwrap();
        assert!(notify.parameter("tag").is_some() && !notify.tags.contains("extra"));
    }
}

#[test]
fn dialect_3_2_reads_only_site_pp_of_the_manifests() {
    let host = Memory::new().with("/site/manifests/site.pp", "notify { site: }");
    host.write("/site/manifests/other.pp", "notify { other: }");
    let options = Options { dialect: Dialect::V3_2, ..Options::new("/site") };
    let environment = Environment::open(Arc::new(host.host()), options).unwrap();
    assert_eq!(titles(&environment, &Node::new("a"), "Notify").unwrap(), ["site"]);
}

#[test]
fn what_the_old_puppets_do_in_their_own_way_is_refused() {
    let module = [("modules/m/manifests/init.pp", "class m { } node default { }")];
    for (dialect, code) in [
        (Dialect::V3_2, "$a = inline_template('<%= [1].to_yaml %>')"),
        (Dialect::V3_2, "[1].collect |$a| { false }.each |$b| { notice($b) }"),
        (Dialect::V4_5, "include m"),
        (Dialect::V4_5, "notify { a: message => b } Notify <| |> { message +> undef }"),
        (Dialect::V4_5, "$a = SemVerRange('1.x')"),
        (Dialect::V4_5, "$a = Integer('ff', 16)"),
        (Dialect::V4_5, "$a = type([a, bc], generalized)"),
    ] {
        let result = titles(&open(dialect, code, &module), &Node::new("a"), "Notify");
        assert_eq!(result, Err("unsupported"), "{code}");
    }
}

#[test]
fn a_relative_parent_can_be_the_class_itself() {
    let environment =
        open(Dialect::V3_2, "class b { } class a::b inherits b { } include a::b", &[]);
    assert_eq!(titles(&environment, &Node::new("a"), "Class"), Err("limit"));
}
