//! Evaluation of lowered code.
//!
//! An expression declares a class, which evaluates expressions, which call functions that do both.
//! All that takes part in this recursion is here, and nothing else: the state of a compile and
//! its rules belong to the folders below.

mod appending;
mod calls;
mod closures;
mod conditionals;
mod declarations;
mod deferred;
mod expressions;
mod heredocs;
mod historic;
mod inspecting;
mod legacy_facts;
mod loading;
mod operators;
mod run;
mod services;
mod templates;
mod top_level;
mod types;
mod wording;

use std::sync::Arc;

use bunraku_functions::{Flow, FunctionState};
use bunraku_model::merge::Program;
use bunraku_model::program::{Template, Unit};
use bunraku_model::value::Text;
use bunraku_model::{Diagnostic, Semantics, Source, Value};
use bunraku_primitives::with_stack;
use elsa::FrozenVec;

use self::closures::Closure;
use self::templates::Output;
use crate::definitions::Definitions;
use crate::environment::{Environment, Loaded};
use crate::frames::Frames;
use crate::lookup::Lookups;
use crate::messages::Messages;
use crate::node::Node;
use crate::resources::{Collectors, Relationships, Resources};
use crate::ruby_api;
use crate::scopes::Scopes;

pub use historic::{Application, Component, SiteCatalog};
pub(crate) use historic::{beyond_our_numbers, make_plain};
pub use run::Outcome;

/// What is made during a compile, and borrowed until its end.
pub(crate) struct Scratch {
    /// Stands for the source while no code runs.
    nowhere: Arc<Source>,
    templates: FrozenVec<Arc<Loaded<Template>>>,
    types: FrozenVec<Box<Value>>,
    units: FrozenVec<Arc<Unit>>,
    lookups: Lookups,
    /// The main manifest of a node that has its own.
    main: FrozenVec<Box<Program>>,
}

impl Scratch {
    pub(crate) fn new(env: &Environment) -> Scratch {
        let (templates, types, units, main) = Default::default();
        Scratch {
            nowhere: Source::inline(""),
            templates,
            types,
            units,
            lookups: Lookups::new(env),
            main,
        }
    }
}

/// Runs code for one node. It stays on one thread, and borrows all that it shares with others.
pub(crate) struct Evaluator<'e> {
    env: &'e Environment,
    node: &'e Node,
    semantics: &'static Semantics,
    scratch: &'e Scratch,

    frames: Frames<'e>,
    messages: Messages,
    scopes: Scopes<'e>,
    definitions: Definitions<'e>,
    resources: Resources<'e>,
    collectors: Collectors<'e>,
    relationships: Relationships<'e>,
    lookups: &'e Lookups,
    functions: FunctionState,
    ruby: ruby_api::Session,
    historic: historic::State<'e>,
    /// The legacy facts that code has read.
    legacy_facts: Vec<String>,
    strict_in_ruby: std::cell::Cell<run::StrictInRuby>,

    /// The lambdas of the active calls.
    closures: Vec<Closure<'e>>,
    /// The output of the innermost EPP template.
    output: Output,
    /// Buffers for interpolation, kept for their capacity.
    spare_text: Vec<Text>,
    /// Set if the compile is inspected.
    kept: Option<Box<inspecting::Kept>>,
}

impl<'e> Evaluator<'e> {
    pub(crate) fn new(env: &'e Environment, node: &'e Node, scratch: &'e Scratch) -> Self {
        bunraku_model::value::restart_nesting_checks();
        Evaluator {
            env,
            node,
            semantics: Semantics::of(env.dialect()),
            scratch,
            frames: Frames::new(&scratch.nowhere),
            messages: Messages::new(env.options()),
            scopes: Scopes::new(env, node, node.puppetdb.is_some() || env.settings.storeconfigs),
            definitions: Definitions::new(env, node.puppetdb.is_some()),
            resources: Resources::new(Semantics::of(env.dialect()).identity),
            collectors: Collectors::default(),
            relationships: Relationships::default(),
            lookups: &scratch.lookups,
            functions: FunctionState::default(),
            ruby: Default::default(),
            historic: Default::default(),
            legacy_facts: Vec::new(),
            strict_in_ruby: Default::default(),
            closures: Vec::new(),
            output: Output::default(),
            spare_text: Vec::new(),
            kept: None,
        }
    }

    /// Records a message, at the innermost call unless it has a place.
    fn log(&mut self, message: Diagnostic) {
        self.messages.add(message, self.frames.current_site());
    }

    /// Records a warning, unless one with the same words has been.
    fn warn_once(&mut self, warning: Diagnostic) {
        self.messages.add_once(warning, self.frames.current_site());
    }

    /// Fails, warns or goes on, as the setting `strict` says.
    fn by_strictness(&mut self, doubt: Diagnostic) -> Flow<()> {
        self.messages.doubt(doubt, self.strictness(), self.frames.current_site())
    }

    /// Runs one call, class or template, within the limits of depth and steps.
    #[inline]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.frames.descend()?;
        let result = with_stack(|| work(self));
        self.frames.ascend();
        result
    }
}
