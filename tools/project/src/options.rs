//! What the caller says of a project, over and above `bunraku.toml`.

use bunraku_model::Dialect;

use crate::DefinedNodes;
use crate::config::ConfigChoice;

/// Where the code is, and what stands in for its server.
///
/// Each field is a flag of `bunraku compile`, and wins over the same key of `bunraku.toml`. Relative
/// paths start at the current folder. The default opens the current folder.
#[derive(Clone, Debug, Default)]
pub struct ProjectOptions {
    /// Which `bunraku.toml` to read.
    pub config: ConfigChoice,
    /// The version of the language.
    pub dialect: Option<Dialect>,
    /// The environment's folder.
    pub environment: Option<String>,
    /// The environment's name, if it is not the folder's.
    pub environment_name: Option<String>,
    /// The main manifest: a file, a folder, or `-` for standard input.
    pub manifest: Option<String>,
    /// Code to use as the main manifest.
    pub code: Option<String>,
    /// The module path, in place of that in `environment.conf`.
    pub modulepath: Option<Vec<String>>,
    /// What `$basemodulepath` stands for.
    pub basemodulepath: Option<Vec<String>>,
    /// The global `hiera.yaml`.
    pub hiera_config: Option<String>,
    /// Paths of the server, each with the local file or folder that stands in for it.
    pub map: Vec<(String, String)>,
    /// Folders whose files are laid over the environment.
    pub overlay: Vec<String>,
    /// The server's settings, by name.
    pub settings: Vec<(String, String)>,
    /// A last Hiera layer, for fakes.
    pub hiera_fallback: Option<String>,
    /// The private keys for eyaml values.
    pub eyaml_keys: Vec<String>,
    /// Whether encrypted and missing Hiera values get stand-ins.
    pub placeholders: bool,
    /// Folders of Puppet-language functions that add to or replace any function.
    pub stubs: Vec<String>,
    /// A file of fixed results for what code asks of the outside.
    pub answers: Option<String>,
    /// Whether `generate()` may run programs.
    pub allow_exec: bool,
    /// Whether `<<| |>>` collects from the fleet.
    pub collect_exported: bool,
    /// When the node definitions give nodes.
    pub defined_nodes: DefinedNodes,
    /// Whether what `info()` and `debug()` log is dropped.
    pub quiet: bool,
    /// Further files and folders that code may read.
    pub readable: Vec<String>,
    /// Files that code must not read, wherever they are.
    pub hidden: Vec<String>,
    /// Whether environments follow their files. See [`Environments::refresh`](crate::Environments::refresh).
    pub is_watched: bool,
}

impl ProjectOptions {
    /// Every local path that these options name.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        let single = [&self.environment, &self.hiera_config, &self.hiera_fallback, &self.answers];
        let manifest = self.manifest.iter().filter(|manifest| *manifest != "-");
        let modules = [&self.modulepath, &self.basemodulepath].into_iter().flatten();
        let lists = [&self.overlay, &self.eyaml_keys, &self.stubs, &self.readable, &self.hidden];
        let mapped = self.map.iter().map(|(_, local)| local);
        single
            .into_iter()
            .flatten()
            .chain(manifest)
            .chain(modules.chain(lists).flatten())
            .chain(mapped)
    }
}
