//! Asking the Ruby of modules' types about the resources of one catalog.

use std::sync::Arc;

use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, Value};

use super::Reason;
use super::answers::{Answers, Entry, Facts, Needs, Prints};
use super::build::is_deferred;
use super::report::Report;
use super::view::View;
use crate::node::Node;
use crate::resource_types::core::{CoreType, Objection, Platform, Setting, Surroundings};
use crate::ruby_api::{Agent, Answer, Codebase, Compile, Context, Session, Step};

/// An agent's Ruby. Its heap is made when a resource first has no answer from an earlier node.
pub(super) struct Process {
    session: Session,
    /// The facts that the session has read. Any of them may have shaped a type.
    facts: Option<Facts>,
}

impl Default for Process {
    fn default() -> Process {
        Process { session: Session::default(), facts: Some(Facts::default()) }
    }
}

impl Process {
    /// Whether `node` would have shaped the types in the same way.
    pub(super) fn suits(&self, node: &Node) -> bool {
        self.facts.as_ref().is_some_and(|facts| facts.are_those_of(node))
    }
}

/// The modules' types at work on one catalog.
pub(super) struct Modules<'e> {
    node: &'e Node,
    pub(super) process: Process,
    prints: Prints,
}

impl<'e> Modules<'e> {
    pub(super) fn new(node: &'e Node, view: &View, mut process: Process) -> Modules<'e> {
        process.session.forget_catalog();
        Modules { node, process, prints: Prints::new(view) }
    }

    /// Takes a step for a resource, and reports what that finds.
    pub(super) fn ask(
        &mut self,
        view: &View<'e>,
        resource: usize,
        step: Step,
        report: &mut Report,
    ) -> Option<Arc<Entry>> {
        let answers = Answers::of(view.env);
        let question = self.prints.question(view, step);
        let entry = match answers.find(question, view, self.node, &mut self.prints) {
            Some(entry) => entry,
            None => {
                let (answer, needs) = self.run(view, step);
                let is_shareable = needs.is_some();
                let entry = Arc::new(Entry { answer, needs: needs.unwrap_or_default() });
                if is_shareable {
                    answers.keep(question, &entry, view, &mut self.prints);
                }
                entry
            }
        };
        match &entry.answer {
            Ok(Some(answer)) => {
                answer.findings.iter().for_each(|finding| report.finding(resource, finding))
            }
            Ok(None) => report.skip(resource, None, Reason::Machine),
            Err(error) => report.cannot_check(resource, error),
        }
        entry.answer().is_some().then_some(entry)
    }

    fn run(
        &mut self,
        view: &View<'e>,
        step: Step,
    ) -> (Result<Option<Answer>, Diagnostic>, Option<Needs>) {
        let mut probe = Probe { view, step, modules: self, needs: Some(Needs::default()) };
        let answer = (&mut probe as &mut dyn Context).take_step(step).map_err(Diagnostic::from);
        let needs = probe
            .needs
            .zip(self.process.facts.clone())
            .map(|(needs, facts)| Needs { facts, ..needs });
        if !matches!(answer, Ok(Some(_))) {
            // A file may have run only in part.
            self.process = Process::default();
        }
        (answer, needs)
    }
}

/// The world as Ruby sees it during one step.
struct Probe<'a, 'e> {
    view: &'a View<'e>,
    step: Step,
    modules: &'a mut Modules<'e>,
    /// `None` once the answer cannot be shared.
    needs: Option<Needs>,
}

impl<'e> Context<'e> for Probe<'_, 'e> {
    fn code(&self) -> &'e dyn Codebase {
        self.view.env
    }

    fn node(&self) -> &'e Node {
        self.modules.node
    }

    fn session(&mut self) -> &mut Session {
        &mut self.modules.process.session
    }

    fn compile(&mut self) -> Option<&mut dyn Compile<'e>> {
        None
    }

    fn agent(&mut self) -> Option<&mut dyn Agent<'e>> {
        Some(self)
    }

    fn log(&mut self, _: Diagnostic) {}

    // The faults are masked by all the sensitive values of the catalog.
    fn note_unwrapped(&mut self, _: &Value) {}
}

impl<'e> Agent<'e> for Probe<'_, 'e> {
    fn catalog(&self) -> &'e Catalog {
        self.view.catalog
    }

    fn platform(&self) -> &Platform {
        self.view.platform()
    }

    fn find(&mut self, reference: &str) -> Option<usize> {
        let found = self.view.index.resolve(reference);
        if let Some(needs) = &mut self.needs {
            let print = found.map(|index| self.modules.prints.of(self.view, index));
            needs.lookups.push((reference.to_owned(), print));
        }
        found
    }

    fn list(&mut self) -> usize {
        if let Step::Build(index) = self.step {
            self.needs = None;
            return index;
        }
        self.needs.iter_mut().for_each(|needs| needs.has_listed = true);
        self.view.catalog.resources.len()
    }

    fn note_look(&mut self, resource: usize) {
        let print = self.modules.prints.of(self.view, resource);
        // One that was looked up is known by its reference, wherever another catalog has it.
        if let Some(needs) =
            self.needs.as_mut().filter(|needs| needs.has_listed || !needs.has_found(print))
            && needs.seen.last() != Some(&(resource, print))
        {
            needs.seen.push((resource, print));
        }
    }

    fn note_fact(&mut self, name: Option<&str>) {
        match (&mut self.modules.process.facts, name) {
            (Some(facts), Some(name)) => facts.note(name, self.modules.node),
            (facts, _) => *facts = None,
        }
    }

    fn note_other(&mut self) {
        self.needs = None;
    }

    fn is_deferred(&self, value: &Value) -> bool {
        is_deferred(value)
    }

    fn setting(&self, resource: usize, attribute: &str) -> Option<Setting> {
        let given = || {
            self.view.catalog.resources[resource].parameter(attribute).cloned().map(Setting::Plain)
        };
        self.view.instance(resource).map_or_else(given, |instance| instance.setting(attribute))
    }

    fn objection(&self, type_name: &str, attribute: &str, value: &Value) -> Option<String> {
        let of = CoreType::named(type_name)?;
        let (Step::Build(index) | Step::Relate(index)) = self.step else { return None };
        match of.attribute(attribute)?.check(value, &self.view.instance_of(of, index)) {
            Err((_, Objection::Refused(reason))) => Some(reason.into_owned()),
            _ => None,
        }
    }
}
