//! Definitions, references and symbols.

use bunraku_check::index::{Definition, Found, Kind, Meaning, Origin, Outline};
use bunraku_model::{Place, Source, Span};
use serde_json::{Value as Json, json};

use crate::completion::matches;
use crate::positions::Lines;
use crate::protocol::{AboutDocument, Refusal, symbol_kind};
use crate::server::{Document, Server};

impl Server<'_> {
    /// From a use to its definition. From a definition's own parameter, and from a lookup, on to
    /// the lines of Hiera that set it, and from such a line back to the code.
    pub fn definition(&self, document: &Document, params: &AboutDocument) -> Result<Json, Refusal> {
        let offset = document.lines.offset(params.position);
        let Some((meaning, span)) = self.index().meaning_at(&document.outline, offset) else {
            return Ok(Json::Null);
        };
        let (kind, own) = (document.outline.use_at(offset).map(|it| it.kind), meaning.places());
        let is_itself = own
            .iter()
            .any(|it| it.span == span && it.source.path() == document.lines.source.path());
        let places = match &meaning {
            Meaning::File(file) => vec![Source::file(&**file, "").place(Span::default())],
            Meaning::Key(_) if kind == Some(Kind::Setting) => self.uses(&meaning, Kind::Key),
            Meaning::Key(_) | Meaning::Parameter(..) if is_itself || kind == Some(Kind::Key) => {
                Some(self.settings_of(&meaning)).filter(|lines| !lines.is_empty()).unwrap_or(own)
            }
            _ => own,
        };
        Ok(self.locations(places).into())
    }

    /// From any use of a parameter or key to the lines of Hiera that set it.
    pub fn settings_in_hiera(
        &self,
        document: &Document,
        params: &AboutDocument,
    ) -> Result<Json, Refusal> {
        let found =
            self.index().meaning_at(&document.outline, document.lines.offset(params.position));
        Ok(found.map(|(meaning, _)| self.locations(self.settings_of(&meaning))).into())
    }

    pub fn references(&self, document: &Document, params: &AboutDocument) -> Result<Json, Refusal> {
        let found =
            self.index().meaning_at(&document.outline, document.lines.offset(params.position));
        let Some((meaning, _)) = found else { return Ok(Json::Null) };
        let own = meaning.places();
        let is_own = |place: &Place| {
            own.iter().any(|it| it.span == place.span && it.source.path() == place.source.path())
        };
        let uses = self
            .index()
            .uses_of(&meaning)
            .into_iter()
            .map(|(_, place)| place)
            .filter(|it| !is_own(it));
        let declarations = own.iter().filter(|_| params.context.include_declaration).cloned();
        Ok(self.locations(declarations.chain(uses)).into())
    }

    fn uses(&self, meaning: &Meaning, kind: Kind) -> Vec<Place> {
        let uses = self.index().uses_of(meaning).into_iter();
        uses.filter(|(other, _)| *other == kind).map(|(_, place)| place).collect()
    }

    fn settings_of(&self, meaning: &Meaning) -> Vec<Place> {
        meaning.key().map(|_| self.uses(meaning, Kind::Setting)).unwrap_or_default()
    }

    /// The protocol's form of places, of which those in one file follow each other.
    fn locations(&self, places: impl IntoIterator<Item = Place>) -> Vec<Json> {
        let places: Vec<_> = places.into_iter().collect();
        let in_file = |places: &[Place]| {
            let source = &places[0].source;
            let (lines, uri) =
                (Lines::new(source, self.encoding), source.path().and_then(|it| self.uri(it)));
            places
                .iter()
                .map(|place| json!({ "uri": uri, "range": lines.range(place.span) }))
                .collect::<Vec<_>>()
        };
        places
            .chunk_by(|one, next| one.source.path() == next.source.path())
            .flat_map(in_file)
            .collect()
    }

    pub fn document_symbols(
        &self,
        document: &Document,
        _: &AboutDocument,
    ) -> Result<Json, Refusal> {
        let (outline, lines) = (&*document.outline, &document.lines);
        let definitions =
            outline.definitions.iter().filter(|it| it.kind != Kind::Template).map(|it| {
                let mut whole = symbol(lines, &it.name, it.kind, it.span, it.name_span);
                whole["children"] = members(outline, it, lines).into();
                whole
            });
        let settings = outline.uses.iter().filter(|it| it.kind == Kind::Setting);
        let settings = settings.map(|it| symbol(lines, &it.name, it.kind, it.span, it.span));
        Ok(variables(outline, 0, lines).into_iter().chain(definitions).chain(settings).collect())
    }

    pub fn workspace_symbols(&self, query: &str) -> Json {
        let is_wanted = |it: &Found| {
            it.origin != Origin::BuiltIn && it.kind != Kind::Template && matches(query, &it.name)
        };
        let mut found: Vec<_> =
            self.index().all().iter().flat_map(Found::all_in).filter(is_wanted).collect();
        found.sort_by(|one, other| one.outline.path().cmp(other.outline.path()));
        let locations = self.locations(found.iter().map(Found::place));
        let symbol = |(it, location): (&Found, Json)| json!({ "name": &*it.name, "kind": symbol_kind(it.kind), "location": location });
        found.iter().zip(locations).map(symbol).collect()
    }
}

fn symbol(lines: &Lines, name: &str, kind: Kind, span: Span, name_span: Span) -> Json {
    let name = if name.trim().is_empty() { "''" } else { name };
    json!({ "name": name, "kind": symbol_kind(kind), "range": lines.range(span), "selectionRange": lines.range(name_span) })
}

/// The parameters and variables of a definition, or the attributes of a type in Ruby.
fn members(outline: &Outline, definition: &Definition, lines: &Lines) -> Vec<Json> {
    let attributes = || {
        definition
            .parameters
            .iter()
            .map(|it| symbol(lines, &it.name, Kind::Attribute, it.span, it.span))
    };
    definition
        .scope
        .map_or_else(|| attributes().collect(), |scope| variables(outline, scope, lines))
}

fn variables(outline: &Outline, scope: usize, lines: &Lines) -> Vec<Json> {
    let mut firsts: Vec<_> =
        outline.scopes[scope].variables.iter().map(|(name, all)| (name, all[0])).collect();
    firsts.sort_by_key(|(_, binding)| binding.name_span.start);
    firsts
        .iter()
        .map(|(name, it)| symbol(lines, &format!("${name}"), Kind::Variable, it.span, it.name_span))
        .collect()
}
