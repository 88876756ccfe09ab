//! Which modules belong where.

mod address;
mod fixtures;
mod puppetfile;
mod ruby;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use address::{forge_address, git_address, without_password};
use bunraku_eval::host::{Host, path};
use bunraku_model::value::SemVerRange;
use bunraku_model::{Diagnostic, Place, Result, Source, error};
use ruby::Ruby;

use crate::InstallOptions;

/// What a `Puppetfile` or `.fixtures.yml` says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModuleList {
    /// The modules, in the order of the file. None lies within another.
    pub modules: Vec<Module>,
    /// The folders that it fills with modules, even if it now names none for one.
    pub folders: BTreeSet<String>,
    /// What it says to no effect.
    pub warnings: Vec<Diagnostic>,
}

/// One entry of a [`ModuleList`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// Its own folder, which lies inside that of the list.
    pub folder: String,
    /// Where its files come from.
    pub origin: Origin,
    /// Which of them it gets.
    pub part: Part,
    /// Where the list names it.
    pub place: Option<Place>,
}

/// Where a module's files come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A release on a Forge.
    Forge {
        /// The address of the Forge.
        forge: String,
        /// The module, as in `puppetlabs-stdlib`.
        slug: String,
        /// Which release.
        version: Version,
    },
    /// A commit of a git repository.
    Git {
        /// The address of the repository.
        url: String,
        /// Tags, commits or branches, of which the first that exists is taken.
        revisions: Vec<String>,
    },
    /// A `.tar.gz` file on a web server.
    Archive {
        /// Its address.
        url: String,
        /// The checksum that it must have.
        sha256: Option<String>,
    },
    /// A symlink to this path.
    Link(String),
    /// The repository has them itself.
    Local,
    /// Somewhere that bunraku cannot fetch from, as a message words it.
    Unsupported(String),
}

/// Which release of a module to take from a Forge.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    /// This one.
    Exact(String),
    /// The current one, on each run.
    Latest,
    /// The one that is installed, or else the current one.
    Any,
    /// The one that is installed if it fits, or else the highest that does.
    Within(SemVerRange),
}

/// Which of an origin's files make the module. The default is all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// The folder that holds the module, if it is not the top one.
    pub subfolder: Option<String>,
    /// Whether `spec` is left out.
    pub lacks_spec: bool,
}

impl Module {
    /// The name of its folder.
    pub fn name(&self) -> &str {
        path::split(&self.folder).map_or("", |(_, name)| name)
    }

    /// The folder that it lies in.
    pub fn parent(&self) -> &str {
        path::split(&self.folder).map_or("/", |(parent, _)| parent)
    }

    /// Whether another entry puts the same files in the same place.
    pub fn is_like(&self, other: &Module) -> bool {
        (&self.folder, &self.origin, &self.part) == (&other.folder, &other.origin, &other.part)
    }

    /// Gives a message the place where the list names the module.
    pub(crate) fn mark(&self, mut message: Diagnostic) -> Diagnostic {
        message.place = self.place.clone();
        message
    }
}

impl ModuleList {
    /// Runs a `Puppetfile`, which sees only what `host` shows it. `options.branch` stands for
    /// `:control_branch`.
    pub fn puppetfile(host: Arc<dyn Host>, file: &str, options: &InstallOptions) -> Result<Self> {
        let source = read(&*host, file)?;
        let ruby = Ruby::new(host, folder_of(file), options)?;
        puppetfile::read(&source, &ruby, options)?.checked()
    }

    /// Reads the `.fixtures.yml` of the module in `root`. With no file, that module is the only one.
    pub fn fixtures(
        host: Arc<dyn Host>,
        root: &str,
        file: Option<&str>,
        options: &InstallOptions,
    ) -> Result<Self> {
        let source = file.map(|file| read(&*host, file)).transpose()?;
        let name = fixtures::module_name(&*host, root);
        let ruby = Ruby::new(host, root, options)?;
        fixtures::read(source.as_ref(), &name, &ruby, options)?.checked()
    }

