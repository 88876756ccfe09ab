//! What `check`, `lint` and the nodes' compiles say, as the editor's diagnostics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bunraku_check::Exclude;
pub use bunraku_check::lint::Finding;
use bunraku_check::lint::{self, Linter};
use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Place, Result, Span};
use bunraku_project::Project;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use crate::nodes::Compiled;
use crate::positions::Lines;
use crate::server::{Document, Server};

/// The diagnostics that the editor has, by URI, with the version of the text that they are about.
pub type Published = BTreeMap<String, (Option<i64>, Vec<Json>)>;

/// How a project's files are linted, and which are left alone.
#[derive(Default)]
pub struct Rules {
    root: String,
    linter: Option<Linter>,
    exclude: Exclude,
}

impl Rules {
    pub fn of(project: &Project) -> Result<Rules> {
        let linter = Linter::new(
            lint::Settings::for_folder(&project.options.root)?,
            project.options.dialect,
        );
        Ok(Rules {
            root: project.options.root.clone(),
            linter: Some(linter),
            exclude: Exclude::new(&project.config, &[])?,
        })
    }

    pub fn excludes(&self, file: &str) -> bool {
        self.exclude.holds(file, false)
    }

    pub fn linter_for(&self, file: &str) -> Option<&Linter> {
        let own_name = path::below(file, &self.root).unwrap_or(file);
        self.linter
            .as_ref()
            .filter(|linter| !self.excludes(file) && !linter.settings().ignores(own_name))
    }
}

impl Server<'_> {
    /// Checks one document, and tells the editor.
    pub fn check(&mut self, path: &str) {
        let findings = self.documents.get(path).map(|document| self.findings(document));
        if let Some(document) = self.documents.get_mut(path) {
            document.findings = findings;
        }
        self.publish();
    }

    pub fn findings(&self, document: &Document) -> Vec<Finding> {
        let (rules, source) = (&self.repository.rules, &document.lines.source);
        let Some(target) = document.target.as_ref().filter(|it| !rules.excludes(&it.path)) else {
            return Vec::new();
        };
        let checked = target.check(source, self.index().dialect());
        let known: FxHashSet<_> = checked.iter().map(identity).collect();
        let mut linted = rules
            .linter_for(&target.path)
            .map_or(vec![], |it| it.lint(target, source, Some(self.index())));
        linted.retain(|it| it.ignored.is_none() && !known.contains(&identity(&it.diagnostic)));
        checked.into_iter().map(Finding::from).chain(linted).collect()
    }

    /// Sends the diagnostics of each file for which they have changed.
    pub fn publish(&mut self) {
        let (mut now, mut unchecked) = (Published::new(), BTreeSet::new());
        let mut drawer = Drawer { server: self, lines: FxHashMap::default() };
        let (mut shown, mut compiles) = (FxHashSet::default(), Vec::<&Compiled>::new());
        for document in self.documents.values() {
            let Some(findings) = &document.findings else {
                unchecked.insert(&document.uri);
                continue;
            };
            let compiled = self.report.of(&document.lines.source);
            let (own, of_node) = each_once(document, findings, compiled);
            let mut all =
                Vec::from_iter(own.iter().map(|it| drawer.draw(&it.diagnostic, None, None)));
            all.extend(of_node.iter().map(|(it, place)| drawer.draw(it, Some(place), compiled)));
            compiles.extend(compiled.filter(|it| shown.insert(&it.node)));
            now.insert(document.uri.clone(), (document.version, all));
        }
        // An error shows in the file that has it, also if that is not open.
        for compiled in compiles {
            for error in compiled.messages().filter(|message| message.level == Level::Error) {
                let file = error.place.as_ref().and_then(|place| place.source.path());
                if let Some(uri) = file
                    .filter(|it| !self.documents.contains_key(&***it))
                    .and_then(|it| self.uri(it))
                {
                    now.entry(uri).or_default().1.push(drawer.draw(error, None, Some(compiled)));
                }
            }
        }
        for (uri, old) in self.published.iter().filter(|(uri, _)| unchecked.contains(uri)) {
            now.insert(uri.clone(), old.clone());
        }
        let gone = self
            .published
            .keys()
            .filter(|uri| !now.contains_key(*uri))
            .map(|uri| json!({ "uri": uri, "diagnostics": [] }));
        let changed = now.iter().filter(|(uri, new)| self.published.get(*uri) != Some(new));
        let changed = changed.map(|(uri, (version, all))| match version {
            Some(version) => json!({ "uri": uri, "version": version, "diagnostics": all }),
            None => json!({ "uri": uri, "diagnostics": all }),
        });
        gone.chain(changed)
            .for_each(|params| self.notify("textDocument/publishDiagnostics", params));
        self.published = now;
    }
}

