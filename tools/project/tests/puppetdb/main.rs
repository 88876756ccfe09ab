//! A fleet's answers, held against those of PuppetDB 7.12 for the same site under Puppet 7.23.
//!
//! The site, the facts and the queries are model-written. `answers.jsonl` has the rows or the error
//! that the real server gave, with `@ENV@` for the folder of the site.

use std::path::PathBuf;
use std::sync::Arc;

use bunraku_model::catalog::write_value;
use bunraku_model::{DiagnosticCode, Dialect};
use bunraku_project::config::ConfigChoice;
use bunraku_project::fleet::{Progress, Selection, Workers};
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

fn workspace() -> Workspace {
    let options = ProjectOptions {
        config: ConfigChoice::None,
        dialect: Some(Dialect::V7),
        environment: Some(format!("{FOLDER}/site")),
        ..ProjectOptions::default()
    };
    let nodes = NodeOptions { facts: Some(format!("{FOLDER}/facts")), ..NodeOptions::default() };
    Workspace::open(Project::open(&options).unwrap(), nodes).unwrap()
}

#[test]
fn every_query_gets_the_rows_of_puppetdb() {
    let (site, workspace) = (format!("{FOLDER}/site"), workspace());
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

#[test]
fn a_folder_of_catalogs_holds_no_draft_while_nodes_wait_for_answers() {
    struct Onlooker(PathBuf);
    impl Progress for Onlooker {
        fn step(&self) {
            for entry in self.0.read_dir().unwrap() {
                assert_eq!(entry.unwrap().path().extension(), Some("json".as_ref()));
            }
        }
    }
    let (folder, workspace) = (tempfile::tempdir().unwrap(), workspace());
    let workers = Workers { threads: 1, progress: Arc::new(Onlooker(folder.path().into())) };
    // The second run replaces the files of the first.
    for _ in 0..2 {
        let out = folder.path().to_str().unwrap();
        let written = workspace.write_catalogs(out, &Selection::default(), &workers).unwrap();
        assert_eq!(written.summary.failures.total(), 0);
        assert_eq!(folder.path().read_dir().unwrap().count(), written.summary.nodes);
    }
}
