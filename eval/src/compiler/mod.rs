//! What can be asked of an environment about a node, and the order of a compile.

pub(crate) mod phases;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;

use bunraku_model::Value;
use bunraku_model::catalog::Catalog;
use bunraku_model::value::Map;

use self::phases::compile;
use crate::environment::Environment;
use crate::evaluate::{Evaluator, Outcome, SiteCatalog};
use crate::inspection::Inspection;
use crate::lookup::{Answer, Query};
use crate::node::Node;
use crate::threads::spawn_helper;

/// Enough for Ruby's parser, which would otherwise get a new stack for each file.
const READER_STACK_BYTES: usize = 32 << 20;

impl Environment {
    /// Compiles the catalog of a node.
    pub fn compile(&self, node: &Node) -> Outcome<Catalog> {
        Evaluator::run_for(self, node, compile)
    }

    /// Like [`Environment::compile`], with each `Deferred` value replaced by its result here.
    pub fn compile_resolved(&self, node: &Node) -> Outcome<Catalog> {
        Evaluator::run_for(self, node, phases::compile_resolved)
    }

    /// Like [`Environment::compile`], with a second thread that reads the files which the code is
    /// about to need. That pays for a first compile on a machine with a core to spare.
    pub fn compile_reading_ahead(&self, node: &Node) -> Outcome<Catalog> {
        self.ruby.expect_tracking();
        Evaluator::run_for(self, node, |evaluator| {
            let (sender, receiver) = mpsc::channel();
            thread::scope(|threads| {
                // Without the thread, the compile reads each file itself.
                spawn_helper(threads, READER_STACK_BYTES, move || self.read_ahead(&receiver));
                evaluator.set_reader(Some(sender));
                // The sender must go even after a panic, or the scope would wait for ever.
                let catalog = catch_unwind(AssertUnwindSafe(|| compile(evaluator)));
                evaluator.set_reader(None);
                catalog.unwrap_or_else(|panic| resume_unwind(panic))
            })
        })
    }

    /// Like [`Environment::compile`], but also tells what the code came to, as far as it ran.
    pub fn inspect(&self, node: &Node) -> (Outcome<Catalog>, Inspection) {
        let mut inspection = Inspection::default();
        let outcome = Evaluator::run_for(self, node, |evaluator| {
            evaluator.inspecting(&mut inspection, compile)
        });
        (outcome, inspection)
    }

    /// The value of `code` in the node's top scope.
    ///
    /// What the main manifest defines is known, but its statements are not run.
    pub fn evaluate(&self, node: &Node, code: &str) -> Outcome<Value> {
        Evaluator::run_for(self, node, |evaluator| {
            evaluator.start()?;
            evaluator.evaluate_code(code)
        })
    }

    /// Renders a template, given as `module/file` or by its absolute path, in the node's top scope.
    ///
    /// A name that ends in `.erb` is ERB, and sees `values` as variables. Any other is EPP, and
    /// gets them as its arguments.
    pub fn render(&self, node: &Node, template: &str, values: Map) -> Outcome<Value> {
        Evaluator::run_for(self, node, |evaluator| {
            evaluator.start()?;
            evaluator.render_template(template, &values)
        })
    }

    /// Looks up a key in the node's top scope.
    pub fn lookup(&self, node: &Node, query: &Query) -> Outcome<Answer> {
        Evaluator::run_for(self, node, |evaluator| {
            if query.compile {
                compile(evaluator)?;
            } else {
                evaluator.start()?;
            }
            evaluator.answer(query)
        })
    }

    /// Compiles the environment catalog, which only dialect 4.5 has.
    ///
    /// This runs the top level, the site and each application, with no facts. It runs no node
    /// definition, and no class or component.
    pub fn compile_site(&self) -> Outcome<SiteCatalog> {
        Evaluator::run_for(self, &Node::new(self.name()), |evaluator| evaluator.site_catalog())
    }
}