/// A document's findings, and its node's messages with their places in it. Where both tell of one
/// fault, the node's error stays, or else the finding, which may have a fix.
fn each_once<'a>(
    document: &Document,
    findings: &'a [Finding],
    compiled: Option<&'a Compiled>,
) -> (Vec<&'a Finding>, Vec<(&'a Diagnostic, Place)>) {
    let (mut own, mut of_node) = (Vec::from_iter(findings), Vec::new());
    let Some(compiled) = compiled else { return (own, of_node) };
    let known: FxHashSet<_> = findings.iter().map(|it| identity(&it.diagnostic)).collect();
    for message in compiled.messages() {
        let Some(place) = place_in(document, message, compiled) else { continue };
        let is_same = |finding: &&Finding| finding.foretells(message.code, place.span);
        let is_told = match message.level {
            _ if known.contains(&(message.code, place.span.start)) => true,
            Level::Error => {
                own.retain(|finding| !is_same(finding));
                false
            }
            _ => own.iter().any(is_same),
        };
        of_node.extend((!is_told).then_some((message, place)));
    }
    (own, of_node)
}

/// What tells that two stages have found the same fault.
fn identity(diagnostic: &Diagnostic) -> (DiagnosticCode, u32) {
    (diagnostic.code, diagnostic.place.as_ref().map_or(0, |place| place.span.start))
}

/// Where a document shows a message of its node: at its place, or for an error at the code that led
/// there. If that error ends the compile and has no place, the top of the file must do.
fn place_in(document: &Document, message: &Diagnostic, compiled: &Compiled) -> Option<Place> {
    let is_error = message.level == Level::Error;
    let further =
        message.labels.iter().chain(&message.trace).filter(|_| is_error).map(|label| &label.place);
    let own = message
        .place
        .iter()
        .chain(further)
        .find(|it| it.source.path() == document.lines.source.path());
    let is_homeless = is_error && !compiled.is_whole && message.place.is_none();
    own.map(|it| it.span)
        .or(is_homeless.then(Span::default))
        .map(|span| document.lines.source.place(span))
}

/// Writes diagnostics in the protocol's form.
pub struct Drawer<'a> {
    pub server: &'a Server<'a>,
    /// The lines of each source that has been met, by its address.
    pub lines: FxHashMap<usize, Lines>,
}

impl Drawer<'_> {
    fn range(&mut self, Place { source, span }: &Place) -> Json {
        let lines = self.lines.entry(Arc::as_ptr(source) as usize);
        json!(lines.or_insert_with(|| Lines::new(source, self.server.encoding)).range(*span))
    }

    /// A diagnostic at its own place or at another, with the node whose compile gave it.
    pub fn draw(
        &mut self,
        diagnostic: &Diagnostic,
        at: Option<&Place>,
        compiled: Option<&Compiled>,
    ) -> Json {
        let own = diagnostic.place.as_ref();
        let is_moved = |own: &&Place| {
            at.is_some_and(|at| at.span != own.span || at.source.path() != own.source.path())
        };
        let labels = diagnostic
            .labels
            .iter()
            .chain(&diagnostic.trace)
            .map(|label| (&label.place, &*label.message));
        let related =
            own.filter(is_moved).map(|own| (own, "it happens here")).into_iter().chain(labels);
        let related: Vec<_> = related
            .filter_map(|(place, message)| {
                let location = json!({ "uri": self.server.uri(place.source.path()?)?, "range": self.range(place) });
                Some(json!({ "location": location, "message": message }))
            })
            .collect();
        let on_node = compiled.map_or(String::new(), |it| format!("on {}: ", it.node));
        let hints = diagnostic.hints.iter().map(|hint| format!("\n{hint}"));
        json!({
            "range": at.or(own).map_or(json!(crate::protocol::Range::default()), |place| self.range(place)),
            "severity": match diagnostic.level {
                Level::Error => 1,
                level if level >= Level::Warning => 2,
                _ => 3,
            },
            "code": diagnostic.code.as_str(),
            "source": "bunraku",
            "message": format!("{on_node}{}{}", diagnostic.message, hints.collect::<String>()),
            "relatedInformation": related,
        })
    }
}
