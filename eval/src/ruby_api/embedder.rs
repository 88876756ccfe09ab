//! The context as Ruby's way to the outside. Everything goes through the host.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Name};
use bunraku_primitives::glob::Child;
use bunraku_ruby::{
    Account, Args, Caller, CommandOutput, Embedder, FileKind, Required, Response, Stream,
};

use super::bridge::{self, Bridge, Table};
use super::sharing::Question;
use super::{Raising, Ruby, ScopeHandle};
use crate::host::{self, Command, HostError, Kind};

fn io_error(error: HostError) -> io::Error {
    if error.is_absent() {
        io::ErrorKind::NotFound.into()
    } else {
        io::ErrorKind::PermissionDenied.into()
    }
}

impl Embedder for Bridge<'_, '_> {
    fn call(&mut self, caller: Caller<'_>, id: u32, this: &Ruby, args: Args<'_>) -> Raising {
        self.sharing().note_method(id);
        bridge::method(id)(&mut self.called_by(caller), this, args)
    }

    fn ignores_text(&self, id: u32) -> bool {
        let level = match bridge::name_in(Table::LOGGING, id) {
            Some("debug") => Level::Debug,
            Some("info") => Level::Info,
            _ => return false,
        };
        !self.context.keeps(level)
    }

    fn call_block(&mut self, caller: Caller<'_>, id: u32, args: Args<'_>) -> Raising {
        self.sharing().mark_opaque();
        self.called_by(caller).call_lambda(id, &args)
    }

    fn instance_variable(
        &mut self,
        caller: Caller<'_>,
        this: &Ruby,
        name: Name,
    ) -> Raising<Option<Ruby>> {
        match this.payload::<ScopeHandle>() {
            Some(_) => self.called_by(caller).scope_field(this, &name[1..]),
            None => self.called_by(caller).template_variable(this, &name[1..]),
        }
    }

    fn partial_hash(
        &mut self,
        caller: Caller<'_>,
        this: &Ruby,
        key: &Ruby,
    ) -> Raising<Option<Ruby>> {
        let (Some(&scope), Ruby::Str(name)) = (this.payload(), key) else { return Ok(None) };
        let name = Name::new(&name.text());
        let value = self.called_by(caller).ask(scope, Question::Visible(name), &mut [])?;
        let value = Some(value).filter(|value| !value.is_undef());
        let entries: Map = value.map(|value| (name.into(), value)).into_iter().collect();
        self.called_by(caller).to_ruby(&entries.into()).map(Some)
    }

    fn note_key(&mut self, key: &Ruby) {
        let place = self.place_of(self.heap.location());
        if let (Ruby::Str(name), Some(compile)) = (key, self.context.compile()) {
            compile.note_fact(&name.text(), &place);
        }
    }

    fn instance_variable_names(&mut self, this: &Ruby) -> Vec<Name> {
        self.sharing().mark_opaque();
        self.template_variable_names(this)
    }

    fn find_program(&mut self, path: &str) -> Required {
        let found = self.code.ruby_library(path);
        if matches!(found, Required::Missing) {
            self.sharing().mark_opaque();
            self.session().missing_library = Some(path.into());
        }
        found
    }

    fn run_library(
        &mut self,
        caller: Caller<'_>,
        file: Name,
        work: &mut dyn FnMut(&mut bunraku_ruby::Vm<'_>) -> Raising<()>,
    ) -> Option<Raising<()>> {
        let cause = || bunraku_reads::Digest::of(file.as_bytes());
        Some(self.called_by(caller).lasting(cause, |bridge| work(&mut bridge.vm())).map(drop))
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.reach(path)?;
        self.code.host().read(&path.to_string_lossy()).map_err(io_error)
    }

    fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        self.reach(path).ok()?;
        let kind = self.code.kind_at(&path.to_string_lossy())?;
        Some(if kind == Kind::File { FileKind::File } else { FileKind::Directory })
    }

    fn list_directory(&mut self, path: &Path) -> io::Result<Vec<Child>> {
        self.reach(path)?;
        let entries = self.code.host().list(&path.to_string_lossy()).map_err(io_error)?;
        Ok(entries.into_iter().map(Child::from).collect())
    }

    /// Code sees the paths of the server that it was written for, so no link is resolved.
    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        self.reach(path)?;
        let path = path.to_string_lossy();
        self.code.host().kind(&path).map_err(io_error)?;
        Ok(PathBuf::from(&*crate::host::path::normalize(&path)))
    }

    fn scratch_folder(&mut self) -> Option<PathBuf> {
        Some(self.context.setting("vardir")?.as_str()?.into())
    }

    fn current_directory(&mut self) -> PathBuf {
        self.code.working_folder().into()
    }

    fn now(&mut self) -> SystemTime {
        self.sharing().mark_opaque();
        self.code.host().now()
    }

    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        self.sharing().mark_opaque();
        self.draw(bytes);
        true
    }

    fn command(&mut self, command: &str) -> Option<CommandOutput> {
        self.may_reach(None).then_some(())?;
        self.sharing().mark_opaque();
        let output = self.code.host().run(Command::Ruby(command));
        let output = output.map_err(|refusal| self.session().refusal = Some(refusal)).ok()?;
        Some(CommandOutput { output: output.stdout, errors: output.stderr, status: output.status })
    }

    fn resolve(&mut self, name: &str, record: &str) -> Option<Vec<String>> {
        self.may_reach(None).then_some(())?;
        self.code
            .host()
            .resolve(name, record)
            .map_err(|refusal| self.session().refusal = Some(refusal))
            .ok()
    }

    fn request(&mut self, method: &str, url: &str) -> Option<Response> {
        let response = self.code.host().request(method, url);
        let host::Response { status, headers, body } =
            response.map_err(|refusal| self.session().refusal = Some(refusal)).ok()?;
        Some(Response { status, headers, body })
    }

    fn account(&mut self) -> Option<Account> {
        let name = |setting| Some(self.context.setting(setting)?.as_str()?.to_owned());
        Some(Account { user: name("user")?, group: name("group")? })
    }

    fn print(&mut self, _: Stream, bytes: &[u8]) {
        self.sharing().mark_opaque();
        let text = String::from_utf8_lossy(bytes);
        self.context.log(Diagnostic::new(
            Level::Debug,
            DiagnosticCode::RubyOutput,
            text.trim_end(),
        ));
    }
}
