//! `Bunraku`, the object through which the Ruby of the DSL reaches Rust.

mod catalog;
mod libraries;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use bunraku_eval::agent::Rehearsal;
use bunraku_eval::harness;
use bunraku_model::types::capitalize_segments;
use bunraku_model::{Diagnostic, DiagnosticCode, Semantics, name};
use bunraku_project::messages;
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Error, Hash, Location, Unwind, Vm, methods};
use indexmap::IndexMap;

use self::catalog::Handle;
use crate::catalogs::{Compiled, Ended, Request, TEMPORARY_FOLDER, text_diff};
use crate::facterdb::System;
use crate::suite::Shared;
use crate::{Raising, Ruby};

/// How many catalogs rspec-puppet keeps. A compile with mocks is reused just as long as there.
const RECENT_CATALOGS: usize = 16;

static BUNRAKU: NativeClass =
    NativeClass::class("Bunraku", &OBJECT).methods(&[&LOADING, &COMPILING, &REPORTING]);

/// What the examples of one heap have in common.
pub(crate) struct State {
    pub(crate) shared: Arc<Shared>,
    /// The latest compiles, by the digest of their request.
    recent: RefCell<IndexMap<u128, Rc<Handle>>>,
    /// An empty catalog of the compile that is open for functions.
    open: RefCell<Option<Compiled>>,
    agent: Rc<RefCell<Rehearsal>>,
}

impl State {
    pub(crate) fn new(shared: Arc<Shared>) -> Rc<State> {
        let (recent, open, agent) = Default::default();
        Rc::new(State { shared, recent, open, agent })
    }

    /// Loads RSpec into a new heap.
    pub(crate) fn install(self: &Rc<State>, vm: &mut Vm<'_>) -> Raising<()> {
        vm.heap().set_constant(&OBJECT, "Bunraku", Ruby::native(&BUNRAKU, Rc::clone(self)));
        libraries::provide(vm, "rspec").map(drop)
    }

    /// Forgets the latest compiles, which may have had mocks.
    pub(crate) fn forget_catalogs(&self) {
        self.recent.take().values().for_each(|handle| handle.retire());
    }

    /// The texts that the latest compiles have decrypted or unwrapped.
    pub(crate) fn secrets(&self) -> Vec<String> {
        self.recent.borrow().values().flat_map(|handle| handle.ended.secrets.clone()).collect()
    }

    fn compile(&self, vm: &mut Vm<'_>, request: &Request, has_mocks: bool) -> Raising {
        let digest = request.digest(vm)?;
        let recent = self.recent.borrow_mut().shift_remove(&digest);
        let handle = match recent {
            Some(handle) => handle,
            None => {
                Handle::new(self.ended(vm, request, digest, has_mocks)?, &self.shared, &self.agent)
            }
        };
        let mut recent = self.recent.borrow_mut();
        recent.insert(digest, Rc::clone(&handle));
        if recent.len() > RECENT_CATALOGS {
            recent.shift_remove_index(0).iter().for_each(|(_, oldest)| oldest.retire());
        }
        drop(recent);
        handle.object(vm)
    }

    fn ended(
        &self,
        vm: &mut Vm<'_>,
        request: &Request,
        digest: u128,
        has_mocks: bool,
    ) -> Raising<Arc<Ended>> {
        let catalogs = &self.shared.catalogs;
        if let Some(known) = catalogs.known(digest).filter(|_| !has_mocks) {
            return Ok(known);
        }
        let (environment, node) = self.inputs(vm, request)?;
        if !has_mocks {
            return Ok(catalogs.compile(digest, environment, node));
        }
        self.shared.note_environment(&environment);
        let result = harness::compile(vm, Arc::clone(&environment), node.clone())?;
        Ok(Arc::new(catalogs.ended(result, environment, request.for_agent(vm, node)?)))
    }

    fn inputs(
        &self,
        vm: &mut Vm<'_>,
        request: &Request,
    ) -> Raising<(Arc<bunraku_eval::Environment>, bunraku_eval::node::Node)> {
        let environment = self.shared.catalogs.environment(request.setup(vm)?);
        let environment = environment.map_err(|error| stop(&error))?;
        let node = request.node(vm, Semantics::of(environment.dialect()))?;
        Ok((environment, node))
    }
}

