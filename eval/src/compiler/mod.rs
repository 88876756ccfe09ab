//! The state of one compile, and its phases.

mod aliases;
mod api;
mod context;
mod loading;
mod phases;
mod ruby;
pub(crate) mod scope;
pub(crate) mod variables;

use std::sync::Arc;
use std::sync::mpsc::Sender;

pub use api::Outcome;
use bunraku_functions::{Flow, Memory};
use bunraku_model::program::{Definition, Index, Mention, Template, Unit};
use bunraku_model::value::Text;
use bunraku_model::{Diagnostic, Level, Place, Semantics, Source, Span, Value};
use bunraku_primitives::{allowance, with_stack};
use elsa::FrozenVec;
use rustc_hash::FxHashSet;

use self::scope::{Scope, ScopeId};
use crate::environment::{Environment, Loaded, Strict};
use crate::evaluate::{Closure, Output};
use crate::limits::{self, MAX_CALL_DEPTH, MAX_MESSAGE_BYTES, MAX_MESSAGES, MAX_STEPS};
use crate::node::Node;
use crate::resources::{Collectors, Relationship, Resources};
use crate::{lookup, ruby_api};

/// How many steps pass between two looks at the clock.
const STEPS_PER_CLOCK: u64 = 32;

/// A place in code that outlives the compile. Unlike a [`Place`], it copies without counting.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site<'e> {
    pub(crate) source: &'e Arc<Source>,
    pub(crate) span: Span,
}

impl Site<'_> {
    /// The place for a diagnostic: the first line of the code, which may run over many.
    #[cold]
    pub(crate) fn place(self) -> Place {
        let text = self.source.text().get(self.span.range()).unwrap_or_default();
        let length = text.lines().next().unwrap_or_default().len();
        self.source.place(Span { start: self.span.start, end: self.span.start + length as u32 })
    }
}

/// Code that was made during a compile and must last until its end.
pub(crate) struct Scratch {
    /// Stands for the source while no code runs.
    nowhere: Arc<Source>,
    pub(crate) templates: FrozenVec<Arc<Loaded<Template>>>,
    pub(crate) types: FrozenVec<Box<Value>>,
    units: FrozenVec<Box<Unit>>,
}

/// One compile. It runs on one thread, and borrows everything that it shares with others.
pub(crate) struct Compiler<'e> {
    pub(crate) env: &'e Environment,
    pub(crate) node: &'e Node,
    pub(crate) semantics: &'static Semantics,
    pub(crate) scratch: &'e Scratch,
    pub(crate) messages: Vec<Diagnostic>,
    warned: FxHashSet<String>,

    /// The file of the code that runs.
    pub(crate) source: &'e Arc<Source>,
    /// The innermost call or declaration.
    pub(crate) site: Site<'e>,
    /// The calls that are active, outermost first.
    pub(crate) calls: Vec<Site<'e>>,
    /// The file of the main manifest whose statements run, if they do.
    pub(crate) main_file: Option<&'e Source>,
    pub(crate) scopes: Vec<Scope<'e>>,
    pub(crate) scope: ScopeId,
    /// The slots of all active lambdas, functions and templates.
    pub(crate) locals: Vec<Option<Value>>,
    /// Where the slots of the innermost one start.
    pub(crate) base: usize,
    /// The lambdas of the active calls.
    pub(crate) closures: Vec<Closure<'e>>,
    /// The output of the innermost EPP template.
    pub(crate) output: Output,
    /// Buffers for interpolation, kept for their capacity.
    pub(crate) spare_text: Vec<Text>,
    depth: usize,
    steps: u64,
    message_bytes: usize,

    /// The definitions of the module manifests that this compile has loaded.
    pub(crate) loaded: loading::Loaded<'e>,
    /// The thread that reads ahead, if there is one.
    reader: Option<Sender<&'e [Mention]>>,
    /// The definitions of the main manifest.
    main: Option<&'e Index<Arc<Definition>>>,
    pub(crate) resources: Resources<'e>,
    pub(crate) collectors: Collectors<'e>,
    pub(crate) relationships: Vec<Relationship<'e>>,

    memory: Memory,
    pub(crate) hiera: lookup::Session,
    pub(crate) historic: crate::historic::State<'e>,
    pub(crate) ruby: ruby_api::Session,
}

