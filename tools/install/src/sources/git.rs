//! Modules from git, through the user's own `git`, so that their credentials and settings work.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use bunraku_model::{Diagnostic, Result, bail, error};

use super::Sources;
use crate::Part;
use crate::archive::{self, Links};
use crate::list::without_password;
use crate::tree::Tree;

/// Follows the commit in a pin that came from a tag or a commit's id, and so needs no new look.
const FIXED: &str = " fixed";

/// The bare copy of a repository in the cache.
struct Mirror<'a> {
    folder: PathBuf,
    url: &'a str,
}

impl Sources {
    /// The files of the first of some revisions that a repository has.
    pub(super) fn commit(
        &self,
        url: &str,
        revisions: &[String],
        part: &Part,
    ) -> Result<Option<Tree>> {
        let identity: Vec<&str> =
            [url].into_iter().chain(revisions.iter().map(String::as_str)).collect();
        let pin = self.cache.pin(&identity).unwrap_or_default();
        let pinned = pin.strip_suffix(FIXED).or(self.options.is_offline.then_some(&pin));
        if let Some(tree) = pinned.and_then(|commit| self.cache.tree(&[url, commit], part)) {
            return Ok(Some(tree));
        }
        let mirror = Mirror { folder: self.cache.entry("git", &[url]), url };
        let _lock = self.cache.lock(&mirror.folder)?;
        let (Some(first), true) =
            (revisions.first(), mirror.folder.exists() || !self.options.is_offline)
        else {
            return Ok(None);
        };
        mirror.create()?;
        let commit = match mirror.fixed(first) {
            Some(commit) => commit,
            // A later revision is only for when the first does not exist, which takes a fetch to know.
            None if self.options.is_offline => match mirror.resolve(first) {
                Some(commit) => commit,
                None => return Ok(None),
            },
            None => {
                if !self.fetched.lock().contains(url) {
                    mirror.fetch(&["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
                    self.fetched.lock().insert(url.to_owned());
                }
                revisions.iter().find_map(|revision| mirror.find(revision)).ok_or_else(|| {
                    error!(
                        Download,
                        "{} has no '{}'",
                        without_password(url),
                        revisions.join("' or '")
                    )
                })?
            }
        };
        let tree =
            self.cache.tree_or(&[url, &commit], part, |folder| mirror.export(&commit, folder))?;
        let mark = if mirror.fixed(first).is_some() { FIXED } else { "" };
        self.cache.set_pin(&identity, &(commit + mark)).map(|()| Some(tree))
    }
}

impl Mirror<'_> {
    fn create(&self) -> Result<()> {
        let attributes = self.folder.join("info/attributes");
        if attributes.exists() {
            return Ok(());
        }
        succeed(git().args(["init", "--quiet", "--bare", "--template="]).arg(&self.folder))?;
        // With this, an archive holds just what a checkout would.
        let written = fs::create_dir_all(self.folder.join("info")).and_then(|()| {
            crate::tree::write_note(&attributes, "* -export-ignore -export-subst\n")
        });
        written.map_err(|cause| bunraku_project::files::unwritable("the cache", cause))
    }

    fn git(&self) -> Command {
        let mut command = git();
        command.arg("--git-dir").arg(&self.folder);
        command
    }

    fn fetch(&self, refspecs: &[&str]) -> Result<()> {
        let mut command = self.git();
        command.args([
            "-c",
            "gc.auto=0",
            "-c",
            "maintenance.auto=false",
            "fetch",
            "--quiet",
            "--prune",
        ]);
        command
            .args(["--update-shallow", "--no-recurse-submodules", "--", self.url])
            .args(refspecs);
        succeed(&mut command).map(drop).map_err(|mut error| {
            error.message = error.message.replace(self.url, &without_password(self.url));
            error
        })
    }

    fn resolve(&self, revision: &str) -> Option<String> {
        let commit = format!("{}^{{commit}}", local_name(revision));
        succeed(self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]))
            .ok()
    }

    /// Also asks for what no branch or tag leads to: the default branch, a pull request, a commit.
    fn find(&self, revision: &str) -> Option<String> {
        let local = local_name(revision);
        if local != revision {
            self.fetch(&[&format!("+{revision}:{local}")]).ok()?;
        } else if is_id(revision) && self.resolve(revision).is_none() {
            // A server gives a commit only for its whole id.
            let alone = self.fetch(&[&format!("+{revision}:refs/others/{revision}")]);
            alone.or_else(|_| self.fetch(&["+refs/*:refs/others/refs/*"])).ok()?;
        }
        self.resolve(revision)
    }

    /// The commit of a revision that is known, and cannot move.
    fn fixed(&self, revision: &str) -> Option<String> {
        match is_id(revision).then(|| self.resolve(revision)).flatten() {
            Some(commit) if commit.starts_with(&revision.to_lowercase()) => Some(commit),
            _ => self.resolve(&format!("tags/{}", revision.trim_start_matches("refs/tags/"))),
        }
    }

    fn export(&self, commit: &str, folder: &Path) -> Result<PathBuf> {
        let mut command = self.git();
        command.args(["archive", "--format=tar", commit]).stdout(Stdio::piped());
        // A pipe for complaints could fill up while the archive is being read.
        let mut child = command.stderr(Stdio::null()).spawn().map_err(cannot_run)?;
        let unpacked = child.stdout.take().map_or(Ok(()), |mut stream| {
            archive::unpack(io::BufReader::new(&mut stream), folder, Links::Kept)?;
            io::copy(&mut stream, &mut io::sink()).map(drop).map_err(cannot_run)
        });
        let status = child.wait().map_err(cannot_run)?;
        unpacked?;
        if !status.success() {
            bail!(Git, "`git archive {commit}` failed in {}", self.folder.display());
        }
        Ok(folder.to_owned())
    }
}

/// The name under which a mirror keeps a revision.
fn local_name(revision: &str) -> String {
    let is_mirrored = ["refs/heads/", "refs/tags/"].iter().any(|start| revision.starts_with(start));
    match revision == "HEAD" || revision.starts_with("refs/") && !is_mirrored {
        true => format!("refs/others/{revision}"),
        false => revision.to_owned(),
    }
}

fn is_id(revision: &str) -> bool {
    revision.len() >= 5 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The branch that is checked out in a folder, if one is.
pub(crate) fn current_branch(folder: &str) -> Option<String> {
    let head = succeed(git().args(["-C", folder, "symbolic-ref", "--quiet", "HEAD"])).ok()?;
    head.strip_prefix("refs/heads/").map(str::to_owned)
}

fn git() -> Command {
    let mut command = Command::new("git");
    // A hook that runs bunraku has these set for its own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
        command.env_remove(name);
    }
    // Several fetch at once, so none can ask for a password.
    if std::env::var_os("GIT_TERMINAL_PROMPT").is_none() {
        command.env("GIT_TERMINAL_PROMPT", "0");
    }
    command.stdin(Stdio::null());
    command
}

/// The line that a command prints.
fn succeed(command: &mut Command) -> Result<String> {
    let Output { status, stdout, stderr } = command.output().map_err(cannot_run)?;
    match status.success() {
        true => Ok(String::from_utf8_lossy(&stdout).trim_end().to_owned()),
        false => Err(error!(Download, "git failed: {}", String::from_utf8_lossy(&stderr).trim())),
    }
}

fn cannot_run(cause: io::Error) -> Diagnostic {
    error!(Git, "cannot run git: {cause}")
}
