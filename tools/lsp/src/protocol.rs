//! The parts of the protocol's messages that the server reads, and its numbers for kinds of things.

use std::fmt;

use bunraku_check::index::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::positions::Encoding;

/// The command that sets the node. Without an argument, it unsets it.
pub const SET_NODE: &str = "bunraku.setNode";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// The parameters of every message about a document. Each has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutDocument {
    pub text_document: TextDocument,
    #[serde(default)]
    pub position: Position,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub context: RequestContext,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub language_id: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    /// Without one, the text replaces the whole document.
    pub range: Option<Range>,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestContext {
    pub include_declaration: bool,
    /// The kinds of code action that are wanted.
    pub only: Option<Vec<String>>,
}

/// What the server says that it can do.
pub fn capabilities(encoding: Encoding) -> Json {
    json!({
        "positionEncoding": encoding.name(),
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": ["$", ":", ".", "'", "/"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "implementationProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix", "source.fixAll"] },
        "executeCommandProvider": { "commands": [SET_NODE] },
    })
}

/// The protocol's `SymbolKind`.
pub fn symbol_kind(kind: Kind) -> u8 {
    match kind {
        Kind::Class => 5,
        Kind::ResourceType => 23,
        Kind::Function | Kind::Plan => 12,
        Kind::DataType => 26,
        Kind::Node => 19,
        Kind::Attribute => 7,
        Kind::Key | Kind::Setting => 20,
        Kind::Template | Kind::File => 1,
        _ => 13,
    }
}

/// The protocol's `CompletionItemKind`. What has no kind is a keyword or a plain value.
pub fn completion_kind(kind: Option<Kind>) -> u8 {
    match kind {
        Some(Kind::Class) => 7,
        Some(Kind::ResourceType) => 22,
        Some(Kind::Function) => 3,
        Some(Kind::DataType) => 25,
        Some(Kind::Attribute | Kind::Key) => 10,
        Some(Kind::Template | Kind::File) => 17,
        Some(_) => 6,
        None => 12,
    }
}

/// Why a request gets no answer.
pub enum Refusal {
    UnknownMethod,
    BadParameters(String),
    Failed(String),
}

impl<Fault: fmt::Display> From<Fault> for Refusal {
    fn from(fault: Fault) -> Refusal {
        Refusal::BadParameters(fault.to_string())
    }
}
