//! A Ruby heap with Puppet's API that lasts through many compiles, as a test suite needs.
//!
//! A test can replace a method that a module's function calls, so the two must share a heap. Ruby
//! that runs in a [`Harness`] can [`start`] or [`compile`] in its own heap. From then on, and until
//! that [run](Harness::run) ends, Puppet's Ruby API answers for that compile.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::value::Tracking;
use bunraku_model::{Diagnostic, Dialect, Result, Semantics, Value};
use bunraku_primitives::{allowance, with_stack};
use bunraku_ruby::Vm;
use elsa::FrozenVec;

use crate::Environment;
use crate::compiler::phases;
use crate::evaluate::{Evaluator, Scratch};
use crate::limits::{self, Budget};
use crate::node::Node;
use crate::ruby_api::harness::{Lasting, Restart, restart};
pub use crate::ruby_api::harness::{describe, exception, from_ruby, function, origin, to_ruby};
use crate::ruby_api::{Codebase, Compile, Context, Session, Standalone};

/// A heap. It stays on its thread.
pub struct Harness(Lasting);

impl Harness {
    /// A heap with the Ruby of a dialect.
    pub fn new(dialect: Dialect) -> Harness {
        Harness(Lasting::new(dialect))
    }

    /// Runs Ruby that sees the files of `environment`, within the budget of one compile.
    pub fn run<T>(
        &self,
        environment: &Environment,
        work: impl FnOnce(&mut Vm<'_>) -> bunraku_ruby::Result<T>,
    ) -> Result<T> {
        let (nobody, inputs) = (Node::default(), FrozenVec::new());
        let mut stage =
            Stage { idle: Standalone::new(environment, &nobody), running: None, inputs: &inputs };
        *stage.session() = self.0.session();
        let Budget { memory, time } = environment.options().budget;
        // A test cannot start over, as a compile does when Ruby relies on an object's identity.
        let work = || with_stack(|| (&mut stage as &mut dyn Context).in_harness(work));
        let work = || Semantics::of(environment.dialect()).during(work);
        match Tracking::Strings.during(|| allowance::within(memory, time, work)) {
            Ok(result) => Ok(result?),
            Err(exceeded) => Err(limits::exceeded(exceeded.most, exceeded.what)),
        }
    }
}

/// Evaluates all the code for a node, and leaves the compile open for calls of functions.
pub fn start(
    vm: &mut Vm<'_>,
    environment: Arc<Environment>,
    node: Node,
) -> bunraku_ruby::Result<Result<()>> {
    let work = |evaluator: &mut Evaluator| phases::check(evaluator).map(|()| Catalog::default());
    Ok(begin(vm, environment, node, work)?.map(drop))
}

/// [`Environment::compile_resolved`] in the caller's heap.
pub fn compile(
    vm: &mut Vm<'_>,
    environment: Arc<Environment>,
    node: Node,
) -> bunraku_ruby::Result<Result<Catalog>> {
    begin(vm, environment, node, phases::compile_resolved)
}

type Work = fn(&mut Evaluator) -> Flow<Catalog>;

fn begin(
    vm: &mut Vm<'_>,
    environment: Arc<Environment>,
    node: Node,
    work: Work,
) -> bunraku_ruby::Result<Result<Catalog>> {
    let input = Input { scratch: Scratch::new(&environment), environment, node };
    let request = Rc::new(Request { input: Cell::new(Some(input)), work, answer: Cell::new(None) });
    restart(vm, request.clone())?;
    request.answer.take().ok_or_else(|| vm.unsupported("a compile in this place"))
}

struct Request {
    input: Cell<Option<Input>>,
    work: Work,
    answer: Cell<Option<Result<Catalog>>>,
}

/// What an evaluator borrows.
struct Input {
    scratch: Scratch,
    node: Node,
    environment: Arc<Environment>,
}

/// The context of one run: no compile at first, and then the latest.
struct Stage<'e> {
    idle: Standalone<'e>,
    running: Option<Evaluator<'e>>,
    inputs: &'e FrozenVec<Box<Input>>,
}

impl<'e> Stage<'e> {
    fn current(&self) -> &dyn Context<'e> {
        self.running.as_ref().map_or(&self.idle, |evaluator| evaluator)
    }

    fn current_mut(&mut self) -> &mut dyn Context<'e> {
        match &mut self.running {
            Some(evaluator) => evaluator,
            None => &mut self.idle,
        }
    }
}

impl Restart for Stage<'_> {
    fn restart(&mut self, request: &dyn Any) {
        let Some(Request { input, work, answer }) = request.downcast_ref() else { return };
        let Some(input) = input.take() else { return };
        let Input { scratch, node, environment } = self.inputs.push_get(Box::new(input));
        let mut evaluator = Evaluator::new(environment, node, scratch);
        *evaluator.session() = self.session().successor();
        answer.set(Some(work(self.running.insert(evaluator)).map_err(Diagnostic::from)));
    }
}

impl<'e> Context<'e> for Stage<'e> {
    fn code(&self) -> &'e dyn Codebase {
        self.current().code()
    }

    fn node(&self) -> &'e Node {
        self.current().node()
    }

    fn session(&mut self) -> &mut Session {
        self.current_mut().session()
    }

    fn compile(&mut self) -> Option<&mut dyn Compile<'e>> {
        self.current_mut().compile()
    }

    fn restartable(&mut self) -> Option<&mut dyn Restart> {
        Some(self)
    }

    fn setting(&self, name: &str) -> Option<Value> {
        self.current().setting(name)
    }

    fn log(&mut self, message: Diagnostic) {
        self.current_mut().log(message);
    }

    fn check_limits(&mut self) -> Flow<()> {
        self.current_mut().check_limits()
    }

    fn note_unwrapped(&mut self, secret: &Value) {
        self.current_mut().note_unwrapped(secret);
    }
}
