//! From options and `bunraku.toml` to an open environment.

use std::path::Path;
use std::sync::Arc;

use bunraku_eval::host::{Answers, Host, HostError, Kind, Sandbox, path};
use bunraku_eval::node::read_value;
use bunraku_eval::{Manifest, Options};
use bunraku_model::{Diagnostic, Result, Source, bail, error};

use crate::config::{self, Config};
use crate::{Bounds, DefinedNodes, ProjectOptions, files};

/// Where the code is and what stands in for its server, with every path absolute.
pub struct Project {
    /// Its `bunraku.toml`.
    pub config: Config,
    /// What its environment is opened with.
    pub options: Options,
    /// The folder of all the code under test, which may hold more than the environment.
    pub repository: String,
    /// The folders that no symlink may lead a given path out of.
    pub bounds: Bounds,
    /// Whether `<<| |>>` collects from the fleet.
    pub collects_exported: bool,
    /// Whether the caller has named the environment, which no node can then rename.
    pub(crate) has_given_name: bool,
    pub(crate) is_watched: bool,
    pub(crate) defined_nodes: DefinedNodes,
    maps: Vec<(String, String)>,
    overlays: Vec<String>,
    answers_file: Option<String>,
    key_files: Vec<String>,
    readable: Vec<String>,
    hidden: Vec<String>,
    allows_exec: bool,
    version: Version,
}

/// The repository's files as a revision or a copy has them, if they are not just the disk's.
struct Version(Option<(String, Arc<dyn Host>)>);

impl Version {
    fn host_of(&self, full: &str) -> Option<&dyn Host> {
        let (top, host) = self.0.as_ref()?;
        let has_it = path::below(full, top).is_some() && host.kind(full) != Err(HostError::Absent);
        has_it.then_some(&**host)
    }

    fn read(&self, file: &str) -> Result<Vec<u8>> {
        match self.host_of(file) {
            Some(host) => host.read(file).map_err(|cause| cause.to_error(file)),
            None => files::read(file),
        }
    }

    fn exists(&self, full: &str) -> bool {
        self.host_of(full).is_some() || Path::new(full).exists()
    }

    fn is_folder(&self, full: &str) -> bool {
        self.host_of(full).is_some_and(|host| host.kind(full) == Ok(Kind::Folder))
            || Path::new(full).is_dir()
    }
}

impl Project {
    /// Reads `bunraku.toml`, lays the options over it, and checks that their paths exist.
    pub fn open(chosen: &ProjectOptions) -> Result<Project> {
        let start = files::absolute(chosen.environment.as_deref().unwrap_or("."));
        Project::with(chosen, Config::load(&chosen.config, &start)?, Version(None), None)
    }

    /// This project under the `config` of another version, whose files `host` has. What that lacks
    /// of the paths which are named comes from the disk.
    pub fn version(
        &self,
        chosen: &ProjectOptions,
        config: Config,
        host: Arc<dyn Host>,
    ) -> Result<Project> {
        // A flag's keys may have come through a pipe, which cannot be read again.
        let given_key = self.options.eyaml_key.clone().filter(|_| !chosen.eyaml_keys.is_empty());
        Project::with(chosen, config, Version(Some((self.repository.clone(), host))), given_key)
    }

    fn with(
        chosen: &ProjectOptions,
        config: Config,
        version: Version,
        given_key: Option<Arc<[u8]>>,
    ) -> Result<Project> {
        let start = files::absolute(chosen.environment.as_deref().unwrap_or("."));
        let keys = &config.keys;
        let root = config.either(&chosen.environment, &keys.environment)?;
        let governed = config.folder().filter(|folder| path::below(&start, folder).is_some());
        let root = root.unwrap_or_else(|| governed.unwrap_or(&start).to_owned());

        let mut bounds = Bounds::around(&root);
        governed.into_iter().for_each(|folder| bounds.add(folder));
        bounds.check(&root)?;
        bounds.add(&root);
        chosen.paths().try_for_each(|given| bounds.check(given).map(drop))?;

        let absolute = |given: &[String]| -> Vec<String> {
            given.iter().filter(|path| !path.is_empty()).map(|path| files::absolute(path)).collect()
        };
        let both =
            |written, given| config.paths(written).map(|own| [own, absolute(given)].concat());
        let manifest = match (&chosen.code, chosen.manifest.as_deref()) {
            (Some(code), _) => Some(Manifest::Code(code.clone())),
            (_, Some("-")) => Some(Manifest::Code(files::read_source("-", None)?.text().into())),
            _ => config.either(&chosen.manifest, &keys.manifest)?.map(Manifest::Path),
        };
        let key_files = match absolute(&chosen.eyaml_keys) {
            given if given.is_empty() => config.eyaml_keys()?,
            given => given,
        };
        let key_texts = key_files
            .iter()
            .filter(|_| given_key.is_none())
            .map(|file| version.read(file))
            .collect::<Result<Vec<_>>>()?;
        let settings =
            keys.settings.iter().map(|(key, value)| (key.clone(), config::text_of(value)));
        let options = Options {
            name: chosen.environment_name.clone().or(keys.environment_name.clone()),
            dialect: config.dialect(chosen.dialect)?,
            manifest,
            modulepath: match &chosen.modulepath {
                Some(given) => Some(absolute(given)),
                None => keys.modulepath.as_deref().map(|own| config.paths(own)).transpose()?,
            },
            basemodulepath: match &chosen.basemodulepath {
                Some(given) => absolute(given),
                None => config.paths(&keys.basemodulepath)?,
            },
            hiera_config: config.either(&chosen.hiera_config, &keys.hiera_config)?,
            hiera_fallback: config.either(&chosen.hiera_fallback, &keys.hiera_fallback)?,
            eyaml_key: (!key_texts.is_empty()).then(|| key_texts.join(&b'\n').into()).or(given_key),
            placeholders: chosen.placeholders || keys.placeholders,
            stubs: both(&keys.stubs, &chosen.stubs)?,
            settings: settings.chain(chosen.settings.iter().cloned()).collect(),
            quiet: chosen.quiet,
            ..Options::new(root)
        };

        // A relative path of the server is one inside the environment.
        let seen = |seen: &String| path::join(&options.root, seen);
        let own_maps = keys.map.iter().map(|(from, to)| Ok((seen(from), config.path(to)?)));
        let given_maps = chosen.map.iter().map(|(from, to)| Ok((seen(from), files::absolute(to))));
        let repository = files::repository_of(&options.root).or(config.folder());
        let project = Project {
            collects_exported: chosen.collect_exported || keys.collect_exported,
            has_given_name: chosen.environment_name.is_some(),
            is_watched: chosen.is_watched,
            defined_nodes: chosen.defined_nodes,
            repository: repository.unwrap_or(&options.root).to_owned(),
            maps: own_maps.chain(given_maps).collect::<Result<_>>()?,
            overlays: both(&keys.overlay, &chosen.overlay)?,
            answers_file: config.either(&chosen.answers, &keys.answers)?,
            allows_exec: chosen.allow_exec,
            key_files,
            bounds,
            readable: absolute(&chosen.readable),
            hidden: absolute(&chosen.hidden),
            options,
            config,
            version,
        };
        project.check_paths()?;
        Ok(project)
    }

