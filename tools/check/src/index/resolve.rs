//! From a use to what it means, and from a meaning to all of its uses.

use std::sync::Arc;

use bunraku_model::{Place, Span};
use smol_str::SmolStr;

use super::{Found, Index, Kind, Origin, Outline, Use};

/// What a [`Use`] means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Meaning {
    /// A class, a type or a function.
    Definition(Found),
    /// The parameter at a position of a definition, which an attribute, a variable and a Hiera key
    /// can each mean.
    Parameter(Found, usize),
    /// Any other variable: the file and the position of its scope, and its name there.
    Variable(Arc<Outline>, usize, SmolStr),
    /// A template or a served file, by its path.
    File(String),
    /// A Hiera key that is no class's parameter.
    Key(SmolStr),
}

impl Meaning {
    /// Where it is defined or assigned. What is built in, a file and a key have no such place.
    pub fn places(&self) -> Vec<Place> {
        match self {
            Meaning::Definition(it) | Meaning::Parameter(it, _) if it.origin == Origin::BuiltIn => {
                vec![]
            }
            Meaning::Definition(found) => vec![found.place()],
            Meaning::Parameter(found, at) => {
                vec![found.outline.source.place(found.parameters[*at].span)]
            }
            Meaning::Variable(outline, scope, name) => {
                let bindings = outline.scopes[*scope].variables[name].iter();
                bindings.map(|binding| outline.source.place(binding.name_span)).collect()
            }
            Meaning::File(_) | Meaning::Key(_) => Vec::new(),
        }
    }

    /// The Hiera key that sets it.
    pub fn key(&self) -> Option<String> {
        match self {
            Meaning::Parameter(class, at) if class.kind == Kind::Class => {
                Some(format!("{}::{}", class.name.to_lowercase(), class.parameters[*at].name))
            }
            Meaning::Key(key) => Some(key.to_string()),
            _ => None,
        }
    }

    /// The name with which each of its uses ends, and a place that tells it from its namesakes.
    fn identity(&self) -> (&str, &str, Span) {
        let (name, file, span) = match self {
            Meaning::Definition(found) => (&*found.name, found.outline.path(), found.name_span),
            Meaning::Parameter(found, at) => {
                // What is built in has no place, so its position stands for one.
                let owner = Span::new(found.at as u32, found.at as u32);
                (&*found.parameters[*at].name, found.outline.path(), owner)
            }
            Meaning::Variable(outline, scope, name) => {
                (&**name, outline.path(), outline.scopes[*scope].span)
            }
            Meaning::File(file) => (&**file, &**file, Span::default()),
            Meaning::Key(key) => (&**key, &**key, Span::default()),
        };
        (last_part(name), file, span)
    }
}

fn last_part(name: &str) -> &str {
    let start = name.bytes().rposition(|byte| matches!(byte, b':' | b'/')).map_or(0, |at| at + 1);
    name[start..].strip_suffix(".epp").unwrap_or(&name[start..])
}

impl Index {
    /// What the name at an offset of a file means, and where that name stands.
    pub fn meaning_at(&self, outline: &Arc<Outline>, offset: u32) -> Option<(Meaning, Span)> {
        if let Some(used) = outline.use_at(offset) {
            return Some((self.resolve(outline, used)?, used.span));
        }
        let is_here = |it: &Found| it.name_span.start <= offset && offset <= it.name_span.end;
        let found = Found::all_in(outline).filter(|it| it.kind != Kind::Template).find(is_here)?;
        let span = found.name_span;
        Some((Meaning::Definition(found), span))
    }

    /// What one of a file's uses means, unless only running the code could tell.
    pub fn resolve(&self, outline: &Arc<Outline>, used: &Use) -> Option<Meaning> {
        let name = &*used.name;
        match used.kind {
            Kind::Variable => self.variable(outline, used.scope, name),
            Kind::Template | Kind::File => self.locate(used.kind, name).map(Meaning::File),
            Kind::Attribute => {
                let (kind, owner) = used.owner.as_ref()?;
                parameter(self.find_near(outline, *kind, owner)?, name)
            }
            Kind::Key | Kind::Setting => {
                let of_class = |(class, name)| parameter(self.find(Kind::Class, class)?, name);
                name.rsplit_once("::").and_then(of_class).or(Some(Meaning::Key(used.name.clone())))
            }
            Kind::DataType => [Kind::DataType, Kind::ResourceType]
                .into_iter()
                .find_map(|kind| self.find_near(outline, kind, name))
                .map(Meaning::Definition),
            kind => self.find_near(outline, kind, name).map(Meaning::Definition),
        }
    }

