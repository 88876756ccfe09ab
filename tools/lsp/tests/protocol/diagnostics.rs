//! Diagnostics, their fixes, and formatting.

use serde_json::json;

use crate::INIT;
use crate::editor::{Editor, list, text};

#[test]
fn unsaved_manifests_templates_and_data_are_checked() {
    let mut editor = Editor::start();
    for (file, right, wrong, expected) in [
        (INIT, "$url =", "$url = =", "7:10 syntax"),
        ("modules/web/templates/page.epp", "$heading %>", "$heading + %>", "2:20 syntax"),
        ("data/common.yaml", "hello", "[hello", "3:6 "),
    ] {
        editor.open(file);
        editor.diagnostics_until(file, "none");
        editor.replace(file, right, wrong);
        assert_eq!(editor.diagnostics_until(file, expected).matches(expected).count(), 1);
        editor.replace(file, wrong, right);
        editor.diagnostics_until(file, "none");
    }
}

#[test]
fn other_yaml_and_excluded_files_are_left_alone() {
    let mut editor = Editor::with(&[("bunraku.toml", "exclude = ['vendor']")], json!({}));
    for file in ["playbook.yaml", "vendor/a.pp"] {
        editor.open_with(file, "[ {");
        editor.diagnostics_until(file, "none");
    }
}

#[test]
fn a_node_has_its_compile_and_agent_errors() {
    let mut editor = Editor::start();
    let vhost = "modules/web/manifests/vhost.pp";
    editor.open(INIT);
    editor.replace(INIT, "lookup('motd')", "lookup('mode')");
    editor.diagnostics_until(INIT, "8:11 lookup-not-found on web1: ");
    editor.replace(INIT, "lookup('mode')", "lookup('motd')");
    editor.replace(INIT, "source =>", "ensure => fiel, mode => 'rwx', source =>");
    editor.diagnostics_until(INIT, "agent-refuses on web1: ");
    // The fault arises in a file that is not open, and goes again.
    editor.replace(INIT, "/srv/${dir}", "srv/${dir}");
    editor.diagnostics_until(vhost, "7:3 agent-refuses");
    editor.replace(INIT, "srv/${dir}", "/srv/${dir}");
    editor.diagnostics_until(vhost, "none");
}

#[test]
fn a_fault_that_lint_and_the_node_both_find_shows_once() {
    let files = [
        (".puppet-lint.rc", "--only-checks unknown_function,legacy_facts"),
        ("facts/b.json", r#"{ "clientcert": "web1", "osfamily": "a", "os": { "family": "a" } }"#),
    ];
    let mut editor = Editor::with(&files, json!({}));
    editor.open(INIT);
    editor.replace(INIT, "lookup('motd')", "[$::osfamily, nope(), never()]");
    let shown = editor.diagnostics_until(INIT, "on web1: unknown function");
    let lines = shown.lines().filter(|line| line.starts_with("8:"));
    let mut codes = Vec::from_iter(lines.filter_map(|line| line.split(' ').nth(1)));
    codes.sort_unstable();
    assert_eq!(codes, ["legacy_facts", "unknown-function", "unknown_function"], "{shown}");
}

#[test]
fn lint_has_the_repositorys_rules_and_their_fixes() {
    let mut editor = Editor::start();
    editor.open_with("manifests/a.pp", "$a = \"a\"\n$b = \"b\"\n");
    editor.diagnostics_until("manifests/a.pp", "2:6 double_quoted_strings");
    let actions = editor.ask("codeAction", "manifests/a.pp", "\"‸b");
    let result = |it: &serde_json::Value| {
        editor.edited("manifests/a.pp", &it["edit"]["changes"][editor.uri("manifests/a.pp")])
    };
    let results: Vec<_> = list(&actions).iter().map(|it| (text(&it["kind"]), result(it))).collect();
    let expected = [
        ("quickfix", "$a = \"a\"\n$b = 'b'\n".into()),
        ("source.fixAll.bunraku", "$a = 'a'\n$b = 'b'\n".into()),
    ];
    assert_eq!(results, expected);
}

#[test]
fn formatting_replaces_only_the_lines_that_change() {
    let mut editor = Editor::start();
    editor.open_with("a.pp", "$a='𝄞'\r\n$b = 2\r\n\r\n\r\n$c=3");
    let edits = editor.ask("formatting", "a.pp", "‸$a");
    assert!(!edits.to_string().contains("$b"));
    assert_eq!(editor.edited("a.pp", &edits), "$a = '𝄞'\r\n$b = 2\r\n\r\n$c = 3\r\n");
    editor.replace("a.pp", "3", "");
    assert_eq!(editor.ask("formatting", "a.pp", "‸$a"), json!(null));
}

#[test]
fn a_faulty_project_is_named_and_its_files_are_still_checked() {
    let mut editor = Editor::with(&[("bunraku.toml", "fcts = 1")], json!({}));
    editor.open_with(INIT, "class {");
    editor.diagnostics_until(INIT, "syntax");
    assert!(editor.shown[0].contains("bunraku.toml:1"), "{:?}", editor.shown);
}
