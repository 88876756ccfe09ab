//! Code that would never end, or would fill the memory. Tests run on threads with small stacks.

use std::alloc::System;
use std::sync::Arc;
use std::time::Duration;

use bunraku_eval::host::Memory;
use bunraku_eval::limits::{Budget, Metered};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};

use crate::{compile, environment};

#[global_allocator]
static ALLOCATOR: Metered<System> = Metered(System);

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

/// The message of the error that `code` ends in, if it does.
fn refusal_within(budget: Budget, code: &str) -> Option<String> {
    let host = Arc::new(Memory::new().with("/env/manifests/site.pp", code).host());
    let env = Environment::open(host, Options { budget, ..Options::new("/env") }).unwrap();
    env.compile(&Node::new("node")).result.err().map(|error| error.message.clone())
}

#[test]
fn memory_counts_what_is_held_at_once() {
    let budget = Budget { memory: 20 << 20, ..Budget::default() };
    let run = |code| {
        let megabyte = r#"$s = 20.reduce('x') |$text, $n| { "${text}${text}" }"#;
        refusal_within(budget, &format!("{megabyte} {code}"))
    };
    let held = [
        r#"$all = 99.map |$n| { "${s}${n}" }"#,
        r#"99.each |$n| { notify { "n${n}": message => "${s}${n}" } }"#,
        "99.each |$n| { debug($s) }",
        r#"define d() { d { ["a${title}", "b${title}"]: } } d { 'x': }"#,
    ];
    for code in held {
        assert!(run(code).unwrap().contains("bytes of memory"), "{code}");
    }
    assert_eq!(run(r#"99.each |$n| { $freed = "${s}${n}" }"#), None);
}

#[test]
fn limits_hold_inside_one_operation() {
    let shared = r#"$s = 20.reduce('x') |$text, $n| { "${text}${text}" } $a = 99.map |$n| { $s }"#;
    let budget = Budget { memory: 20 << 20, ..Budget::default() };
    for code in [
        "notice($a)",
        "fail($a)",
        "$b = upcase($a)",
        "$b = regsubst($a, 'x', 'y')",
        "$b = shellquote($a)",
        "$b = String($a)",
        "$b = sprintf('%s', $a)",
        "$b = 999.map |$n| { $a } $c = flatten(99.map |$n| { $b })",
    ] {
        let refusal = refusal_within(budget, &format!("{shared} {code}"));
        assert!(refusal.is_some_and(|it| it.contains("bytes of memory")), "{code}");
    }
    let budget = Budget { time: Duration::from_millis(200), ..Budget::default() };
    let wide = "$b = 999.map |$n| { $a } $c = 99.map |$n| { $b }";
    for code in ["$h = { $c => 1, 2 => 3 }", "$same = $c == $c"] {
        let refusal = refusal_within(budget, &format!("{shared} {wide} {code}"));
        assert!(refusal.is_some_and(|it| it.contains("seconds")), "{code}");
    }
}

#[test]
fn shared_tags_count_for_each_resource() {
    let tag = r#"tag(16.reduce('x') |$text, $n| { "${text}${text}" })"#;
    assert_refused(
        &format!(r#"{tag} 9000.each |$n| {{ notify {{ "n${{n}}": }} }}"#),
        "one catalog",
    );
}

#[test]
fn quiet_messages_take_no_room() {
    let code = "debug('a') info('b') notice('c')";
    let host = Arc::new(Memory::new().with("/env/manifests/site.pp", code).host());
    let env = Environment::open(host, Options { quiet: true, ..Options::new("/env") }).unwrap();
    let messages = env.compile(&Node::new("node")).messages;
    assert_eq!(messages.iter().map(|it| &it.message).collect::<Vec<_>>(), ["c"]);
}

#[test]
fn a_quiet_message_in_ruby_still_runs_the_code_in_its_text() {
    let code = r##"notice(inline_template('<% seen = []; loud = Object.new
        loud.define_singleton_method(:to_s) { seen.push(1).size.to_s }
        ["a", /b/, loud, nil, loud].each { |it| Puppet.debug("#{it}"); Puppet.notice("#{seen}") } %>'))"##;
    for (quiet, expected) in
        [(true, "[] [] [1] [1] [1, 1] "), (false, "a [] (?-mix:b) [] 1 [1]  [1] 2 [1, 1] ")]
    {
        let host = Arc::new(Memory::new().with("/env/manifests/site.pp", code).host());
        let env = Environment::open(host, Options { quiet, ..Options::new("/env") }).unwrap();
        let messages = env.compile(&Node::new("node")).messages;
        assert_eq!(Vec::from_iter(messages.iter().map(|it| &*it.message)).join(" "), expected);
    }
}

#[test]
fn time_ends_the_wait_for_a_program() {
    let mut host =
        Memory::new().with("/env/manifests/site.pp", "generate('/bin/sleep', '900')").host();
    host.allow_exec();
    let budget = Budget { time: Duration::from_millis(100), ..Budget::default() };
    let env =
        Environment::open(Arc::new(host), Options { budget, ..Options::new("/env") }).unwrap();
    let error = env.compile(&Node::new("node")).result.unwrap_err();
    assert!(error.message.contains("0.1 seconds"), "{error}");
}

#[test]
fn time_ends_loops_and_collectors() {
    let budget = Budget { time: Duration::ZERO, ..Budget::default() };
    for code in ["99.each |$n| { }", "notify { 'a': } Notify <| |> { message => 1 }"] {
        assert!(refusal_within(budget, code).unwrap().contains("0 seconds"), "{code}");
    }
}

#[test]
fn code_that_nests_too_deeply() {
    assert_refused(&format!("$a = {}", "[".repeat(100_000)), "nested more than 500");
    assert_refused(&"if true {".repeat(1_000), "nested more than 500");
    assert_refused(&format!("$a = {}", "\"${".repeat(10_000)), "nested more than 64");
    assert_refused(&format!("inline_template('<%= {} %>')", "[".repeat(100_000)), "too deep");
}

#[test]
fn ruby_that_recurses_or_nests_data() {
    assert_refused("inline_template('<% def f = f; f %>')", "nest more than 10000");
    for wrapped in ["[r]", "(r..nil)", "{ 1 => r }"] {
        let ruby = format!("r = 1; 100_000.times {{ r = {wrapped} }}; r = nil");
        compile(&format!("inline_template('<% {ruby} %>')")).result.unwrap();
    }
}

#[test]
fn a_search_of_a_huge_range() {
    assert_refused("index(9223372036854775807, 'a')", "elements");
}

#[test]
fn a_regular_expression_that_backtracks() {
    assert_refused(&format!("notice('{}!' =~ /^(a+)+$/)", "a".repeat(50)), "backtracks");
}

#[test]
fn arrows_between_all_of_two_types() {
    let resources = r#"2500.each |$n| { notify { "n${n}": } exec { "e${n}": } }"#;
    assert_refused(&format!("{resources} Notify <| |> -> Exec <| |>"), "relationships");
}

#[test]
fn data_that_doubles_or_nests() {
    let doubling = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let aliases = format!("a0: &a0 [x]\n{}", doubling.collect::<String>());
    for (data, limit) in [(aliases, "aliases"), (format!("a0: {}", "[".repeat(9_999)), "nested")] {
        let env = environment(&[
            ("manifests/site.pp", "lookup('a0')"),
            ("hiera.yaml", "version: 5"),
            ("data/common.yaml", &data),
        ]);
        let error = env.compile(&Node::new("node")).result.unwrap_err();
        assert!(error.code == "limit" && error.message.contains(limit), "{error}");
    }
}
