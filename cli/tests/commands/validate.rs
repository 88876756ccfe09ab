//! `validate`.

use crate::repo::Repo;

#[test]
fn each_fault_is_shown_once_with_its_nodes() {
    let repo = Repo::with_site(
        "if $role == web { file { '/a': mode => 644 } }
         file { '/b': content => Deferred(join, [[]]) }",
    );
    repo.add_nodes("web1 web2 db1");
    let done = repo.run("validate --facts facts").exits(1);
    insta::assert_snapshot!(done.err.replace(&*repo.root.to_string_lossy(), ""));
    repo.run("validate --facts facts --nodes db").exits(0).says("1 node: 1 accepted");
}

#[test]
fn json_lists_the_automatic_relationships_and_the_cycles() {
    let repo = Repo::with_site(
        "file { ['/a', '/a/b']: } notify { n: require => File['/a/b'], before => File['/a'] }",
    );
    let done = repo.run("validate --node a --format json").exits(1).says("dependency-cycle");
    let expected = r#"{"node":"a","automatic":[["File[/a]","File[/a/b]"]],"cycles":[["File[/a]","File[/a/b]","Notify[n]"]],"skipped":[]}"#;
    assert_eq!(done.out.trim_end(), expected);
}

#[test]
fn text_that_cannot_be_sent_is_only_a_warning_in_a_compile() {
    let repo = Repo::with_site("file { '/a': content => file('m/key') }");
    repo.write("modules/m/files/key", b"\x05\xff");
    repo.run("compile --node a").exits(0).says("warning[not-sendable]");
    repo.run("validate --node a").exits(1).says("error[not-sendable]").omits("warning");
}
