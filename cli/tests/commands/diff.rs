//! What `diff` compares, and what it finds.

use serde_json::Value as Json;

use crate::repo::Repo;

/// A committed site with three nodes.
pub fn site(code: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    repo.write("manifests/site.pp", code);
    repo.add_nodes("db1 web1 web2");
    repo.commit();
    repo
}

/// One line for each group of the report: its nodes, and what happens to them.
#[track_caller]
pub fn groups(repo: &Repo, flags: &str, status: i32) -> Vec<String> {
    let report =
        repo.run(&format!("diff --facts facts --format json {flags}")).exits(status).json();
    let words = |json: &Json| json.to_string().replace(['"', '[', ']'], "");
    let all = ["failures", "cycles", "changes"].map(|key| report[key].as_array().unwrap());
    let line = |group: &Json| {
        let keys = ["nodes", "state", "code", "resources", "action", "title"];
        let attributes = group["attributes"].as_array().into_iter().flatten();
        let parts =
            keys.iter().filter_map(|key| group.get(key)).chain(attributes.map(|a| &a["name"]));
        parts.map(words).collect::<Vec<_>>().join(" ")
    };
    all.into_iter().flatten().map(line).collect()
}

#[test]
fn nodes_are_grouped_by_change() {
    let code = "file { '/a': content => epp('m/t.epp') } user { $role: shell => lookup($role) }";
    let repo = site(
        code,
        &[
            ("hiera.yaml", "version: 5"),
            ("data/common.yaml", "web: /bin/sh\ndb: /bin/sh"),
            ("modules/m/templates/t.epp", "<%= $trusted[certname] %>\nold\n"),
        ],
    );
    assert!(groups(&repo, "", 0).is_empty());
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    repo.write("manifests/site.pp", format!("\n\n{code}"));
    repo.write("data/common.yaml", "web: /bin/bash\ndb: /bin/sh");
    repo.write("modules/m/templates/t.epp", "<%= $trusted[certname] %>\nnew\n");
    let expected = ["db1,web1,web2 changed /a content", "web1,web2 changed web shell"];
    assert_eq!(groups(&repo, "", 2), expected);
    assert_eq!(groups(&repo, "--ignore File[*].content", 2), expected[1..]);
    assert!(groups(&repo, "--ignore File[/*] --where role=db", 0).is_empty());
    assert_eq!(std::fs::read(repo.path(".git/index")).unwrap(), index);
    repo.commit();
    assert_eq!(groups(&repo, "--from HEAD~ --to HEAD", 2), expected);
}

#[test]
fn failures_come_first_and_then_cycles() {
    let repo = site("if $role == db { fail(old) } notify { [a, b]: }", &[]);
    let code = "if $trusted[certname] == web1 { include nope } notify { [a, b]: }
                Notify[a] -> Notify[b] -> Notify[a]";
    repo.write("manifests/site.pp", code);
    let expected = [
        "db1,web2 starts-failing dependency-cycle",
        "web1 starts-failing unknown-class",
        "db1,web2 Notifya,Notifyb",
        "web2 changed a before",
        "web2 changed b before",
    ];
    assert_eq!(groups(&repo, "", 1), expected);
}

#[test]
fn old_failures_pass_on_request_and_other_errors_do_not() {
    let code = |error, title| format!("if $role == db {{ fail({error}) }} notify {{ {title}: }}");
    let repo = site(&code("old", "a"), &[]);
    repo.write("manifests/site.pp", format!("\n{}", code("old", "a")));
    repo.run("diff --facts facts").fails("0 newly failing, 2 unchanged, 1 failing as before");
    repo.run("diff --facts facts --allow-old-failures").exits(0);
    repo.run("diff --facts facts --allow-old-failures --where role=db").exits(1);
    repo.write("manifests/site.pp", "notify { a: }");
    repo.run("diff --facts facts --allow-old-failures").exits(2).says("1 no longer failing");
    repo.write("manifests/site.pp", code("other", "a"));
    repo.run("diff --facts facts --allow-old-failures")
        .fails("1 newly failing")
        .says("before: old");
    repo.write("manifests/site.pp", "if $role == db { file { relative: } } notify { a: }");
    repo.run("diff --facts facts --allow-old-failures").fails("1 newly failing");
}

#[test]
fn a_wrong_call_is_not_no_change() {
    let repo = site("", &[]);
    repo.run("diff --facts facts --nodes nope").fails("no node is selected");
    repo.run("diff --facts facts --from nope").fails("neither a folder nor a git revision");
    repo.run("diff --facts facts --ignore File").fails("Type[title]");
    repo.git("branch manifests");
    repo.run("diff --facts facts --from manifests").fails("both a folder and a git revision");
}

