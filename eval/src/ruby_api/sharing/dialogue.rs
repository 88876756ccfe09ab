//! One call into Ruby, and the steps that it has taken so far.

use std::collections::VecDeque;

use bunraku_functions::Flow;
use bunraku_model::Value;
use bunraku_reads::{Digest, Tap};
use bunraku_ruby::Marks;
use smallvec::SmallVec;

use super::recipe::{Cook, Means, Recipe};
use super::scratch::Write;
use super::{Question, Step};
use crate::ruby_api::{Codebase, ScopeHandle};

/// A scope, in terms that hold for any node.
#[derive(Clone, Copy)]
pub(super) enum Whose {
    Caller,
    /// That of the node which the caller belongs to.
    Global,
    Top,
}

pub(super) struct Dialogue {
    /// Stands for all that the Ruby code has been told.
    pub key: Digest,
    /// The arguments, then each answer and each new value that was sent with a question.
    pub inputs: SmallVec<[Value; 4]>,
    arguments: usize,
    /// The scope of the caller, and its global scope.
    scopes: [ScopeHandle; 2],
    /// The new steps so far, each with its key, and the memory that they hold.
    steps: (Vec<(Digest, Step)>, usize),
    /// The answers that were obtained before the Ruby code ran.
    pub obtained: VecDeque<(Question, Flow)>,
    /// Whether the compile is answering it.
    pub is_waiting: bool,
    /// Whether the key does not stand for all that the Ruby code knows.
    pub is_opaque: bool,
    /// Whether it is not to be kept, although its key holds.
    pub is_avoided: bool,
    /// Whether what the Ruby code gives may have parts of its inputs.
    pub returns_inputs: bool,
    minds_identity: bool,
    /// The variables that it has set on the objects of functions.
    pub writes: Vec<Write>,
}

pub(super) fn joined(first: Digest, second: Digest) -> Digest {
    Digest::of([first, second].map(Digest::to_bytes).as_flattened())
}

/// Whether code has left anything in the heap that later code could read unnoticed.
pub(super) fn is_change(marks: Marks) -> bool {
    marks.changes_state || marks.definitions != 0 || marks.extends_object
}

impl Dialogue {
    /// Without a key, it is opaque from the start.
    pub fn new(key: Option<Digest>, scopes: [ScopeHandle; 2], arguments: &[Value]) -> Dialogue {
        let arguments = if key.is_some() { arguments } else { &[] };
        Dialogue {
            key: key.unwrap_or_default(),
            inputs: arguments.iter().cloned().collect(),
            arguments: arguments.len(),
            scopes,
            steps: (Vec::new(), 0),
            obtained: VecDeque::new(),
            is_waiting: false,
            is_opaque: key.is_none(),
            is_avoided: false,
            returns_inputs: false,
            minds_identity: false,
            writes: Vec::new(),
        }
    }

    pub fn arguments(&self) -> &[Value] {
        &self.inputs[..self.arguments]
    }

    /// The lookup context that a question is about, if it is about one.
    pub fn context_for(&self, question: &Question) -> Option<Value> {
        self.arguments().last().filter(|_| question.is_about_context()).cloned()
    }

    pub fn scope(&self, whose: Whose) -> ScopeHandle {
        self.scopes.get(whose as usize).copied().unwrap_or(ScopeHandle::TOP)
    }

    pub fn can_be_kept(&self) -> bool {
        !self.is_opaque && !self.is_avoided
    }

    /// The values that a kept question is sent with. The new ones are added to `made` too.
    pub fn make_values(&mut self, recipes: &[Recipe], made: &mut Vec<Value>) -> Vec<Value> {
        let values = Vec::from_iter(recipes.iter().map(|recipe| recipe.make(&self.inputs)));
        for (_, value) in recipes.iter().zip(&values).filter(|(recipe, _)| recipe.is_new()) {
            self.inputs.push(value.clone());
            made.push(value.clone());
        }
        values
    }

    /// Readies the dialogue for its Ruby code, which will ask the same questions first.
    pub fn start_over(&mut self, obtained: VecDeque<(Question, Flow)>) {
        self.inputs.truncate(self.arguments);
        self.obtained = obtained;
    }

    pub fn note_question(
        &mut self,
        scope: ScopeHandle,
        question: &Question,
        values: &[Value],
        means: Means,
    ) {
        let all = [Whose::Top, Whose::Caller, Whose::Global];
        let whose = all.into_iter().find(|whose| self.scope(*whose) == scope);
        // Only the last step sets variables, so what answers this would not see them.
        self.is_opaque |= whose.is_none() || !self.writes.is_empty();
        let Some(whose) = whose.filter(|_| self.can_be_kept()) else { return };
        let mut cook = Cook::new(&self.inputs, self.returns_inputs, means);
        let recipes = values.iter().map(|value| cook.recipe(value)).collect::<Option<Box<[_]>>>();
        let bytes = cook.bytes + question.bytes();
        let Some(recipes) = recipes else { return self.is_avoided = true };
        let new = recipes.iter().zip(values).filter(|(recipe, _)| recipe.is_new());
        self.inputs.extend(new.map(|(_, value)| value.clone()));
        // A question whose answer has been obtained is kept already.
        if self.obtained.is_empty() {
            self.steps.0.push((self.key, Step::Ask(whose, question.clone(), recipes)));
            self.steps.1 += bytes;
        }
    }

    /// Notes an answer with its digest, or that there is none for it.
    pub fn note_answer(&mut self, answer: Option<(&Value, Digest)>) {
        let Some((answer, digest)) = answer else { return self.is_opaque = true };
        self.key = joined(self.key, digest);
        self.inputs.extend(self.can_be_kept().then(|| answer.clone()));
    }

    /// Notes that the heap has changed while a question was answered.
    pub fn note_history(&mut self, history: Option<Digest>) {
        self.is_avoided = true;
        self.is_opaque |= history.is_none();
        self.key = joined(self.key, history.unwrap_or_default());
    }

    /// Notes what its Ruby code has done, and gives what stands for the cause of that.
    pub fn note_marks(&mut self, marks: Marks, writes: Option<Vec<Write>>) -> Option<Digest> {
        self.is_opaque |= marks.is_opaque || writes.is_none();
        self.writes.extend(writes.into_iter().flatten());
        self.is_avoided |= is_change(marks);
        self.minds_identity |= marks.minds_identity;
        (!self.is_opaque).then_some(self.key)
    }

    /// Keeps all the steps for other nodes, with `result` as the last.
    pub fn keep(&mut self, result: Option<&Value>, reads: Tap, means: Means, code: &dyn Codebase) {
        let mut cook = Cook::new(&self.inputs, self.returns_inputs, means);
        let result = match result.map(|value| cook.recipe(value)) {
            Some(None) => return,
            result => result.flatten(),
        };
        let (mut steps, bytes) = std::mem::take(&mut self.steps);
        let (writes, minds_identity) = (Box::from_iter(self.writes.drain(..)), self.minds_identity);
        let bytes = bytes + cook.bytes + reads.bytes() + size_of_val(&*writes);
        steps.push((self.key, Step::End { result, reads, writes, minds_identity }));
        let (key, bytes) = (steps[0].0, bytes + size_of_val(&*steps));
        code.shared().steps.0.insert(key, steps.into(), bytes);
    }
}
