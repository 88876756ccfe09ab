//! Diagnostics and tags for `serde`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use crate::catalog::Tags;
use crate::diagnostic::Label;
use crate::{Diagnostic, Place};

#[derive(Serialize)]
struct Message<'a> {
    level: &'a str,
    code: &'a str,
    #[serde(flatten)]
    main: Placed<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    labels: &'a [Label],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    trace: &'a [Label],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hints: &'a [String],
}

#[derive(Serialize)]
struct Placed<'a> {
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
}

impl<'a> Placed<'a> {
    fn new(message: &'a str, place: Option<&'a Place>) -> Placed<'a> {
        let file = place.and_then(|place| place.source.path()).map(|path| &**path);
        Placed { message, file, line: place.map(Place::line), column: place.map(Place::column) }
    }
}

/// A place is written as its file, line and column, without the source text.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Programs get the line that Puppet names.
        let (mut main, mut labels) = (self.place.as_ref(), self.labels.clone());
        if let Some((declaration, own)) = self.original.declaration.as_ref().zip(main) {
            labels.retain(|label| label.place.span != declaration.span);
            labels.insert(0, Label { place: own.clone(), message: "the value".into() });
            main = Some(declaration);
        }
        let message = Message {
            level: self.level.as_str(),
            code: self.code.as_str(),
            main: Placed::new(&self.message, main),
            labels: &labels,
            trace: &self.trace,
            hints: &self.hints,
        };
        message.serialize(serializer)
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Placed::new(&self.message, Some(&self.place)).serialize(serializer)
    }
}

impl Serialize for Tags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Tags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Tags, D::Error> {
        Vec::<SmolStr>::deserialize(deserializer).map(Tags::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use crate::catalog::Catalog;

    #[test]
    fn a_catalog_is_written_as_it_was_read() {
        let resource = json!({
            "type_name": "File", "title": "/a", "tags": ["file"], "file": "site.pp", "line": 1,
            "exported": false, "kind": "compilable_type", "sensitive_parameters": ["content"],
            "parameters": [["content", {"__ptype": "Binary", "__pvalue": "YQ=="}]],
        });
        let written = json!({
            "name": "web1", "environment": "production", "tags": [], "classes": ["web"],
            "resources": [resource], "edges": [{"source": 0, "target": 0}], "exports": [],
        });
        let catalog: Catalog = from_value(written.clone()).unwrap();
        assert_eq!(catalog.resources[0].parameter("content").unwrap().type_name(), "Binary");
        assert_eq!(to_value(&catalog).unwrap(), written);
    }
}
