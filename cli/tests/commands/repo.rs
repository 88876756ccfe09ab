//! A repository in a temporary folder, and the result of a command in it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

/// An environment called `production`. Paths that start with `../` lie outside it.
pub struct Repo {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Repo {
    pub fn new(files: &[(&str, &str)]) -> Repo {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("production");
        fs::create_dir(&root).unwrap();
        let repo = Repo { root, _folder: folder };
        files.iter().for_each(|(name, text)| repo.write(name, text));
        repo
    }

    pub fn with_site(code: &str) -> Repo {
        Repo::new(&[("manifests/site.pp", code)])
    }

    /// The absolute path of a file, whose folder is made.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn link(&self, name: &str, target: &str) {
        symlink(target, self.path(name)).unwrap();
    }

    /// Writes a shell script. A child process does it, since a file that this process has open
    /// for writing while another test forks cannot be run.
    pub fn script(&self, name: &str, body: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$2\"", "sh", body]);
        assert!(shell.arg(self.path(name)).status().unwrap().success());
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Writes `facts/NAME.json` for each node, with a `role` that is its name without the digits.
    pub fn add_nodes(&self, names: &str) {
        for name in names.split(' ') {
            let values =
                json!({ "role": name.trim_end_matches(char::is_numeric), "osfamily": "Debian" });
            self.write(
                &format!("facts/{name}.json"),
                json!({ "name": name, "values": values }).to_string(),
            );
        }
    }

    /// The names in a folder, sorted and joined by spaces.
    pub fn list(&self, folder: &str) -> String {
        let entries = fs::read_dir(self.root.join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    pub fn git(&self, line: &str) {
        let identity = "-c user.name=Test -c user.email=test@example.com";
        let done = self.program("git", &format!("{identity} {line}")).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    }

    pub fn commit(&self) {
        ["init -q", "add -A", "commit -q -m change"].into_iter().for_each(|line| self.git(line));
    }

    /// A command in the repository. Its arguments are split at the spaces outside of backticks.
    pub fn program(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        for (index, part) in line.split('`').enumerate() {
            match index % 2 {
                0 => command.args(part.split_whitespace()),
                _ => command.arg(part),
            };
        }
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_bunraku"), line)
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line), "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Run {
        Run::of(&mut self.command(line), input)
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Run {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let done = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: done.status.code().unwrap(), out: text(done.stdout), err: text(done.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in {}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Run {
        assert!(
            !self.out.contains(text) && !self.err.contains(text),
            "{text:?} in {}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn fails(self, text: &str) -> Run {
        self.exits(1).says(text)
    }

    /// The output of a command that succeeds, without its last newline.
    #[track_caller]
    pub fn value(self) -> String {
        self.exits(0).out.trim_end().to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// The titles of the catalog's `Notify` resources.
    #[track_caller]
    pub fn notes(self) -> Vec<String> {
        let catalog = self.exits(0).json();
        let notifies =
            catalog["resources"].as_array().unwrap().iter().filter(|r| r["type"] == "Notify");
        notifies.map(|notify| notify["title"].as_str().unwrap().to_owned()).collect()
    }
}

/// The path of a program that a test needs, or `None` with a word that the test is skipped.
pub fn find_program(names: &[&str]) -> Option<PathBuf> {
    let search = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = std::env::split_paths(&search).chain(["/usr/sbin".into()]);
    let found =
        folders.find_map(|folder| names.iter().map(|name| folder.join(name)).find(|p| p.exists()));
    if found.is_none() {
        // The test harness captures `eprintln!`, but not the stream itself.
        let _ = writeln!(std::io::stderr(), "skipped: {} is not installed", names[0]);
    }
    found
}

/// A child process that ends with the test.
pub struct Background(pub std::process::Child);

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