    /// Like [`Index::find`], but also knows a file that is in no module, and defines what it uses.
    pub fn find_near(&self, outline: &Arc<Outline>, kind: Kind, name: &str) -> Option<Found> {
        let is_wanted = |it: &Found| it.kind == kind && it.name.eq_ignore_ascii_case(name);
        self.find(kind, name).or_else(|| Found::all_in(outline).find(is_wanted))
    }

    /// The scopes in which code looks for a variable with no class before its name, innermost first.
    pub fn visible_scopes(
        &self,
        outline: &Arc<Outline>,
        scope: usize,
    ) -> Vec<(Arc<Outline>, usize)> {
        let mut scopes: Vec<_> =
            outline.scopes_around(scope).map(|it| (Arc::clone(outline), it)).collect();
        if let Some(parent) = Found::around(outline, scope).and_then(|class| class.parent.clone()) {
            scopes.extend(self.class_scopes(outline, &parent));
        }
        scopes.extend(self.top_scopes(outline));
        scopes
    }

    /// The scopes in which code looks for `$class::name`: that of the class, then its ancestors'.
    pub fn class_scopes(&self, near: &Arc<Outline>, class: &str) -> Vec<(Arc<Outline>, usize)> {
        let (mut scopes, mut next) = (Vec::new(), self.find_near(near, Kind::Class, class));
        while let Some(class) = next {
            let scope = (Arc::clone(&class.outline), class.scope.unwrap_or(0));
            let is_same = |(file, at): &(Arc<Outline>, usize)| {
                file.path() == scope.0.path() && *at == scope.1
            };
            if scopes.iter().any(is_same) {
                break;
            }
            scopes.push(scope);
            next = class.parent.as_ref().and_then(|it| self.find_near(near, Kind::Class, it));
        }
        scopes
    }

    /// The parts of the top scope.
    pub fn top_scopes(&self, near: &Arc<Outline>) -> Vec<(Arc<Outline>, usize)> {
        let own = Some(near).filter(|it| it.scopes[0].definition.is_none());
        own.into_iter().chain(&self.globals().main).map(|it| (Arc::clone(it), 0)).collect()
    }

    fn variable(&self, outline: &Arc<Outline>, scope: usize, written: &str) -> Option<Meaning> {
        let (scopes, name) = match written.rsplit_once("::") {
            None => (self.visible_scopes(outline, scope), written),
            Some(("", name)) => (self.top_scopes(outline), name),
            Some((class, name)) => (self.class_scopes(outline, class), name),
        };
        let sets_it = |(file, scope): &(Arc<Outline>, usize)| {
            file.scopes[*scope].variables.contains_key(name)
        };
        let (file, scope) = scopes.into_iter().find(sets_it)?;
        let owner =
            file.scopes[scope].definition.map(|at| Found { outline: Arc::clone(&file), at });
        owner.and_then(|it| parameter(it, name)).or(Some(Meaning::Variable(
            file,
            scope,
            name.into(),
        )))
    }

    /// Every use of a meaning, in the order of the paths. The first call reads all files.
    pub fn uses_of(&self, meaning: &Meaning) -> Vec<(Kind, Place)> {
        let (identity, mut found) = (meaning.identity(), Vec::new());
        for outline in self.all() {
            let alike = outline
                .uses
                .iter()
                .filter(|it| last_part(&it.name).eq_ignore_ascii_case(identity.0));
            let same = alike.filter(|it| {
                self.resolve(&outline, it).is_some_and(|it| it.identity() == identity)
            });
            found.extend(same.map(|used| (used.kind, outline.source.place(used.span))));
        }
        found.sort_by_cached_key(|(_, place)| (place.source.path().cloned(), place.span.start));
        found
    }
}

fn parameter(owner: Found, name: &str) -> Option<Meaning> {
    let at = owner.parameters.iter().position(|parameter| parameter.name == name)?;
    Some(Meaning::Parameter(owner, at))
}