impl<'e> Compiler<'e> {
    fn new(env: &'e Environment, node: &'e Node, scratch: &'e Scratch) -> Compiler<'e> {
        bunraku_model::value::restart_nesting_checks();
        Compiler {
            env,
            node,
            semantics: Semantics::of(env.dialect()),
            historic: Default::default(),
            scratch,
            messages: Vec::new(),
            warned: FxHashSet::default(),
            source: &scratch.nowhere,
            site: Site { source: &scratch.nowhere, span: Span::default() },
            calls: Vec::new(),
            main_file: None,
            scopes: vec![Scope::top()],
            scope: ScopeId::TOP,
            locals: Vec::new(),
            base: 0,
            closures: Vec::new(),
            output: Output::default(),
            spare_text: Vec::new(),
            depth: 0,
            steps: 0,
            message_bytes: 0,
            loaded: loading::Loaded::new(env),
            reader: None,
            main: None,
            resources: Resources::new(),
            collectors: Collectors::default(),
            relationships: Vec::new(),
            memory: Memory::default(),
            hiera: Default::default(),
            ruby: Default::default(),
        }
    }

    /// A place in the code that runs.
    #[inline]
    pub(crate) fn site_of(&self, span: Span) -> Site<'e> {
        Site { source: self.source, span }
    }

    /// The innermost call or declaration, if any code runs.
    pub(crate) fn current_site(&self) -> Option<Site<'e>> {
        (!Arc::ptr_eq(self.site.source, &self.scratch.nowhere)).then_some(self.site)
    }

    /// Whether messages of this level are kept.
    pub(crate) fn keeps(&self, level: Level) -> bool {
        level >= Level::Notice || !self.env.options().quiet
    }

    /// Records a message, at the innermost call unless it has a place.
    pub(crate) fn log(&mut self, mut message: Diagnostic) {
        if !self.keeps(message.level) {
            return;
        }
        self.message_bytes += message.message.len();
        if self.message_bytes > MAX_MESSAGE_BYTES {
            allowance::exceed(MAX_MESSAGE_BYTES as f64, "bytes of messages in one compile");
        }
        if message.place.is_none() {
            message.place = self.current_site().map(Site::place);
        }
        self.messages.push(message);
    }

    /// Records a warning, unless one with the same words has been.
    pub(crate) fn warn_once(&mut self, warning: Diagnostic) {
        if self.warned.insert(warning.message.clone()) {
            self.log(warning);
        }
    }

    /// Fails, warns or goes on, as the setting `strict` says.
    pub(crate) fn by_strictness(&mut self, mut doubt: Diagnostic) -> Flow<()> {
        match self.strictness() {
            Strict::Error => {
                doubt.level = Level::Error;
                return Err(doubt.into());
            }
            Strict::Warning => {
                doubt.level = Level::Warning;
                self.log(doubt);
            }
            Strict::Off => {}
        }
        Ok(())
    }

    /// Runs one call, class or template, within the limits of depth and steps.
    #[inline]
    pub(crate) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.steps += 1;
        if self.depth >= MAX_CALL_DEPTH
            || self.steps > MAX_STEPS
            || self.messages.len() > MAX_MESSAGES
        {
            return Err(self.exhausted().into());
        }
        if self.steps.is_multiple_of(STEPS_PER_CLOCK) {
            allowance::check();
        }
        self.depth += 1;
        let result = with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    #[cold]
    fn exhausted(&self) -> Diagnostic {
        if self.steps > MAX_STEPS {
            limits::exceeded(MAX_STEPS, "calls in one compile")
        } else if self.depth >= MAX_CALL_DEPTH {
            limits::exceeded(MAX_CALL_DEPTH, "nested calls, classes and templates")
                .hint("look for a function that calls itself, or a class that inherits itself")
        } else {
            limits::exceeded(MAX_MESSAGES, "messages in one compile")
        }
    }
}
