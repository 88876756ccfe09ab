//! The built-in functions, called through the evaluator.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Options};
use bunraku_model::{Dialect, Result, Source, Value};

/// What evaluates code for one node.
fn evaluator(dialect: Dialect) -> impl Fn(&str) -> Result<Value> {
    let host = Memory::new().with("/env/manifests/site.pp", "").host();
    let options = Options { dialect, ..Options::new("/env") };
    let environment = Environment::open(Arc::new(host), options).unwrap();
    let facts =
        r#"{"os": {"family": "Debian"}, "role": "web", "networking": {"fqdn": "Foo.example.com"}}"#;
    let Ok(Value::Hash(facts)) = read_value(&Source::inline(facts)) else { panic!("no facts") };
    let node = Node { facts, ..Node::new("foo") };
    move |code| environment.evaluate(&node, code).result
}

#[test]
fn calls_give_what_they_give_in_puppet() {
    let evaluate = evaluator(Dialect::V8);
    for line in include_str!("calls.txt").lines().filter(|line| !line.starts_with('#')) {
        let (call, expected) = line.split_once("  #=> ").unwrap();
        let result = evaluate(&format!("$result = {call}\nString($result, '%p')"));
        match result {
            Ok(shown) => assert_eq!(shown.to_string(), expected, "{call}"),
            Err(error) => {
                assert!(expected == "error" && error.code != "unsupported", "{call}: {error}")
            }
        }
    }
}

#[test]
fn no_dialect_has_a_name_twice_or_a_function_without_a_signature() {
    for dialect in Dialect::ALL {
        for builtin in bunraku_functions::all(dialect) {
            let found = bunraku_functions::find(builtin.name(), dialect).unwrap();
            assert!(std::ptr::eq(found, builtin), "{} in {dialect}", builtin.name());
            assert_ne!(builtin.usages(dialect).count(), 0, "{} in {dialect}", builtin.name());
        }
    }
}

#[test]
fn dialects_have_their_own_functions() {
    let dialects =
        |name| Dialect::ALL.map(|dialect| bunraku_functions::find(name, dialect).is_some());
    assert_eq!(dialects("collect"), [false, true, false, false, false, false, false]);
    assert_eq!(dialects("map"), [false, false, true, true, true, true, true]);
    assert_eq!(dialects("join"), [false, false, false, true, true, true, true]);
    assert!(evaluator(Dialect::V8)("split(Sensitive('a b'), ' ')").is_ok());
    assert!(evaluator(Dialect::V7)("split(Sensitive('a b'), ' ')").is_err());
}

/// Dispatch is all that keeps a function from indexing an argument that is not there.
#[test]
fn no_arguments_make_a_function_panic() {
    let values = ["undef", "2", "'é'", "[[a], 1]", "{a => 1}", "Integer", "/(a)/"];
    let mut lists = vec![String::new()];
    lists.extend(values.map(str::to_owned));
    lists.extend(values.iter().flat_map(|first| values.map(|second| format!("{first}, {second}"))));
    let evaluate = evaluator(Dialect::V8);
    for builtin in bunraku_functions::all(Dialect::V8) {
        for (index, list) in lists.iter().enumerate() {
            let lambda = if index % 2 == 0 { "" } else { "|*$rest| { 1 }" };
            let code = format!("call('{}', *[{list}]) {lambda}", builtin.name());
            let fault = evaluate(&code)
                .err()
                .filter(|error| matches!(error.code.as_str(), "internal" | "syntax"));
            assert!(fault.is_none(), "{code}: {fault:?}");
        }
    }
}

#[test]
fn argument_errors_name_the_fault_and_the_usage() {
    let calls = [
        "join()",
        "join([1], 2)",
        "split(1, 'a')",
        "[1].each",
        "[1].each || { }",
        "keys({}) |$key| { }",
        "regsubst(['a', 1], 'a', 'b')",
        "lookup('a', {'default' => 1})",
        "break()",
        "Integer[0, 100000000000].slice(1)",
    ];
    let describe = |call| {
        let error = evaluator(Dialect::V8)(call).unwrap_err();
        let hints: String = error.hints.iter().map(|hint| format!("\n  {hint}")).collect();
        format!("{call}\n  [{}] {}{hints}", error.code, error.message)
    };
    insta::assert_snapshot!(calls.map(describe).join("\n\n"));
}
