//! `lint`: where its settings come from, its forms of output, and what it writes.

use serde_json::{Value as Json, json};

use crate::repo::{Repo, Run};

/// Has a finding of a plugin on line 1, and one of puppet-lint on line 2.
const UNTIDY: &str = "$a = [ 1]\n$b = \"c\"\n";

fn checks(repo: &Repo, flags: &str) -> String {
    let run = repo.run(&format!("lint --log-format %{{line}}:%{{check}} {flags}"));
    run.out.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn plugins_run_where_the_repository_has_them() {
    let repo = Repo::new(&[("a.pp", UNTIDY)]);
    let (plugin, core) = ("1:manifest_whitespace_opening_bracket_after", "2:double_quoted_strings");
    assert_eq!(checks(&repo, ""), core);
    assert_eq!(checks(&repo, "--plugins all --no-double_quoted_strings-check"), plugin);
    assert_eq!(
        checks(&repo, "--no-80chars-check --only-checks 80chars --double_quoted_strings-check"),
        core
    );
    repo.write("Gemfile", "gem 'voxpupuli-test', '~> 9.0'");
    assert_eq!(checks(&repo, ""), format!("{plugin} {core}"));
    repo.write("Gemfile.lock", "GEM\n  specs:\n    puppet-lint-param-docs (2.0.0)");
    assert_eq!(checks(&repo, ""), core);
}

#[test]
fn the_file_of_flags_is_read_as_people_write_it() {
    let repo = Repo::new(&[("a.pp", UNTIDY), ("spec/b.pp", UNTIDY), ("more.rc", "--relative")]);
    repo.run("lint").exits(0).says("2 warnings");
    repo.write(
        ".puppet-lint.rc",
        "\u{feff}# Ours\r\n--fail-on-warn\r\n--no-a_plugin-check\r\n--no-legacy_facts\r\n\
         --ignore-paths spec/**/*.pp\r\n--load=own.rb\r\n--with-filename\r\n",
    );
    let run = repo.run("lint --config more.rc").exits(1).says("'own.rb' is not run");
    let line = "a.pp - WARNING: this string needs no double quotes on line 2";
    assert_eq!(run.out, format!("{line} (check: double_quoted_strings)\n"));
    assert_eq!(repo.run("lint --error-level error").exits(1).out, "");
    repo.run("lint --no-config").exits(0);
    for bad in [
        "--frobnicate",
        "--codeclimate-report-file=../a",
        "-c .puppet-lint.rc",
        "--log-format %{a}",
    ] {
        repo.write(".puppet-lint.rc", format!("\n{bad}"));
        repo.run("lint").fails(".puppet-lint.rc:2");
    }
}

#[test]
fn findings_come_in_the_forms_that_jobs_read() {
    let repo = Repo::new(&[("a.pp", UNTIDY)]);
    let row = &repo.run("lint --json").json()[0][0];
    assert_eq!(
        [&row["path"], &row["line"], &row["KIND"]],
        [&json!("a.pp"), &json!(2), &json!("WARNING")]
    );
    let sarif = &repo.run("lint --sarif").json()["runs"][0];
    assert_eq!(sarif["results"][0]["ruleId"], "double_quoted_strings");
    assert!(sarif["tool"]["driver"]["rules"][0]["help"]["text"].is_string());
    let both = repo.run("lint --message-format json --json");
    assert!(both.says(r#""code":"double_quoted_strings""#).json().is_array());
    repo.run("lint --with-context").says("\n  $b = \"c\"\n       ^\n");
    Run::of(repo.command("lint").env("GITHUB_ACTION", "1"), "").says("::warning file=a.pp,line=2");
    repo.run("lint --codeclimate-report-file report.json").exits(0);
    let report: Json = serde_json::from_str(&repo.read("report.json")).unwrap();
    assert_eq!(report[0]["location"], json!({"path": "a.pp", "lines": {"begin": 2, "end": 2}}));
}

#[test]
fn fixes_go_to_the_file_or_to_standard_output() {
    let broken = "$b = \"c\"\n{";
    let repo = Repo::new(&[("a.pp", UNTIDY), ("broken.pp", broken), ("../secret.pp", UNTIDY)]);
    repo.link("link.pp", "../secret.pp");
    repo.commit();
    repo.run("lint --fix --plugins all . link.pp").fails("2 fixed").says("leads outside");
    assert_eq!(
        ["a.pp", "broken.pp", "link.pp"].map(|it| repo.read(it)),
        ["$a = [1]\n$b = 'c'\n", broken, UNTIDY]
    );
    repo.feed("lint --fix - --stdin-name a.yaml", "a: '%{::id}'\n[")
        .fails("data-syntax")
        .says("'%{::id}'");
    assert_eq!(repo.feed("lint --fix -", UNTIDY).exits(0).out, "$a = [ 1]\n$b = 'c'\n");
}

#[test]
fn a_name_that_the_repository_sets_itself_is_no_legacy_fact_to_fix() {
    let repo = Repo::new(&[
        ("manifests/site.pp", "$fqdn = 'a'"),
        ("modules/m/lib/facter/ip.rb", "Facter.add(:ipaddress) do end"),
        ("modules/m/manifests/init.pp", "# M.\nclass m ($domain) {}"),
        ("modules/m/templates/a.erb", "<%= [@domain, @fqdn, @ipaddress, @osfamily] %>"),
    ]);
    repo.run("lint --fix").says("2 warnings, 1 fixed");
    let fixed = "<%= [@domain, @fqdn, @ipaddress, @facts['os']['family']] %>";
    assert_eq!(repo.read("modules/m/templates/a.erb"), fixed);
}

#[test]
fn a_legacy_fact_that_a_stored_node_has_with_its_own_value_stays() {
    let facts =
        r#"{"osfamily": "A", "ipaddress": "1", "os": {"family": "A"}, "networking": {"ip": "2"}}"#;
    let repo = Repo::new(&[
        ("bunraku.toml", "facts = 'facts'"),
        ("facts/a.json", facts),
        ("manifests/site.pp", "notice($::osfamily, $::ipaddress)"),
    ]);
    repo.run("lint --fix").says("manifests/site.pp:1:32: warning[legacy_facts]: 'ipaddress' is");
    assert_eq!(repo.read("manifests/site.pp"), "notice($facts['os']['family'], $::ipaddress)");
}

#[test]
fn missing_modules_are_named_once() {
    let repo = Repo::new(&[
        ("Puppetfile", "mod 'puppetlabs-stdlib'"),
        ("manifests/site.pp", "include apt, m::gone\npick(1)"),
        ("modules/m/manifests/init.pp", "# M.\nclass m (Stdlib::Port $a) { include apt }"),
    ]);
    let run = repo.run("lint").exits(0).says("no class 'm::gone'").says("1 warning");
    assert_eq!(run.err.matches("are not checked: apt, stdlib\n").count(), 1);
}