fn state<'a>(vm: &mut Vm<'_>, this: &'a Ruby) -> Raising<&'a State> {
    vm.payload::<Rc<State>>(this).map(|state| &**state)
}

/// Ends the example with an error of bunraku's own, which no spec can expect.
fn stop(error: &Diagnostic) -> Error {
    Unwind::Embedder(Box::new(Stopped(error.clone()))).into()
}

struct Stopped(Diagnostic);

/// The error, unless it is an exception.
pub(crate) fn diagnostic(vm: &mut Vm<'_>, error: Error) -> Raising<Diagnostic> {
    match error.unwind() {
        Unwind::Embedder(own) if let Some(Stopped(error)) = own.downcast_ref() => Ok(error.clone()),
        _ => harness::describe(vm, error),
    }
}

/// A diagnostic with its lines of code.
pub(crate) fn draw(diagnostic: &Diagnostic) -> String {
    String::from_utf8_lossy(&messages::human(diagnostic, &[], false)).trim_end().to_owned()
}

/// An exception for people: in bunraku's words, if it stands for one of bunraku's errors.
pub(crate) fn explain(vm: &mut Vm<'_>, exception: &Ruby) -> String {
    if let Ok(Some(Ruby::Str(explanation))) = vm.instance_variable(exception, name!("@explanation"))
    {
        return explanation.to_string();
    }
    match (harness::origin(vm, exception), vm.class_name(exception)) {
        (Some(origin), _) => draw(&origin),
        (None, class) if class.starts_with("RSpec::") => vm.exception_message(exception),
        (None, class) => format!("{class}: {}", vm.exception_message(exception)),
    }
}

/// The lines that were running when an exception was raised, without those of the DSL.
pub(crate) fn own_lines(vm: &Vm<'_>, exception: &Ruby) -> Vec<Location> {
    let mut lines = vm.exception_locations(exception);
    lines.retain(|line| line.file.starts_with('/'));
    lines
}

fn place_of(vm: &mut Vm<'_>, _: &Ruby, args: Args<'_>) -> Raising {
    let written =
        args.given(0).map(|block| vm.call(block, name!("source_location"), &[])).transpose()?;
    if let Some(Ruby::Array(place)) = &written
        && matches!(place.get(0), Some(Ruby::Str(file)) if file.bytes().starts_with(b"/"))
    {
        return Ok(place.into());
    }
    let here =
        vm.runtime_error("").exception().map(|probe| own_lines(vm, probe)).unwrap_or_default();
    Ok(here.first().map_or(Ruby::pair("", 0), |line| Ruby::pair(line.file.as_str(), line.line)))
}

fn deep_copy(vm: &mut Vm<'_>, value: &Ruby) -> Raising {
    vm.nested(|vm| match value {
        Ruby::Str(text) => Ok(text.copy().into()),
        Ruby::Array(items) => items.iter().map(|item| deep_copy(vm, &item)).collect(),
        Ruby::Hash(entries) => {
            let pairs = entries.iter().map(|(key, item)| Ok((key, deep_copy(vm, &item)?)));
            let pairs = pairs.collect::<Raising<Vec<_>>>()?;
            Hash::from_pairs(vm, pairs).map(Ruby::Hash)
        }
        other => Ok(other.clone()),
    })
}

fn facts_of(vm: &mut Vm<'_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (state, version, mut found) = (state(vm, this)?, vm.to_text(&args[1])?, Vec::new());
    for system in vm.to_ary(&args[0])?.iter() {
        let parts = vm.to_ary(&system)?.to_vec();
        let mut text = |index| {
            Args::new(&parts)
                .given(index)
                .map(|it| vm.to_s(it).map(|it| it.to_string()))
                .transpose()
        };
        let system = System {
            name: text(0)?.unwrap_or_default(),
            release: text(1)?,
            hardware: text(2)?.unwrap_or_default(),
        };
        if let Some((name, facts)) =
            state.shared.facterdb.choose(&system, &version).map_err(|error| stop(&error))?
        {
            found.push(Ruby::pair(name, harness::to_ruby(vm, facts)?));
        }
    }
    Ok(found.into())
}

