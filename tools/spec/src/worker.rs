//! One thread's heap: it loads all the spec files, as RSpec does, and runs some of them.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use bunraku_eval::harness::Harness;
use bunraku_eval::threads::catch_panic;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result};
use bunraku_primitives::name;
use bunraku_project::files;
use bunraku_ruby::Vm;
use bunraku_ruby::classes::LOAD_ERROR;

use crate::dsl::{self, State};
use crate::outline::{self, File, Group, Item};
use crate::suite::Shared;
use crate::{Example, Raising, Ruby, Status};

/// How an example ended, or the hooks around it.
#[derive(Clone)]
pub(crate) struct Ending {
    pub(crate) status: Status,
    pub(crate) message: String,
}

impl From<Diagnostic> for Ending {
    fn from(error: Diagnostic) -> Ending {
        let status = if error.code == DiagnosticCode::Unsupported {
            Status::Unsupported
        } else {
            Status::Failed
        };
        Ending { status, message: dsl::draw(&error) }
    }
}

impl Ending {
    fn of_exception(vm: &mut Vm<'_>, exception: &Ruby) -> Ending {
        let mut lines = dsl::own_lines(vm, exception);
        lines.dedup();
        let lines: String = lines
            .iter()
            .take(3)
            .map(|it| format!("\n# {}:{}", files::shorten(&it.file), it.line))
            .collect();
        // The real Ruby may have the library.
        let status =
            if vm.is_a(exception, &LOAD_ERROR) { Status::Unsupported } else { Status::Failed };
        Ending { status, message: dsl::explain(vm, exception) + &lines }
    }
}

pub(crate) struct Worker {
    state: Rc<State>,
    runner: Ruby,
    /// What went wrong outside any example.
    pub(crate) errors: Vec<String>,
    /// Last, so that all values are dropped before their heap.
    harness: Harness,
}

impl Worker {
    /// Loads RSpec, the libraries and the spec files, and gives what is to run of them.
    pub(crate) fn load(shared: &Arc<Shared>) -> Result<(Worker, Vec<File>)> {
        let (harness, state) =
            (Harness::new(shared.environment.dialect()), State::new(Arc::clone(shared)));
        let runner = harness.run(&shared.environment, |vm| {
            state.install(vm)?;
            let runner = vm.constant_path("RSpec::Core::Runner")?;
            vm.call(&runner, "prepare", &preparation(shared)).map(|_| runner)
        })?;
        let mut worker = Worker { state, runner, errors: Vec::new(), harness };
        let libraries = shared.flags.libraries.iter().map(|name| ("require_library", name));
        for (method, name) in libraries.chain(shared.files.iter().map(|file| ("load_file", file))) {
            // A helper that cannot load stops every file in the same way.
            if let Err(ending) = worker.call(method, &[name.as_str().into()])
                && let gist = ending.message.split("\n# ").next().unwrap_or_default()
                && !worker.errors.iter().any(|known| known.contains(gist))
            {
                worker.errors.push(format!(
                    "while loading {}:\n{}",
                    files::shorten(name),
                    ending.message
                ));
            }
        }
        let files = worker
            .harness
            .run(&shared.environment, |vm| outline::read(vm, &worker.runner, shared))?;
        Ok((worker, files))
    }

    /// Runs Ruby, and turns whatever ends it early into words.
    fn attempt<T>(&self, work: impl FnOnce(&mut Vm<'_>) -> Raising<T>) -> Result<T, Ending> {
        let described = |vm: &mut Vm<'_>| match work(vm) {
            Ok(result) => Ok(Ok(result)),
            Err(error) => match error.exception() {
                Some(exception) => Ok(Err(Ending::of_exception(vm, exception))),
                None => dsl::diagnostic(vm, error).map(|error| Err(error.into())),
            },
        };
        catch_panic(|| self.harness.run(&self.state.shared.environment, described))?
    }

    fn call(&self, method: &str, arguments: &[Ruby]) -> Result<Ruby, Ending> {
        self.attempt(|vm| vm.call(&self.runner, method, arguments))
    }

    /// Runs the hooks `before` or `after` the suite.
    pub(crate) fn run_suite_hooks(&mut self, position: &str) -> bool {
        let failure = self.call("run_suite_hooks", &[Ruby::symbol(position)]).err();
        self.errors.extend(
            failure.iter().map(|it| format!("in a hook {position} the suite:\n{}", it.message)),
        );
        failure.is_none()
    }

    /// What the specs have printed since the last call.
    pub(crate) fn take_output(&self) -> String {
        let output = self
            .attempt(|vm| vm.call(&self.runner, "take_output", &[]).and_then(|it| vm.to_s(&it)));
        output.map(|text| text.to_string()).unwrap_or_default()
    }

