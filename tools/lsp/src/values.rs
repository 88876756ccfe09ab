//! What the code under the cursor comes to on a node, as Markdown.

use std::sync::Arc;
use std::time::Duration;

use bunraku_check::index::{Kind, Meaning, Outline, Use};
use bunraku_eval::inspection::{Declared, Inspection};
use bunraku_model::{Name, Place, Value};
use bunraku_primitives::allowance;

use crate::markdown::{block, inline, paragraphs};
use crate::nodes::Compiled;
use crate::server::{Document, Server};

/// How many values or resources are shown. The others are counted.
const MOST_SHOWN: usize = 8;
/// How many characters of a value are shown, and how many of them fit on one line.
const LONGEST_VALUE: usize = 4000;
const LONGEST_LINE: usize = 80;
/// What the writing of one value may take. One with shared parts can be endless as text.
const MOST_MEMORY: usize = 64 << 20;
const MOST_TIME: Duration = Duration::from_millis(200);

pub struct Values<'a> {
    pub server: &'a Server<'a>,
    pub document: &'a Document,
    pub compiled: &'a Compiled,
}

/// One value of a variable, and the position of the scope in which the code ran.
type Held<'a> = (&'a Value, usize);

/// One run of some code: its variables, and the position of the scope that it is or ran in.
type Run<'a> = (&'a [(Name, Value)], usize);

impl<'a> Values<'a> {
    pub fn at(&self, offset: u32, used: Option<&Use>, meaning: Option<&Meaning>) -> String {
        let said = match (used, meaning) {
            (Some(used), _) if used.kind == Kind::Variable => self.variable(used, meaning),
            (_, Some(Meaning::Parameter(class, at))) if class.kind == Kind::Class => {
                let name = &class.parameters[*at].name;
                self.list(name, &self.of_class(&class.name, name), 0, meaning)
            }
            (_, Some(Meaning::Key(key))) => {
                self.hiera_lines(key).map_or(String::new(), |it| format!("It comes {it}."))
            }
            (_, Some(Meaning::Definition(class))) if class.kind == Kind::Class => {
                let reference = format!("Class[{}]", class.name);
                let chains = self.chains(|it| it.reference.eq_ignore_ascii_case(&reference));
                if chains.is_empty() && self.compiled.is_whole {
                    "It is not declared.".to_owned()
                } else {
                    chains
                }
            }
            _ if used.is_some_and(|it| !matches!(it.kind, Kind::ResourceType | Kind::Function)) => {
                String::new()
            }
            _ => self
                .chains(|it| it.origin.as_ref().is_some_and(|origin| self.is_here(origin, offset))),
        };
        let early = if self.compiled.is_early { ", as yet without the other nodes" } else { "" };
        match said.is_empty() {
            true => said,
            false => format!("On {}{early}:\n\n{said}", inline(&self.compiled.node)),
        }
    }