#[test]
fn both_sides_have_one_name_path_clock_and_seed() {
    let code = r#"notify { [$environment, module_directory(m), "${Timestamp()}", inline_template('<%= rand %>')]: }"#;
    let files = [
        ("modules/m/files/a", ""),
        ("../old/modules/m/files/a", ""),
        ("../old/manifests/site.pp", code),
    ];
    let repo = site(code, &files);
    assert!(groups(&repo, "", 0).is_empty());
    assert!(groups(&repo, "--from ../old", 0).is_empty());
    repo.write("../old/manifests/more.pp", "notify { gone: }");
    assert_eq!(groups(&repo, "--from ../old", 2), ["db1,web1,web2 removed gone"]);
    assert_eq!(groups(&repo, "--from . --to ../old", 2), ["db1,web1,web2 added gone"]);
    repo.write("../old/modules/m/files/a", "hunter2");
    repo.write("../old/manifests/more.pp", "notify { file('m/a'): }");
    let run = repo.run("diff --facts facts --from ../old --eyaml-key modules/m/files/a");
    run.fails("no longer failing").omits("hunter2");
}

#[test]
fn the_file_behind_a_source_counts() {
    let code =
        "file { '/one': source => [\"puppet:///modules/m/$role\", 'puppet:///modules/m/all'] }
                file { '/tree': source => 'puppet:///modules/m/tree', recurse => true }
                file { '/other': source => 'puppet:///private/key' }";
    let repo = site(code, &[("modules/m/files/all", "a\n"), ("modules/m/files/tree/x/y", "a\n")]);
    repo.run("diff --facts facts").exits(0).says("Not compared: 1 puppet:// source");
    repo.write("modules/m/files/db", "b\n");
    repo.write("modules/m/files/tree/x/y", "c\n");
    assert_eq!(
        groups(&repo, "", 2),
        ["db1,web1,web2 changed /tree source", "db1 changed /one source"]
    );
    repo.run("diff --facts facts").says("puppet:///modules/m/tree/x/y").says("+c");
}

#[test]
fn ignored_modules_serve_both_sides_unless_the_puppetfile_differs() {
    let module = |owner| format!("class m {{ file {{ '/m': owner => {owner} }} }}");
    let repo = site(
        "include m, own",
        &[
            (".gitignore", "/modules"),
            ("Puppetfile", "mod 'm', '1.0.0'"),
            ("environment.conf", "modulepath = site:modules"),
            ("modules/m/manifests/init.pp", &module("b")),
            ("site/own/manifests/init.pp", "class own {}"),
            ("../old/m/manifests/init.pp", &module("a")),
            ("../none/.keep", ""),
        ],
    );
    assert!(groups(&repo, "", 0).is_empty());
    repo.write("Puppetfile", "# The modules\r\n\r\nmod 'm',  '1.0.0' # isn't pinned for long");
    assert!(groups(&repo, "", 0).is_empty());
    repo.write("Puppetfile", "mod 'm', '2.0.0'");
    repo.run("diff --facts facts").fails("--from-modulepath");
    let changes = groups(&repo, "--from-modulepath ../old --to-modulepath modules", 2);
    assert_eq!(changes, ["db1,web1,web2 changed /m owner"]);
    let removal = groups(&repo, "--from-modulepath ../old --to-modulepath ../none", 1);
    assert_eq!(removal, ["db1,web1,web2 starts-failing unknown-class"]);
}

#[test]
fn a_mapped_path_follows_its_side_and_uncommitted_fakes_serve_both() {
    let repo =
        site("notify { a: message => file('/srv/a', '/dev/null') }", &[("private/a", "old")]);
    repo.write("private/a", "new");
    assert_eq!(groups(&repo, "--map /srv=private", 2), ["db1,web1,web2 changed a message"]);
    repo.write("fakes/a", "fake");
    assert!(groups(&repo, "--map /srv=fakes", 0).is_empty());
}

#[test]
fn a_symlink_in_a_revision_allows_nothing() {
    let repo =
        site("notify { a: message => file('/srv/a') }", &[("private/a", "x"), ("../a", "hunter2")]);
    repo.git("rm -q -r private");
    repo.link("private", "..");
    repo.commit();
    repo.git("tag stranger");
    repo.git("checkout -q HEAD~");
    repo.run("diff --facts facts --map /srv=private --to stranger")
        .fails("3 newly failing")
        .omits("hunter2");
}

