//! What reports and messages must not show, and what a symlink must not open up.

use crate::diff::site;
use crate::repo::Repo;

const HIERA: (&str, &str) = ("hiera.yaml", "version: 5");

/// Changes the secret `pw` under some code, and checks that the report has a change but no secret.
#[track_caller]
fn rotates_in_secret(code: &str, files: &[(&str, &str)]) {
    let repo = site(code, &[files, &[HIERA, ("data/common.yaml", "pw: hunter2&old")]].concat());
    repo.write("data/common.yaml", "pw: hunter2&new");
    repo.run("diff --facts facts --format json").exits(2).omits("hunter2").omits("HUNTER2");
}

#[test]
fn a_report_hides_what_puppet_does() {
    let cases = [
        "user { a: password => lookup(pw) }",
        "file { '/a': content => lookup(pw), show_diff => no }",
        "exec { a: command => Sensitive('/bin/a'), unless => lookup(pw) }",
        "define whole($show_diff) { } define part($target, $content) { }
         whole { '/a': show_diff => false } part { a: target => '/a', content => lookup(pw) }",
        "login { a: word => lookup(pw) }",
        "login { a: digest => lookup(pw) }",
        "login { a: value => lookup(pw), secret => true }",
        "token { a: word => lookup(pw) }",
    ];
    let login = "Puppet::Type.newtype(:login) do
        newparam(:name); newproperty(:word) { sensitive true }
        newproperty(:digest) { def should_to_s(_) = '[redacted]' }
        newproperty(:value); newparam(:secret) end";
    let token = "require 'puppet/resource_api'
        Puppet::ResourceApi.register_type(name: 'token', attributes: {
          name: { type: 'String', behaviour: :namevar }, word: { type: 'String', sensitive: true } })";
    let types = [
        ("modules/m/lib/puppet/type/login.rb", login),
        ("modules/m/lib/puppet/type/token.rb", token),
    ];
    cases.into_iter().for_each(|code| rotates_in_secret(code, &types));
}

#[test]
fn a_report_hides_what_went_into_a_secret() {
    let cases = [
        r#"class c($p) { file { '/a': content => Sensitive("a\npw=${p}\n") } }
           class { c: p => { deep => [lookup(pw)] } }"#,
        r#"class c($p) { file { '/a': content => "pw=${p}", show_diff => false } }
           class { c: p => lookup(pw) }"#,
        r#"file { '/a': content => Sensitive("pw=${lookup(pw)}") } notify { "use ${lookup(pw)}": }"#,
        r#"$p = Sensitive(lookup(pw)) notify { a: message => lookup(pw).upcase }"#,
        r#"$p = Sensitive(lookup(pw)) notify { a: message => shellquote(lookup(pw), 'a b') }"#,
    ];
    cases.into_iter().for_each(|code| rotates_in_secret(code, &[]));
}

#[test]
fn what_is_no_secret_is_still_shown() {
    let code = |owner| {
        format!(
            r#"class server($name_of) {{ file {{ '/a': content => Sensitive("[${{name_of}}]") }} }}
            class {{ server: name_of => server }} user {{ a: password => '*' }}
            file {{ '/server': owner => {owner}, content => "* {owner}", show_diff => true }}"#
        )
    };
    let repo = site(&code("old"), &[]);
    repo.write("manifests/site.pp", code("new"));
    repo.run("diff --facts facts").exits(2).says("File[/server]").says("* new").omits("masked");
}

#[test]
fn what_is_part_of_a_secret_by_chance_is_still_shown() {
    let code = |retries, more| {
        format!(
            r#"define key($user) {{ user {{ $user: }}
                file {{ "/${{title}}": content => "Az3x5Q ${{user}}@web1", show_diff => false }} }}
            define check($retries, $motd) {{ notify {{ c: message => "${{retries}} on ${{motd}}" }} }}
            key {{ a: user => alice_a }} check {{ c: retries => {retries}, motd => "\nweb1\n" }} {more}"#
        )
    };
    let repo = site(&code(3, ""), &[]);
    repo.write("manifests/site.pp", code(5, "key { b: user => robert }"));
    let run = repo.run("diff --facts facts");
    run.exits(2).says("User[robert]").says("+5 on").omits("masked").omits("Az3x5Q");
}

