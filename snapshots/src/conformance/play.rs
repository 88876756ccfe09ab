//! Puts a case to bunraku, and compares the answers.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Manifest, Options};
use bunraku_model::validate::{SourceKind, check};
use bunraku_model::{Diagnostic, DiagnosticCode, Dialect, Level, Result, Source};
use bunraku_project::facts::Facts;
use bunraku_project::sources::Classification;
use bunraku_syntax::pn;
use serde_json::{Value as Json, json};

use super::Recorded;
use super::answer::{items, lines, reference, text};

/// The environment's path, and what stands for it in a case.
const ROOT: &str = "/cases/production";
const ROOT_MARK: &str = "@ENV@";

impl Recorded<'_> {
    /// How bunraku's answer differs from Puppet's, if it does.
    pub fn difference(&self) -> Option<String> {
        let answer = if self.input["parse"].is_string() { self.parse() } else { self.compile() };
        match (answer, self.answer.first().copied()) {
            (_, None) => Some("it has no recorded answer".to_owned()),
            (Ok(answer), _) => {
                let mut ours = lines(&answer);
                ours.retain(|line| !line.starts_with("has ") || self.answer.contains(&&**line));
                let ours: Vec<_> = ours.iter().map(String::as_str).collect();
                let length = ours.len().max(self.answer.len());
                let at = (0..length).find(|&at| ours.get(at) != self.answer.get(at))?;
                let [theirs, ours] = [&self.answer, &ours].map(|all| *all.get(at).unwrap_or(&""));
                Some(format!("\n  Puppet:  {theirs}\n  bunraku: {ours}"))
            }
            (Err(error), Some("refuses")) if self.is_same_refusal(&error) => None,
            (Err(error), _) => {
                Some(format!("\n  Puppet:  {}\n  bunraku: {error}", self.answer.join("; ")))
            }
        }
    }

    /// The values of the answer's lines that start with `key`.
    fn said(&self, key: &str) -> impl Iterator<Item = &str> {
        self.answer.iter().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    fn is_same_refusal(&self, error: &Diagnostic) -> bool {
        use DiagnosticCode::{Internal, UnknownFunction, Unsupported};
        let has_code = match self.said("code").next() {
            Some(code) => error.code == code,
            None => !matches!(error.code, Unsupported | Internal | UnknownFunction),
        };
        let message = error.message.replace(ROOT, ROOT_MARK);
        let has_text = self.said("text").all(|text| {
            serde_json::from_str::<String>(text).is_ok_and(|text| message.contains(&text))
        });
        let is_there = |theirs: &str| {
            error.place.as_ref().is_some_and(|place| {
                let file = place.source.path().map_or("", |path| path).replace(ROOT, ROOT_MARK);
                let line = place.line();
                theirs == format!("{file}:{line}") || theirs == format!("line {line}")
            })
        };
        has_code && has_text && (self.said("at").any(is_there) || self.said("at").count() == 0)
    }

    fn dialect(&self) -> Dialect {
        self.input["dialect"].as_str().unwrap_or("8").parse().expect("a dialect")
    }

    fn parse(&self) -> Result<Json> {
        let is_template = self.input["parse"] == "epp";
        let kind = if is_template { SourceKind::Template } else { SourceKind::Manifest };
        let source = Source::inline(self.input["code"].as_str().unwrap_or_default());
        let checked = check(&source, kind, self.dialect());
        match checked.error() {
            Some(error) => Err(error.clone()),
            None if self.said("tree").count() == 0 => Ok(json!({})),
            None => Ok(json!({ "ast": read_json(&pn::to_json(&checked.tree)) })),
        }
    }

    fn compile(&self) -> Result<Json> {
        let (environment, node) = (self.environment()?, self.node()?);
        let outcome = environment.compile(&node);
        if self.input["agent"] == true {
            let catalog = outcome.result?;
            let verdict = environment.validate(&node, &catalog);
            let mut refusals =
                verdict.faults.iter().filter(|it| it.code == DiagnosticCode::AgentRefuses);
            // Puppet stops at one fault, and bunraku gives all.
            let same = refusals.clone().find(|fault| self.is_same_refusal(fault));
            return match same.or_else(|| refusals.next()) {
                Some(fault) => Err(fault.clone()),
                None => Ok(json!({ "agent": super::agent::to_json(&catalog, &verdict) })),
            };
        }
        let mut catalog = Vec::new();
        outcome.result?.write_json(&mut catalog);
        let catalog = read_json(&String::from_utf8_lossy(&catalog));
        if matches!(self.input["dialect"].as_str(), Some("0.16" | "3.2" | "4.5")) {
            return Ok(json!({ "resources": leaves(&catalog), "classes": catalog["classes"] }));
        }
        let notices = outcome.messages.iter().filter(|message| message.level == Level::Notice);
        let notices = notices.map(|notice| notice.message.replace(ROOT, ROOT_MARK));
        Ok(json!({ "catalog": catalog, "notices": notices.collect::<Vec<_>>() }))
    }

    fn environment(&self) -> Result<Environment> {
        let inside = |path: &str| format!("{ROOT}/{path}");
        let files = Memory::new();
        let given = self.input["files"].as_object().into_iter().flatten();
        let code = self.input.get("code").map(|code| ("site.pp", code));
        for (path, content) in given.map(|(path, content)| (&**path, content)).chain(code) {
            files.write(
                &inside(path),
                content.as_str().unwrap_or_default().replace(ROOT_MARK, ROOT),
            );
        }
        let global = "global/hiera.yaml";
        let manifest = code.map(|(path, _)| path).or(self.input["manifest"].as_str());
        let mut options = Options::new(ROOT);
        options.dialect = self.dialect();
        options.manifest = manifest.map(inside).map(Manifest::Path);
        options.hiera_config = self.input["files"].get(global).map(|_| inside(global));
        Environment::open(Arc::new(files.host()), options)
    }

    fn node(&self) -> Result<Node> {
        let name = self.input["node"].as_str().unwrap_or("foo.example.com");
        let facts =
            json!({ "name": name, "values": self.input.get("facts").unwrap_or(&json!({})) });
        let facts = Facts::read(&Source::inline(facts.to_string()))?.remove(0);
        let mut node = facts.into_node(name.to_owned(), self.dialect());
        let answer =
            json!({ "classes": self.input["classes"], "parameters": self.input["parameters"] });
        let answer = read_value(&Source::inline(answer.to_string()))?;
        Classification::from_value(&answer)?.apply_to(&mut node);
        Ok(node)
    }
}

fn read_json(text: &str) -> Json {
    serde_json::from_str(&text.replace(ROOT, ROOT_MARK)).expect("JSON")
}

/// The resources that an agent would apply, which is all that the historic dialects pin.
fn leaves(catalog: &Json) -> Vec<&Json> {
    let containers: Vec<_> = items(&catalog["edges"]).map(|edge| text(&edge["source"])).collect();
    let is_leaf = |resource: &&Json| {
        !containers.contains(&reference(resource))
            && !matches!(resource["type"].as_str(), Some("Class" | "Stage" | "Node"))
            && resource["kind"] != "defined_type"
    };
    items(&catalog["resources"]).filter(is_leaf).collect()
}
