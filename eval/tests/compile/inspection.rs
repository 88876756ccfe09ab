//! What an inspected compile tells.

use bunraku_eval::inspection::MAX_RUNS;
use bunraku_eval::node::Node;
use bunraku_model::{Name, Value};

use crate::environment;

fn value(variables: &[(Name, Value)], name: &str) -> String {
    variables.iter().find(|(other, _)| **other == *name).unwrap().1.to_string()
}

#[test]
fn it_has_the_variables_and_the_chain_of_each_resource() {
    let code = "class inner ($a = 1, $b = 2) { notify { 'x': } }
        class outer { class { 'inner': b => 3 } }
        $sum = Integer[1, 40].reduce([]) |$memo, $n| { $memo + [$n] }
        include outer";
    let (outcome, seen) = environment(&[("manifests/site.pp", code)]).inspect(&Node::new("n"));
    assert!(outcome.result.is_ok());
    let inner = seen.scopes.last().unwrap();
    assert_eq!([value(&inner.variables, "a"), value(&inner.variables, "b")], ["1", "3"]);
    assert_eq!(
        inner.passed.iter().map(|(name, at)| (&**name, at.line())).collect::<Vec<_>>(),
        [("b", 2)]
    );
    let chain: Vec<_> = seen.chain(seen.resources.len() - 1).map(|it| &it.reference).collect();
    assert_eq!(chain, ["Notify[x]", "Class[Inner]", "Class[Outer]", "Class[main]"]);
    let lambda = &seen.callables[0];
    assert_eq!((lambda.count, lambda.runs.len()), (40, MAX_RUNS));
    assert_eq!(value(&lambda.runs[2].variables, "memo"), "[1, 2]");
}

#[test]
fn a_failed_compile_has_what_came_before_the_error() {
    let site = environment(&[("manifests/site.pp", "$a = 1 + 1 fail('no')")]);
    let (outcome, seen) = site.inspect(&Node::new("n"));
    assert!(outcome.result.is_err());
    assert_eq!(value(&seen.scopes[0].variables, "a"), "2");
}
