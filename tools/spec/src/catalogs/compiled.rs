//! A catalog as rspec-puppet has it: how it finds resources, and what the agent says to it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use bunraku_eval::Environment;
use bunraku_eval::agent::{Rehearsal, Verdict};
use bunraku_eval::node::Node;
use bunraku_eval::reads::Reads;
use bunraku_model::catalog::{Catalog, Kind, Resource, is_relationship, split_reference};
use bunraku_model::types::capitalize_segments;
use bunraku_model::value::flatten;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Value, name};
use bunraku_primitives::nearest;
use bunraku_project::files;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::relationships::Links;

pub(crate) struct Compiled {
    pub(crate) catalog: Catalog,
    pub(crate) environment: Arc<Environment>,
    pub(crate) node: Node,
    /// Resources by title and by alias. A spec does not find one by its namevar.
    index: FxHashMap<(Name, SmolStr), usize>,
    verdict: OnceLock<(Verdict, Reads)>,
    pub(super) links: OnceLock<Links>,
}

pub(crate) struct Judged<'a> {
    pub(super) compiled: &'a Compiled,
    pub(super) verdict: &'a Verdict,
}

impl<'a> Judged<'a> {
    /// What keeps the agent from building its graph. It asks for no file before that.
    pub(crate) fn first_fault(&self) -> Option<&'a Diagnostic> {
        let rank = |fault: &Diagnostic| match fault.code {
            DiagnosticCode::MissingSource | DiagnosticCode::NotSendable => None,
            DiagnosticCode::AgentRefuses => Some(0),
            DiagnosticCode::DependencyCycle => Some(2),
            _ => Some(1),
        };
        let ranked = self.verdict.faults.iter().filter_map(|fault| Some((rank(fault)?, fault)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, fault)| fault)
    }
}

impl Compiled {
    pub(crate) fn new(catalog: Catalog, environment: Arc<Environment>, node: Node) -> Compiled {
        let mut index =
            FxHashMap::with_capacity_and_hasher(catalog.resources.len(), Default::default());
        for (position, resource) in catalog.resources.iter().enumerate() {
            index.insert((resource.type_name, resource.title.clone()), position);
            for alias in flatten(resource.parameter("alias").map_or(&[], Value::items)).iter() {
                index.entry((resource.type_name, alias.to_smolstr())).or_insert(position);
            }
        }
        Compiled {
            catalog,
            environment,
            node,
            index,
            verdict: OnceLock::new(),
            links: OnceLock::new(),
        }
    }

    /// The same with other resources.
    pub(crate) fn with_resources(&self, resources: Vec<Resource>) -> Compiled {
        let catalog = Catalog { name: self.catalog.name.clone(), resources, ..Catalog::default() };
        Compiled::new(catalog, Arc::clone(&self.environment), self.node.clone())
    }

    pub(crate) fn find(&self, type_name: &str, title: &str) -> Option<usize> {
        // Puppet leaves a name as it is if it starts with a capital.
        let spelled = |name: &str| {
            if name.starts_with(char::is_uppercase) {
                name.into()
            } else {
                capitalize_segments(name)
            }
        };
        let type_name = Name::new(&spelled(type_name));
        let get = |title: &str| self.index.get(&(type_name, title.into())).copied();
        match type_name.as_str() {
            "Class" if title.starts_with("::") => None,
            "Class" => get(&spelled(title)),
            "File" => get(title).or_else(|| get(title.trim_end_matches('/'))),
            _ => get(title),
        }
    }

    /// The resource that a relationship names, which may be by its namevar.
    pub(super) fn resolve(&self, reference: &str) -> Option<usize> {
        let (type_name, title) = split_reference(reference)?;
        self.find(type_name, title).or_else(|| {
            let is_it = |resource: &Resource| {
                *resource.type_name == *type_name
                    && resource.kind == Kind::CompilableType
                    && matches!(self.namevar(resource), (name, true) if resource.parameter(&name).and_then(Value::as_str) == Some(title))
            };
            self.catalog.resources.iter().position(is_it)
        })
    }

