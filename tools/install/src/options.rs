//! What the caller says, over and above a list of modules.

use std::fmt;
use std::sync::Arc;

use bunraku_model::Dialect;
use bunraku_project::files;
use bunraku_project::fleet::Progress;

use crate::sources::git;

/// The Forge of a list that names none.
pub const PUBLIC_FORGE: &str = "https://forgeapi.puppet.com";

/// The repository of FacterDB.
pub const FACTERDB: &str = "https://github.com/voxpupuli/facterdb.git";

/// The release of FacterDB that is installed.
pub const FACTERDB_TAG: &str = "4.2.0";

/// How to install. The default downloads, through the user's cache.
#[derive(Clone)]
pub struct InstallOptions {
    /// The folder of the cache, which several runs can share.
    pub cache: Option<String>,
    /// Whether to go without the network. A branch is then where it was last seen.
    pub is_offline: bool,
    /// How many modules to fetch at once. Downloads mostly wait, so it can be more than the cores.
    pub threads: usize,
    /// Who hears how far that has come.
    pub progress: Arc<dyn Progress>,
    /// The Forge to use in place of any that a list names.
    pub forge: Option<String>,
    /// The key for that Forge, or for the public one. No other gets it.
    pub forge_key: Option<String>,
    /// What `:control_branch` stands for, if not the branch that is checked out.
    pub branch: Option<String>,
    /// What a list of modules finds in `ENV`.
    pub variables: Vec<(String, String)>,
    /// Whether FacterDB comes too. `None` is for a folder that has `spec`, and lets it fail.
    pub with_facterdb: Option<bool>,
    /// The git repository of FacterDB.
    pub facterdb: String,
    /// The version that the `puppet_version` of a fixture is held against.
    pub dialect: Dialect,
}

impl Default for InstallOptions {
    fn default() -> InstallOptions {
        InstallOptions {
            cache: files::cache_folder(),
            is_offline: false,
            threads: 8,
            progress: Arc::new(()),
            forge: None,
            forge_key: std::env::var("FORGE_API_KEY").ok().filter(|key| !key.is_empty()),
            branch: None,
            variables: Vec::new(),
            with_facterdb: None,
            facterdb: FACTERDB.to_owned(),
            dialect: Dialect::default(),
        }
    }
}

impl InstallOptions {
    /// These options, with the branch that is checked out in a folder unless they name one.
    pub fn in_checkout(&self, folder: &str) -> InstallOptions {
        let branch = self.branch.clone().or_else(|| git::current_branch(folder));
        InstallOptions { branch, ..self.clone() }
    }
}

/// It leaves out the key and the addresses, which can hold passwords.
impl fmt::Debug for InstallOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("InstallOptions");
        fields
            .field("cache", &self.cache)
            .field("is_offline", &self.is_offline)
            .finish_non_exhaustive()
    }
}
