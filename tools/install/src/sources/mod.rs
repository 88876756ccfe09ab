//! From a module's origin to its files in the cache.

mod forge;
pub(crate) mod git;
mod web;

use std::collections::HashSet;
use std::sync::OnceLock;

use bunraku_model::{Result, bail, error};
use parking_lot::Mutex;
pub use web::MAX_DOWNLOAD_BYTES;

use crate::archive::{self, Links};
use crate::cache::Cache;
use crate::tree::Tree;
use crate::{InstallOptions, Origin, Part};

/// Fetches what the cache lacks, from any thread.
pub(crate) struct Sources {
    pub(crate) cache: Cache,
    pub(crate) options: InstallOptions,
    /// The repositories that this run has brought up to date.
    fetched: Mutex<HashSet<String>>,
    agent: OnceLock<ureq::Agent>,
}

impl Sources {
    pub(crate) fn new(options: InstallOptions) -> Result<Sources> {
        let homeless = || {
            error!(Unwritable, "there is no folder for the cache")
                .hint("set HOME or XDG_CACHE_HOME")
        };
        let cache = Cache::new(options.cache.as_deref().ok_or_else(homeless)?);
        Ok(Sources { cache, options, fetched: Mutex::default(), agent: OnceLock::new() })
    }

    /// The files of an origin, or `None` if they would have to be downloaded, and may not be.
    pub(crate) fn tree(&self, origin: &Origin, part: &Part) -> Result<Option<Tree>> {
        match origin {
            Origin::Forge { forge, slug, version } => self.release(forge, slug, version, part),
            Origin::Git { url, revisions } => self.commit(url, revisions, part),
            Origin::Archive { url, sha256 } => {
                self.downloaded(&[url, sha256.as_deref().unwrap_or_default()], part, |folder| {
                    let bytes = self.get(url, None)?;
                    sha256.iter().try_for_each(|sum| web::verify::<sha2::Sha256>(&bytes, sum))?;
                    unpack(&bytes, folder).map(|()| folder.to_owned())
                })
            }
            Origin::Unsupported(what) => bail!(Unsupported, "bunraku cannot fetch with {what}"),
            Origin::Link(_) | Origin::Local => bail!(Internal, "there is nothing to fetch"),
        }
    }

    fn downloaded(
        &self,
        identity: &[&str],
        part: &Part,
        download: impl FnOnce(&std::path::Path) -> Result<std::path::PathBuf>,
    ) -> Result<Option<Tree>> {
        match self.options.is_offline {
            true => Ok(self.cache.tree(identity, part)),
            false => self.cache.tree_or(identity, part, download).map(Some),
        }
    }
}

/// Unpacks a `.tar.gz` file without its symlinks, as Puppet's tools do.
fn unpack(bytes: &[u8], folder: &std::path::Path) -> Result<()> {
    archive::unpack(flate2::read::MultiGzDecoder::new(bytes), folder, Links::Dropped)
}
