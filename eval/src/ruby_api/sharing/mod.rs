//! Calls into Ruby whose work any node may have done already.
//!
//! A call of a function or template is a *dialogue*: given its arguments, the Ruby code puts
//! [questions](Question) to the compile, and ends with a result. What it does next follows from a
//! key: the digest of the callee, the arguments, the public state of the heap, and the answers so
//! far. All nodes keep the [`Step`]s from there on under that key.
//!
//! A later call follows the steps and runs no Ruby. It does put each question to its own compile,
//! so variables are read, resources declared and messages logged as ever. Where the steps end too
//! soon, the Ruby code runs after all, and is handed the answers that have been obtained.
//!
//! A dialogue that learns or does anything in another way is *opaque*, and is not kept.

mod allowed;
mod dialogue;
mod fingerprint;
mod question;
mod recipe;
mod scratch;

use std::collections::VecDeque;
use std::sync::Arc;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::value::{Collection, Map, Tracking};
use bunraku_model::{DiagnosticCode, Value, name};
use bunraku_reads::{Digest, Recall, Tap};
use bunraku_ruby::Visit;

use self::dialogue::{Dialogue, Whose, is_change};
use self::fingerprint::Fingerprints;
pub(super) use self::question::{LegacyKind, Question};
use self::recipe::{Recipe, has_repeats};
use self::scratch::Write;
use super::bridge::Bridge;
use super::{Raising, Ruby, ScopeHandle, Session};
use crate::limits::MAX_SHARED_BYTES;

/// What a dialogue does next.
enum Step {
    Ask(Whose, Question, Box<[Recipe]>),
    End {
        /// `None` from a Hiera back end that has no value.
        result: Option<Recipe>,
        /// What the Ruby code itself has read of the outside.
        reads: Tap,
        writes: Box<[Write]>,
        /// Whether it holds only if no array or hash comes twice among the inputs.
        minds_identity: bool,
    },
    /// The dialogue has once made a compile start over.
    Avoid,
}

/// The steps that the compiles of an environment have kept.
///
/// Those of one dialogue lie together, each with its key, from the first that was new. So a call
/// looks in the table only at its start, and where an answer is another than last time.
pub(crate) struct Steps(Recall<Arc<[(Digest, Step)]>>);

impl Default for Steps {
    fn default() -> Steps {
        Steps(Recall::new(MAX_SHARED_BYTES))
    }
}

/// One compile's part in sharing. By default it takes none.
#[derive(Default)]
pub(crate) struct Sharing {
    /// Stands for the heap's public state, by the dialogues that have changed it. Once an opaque
    /// one has, there is none, and the compile shares no more.
    history: Option<Digest>,
    /// How often that state, or an array or hash of Puppet's, has changed.
    changes: u32,
    /// The dialogues under way, innermost last.
    dialogues: Vec<Dialogue>,
    fingerprints: Fingerprints,
    /// How many more elements may be looked at to make recipes.
    effort: usize,
    /// Whether Ruby code has given any scope methods of its own.
    has_extended_scopes: bool,
    is_spoiled: bool,
}

/// Keeps the work on recipes small beside that of a compile, whatever values its calls take.
const MOST_EFFORT: usize = 1 << 19;

impl Session {
    /// Lets the compile, which has run no Ruby yet, take part in sharing. It gives its facts if
    /// some are stale, since each read of those is then reported.
    pub(crate) fn share(&mut self, stale_facts: Option<&Collection<Map>>) {
        self.sharing.fingerprints.peculiar.extend(stale_facts.map(Collection::address));
        Visit::reset();
        (self.sharing.history, self.sharing.effort) = (Some(Digest::default()), MOST_EFFORT);
    }

    /// Whether the compile must start over without sharing. See [`Bridge::spoil`].
    pub(crate) fn is_spoiled(&self) -> bool {
        self.sharing.is_spoiled
    }
}

impl Sharing {
    /// The dialogue whose own Ruby code is running.
    #[inline]
    fn speaking(&mut self) -> Option<&mut Dialogue> {
        self.dialogues.last_mut().filter(|dialogue| !dialogue.is_waiting)
    }

