//! The corners of scopes, overrides, collectors and relationships, against Puppet's answers.

use bunraku_eval::node::Node;
use bunraku_model::catalog::{Resource, write_value};
use bunraku_model::{Level, Value};

use crate::environment;

fn json(value: impl Into<Value>) -> String {
    let mut bytes = Vec::new();
    write_value(&mut bytes, &value.into());
    String::from_utf8(bytes).unwrap()
}

fn describe(resource: &Resource) -> String {
    let mut tags: Vec<_> = resource.tags.iter().cloned().collect();
    tags.sort();
    let mut parameters = resource.parameters.clone();
    parameters.sort_by_key(|(name, _)| *name);
    let parameters: String =
        parameters.into_iter().map(|(name, value)| format!(" {name}={}", json(value))).collect();
    let tags: Vec<_> = tags.into_iter().map(Value::String).collect();
    format!("{} {}{parameters}", json(resource.to_string()), json(tags))
}

fn answer(code: &str) -> Vec<String> {
    let outcome =
        environment(&[("manifests/site.pp", code)]).compile(&Node::new("foo.example.com"));
    let catalog = match outcome.result {
        Ok(catalog) => catalog,
        Err(error) => {
            return vec![format!(
                "error at {}",
                error.place.as_ref().map_or(0, |place| place.line())
            )];
        }
    };
    let notices = outcome.messages.iter().filter(|message| message.level == Level::Notice);
    let notices = notices.map(|notice| format!("notice {}", json(notice.message.as_str())));
    notices.chain(catalog.resources[3..].iter().map(describe)).collect()
}

#[test]
fn manifests_give_what_puppet_gives() {
    for case in include_str!("language.txt").trim_end().split("\n\n").skip(1) {
        let mut parts = case.split("\n#> ");
        let code = parts.next().unwrap();
        let (expected, actual) =
            (parts.filter(|line| *line != "nothing").collect::<Vec<_>>(), answer(code));
        match expected[..] {
            // Puppet names no line, or two.
            ["error"] => {
                assert!(actual.first().is_some_and(|line| line.starts_with("error")), "{code}")
            }
            _ => assert_eq!(actual, expected, "{code}"),
        }
    }
}

#[test]
fn ruby_sees_the_active_calls() {
    let code = "function f() { inline_template('<%= Puppet::Pops::PuppetStack.stacktrace.map(&:last) %>') }
        define d { notice(f()) } d { 'a': }
        class c { [1].each |$x| { notice(f()) } }
        include c";
    assert_eq!(answer(code)[..2], [r#"notice "[1, 3, 3, 4, 0]""#, r#"notice "[1, 2]""#]);
}

#[test]
fn reduce_builds_a_long_string_whether_or_not_its_lambda_looks_at_it() {
    let length_of = |lambda: &str| {
        let code = format!("Integer[1, 3000].reduce('>') |$all, $i| {{ {lambda} }}.length");
        crate::environment(&[]).evaluate(&bunraku_eval::node::Node::new("n"), &code).result.unwrap()
    };
    for (lambda, length) in [
        (r#""${all}ab""#, 6001),
        (r#"$s = sprintf('%04d', $i) if $i % 2 == 0 { "${all}${s}" } else { $all }"#, 6001),
        (r#"if $all.length < 4000 { "${all}ab" } else { $all }"#, 4001),
        (r#""${all}${getvar('all')[0]}b""#, 6001),
        (r#"if $i == 2990 { 'x' } else { "${all}ab" }"#, 21),
    ] {
        assert_eq!(length_of(lambda), bunraku_model::Value::Int(length), "{lambda}");
    }
}

#[test]
fn a_dotted_key_follows_the_variables_of_each_lookup() {
    let data = "h: {a: \"%{x}%{lookup('g.b')}\", list: [1]}\ng: {b: '%{y}'}";
    let env = crate::environment(&[("hiera.yaml", "version: 5"), ("data/common.yaml", data)]);
    let code = "[[1, 1], [1, 1], [2, 1], [2, 3]].map |$p| { [$x, $y] = $p lookup('h.a') }";
    let found = env.evaluate(&bunraku_eval::node::Node::new("n"), code).result.unwrap();
    assert_eq!(found.to_string(), "[11, 11, 21, 23]");
}
