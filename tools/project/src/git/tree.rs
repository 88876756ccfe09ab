//! The disk as it would be with another revision checked out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use bunraku_eval::host::{Disk, HostError, HostResult, Item, Store, path};
use bunraku_model::{Result, bail};
use parking_lot::Mutex;

use super::submodules::GITLINK;
use super::{Repository, Submodule, cannot_run, records};

/// A store that has a revision's files where the working tree is, and the disk's elsewhere.
pub struct GitTree {
    root: String,
    /// The repository itself, and then its submodules.
    sources: Vec<ObjectReader>,
    blobs: HashMap<String, Blob>,
    folders: HashMap<String, BTreeMap<String, Item>>,
    /// The files and folders of the working tree that stay, as ignored ones would in a checkout.
    shared: HashSet<String>,
    absent: Vec<Submodule>,
}

struct Blob {
    source: usize,
    id: String,
    item: Item,
    is_executable: bool,
    /// Whether a checkout would convert it, as for line endings or git-crypt.
    is_filtered: bool,
}

struct ObjectReader {
    repository: Repository,
    /// A `git cat-file --batch` that runs for as long as the tree is read.
    batch: Mutex<(Child, Option<BufReader<ChildStdout>>)>,
}

impl GitTree {
    /// The tree with this id, plus the `shared` paths of the working tree.
    pub fn open(repository: &Repository, id: &str, shared: &[String]) -> Result<GitTree> {
        let mut tree = GitTree {
            root: repository.root.clone(),
            sources: Vec::new(),
            blobs: HashMap::new(),
            folders: HashMap::from([(repository.root.clone(), BTreeMap::new())]),
            shared: HashSet::new(),
            absent: Vec::new(),
        };
        shared.iter().for_each(|kept| tree.share(kept));
        tree.add(repository, id, &repository.vacant_submodules()?)?;
        Ok(tree)
    }

    /// The submodules that are empty folders here, since their commits are not on this machine or
    /// the working tree has not checked them out.
    pub fn absent_submodules(&self) -> &[Submodule] {
        &self.absent
    }

    fn share(&mut self, kept: &str) {
        self.shared.insert(kept.to_owned());
        if let Ok(item) = Disk.item(kept) {
            self.enter(kept, item);
        }
    }

    fn add(&mut self, repository: &Repository, id: &str, vacant: &[Submodule]) -> Result<()> {
        // Code may read which commit is checked out, and that is no change to it.
        self.share(&path::join(&repository.root, ".git"));
        require_own_attributes(repository, id)?;
        let repository = &Repository { attributes: Some(id.to_owned()), ..repository.clone() };
        // Where the file system has no run bits, git's are not those of a checkout.
        let has_modes = setting(repository, "core.fileMode") != "false";
        let listing = repository.run(&["ls-tree", "-r", "-z", "--full-tree", id], b"")?;
        let entries: Vec<_> =
            records(&listing).filter_map(|entry| entry.split_once('\t')).collect();
        let filtered = filtered(repository, entries.iter().map(|(_, name)| *name))?;
        let mut child = repository.command(&["cat-file", "--batch"]).spawn().map_err(cannot_run)?;
        let (source, answers) = (self.sources.len(), child.stdout.take().map(BufReader::new));
        self.sources.push(ObjectReader {
            repository: repository.clone(),
            batch: Mutex::new((child, answers)),
        });
        for (about, name) in entries {
            let full = path::join(&repository.root, name);
            let object = about.rsplit(' ').next().unwrap_or_default().to_owned();
            if about.starts_with(GITLINK) {
                self.enter(&full, Item::Folder);
                self.folders.entry(full.clone()).or_default();
                let is_vacant = vacant.iter().any(|other| other.path == full);
                let submodule = Submodule { path: full, commit: object };
                match (!is_vacant).then(|| repository.holder_of(&submodule, id)).flatten() {
                    Some(holder) => self.add(&holder, &submodule.commit, vacant)?,
                    None => self.absent.push(submodule),
                }
                continue;
            }
            let item = if about.starts_with("120000") { Item::Link } else { Item::File };
            let is_filtered = item == Item::File && filtered.contains(name);
            let is_executable =
                if has_modes { about.starts_with("100755") } else { Disk.is_executable(&full) };
            self.enter(&full, item);
            self.blobs.insert(full, Blob { source, id: object, item, is_executable, is_filtered });
        }
        Ok(())
    }

    /// Lists a path in its folder, and that folder in those above it.
    fn enter(&mut self, mut full: &str, mut item: Item) {
        while let Some((folder, name)) = path::split(full).filter(|_| full.len() > self.root.len())
        {
            let names = self.folders.entry(folder.to_owned()).or_default();
            if names.insert(name.to_owned(), item) == Some(item) {
                break;
            }
            (full, item) = (folder, Item::Folder);
        }
    }