    fn seen(&self) -> &'a Inspection {
        &self.compiled.inspection
    }

    fn is_here(&self, place: &Place, offset: u32) -> bool {
        is_in(place, &self.document.outline) && (place.span.start..place.span.end).contains(&offset)
    }

    fn variable(&self, used: &Use, meaning: Option<&Meaning>) -> String {
        let (name, (held, unseen)) = match used.name.rsplit_once("::") {
            None => (&*used.name, self.unqualified(used.scope, &used.name)),
            Some(("", name)) => (name, (Vec::from_iter(self.outward(0, name)), 0)),
            Some((class, name)) => (name, (self.of_class(class.trim_start_matches(':'), name), 0)),
        };
        self.list(name, &held, unseen, meaning)
    }

    /// The runs of one of the document's scopes, and how many more there were.
    fn runs(&self, scope: usize) -> (Vec<Run<'a>>, usize) {
        let outline = &self.document.outline;
        let is_it =
            |place: &Place| is_in(place, outline) && outline.scope_at(place.span.start) == scope;
        if let Some(callable) = self.seen().callables.iter().find(|callable| is_it(&callable.body))
        {
            let runs = callable.runs.iter().map(|run| (&run.variables[..], run.scope));
            return (runs.collect(), callable.count - callable.runs.len());
        }
        let is_top = scope == 0
            && outline.scopes[0].definition.is_none()
            && self.compiled.files.contains(outline.path());
        let scopes = self.seen().scopes.iter().enumerate();
        let own = scopes.filter(|(_, it)| it.definition.as_ref().map_or(is_top, is_it));
        (own.map(|(at, it)| (&it.variables[..], at)).collect(), 0)
    }

    /// The values of `$name` in a scope of the document, and how many runs were not kept.
    fn unqualified(&self, scope: usize, name: &str) -> (Vec<Held<'a>>, usize) {
        let (outline, mut outermost) = (&self.document.outline, Vec::new());
        for scope in outline.scopes_around(scope) {
            let (runs, unseen) = self.runs(scope);
            let held: Vec<_> =
                runs.iter().filter_map(|(all, at)| Some((find(all, name)?, *at))).collect();
            if !held.is_empty()
                || runs.is_empty() && outline.scopes[scope].variables.contains_key(name)
            {
                return (held, unseen);
            }
            outermost = runs;
        }
        let mut held: Vec<_> =
            outermost.iter().filter_map(|(_, at)| self.outward(*at, name)).collect();
        held.dedup_by_key(|(_, at)| *at);
        (held, 0)
    }

    /// A variable of a scope, or of those in which that looks next.
    fn outward(&self, scope: usize, name: &str) -> Option<Held<'a>> {
        let scopes = &self.seen().scopes;
        let mut chain = std::iter::successors(Some(scope), |&at| scopes.get(at)?.outer);
        chain.find_map(|at| Some((find(&scopes.get(at)?.variables, name)?, at)))
    }

    fn of_class(&self, class: &str, name: &str) -> Vec<Held<'a>> {
        let reference = format!("Class[{class}]");
        let scope = (0..self.seen().scopes.len())
            .find(|&at| self.owner(at).eq_ignore_ascii_case(&reference));
        let is_inherited = |(_, at): &Held| *at > 0 && self.owner(*at).starts_with("Class[");
        Vec::from_iter(scope.and_then(|scope| self.outward(scope, name)).filter(is_inherited))
    }

    /// The reference of the class, node or instance whose scope this is.
    fn owner(&self, scope: usize) -> &'a str {
        self.seen().resources.get(self.seen().scopes[scope].resource).map_or("", |it| &it.reference)
    }

    /// Each value with where it comes from.
    fn list(&self, name: &str, held: &[Held], unseen: usize, meaning: Option<&Meaning>) -> String {
        if held.is_empty() {
            let why = if self.compiled.is_whole {
                "It has no value."
            } else {
                "The compile fails before it has a value."
            };
            return why.to_owned();
        }
        let has_many_owners = held.iter().any(|(_, scope)| *scope != held[0].1);
        let mut shown: Vec<_> = (held.iter().take(MOST_SHOWN))
            .map(|(value, scope)| {
                let owner =
                    has_many_owners.then(|| format!("In {}:", self.masked(self.owner(*scope))));
                let origin = self.origin(name, *scope, meaning).map(|it| format!("It comes {it}."));
                paragraphs([
                    owner.unwrap_or_default(),
                    block(&self.text(value)),
                    origin.unwrap_or_default(),
                ])
            })
            .collect();
        shown.dedup();
        shown.push(more(held.len().saturating_sub(MOST_SHOWN) + unseen));
        paragraphs(shown)
    }

    /// Where a variable's value comes from: a declaration, Hiera, or a default.
    fn origin(&self, name: &str, scope: usize, meaning: Option<&Meaning>) -> Option<String> {
        let (outline, own_scope, is_parameter) = match meaning? {
            Meaning::Parameter(owner, _) => (
                &owner.outline,
                owner.scope?,
                matches!(owner.kind, Kind::Class | Kind::ResourceType),
            ),
            Meaning::Variable(outline, scope, _) => (outline, *scope, false),
            _ => return None,
        };
        let passed = self.seen().scopes[scope]
            .passed
            .iter()
            .find(|(other, _)| is_parameter && **other == *name);
        if let Some((_, place)) = passed {
            return Some(format!("from the declaration at {}", self.link(place)));
        } else if let Some(origin) = meaning?.key().and_then(|key| self.hiera_lines(&key)) {
            return Some(origin);
        }
        let bindings = outline.scopes[own_scope].variables.get(name)?;
        let is_inside = |used: &&Use| {
            bindings
                .iter()
                .any(|it| it.span.start <= used.span.start && used.span.end <= it.span.end)
        };
        let keys = outline.uses.iter().filter(|it| it.kind == Kind::Key).filter(is_inside);
        let origins: Vec<_> = keys.filter_map(|key| self.hiera_lines(&key.name)).collect();
        (!origins.is_empty()).then(|| origins.join(" and "))
    }

    /// The lines of data that the lookups of a key have used.
    fn hiera_lines(&self, key: &str) -> Option<String> {
        let line_in = |file: &str| {
            let outline = self.server.index().outline(file)?;
            let setting =
                outline.uses.iter().rfind(|it| it.kind == Kind::Setting && it.name == key)?;
            Some(self.link(&outline.source.place(setting.span)))
        };
        // A back end may be given a folder, and pick the file itself.
        let read_below = |location: &str| {
            self.compiled
                .files
                .iter()
                .filter(|file| file.starts_with(location))
                .find_map(|file| line_in(file))
        };
        let place = |at: &String| {
            line_in(at)
                .or_else(|| read_below(at))
                .unwrap_or_else(|| self.masked(self.server.shorten(at)))
        };
        let mut places: Vec<_> = self.compiled.entries.get(key)?.iter().map(place).collect();
        places.sort();
        places.dedup();
        Some(format!("from Hiera at {}", places.join(", ")))
    }

    /// For each wanted resource, the declarations and includes that put it into the catalog.
    fn chains(&self, is_wanted: impl Fn(&Declared) -> bool) -> String {
        let all = &self.seen().resources;
        let wanted: Vec<_> = (0..all.len()).filter(|&at| is_wanted(&all[at])).collect();
        let line = |(depth, declared): (usize, &Declared)| {
            let is_virtual = if declared.is_virtual { " (not realised)" } else { "" };
            let place = declared.origin.as_ref().map(|it| format!(", at {}", self.link(it)));
            let lead = if depth == 0 { "-" } else { "  - in" };
            format!(
                "{lead} {}{is_virtual}{}",
                self.masked(&declared.reference),
                place.unwrap_or_default()
            )
        };
        let chains = wanted.iter().take(MOST_SHOWN).flat_map(|&at| {
            self.seen().chain(at).filter(|it| it.container.is_some()).enumerate().map(line)
        });
        paragraphs([
            chains.collect::<Vec<_>>().join("\n"),
            more(wanted.len().saturating_sub(MOST_SHOWN)),
        ])
    }

    fn masked(&self, text: &str) -> String {
        inline(&self.compiled.mask.apply(text))
    }

    fn link(&self, place: &Place) -> String {
        let (file, line) = (place.source.path().map_or("", |path| path), place.line());
        let text = inline(&format!("{}:{line}", self.server.shorten(file)));
        self.server.uri(file).map_or(text.clone(), |uri| format!("[{text}](<{uri}#L{line}>)"))
    }

    fn text(&self, value: &Value) -> String {
        let write = || {
            let masked = self.compiled.mask.apply_to_value(value);
            let in_form =
                |form: &str| masked.format(&form.into()).as_ref().unwrap_or(&masked).to_string();
            Some(in_form("%p"))
                .filter(|line| line.len() <= LONGEST_LINE)
                .unwrap_or_else(|| in_form("%#p"))
        };
        match allowance::within(MOST_MEMORY, MOST_TIME, write) {
            Ok(text) if text.len() <= LONGEST_VALUE => text,
            Ok(text) => format!("{}…", &text[..text.floor_char_boundary(LONGEST_VALUE)]),
            Err(_) => "# too large to show".to_owned(),
        }
    }
}

fn is_in(place: &Place, outline: &Arc<Outline>) -> bool {
    place.source.path() == outline.source.path()
}

fn find<'v>(variables: &'v [(Name, Value)], name: &str) -> Option<&'v Value> {
    variables.iter().find(|(other, _)| **other == *name).map(|(_, value)| value)
}

fn more(count: usize) -> String {
    if count == 0 { String::new() } else { format!("And {count} more.") }
}
