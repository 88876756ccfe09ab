//! What is said about the name under the cursor.

use bunraku_check::index::{Definition, Kind, Meaning};
use serde_json::{Value as Json, json};

use crate::markdown::{self, block, inline, paragraphs, prose};
use crate::protocol::{AboutDocument, Refusal};
use crate::server::{Document, Server};
use crate::values::Values;

impl Server<'_> {
    pub fn hover(&self, document: &Document, params: &AboutDocument) -> Result<Json, Refusal> {
        let offset = document.lines.offset(params.position);
        let found = self.index().meaning_at(&document.outline, offset);
        let (meaning, used) =
            (found.as_ref().map(|(meaning, _)| meaning), document.outline.use_at(offset));
        let values = self.report.of(&document.lines.source).map(|compiled| Values {
            server: self,
            document,
            compiled,
        });
        let on_node = values.map(|values| values.at(offset, used, meaning)).unwrap_or_default();
        let (heading, rest) = meaning.map(|meaning| self.describe(meaning)).unwrap_or_default();
        let text = paragraphs([heading, on_node, rest]);
        if text.is_empty() {
            return Ok(Json::Null);
        }
        let mut hover = json!({ "contents": { "kind": "markdown", "value": text } });
        if let Some(span) = found.map(|(_, span)| span).or(used.map(|it| it.span)) {
            hover["range"] = json!(document.lines.range(span));
        }
        Ok(hover)
    }

    /// What stands before the node's values, and what after them.
    fn describe(&self, meaning: &Meaning) -> (String, String) {
        match meaning {
            Meaning::Definition(found) => (block(&markdown::heading(found)), details(found)),
            Meaning::Parameter(owner, at) => {
                let parameter = &owner.parameters[*at];
                (block(&markdown::parameter(owner, parameter)), prose(&parameter.doc))
            }
            Meaning::Variable(outline, scope, name) => {
                let bindings = outline.scopes[*scope].variables[name].iter();
                let lines =
                    bindings.filter_map(|it| outline.source.text()[it.span.range()].lines().next());
                (block(&lines.collect::<Vec<_>>().join("\n")), String::new())
            }
            Meaning::File(file) => {
                let outline = file.ends_with(".epp").then(|| self.index().outline(file)).flatten();
                let template = outline.as_ref().and_then(|it| it.definitions.first());
                (inline(self.shorten(file)), template.map(details).unwrap_or_default())
            }
            _ => Default::default(),
        }
    }

    /// A path as it is called inside the repository.
    pub fn shorten<'p>(&self, file: &'p str) -> &'p str {
        bunraku_eval::host::path::below(file, &self.repository.root).unwrap_or(file)
    }
}

fn details(definition: &Definition) -> String {
    let parameters = definition.parameters.iter().map(|it| markdown::parameter(definition, it));
    let parameters: Vec<_> = parameters.filter(|_| definition.kind != Kind::Function).collect();
    let list = (!parameters.is_empty()).then(|| block(&parameters.join("\n")));
    paragraphs([prose(&definition.doc), list.unwrap_or_default()])
}
