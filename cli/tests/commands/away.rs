//! What stands in for the server, and what the code under test cannot reach.

use crate::repo::Repo;

const HIERA: &str = "version: 5\nhierarchy: [{name: all, path: common.yaml}]";

#[test]
fn the_config_holds_what_a_team_always_passes() {
    let config = r#"
        dialect = 7
        environment-name = "live"
        facts = "base.json"
        fact.os.family = "RedHat"
        server-facts.servername = "puppet"
        settings.ca_server = "ca"

        [nodes."web1.example.com"]
        fact.os.major = "9"
        trusted.extensions.pp_role = "web"
        classes = { show = { port = 80 } }

        [nodes.db1]
        environment-name = "test"
        classes = ["show"]
    "#;
    let show = r#"class show($port = 1) {
        notify { [$environment, $fqdn, $serverversion, $settings::ca_server, $server_facts[servername]]: }
        notify { "${port} ${os} ${trusted[extensions]}": }
    }"#;
    let repo = Repo::new(&[
        ("bunraku.toml", config),
        (
            "base.json",
            r#"{"fqdn": "other.example.org", "os": {"family": "Debian", "major": "12"}}"#,
        ),
        ("modules/show/manifests/init.pp", show),
    ]);
    let web = "80 {family => RedHat, major => 9} {pp_role => web}";
    let expected = ["live", "web1.example.com", "7.23.0", "ca", "puppet", web];
    assert_eq!(repo.run("compile --node web1.example.com").notes(), expected);
    assert_eq!(repo.run("compile --node db1").notes()[0], "test");
    let flagged =
        repo.run("compile --node db1 --environment-name x --dialect 8 --setting ca_server=y");
    assert_eq!(flagged.notes()[..4], ["x", "db1", "8.10.0", "y"]);
    repo.run("compile --out out").exits(0);
    assert_eq!(repo.list("out"), "db1.json web1.example.com.json");
    repo.run("compile --node db2").fails("did you mean 'db1'");
}

#[test]
fn the_config_names_no_program_and_nothing_outside() {
    let repo = Repo::new(&[("manifests/site.pp", ""), ("../private/secret.yaml", "a: hunter2")]);
    repo.link("link", "../private");
    let cases = [
        ("hiera-fallbak = 'x'", "did you mean 'hiera-fallback'"),
        ("enc = './script'", "cannot name a program"),
        ("allow-exec = true", "cannot name a program"),
        ("overlay = ['../private']", "outside the repository"),
        ("facts = 'link/secret.yaml'", "outside the repository"),
        ("answers = '.git/config'", "outside the repository"),
        ("map = { '/a' = '/etc' }", "outside the repository"),
    ];
    for (config, cause) in cases {
        repo.write("bunraku.toml", config);
        repo.run("compile --node a").fails(cause).says("bunraku.toml:1").omits("hunter2");
    }
    repo.run("compile --node a --no-config").exits(0);
}

#[test]
fn code_reads_nothing_outside_until_it_is_mapped() {
    let repo = Repo::new(&[
        ("../private/secret", "hunter2"),
        ("../private/common.yaml", "key: hunter2"),
        ("../private/m/functions/f.pp", "function m::f() { 'hunter2' }"),
        ("environment.conf", "modulepath = modules:../private"),
    ]);
    repo.link("modules/own/files/link", "../../../../private/secret");
    repo.link("modules/m", "../../private/m");
    let private = repo.root.with_file_name("private").display().to_string();
    repo.write(
        "hiera.yaml",
        format!("{HIERA}\ndefaults: {{datadir: {private}, data_hash: yaml_data}}"),
    );
    let reads = [
        format!("file('{private}/secret')"),
        format!("epp('{private}/secret')"),
        format!("template('{private}/secret')"),
        format!("inline_template('<%= File.read(\"{private}/secret\") %>')"),
        "file('own/link')".to_owned(),
        "file('own/../../../../private/secret')".to_owned(),
        "lookup('key')".to_owned(),
        "m::f()".to_owned(),
    ];
    for code in reads {
        repo.run(&format!("eval `{code}`")).fails("--map").omits("hunter2");
        assert_eq!(
            repo.run(&format!("eval `{code}` --map {private}=../private")).value(),
            "hunter2"
        );
    }
}

