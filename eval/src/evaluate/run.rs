//! The life of an evaluator, from its limits to its outcome.

use std::cell::Cell;

use bunraku_functions::Flow;
use bunraku_model::mask::Mask;
use bunraku_model::value::Tracking;
use bunraku_model::{Diagnostic, Result, Semantics};
use bunraku_primitives::{allowance, with_stack};

use super::{Evaluator, Scratch};
use crate::environment::Environment;
use crate::frames::CodeSpan;
use crate::limits;
use crate::limits::Budget;

use crate::node::Node;
use crate::reads::Reads;

/// The result of a compile or another evaluation, and what it reported on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// What was asked for, or the error that ended the work.
    pub result: Result<T>,
    /// The warnings and log messages, in order.
    pub messages: Vec<Diagnostic>,
    /// The texts that were decrypted, or put into or taken out of a `Sensitive`, for reports to mask.
    pub secrets: Vec<String>,
    /// All that the work read, which tells whether a change can reach it.
    pub reads: Reads,
    /// The legacy facts that the code asked for by name, unless the agents are said to send them.
    pub legacy_facts: Vec<String>,
}

/// The outcome of work that read nothing, and had nothing to report on its way.
impl<T> From<Result<T>> for Outcome<T> {
    fn from(result: Result<T>) -> Outcome<T> {
        let (messages, secrets, reads, legacy_facts) = Default::default();
        Outcome { result, messages, secrets, reads, legacy_facts }
    }
}

/// How Ruby code has met the setting `strict` in a survey. Modules fail by it, as with a function
/// that is deprecated.
#[derive(Clone, Copy, Default)]
pub(super) enum StrictInRuby {
    #[default]
    Unread,
    Read,
    /// It is told `warning`.
    Relaxed,
}

impl Evaluator<'_> {
    /// Does `work` with a new evaluator for the node. It starts over if Ruby code turns out to need
    /// the identity of objects.
    pub(crate) fn run_for<T>(
        env: &Environment,
        node: &Node,
        mut work: impl FnMut(&mut Evaluator) -> Flow<T>,
    ) -> Outcome<T> {
        let mut shares = !env.options.unshared;
        let mut run = |strict: &Cell<StrictInRuby>| {
            let attempt = || loop {
                match Self::attempt(env, node, shares, strict, &mut work) {
                    Some(done) => break done,
                    None => shares = false,
                }
            };
            Semantics::of(env.dialect()).during(|| env.ruby.tracked(attempt))
        };
        let strict = Cell::default();
        let first = run(&strict);
        let (Err(error), StrictInRuby::Read) = (&first.result, strict.get()) else { return first };
        // The node fails, and the survey still lists what lies behind that.
        let mut whole = run(&Cell::new(StrictInRuby::Relaxed));
        let next = std::mem::replace(&mut whole.result, Err(error.clone())).err();
        whole.messages.extend(next.filter(|next| next.message != error.message));
        whole.secrets.extend(first.secrets);
        whole
    }

    /// Gives nothing if sharing work with other nodes has spoiled it.
    fn attempt<T>(
        env: &Environment,
        node: &Node,
        shares: bool,
        strict: &Cell<StrictInRuby>,
        work: impl FnOnce(&mut Evaluator) -> Flow<T>,
    ) -> Option<(Outcome<T>, Tracking)> {
        let scratch = Scratch::new(env);
        let mut evaluator = Evaluator::new(env, node, &scratch);
        evaluator.strict_in_ruby.set(strict.get());
        if shares && Tracking::current() < Tracking::Strings {
            let is_stale = evaluator.holds_legacy_facts(&node.facts);
            evaluator.ruby.share(is_stale.then_some(&node.facts));
        }
        let Budget { memory, time } = env.options.budget;
        let (result, reads) = env.record(|| {
            let result = allowance::within(memory, time, || with_stack(|| work(&mut evaluator)));
            let result = result.unwrap_or_else(|exceeded| {
                // Unwinding has left the evaluator at the call that went too far.
                let mut error = limits::exceeded(exceeded.most, exceeded.what);
                error.place = evaluator.frames.current_site().map(CodeSpan::place);
                Err(error.into())
            });
            result.map_err(Diagnostic::from)
        });
        if evaluator.ruby.is_spoiled() {
            return None;
        }
        strict.set(evaluator.strict_in_ruby.get());
        let mut messages = evaluator.messages.take();
        if env.options.surveys {
            messages.extend(env.faults_passed_in(&reads));
        }
        let result = scratch.lookups.report_missing_keys(result, &mut messages);
        let mut secrets = scratch.lookups.decrypted_texts();
        secrets.extend(evaluator.functions.unwrapped_texts());
        let result = result.map_err(|error| without_secrets(error, &mut secrets));

        let needed = evaluator.ruby.tracking_needed().max(evaluator.functions.tracking_needed());
        let legacy_facts = std::mem::take(&mut evaluator.legacy_facts);
        Some((Outcome { result, messages, secrets, reads, legacy_facts }, needed))
    }
}

/// An error can quote a value that was decrypted or unwrapped, and errors end up in public logs.
#[cold]
fn without_secrets(mut error: Diagnostic, secrets: &mut Vec<String>) -> Diagnostic {
    secrets.extend(error.secret.take().map(|secret| secret.0));
    let mut mask = Mask::default();
    secrets.iter().for_each(|secret| mask.add(secret));
    mask.apply_to_diagnostic(&mut error);
    error
}
