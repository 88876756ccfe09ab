//! What can be typed at the cursor.

mod code;
mod data;
mod facts;

use bunraku_check::FileKind;
use bunraku_check::index::{Found, Kind, Parameter};
use bunraku_lexer::TokenKind;
use bunraku_model::Span;
use serde_json::{Value as Json, json};

use crate::cursor::Cursor;
use crate::markdown::{self, prose};
use crate::protocol::{AboutDocument, Refusal, completion_kind};
use crate::server::{Document, Server};

/// A longer list has no documentation, and the editor asks again as the word grows.
const MOST_DOCUMENTED: usize = 100;

/// The candidates for the text that ends at the cursor.
#[derive(Default)]
struct Offer<'a> {
    typed: &'a str,
    items: Vec<Item>,
}

#[derive(Default)]
struct Item {
    label: String,
    kind: Option<Kind>,
    /// What is written behind the label.
    suffix: &'static str,
    /// What it is: a definition, or the parameter at a position of one.
    about: Option<(Found, Option<usize>)>,
}

impl Item {
    fn plain(label: impl Into<String>, kind: Option<Kind>) -> Item {
        Item { label: label.into(), kind, ..Item::default() }
    }

    fn definition(found: Found) -> Item {
        Item {
            label: found.name.to_string(),
            kind: Some(found.kind),
            suffix: "",
            about: Some((found, None)),
        }
    }

    /// Each parameter of a definition, with `prefix` before its name.
    fn parameters(owner: &Found, prefix: &str, kind: Kind, suffix: &'static str) -> Vec<Item> {
        let item = |(at, it): (usize, &Parameter)| Item {
            label: format!("{prefix}{}", it.name),
            kind: Some(kind),
            suffix,
            about: Some((owner.clone(), Some(at))),
        };
        owner.parameters.iter().enumerate().map(item).collect()
    }
}