#[test]
fn a_revision_is_read_as_it_would_be_checked_out() {
    let files = [(".gitattributes", "*.txt text eol=crlf"), ("modules/m/files/a.txt", "a\r\n")];
    let repo = Repo::new(&[("modules/sub/files/b", "b")]);
    for line in ["init -q", "add -A", "commit -q -m sub"] {
        repo.git(&format!("-C modules/sub {line}"));
    }
    files.iter().for_each(|(name, text)| repo.write(name, text));
    repo.write("manifests/site.pp", "notify { [file('m/a.txt'), file('sub/b')]: }");
    repo.add_nodes("a");
    repo.commit();
    assert!(groups(&repo, "", 0).is_empty());
    repo.write("modules/sub/files/b", "c");
    assert_eq!(groups(&repo, "", 2), ["a removed b", "a added c"]);
}

#[test]
fn stored_catalogs_are_a_side() {
    let code = "file { '/a': require => User[a], content => Binary('YQ==') }
                user { a: password => Sensitive(x), comment => Deferred(f, [Sensitive(hunter2)]) }";
    let repo = site(code, &[]);
    repo.run("compile --facts facts --out ../stored").exits(0);
    repo.write(
        "../stored/db1.json",
        format!("Notice: Compiled\n{}", repo.read("../stored/db1.json")),
    );
    assert!(groups(&repo, "--from ../stored", 0).is_empty());
    repo.write("manifests/more.pp", "if $role == db { notify { b: } }");
    assert_eq!(groups(&repo, "--from ../stored", 2), ["db1 added b"]);
    repo.run("compile --facts facts --out ../newer").exits(0);
    repo.run("diff --from ../stored --to ../newer").exits(2).says("1 node: Notify[b] added");
    repo.write("manifests/site.pp", code.replace("hunter2", "hunter3"));
    repo.run("diff --facts facts --from ../stored").exits(2).says("comment").omits("hunter");
    repo.add_nodes("web3");
    repo.run("diff --facts facts --from ../stored").fails("has no catalog for 'web3'");
}

#[test]
fn an_upgrade_lists_all_its_work() {
    let code = "if $role == db { notify { [$osfamily, \"a${unset}\"]: } }
                if $role == web { notify { all: message => $facts.keys.join } }";
    let repo = site(code, &[]);
    let upgrade = "diff --facts facts --from . --from-dialect 7 --to-dialect 9";
    insta::assert_snapshot!(repo.run(upgrade).exits(1).out);
    let still_sent = repo.run(&format!("{upgrade} --setting include_legacy_facts=true"));
    still_sent.exits(1).says("unknown-variable").omits("osfamily");

    let repo = site("unless osfamily in $facts.keys { fail(gone) } $a = $unset", &[]);
    repo.run(upgrade).exits(1).says("3 newly failing").says("unknown variable '$unset'");
}

#[test]
fn no_format_shows_a_secret() {
    let code = |secret: &str| {
        format!(
            r#"user {{ a: password => Sensitive('{secret}-direct') }}
               file {{ '/b': content => "x\n${{Sensitive('{secret}-unwrapped').unwrap}}\n" }}
               file {{ '/c': content => "x\n${{lookup(token)}}\n" }}
               notice(lookup(token))
               if $role == db and '{secret}' == hunter3 {{ fail(lookup(token)) }}"#
        )
    };
    let hiera = "version: 5\nhierarchy: [{name: a, path: secrets.yaml}]";
    let repo = site(
        &code("hunter2"),
        &[("hiera.yaml", hiera), ("data/secrets.yaml", "token: hunter2-data")],
    );
    repo.write("manifests/site.pp", code("hunter3"));
    repo.write("data/secrets.yaml", "token: hunter3-data");
    for format in ["text", "json", "markdown", "html"] {
        let run =
            repo.run(&format!("diff --facts facts --mask data/secrets.yaml --format {format}"));
        run.fails("[masked]").says("User[a]").says("File[/b]").says("File[/c]").omits("hunter");
    }
}

#[test]
fn encrypted_values_are_placeholders_or_masked() {
    let fixture = |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../eval/src/lookup/tests");
        std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
    };
    let hiera = "version: 5\nhierarchy: [{name: a, path: a.eyaml, lookup_key: eyaml_lookup_key}]";
    let (data, key) = (fixture("secrets.eyaml"), fixture("throwaway-key.pem"));
    let repo = site("", &[("hiera.yaml", hiera), ("data/a.eyaml", &data), ("../key.pem", &key)]);
    repo.write("manifests/site.pp", "if $role == db { fail(lookup(url)) } notify { lookup(url): }");
    repo.run("diff --facts facts").fails("Notify[db://placeholder-");
    let run = repo.run("diff --facts facts --eyaml-key ../key.pem");
    run.fails("Notify[db://[masked]@host]").omits("hunter2");
}
