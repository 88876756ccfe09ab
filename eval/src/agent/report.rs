//! The wording of faults, and their places.

use bunraku_model::catalog::{Catalog, Resource};
use bunraku_model::diagnostic::{Original, Raised};
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Place, Value, error, name};
use bunraku_primitives::NameMap;

use super::{Cause, Cycle, Edge, Graph, Reason, Skipped};
use crate::Environment;
use crate::ruby_api::Finding;

/// A longer value is not quoted. Part of one could be part of a secret, which no mask would know.
const LONGEST_QUOTE: usize = 100;

/// Whether a value, or any within it, passes `test`.
pub(super) fn holds(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    let within = |part: &Value| bunraku_primitives::with_stack(|| holds(part, test));
    match value {
        Value::String(_) | Value::Bool(_) | Value::Int(_) => false,
        Value::Array(items) => {
            items.iter().any(|item| !matches!(item, Value::String(_)) && within(item))
        }
        Value::Hash(entries) => {
            test(value) || entries.iter().any(|(key, value)| within(key) || within(value))
        }
        Value::Sensitive(secret) => within(secret),
        _ => test(value),
    }
}

/// Whether the agent keeps an attribute out of its reports, as far as Puppet's own types say.
fn is_redacted(resource: &Resource, attribute: Name) -> bool {
    // If one command of an exec is sensitive, all are.
    let is_command = |name: &Name| matches!(name.as_str(), "command" | "onlyif" | "unless");
    resource.sensitive_parameters.contains(&attribute)
        || super::is_sensitive(&resource.type_name, &attribute)
        || resource.type_name == name!("Exec")
            && is_command(&attribute)
            && resource.sensitive_parameters.iter().any(is_command)
}

pub(super) struct Report<'a> {
    env: &'a Environment,
    catalog: &'a Catalog,
    failed_types: rustc_hash::FxHashSet<String>,
    /// The resources that a fault is about.
    blamed: Vec<usize>,
    pub(super) faults: Vec<Diagnostic>,
    pub(super) refused: Vec<(usize, usize)>,
    pub(super) skipped: Vec<Skipped>,
}