    /// Notes that the running code learns or does something that is no question.
    #[inline]
    pub(super) fn mark_opaque(&mut self) {
        self.speaking().into_iter().for_each(|dialogue| dialogue.is_opaque = true);
    }

    /// Notes that Ruby code calls the bound method with this number.
    #[inline]
    pub(super) fn note_method(&mut self, id: u32) {
        if let Some(dialogue) = self.speaking().filter(|dialogue| !dialogue.is_opaque) {
            dialogue.is_opaque = !allowed::contains(id);
        }
    }

    /// Notes that an array or hash that Puppet has comes back from Ruby.
    #[inline]
    pub(super) fn note_twin(&mut self) {
        self.speaking().into_iter().for_each(|dialogue| dialogue.returns_inputs = true);
    }

    /// Notes that Ruby sees more in a collection than Puppet has of it, such as a default for
    /// missing keys. No recipe can make it then, and no key can stand for it.
    pub(super) fn note_peculiar(&mut self, value: &Value) {
        self.fingerprints.peculiar.extend(value.address().filter(|_| self.history.is_some()));
        self.mark_opaque();
    }

    /// Notes that an array or hash that Puppet has is given other contents.
    pub(super) fn note_new_contents(&mut self) {
        self.changes += 1;
        self.fingerprints.forget();
        self.dialogues.iter_mut().for_each(|dialogue| dialogue.is_opaque = true);
    }

    /// Whether `context` is that of the Hiera back end whose dialogue this is.
    pub(super) fn is_own_context(&mut self, context: &Value) -> bool {
        self.speaking().is_some_and(|dialogue| dialogue.arguments().last() == Some(context))
    }
}

impl Bridge<'_, '_> {
    #[inline]
    pub(super) fn sharing(&mut self) -> &mut Sharing {
        &mut self.session().sharing
    }

    /// The result of `work`, which calls what `callee` stands for with `arguments`. It is not done
    /// if some node has had the same dialogue.
    pub(super) fn shared(
        &mut self,
        callee: Option<Digest>,
        arguments: &mut [Value],
        work: impl FnOnce(&mut Self, &mut [Value]) -> Raising<Value>,
    ) -> Raising<Value> {
        if self.sharing().history.is_none() {
            return work(self, arguments);
        }
        let mut dialogue = self.open_dialogue(callee, arguments)?;
        if !dialogue.is_opaque
            && let Some(result) = self.follow(&mut dialogue)?
        {
            return result.ok_or_else(super::lookup::no_such_key_error);
        }
        let (result, mut dialogue, reads) =
            self.converse(dialogue, |this| work(this, arguments))?;
        let outcome = match &result {
            Ok(value) => Some(Some(value)),
            Err(error) => is_no_such_key(error).then_some(None),
        };
        if let Some(outcome) = outcome.filter(|_| dialogue.can_be_kept()) {
            let Session { sharing, binary_strings, .. } = self.context.session();
            dialogue.keep(outcome, reads, (&mut sharing.effort, binary_strings), self.code);
        }
        result
    }

    /// Does `work`, which follows from what `cause` stands for, and makes what later calls use.
    ///
    /// Also gives what it has read, unless that is not all that went into it.
    pub(super) fn lasting<T>(
        &mut self,
        cause: impl FnOnce() -> Digest,
        work: impl FnOnce(&mut Self) -> Raising<T>,
    ) -> Raising<(T, Option<Tap>)> {
        if self.sharing().history.is_none() {
            return Ok((work(self)?, None));
        }
        let dialogue = self.open_dialogue(Some(cause()), &[])?;
        let (start, changes) = (dialogue.key, self.sharing().changes);
        let (result, dialogue, reads) = self.converse(dialogue, |this| {
            this.heap.publish();
            work(this)
        })?;
        let sharing = self.sharing();
        let (history, has_changed) = (sharing.history, sharing.changes != changes);
        if let Some(outer) = sharing.speaking() {
            outer.is_opaque |= result.is_err();
            has_changed.then(|| outer.note_history(history));
        }
        let only_reads =
            dialogue.can_be_kept() && dialogue.key == start && dialogue.writes.is_empty();
        Ok((result?, only_reads.then_some(reads)))
    }