#[test]
fn a_short_value_is_hidden_with_the_secret_that_it_changes() {
    let code = |pin| {
        format!(
            r#"class c($pin) {{ file {{ '/a': content => Sensitive("x${{pin}}y") }} }}
            class {{ c: pin => {pin} }}"#
        )
    };
    let repo = site(&code(917), &[]);
    repo.write("manifests/site.pp", code(583));
    repo.run("diff --facts facts").exits(2).says("Class[C]").omits("917").omits("583");
}

#[test]
fn the_lines_under_an_error_hide_its_secret() {
    let data = "c::p: hunter2\nc::all: {a: {user: x, pw: 'hunter2'}}";
    let cases = [
        "class c(Sensitive[String] $p) { } include c",
        "class c(Hash[String, Struct[{user => String, pw => Sensitive}]] $all) { } include c",
        "class c(Sensitive[String] $p) { } class { c: p => 'hunter2' }",
        "lookup('c::p', Sensitive)",
        "fail(Sensitive('hunter2'))",
    ];
    for code in cases {
        let repo = Repo::new(&[HIERA, ("data/common.yaml", data), ("manifests/site.pp", code)]);
        repo.run("compile --node a").exits(1).omits("hunter2");
    }
}

#[test]
fn a_change_cannot_take_back_a_mask_or_a_key() {
    let config = "eyaml-key = ['one.pem', 'two.pem']\n[diff]\nmask = ['private']";
    let files = [("private/a.txt", "hunter2"), ("one.pem", "hunter3"), ("two.pem", "hunter4")];
    let repo = site("", &[&files[..], &[("bunraku.toml", config)]].concat());
    repo.write("bunraku.toml", "");
    let read = |file| format!("file('{}', '/dev/null')", repo.path(file).display());
    for (file, _) in files {
        repo.write("manifests/site.pp", format!("notify {{ a: message => {} }}", read(file)));
        repo.run("diff --facts facts").exits(2).omits("hunter");
    }
}

#[test]
fn no_given_path_leaves_the_repository_through_a_symlink() {
    let repo = site("", &[("../private/a.yaml", "hunter2: ["), ("real/m/manifests/init.pp", "")]);
    repo.link("link", "../private");
    repo.link("file.yaml", "../private/a.yaml");
    repo.link("../detour", "production/link");
    let flags = [
        "--modulepath link",
        "--basemodulepath ../detour",
        "--environment link",
        "--manifest link",
        "--facts link",
        "--facts file.yaml",
        "--map /a=link",
        "--overlay link",
        "--stubs link",
        "--hiera-fallback link",
        "--hiera-config link/a.yaml",
        "--answers file.yaml",
        "--config file.yaml",
        "--eyaml-key file.yaml",
        "--out link",
    ];
    let lines = flags.map(|flag| format!("compile --node a {flag}"));
    let others = ["diff --to-modulepath link", "diff --to link", "check link", "check file.yaml"];
    for line in lines.iter().map(String::as_str).chain(others) {
        repo.run(line).fails("error[outside]").omits("hunter2");
    }
    repo.link("inside", "real");
    repo.run("compile --node a --modulepath inside").exits(0);
}

#[test]
fn a_symlink_that_only_a_revision_has_opens_nothing() {
    let repo = site("", &[("../private/m/files/a", "hunter2")]);
    repo.link("modules", "../private");
    repo.write("manifests/site.pp", "notify { a: message => file('m/a', '/dev/null') }");
    repo.commit();
    std::fs::remove_file(repo.path("modules")).unwrap();
    repo.run("diff --facts facts --modulepath modules --from HEAD^ --to HEAD")
        .exits(2)
        .omits("hunter2");
}