    fn checked(mut self) -> Result<ModuleList> {
        let mut taken = BTreeMap::new();
        for module in &self.modules {
            if let Some(first) = taken.insert(&*module.folder, module) {
                let error = error!(BadModuleList, "the module '{}' is named twice", module.name());
                let labels = first.place.clone().into_iter();
                return Err(
                    labels.fold(module.mark(error), |error, it| error.label(it, "first here"))
                );
            }
        }
        // The outer one could bring a symlink that leads the inner one anywhere.
        for module in &self.modules {
            let mut above =
                std::iter::successors(Some(module.parent()), |it| Some(path::split(it)?.0));
            if let Some(outer) = above.find_map(|folder| taken.get(folder)) {
                let [inner, outer] = [module, outer].map(Module::name);
                let error =
                    error!(BadModuleList, "the module '{inner}' would lie inside '{outer}'");
                return Err(module.mark(error));
            }
        }
        self.folders.extend(self.modules.iter().map(|module| module.parent().to_owned()));
        Ok(self)
    }
}

fn read(host: &dyn Host, file: &str) -> Result<Arc<Source>> {
    Source::decode(file, host.read(file).map_err(|error| error.to_error(file))?)
}

fn folder_of(file: &str) -> &str {
    path::split(file).map_or("/", |(folder, _)| folder)
}

/// The absolute form of a folder for modules, which must not lead out of `root`.
fn inside(root: &str, written: &str) -> Result<String> {
    let full = path::normalize(&path::join(root, written)).into_owned();
    let is_hidden = |part: &str| part.eq_ignore_ascii_case(".git") || part == crate::folder::STATE;
    match path::below(&full, root).is_some_and(|rest| !rest.split('/').any(is_hidden)) {
        true => Ok(full),
        false => {
            Err(error!(Outside, "modules cannot go to '{written}', outside the repository's files"))
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The author, if it has one, and the name in `author/name` or `author-name`.
fn split_title(title: &str) -> Result<(Option<&str>, &str)> {
    match title.split_once(['/', '-']) {
        None if is_word(title) => Ok((None, title)),
        Some((author, name)) if is_word(author) && is_word(name) => Ok((Some(author), name)),
        _ => Err(error!(BadModuleList, "'{title}' is no module's name")
            .hint("write `name` or `author/name`, with letters, digits and `_`")),
    }
}

/// A release of `title`. The caller's Forge wins over the list's.
fn on_forge(
    title: &str,
    version: Version,
    listed: Option<&str>,
    options: &InstallOptions,
) -> Result<Origin> {
    let (Some(author), name) = split_title(title)? else {
        let error = error!(BadModuleList, "the Forge needs the author of '{title}'");
        return Err(error.hint(format!("write `AUTHOR/{title}`")));
    };
    let forge = forge_address(options.forge.as_deref().or(listed).unwrap_or(crate::PUBLIC_FORGE))?;
    Ok(Origin::Forge { forge, slug: format!("{author}-{name}"), version })
}

/// The version that a text names, if it is a single one.
fn exact(text: &str) -> Option<Version> {
    let version = text.trim().parse::<bunraku_model::value::SemVer>().ok()?;
    Some(Version::Exact(version.to_string()))
}

fn in_git(root: &str, url: &str, revisions: Vec<String>) -> Result<Origin> {
    let is_unfit = |char: char| char.is_whitespace() || char.is_control() || ":*".contains(char);
    let is_bad =
        |it: &&String| it.is_empty() || it.starts_with(['-', '+']) || it.contains(is_unfit);
    match revisions.iter().find(is_bad) {
        Some(bad) => Err(error!(BadModuleList, "'{bad}' is no tag, commit or branch")),
        None => Ok(Origin::Git { url: git_address(root, url)?, revisions }),
    }
}