#[test]
fn modules_can_be_symlinked_into_a_given_module_path() {
    let repo = Repo::new(&[("../src/m/functions/f.pp", "function m::f() { 1 }")]);
    repo.link("../modules/m", "../src/m");
    assert_eq!(repo.run("eval m::f() --basemodulepath ../modules").value(), "1");

    repo.write("bunraku.toml", "environment = 'inner'\nbasemodulepath = ['linked']");
    repo.write("inner/environment.conf", "");
    repo.link("linked/m", "../../src/m");
    repo.run("eval m::f()").fails("--map");
}

#[test]
fn overlays_fallbacks_and_stubs_stand_in() {
    let repo = Repo::new(&[
        ("hiera.yaml", HIERA),
        ("data/common.yaml", "a: real"),
        ("fakes/over/data/common.yaml", "a: laid over"),
        ("fakes/data/secrets.yaml", "a: loses\nb: fake"),
        ("fakes/stubs/query.pp", "function puppetdb_query($query) { ['stub'] }"),
    ]);
    let flags = "--overlay fakes/over --hiera-fallback fakes/data --stubs fakes/stubs";
    let run =
        repo.run(&format!("eval `[lookup(a), lookup(b), puppetdb_query('nodes {{}}')]` {flags}"));
    assert_eq!(run.value(), "['laid over', 'fake', ['stub']]");
}

#[test]
fn a_path_in_another_case_gets_a_hint() {
    let repo = Repo::new(&[("hiera.yaml", HIERA), ("data/Common.yaml", "a: 1")]);
    repo.run("lookup a --default 0").exits(0).says("data/Common.yaml' exists");
    assert_eq!(repo.run("lookup a --map data/common.yaml=data/Common.yaml").value(), "1");
}

#[test]
fn commands_and_names_get_answers_and_never_run_unasked() {
    let answers = "commands: {'/bin/echo *': answered}\ndns: {'*.example.com': [192.0.2.1]}";
    let repo = Repo::new(&[
        ("answers.yaml", answers),
        ("run.erb", "<%= `/bin/echo ran` %>"),
        ("dns.erb", "<% require 'resolv' %><%= Resolv.getaddress('a.example.com') %>"),
    ]);
    let generate = "eval `generate('/bin/echo', 'ran')`";
    repo.run(generate).fails("'/bin/echo ran': 'its output'").says("--allow-exec");
    assert_eq!(repo.run(&format!("{generate} --allow-exec")).omits("warning").value(), "ran");
    assert_eq!(repo.run(&format!("{generate} --answers answers.yaml")).value(), "answered");
    repo.run("render run.erb --allow-exec").fails("commands:");
    assert_eq!(repo.run("render run.erb --answers answers.yaml").value(), "answered");
    repo.run("render dns.erb").fails("dns:");
    assert_eq!(repo.run("render dns.erb --answers answers.yaml").value(), "192.0.2.1");
}

#[test]
fn the_code_cannot_read_the_eyaml_key() {
    let repo = Repo::new(&[("modules/m/files/key.pem", "hunter2")]);
    repo.run("eval `file('m/key.pem')` --eyaml-key modules/m/files/key.pem")
        .exits(1)
        .omits("hunter2");
}

#[test]
fn placeholders_stand_in_for_encrypted_values() {
    let repo = Repo::new(&[
        (
            "hiera.yaml",
            "version: 5\nhierarchy: [{name: a, path: a.eyaml, lookup_key: eyaml_lookup_key}]",
        ),
        ("data/a.eyaml", "password: ENC[PKCS7,AAAA]"),
    ]);
    repo.run("lookup password").fails("--placeholders");
    let run = repo.run("lookup password --placeholders").says("warning[placeholder]");
    assert!(run.value().starts_with("placeholder-"));
}

#[test]
fn base_facts_serve_any_name_and_a_missing_fact_is_named() {
    let repo =
        Repo::new(&[("bunraku.toml", "facts = 'base.yaml'"), ("base.yaml", "fqdn: a.example.com")]);
    assert_eq!(repo.run("eval $fqdn --node b.example.com").value(), "b.example.com");
    assert_eq!(repo.run("eval $fqdn --node b --facts base.yaml").value(), "a.example.com");
    let run = repo.run("eval `$facts[ssh][rsa]` --message-format json");
    run.fails("ssh");
}
