//! What `diff` finds that no attribute shows: ordering, served files and plug-ins.

use std::os::unix::fs::PermissionsExt;

use crate::diff::{groups, site};
use crate::repo::{Repo, Run};

fn edit(old: &str, new: &str) -> Run {
    let repo = site(old, &[]);
    repo.write("manifests/site.pp", new);
    repo.run("diff --facts facts")
}

fn make_executable(repo: &Repo, file: &str) {
    std::fs::set_permissions(repo.path(file), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_move_is_reported_once_if_anything_comes_of_it() {
    let code = |a: &str, b: &str, rest: &str| {
        format!("class a {{ {a} }} class b {{ {b} }} include a, b service {{ s: }} {rest}")
    };
    let files = "100.each |$n| { file { \"/$n\": } }";
    let rest = "Class[a] ~> Service[s]";
    let run = edit(&code(files, "", rest), &code("", files, rest)).exits(2);
    let run = run.says("and 95 more").says("no longer notifies Service[s]");
    assert_eq!(run.out.matches("Moved from Class[A] to Class[B]").count(), 1);
    edit(&code(files, "", ""), &code("", files, "")).exits(0);
    let own = "file { '/a': notify => Service[s] }";
    edit(&code(own, "", rest), &code("", own, rest)).exits(0);
    edit(&code("contain b", files, rest), &code("include b", files, rest))
        .exits(2)
        .says("No longer contained in Class[A]");
    edit(&code("contain b", "", rest), &code("include b", "", rest)).exits(0);
    // A file passes no refresh on, so the way through it does not make up for the lost one.
    let chain = "Class[a] ~> Service[s] file { '/f': subscribe => Exec[x], notify => Service[s] }";
    let exec = "exec { x: command => '/x' }";
    edit(&code(exec, "", chain), &code("", exec, chain)).says("no longer notifies Service[s]");
}

#[test]
fn another_order_is_one_entry_unless_a_relationship_explains_it() {
    let run = edit("notify { [a, b, c]: }", "notify { [c, a, b]: }").exits(2);
    run.says("3 nodes: Unrelated resources").says("Notify[c] now comes before Notify[a]");
    edit("notify { [a, b]: }", "notify { [a, b]: } Notify[b] -> Notify[a]").omits("Unrelated");
    edit("notify { a: } -> notify { b: }", "notify { [b, a]: } Notify[a] -> Notify[b]").exits(0);
    let repo = site("notify { [a, b]: }", &[]);
    repo.write("manifests/site.pp", "notify { [b, a]: }");
    repo.run("diff --facts facts --ignore *[*].position").exits(0).says("dropped 3 changes");
}

#[test]
fn tags_count_where_the_code_sets_them() {
    edit("notify { a: tag => x }", "notify { a: tag => y }").exits(2);
    let code = |body| format!("class a {{ {body} notify {{ a: }} }} class b {{ }} include a, b");
    edit(&code(""), &code("tag(urgent)")).exits(2).says("urgent");
    edit(&code(""), &code("include b")).exits(0);
}

#[test]
fn an_export_that_no_node_here_collects_is_named() {
    let code = |ip| format!("@@host {{ $trusted[certname]: ip => '{ip}' }}");
    edit(&code("::1"), &code("::2")).exits(0).says("Exported Host resources change");
    edit(&code("::1"), &format!("\n{}", code("::1"))).exits(0).omits("Exported");
}

#[test]
fn a_container_is_folded_into_what_it_changed() {
    let code = |key: &str, idle: u8| {
        format!(
            "define inner($key) {{ notify {{ $title: message => $key }} }}
             define outer($key) {{ inner {{ $title: key => $key }} }}
             class idle($value) {{ }}  class {{ idle: value => {idle} }}
             class base($packages) {{ package {{ $packages: }} }}
             class {{ base: packages => [$role, {key}] }}  outer {{ a: key => {key} }}"
        )
    };
    let repo = site(&code("old", 1), &[]);
    repo.write("manifests/site.pp", code("new", 2));
    let found = groups(&repo, "", 2).join("; ").replace("db1,web1,web2 ", "");
    assert_eq!(found, "changed a message; added new; removed old; changed Idle value");
    repo.run("diff --facts facts").says("# with Outer[a] key; Inner[a] key");
}

#[test]
fn every_form_of_url_is_served() {
    let urls = [
        "puppet:/modules/m/d/a",
        "puppet://master:8140/modules/m/d/a",
        "puppet:///modules/m//d/",
        "puppet:///modules/m",
        "puppet:///scripts/m/a",
    ];
    let file = |(at, url)| format!("file {{ '/{at}': source => '{url}', recurse => true }}\n");
    let files = [("modules/m/files/d/a", "old\n"), ("modules/m/scripts/a", "old\n")];
    let repo = site(&urls.iter().enumerate().map(file).collect::<String>(), &files);
    files.iter().for_each(|(file, _)| repo.write(file, "new\n"));
    assert_eq!(groups(&repo, "", 2).len(), urls.len());
}

#[test]
fn only_what_the_server_sends_counts() {
    let settings = [
        ("plain", ""),
        ("deep", "recurse => true"),
        ("flat", "recurse => remote, recurselimit => 1"),
        ("picky", "recurse => true, ignore => ['*.bak', sub]"),
        ("follows", "recurse => true, links => follow"),
        ("modes", "recurse => true, source_permissions => use"),
    ];
    let file =
        |(name, rest)| format!("file {{ '/{name}': source => 'puppet:///modules/m/d', {rest} }}");
    let at = |name: &str| format!("modules/m/files/{name}");
    let repo = Repo::with_site(&settings.map(file).join("\n"));
    ["d/a", "d/a.bak", "d/sub/b", "other/c"].iter().for_each(|name| repo.write(&at(name), "old"));
    [("d/link", "../other"), ("d/loop", "."), ("d/away", "/etc/old")]
        .iter()
        .for_each(|(name, to)| repo.link(&at(name), to));
    repo.add_nodes("n");
    let changed = |edit: &dyn Fn()| {
        repo.commit();
        edit();
        groups(&repo, "", 2).concat().replace("n changed /", "").replace("source", "")
    };
    assert_eq!(changed(&|| repo.write(&at("d/a.bak"), "new")), "deep flat follows modes ");
    assert_eq!(changed(&|| repo.write(&at("d/sub/b"), "new")), "deep follows modes ");
    assert_eq!(changed(&|| repo.write(&at("other/c"), "new")), "follows ");
    assert_eq!(changed(&|| make_executable(&repo, &at("d/a"))), "modes ");
    let relink = || {
        std::fs::remove_file(repo.path(&at("d/away"))).unwrap();
        repo.link(&at("d/away"), "/etc/new");
    };
    assert!(changed(&relink).starts_with("deep flat "));
    repo.run("diff --facts facts").says("a link to /etc/new");
}

#[test]
fn a_new_resource_shows_its_source_unless_that_is_secret() {
    let repo = site("", &[("modules/m/files/a", "public\n"), ("modules/m/files/b", "hunter2\n")]);
    let code = "file { '/a': source => 'puppet:///modules/m/a' }
                file { '/b': source => 'puppet:///modules/m/b', show_diff => false }";
    repo.write("manifests/site.pp", code);
    repo.run("diff --facts facts").exits(2).says("+public").omits("hunter2");
}

#[test]
fn plugins_reach_every_agent() {
    let kind = |rule| format!("Puppet::Type.newtype(:thing) {{ newparam(:name); {rule} }}");
    let files = [
        ("modules/a/lib/facter/f.rb", "1"),
        ("modules/b/lib/facter/f.rb", "1"),
        ("modules/b/facts.d/g", "1"),
        ("modules/b/lib/puppet/type/thing.rb", &kind("")),
    ];
    let repo = site("thing { t: } notify { n: }", &files);
    repo.write("modules/b/lib/facter/f.rb", "hidden by the other module's");
    repo.run("diff --facts facts").exits(0).says("1 changed file that no node read");
    make_executable(&repo, "modules/b/facts.d/g");
    repo.run("diff --facts facts")
        .exits(2)
        .says("3 changed in plug-ins only")
        .says("!modules/b/facts.d/g");
    repo.write(files[3].0, kind("autorequire(:notify) { ['n'] }"));
    repo.run("diff --facts facts").says("must now come after Notify[n]");
    repo.write(files[3].0, kind("validate { raise 'never' }"));
    repo.run("diff --facts facts").fails("3 newly failing");
}

#[test]
fn chance_and_addresses_are_no_change() {
    let repo = site("notify { a: message => template('m/t.erb') }", &[]);
    let template = "<%= rand(1 << 60) %> <%= SecureRandom.hex %>\n<%= Object.new.object_id %> <%= Object.new %>\n";
    repo.write("modules/m/templates/t.erb", format!("<% require 'securerandom' -%>\n{template}"));
    repo.commit();
    repo.write(
        "modules/m/templates/t.erb",
        format!("<% require 'securerandom'; rand -%>\n<% rand -%>\n{template}"),
    );
    let twice = "if inline_template('<%= [rand, rand].uniq.size %>') != '2' { fail() }";
    repo.write("manifests/0.pp", twice);
    repo.run("diff --facts facts").exits(0);
}
