//! The compile as Ruby's way to the outside. Everything goes through the host.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Name};
use bunraku_primitives::random::Random;
use bunraku_ruby::{Args, Caller, CommandOutput, Embedder, FileKind, Required, Stream};

use super::bridge::{self, Bridge};
use super::{Raising, Ruby};
use crate::compiler::Compiler;
use crate::host::{Command, HostError, Kind};

fn io_error(error: HostError) -> io::Error {
    if error.is_absent() {
        io::ErrorKind::NotFound.into()
    } else {
        io::ErrorKind::PermissionDenied.into()
    }
}

impl Embedder for Compiler<'_> {
    fn call(&mut self, caller: Caller<'_>, id: u32, this: &Ruby, args: Args<'_>) -> Raising {
        bridge::method(id)(&mut Bridge::from_ruby(self, caller), this, args)
    }

    fn call_block(&mut self, caller: Caller<'_>, id: u32, args: Args<'_>) -> Raising {
        Bridge::from_ruby(self, caller).call_lambda(id, &args)
    }

    fn instance_variable(
        &mut self,
        caller: Caller<'_>,
        this: &Ruby,
        name: Name,
    ) -> Raising<Option<Ruby>> {
        Bridge::from_ruby(self, caller).template_variable(this, &name[1..])
    }

    fn partial_hash(
        &mut self,
        caller: Caller<'_>,
        this: &Ruby,
        key: &Ruby,
    ) -> Raising<Option<Ruby>> {
        let (Some(&scope), Ruby::Str(name)) = (this.payload(), key) else { return Ok(None) };
        let name = Name::new(&name.text());
        let value = self.unqualified_variable(scope, name).filter(|value| !value.is_undef());
        let entries: Map = value.map(|value| (name.into(), value.clone())).into_iter().collect();
        Bridge::from_ruby(self, caller).to_ruby(&entries.into()).map(Some)
    }

    fn instance_variable_names(&mut self, this: &Ruby) -> Vec<Name> {
        self.template_variable_names(this)
    }

    fn find_program(&mut self, path: &str) -> Required {
        let found = self.env.ruby_library(path);
        if matches!(found, Required::Missing) {
            self.ruby.missing_library = Some(path.into());
        }
        found
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.env.host.read(&path.to_string_lossy()).map_err(io_error)
    }

    fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        let kind = self.env.host.kind(&path.to_string_lossy()).ok()?;
        Some(if kind == Kind::File { FileKind::File } else { FileKind::Directory })
    }

    fn list_directory(&mut self, path: &Path) -> io::Result<Vec<String>> {
        let entries = self.env.host.list(&path.to_string_lossy()).map_err(io_error)?;
        Ok(entries.into_iter().map(|entry| entry.name).collect())
    }

    /// Code sees the paths of the server that it was written for, so no link is resolved.
    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        let path = path.to_string_lossy();
        self.env.host.kind(&path).map_err(io_error)?;
        Ok(PathBuf::from(&*crate::host::path::normalize(&path)))
    }

    fn scratch_folder(&mut self) -> Option<PathBuf> {
        Some(self.setting("vardir")?.as_str()?.into())
    }

    fn now(&mut self) -> SystemTime {
        self.env.host.now()
    }

    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        self.ruby.chance.get_or_insert_with(|| Random::new(self.env.host.seed())).fill(bytes);
        true
    }

    fn command(&mut self, command: &str) -> Option<CommandOutput> {
        let output = self.env.host.run(Command::Ruby(command));
        let output = output.map_err(|refusal| self.ruby.refusal = Some(refusal)).ok()?;
        Some(CommandOutput { output: output.stdout, errors: output.stderr, status: output.status })
    }

    fn resolve(&mut self, name: &str, record: &str) -> Option<Vec<String>> {
        self.env
            .host
            .resolve(name, record)
            .map_err(|refusal| self.ruby.refusal = Some(refusal))
            .ok()
    }

    fn print(&mut self, _: Stream, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        self.log(Diagnostic::new(Level::Debug, DiagnosticCode::RubyOutput, text.trim_end()));
    }
}
