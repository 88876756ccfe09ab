//! `check` and `parse`, and the forms of messages.

use serde_json::{Value as Json, json};

use crate::repo::Repo;

/// The file and level of each message.
fn findings(repo: &Repo, paths: &str) -> Vec<String> {
    let run = repo.run(&format!("check --message-format json {paths}"));
    let messages = run.err.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    let text = |json: &Json| json.as_str().unwrap_or("-").to_owned();
    messages
        .map(|message| format!("{} {}", text(&message["level"]), text(&message["file"])))
        .collect()
}

#[test]
fn a_folder_is_checked_by_what_each_file_is() {
    let repo = Repo::new(&[
        (".gitignore", "/vendor\n"),
        (".github/ci.yaml", "["),
        ("data/bad.yaml", "a: [1"),
        ("data/good.yaml", "a: 1"),
        ("hiera.yaml", "version: 5"),
        ("manifests/site.pp", "class anywhere {} include anywhere"),
        ("modules/m/files/policy.pp", "\0 not Puppet"),
        ("modules/m/manifests/init.pp", "class m {}"),
        ("modules/m/manifests/misplaced.pp", "class m::other {}"),
        ("modules/m/plans/run.pp", "plan m::run() { apply('a') { notify { 'b': } } }"),
        ("modules/m/templates/bad.epp", "<%= 1 + %>"),
        ("modules/m/templates/bad.erb", "<% if true %>"),
        ("modules/m/templates/good.erb", "<%= @a -%>"),
        ("playbook.yaml", "- not Hiera"),
        ("vendor/bad.pp", "class {"),
    ]);
    let expected = [
        "error data/bad.yaml",
        "warning modules/m/manifests/misplaced.pp",
        "error modules/m/templates/bad.epp",
        "error modules/m/templates/bad.erb",
    ];
    assert_eq!(findings(&repo, "."), expected);
    assert_eq!(findings(&repo, "data"), ["error data/bad.yaml"]);
    repo.run("check vendor/bad.pp").fails("vendor/bad.pp:1");
    repo.run("check modules/m/manifests modules/m/plans").exits(0).says("1 warning");
}

#[test]
fn a_symlink_shows_no_line_from_outside() {
    let repo = Repo::new(&[("../secret", "hunter2 {"), ("a.pp", "")]);
    repo.link("b.pp", "../secret");
    repo.run("check .").exits(0).says("leads outside").omits("hunter2");
}

#[test]
fn nothing_to_check_is_an_error() {
    let repo = Repo::new(&[]);
    repo.run("check .").fails("no-files");
    repo.run("check missing.pp").fails("no such file");
    repo.run("check --no-such-flag").exits(1);
}

#[test]
fn standard_input_can_have_a_name() {
    let repo = Repo::new(&[]);
    repo.feed("check -", "class {").fails("<stdin>:1");
    repo.feed("check - --stdin-name a.epp", "class {").exits(0);
}

#[test]
fn messages_come_in_three_forms() {
    let repo = Repo::new(&[("a,b.pp", "\n$a = (")]);
    repo.run("check a,b.pp").fails("2 │ $a = (").omits("\u{1b}");
    repo.run("check a,b.pp --color always").fails("\u{1b}[");
    repo.run("check a,b.pp --message-format github").fails("::error file=a%2Cb.pp,line=2,col=");
    let message: Json =
        serde_json::from_str(&repo.run("check a,b.pp --message-format json").err).unwrap();
    assert_eq!([&message["code"], &message["line"]], [&json!("syntax"), &json!(2)]);
}

#[test]
fn code_cannot_steer_the_terminal() {
    Repo::with_site("fail(\"\\u001b[2J\") # \u{1b}[2J")
        .run("compile --node a")
        .exits(1)
        .omits("\u{1b}");
}

#[test]
fn parse_shows_each_stage() {
    let repo = Repo::new(&[("a.pp", "$a = 1")]);
    assert_eq!(repo.run("parse a.pp").value(), r#"(= (var "a") 1)"#);
    assert_eq!(
        repo.run("parse --format json a.pp").json(),
        json!({"^": ["=", {"^": ["var", "a"]}, 1]})
    );
    repo.run("parse --stage tokens a.pp").exits(0).says("Variable");
    repo.run("parse --stage model a.pp").exits(0).says("1: (");
    assert_eq!(repo.feed("parse -", "$a =").exits(1).out, "");
}

#[test]
fn completions_know_the_flags() {
    Repo::new(&[]).run("completions bash").exits(0).says("--hiera-fallback");
}

#[test]
fn files_are_excluded_by_flag_and_by_the_configuration() {
    let repo = Repo::new(&[
        ("bunraku.toml", "exclude = ['/old', '*.gen.pp']"),
        ("a.pp", "{"),
        ("new/old/b.pp", "{"),
        ("new/c.gen.pp", "{"),
        ("old/d.pp", "{"),
    ]);
    assert_eq!(findings(&repo, "."), ["error a.pp", "error new/old/b.pp"]);
    assert_eq!(findings(&repo, ". --exclude ./new"), ["error a.pp"]);
    // A hook names the files that changed, which may all be excluded.
    repo.run("check old/d.pp new/c.gen.pp").exits(0);
    repo.run("check . --exclude a{").fails("cannot exclude");
}

#[test]
fn data_of_a_back_end_in_ruby_is_not_judged() {
    let levels = "version: 5\nhierarchy:\n- {name: a, lookup_key: m::a, paths: [re.yaml, tree]}\n\
                  - {name: b, path: '%{facts.role}.yaml'}";
    let ruby = "a: !ruby/regexp /a/";
    let repo = Repo::new(&[
        ("hiera.yaml", levels),
        ("data/re.yaml", ruby),
        ("data/tree/a.yaml", ruby),
        ("data/web.yaml", ruby),
    ]);
    assert_eq!(findings(&repo, "."), ["error data/web.yaml"]);
    repo.run("check data/re.yaml").exits(0);
}

#[test]
fn sarif_is_one_document() {
    let repo = Repo::new(&[("a b.pp", "\n$é = 1"), ("good.pp", "")]);
    let log = |paths| {
        let run = repo.run(&format!("check --message-format sarif {paths}"));
        serde_json::from_str::<Json>(&run.err).unwrap()["runs"][0].take()
    };
    let run = log(". missing.pp");
    assert_eq!(run["tool"]["driver"]["rules"], json!([{"id": "syntax"}]));
    let location = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a%20b.pp");
    let region = json!({"startLine": 2, "startColumn": 2, "endLine": 2, "endColumn": 3});
    assert_eq!(location["region"], region);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(log("good.pp")["results"], json!([]));
}

#[test]
fn a_string_gets_one_warning_for_each_kind_of_unknown_escape() {
    let run = Repo::new(&[]).feed("check -", r#"notice("\/a\/b\d")"#);
    run.exits(0).says("0 errors, 2 warnings");
}
