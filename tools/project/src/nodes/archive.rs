//! The archive that `puppetdb export` writes.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use bunraku_model::{Result, bail};
use flate2::read::MultiGzDecoder;

use super::stored::Stored;
use crate::files;

/// The size of the largest facts or catalog of one node.
const MAX_ENTRY_BYTES: u64 = 256 << 20;

/// Whether a file's name is that of an archive.
pub fn is_archive(file: &str) -> bool {
    [".tgz", ".tar.gz", ".tar"].iter().any(|ending| file.ends_with(ending))
}

/// The facts of each node.
pub fn index(archive: &str) -> Result<Vec<Stored>> {
    let parts = unpack(archive, "facts").map_err(|cause| files::unreadable(archive, cause))?;
    if parts.is_empty() {
        bail!(BadFacts, "'{archive}' has no folder `facts`, as one of `puppetdb export` has");
    }
    Ok(parts)
}

/// The files of one folder. They go to a file with no name, so that they are not all in memory.
pub fn unpack(archive: &str, wanted: &str) -> io::Result<Vec<Stored>> {
    let packed = io::BufReader::new(File::open(archive)?);
    let reader: Box<dyn Read> = match archive.ends_with(".tar") {
        true => Box::new(packed),
        false => Box::new(MultiGzDecoder::new(packed)),
    };
    let (spool, mut parts, mut start) = (Arc::new(tempfile::tempfile()?), Vec::new(), 0);
    for entry in tar::Archive::new(reader).entries()? {
        let mut entry = entry?;
        let name = entry.path()?.to_string_lossy().into_owned();
        let (folder, file) = name.rsplit_once('/').unwrap_or_default();
        let is_wanted = folder.rsplit('/').next() == Some(wanted) && file.ends_with(".json");
        if !is_wanted || file.starts_with('.') || !entry.header().entry_type().is_file() {
            continue;
        }
        if entry.size() > MAX_ENTRY_BYTES {
            return Err(io::Error::other(format!("{name} in it is past the limit of 256 MiB")));
        }
        let end = start + io::copy(&mut entry, &mut &*spool)?;
        let origin = format!("{name} in {}", files::shorten(archive));
        parts.push(Stored::Part(spool.clone(), start..end, origin));
        start = end;
    }
    Ok(parts)
}