    fn is_on_disk(&self, full: &str) -> bool {
        let mut above = std::iter::successors(Some(full), |full| Some(path::split(full)?.0));
        path::below(full, &self.root).is_none() || above.any(|part| self.shared.contains(part))
    }

    fn content(&self, full: &str, blob: &Blob) -> HostResult<Vec<u8>> {
        let source = &self.sources[blob.source];
        if !blob.is_filtered {
            return source
                .read(&blob.id)
                .map_err(|cause| HostError::Unreadable(format!("git: {cause}")));
        }
        let name = path::below(full, &source.repository.root).unwrap_or_default();
        let arguments = ["cat-file", "--filters", &format!("--path={name}"), &blob.id];
        let converted = source.repository.run(&arguments, b"");
        converted.map_err(|error| HostError::Unreadable(error.message.clone()))
    }
}

/// An older git knows only the working tree's attributes, which must then be the revision's too.
fn require_own_attributes(repository: &Repository, id: &str) -> Result<()> {
    let is_new_enough = repository.line(&["--attr-source=HEAD", "version"]).is_ok();
    if is_new_enough || repository.git_folder.is_some() {
        return Ok(());
    }
    let names = ["diff", "--name-only", id, "--", ".gitattributes", "*/.gitattributes"];
    if !repository.line(&names)?.is_empty() {
        bail!(Git, "the sides differ in their .gitattributes, and that needs git 2.41 or later");
    }
    Ok(())
}

fn setting(repository: &Repository, name: &str) -> String {
    repository.line(&["config", "--get", name]).unwrap_or_default()
}

/// The names among these that git converts when it checks them out.
fn filtered<'a>(
    repository: &Repository,
    names: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>> {
    let setting = |name| setting(repository, name);
    if setting("core.autocrlf") == "true" || setting("core.eol") == "crlf" {
        return Ok(names.map(str::to_owned).collect());
    }
    let input: String = names.flat_map(|name| [name, "\0"]).collect();
    let query = ["check-attr", "-z", "--stdin", "filter", "eol", "ident", "working-tree-encoding"];
    let output = repository.run(&query, input.as_bytes())?;
    let fields: Vec<_> = records(&output).collect();
    let converts = |row: &&[&str]| !matches!(row[2], "unspecified" | "unset" | "lf");
    Ok(fields.chunks_exact(3).filter(converts).map(|row| row[0].to_owned()).collect())
}

impl ObjectReader {
    fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut batch = self.batch.lock();
        let (Child { stdin: Some(questions), .. }, Some(answers)) = &mut *batch else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        questions.write_all(format!("{id}\n").as_bytes())?;
        // The answer is "ID blob SIZE", the content, and a newline.
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let mut content = vec![0; size.ok_or_else(|| io::Error::other(header.trim_end()))? + 1];
        answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.batch.get_mut().0.wait();
    }
}

impl Store for GitTree {
    fn item(&self, full: &str) -> HostResult<Item> {
        match self.blobs.get(full) {
            Some(blob) => Ok(blob.item),
            None if self.folders.contains_key(full) => Ok(Item::Folder),
            None if self.is_on_disk(full) => Disk.item(full),
            None => Err(HostError::Absent),
        }
    }

    fn read(&self, full: &str) -> HostResult<Vec<u8>> {
        match self.blobs.get(full) {
            Some(blob) => self.content(full, blob),
            None if self.is_on_disk(full) => Disk.read(full),
            None => Err(HostError::Absent),
        }
    }

    fn target(&self, full: &str) -> HostResult<String> {
        match self.blobs.get(full) {
            Some(blob) => Ok(String::from_utf8_lossy(&self.content(full, blob)?).into_owned()),
            None => Disk.target(full),
        }
    }

    fn list(&self, full: &str) -> HostResult<Vec<(String, Item)>> {
        let Some(own) = self.folders.get(full) else {
            return if self.is_on_disk(full) { Disk.list(full) } else { Err(HostError::Absent) };
        };
        let kept = self.is_on_disk(full).then(|| Disk.list(full).ok()).flatten();
        let mut names: BTreeMap<_, _> = kept.into_iter().flatten().collect();
        names.extend(own.clone());
        Ok(names.into_iter().collect())
    }

    fn is_from_disk(&self, full: &str) -> bool {
        !self.blobs.contains_key(full) && self.is_on_disk(full)
    }

    fn is_executable(&self, full: &str) -> bool {
        self.blobs.get(full).map_or_else(|| Disk.is_executable(full), |blob| blob.is_executable)
    }
}