    /// The Ruby files that `require` has run. Only the first example to ask for one reads it.
    pub(crate) fn required_files(&self) -> Vec<String> {
        let list = |vm: &mut Vm<'_>| {
            let files = vm.call(&self.runner, "loaded_files", &[])?;
            vm.to_ary(&files)?.iter().map(|file| vm.to_text(&file)).collect()
        };
        self.attempt(list).unwrap_or_default()
    }

    pub(crate) fn run_file(&mut self, file: &File) -> Vec<Example> {
        let mut examples = Vec::new();
        for group in &file.groups {
            self.run_group(file, group, &[], None, &mut examples);
        }
        // The next file must not depend on this one.
        self.state.forget_catalogs();
        examples
    }

    /// `fate` is that of all its examples, if a hook of an outer group has settled it.
    fn run_group(
        &mut self,
        file: &File,
        group: &Group,
        outer: &[Arc<str>],
        fate: Option<&Ending>,
        out: &mut Vec<Example>,
    ) {
        let shared = Arc::clone(&self.state.shared);
        if shared.is_stopped() {
            return;
        }
        let names: Arc<[_]> = outer.iter().chain([&group.description]).cloned().collect();
        let enter = |vm: &mut Vm<'_>| match vm.call(&group.item.object, name!("enter"), &[])? {
            Ruby::Nil => Ok(None),
            reason => Ok(Some(Ending { status: Status::Pending, message: vm.to_text(&reason)? })),
        };
        let own = fate.cloned().or_else(|| self.attempt(enter).unwrap_or_else(Some));
        for (item, _) in group.examples.iter().take_while(|_| !shared.is_stopped()) {
            let started = Instant::now();
            let (description, Ending { status, message }) = match &own {
                Some(fate) => (None, fate.clone()),
                None => {
                    self.attempt(|vm| run_example(vm, item)).unwrap_or_else(|ending| (None, ending))
                }
            };
            let description = description.unwrap_or_else(|| self.description(item));
            let description = Some(description).filter(|it| !it.is_empty());
            let description =
                description.unwrap_or_else(|| format!("example at {}:{}", file.name, item.line));
            shared.count(status);
            out.push(Example {
                id: format!("{}[{}]", file.name, item.id),
                full_description: self.masked(format!("{} {description}", names.join(" "))),
                description: self.masked(description),
                groups: Arc::clone(&names),
                file: format!(
                    "./{}",
                    bunraku_eval::host::path::below(&item.file, &shared.root).unwrap_or(&item.file)
                ),
                line: item.line,
                status,
                message: self.masked(message),
                seconds: started.elapsed().as_secs_f64(),
            });
        }
        for child in &group.children {
            self.run_group(file, child, &names, own.as_ref(), out);
        }
        if fate.is_none()
            && let Err(ending) = self.attempt(|vm| vm.call(&group.item.object, name!("leave"), &[]))
        {
            self.errors.push(format!("in a hook after '{}':\n{}", names.join(" "), ending.message));
        }
    }

    fn description(&self, item: &Item) -> String {
        let ask = |vm: &mut Vm<'_>| {
            vm.call(&item.object, "description", &[]).and_then(|it| vm.to_text(&it))
        };
        self.attempt(ask).unwrap_or_default()
    }

    /// Without a key, all that a suite calls secret stands in its own files.
    fn masked(&self, text: String) -> String {
        if self.state.shared.environment.options().eyaml_key.is_none() {
            return text;
        }
        let mut mask = Mask::default();
        self.state.secrets().iter().for_each(|secret| mask.add(secret));
        mask.apply(&text)
    }
}

fn run_example(vm: &mut Vm<'_>, item: &Item) -> Raising<(Option<String>, Ending)> {
    let result = vm.call(&item.object, name!("run"), &[])?;
    let result = vm.to_ary(&result)?.to_vec();
    let mut endings = vm
        .to_ary(&result[3])?
        .iter()
        .map(|error| Ending::of_exception(vm, &error))
        .collect::<Vec<_>>()
        .into_iter();
    let status =
        if vm.to_name(&result[0])? == name!("pending") { Status::Pending } else { Status::Passed };
    let ending = match endings.next() {
        Some(first) => Ending {
            message: endings.fold(first.message, |all, next| format!("{all}\n{}", next.message)),
            ..first
        },
        None => Ending { status, message: vm.to_s(&result[2])?.to_string() },
    };
    Ok((Some(vm.to_s(&result[1])?.to_string()), ending))
}

/// The arguments of `Runner.prepare`.
fn preparation(shared: &Shared) -> [Ruby; 4] {
    let tags = |is_excluded: bool| {
        let given = shared
            .flags
            .tags
            .iter()
            .chain(&shared.selection.tags)
            .filter(|tag| tag.starts_with('~') == is_excluded);
        let pair = |tag: &str| {
            tag.split_once(':').map_or(Ruby::pair(tag, ()), |(name, value)| Ruby::pair(name, value))
        };
        given.map(|tag| pair(tag.trim_start_matches(['~', '@']))).collect()
    };
    let folders = shared.flags.load_path.iter().map(String::as_str).chain(["lib", "spec"]);
    [
        shared
            .variables
            .iter()
            .map(|(name, value)| Ruby::pair(name.as_str(), value.as_str()))
            .collect(),
        folders.map(|folder| bunraku_eval::host::path::join(&shared.root, folder)).collect(),
        tags(false),
        tags(true),
    ]
}
