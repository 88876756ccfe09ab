//! `fmt`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::repo::Repo;

const MESSY: &str = "# a\nfile{'a':\nmode=>1\n}";
const TIDY: &str = "# a\nfile { 'a':\n  mode => 1,\n}\n";

#[test]
fn it_rewrites_manifests_and_nothing_else() {
    let others = [("a.epp", "<%= 1+1 %>"), ("vendor/a.pp", MESSY), ("broken.pp", "file{'a'}")];
    let repo = Repo::new(&others);
    repo.write("a.pp", MESSY);
    repo.write("plans/a.pp", "plan a(){apply('a'){}}");
    fs::set_permissions(repo.path("a.pp"), fs::Permissions::from_mode(0o640)).unwrap();
    repo.run("fmt --exclude vendor").fails("broken.pp:1:9");
    assert_eq!(
        [repo.read("a.pp"), repo.read("plans/a.pp")],
        [TIDY, "plan a () { apply('a') {} }\n"]
    );
    assert_eq!(fs::metadata(repo.path("a.pp")).unwrap().permissions().mode() & 0o777, 0o640);
    others.iter().for_each(|(file, text)| assert_eq!(repo.read(file), *text));
    repo.run("fmt --check a.pp a.epp").exits(0);
}

#[test]
fn check_and_diff_write_nothing() {
    let repo = Repo::new(&[("a.pp", MESSY), ("b.pp", TIDY)]);
    repo.run("fmt --check")
        .fails("a.pp:2:1")
        .says("unformatted")
        .says("would format 1 of")
        .omits("b.pp");
    repo.run("fmt --diff").exits(1).says("--- a.pp\n+++ a.pp\n").says("+  mode => 1,\n");
    assert_eq!(repo.read("a.pp"), MESSY);
}

#[test]
fn standard_input_comes_back_also_if_it_cannot_be_formatted() {
    let repo = Repo::new(&[]);
    assert_eq!(repo.feed("fmt -", MESSY).exits(0).out, TIDY);
    assert_eq!(repo.feed("fmt -", TIDY).exits(0).out, TIDY);
    assert_eq!(repo.feed("fmt -", "class {").exits(1).out, "class {");
    assert_eq!(repo.feed("fmt - --stdin-name a.epp", "<%=1%>").exits(0).out, "<%=1%>");
    assert_eq!(repo.feed("fmt - --stdin-name a.pp --exclude a.pp", MESSY).exits(0).out, MESSY);
    assert_eq!(repo.feed("fmt --check -", MESSY).exits(1).out, "");
}

#[test]
fn it_writes_through_no_symlink_that_leads_outside() {
    let repo = Repo::new(&[("../outside.pp", MESSY), ("a.pp", "")]);
    repo.commit();
    repo.link("b.pp", "../outside.pp");
    repo.run("fmt b.pp").fails("leads outside");
    assert_eq!(repo.read("../outside.pp"), MESSY);
}