impl<'a> Report<'a> {
    pub(super) fn new(env: &'a Environment, catalog: &'a Catalog) -> Report<'a> {
        Report {
            env,
            catalog,
            failed_types: Default::default(),
            blamed: Vec::new(),
            faults: Vec::new(),
            refused: Vec::new(),
            skipped: Vec::new(),
        }
    }

    pub(super) fn skip(&mut self, resource: usize, attribute: Option<Name>, reason: Reason) {
        self.skipped.push(Skipped { resource, attribute, reason });
    }

    fn declaration(&self, resource: usize) -> Option<Place> {
        self.catalog.places.resource(resource).or_else(|| {
            let declared = &self.catalog.resources[resource];
            let source = self.env.read_source(declared.file.as_ref()?).ok()??;
            Some(source.place(source.line_span(declared.line?)))
        })
    }

    /// Records a fault at an attribute, or else at its resource.
    pub(super) fn add(&mut self, resource: usize, attribute: Option<Name>, mut fault: Diagnostic) {
        let own = attribute.and_then(|name| self.catalog.places.attribute(resource, name));
        let declaration = self.declaration(resource);
        // A default or an override can be far from the resource.
        if let (Some(own), Some(declaration)) = (&own, &declaration)
            && (own.source.path() != declaration.source.path() || own.line() < declaration.line())
        {
            fault = fault.label(declaration.clone(), "the resource is declared here");
        }
        fault.place = own.or(declaration.clone());
        self.blamed.push(resource);
        if fault.code == DiagnosticCode::AgentRefuses {
            let line = |place: &Place| (place.source.path().cloned(), place.line());
            fault.original.declaration =
                declaration.filter(|it| fault.place.as_ref().map(line) != Some(line(it)));
            self.refused.push((resource, self.faults.len()));
        }
        self.faults.push(fault);
    }

    pub(super) fn refuse(&mut self, resource: usize, attribute: Option<Name>, reason: &str) {
        let fault = error!(
            AgentRefuses,
            "the agent refuses {}: {reason}", self.catalog.resources[resource]
        );
        self.add(resource, attribute, fault);
    }

    /// Refuses the value of one attribute, and suggests the nearest of `choices`.
    pub(super) fn refuse_value<'c>(
        &mut self,
        resource: usize,
        attribute: Name,
        value: &Value,
        reason: &str,
        choices: impl IntoIterator<Item = &'c str>,
    ) {
        let declared = &self.catalog.resources[resource];
        let is_secret = is_redacted(declared, attribute);
        let is_title = declared.parameter(&attribute).is_none();
        let quoted = match value {
            _ if is_secret || is_title => None,
            Value::String(text) => Some(bunraku_model::value::quote(text)),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(value.to_string()),
            _ => None,
        };
        let fault = match quoted.filter(|text| text.len() <= LONGEST_QUOTE) {
            Some(text) => error!(
                AgentRefuses,
                "the agent refuses {attribute} => {text} in {declared}: {reason}"
            )
            .suggest(value.as_str().unwrap_or_default(), choices),
            None => {
                error!(AgentRefuses, "the agent refuses the {attribute} of {declared}: {reason}")
            }
        };
        self.add(resource, Some(attribute), fault);
        self.word_last(resource, Some(attribute), Original::GAP);
    }

    /// Gives the latest refusal the words of Puppet, of which `detail` says what is wrong.
    pub(super) fn word_last(&mut self, resource: usize, attribute: Option<Name>, detail: &str) {
        let resource = &self.catalog.resources[resource];
        let words = match attribute {
            Some(name) => format!("Parameter {name} failed on {resource}: {detail}"),
            None => format!("Validation of {resource} failed: {detail}"),
        };
        if let Some(fault) = self.faults.last_mut() {
            fault.original.words = Some((Raised::Bare, words));
        }
    }

    /// Reports what a type's Ruby has found.
    pub(super) fn finding(&mut self, resource: usize, finding: &Finding) {
        let Some(refusal) = &finding.refusal else {
            return self.skip(resource, finding.attribute, Reason::Machine);
        };
        let declared = &self.catalog.resources[resource];
        match finding.attribute {
            // The reason is the module's own text, and may quote the value in any form.
            Some(name) if refusal.is_secret || is_redacted(declared, name) => {
                self.refuse(resource, Some(name), &format!("its type does not take that {name}"));
            }
            Some(name) => {
                let value = declared.parameter(&name).unwrap_or(&Value::Undef);
                self.refuse_value(resource, name, value, &refusal.reason, []);
            }
            None => self.refuse(resource, None, &refusal.reason),
        }
        self.word_last(resource, finding.attribute, &refusal.words);
        self.faults
            .last_mut()
            .into_iter()
            .for_each(|fault| fault.labels.extend(refusal.origin.clone()));
    }

    /// Reports that a type's code cannot run here, once for all its resources.
    pub(super) fn cannot_check(&mut self, resource: usize, error: &Diagnostic) {
        let mut error = error.clone();
        error.message = format!(
            "the type {} cannot be checked: {}",
            self.catalog.resources[resource].type_name, error.message
        );
        if self.failed_types.insert(self.catalog.resources[resource].type_name.to_string()) {
            self.add(resource, None, error);
        }
    }

    /// Masks the faults, since a source line or a module's own words can hold any attribute.
    pub(super) fn hide_secrets(&mut self) {
        if self.faults.is_empty() {
            return;
        }
        let mut mask = Mask::default();
        mask.add_sensitive_values(self.catalog);
        let mut marked = NameMap::default();
        for resource in self.blamed.iter().map(|index| &self.catalog.resources[*index]) {
            let of_type = || self.env.sensitive_attributes(&resource.type_name).unwrap_or_default();
            let marked = marked.entry(resource.type_name).or_insert_with(of_type);
            for (name, value) in &resource.parameters {
                if marked.contains(name) || is_redacted(resource, *name) {
                    mask.add_values(value);
                }
            }
        }
        mask.apply_to_diagnostics(&mut self.faults);
    }

    pub(super) fn duplicate(&mut self, resource: usize, twin: usize) {
        let [own, other] = [resource, twin].map(|index| &self.catalog.resources[index]);
        let mut fault = error!(
            AgentRefuses,
            "the agent refuses {own}: to it, that is the same resource as {other}"
        );
        if let Some(place) = self.declaration(twin) {
            fault = fault.label(place, "the other is declared here");
        }
        self.add(resource, None, fault);
    }

    pub(super) fn cycle(&mut self, cycle: &Cycle, graph: &Graph) {
        let catalog = self.catalog;
        let name = |resource: usize| graph.reference(catalog, resource);
        let steps = cycle.steps(graph, catalog);
        let names: Vec<_> =
            steps.iter().chain(steps.first()).map(|(resource, _)| name(*resource)).collect();
        let mut fault = error!(
            DependencyCycle,
            "resources wait for each other in a cycle: {}",
            names.join(" -> ")
        );
        for (_, edge) in &steps {
            let Edge { from, to, .. } = *edge;
            let (place, text) = match edge.cause {
                Cause::Written { holder, .. } => {
                    let place = edge.place(catalog).or_else(|| self.declaration(holder));
                    fault.place = fault.place.take().or_else(|| place.clone());
                    (place, format!("{} comes before {}", name(from), name(to)))
                }
                Cause::Containment => (None, format!("{} contains {}", name(from), name(to))),
                Cause::Automatic { holder, rule, role } => {
                    let other = if holder == from { to } else { from };
                    let role = role.map(|role| format!(", {role}")).unwrap_or_default();
                    let text = format!(
                        "{} has an auto{} on {}{role}",
                        name(holder),
                        rule.as_str(),
                        name(other)
                    );
                    (self.declaration(holder), text)
                }
            };
            fault = match place {
                Some(place) => fault.label(place, text),
                None => fault.hint(text),
            };
        }
        fault.place =
            fault.place.take().or_else(|| fault.labels.first().map(|label| label.place.clone()));
        self.faults.push(fault);
    }
}
