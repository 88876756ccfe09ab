//! What the caller says, over and above a list of modules.

use bunraku_model::Dialect;
use bunraku_project::files;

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
    /// The Forge to use in place of any that a list names.
    pub forge: Option<String>,
    /// The key for that Forge, or for the public one. No other gets it.
    pub forge_key: Option<String>,
    /// What `:control_branch` stands for, if not the branch that is checked out.
    pub branch: Option<String>,
    /// The names of the environment variables that a list may read.
    pub variables: Vec<String>,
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
