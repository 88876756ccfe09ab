//! `--watch`.

use std::io::{BufRead, BufReader};
use std::sync::mpsc;
use std::time::Duration;

use crate::repo::{Background, Repo};

/// Only a broken watch waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watcher {
    lines: mpsc::Receiver<String>,
    _child: Background,
}

impl Watcher {
    fn start(repo: &Repo, line: &str) -> Watcher {
        let (reader, writer) = std::io::pipe().unwrap();
        let child =
            repo.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let messages = BufReader::new(reader).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            messages.take_while(|line| sender.send(line.clone()).is_ok()).count()
        });
        Watcher { lines, _child: Background(child) }
    }

    /// Waits for a run that says this to end. A file that is half written can cause other runs.
    fn expect(&self, text: &str) {
        for wanted in [text, "waiting for a change"] {
            while !self.lines.recv_timeout(PATIENCE).expect(wanted).contains(wanted) {}
        }
    }
}

#[test]
fn check_follows_changed_new_and_deleted_files() {
    let repo = Repo::new(&[("a.pp", "class {")]);
    let watcher = Watcher::start(&repo, "check --watch .");
    watcher.expect("1 file: 1 error");
    repo.write("b.pp", "class {");
    watcher.expect("2 files: 2 errors");
    repo.write("a.pp", "");
    watcher.expect("2 files: 1 error");
    std::fs::remove_file(repo.path("b.pp")).unwrap();
    watcher.expect("1 file: 0 errors");
}

#[test]
fn compile_follows_code_and_facts() {
    let repo = Repo::with_site("include m");
    repo.add_nodes("web1");
    let watcher = Watcher::start(&repo, "compile --watch --facts facts/web1.json");
    watcher.expect("unknown-class");
    repo.write("modules/m/manifests/init.pp", "class m { notice(\"role $role\") }");
    watcher.expect("notice: role web");
    repo.write("facts/web1.json", r#"{"name": "web1", "values": {"role": "db"}}"#);
    watcher.expect("notice: role db");
    repo.write("bunraku.toml", "fact.role = 'new'");
    watcher.expect("notice: role new");
}

#[test]
fn diff_follows_code_served_files_configuration_and_commits() {
    let code = "file { '/a': source => 'puppet:///modules/m/a' } notify { \"$role\": }";
    let repo = crate::diff::site(code, &[("modules/m/files/a", "old\n")]);
    let watcher = Watcher::start(&repo, "diff --watch --facts facts");
    watcher.expect("3 unchanged");
    repo.write("manifests/more.pp", "if $role == db { notify { more: } }");
    watcher.expect("1 changed, 2 unchanged");
    repo.write("modules/m/files/a", "new\n");
    watcher.expect("+new");
    repo.write("bunraku.toml", "fact.role =");
    watcher.expect("bad-config");
    repo.write("bunraku.toml", "");
    watcher.expect("3 changed");
    repo.commit();
    watcher.expect("3 unchanged");
}
