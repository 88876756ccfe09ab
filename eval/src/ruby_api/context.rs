//! The work for which Ruby code runs, with or without a compile.

use bunraku_functions::Flow;
use bunraku_model::{Diagnostic, Value};

use super::{Codebase, Compile, Session};
use crate::node::Node;

/// What all Ruby code needs. `'e` is the life of the environment.
pub(crate) trait Context<'e> {
    fn code(&self) -> &'e dyn Codebase;

    /// The node whose facts `Facter` gives.
    fn node(&self) -> &'e Node;

    /// The Ruby heap and what goes with it, which starts as its default.
    fn session(&mut self) -> &mut Session;

    /// The compile, if there is one. Without it, Ruby that needs one is `unsupported`.
    fn compile(&mut self) -> Option<&mut dyn Compile<'e>>;

    /// The agent, if the work is to check a catalog. The outside is then the node's machine.
    fn agent(&mut self) -> Option<&mut dyn super::Agent<'e>> {
        None
    }

    /// The way to start a compile, if the work is a test.
    fn restartable(&mut self) -> Option<&mut dyn super::harness::Restart> {
        None
    }

    /// A setting of the server.
    fn setting(&self, name: &str) -> Option<Value> {
        self.code().setting(name)
    }

    /// Whether messages of this level are kept, and so worth making.
    fn keeps(&self, _: bunraku_model::Level) -> bool {
        true
    }

    /// Records a warning or log message.
    fn log(&mut self, message: Diagnostic);

    /// Fails if the work has gone past one of its limits.
    fn check_limits(&mut self) -> Flow<()> {
        Ok(())
    }

    /// Notes that Ruby has been given the content of a `Sensitive` value.
    fn note_unwrapped(&mut self, secret: &Value);
}

/// A Ruby heap of its own, with no compile behind it.
pub(crate) struct Standalone<'e> {
    code: &'e dyn Codebase,
    node: &'e Node,
    /// What the code has logged.
    pub(crate) messages: Vec<Diagnostic>,
    /// The content of each `Sensitive` value that the code was given, for reports to mask.
    pub(crate) secrets: bunraku_functions::FunctionState,
    session: Session,
}

impl<'e> Standalone<'e> {
    pub(crate) fn new(code: &'e dyn Codebase, node: &'e Node) -> Standalone<'e> {
        let (messages, secrets, session) = Default::default();
        Standalone { code, node, messages, secrets, session }
    }
}

impl<'e> Context<'e> for Standalone<'e> {
    fn code(&self) -> &'e dyn Codebase {
        self.code
    }

    fn node(&self) -> &'e Node {
        self.node
    }

    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn compile(&mut self) -> Option<&mut dyn Compile<'e>> {
        None
    }

    fn log(&mut self, message: Diagnostic) {
        self.messages.push(message);
    }

    fn note_unwrapped(&mut self, secret: &Value) {
        self.secrets.note_unwrapped(secret);
    }
}
