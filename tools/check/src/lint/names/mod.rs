//! What the rules that need the index have in common.
//!
//! They report only what is certain. A name is unknown only if all that could define it is
//! installed.

mod dependencies;
mod elsewhere;
mod types;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use bunraku_eval::host::path;
use bunraku_model::types::TypeTable;
use bunraku_model::{Span, Type};
use bunraku_primitives::nearest;
use bunraku_syntax::Written;
use bunraku_syntax::tree::ExprKind;
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
pub use types::literal_value;

use self::dependencies::Dependencies;
use self::elsewhere::Keys;
use super::file::{File, literal_text};
use super::finding::Report;
use crate::index::{Found, Index, Kind, Outline};

/// The functions whose arguments name what may not exist.
const PROBES: [&str; 3] = ["defined", "find_template", "is_function_available"];

/// What has a name.
#[derive(Clone)]
enum Answer {
    Known(Found),
    /// A module's Ruby, which is not read.
    Plugin,
}

/// What the files of one run learn about their index together.
#[derive(Default)]
pub struct Knowledge {
    missing_modules: Mutex<BTreeSet<Arc<str>>>,
    /// By the folder of the module or environment that declares them.
    dependencies: Mutex<FxHashMap<String, Arc<Dependencies>>>,
    answers: RwLock<FxHashMap<(Kind, SmolStr), Option<Answer>>>,
    aliases: TypeTable,
    /// By their text. A type that cannot be fully read is `None`.
    types: RwLock<FxHashMap<String, Option<Type>>>,
    /// For a defined type, the attributes that defaults, overrides or collectors give it.
    amended: Mutex<FxHashMap<String, Arc<FxHashSet<String>>>>,
    keys: OnceLock<Keys>,
}

impl Knowledge {
    /// The modules for whose absence some name was not checked.
    pub fn missing_modules(&self) -> Vec<Arc<str>> {
        self.missing_modules.lock().iter().cloned().collect()
    }
}

/// The index, as seen from one file.
pub struct Names<'a> {
    pub index: &'a Index,
    knowledge: &'a Knowledge,
    /// The folder of the file's module, if it is in one.
    module: Option<&'a str>,
    pub outline: Arc<Outline>,
    /// The arguments of [`PROBES`], and where they stand.
    probes: OnceCell<(FxHashSet<String>, Vec<Span>)>,
}

impl<'a> Names<'a> {
    /// `None` for code that is broken, or that the environment would never load.
    pub fn new(
        index: &'a Index,
        knowledge: &'a Knowledge,
        file: &File,
        written: Option<&Written>,
    ) -> Option<Names<'a>> {
        let module = index.module_of(file.path);
        let outline = match written {
            Some(written) if !written.parsed.errors.is_empty() => return None,
            Some(written) => {
                let below = path::below(file.path, module.unwrap_or(index.root()))?;
                let is_loaded = ["manifests/", "functions/", "types/", "templates/"]
                    .iter()
                    .any(|folder| below.starts_with(folder));
                (is_loaded || index.is_main(file.path))
                    .then(|| index.outline_of_parsed(file.path, written))?
            }
            None => Arc::new(Outline::empty(file.source)),
        };
        Some(Names { index, knowledge, module, outline, probes: OnceCell::new() })
    }

    /// Whether something has a name.
    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.answer(kind, name).is_some()
    }

    /// What has a name, unless that is a module's Ruby, of which no rule needs to know more.
    pub fn find(&self, kind: Kind, name: &str) -> Option<Found> {
        if let Answer::Known(found) = self.answer(kind, name)? { Some(found) } else { None }
    }

    fn answer(&self, kind: Kind, name: &str) -> Option<Answer> {
        let key = (kind, SmolStr::from(name));
        let known = self.knowledge.answers.read().get(&key).cloned();
        let answer = known.unwrap_or_else(|| {
            let answer = match self.index.has_plugin(kind, name) {
                true => Some(Answer::Plugin),
                false => self.index.find(kind, name).map(Answer::Known),
            };
            self.knowledge.answers.write().insert(key, answer.clone());
            answer
        });
        let is_wanted = |it: &Found| it.kind == kind && it.name.eq_ignore_ascii_case(name);
        answer.or_else(|| Found::all_in(&self.outline).find(is_wanted).map(Answer::Known))
    }

    /// Reports each use of a kind that `exists` denies, if no missing module can explain that.
    pub fn report_unknown(
        &self,
        file: &File,
        report: &mut Report,
        (kind, noun): (Kind, &str),
        exists: impl Fn(&str) -> bool,
    ) {
        for used in self.outline.uses.iter().filter(|it| it.kind == kind && !exists(&it.name)) {
            let name = canonical(&used.name);
            if !self.is_probed(file, &name, used.span) && self.is_surely_absent(kind, &name) {
                let built_in =
                    self.index.built_in().definitions.iter().filter(|it| it.kind == kind);
                report
                    .add(used.span, format!("there is no {noun} '{}'", used.name))
                    .suggest(&name, built_in.map(|it| &it.name));
            }
        }
    }

    fn is_probed(&self, file: &File, name: &str, span: Span) -> bool {
        let (names, spans) = self.probes.get_or_init(|| {
            let calls = file.calls().filter(|(function, _)| PROBES.contains(function));
            let arguments: Vec<_> = calls.flat_map(|(_, call)| &call.arguments).collect();
            let names = arguments.iter().filter_map(|argument| match &argument.kind {
                ExprKind::TypeName(name) => Some(name.as_str()),
                _ => literal_text(argument),
            });
            (names.map(canonical).collect(), arguments.iter().map(|it| it.span).collect())
        });
        let before = &spans[..spans.partition_point(|it| it.start <= span.start)];
        names.contains(name) || before.last().is_some_and(|it| span.end <= it.end)
    }

    fn is_surely_absent(&self, kind: Kind, name: &str) -> bool {
        let separator = if kind == Kind::Template { "/" } else { "::" };
        let module = name.split(separator).next().unwrap_or_default();
        // Any module can bring a function or a resource type that has no namespace.
        let is_global = module == name && !matches!(kind, Kind::Class | Kind::Template);
        if !is_global && self.index.module(module).is_some() {
            return true;
        }
        let declared = self.dependencies();
        let is_absent = declared.missing.is_empty()
            && match is_global {
                true if kind == Kind::Function => declared.is_known,
                true => declared.is_known && !declared.may_be_optional || self.is_typo(kind, name),
                false => declared.is_exhaustive && !declared.may_be_optional,
            };
        if !is_absent {
            let mut missing = self.knowledge.missing_modules.lock();
            match is_global {
                true => missing.extend(declared.missing.iter().cloned()),
                false => drop(missing.insert(module.into())),
            }
        }
        is_absent
    }

    /// Whether a name is one slip away from one of Puppet's own.
    fn is_typo(&self, kind: Kind, name: &str) -> bool {
        let kind = if kind == Kind::DataType { Kind::ResourceType } else { kind };
        let built_in = self.index.built_in().definitions.iter().filter(|it| it.kind == kind);
        nearest(name, built_in.map(|it| &it.name)).is_some()
    }
}

fn canonical(name: &str) -> String {
    name.trim_start_matches("::").to_ascii_lowercase()
}
