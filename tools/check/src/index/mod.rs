//! Each name's definition and uses, found without running code.
//!
//! Each file has an [`Outline`], which depends on nothing but its text. An [`Index`] finds the file
//! for a name as Puppet's autoloader does, and reads it once. So a question about a definition
//! costs a file or two, only one about all uses reads everything, and an edit costs one file.
//!
//! ```no_run
//! use bunraku_check::index::{Index, Kind};
//! use bunraku_project::{Project, ProjectOptions};
//!
//! let index = Index::open(&Project::open(&ProjectOptions::default())?)?;
//! if let Some(class) = index.find(Kind::Class, "ntp") {
//!     println!("{} has {} parameters", class.place(), class.parameters.len());
//! }
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```

mod built_in;
mod data;
mod outline;
mod places;
mod puppet;
mod resolve;
pub(crate) mod ruby;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::Arc;

use bunraku_eval::Environment;
use bunraku_eval::host::path;
use bunraku_model::{Dialect, Place, Result, Source};
use bunraku_project::Project;
use bunraku_syntax::{Written, parse_written};
pub use outline::{Binding, Definition, Kind, Origin, Outline, Parameter, Scope, Use};
use parking_lot::{Mutex, RwLock};
use places::{Places, Plugins};
pub use resolve::Meaning;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, StrExt};

use crate::FileKind;

/// The names of an environment, or of a module and its fixtures. Threads can share it.
pub struct Index {
    places: Places,
    dialect: Dialect,
    /// The files that have been asked for, absent ones too.
    files: RwLock<FxHashMap<String, Option<Arc<Outline>>>>,
    globals: Lazy<Globals>,
    plugins: Lazy<Plugins>,
    listing: Lazy<Vec<String>>,
    built_in: Arc<Outline>,
}

/// What is known under its name without a file of that name.
struct Globals {
    /// The files of the main manifest.
    main: Vec<Arc<Outline>>,
    /// What they and Puppet itself define.
    definitions: FxHashMap<(Kind, SmolStr), Found>,
}

/// A definition with the file that holds it.
#[derive(Clone, Debug)]
pub struct Found {
    /// The file.
    pub outline: Arc<Outline>,
    at: usize,
}

impl Found {
    /// Each definition of a file.
    pub fn all_in(outline: &Arc<Outline>) -> impl Iterator<Item = Found> + use<> {
        let outline = Arc::clone(outline);
        (0..outline.definitions.len()).map(move |at| Found { outline: Arc::clone(&outline), at })
    }

    /// The definition whose code holds a scope of a file.
    pub fn around(outline: &Arc<Outline>, scope: usize) -> Option<Found> {
        let at = outline.scopes[outline.scopes_around(scope).last()?].definition?;
        Some(Found { outline: Arc::clone(outline), at })
    }

    /// Where its name stands.
    pub fn place(&self) -> Place {
        self.outline.source.place(self.name_span)
    }
}

impl Deref for Found {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.outline.definitions[self.at]
    }
}

impl Index {
    /// The index of a project, which reads only what the project's code may see.
    pub fn open(project: &Project) -> Result<Index> {
        let sandbox = Arc::new(project.sandbox(&project.options)?);
        Ok(Index::of(&Environment::open(sandbox, project.options.clone())?))
    }

    /// The index of an environment's files. It has read none of them yet.
    pub fn of(environment: &Environment) -> Index {
        Index {
            places: Places::of(environment),
            dialect: environment.dialect(),
            files: RwLock::default(),
            globals: Lazy::default(),
            plugins: Lazy::default(),
            listing: Lazy::default(),
            built_in: Arc::new(built_in::outline(environment.dialect())),
        }
    }

    /// The version of the language.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The folder of a module.
    pub fn module(&self, name: &str) -> Option<&str> {
        self.places.modules.get(name).map(String::as_str)
    }

    /// The folder of the module that holds a file.
    pub fn module_of(&self, file: &str) -> Option<&str> {
        let above = std::iter::successors(path::split(file), |(folder, _)| path::split(folder));
        let named = above.filter_map(|(_, name)| self.module(name));
        // A module's own checkout can have any name, and comes first.
        let mut folders = named.chain(self.modules().map(|(_, folder)| folder).take(1));
        folders.find(|folder| path::below(file, folder).is_some())
    }

    /// The folder of the environment, or of the module that is checked out alone.
    pub fn root(&self) -> &str {
        &self.places.root
    }

    /// Whether a file belongs to the main manifest.
    pub fn is_main(&self, file: &str) -> bool {
        self.places.is_main(file)
    }

    /// The text of a file, if the project's code may see it.
    pub fn read(&self, file: &str) -> Option<Arc<Source>> {
        self.places.read(file)
    }

    /// What Puppet itself defines.
    pub fn built_in(&self) -> &Outline {
        &self.built_in
    }

    /// The name and the folder of each module.
    pub fn modules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.places.modules.iter().map(|(name, folder)| (name.as_str(), folder.as_str()))
    }

    /// The folders that hold Hiera data.
    pub fn data_folders(&self) -> Vec<String> {
        self.places.data_folders()
    }

    /// What a name stands for, in any case and with or without a leading `::`.
    pub fn find(&self, kind: Kind, name: &str) -> Option<Found> {
        if kind == Kind::Template {
            return Found::all_in(&self.outline(&self.locate(kind, name)?)?).next();
        }
        let key = (kind, canonical(name));
        let global = self.globals().definitions.get(&key).cloned();
        // A module can replace the resource types that Puppet's packages bring.
        if global.as_ref().is_some_and(|it| it.origin != Origin::BuiltIn || kind == Kind::Function)
        {
            return global;
        }
        let plugins = (!key.1.contains(':')).then(|| self.plugins.get(|| self.places.plugins()));
        let plugin = plugins.and_then(|plugins| plugins.get(&key).cloned());
        let mut files = plugin.into_iter().chain(self.places.candidates(kind, &key.1));
        let is_wanted = |it: &Found| it.kind == kind && it.name.eq_ignore_ascii_case(&key.1);
        files.find_map(|file| Found::all_in(&self.outline(&file)?).find(is_wanted)).or(global)
    }

    /// Whether a module has Ruby for a name with no namespace. Unlike [`Index::find`], this reads
    /// no file.
    pub fn has_plugin(&self, kind: Kind, name: &str) -> bool {
        self.plugins.get(|| self.places.plugins()).contains_key(&(kind, canonical(name)))
    }

    /// The path of the [template](Kind::Template) or the [served file](Kind::File) `module/file`,
    /// if it exists. As for `epp()`, a template's name may lack its `.epp`.
    pub fn locate(&self, kind: Kind, reference: &str) -> Option<String> {
        let (module, rest) = reference.split_once('/')?;
        let file = format!("{}/{}", self.folder_of(kind, module)?, rest.trim_start_matches('/'));
        let with_ending = (kind == Kind::Template).then(|| format!("{file}.epp"));
        std::iter::once(file).chain(with_ending).find(|it| self.places.host.kind(it).is_ok())
    }

    /// Each `module/file` that [`Index::locate`] finds in a module.
    pub fn references_in(&self, kind: Kind, module: &str) -> Vec<String> {
        let (Some(folder), mut files) = (self.folder_of(kind, module), Vec::new()) else {
            return Vec::new();
        };
        self.places.walk(&folder, &|_| true, &mut files);
        let below = files.iter().filter_map(|file| path::below(file, &folder));
        below.map(|rest| format!("{module}/{rest}")).collect()
    }

    fn folder_of(&self, kind: Kind, module: &str) -> Option<String> {
        Some(path::join(
            self.module(module)?,
            if kind == Kind::File { "files" } else { "templates" },
        ))
    }

    /// The outline of the file at an absolute path, unless that cannot be read.
    pub fn outline(&self, file: &str) -> Option<Arc<Outline>> {
        if let Some(known) = self.files.read().get(file) {
            return known.clone();
        }
        let outline = self.places.read(file).map(|source| Arc::new(self.outline_of(&source)));
        // If a text has been put there meanwhile, it is the newer one.
        self.files.write().entry(file.to_owned()).or_insert(outline).clone()
    }

    /// The outline of a text that the caller has parsed, which spares the index reading that file.
    pub fn outline_of_parsed(&self, file: &str, written: &Written) -> Arc<Outline> {
        let known = self.files.read().get(file).cloned().flatten();
        known.filter(|known| known.source.text() == written.text).unwrap_or_else(|| {
            let outline = Arc::new(Outline::of_puppet(&Source::file(file, written.text), written));
            self.files.write().entry(file.to_owned()).or_insert_with(|| Some(Arc::clone(&outline)));
            outline
        })
    }

    fn outline_of(&self, source: &Arc<Source>) -> Outline {
        match source.path().and_then(|path| FileKind::of(path)) {
            Some(FileKind::Puppet(kind)) => {
                Outline::of_puppet(source, &parse_written(source.text(), kind, self.dialect))
            }
            Some(FileKind::Yaml | FileKind::Json) => Outline::of_data(source),
            _ => Outline::of_ruby(source),
        }
    }

    /// The outlines of all files, and of what is built in, in no order.
    pub fn all(&self) -> Vec<Arc<Outline>> {
        let listing = self.listing.get(|| self.places.all_files());
        listing.iter().for_each(|file| drop(self.outline(file)));
        self.files.read().values().flatten().chain([&self.built_in]).cloned().collect()
    }

    /// Takes a text in place of what its file holds, and gives its outline.
    pub fn put(&self, source: &Arc<Source>) -> Arc<Outline> {
        let outline = Arc::new(self.outline_of(source));
        self.files.write().insert(outline.path().to_owned(), Some(Arc::clone(&outline)));
        if self.places.is_main(outline.path()) {
            self.globals.reset();
        }
        outline
    }

    /// Forgets a file that has changed, come or gone. It is read again when it is needed.
    pub fn forget(&self, file: &str) {
        let was_there = self.files.write().remove(file).flatten().is_some();
        self.places.host.refresh();
        if was_there != self.places.host.is_file(file) {
            self.listing.reset();
            self.plugins.reset();
        }
        if self.places.is_main(file) {
            self.globals.reset();
        }
    }

    fn globals(&self) -> Arc<Globals> {
        self.globals.get(|| {
            let files = self.places.main_files();
            let main: Vec<_> = files.iter().filter_map(|file| self.outline(file)).collect();
            let mut definitions = FxHashMap::default();
            for found in main.iter().chain([&self.built_in]).flat_map(Found::all_in) {
                definitions.entry((found.kind, canonical(&found.name))).or_insert(found);
            }
            Globals { main, definitions }
        })
    }
}

/// A name in lower case, and without a leading `::`.
fn canonical(name: &str) -> SmolStr {
    name.strip_prefix("::").unwrap_or(name).to_ascii_lowercase_smolstr()
}

/// A value that is made when it is first needed, and again after a change.
struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy(Mutex::new(None))
    }
}

impl<T> Lazy<T> {
    fn get(&self, make: impl FnOnce() -> T) -> Arc<T> {
        Arc::clone(self.0.lock().get_or_insert_with(|| Arc::new(make())))
    }

    fn reset(&self) {
        *self.0.lock() = None;
    }
}
