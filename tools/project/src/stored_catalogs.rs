//! Catalogs that an earlier run, a server or PuppetDB has stored.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_model::{Result, Source, bail, error};
use serde::Deserialize;

use crate::catalogs::catalog_names;
use crate::nodes::archive;
use crate::nodes::stored::{Stored, is_unpacked_export, parts};
use crate::{Bounds, files};

/// The stored catalogs of a fleet, which are read one at a time.
pub struct StoredCatalogs {
    place: String,
    by_name: BTreeMap<String, Stored>,
}

impl StoredCatalogs {
    /// Whether a path looks like something that [`StoredCatalogs::open`] takes.
    pub fn are_at(place: &str) -> bool {
        match Path::new(place).is_file() {
            true => archive::is_archive(place) || place.ends_with(".json"),
            false => is_unpacked_export(place) || !catalog_names(place).is_empty(),
        }
    }

    /// Opens a folder of `NODE.json`, what `puppetdb export` writes (packed or not), or one file
    /// with PuppetDB's answer to a query for catalogs.
    pub fn open(place: &str, bounds: &Bounds) -> Result<StoredCatalogs> {
        let place = bounds.check(place)?;
        // An export shortens a long name, so that of its file need not be the node's.
        let unnamed = if archive::is_archive(&place) || is_unpacked_export(&place) {
            Stored::catalogs(&place, bounds)?
        } else if Path::new(&place).is_file() {
            parts(&place).unwrap_or_else(|| vec![Stored::InFolder(place.clone())])
        } else {
            let file = |name: String| {
                let file = path::join(&place, &format!("{name}.json"));
                match bounds.check(&file) {
                    Ok(_) => (name, Stored::InFolder(file)),
                    Err(refusal) => (name, Stored::Refused(file, refusal)),
                }
            };
            let by_name = catalog_names(&place).into_iter().map(file).collect();
            return Ok(StoredCatalogs { place, by_name });
        };
        let named = unnamed.into_iter().map(|stored| Ok((name_in(&stored)?, stored)));
        Ok(StoredCatalogs { by_name: named.collect::<Result<_>>()?, place })
    }

    /// The nodes that have a catalog, sorted.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.by_name.keys()
    }

    /// The JSON of a node's catalog.
    pub fn read(&self, node: &str) -> Result<Arc<Source>> {
        let Some(stored) = self.by_name.get(node) else {
            bail!(NoCatalog, "{} has no catalog for '{node}'", files::shorten(&self.place));
        };
        json_in(stored)
    }
}

/// `puppet catalog compile` prints its notices before the catalog.
fn json_in(stored: &Stored) -> Result<Arc<Source>> {
    let whole = stored.source()?;
    let lines = whole.text().trim_start_matches('\u{feff}').split_inclusive('\n');
    let json = lines.skip_while(|line| !line.trim_start().starts_with(['{', '[']));
    Ok(Source::file(whole.path().map_or("", |path| path), json.collect::<String>()))
}

fn name_in(stored: &Stored) -> Result<String> {
    #[derive(Deserialize)]
    struct Head {
        #[serde(alias = "certname")]
        name: Option<String>,
        catalog: Option<Box<Head>>,
    }
    let fault = |cause: &dyn std::fmt::Display| {
        error!(BadCatalog, "{} is no catalog: {cause}", stored.origin())
    };
    let head: Head = serde_json::from_str(json_in(stored)?.text()).map_err(|it| fault(&it))?;
    head.catalog.map_or(head.name, |inner| inner.name).ok_or_else(|| fault(&"it names no node"))
}
