//! Runs a Ruby file, or prints an ERB template: `cargo run --example ruby FILE`.
//! With `--together`, each file sees what those before it defined, even if they failed.
//! With `--4.0` it follows that version of Ruby, and not 3.1.
//! With `--lacking` it lists what real Ruby has and the evaluator lacks.
//!
//! The code can read any file, and so this also shows what an embedder looks like.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;
use std::{env, fs};

use bunraku_primitives::glob::Child;
use bunraku_ruby::{Embedder, FileKind, Heap, Program, Required, Stream, Version};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Machine(Version);

impl Embedder for Machine {
    fn find_program(&mut self, path: &str) -> Required {
        let file = format!("{path}.rb");
        let Ok(source) = fs::read(&file) else { return Required::Missing };
        Program::ruby_as(self.0, &file, &source).map_or_else(Required::Invalid, Required::Program)
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        Some(if path.metadata().ok()?.is_dir() { FileKind::Directory } else { FileKind::File })
    }

    fn list_directory(&mut self, path: &Path) -> io::Result<Vec<Child>> {
        let child = |entry: fs::DirEntry| Child {
            name: entry.file_name().to_string_lossy().into_owned(),
            is_folder: entry.path().is_dir(),
            is_link: entry.path().is_symlink(),
        };
        fs::read_dir(path)?.map(|entry| entry.map(child)).collect()
    }

    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn current_directory(&mut self) -> PathBuf {
        env::current_dir().unwrap_or_default()
    }

    fn now(&mut self) -> SystemTime {
        SystemTime::now()
    }

    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        fs::File::open("/dev/urandom")
            .and_then(|mut source| io::Read::read_exact(&mut source, bytes))
            .is_ok()
    }

    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        // A closed pipe is no reason to stop.
        let _ = if stream == Stream::Out {
            io::stdout().write_all(bytes)
        } else {
            io::stderr().write_all(bytes)
        };
    }
}

fn run(heap: &Heap, file: &str) -> Result<(), String> {
    let source = fs::read(file).map_err(|error| format!("{file}: {error}"))?;
    let is_template = file.ends_with(".erb");
    let program = match is_template {
        true => Program::erb_as(heap.version(), file, &source, "-"),
        false => Program::ruby_as(heap.version(), file, &source),
    };
    let program = program.map_err(|error| format!("{file}: {error}"))?;
    let mut machine = Machine(heap.version());
    let mut vm = heap.vm(&mut machine);
    let result = vm.run(&program).and_then(|value| {
        if is_template { vm.call(&value, "print", std::slice::from_ref(&value)) } else { Ok(value) }
    });
    result.map(drop).map_err(|error| vm.describe_error(&error))
}

fn main() -> ExitCode {
    let (flags, files): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let version = if has("--4.0") { Version::V4_0 } else { Version::V3_1 };
    let new_heap = || Heap::of_version(version, None);
    if has("--lacking") {
        Machine(version)
            .print(Stream::Out, (new_heap().lacking_names().join("\n") + "\n").as_bytes());
        return ExitCode::SUCCESS;
    }

    let shared = has("--together").then(new_heap);
    let failures = files
        .iter()
        .filter_map(|file| run(&shared.clone().unwrap_or_else(new_heap), file).err())
        .inspect(|failure| eprintln!("{failure}"));
    if failures.count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
