//! `unused`.

use crate::repo::Repo;

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/vendor\n"),
    ("environment.conf", "modulepath = modules:vendor"),
    ("manifests/site.pp", "include \"app::${role}\"\nclass idle { }\nfunction spare() { }"),
    (
        "hiera.yaml",
        "{version: 5, hierarchy: [{name: r, path: '%{role}.yaml'}, {name: c, path: common.yaml}]}",
    ),
    ("data/web.yaml", "app::port: 80\napp::db::size: 1\nlist: [1]"),
    ("data/db.yaml", "app::port: 5432"),
    ("data/mail.yaml", "app::port: 25"),
    (
        "data/common.yaml",
        "lookup_options: {list: {merge: unique}}\napp::port: 1\nbase: &base [2]\nlist: *base\n\
         app::name: \"%{lookup('part')}\"\npart: x\nstale: 1",
    ),
    ("modules/app/manifests/init.pp", "class app ($port, $name_ = lookup('app::name')) { }"),
    (
        "modules/app/manifests/web.pp",
        "class app::web inherits app {
           app::site { 'a': }
           @app::later { 'b': }
           file { '/a': source => ['puppet:///modules/app/tree', 'puppet://host/modules/app/one'] }
           notice(epp('app/t'), file('app/text'), app::twice(1), lookup('list'))
         }
         class app::web::extra { }",
    ),
    ("modules/app/manifests/db.pp", "class app::db ($size = 2) { include app }"),
    ("modules/app/manifests/site.pp", "define app::site { }"),
    ("modules/app/manifests/later.pp", "define app::later { }"),
    ("modules/app/manifests/old.pp", "# Gone.\ndefine app::old { }"),
    ("modules/app/functions/twice.pp", "function app::twice($x) { $x * 2 }"),
    ("modules/app/functions/half.pp", "function app::half($x) { $x / 2 }"),
    ("modules/app/lib/puppet/functions/app/rb.rb", ""),
    ("modules/app/templates/t.epp", ""),
    ("modules/app/templates/t.erb", ""),
    ("modules/app/files/one", ""),
    ("modules/app/files/two", ""),
    ("modules/app/files/text", ""),
    ("modules/app/files/tree/deep/leaf", ""),
    ("modules/cloned/.git", ""),
    ("modules/cloned/manifests/init.pp", "class cloned { }"),
    ("vendor/other/manifests/init.pp", "class other { }"),
];

fn site() -> Repo {
    let repo = Repo::new(FILES);
    repo.add_nodes("db1 web1 web2");
    repo
}

#[test]
fn what_no_node_reads_is_listed_with_its_place() {
    let run = site().run("unused --facts facts").says("3 nodes: 11 unused, 1 always overridden");
    insta::assert_snapshot!(run.value(), @r"
    data/common.yaml:7: unused hiera-key stale
    data/mail.yaml:1: unused hiera-file data/mail.yaml
    data/web.yaml:2: unused hiera-key app::db::size
    manifests/site.pp:2: unused class idle
    manifests/site.pp:3: unused function spare
    modules/app/files/two:1: unused file app/two
    modules/app/functions/half.pp:1: unused function app::half
    modules/app/lib/puppet/functions/app/rb.rb:1: unused function app::rb
    modules/app/manifests/old.pp:2: unused define app::old
    modules/app/manifests/web.pp:7: unused class app::web::extra
    modules/app/templates/t.erb:1: unused template app/t.erb
    data/common.yaml:2: overridden hiera-key app::port
    ");
}

#[test]
fn paths_narrow_the_list_and_a_link_counts_for_its_target() {
    let repo = site();
    repo.link("data/smtp.yaml", "mail.yaml");
    repo.write("modules/app/manifests/smtp.pp", "class app::smtp { include app }");
    repo.add_nodes("smtp1");
    let json = repo.run("unused --facts facts --format json data/mail.yaml data/web.yaml").value();
    insta::assert_snapshot!(json, @r#"{"node_count":4,"unused":[{"kind":"hiera-key","name":"app::db::size","file":"data/web.yaml","line":2}],"overridden":[]}"#);
    repo.run("unused --facts facts nowhere").fails("there is no 'nowhere'");
}

#[test]
fn there_is_no_answer_while_nodes_fail() {
    let repo = site();
    repo.add_nodes("mail1");
    repo.write("modules/app/manifests/broken.pp", "class {");
    repo.run("unused --facts facts").fails("since 1 node failed").omits("unused class");
    let run = repo.run("unused --facts facts --keep-going").exits(0).says("unused class idle");
    run.says("unknown class 'app::mail'").says("left out of the report");
}