    /// A misspelt path would otherwise give a catalog that silently lacks what the path holds.
    fn check_paths(&self) -> Result<()> {
        let options = &self.options;
        let folders = [
            ("environment", std::slice::from_ref(&options.root)),
            ("overlay", &self.overlays),
            ("folder of stubs", &options.stubs),
            ("Hiera fallback", options.hiera_fallback.as_slice()),
        ];
        for (role, folders) in folders {
            if let Some(missing) = folders.iter().find(|folder| !self.version.is_folder(folder)) {
                bail!(FileNotFound, "the {role} '{missing}' is not a folder");
            }
        }
        if let Some((seen, local)) = self.maps.iter().find(|(_, local)| !self.version.exists(local))
        {
            bail!(FileNotFound, "'{seen}' is mapped to '{local}', which does not exist");
        }
        if let Some(file) = options.hiera_config.as_ref().filter(|file| !self.version.exists(file))
        {
            bail!(FileNotFound, "the global Hiera file '{file}' does not exist");
        }
        Ok(())
    }

    /// The paths besides the environment and its modules that code may see.
    pub fn extra_paths(&self) -> Vec<&str> {
        let options = &self.options;
        let mut paths: Vec<&str> = self.maps.iter().map(|(_, local)| &**local).collect();
        let folders = self
            .overlays
            .iter()
            .chain(&options.stubs)
            .chain(&options.hiera_fallback)
            .chain(&self.readable);
        paths.extend(folders.map(String::as_str));
        paths.extend(options.hiera_config.as_deref().map(|file| match path::split(file) {
            Some((folder, _)) if !matches!(folder, "/" | "/dev") => folder,
            _ => file,
        }));
        if let Some(Manifest::Path(manifest)) = &options.manifest {
            paths.push(manifest);
        }
        paths
    }

    /// The sandbox for this project's code, opened with `options`.
    pub fn sandbox(&self, options: &Options) -> Result<Sandbox> {
        let mut sandbox = Sandbox::new(&options.root);
        for overlay in &self.overlays {
            sandbox.overlay(overlay);
        }
        for extra in self.extra_paths() {
            sandbox.allow(extra);
        }
        for folder in options.modulepath.iter().flatten().chain(&options.basemodulepath) {
            match self.bounds.holds(folder) {
                true => sandbox.allow(folder),
                false => sandbox.allow_modules(folder),
            };
        }
        for (seen, local) in &self.maps {
            sandbox.map(seen, local);
        }
        for secret in self.key_files.iter().chain(&self.hidden) {
            sandbox.hide(secret);
        }
        // A flag puts its keys in the place of the file's, which are no less secret for that.
        for secret in self.config.eyaml_keys().unwrap_or_default() {
            sandbox.hide(&secret);
        }
        if let Some(file) = &self.answers_file {
            let answers =
                Answers::from_value(&read_value(&Source::decode(file, self.version.read(file)?)?)?);
            sandbox.answers(answers.map_err(|fault| {
                Diagnostic::error(fault.code, format!("{file}: {}", fault.message))
            })?);
        }
        if let Ok(text) = std::env::var("BUNRAKU_NOW") {
            let seconds = text.parse::<u32>().map_err(|_| {
                error!(BadSetting, "BUNRAKU_NOW must be seconds since 1970, not '{text}'")
            })?;
            sandbox
                .stop_clock(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds.into()));
        }
        if self.allows_exec {
            sandbox.allow_exec();
        }
        Ok(sandbox)
    }

    /// The files that were read or looked for to set the project up.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        let files = [self.config.file(), self.answers_file.as_deref()];
        let more = self.key_files.iter().chain(&self.config.candidates);
        files.into_iter().flatten().chain(more.map(String::as_str))
    }
}
