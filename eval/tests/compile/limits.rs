//! Code that would never end, or would fill the memory. Tests run on threads with small stacks.

use bunraku_eval::node::Node;

use crate::{compile, environment};

#[track_caller]
fn assert_refused(code: &str, limit: &str) {
    let error = compile(code).result.unwrap_err();
    assert_eq!(error.code, "limit", "{error}");
    assert!(error.message.contains(limit), "{error}");
}

#[test]
fn endless_recursion() {
    assert_refused("function f() { f() } f()", "nested calls");
    assert_refused("function f() { [1].each |$x| { f() } } f()", "nested calls");
    assert_refused("class a inherits b {} class b inherits a {} include a", "nested calls");
    assert_refused("$t = '<%= inline_epp($t) %>' inline_epp($t)", "nested calls");
    assert_refused(
        "function f() { inline_template('<%= scope.call_function(\"f\", []) %>') } f()",
        "nested calls",
    );
}

#[test]
fn a_define_that_declares_itself() {
    assert_refused(r#"define d($n) { d { "x${n}": n => $n + 1 } } d { 'x': n => 0 }"#, "rounds");
}

#[test]
fn values_that_double_or_nest_without_end() {
    assert_refused(r#"99.reduce('x') |$text, $n| { "${text}${text}" }"#, "bytes");
    assert_refused("99999.reduce([]) |$list, $n| { [$list] }", "nested");
}

#[test]
fn long_chains_and_long_folders_deepen_no_stack() {
    let sum = format!("notice(0{})", " + 1".repeat(20_000));
    assert_eq!(compile(&sum).messages[0].message, "20000");

    let arrows: Vec<_> = (0..5_000).map(|n| format!("notify {{ 'n{n}': }}")).collect();
    let catalog = compile(&arrows.join(" -> ")).result.unwrap();
    assert_eq!(
        catalog.resource("Notify", "n0").unwrap().parameter("before").unwrap().to_string(),
        "[Notify[n1]]"
    );

    let files: Vec<_> = (0..10_000)
        .map(|n| (format!("manifests/{n:05}.pp"), format!("\nnotify {{ 'n{n}': }}")))
        .collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let catalog = environment(&files).compile(&Node::new("node")).result.unwrap();
    let last = catalog.resources.last().unwrap();
    assert_eq!(
        (&*last.title, last.file.as_deref(), last.line),
        ("n9999", Some("/env/manifests/09999.pp"), Some(2))
    );
}