    /// Puts a question to the compile for Ruby code, which asks from `scope`.
    pub(super) fn ask(
        &mut self,
        scope: ScopeHandle,
        question: Question,
        values: &mut [Value],
    ) -> Raising<Value> {
        self.catch_up()?;
        let answer = match self.sharing().speaking().is_some() {
            true => self.ask_in_dialogue(scope, question, values)?,
            false => self.answer(scope, &question, values, None),
        };
        self.or_raise(answer)
    }

    fn ask_in_dialogue(
        &mut self,
        scope: ScopeHandle,
        question: Question,
        values: &mut [Value],
    ) -> Raising<Flow> {
        self.take_in_marks();
        let Session { sharing, binary_strings, .. } = self.context.session();
        let dialogue = sharing.dialogues.last_mut().expect("a dialogue is speaking");
        dialogue.note_question(scope, &question, values, (&mut sharing.effort, binary_strings));
        let (changes, context) = (sharing.changes, dialogue.context_for(&question));
        let answer = match dialogue.obtained.pop_front() {
            Some((asked, answer)) if asked == question => answer,
            Some(_) => return Err(self.spoil(None)),
            None => {
                dialogue.is_waiting = true;
                let tap = Tap::swap(None);
                let answer = self.answer(scope, &question, values, context.as_ref());
                Tap::swap(tap);
                self.take_in_marks();
                answer
            }
        };
        let digest = answer.as_ref().ok().and_then(|answer| self.fingerprint([answer]));
        let Sharing { dialogues, history, changes: now, .. } = self.sharing();
        let dialogue = dialogues.last_mut().expect("the dialogue has waited");
        dialogue.is_waiting = false;
        dialogue.note_answer(answer.as_ref().ok().zip(digest));
        if *now != changes {
            dialogue.note_history(*history);
        }
        Ok(answer)
    }

    fn open_dialogue(&mut self, callee: Option<Digest>, arguments: &[Value]) -> Raising<Dialogue> {
        self.take_in_marks();
        let compile = self.compile()?;
        let (own, top) = (compile.current_scope(), ScopeHandle::TOP);
        let view = compile.scope(own);
        let global = if view.is_global { own } else { view.enclosing.unwrap_or(top) };
        let is_catching = self.heap.is_catching(&Ruby::from(name!("undefined_variable")));
        let flags = [own == top, own == global, global == top, is_catching];
        let mut key = || {
            let (history, ledger) = (self.sharing().history?, Tap::ledger()?);
            let mut parts = [callee?, history, self.fingerprint(arguments)?].map(Digest::to_bytes);
            if self.sharing().has_extended_scopes {
                let (heap, scopes) = (self.heap, &self.session().scopes);
                let own_methods = [own, global, top].map(|scope| {
                    scopes.get(&scope).map_or(0, |scope| heap.definitions_of(scope)).to_le_bytes()
                });
                parts[1] = history.then(own_methods.as_flattened()).to_bytes();
            }
            let mut bytes = [0; 33];
            bytes[..24].copy_from_slice(parts.as_flattened());
            bytes[24..28].copy_from_slice(&ledger.to_le_bytes());
            bytes[28..32].copy_from_slice(&flags.map(u8::from));
            bytes[32] = Tracking::current() as u8;
            Some(Digest::of(&bytes))
        };
        Ok(Dialogue::new(key(), [own, global], arguments))
    }

