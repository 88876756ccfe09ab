//! Installs the modules that a `Puppetfile` or `.fixtures.yml` names.
//!
//! This is the only part of bunraku that downloads. A [`ModuleList`] says what belongs where. An
//! [`Installer`] brings each module into the user's cache, and copies it from there.
//!
//! ```no_run
#![doc = include_str!("../examples/install.rs")]
//! ```
//!
//! A list may come from a stranger: it cannot run a program, or write outside its own folder. The
//! feature `https` adds TLS.

mod archive;
mod cache;
mod dependencies;
mod folder;
mod installer;
mod list;
mod options;
mod sources;
mod tree;

pub use archive::{MAX_ENTRIES, MAX_UNPACKED_BYTES};
pub use installer::{Change, Installed, Installer};
pub use list::{Module, ModuleList, Origin, Part, Version};
pub use options::{FACTERDB, FACTERDB_TAG, InstallOptions, PUBLIC_FORGE};
pub use sources::MAX_DOWNLOAD_BYTES;
