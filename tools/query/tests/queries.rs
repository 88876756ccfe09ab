//! What no recording of PuppetDB pins: our messages, and the queries that it fails on by a bug.

use std::sync::Arc;
use std::time::SystemTime;

use bunraku_model::Value;
use bunraku_query::{Database, Factsets, MAX_NESTING, Shelf, table};

/// The table, or the error with its place underlined.
fn ask(query: &str) -> String {
    let shelf = Shelf::default();
    let node = |(name, family, cores): (&str, &str, i64)| {
        let os: Value = [(Value::from("family"), Value::from(family))].into_iter().collect();
        shelf.facts(name, "live", [("os", &os), ("cores", &cores.into())]).unwrap()
    };
    let nodes = [("web2", "Debian", 8), ("db1", "RedHat", 32), ("web1", "Suse\u{1b}[2J", 4)];
    let facts = Arc::new(Factsets::new(nodes.map(node)));
    match Database::new([], SystemTime::UNIX_EPOCH).answer(query, &|| Ok(facts.clone())) {
        Ok(answer) => table(&answer.rows),
        Err(error) => {
            let span = error.place.as_ref().unwrap().span;
            let marks = "^".repeat(((span.end - span.start) as usize).max(1));
            let indent = " ".repeat(span.start as usize);
            format!("{indent}{marks} {}: {}\n", error.code.as_str(), error.message)
        }
    }
}

fn transcript(queries: &[&str]) -> String {
    queries.iter().map(|query| format!("{query}\n{}\n", ask(query))).collect()
}

#[test]
fn rows() {
    insta::assert_snapshot!(transcript(&[
        "inventory[certname, facts.os] {}",
        "inventory[certname] { facts.os.family in ['Debian', 'RedHat'] }",
        "inventory[certname, facts.cores] { order by facts.cores desc }",
        "facts[name, count()] { group by name order by name desc }",
        "nodes[certname] { inventory { facts.cores > 4 } }",
        "inventory[certname] { facts.match(\"o.*\").match(\"f.*\") = 'Debian' }",
        "nodes[to_string(facts_timestamp, 'FMDay, YYYY-MM-DD')] { limit 1 }",
    ]));
}

#[test]
fn errors() {
    insta::assert_snapshot!(transcript(&[
        "",
        "node {}",
        "nodes[certname { }",
        "nodes { certname = 'a }",
        "nodes { certname == 'a' }",
        "nodes { certname = 'a' AND certname = 'b' }",
        "nodes { certname ~ \"\\d\" }",
        "nodes { certname ~ '(' }",
        "nodes { certname > 3 }",
        "nodes { facts_timestamp > 'yesterday' }",
        "nodes { certname in nodes {} }",
        "nodes[certname, count()] {}",
        "nodes[median(certname)] {}",
        "resources { edges {} }",
        "facts[sum(value)] { name = 'os' }",
        "events {}",
        "[\"from\", \"nodes\", [\"like\", \"certname\", \"a\"]]",
        "[\"from\", \"nodes\", [\"limit\", 0]]",
    ]));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("nodes[count()] {{ {}certname = 'db1' }}", "!".repeat(depth));
    assert_eq!(ask(&nested(MAX_NESTING - 10)), "count\n1\n");
    assert!(ask(&nested(100_000)).contains("limit: the query is nested"));
    assert!(ask(&"[".repeat(100_000)).contains("limit: the query is nested"));
}
