//! The harness that pins each stage of bunraku for the files under `cases/`.
//!
//! To add a case, add a `.pp` or `.epp` file and run `cargo insta test --review`. A comment on its
//! first line can set options, as in `# dialect=3.2 kind=plan`; `show=edges` and `show=wire` pin
//! more of the catalog. The node is `web.example.com`, and its environment is described in
//! [`Case::compile`].

pub mod conformance;
pub mod invariants;

use std::fmt::Write;
use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Manifest, Options, Outcome};
use bunraku_lexer::{SourceKind, lex};
use bunraku_model::catalog::Catalog;
use bunraku_model::lower::{lower, lower_template};
use bunraku_model::validate::check;
use bunraku_model::{Diagnostic, Dialect, Place, Source};
use bunraku_syntax::pn;

const MANIFEST: &str = "/site/site.pp";

/// The Ruby type of the capability `endpoint`.
pub const CAPABILITY: &str = "Puppet::Type.newtype(:endpoint, :is_capability => true) do
  newparam(:name)
  newparam(:host)
  newparam(:port)
end";

/// One input, and how to read it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The code.
    pub text: String,
    /// What the code is.
    pub kind: SourceKind,
    /// Its version of the language.
    pub dialect: Dialect,
}

impl Case {
    /// Reads the options from the first line of `text`.
    pub fn new(text: String, is_template: bool) -> Case {
        let first_line = text.lines().next().unwrap_or_default();
        let option = |name| first_line.split(' ').find_map(|word| word.strip_prefix(name));
        let dialect =
            option("dialect=").map_or(Dialect::V8, |name| name.parse().expect("a dialect"));
        let kind = match option("kind=") {
            Some("plan") => SourceKind::Plan,
            _ if is_template => SourceKind::Template,
            _ => SourceKind::Manifest,
        };
        Case { text, kind, dialect }
    }

    /// The name and the output of each stage that the case reaches.
    pub fn stages(&self) -> Vec<(&'static str, String)> {
        let source = Source::file(MANIFEST, &self.text);
        let options =
            bunraku_lexer::Options { dialect: self.dialect, kind: self.kind, trivia: true };
        let checked = check(&source, self.kind, self.dialect);
        let mut stages = vec![
            ("tokens", lex(&self.text, options).dump(&self.text)),
            ("tree", pn::to_pretty_pn(&checked.tree)),
        ];
        let is_valid = checked.error().is_none();
        let mut diagnostics = checked.diagnostics;
        if is_valid && self.kind == SourceKind::Template {
            stages
                .push(("model", lower_template(&source, &checked.tree, self.dialect).to_string()));
        } else if is_valid {
            stages.push((
                "model",
                lower(&source, &Arc::new(checked.tree), None, self.dialect).to_string(),
            ));
        }
        if is_valid {
            let outcome = self.compile();
            diagnostics = outcome.messages;
            match outcome.result {
                Ok(catalog) => {
                    let shows = |stage| self.text.lines().take(1).any(|line| line.contains(stage));
                    stages.push(("catalog", summary(&catalog)));
                    stages.extend(shows("show=edges").then(|| ("edges", edges(&catalog))));
                    stages.extend(shows("show=wire").then(|| ("wire", wire(&catalog))));
                }
                Err(error) => diagnostics.push(error),
            }
        }
        if !diagnostics.is_empty() {
            stages.push(("diagnostics", diagnostics.iter().map(render).collect()));
        }
        stages
    }

    /// Compiles the case. A template becomes the message of a `notify`. Beside the manifest lie
    /// `imported/values.pp`, which sets `$imported`, and a module with the capability `endpoint`.
    pub fn compile(&self) -> Outcome<Catalog> {
        let manifest = match self.kind {
            SourceKind::Template => "notify { 'template': message => epp('/site/case.epp') }",
            _ => &self.text,
        };
        let host = Memory::new()
            .with(MANIFEST, manifest)
            .with("/site/case.epp", self.text.as_str())
            .with("/site/imported/values.pp", "$imported = yes")
            .with("/site/modules/net/lib/puppet/type/endpoint.rb", CAPABILITY);
        let manifest = Some(Manifest::Path(MANIFEST.to_owned()));
        let options = Options { dialect: self.dialect, manifest, ..Options::new("/site") };
        let environment =
            Environment::open(Arc::new(host.host()), options).expect("an environment");
        environment.compile(&Node::new("web.example.com"))
    }
}

/// Each resource with its parameters, and then the classes.
fn summary(catalog: &Catalog) -> String {
    let mut out = String::new();
    for resource in &catalog.resources {
        let _ = writeln!(out, "{resource}");
        for (name, value) in &resource.parameters {
            let _ = writeln!(out, "  {name} => {}", value.inspect());
        }
    }
    out + "classes: " + &catalog.classes.join(", ")
}

/// What contains each resource.
fn edges(catalog: &Catalog) -> String {
    let all = &catalog.resources;
    let lines = catalog.edges.iter().map(|it| format!("{} > {}\n", all[it.source], all[it.target]));
    lines.collect()
}

/// The very bytes that `compile` prints, with a line for each resource and edge.
fn wire(catalog: &Catalog) -> String {
    let mut json = Vec::new();
    catalog.write_json(&mut json);
    String::from_utf8_lossy(&json)
        .replace("{\"type\"", "\n{\"type\"")
        .replace("{\"source\"", "\n{\"source\"")
}

/// A diagnostic as plain text, with the lines that it points at.
pub fn render(diagnostic: &Diagnostic) -> String {
    let mut out =
        format!("{}[{}]: {}\n", diagnostic.level.as_str(), diagnostic.code, diagnostic.message);
    let mut point = |place: &Place, message: &str| {
        let line = place.source.text().lines().nth(place.line() as usize - 1).unwrap_or_default();
        let marked = place.source.text()[place.span.range()].lines().next().unwrap_or_default();
        let (indent, marks) =
            (place.column() as usize - 1, "^".repeat(marked.chars().count().max(1)));
        let _ = writeln!(out, "{}", format!("{:3} | {line}", place.line()).trim_end());
        let _ = writeln!(out, "{}", format!("    | {:indent$}{marks} {message}", "").trim_end());
    };
    if diagnostic.level != bunraku_model::Level::Notice {
        diagnostic.place.iter().for_each(|place| point(place, ""));
    }
    diagnostic.labels.iter().for_each(|label| point(&label.place, &label.message));
    diagnostic.hints.iter().fold(out, |out, hint| out + "    = " + hint + "\n")
}