    /// Follows the steps that are kept. If they end too soon, the dialogue has the answers so far.
    fn follow(&mut self, dialogue: &mut Dialogue) -> Raising<Option<Option<Value>>> {
        let (steps, changes) = (&self.code.shared().steps.0, self.sharing().changes);
        let (mut key, mut obtained) = (dialogue.key, VecDeque::new());
        // Those of the inputs that the Ruby code would have made, and will make again if it runs.
        let mut made = Vec::new();
        'follow: while let Some(run) = steps.get(key) {
            obtained.reserve(run.len() - 1);
            for (own_key, step) in &*run {
                let (whose, question, recipes) = match step {
                    _ if *own_key != key => break,
                    Step::Ask(whose, question, recipes) => (whose, question, recipes),
                    Step::End { minds_identity: true, .. } if has_repeats(&dialogue.inputs) => {
                        break 'follow;
                    }
                    Step::End { result, reads, writes, .. } => {
                        self.repeat_writes(writes)?;
                        reads.replay();
                        return Ok(Some(result.as_ref().map(|it| it.make(&dialogue.inputs))));
                    }
                    Step::Avoid => {
                        dialogue.is_avoided = true;
                        break 'follow;
                    }
                };
                let mut values = dialogue.make_values(recipes, &mut made);
                let (scope, context) = (dialogue.scope(*whose), dialogue.context_for(question));
                // An outer dialogue is either waiting or opaque, so this is none of its business.
                let answer = self.answer(scope, question, &mut values, context.as_ref());
                self.take_in_marks();
                if self.sharing().changes != changes {
                    return Err(self.spoil(Some(dialogue.key)));
                }
                let digest = answer.as_ref().ok().and_then(|answer| self.fingerprint([answer]));
                dialogue.inputs.extend(answer.iter().cloned());
                obtained.push_back((question.clone(), answer));
                let Some(digest) = digest else { break 'follow };
                key = dialogue::joined(key, digest);
            }
        }
        if recipe::have_in_common(&made, obtained.iter().filter_map(|it| it.1.as_ref().ok())) {
            return Err(self.spoil(Some(dialogue.key)));
        }
        dialogue.start_over(obtained);
        Ok(None)
    }

    /// Runs the Ruby code of a dialogue, as a visit of its own.
    fn converse<T>(
        &mut self,
        dialogue: Dialogue,
        work: impl FnOnce(&mut Self) -> Raising<T>,
    ) -> Raising<(Raising<T>, Dialogue, Tap)> {
        self.sharing().dialogues.push(dialogue);
        let (outer_visit, outer_tap) = (Visit::begin(), Tap::swap(Some(Tap::default())));
        let result = work(self);
        self.take_in_marks();
        let reads = Tap::swap(outer_tap).unwrap_or_default();
        outer_visit.resume();
        let dialogue = self.sharing().dialogues.pop().expect("it was pushed");
        if !dialogue.obtained.is_empty() {
            return Err(self.spoil(None));
        }
        Ok((result, dialogue, reads))
    }

    /// Lays what Ruby code has done to the heap at the door of the dialogue that is speaking.
    #[inline]
    fn take_in_marks(&mut self) {
        let marks = self.heap.take_marks();
        if marks == Default::default() {
            return;
        }
        let writes = if marks.has_writes { self.take_writes() } else { Some(Vec::new()) };
        let sharing = self.sharing();
        let cause = sharing.speaking().and_then(|dialogue| dialogue.note_marks(marks, writes));
        sharing.changes += u32::from(is_change(marks));
        sharing.has_extended_scopes |= marks.extends_object;
        if marks.definitions != 0 {
            sharing.history = sharing.history.map(|old| old.then(&marks.definitions.to_le_bytes()));
        }
        if marks.changes_state {
            sharing.history = sharing.history.zip(cause).map(|(old, by)| dialogue::joined(old, by));
        }
    }

    /// Ends the compile, which starts over without sharing.
    ///
    /// That takes a question which has changed the heap where it did not for the node that kept
    /// the step. The Ruby code before the question can then no longer run as it would have.
    #[cold]
    fn spoil(&mut self, dialogue: Option<Digest>) -> bunraku_ruby::Error {
        if let Some(key) = dialogue {
            self.code.shared().steps.0.insert(key, Arc::new([(key, Step::Avoid)]), 0);
        }
        self.sharing().is_spoiled = true;
        // No one sees this error.
        self.heap.unsupported("the work of another node")
    }

    fn fingerprint<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Option<Digest> {
        let Session { sharing, binary_strings, .. } = self.context.session();
        let digest = sharing.fingerprints.of(values, binary_strings);
        // The Ruby code would have been given these.
        for secret in sharing.fingerprints.take_secrets() {
            self.context.note_unwrapped(&secret);
        }
        digest
    }
}

fn is_no_such_key(error: &bunraku_ruby::Error) -> bool {
    let bunraku_ruby::Unwind::Embedder(own) = error.unwind() else { return false };
    let fault = own.downcast_ref::<Unwind>().and_then(Unwind::error);
    fault.is_some_and(|fault| fault.code == DiagnosticCode::NoSuchKey)
}
