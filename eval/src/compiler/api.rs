//! What can be asked of an environment about a node.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;

use bunraku_functions::{Flow, Template};
use bunraku_model::catalog::Catalog;
use bunraku_model::lower::lower;
use bunraku_model::mask::Mask;
use bunraku_model::validate::SourceKind;
use bunraku_model::value::{Map, Tracking};
use bunraku_model::{Diagnostic, Name, Result, Source, Value};
use bunraku_primitives::{allowance, with_stack};

use super::scope::ScopeId;
use super::{Compiler, Scratch, Site};
use crate::environment::{Environment, Loaded};
use crate::limits::{self, Budget};
use crate::node::Node;
use crate::reads::Reads;
use crate::threads::spawn_helper;

/// Enough for Ruby's parser, which would otherwise get a new stack for each file.
const READER_STACK_BYTES: usize = 32 << 20;

/// The result of a compile or another evaluation, and what it reported on the way.
#[derive(Debug)]
pub struct Outcome<T> {
    /// What was asked for, or the error that ended the work.
    pub result: Result<T>,
    /// The warnings and log messages, in order.
    pub messages: Vec<Diagnostic>,
    /// The texts that were decrypted, or put into or taken out of a `Sensitive`, for reports to mask.
    pub secrets: Vec<String>,
    /// All that the work read, which tells whether a change can reach it.
    pub reads: Reads,
}

impl Environment {
    /// Compiles the catalog of a node.
    pub fn compile(&self, node: &Node) -> Outcome<Catalog> {
        self.run(node, |compiler| compiler.compile())
    }

    /// Like [`Environment::compile`], with a second thread that reads the files which the code is
    /// about to need. That pays for a first compile on a machine with a core to spare.
    pub fn compile_reading_ahead(&self, node: &Node) -> Outcome<Catalog> {
        self.run(node, |compiler| {
            let (sender, receiver) = mpsc::channel();
            thread::scope(|threads| {
                // Without the thread, the compile reads each file itself.
                spawn_helper(threads, READER_STACK_BYTES, move || self.read_ahead(&receiver));
                compiler.reader = Some(sender);
                // The sender must go even after a panic, or the scope would wait for ever.
                let catalog = catch_unwind(AssertUnwindSafe(|| compiler.compile()));
                compiler.reader = None;
                catalog.unwrap_or_else(|panic| resume_unwind(panic))
            })
        })
    }

    /// The value of `code` in the node's top scope.
    ///
    /// What the main manifest defines is known, but its statements are not run.
    pub fn evaluate(&self, node: &Node, code: &str) -> Outcome<Value> {
        self.run(node, |compiler| {
            compiler.start()?;
            let source = Source::inline(code);
            let Loaded { content: tree, warnings } = self.parse(&source, SourceKind::Manifest)?;
            compiler.messages.extend(warnings);
            let scratch = compiler.scratch;
            let unit = scratch.units.push_get(Box::new(lower(
                &source,
                &tree,
                Some(Name::new("")),
                self.dialect(),
            )));
            compiler.take_in(unit)?;
            compiler.source = &unit.source;
            unit.statements.iter().try_fold(Value::Undef, |_, statement| compiler.eval(statement))
        })
    }

    /// Renders a template, given as `module/file` or by its absolute path, in the node's top scope.
    ///
    /// A name that ends in `.erb` is ERB, and sees `values` as variables. Any other is EPP, and
    /// gets them as its arguments.
    pub fn render(&self, node: &Node, template: &str, values: Map) -> Outcome<Value> {
        self.run(node, |compiler| {
            compiler.start()?;
            let values: Map =
                values.iter().map(|(name, it)| (name.clone(), it.clone().apart())).collect();
            if !template.to_ascii_lowercase().ends_with(".erb") {
                return compiler.render_epp(Template::File(template), Some(&values));
            }
            for (name, value) in values {
                compiler.scopes[ScopeId::TOP].set(Name::new(&name.to_string()), value);
            }
            compiler.ruby_api().render_erb(Template::File(template))
        })
    }

    /// Does `work` with a new compiler for the node. It starts over if Ruby code turns out to need
    /// the identity of objects.
    pub(crate) fn run<T>(
        &self,
        node: &Node,
        mut work: impl FnMut(&mut Compiler) -> Flow<T>,
    ) -> Outcome<T> {
        self.ruby.tracked(|| self.attempt(node, &mut work))
    }

    fn attempt<T>(
        &self,
        node: &Node,
        work: impl FnOnce(&mut Compiler) -> Flow<T>,
    ) -> (Outcome<T>, Tracking) {
        let scratch = Scratch {
            nowhere: Source::inline(""),
            templates: Default::default(),
            types: Default::default(),
            units: Default::default(),
        };
        let mut compiler = Compiler::new(self, node, &scratch);
        let Budget { memory, time } = self.options.budget;
        let (result, reads) = self.record(|| {
            let result = allowance::within(memory, time, || with_stack(|| work(&mut compiler)));
            let result = result.unwrap_or_else(|exceeded| {
                // Unwinding has left the compiler at the call that went too far.
                let mut error = limits::exceeded(exceeded.most, exceeded.what);
                error.place = compiler.current_site().map(Site::place);
                Err(error.into())
            });
            compiler.report_missing_keys(result.map_err(Diagnostic::from))
        });
        let mut secrets = compiler.decrypted_texts();
        secrets.extend(compiler.memory.unwrapped_texts());
        let result = result.map_err(|error| without_secrets(error, &mut secrets));
        let messages = std::mem::take(&mut compiler.messages);
        let needed = compiler.ruby.tracking_needed().max(compiler.memory.tracking_needed());
        (Outcome { result, messages, secrets, reads }, needed)
    }
}

/// An error can quote a value that was decrypted or unwrapped, and errors end up in public logs.
#[cold]
fn without_secrets(mut error: Diagnostic, secrets: &mut Vec<String>) -> Diagnostic {
    secrets.extend(error.secret.take());
    let mut mask = Mask::default();
    secrets.iter().for_each(|secret| mask.add(secret));
    mask.apply_to_diagnostic(&mut error);
    error
}