    /// The attribute that the title stands for, and whether it alone identifies the resource.
    pub(crate) fn namevar(&self, resource: &Resource) -> (Name, bool) {
        let own = (resource.kind == Kind::CompilableType)
            .then(|| self.environment.namevar(&resource.type_name));
        own.and_then(|own| own.ok()?).unwrap_or((name!("name"), true))
    }

    /// An attribute, of which the namevar is always one.
    pub(super) fn attribute<'a>(
        &self,
        resource: &'a Resource,
        name: &str,
    ) -> Option<Cow<'a, Value>> {
        let from_title = || {
            (*self.namevar(resource).0 == *name).then(|| Cow::Owned(resource.title.clone().into()))
        };
        resource.parameter(name).map(Cow::Borrowed).or_else(from_title)
    }

    /// The catalog with the agent's verdict, which is sought once.
    pub(crate) fn judged(&self, agent: &mut Rehearsal) -> Judged<'_> {
        let validate = || agent.validate(&self.environment, &self.node, &self.catalog);
        let (verdict, _) = self.verdict.get_or_init(|| self.environment.record(validate));
        Judged { compiled: self, verdict }
    }

    /// What the agent's checks have read, if they have been made.
    pub(crate) fn reads_of_checks(&self) -> Option<&Reads> {
        self.verdict.get().map(|(_, reads)| reads)
    }

    /// A relationship that the agent follows, but that `with_all_deps` does not.
    pub(crate) fn loose_reference(&self) -> Option<String> {
        self.catalog.resources.iter().enumerate().find_map(|(index, resource)| {
            let mut given = resource
                .parameters
                .iter()
                .filter(|(name, _)| is_relationship(name))
                .flat_map(|(_, value)| value.items());
            let loose = given.find(|it| {
                it.as_str()
                    .is_some_and(|it| !it.starts_with("Class[") && self.resolve(it).is_none())
            })?;
            Some(format!(
                "{resource}{} names {loose}, which is no resource's title",
                self.whereabouts(index, None)
            ))
        })
    }

    /// How many resources are of a type, or else are neither classes nor nodes.
    pub(crate) fn count(&self, type_name: Option<&str>) -> usize {
        let counts =
            |resource: &&Resource| match (resource.type_name.as_str(), resource.title.as_str()) {
                ("Class", "main" | "Settings") | ("Stage", "main") => false,
                (own, _) => {
                    type_name.map_or(!matches!(own, "Class" | "Node"), |wanted| wanted == own)
                }
            };
        self.catalog.resources.iter().filter(counts).count()
    }

    /// The line of a manifest that gave an attribute or a resource, in brackets.
    pub(crate) fn whereabouts(&self, resource: usize, attribute: Option<&str>) -> String {
        let places = &self.catalog.places;
        let place = attribute
            .and_then(|name| places.attribute(resource, Name::new(name)))
            .or_else(|| places.resource(resource));
        let text = place.and_then(|place| {
            let file = files::real(place.source.path()?)?;
            Some(format!(" ({}:{})", files::shorten(&file), place.line()))
        });
        text.unwrap_or_default()
    }

    /// Says that there is no such resource, and what comes nearest.
    pub(crate) fn explain_absence(&self, type_name: &str, title: &str) -> String {
        const MOST_LISTED: usize = 5;
        let alike =
            self.catalog.resources.iter().filter(|resource| *resource.type_name == *type_name);
        let titles: Vec<_> = alike.map(|resource| resource.title.as_str()).collect();
        let wanted = if type_name == "Class" { capitalize_segments(title) } else { title.into() };
        let by_namevar = self
            .resolve(&format!("{type_name}[{title}]"))
            .map(|found| self.catalog.resources[found].title.as_str());
        let hint = match by_namevar.or_else(|| nearest(&wanted, titles.iter().copied())) {
            Some(near) => {
                let place = self.find(type_name, near).map(|found| self.whereabouts(found, None));
                format!("the nearest is {type_name}[{near}]{}", place.unwrap_or_default())
            }
            None if titles.is_empty() => format!("it has no {type_name} at all"),
            None if titles.len() <= MOST_LISTED => {
                format!("its titles of that type are: {}", titles.join(", "))
            }
            None => format!("none of its {} titles of that type is near", titles.len()),
        };
        format!("the catalog has no {type_name}[{title}]\n  {hint}")
    }
}
