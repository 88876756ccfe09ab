//! A fleet's answers, held against those of PuppetDB 7.12 for the same site under Puppet 7.23.
//!
//! The site, the facts and the queries are model-written. `answers.jsonl` has the rows or the error
//! that the real server gave, with `@ENV@` for the folder of the site.

use bunraku_model::catalog::write_value;
use bunraku_model::{DiagnosticCode, Dialect};
use bunraku_project::config::ConfigChoice;
use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions, Workspace};
use serde_json::Value as Json;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/puppetdb");

/// Each row as text, so that the order of keys counts. Times and hashes only have to be there.
fn comparable(rows: &Json, is_ordered: bool) -> Vec<String> {
    let text = |row: &Json| {
        let mut row = row.clone();
        for (key, value) in row.as_object_mut().unwrap() {
            if key.ends_with("timestamp") || matches!(&**key, "hash" | "resource" | "producer") {
                *value = Json::Null;
            } else if let Some(Json::Array(facts)) = value.get_mut("data") {
                facts.sort_by_key(Json::to_string);
            }
        }
        row.to_string()
    };
    let mut rows: Vec<_> = rows.as_array().unwrap().iter().map(text).collect();
    if !is_ordered {
        rows.sort();
    }
    rows
}

#[test]
fn every_query_gets_the_rows_of_puppetdb() {
    let site = format!("{FOLDER}/site");
    let options = ProjectOptions {
        config: ConfigChoice::None,
        dialect: Some(Dialect::V7),
        environment: Some(site.clone()),
        ..ProjectOptions::default()
    };
    let nodes = NodeOptions { facts: Some(format!("{FOLDER}/facts")), ..NodeOptions::default() };
    let workspace = Workspace::open(Project::open(&options).unwrap(), nodes).unwrap();
    let compiler = workspace.compiler(&Workers::default());
    for line in include_str!("answers.jsonl").lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let query = case["query"].as_str().unwrap();
        match (compiler.query(query, &Selection::default()), case.get("rows")) {
            (Ok(rows), Some(expected)) => {
                let mut text = Vec::new();
                write_value(&mut text, &rows);
                let text = String::from_utf8(text).unwrap().replace(&site, "@ENV@");
                let is_ordered = query.contains("order by") || query.contains("order_by");
                let rows = comparable(&serde_json::from_str(&text).unwrap(), is_ordered);
                assert_eq!(rows, comparable(expected, is_ordered), "{query}");
            }
            (Err(error), None) => assert_eq!(error.code, DiagnosticCode::BadQuery, "{query}"),
            (found, _) => panic!("{query} gives {found:?}"),
        }
    }
}
