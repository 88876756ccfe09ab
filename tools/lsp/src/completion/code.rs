//! Completion in manifests and templates.

use bunraku_check::index::{Found, Kind};
use bunraku_lexer::TokenKind;
use bunraku_model::Type;
use bunraku_model::catalog::METAPARAMETERS;
use bunraku_model::types::capitalize_type_name;

use super::{Item, Offer, facts};
use crate::cursor::{Body, Cursor, word_at_end};
use crate::server::{Document, Server};

const SERVED: &str = "puppet:///modules/";

const KEYWORDS: &str = "and case class default define else elsif false function if in inherits node or true type undef unless";

const GIVEN_VARIABLES: &str =
    "facts trusted server_facts environment module_name caller_module_name title name";

/// The data types that code commonly names. Each is offered if the dialect has it.
const DATA_TYPES: &str = "Any Array Binary Boolean Callable CatalogEntry Class Collection Data Default Deferred \
    Enum Error Float Hash Integer Iterable Iterator NotUndef Numeric Object Optional Pattern Regexp Resource \
    RichData Scalar ScalarData SemVer SemVerRange Sensitive String Struct Timespan Timestamp Tuple Type URI \
    Undef Variant";

impl Server<'_> {
    /// `line` is the text from the start of the cursor's line up to the cursor, which is at `offset`.
    pub(super) fn offer_in_code<'a>(
        &self,
        document: &Document,
        cursor: &Cursor<'a>,
        line: &'a str,
        offset: u32,
    ) -> Offer<'a> {
        if let Some(path) = facts::path_in_code(line) {
            return self.facts(document, &path);
        }
        let word = word_at_end(line);
        let before = &line[..line.len() - word.len()];
        if cursor.quote != Some('\'') && (before.ends_with('$') || before.ends_with("${")) {
            return Offer { typed: word, items: self.variables(document, word, offset) };
        }
        let typed = cursor.typed;
        if typed.contains('\n') || cursor.quote == Some('@') {
            return Offer::default();
        } else if let Some(typed) = typed.strip_prefix(SERVED) {
            return Offer { typed, items: self.files(Kind::File, typed) };
        } else if cursor.wants_class() {
            let typed = typed.trim_start_matches(':');
            return Offer { typed, items: self.definitions(&[Kind::Class], typed) };
        }
        let call =
            cursor.call().filter(|_| cursor.quote.is_some()).map(|call| (call.name, call.argument));
        let items = match (call, cursor.body()) {
            (Some(("template", _) | ("epp", 0)), _) => self.files(Kind::Template, typed),
            (Some(("file" | "binary_file", _)), _) => self.files(Kind::File, typed),
            (Some(("lookup" | "hiera", 0)), _) => self.keys(document, typed, ""),
            (Some(("create_resources", 0)), _) => self.definitions(&[Kind::ResourceType], typed),
            _ if cursor.quote.is_none() && cursor.follows(TokenKind::Dot) => {
                self.definitions(&[Kind::Function], typed)
            }
            (_, Some(body)) => self.in_body(document, cursor, &body),
            _ => self.words(cursor),
        };
        Offer { typed, items }
    }

    /// An attribute's name, or its value.
    fn in_body(&self, document: &Document, cursor: &Cursor, body: &Body) -> Vec<Item> {
        let (kind, name) = body.owner;
        let owner = self.index().find_near(&document.outline, kind, name);
        let Some(current) = body.current else {
            let arrow = if cursor.quote.is_none() { " => " } else { "" };
            let mut items =
                owner.map_or(vec![], |it| Item::parameters(&it, "", Kind::Attribute, arrow));
            let shared = METAPARAMETERS
                .iter()
                .filter(|it| kind == Kind::Class || kind == Kind::ResourceType && **it != "stage");
            items.extend(
                shared.map(|it| Item { suffix: arrow, ..Item::plain(*it, Some(Kind::Attribute)) }),
            );
            items.retain(|item| !body.given.contains(&&*item.label));
            return items;
        };
        let choices = owner
            .as_ref()
            .and_then(|it| it.parameter(current))
            .map_or(vec![], |it| self.choices(it));
        let spell = |(word, is_string): (String, bool)| match is_string && cursor.quote.is_none() {
            true => Item::plain(format!("'{word}'"), None),
            false => Item::plain(word, None),
        };
        let mut items: Vec<_> = choices.into_iter().map(spell).collect();
        if !items.iter().any(|item| super::matches(cursor.typed, &item.label)) {
            items = self.words(cursor);
        }
        items
    }

    /// What a word can be where nothing narrows it down.
    fn words(&self, cursor: &Cursor) -> Vec<Item> {
        let typed = cursor.typed;
        if cursor.quote.is_some() || typed.is_empty() && cursor.follows(TokenKind::Colon) {
            return Vec::new();
        } else if !typed.starts_with(|first: char| first.is_ascii_uppercase()) {
            let mut items = self.definitions(&[Kind::Function, Kind::ResourceType], typed);
            items.extend(KEYWORDS.split(' ').map(|keyword| Item::plain(keyword, None)));
            return items;
        }
        let mut items = self.definitions(&[Kind::DataType, Kind::ResourceType], typed);
        for item in items
            .iter_mut()
            .filter(|item| item.label.starts_with(|first: char| first.is_ascii_lowercase()))
        {
            item.label = capitalize_type_name(&item.label).to_string();
        }
        let built_in = DATA_TYPES
            .split(' ')
            .filter(|name| Type::builtin(name, self.index().dialect()).is_some());
        items.extend(built_in.map(|name| Item::plain(name, Some(Kind::DataType))));
        items
    }

    fn variables(&self, document: &Document, typed: &str, offset: u32) -> Vec<Item> {
        let (index, outline) = (self.index(), &document.outline);
        let prefix = &typed[..typed.rfind("::").map_or(0, |at| at + 2)];
        let scopes = match prefix {
            "" => index.visible_scopes(outline, outline.scope_at(offset)),
            "::" => index.top_scopes(outline),
            _ => index.class_scopes(outline, &prefix[..prefix.len() - 2]),
        };
        let mut items = Vec::new();
        for (file, scope) in scopes {
            let owner = Found::around(&file, scope).filter(|owner| owner.scope == Some(scope));
            items.extend(
                owner.map_or(vec![], |it| Item::parameters(&it, prefix, Kind::Variable, "")),
            );
            // What is being typed may itself read as a new parameter or assignment.
            let is_typed = |end: u32| end == offset && file.path() == outline.path();
            let names = file.scopes[scope]
                .variables
                .iter()
                .filter(|(_, all)| !is_typed(all[0].name_span.end));
            items.extend(
                names.map(|(name, _)| Item::plain(format!("{prefix}{name}"), Some(Kind::Variable))),
            );
        }
        if prefix.is_empty() {
            items.extend(
                GIVEN_VARIABLES.split(' ').map(|name| Item::plain(name, Some(Kind::Variable))),
            );
        }
        if !matches!(typed, "" | "::") {
            let root = if typed.starts_with("::") { "::" } else { "" };
            let begun = typed.trim_matches(':');
            let classes = self
                .definitions(&[Kind::Class], begun)
                .into_iter()
                .filter(|it| it.label.starts_with(begun));
            items.extend(
                classes.map(|class| Item { label: format!("{root}{}::", class.label), ..class }),
            );
        }
        items
    }

    /// The modules, and once one is named, its templates or served files.
    fn files(&self, kind: Kind, typed: &str) -> Vec<Item> {
        let names = match typed.split_once('/') {
            Some((module, _)) => self.index().references_in(kind, module),
            None => self.index().modules().map(|(module, _)| format!("{module}/")).collect(),
        };
        names.into_iter().map(|name| Item::plain(name, Some(kind))).collect()
    }
}
