//! Reading a repository's history through the `git` program.
//!
//! Only commands that read are used, so the checkout and the index are never touched.

mod submodules;
mod tree;

use std::io::{self, Write};
use std::process::{Command, Stdio};

use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, Result, error};
pub use submodules::Submodule;
pub use tree::GitTree;

/// A repository with a working tree.
#[derive(Clone)]
pub struct Repository {
    /// The top of the working tree, with symlinks resolved.
    pub root: String,
    /// Where the objects are, for a submodule that is not checked out at `root`.
    git_folder: Option<String>,
    /// The tree whose `.gitattributes` count, in place of the working tree's.
    attributes: Option<String>,
}

impl Repository {
    fn at(root: &str) -> Repository {
        Repository { root: root.to_owned(), git_folder: None, attributes: None }
    }

    /// The repository that holds a folder.
    pub fn of(folder: &str) -> Result<Repository> {
        Ok(Repository::at(&Repository::at(folder).line(&["rev-parse", "--show-toplevel"])?))
    }

    /// The id of the tree that a revision names.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        let tree = format!("{revision}^{{tree}}");
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &tree]).ok()
    }

    /// The id of the last commit that two revisions have in common.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.line(&["merge-base", "--end-of-options", one, other]).ok()
    }

    /// Whether `old` is a commit that has changes which `new` lacks.
    pub fn is_ahead(&self, old: &str, new: &str) -> bool {
        let range = format!("{new}^{{commit}}..{old}^{{commit}}");
        let ahead = self.line(&["rev-list", "--max-count=1", "--end-of-options", &range]);
        ahead.is_ok_and(|commit| !commit.is_empty())
    }

    /// The files and submodules that may differ between a tree and another, or else the working
    /// tree. One that has only been touched can be among them.
    pub fn changed(&self, tree: &str, other: Option<&str>) -> Result<Vec<String>> {
        let flags = ["--name-only", "-z", "--no-renames", "--ignore-submodules=none", tree];
        let Some(other) = other else {
            let tracked = self.paths(&[&["diff-index"], &flags[..], &["--"]].concat())?;
            return Ok([tracked, self.list_files(&["--others", "--exclude-standard"])?].concat());
        };
        self.paths(&[&["diff-tree", "-r"], &flags[..], &[other, "--"]].concat())
    }

    /// The content of a file in a revision, as git stores it.
    pub fn stored(&self, revision: &str, file: &str) -> Option<Vec<u8>> {
        let name = format!("{revision}:{}", path::below(file, &self.root)?);
        self.run(&["cat-file", "blob", &name], b"").ok()
    }

    /// The files and folders of the working tree that git ignores.
    pub fn ignored(&self) -> Result<Vec<String>> {
        self.list_files(&["--others", "--ignored", "--exclude-standard", "--directory"])
    }

    /// The files in the index.
    pub fn tracked(&self) -> Result<Vec<String>> {
        self.list_files(&[])
    }

    /// Those of some folders in which a tree, or else the index, has anything.
    pub fn committed<'a>(&self, tree: Option<&str>, folders: &[&'a str]) -> Result<Vec<&'a str>> {
        let list = tree.map_or(vec!["ls-files"], |tree| vec!["ls-tree", "--name-only", tree]);
        let (command, rest) = list.split_at(1);
        let found = self.paths(
            &[&["--literal-pathspecs"], command, &["-z"], rest, &["--"], folders].concat(),
        )?;
        let holds = |folder: &&str| found.iter().any(|it| path::below(it, folder).is_some());
        Ok(folders.iter().copied().filter(holds).collect())
    }

    fn list_files(&self, flags: &[&str]) -> Result<Vec<String>> {
        self.paths(&[&["ls-files", "-z"], flags].concat())
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let output = self.run(arguments, b"")?;
        Ok(records(&output)
            .map(|name| path::join(&self.root, name.trim_end_matches('/')))
            .collect())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        match &self.git_folder {
            Some(folder) => command.args(["-C", folder, "--git-dir=.", "--work-tree=."]),
            None => command.args(["-C", &self.root]),
        };
        command.arg("--no-optional-locks").args(arguments);
        command.envs(self.attributes.iter().map(|tree| ("GIT_ATTR_SOURCE", tree)));
        // A hook that runs bunraku has these set for its own repository and folder.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, b"")?).trim_end_matches('\n').to_owned())
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut child = self.command(arguments).spawn().map_err(cannot_run)?;
        let pipe = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If git stops reading, its exit status tells why.
            scope.spawn(move || pipe.map(|mut pipe| pipe.write_all(input)));
            child.wait_with_output()
        });
        let output = output.map_err(cannot_run)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(error!(Git, "`git {}` failed in {}: {}", arguments[0], self.root, complaint.trim()))
    }
}

fn cannot_run(cause: io::Error) -> Diagnostic {
    error!(Git, "cannot run git: {cause}")
}

/// The records of output that was asked for with `-z`. Code cannot spell a name that is not UTF-8.
fn records(output: &[u8]) -> impl Iterator<Item = &str> {
    let all = output.strip_suffix(b"\0").map(|all| all.split(|byte| *byte == 0));
    all.into_iter().flatten().map(|record| str::from_utf8(record).unwrap_or("\u{fffd}"))
}
