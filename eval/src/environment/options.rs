//! What an environment is opened with.

use std::fmt;
use std::sync::Arc;

use bunraku_model::{Dialect, Result, Value};

use crate::limits::Budget;

/// Where the main manifest comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Manifest {
    /// A file, or a folder whose `.pp` files are read in the order of their paths.
    Path(String),
    /// The code itself.
    Code(String),
}

/// How to open an [`Environment`](super::Environment). Paths are absolute, as the host sees them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The environment's folder.
    pub root: String,
    /// The environment's name, if not that of its folder.
    pub name: Option<String>,
    /// The version of the language.
    pub dialect: Dialect,
    /// The main manifest, if not the one that `environment.conf` names.
    pub manifest: Option<Manifest>,
    /// The module path, if not the one that `environment.conf` names.
    pub modulepath: Option<Vec<String>>,
    /// What `$basemodulepath` stands for.
    pub basemodulepath: Vec<String>,
    /// The global `hiera.yaml`.
    pub hiera_config: Option<String>,
    /// A folder that serves as a last Hiera layer.
    pub hiera_fallback: Option<String>,
    /// The private key that decrypts eyaml values, in PEM form.
    pub eyaml_key: Option<Arc<[u8]>>,
    /// Whether stand-ins take the place of values that cannot be decrypted or found.
    pub placeholders: bool,
    /// Folders of Puppet-language functions that add to or replace any function.
    pub stubs: Vec<String>,
    /// Settings of the server by name, as `puppet.conf` would write their values.
    pub settings: Vec<(String, String)>,
    /// Functions written in Rust, which add to or replace any other.
    pub functions: Vec<CustomFunction>,
    /// Whether `info()` and `debug()` log nothing, and so cost nothing.
    pub quiet: bool,
    /// Whether a compile goes on past each legacy fact and each fault that only `strict` makes one,
    /// and logs it as an error. That gives all the work of an upgrade at once.
    pub surveys: bool,
    /// The folder that relative paths in Ruby start from, if not `/`.
    pub working_folder: Option<String>,
    /// Whether each compile runs all its Ruby itself, and keeps nothing of that for other nodes.
    /// The outcome is the same either way.
    pub unshared: bool,
    /// The memory and time that each compile gets.
    pub budget: Budget,
}

impl Options {
    /// The defaults for the environment in the folder `root`.
    pub fn new(root: impl Into<String>) -> Options {
        Options { root: root.into(), ..Options::default() }
    }
}

type Body = dyn Fn(&[Value]) -> Result<Value> + Send + Sync;

/// A function that the program which embeds the compiler supplies.
#[derive(Clone)]
pub struct CustomFunction {
    pub(crate) name: String,
    pub(crate) body: Arc<Body>,
}

impl CustomFunction {
    /// A function that code calls by `name`.
    pub fn new(
        name: &str,
        body: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> CustomFunction {
        CustomFunction { name: name.to_owned(), body: Arc::new(body) }
    }
}

impl fmt::Debug for CustomFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
