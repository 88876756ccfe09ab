//! Formatting, and the fixes of `lint`.

use std::time::Duration;

use bunraku_check::FileKind;
use bunraku_format::Refusal as Unformatted;
use bunraku_model::Span;
use serde_json::{Value as Json, json};
use similar::{DiffTag, TextDiff};

use crate::diagnostics::{Drawer, Finding};
use crate::protocol::{AboutDocument, Refusal};
use crate::server::{Document, Server};

/// How long to look for the fewest lines to replace. After that, more of them are.
const DIFF_TIME: Duration = Duration::from_millis(100);

const QUICK_FIX: &str = "quickfix";
const FIX_ALL: &str = "source.fixAll.bunraku";

impl Server<'_> {
    pub fn format(&self, document: &Document, _: &AboutDocument) -> Result<Json, Refusal> {
        let target =
            document.target.as_ref().filter(|it| !self.repository.rules.excludes(&it.path));
        let Some(FileKind::Puppet(kind)) = target.map(|target| target.kind) else {
            return Ok(Json::Null);
        };
        match bunraku_format::format(document.text(), kind, self.index().dialect()) {
            Ok(formatted) => Ok(changed_lines(document, &formatted)),
            // An editor that formats on each save must not complain of these each time.
            Err(Unformatted::Syntax(_) | Unformatted::Template) => Ok(Json::Null),
            Err(other) => Err(Refusal::Failed(other.to_string())),
        }
    }

    pub fn code_actions(
        &self,
        document: &Document,
        params: &AboutDocument,
    ) -> Result<Json, Refusal> {
        let is_wanted = |kind: &str| {
            params
                .context
                .only
                .as_ref()
                .is_none_or(|only| only.iter().any(|it| kind.starts_with(it)))
        };
        let action = |title: String, kind: &str, edits: Json| json!({ "title": title, "kind": kind, "edit": { "changes": { &document.uri: edits } } });
        let fresh = document.findings.is_none().then(|| self.findings(document));
        let findings = document.findings.iter().chain(&fresh).flatten();
        let is_near = |finding: &&Finding| {
            let range =
                finding.diagnostic.place.as_ref().map(|place| document.lines.range(place.span));
            range.is_some_and(|it| {
                it.start.line <= params.range.end.line && params.range.start.line <= it.end.line
            })
        };
        let (mut actions, mut drawer) =
            (Vec::new(), Drawer { server: self, lines: Default::default() });
        for Finding { diagnostic, fix, .. } in
            findings.filter(is_near).filter(|_| is_wanted(QUICK_FIX))
        {
            let Some(fix) = fix else { continue };
            let edits = fix.edits.iter().map(|it| edit(document, it.span, &it.text)).collect();
            let mut action = action(format!("Fix: {}", diagnostic.message), QUICK_FIX, edits);
            action["diagnostics"] = json!([drawer.draw(diagnostic, None, None)]);
            actions.push(action);
        }
        // Editors ask at each move of the cursor, and to fix all takes many rounds of linting.
        if is_wanted(FIX_ALL)
            && (!actions.is_empty() || params.context.only.is_some())
            && let Some(target) = &document.target
            && let Some(linter) = self.repository.rules.linter_for(&target.path)
            && let fixed = linter.fix(target, &document.lines.source)
            && fixed.source.text() != document.text()
        {
            actions.push(action(
                "Fix all that can be fixed".to_owned(),
                FIX_ALL,
                changed_lines(document, fixed.source.text()),
            ));
        }
        Ok(actions.into())
    }
}

fn edit(document: &Document, span: Span, text: &str) -> Json {
    json!({ "range": document.lines.range(span), "newText": text })
}

/// The edits that make a document into a text. Lines that stay keep the editor's marks.
fn changed_lines(document: &Document, new: &str) -> Json {
    let [old, new] =
        [document.text(), new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (diff, mut at, mut edits) =
        (TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new), 0, Vec::new());
    for step in diff.ops() {
        let span = Span::new(
            at,
            at + old[step.old_range()].iter().map(|line| line.len() as u32).sum::<u32>(),
        );
        if step.tag() != DiffTag::Equal {
            edits.push(edit(document, span, &new[step.new_range()].concat()));
        }
        at = span.end;
    }
    edits.into()
}
