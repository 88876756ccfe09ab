//! The agent's side of modules' resource types: building a resource, and its automatic relationships.
//!
//! A compile needs only the names of a type's attributes, and has those from `resource_types`.
//! The files in `ruby/` lay the rest of Puppet's classes over that, in a heap of their own, and
//! `natives.rs` gives them the catalog.

mod natives;

use std::sync::{Arc, LazyLock};

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::diagnostic::{Label, Original};
use bunraku_model::{Name, Value};
use bunraku_ruby::Program;
use bunraku_ruby::classes::{ARGUMENT_ERROR, RUNTIME_ERROR};
pub(super) use natives::{AGENT_FUNCTIONS, CLASSES};

use super::bridge::Bridge;
use super::{Context, Raising, Ruby};
use crate::resource_types::core::{Platform, Setting};

static PRELUDE: LazyLock<Vec<Arc<Program>>> = LazyLock::new(|| {
    let files = [
        ("(agent/attribute)", include_str!("ruby/attribute.rb")),
        ("(agent/type)", include_str!("ruby/type.rb")),
        ("(agent/kinds)", include_str!("ruby/kinds.rb")),
        ("(agent/resource)", include_str!("ruby/resource.rb")),
        ("(agent/provider)", include_str!("ruby/provider.rb")),
        ("(agent/parents)", include_str!("ruby/parents.rb")),
        ("(agent/catalog)", include_str!("ruby/catalog.rb")),
        ("(agent/steps)", include_str!("ruby/steps.rb")),
        ("(agent/machine)", include_str!("ruby/machine.rb")),
        ("(agent/resource_api)", include_str!("ruby/resource_api.rb")),
    ];
    let parse =
        |(name, text): (&str, &str)| Program::ruby(name, text.as_bytes()).expect("it is ours");
    files.into_iter().map(parse).collect()
});

/// What a type's Ruby may ask of the catalog that is being checked. Each question is noted, since
/// an answer holds for another node only if that would answer them alike.
pub(crate) trait Agent<'e> {
    fn catalog(&self) -> &'e Catalog;

    fn platform(&self) -> &Platform;

    /// The resource that a reference means.
    fn find(&mut self, reference: &str) -> Option<usize>;

    /// How many of the catalog's resources the agent has so far.
    fn list(&mut self) -> usize;

    /// Notes that more than the type of another resource is asked for.
    fn note_look(&mut self, resource: usize);

    /// Notes that a fact is read, or with none that all are.
    fn note_fact(&mut self, name: Option<&str>);

    /// Notes a question that is not worth keeping track of.
    fn note_other(&mut self);

    fn is_deferred(&self, value: &Value) -> bool;

    /// What the agent holds for an attribute of a resource of a core type.
    fn setting(&self, resource: usize, attribute: &str) -> Option<Setting>;

    /// Why an attribute of a core type would refuse the value, if it would.
    fn objection(&self, type_name: &str, attribute: &str, value: &Value) -> Option<String>;
}

/// What Ruby is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Build(usize),
    Relate(usize),
    /// Which attributes of a core type the files of modules' providers have changed.
    Changes {
        type_name: &'static str,
    },
    /// What a provider of a core type can do.
    Features {
        type_name: &'static str,
        provider: Name,
    },
}

/// What came of a [`Step`].
#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub(crate) findings: Vec<Finding>,
    /// The resource's title, or the features or attributes that were asked for, parted by spaces.
    pub(crate) text: Option<String>,
    /// The values of the namevars.
    pub(crate) key: Vec<Setting>,
    pub(crate) aliases: Vec<Value>,
    /// The name of each automatic relationship's attribute, and its reference.
    pub(crate) automatic: Vec<(Name, String)>,
    /// Likewise for what the type's code added to the relationship attributes.
    pub(crate) written: Vec<(Name, String)>,
}

/// A check that did not pass.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) attribute: Option<Name>,
    /// `None` if only the machine can tell.
    pub(crate) refusal: Option<Refusal>,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) reason: String,
    /// The reason as far as it is known in Puppet's words.
    pub(crate) words: String,
    /// Whether the type calls the attribute sensitive.
    pub(crate) is_secret: bool,
    /// The line of the module that raised it.
    pub(crate) origin: Option<Label>,
}

/// The part of a session that only an agent has.
#[derive(Default)]
pub(super) struct State {
    is_ready: bool,
    /// Whether the heap still has the resources of an earlier catalog.
    is_stale: bool,
    /// Whether the check that is running has asked about the machine.
    has_guessed: bool,
    /// The objects that stand for the catalog's resources.
    stand_ins: Vec<Ruby>,
    stand_in_classes: bunraku_primitives::NameMap<bunraku_ruby::Class>,
}

impl super::Session {
    /// Keeps the types that are loaded, for the resources of another catalog.
    pub(crate) fn forget_catalog(&mut self) {
        self.agent.stand_ins.clear();
        self.agent.is_stale = self.agent.is_ready;
        self.refusal = None;
    }
}

impl dyn Context<'_> + '_ {
    /// Takes a step of the agent's. After an error the session is of no further use.
    pub(crate) fn take_step(&mut self, step: Step) -> Flow<Option<Answer>> {
        self.in_ruby(|bridge| {
            let result = bridge.step(step);
            let session = bridge.session();
            let is_machines =
                std::mem::take(&mut session.agent.has_guessed) || session.refusal.is_some();
            if result.is_err() && is_machines { Ok(None) } else { result.map(Some) }
        })
    }
}

