//! What users are told.

use super::*;

/// The error, with the line and words of each label and then its hints.
fn fault(environment: &Environment, code: &str) -> String {
    let error = evaluate(environment, code).unwrap_err();
    let labels = error.labels.iter().map(|label| format!("{}: {}", label.place, label.message));
    [error.to_string()]
        .into_iter()
        .chain(labels)
        .chain(error.hints.clone())
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn faults_name_their_cause_and_place() {
    let in_data = |text, code| fault(&with_data(text), code);
    let in_config = |levels| fault(&open(levels, &[("data/a.yaml", "")], |_| {}), "lookup(k)");
    let faults = [
        in_data("ntp::servers: []", "lookup('ntp::server')"),
        in_data("a: 1\nk: {x: 1}", "lookup('k.y')"),
        in_data("k:\n  - port: 80\n  - port: http", "lookup(k, Array[Hash[String, Integer]])"),
        in_data("c::ports:\n  - 80\n  - http", "class c(Array[Integer] $ports) {} include c"),
        in_data("a: 1\nk: %{facts.role}", "lookup(k)"),
        in_data("a:\n\tb: 1", "lookup(k)"),
        in_data("since: 2020-01-01", "lookup(k)"),
        in_data("k:value", "lookup(k)"),
        in_data("k: ::1", "lookup(k)"),
        in_data("k: '%{nope}'", "lookup(k)"),
        in_data("k: \"%{lookup('j')}\"\nj: \"%{alias('k')}\"", "lookup(k)"),
        in_data("k: 1", "lookup(k, Any, 'array')"),
        in_config("pahts: [a.yaml]"),
        in_config("path: a.yaml, glob: '*'"),
        in_config("path: a.yaml, data_hash: yml_data"),
    ];
    insta::assert_snapshot!(faults.join("\n\n"));
}

#[test]
fn a_byte_order_mark_is_read_past_and_warned_of_for_every_node() {
    let environment = with_data("\u{feff}a: 1\r\nk: 2");
    for name in ["web1", "web2"] {
        let outcome = environment.evaluate(&Node::new(name), "lookup(k)");
        assert_eq!(outcome.result.unwrap(), 2.into());
        assert_eq!(
            outcome.messages.iter().map(|message| message.code).collect::<Vec<_>>(),
            ["byte-order-mark"]
        );
    }
}

#[test]
fn interpolation_that_grows_meets_a_limit() {
    let data = format!("k: \"{}\"\nj: {}", "%{lookup('j')}".repeat(2000), "x".repeat(10_000));
    assert_eq!(evaluate(&with_data(&data), "lookup(k)").unwrap_err().code, "limit");
}