/// Whether the letters of `typed` stand in `name` in their order, in any case.
pub fn matches(typed: &str, name: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

impl Server<'_> {
    /// The cursor at an offset of a manifest or template.
    pub fn cursor<'d>(&self, document: &'d Document, offset: u32) -> Option<Cursor<'d>> {
        let FileKind::Puppet(kind) = document.target.as_ref()?.kind else { return None };
        Cursor::at_end(&document.text()[..offset as usize], kind, self.index().dialect())
    }

    pub fn complete(&self, document: &Document, params: &AboutDocument) -> Result<Json, Refusal> {
        let offset = document.lines.offset(params.position);
        let line = document.text()[..offset as usize].rsplit('\n').next().unwrap_or_default();
        let Offer { typed, mut items } = match document.target.as_ref().map(|target| target.kind) {
            Some(FileKind::Yaml) => self.offer_in_data(document, line, true),
            Some(FileKind::Json | FileKind::HieraConfig) => {
                self.offer_in_data(document, line, false)
            }
            _ => self
                .cursor(document, offset)
                .map(|it| self.offer_in_code(document, &it, line, offset))
                .unwrap_or_default(),
        };
        items.retain(|item| {
            matches(typed, &item.label) && !(item.label == typed && typed.ends_with(':'))
        });
        items.sort_by(|one, other| one.label.cmp(&other.label));
        items.dedup_by(|one, other| one.label == other.label && one.kind == other.kind);
        let is_short = items.len() <= MOST_DOCUMENTED;
        let range = json!(document.lines.range(Span::new(offset - typed.len() as u32, offset)));
        let mut list = json!({ "isIncomplete": !is_short || typed.is_empty() });
        list["items"] = items.iter().map(|item| to_json(item, &range, is_short)).collect();
        Ok(list)
    }

    /// Every definition of some kinds whose name fits what has been typed.
    fn definitions(&self, kinds: &[Kind], typed: &str) -> Vec<Item> {
        let all = self.index().all();
        let found = all
            .iter()
            .flat_map(Found::all_in)
            .filter(|it| kinds.contains(&it.kind) && matches(typed, &it.name));
        found.map(Item::definition).collect()
    }

    /// The Hiera keys that a name leads to: a class's parameters, the classes, and the keys in use.
    fn keys(&self, document: &Document, typed: &str, suffix: &'static str) -> Vec<Item> {
        let class = typed
            .rsplit_once("::")
            .and_then(|(it, _)| self.index().find_near(&document.outline, Kind::Class, it));
        let mut items = class.map_or(vec![], |it| {
            Item::parameters(&it, &format!("{}::", it.name), Kind::Key, suffix)
        });
        let classes = self.definitions(&[Kind::Class], typed.trim_end_matches(':')).into_iter();
        items.extend(classes.map(|class| Item { label: format!("{}::", class.label), ..class }));
        // A lookup can have the keys that data sets, and data those that code looks up.
        let wanted = if suffix.is_empty() { Kind::Setting } else { Kind::Key };
        for outline in self.index().all().iter().filter(|_| !typed.is_empty()) {
            let keys =
                outline.uses.iter().filter(|it| it.kind == wanted && it.name.starts_with(typed));
            items.extend(
                keys.map(|key| Item { suffix, ..Item::plain(&*key.name, Some(Kind::Key)) }),
            );
        }
        items
    }

    /// The values that a parameter lists: its words, and what its type spells out, also through
    /// aliases. Each comes with whether it is a string.
    fn choices(&self, parameter: &Parameter) -> Vec<(String, bool)> {
        let mut choices: Vec<_> =
            parameter.choices.iter().map(|word| (word.clone(), false)).collect();
        let (mut types, mut seen) = (Vec::from_iter(parameter.data_type.clone()), Vec::new());
        while let Some(text) = types.pop() {
            // The types whose brackets are open, and the last one named.
            let (mut open, mut last) = (Vec::new(), "");
            for token in bunraku_lexer::lex(&text, Default::default()).tokens {
                let word = &text[token.span.range()];
                let is_of_value = open
                    .iter()
                    .all(|it| matches!(*it, "Enum" | "Variant" | "Optional" | "NotUndef"));
                match token.kind {
                    TokenKind::LeftBracket | TokenKind::SpacedBracket => open.push(last),
                    TokenKind::RightBracket => drop(open.pop()),
                    _ if !is_of_value => {}
                    TokenKind::SingleQuoted | TokenKind::DoubleQuoted => {
                        choices.push((word[1..word.len() - 1].into(), true))
                    }
                    TokenKind::Name | TokenKind::Word => choices.push((word.into(), true)),
                    TokenKind::TypeName if word == "Boolean" => {
                        choices.extend(["true", "false"].map(|it| (it.into(), false)))
                    }
                    TokenKind::TypeName if !seen.iter().any(|it| it == word) => {
                        seen.push(word.to_owned());
                        types.extend(
                            self.index()
                                .find(Kind::DataType, word)
                                .and_then(|it| it.signatures.first().cloned()),
                        );
                    }
                    _ => {}
                }
                last = word;
            }
        }
        choices
    }
}

fn to_json(item: &Item, range: &Json, is_documented: bool) -> Json {
    let edit = json!({ "range": range, "newText": format!("{}{}", item.label, item.suffix) });
    let mut json = json!({ "label": item.label, "kind": completion_kind(item.kind) });
    json["textEdit"] = edit;
    if let Some((found, parameter)) = item.about.as_ref().filter(|_| is_documented) {
        let parameter = parameter.map(|at| &found.parameters[at]);
        json["detail"] = parameter
            .map_or_else(|| markdown::heading(found), |it| markdown::parameter(found, it))
            .into();
        json["documentation"] = json!({ "kind": "markdown", "value": prose(parameter.map_or(&found.doc, |it| &it.doc)) });
    }
    json
}