impl Bridge<'_, '_> {
    /// Whether code may reach a file, or with none a program or the network. For an agent all but
    /// the modules' own files are the machine's.
    pub(super) fn may_reach(&mut self, path: Option<&std::path::Path>) -> bool {
        if self.context.agent().is_none() {
            return true;
        }
        let path =
            path.map(|path| crate::host::path::normalize(&path.to_string_lossy()).into_owned());
        let is_in = |path: &str, folder: &str| crate::host::path::below(path, folder).is_some();
        let is_own =
            path.is_some_and(|path| self.code.modules().any(|module| is_in(&path, module.path)));
        self.session().agent.has_guessed |= !is_own;
        is_own
    }

    pub(super) fn reach(&mut self, path: &std::path::Path) -> std::io::Result<()> {
        if self.may_reach(Some(path)) { Ok(()) } else { Err(std::io::ErrorKind::NotFound.into()) }
    }

    fn step(&mut self, step: Step) -> Raising<Answer> {
        if !std::mem::replace(&mut self.session().agent.is_ready, true) {
            self.offer_agents_variables()?;
            for program in PRELUDE.iter() {
                self.vm().run(program)?;
                // What it replaces of the compile's classes is meant so.
                self.heap.take_overrides();
            }
        }
        let agent = natives::AGENT.value();
        if std::mem::take(&mut self.session().agent.is_stale) {
            self.send(&agent, "forget_resources", &[])?;
        }
        let mut answer = Answer::default();
        let (method, index) = match step {
            Step::Build(index) => ("build", index),
            Step::Relate(index) => ("relate", index),
            Step::Changes { type_name } => {
                let names = self.send(&agent, "changed_attributes", &[Ruby::symbol(type_name)])?;
                answer.text = Some(self.text(&names)?);
                return Ok(answer);
            }
            Step::Features { type_name, provider } => {
                let features = self.send(
                    &agent,
                    "provider_features",
                    &[Ruby::symbol(type_name), Ruby::from(provider)],
                )?;
                answer.text = (!features.is_nil()).then(|| self.text(&features)).transpose()?;
                return Ok(answer);
            }
        };
        let result = self.send(&agent, method, &[Ruby::Int(index as i64)])?;
        let [findings, first, second, third] = self.parts(&result)?;
        answer.findings = self.each_of(&findings, Bridge::finding)?;
        if let Step::Relate(_) = step {
            answer.automatic = self.each_of(&first, Bridge::relationship)?;
            answer.written = self.each_of(&second, Bridge::relationship)?;
        } else {
            answer.text = (!first.is_nil()).then(|| self.text(&first)).transpose()?;
            answer.key = self.each_of(&second, |bridge, part| match part {
                Ruby::Symbol(symbol) => Ok(Setting::Symbol(symbol.name().as_str())),
                _ => bridge.adopt(part).map(Setting::Plain),
            })?;
            answer.aliases = self.each_of(&third, Bridge::adopt)?;
        }
        Ok(answer)
    }

    fn parts<const N: usize>(&mut self, list: &Ruby) -> Raising<[Ruby; N]> {
        let list = self.vm().to_ary(list)?;
        Ok(std::array::from_fn(|at| list.get(at).unwrap_or_default()))
    }

    fn each_of<T>(
        &mut self,
        list: &Ruby,
        read: impl Fn(&mut Self, &Ruby) -> Raising<T>,
    ) -> Raising<Vec<T>> {
        let Ruby::Array(items) = list else { return Ok(Vec::new()) };
        items.iter().map(|item| read(self, &item)).collect()
    }

    fn relationship(&mut self, pair: &Ruby) -> Raising<(Name, String)> {
        let [rule, reference] = self.parts(pair)?;
        Ok((self.name(&rule)?, self.text(&reference)?))
    }

    fn finding(&mut self, finding: &Ruby) -> Raising<Finding> {
        let [attribute, exception, is_secret] = self.parts(finding)?;
        let attribute = attribute.is_truthy().then(|| self.name(&attribute)).transpose()?;
        if exception.is_nil() {
            return Ok(Finding { attribute, refusal: None });
        }
        let code = self.code;
        let mut vm = self.vm();
        let mut reason = vm.exception_message(&exception);
        let mut note = |name| -> Raising<_> {
            let note = vm.instance_variable(&exception, name)?.filter(Ruby::is_truthy);
            note.map(|text| vm.to_text(&text)).transpose()
        };
        let (lead, words, is_passed_on) =
            (note("@bunraku_lead")?, note("@bunraku_words")?, note("@bunraku_failure")?.is_some());
        let locations = vm.exception_locations(&exception);
        let author = locations.get(usize::from(is_passed_on));
        let is_modules = author.is_some_and(|line| line.file.starts_with('/'));
        let words = words.as_deref().unwrap_or(if is_modules { &reason } else { Original::GAP });
        let words = lead.unwrap_or_default() + words;
        if !vm.is_a(&exception, &RUNTIME_ERROR) && !vm.is_a(&exception, &ARGUMENT_ERROR) {
            reason =
                format!("the type's Ruby fails on it: {reason} ({})", vm.class_name(&exception));
        }
        let origin = locations.iter().find_map(|location| {
            let source = code.ruby_source(&location.file)?;
            Some(Label {
                place: source.place(source.line_span(location.line)),
                message: "the type's rule".into(),
            })
        });
        Ok(Finding {
            attribute,
            refusal: Some(Refusal { reason, words, is_secret: is_secret.is_truthy(), origin }),
        })
    }
}