methods! {
    static LOADING for Ruby;
    "provide" (1) => |vm, _, args| {
        let name = vm.to_text(&args[0])?;
        libraries::provide(vm, &name).map(Ruby::from)
    },
    "main" (0) => |vm, _, _| Ok(vm.heap().main_object()),
    "files" (0) => |vm, this, _| Ok(state(vm, this)?.shared.files.iter().map(String::as_str).collect()),
    "temporary_folder" (0) => |_, _, _| Ok(TEMPORARY_FOLDER.into()),
    "place_of" (1) => place_of,
    "facts_of" (2) => facts_of,
    "deep_copy" (1) => |vm, _, args| deep_copy(vm, &args[0]),
    // Gives what the block lacked, which no `rescue` could, so that hooks and later groups run.
    "attempt" (0) => |vm, _, args| match args.need_block(vm)?.call(vm, &[]) {
        Err(error) if matches!(error.unwind(), Unwind::Unsupported { .. } | Unwind::Embedder(_)) => {
            match diagnostic(vm, error)? {
                lack if lack.code == DiagnosticCode::Unsupported => Ok(Ruby::native(&OBJECT, lack)),
                other => Err(stop(&other)),
            }
        }
        result => result.map(|_| Ruby::Nil),
    },
    "fail_with" (1) => |vm, _, args| Err(stop(vm.payload(&args[0])?)),
}

methods! {
    static COMPILING for Ruby;
    "compile" (2) => |vm, this, args| {
        let request = Request(vm.to_hash(&args[0])?);
        state(vm, this)?.compile(vm, &request, args[1].is_truthy())
    },
    "start" (1) => |vm, this, args| {
        let (state, request) = (state(vm, this)?, Request(vm.to_hash(&args[0])?));
        let (environment, node) = state.inputs(vm, &request)?;
        state.shared.note_environment(&environment);
        let name = node.name.clone();
        state.open.replace(Some(Compiled::new(Default::default(), Arc::clone(&environment), node.clone())));
        let started = harness::start(vm, environment, node)?;
        started.map(|()| Ruby::Nil).map_err(|error| harness::exception(vm, &error, &name))
    },
    "forget_catalogs" (0) => |vm, this, _| state(vm, this).map(State::forget_catalogs).map(Ruby::from),
    "function" (1) => |vm, _, args| vm.to_text(&args[0]).and_then(|name| harness::function(vm, &name)),
    "catalog_of" (1) => |vm, this, args| {
        let (state, resources) = (state(vm, this)?, catalog::resources_from(vm, &args[0])?);
        let compiled = state.open.borrow().as_ref().map(|open| open.with_resources(resources));
        let compiled = compiled.ok_or_else(|| vm.unsupported("a catalog without a compile"))?;
        Handle::new(Ended::of(compiled), &state.shared, &state.agent).object(vm)
    },
}

methods! {
    static REPORTING for Ruby;
    "explain" (1) => |vm, _, args| Ok(explain(vm, &args[0]).into()),
    "diff" (2) => |vm, _, args| Ok(text_diff(&vm.to_text(&args[0])?, &vm.to_text(&args[1])?).into()),
    // Gives an exception's message, and the same with gaps where the words are not Puppet's.
    "rewording" (1) => |vm, _, args| {
        let texts = harness::origin(vm, &args[0]).map(|it| (it.original_message(), it.known_words()));
        Ok(texts.filter(|(given, known)| given != known).map(|(given, known)| Ruby::pair(given, known)).into())
    },
    "report_coverage" (1) => |vm, this, args| {
        let least = vm.to_float(&args[0])?;
        state(vm, this)?.shared.coverage.lock().conclude(least);
        Ok(Ruby::Nil)
    },
    "filter_coverage" (2) => |vm, this, args| {
        let type_name = capitalize_segments(&vm.to_text(&args[0])?);
        let (title, mut tally) = (harness::from_ruby(vm, &args[1])?, state(vm, this)?.shared.coverage.lock());
        match title {
            bunraku_model::Value::Regexp(pattern) => tally.ignored_patterns.push((type_name.into(), pattern)),
            title => drop(tally.ignored.insert(catalog::reference(&type_name, &title.to_string()))),
        }
        Ok(Ruby::Nil)
    },
}
