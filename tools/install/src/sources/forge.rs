//! Version 3 of the Forge's API.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bunraku_model::value::{SemVer, SemVerRange};
use bunraku_model::{Result, bail, error};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::web::verify;
use super::{Sources, unpack};
use crate::list::{forge_address, without_password};
use crate::tree::Tree;
use crate::{PUBLIC_FORGE, Part, Version};

/// Leaves out the long texts of each release.
const BRIEFLY: &str = "exclude_fields=readme+changelog+license+reference";

/// How many pages of 100 releases one module can have.
const MAX_PAGES: usize = 100;

#[derive(Deserialize)]
struct ModuleAnswer {
    current_release: Option<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    version: String,
}

#[derive(Deserialize)]
struct Page {
    pagination: Pagination,
    results: Vec<Listed>,
}

#[derive(Deserialize)]
struct Pagination {
    next: Option<String>,
}

#[derive(Deserialize)]
struct Release {
    file_uri: String,
    file_sha256: Option<String>,
    file_md5: Option<String>,
}

struct Forge<'a> {
    sources: &'a Sources,
    address: &'a str,
}

impl Sources {
    pub(super) fn release(
        &self,
        address: &str,
        slug: &str,
        version: &Version,
        part: &Part,
    ) -> Result<Option<Tree>> {
        let forge = Forge { sources: self, address };
        let pinned = |wish: &str, ask: &dyn Fn() -> Result<SemVer>| -> Result<_> {
            let identity = [address, slug, wish];
            if self.options.is_offline
                || !self.fetched.lock().insert(identity.join(" "))
                    && self.cache.pin(&identity).is_some()
            {
                return Ok(self.cache.pin(&identity));
            }
            let version = ask()?.to_string();
            self.cache.set_pin(&identity, &version).map(|()| Some(version))
        };
        let version = match version {
            Version::Exact(version) => Some(version.clone()),
            Version::Latest | Version::Any => pinned("latest", &|| forge.current(slug))?,
            Version::Within(range) => pinned(&range.to_string(), &|| forge.highest(slug, range))?,
        };
        let Some(version) = version else { return Ok(None) };
        self.downloaded(&[address, slug, &version], part, |folder| {
            forge.download(slug, &version, folder)
        })
    }
}

impl Forge<'_> {
    fn current(&self, slug: &str) -> Result<SemVer> {
        let module: ModuleAnswer = self.ask(&format!("/v3/modules/{slug}?{BRIEFLY}"))?;
        module.current_release.ok_or_else(|| error!(Download, "it has no release"))?.version.parse()
    }

    fn highest(&self, slug: &str, range: &SemVerRange) -> Result<SemVer> {
        let mut next = Some(format!("/v3/releases?module={slug}&limit=100&{BRIEFLY}"));
        let (mut versions, mut seen) = (Vec::<SemVer>::new(), HashSet::new());
        while let Some(link) = next {
            let page: Page = self.ask(&link)?;
            if !seen.insert(link) || seen.len() > MAX_PAGES {
                bail!(
                    Limit,
                    "the Forge's list of releases goes in a circle, or past {MAX_PAGES} pages"
                );
            }
            versions.extend(page.results.iter().filter_map(|it| it.version.parse().ok()));
            next = page.pagination.next;
        }
        let fitting = versions.into_iter().filter(|version| range.includes(version));
        let best = fitting.max_by(|a, b| a.is_stable().cmp(&b.is_stable()).then(a.precedence(b)));
        best.ok_or_else(|| error!(Download, "it has no release within {range}"))
    }

    /// Unpacks a release, and gives the module's folder in there.
    fn download(&self, slug: &str, version: &str, folder: &Path) -> Result<PathBuf> {
        let release: Release = self.ask(&format!("/v3/releases/{slug}-{version}?{BRIEFLY}"))?;
        let bytes = self.get(&release.file_uri)?;
        match [release.file_sha256, release.file_md5].map(|sum| sum.filter(|it| !it.is_empty())) {
            [Some(sum), _] => verify::<sha2::Sha256>(&bytes, &sum)?,
            [None, Some(sum)] => verify::<md5::Md5>(&bytes, &sum)?,
            [None, None] => bail!(BadArchive, "the Forge has no checksum for the archive"),
        }
        unpack(&bytes, folder)?;
        let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        let metadata =
            files.filter(|it| it.file_name() == "metadata.json").min_by_key(|it| it.depth());
        let top = metadata.and_then(|metadata| Some(metadata.path().parent()?.to_owned()));
        top.ok_or_else(|| error!(BadArchive, "the archive has no metadata.json"))
    }

    fn ask<T: DeserializeOwned>(&self, link: &str) -> Result<T> {
        serde_json::from_slice(&self.get(link)?).map_err(|fault| {
            error!(
                Download,
                "{} does not answer as a Forge does: {fault}",
                without_password(self.address)
            )
        })
    }

    /// A link with no host goes on from the Forge's address, which may have a path of its own.
    fn get(&self, link: &str) -> Result<Vec<u8>> {
        let (options, own) = (&self.sources.options, format!("{}/", self.address));
        let is_whole = link.starts_with("https://") || link.starts_with("http://");
        let url =
            if is_whole { link.to_owned() } else { own.clone() + link.trim_start_matches('/') };
        // A list must not be able to send the key to a server of its own choice.
        let trusted = forge_address(options.forge.as_deref().unwrap_or(PUBLIC_FORGE))?;
        let key = options
            .forge_key
            .as_deref()
            .filter(|_| self.address == trusted && url.starts_with(&own));
        self.sources.get(&url.replace(' ', "%20"), key)
    }
}
