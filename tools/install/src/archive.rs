//! Unpacking an archive that may be a stranger's.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use bunraku_model::{Result, bail, error};
use tar::EntryType;

/// The size of the largest module, unpacked.
pub const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// How many files and folders a module can have.
pub const MAX_ENTRIES: usize = 200_000;

/// What becomes of the symlinks in an archive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Links {
    Kept,
    Dropped,
}

/// Unpacks a tar stream into an empty folder.
///
/// Symlinks are made last of all, when every folder exists. So nothing is written through one.
pub(crate) fn unpack(stream: impl Read, folder: &Path, links: Links) -> Result<()> {
    let damaged = |cause: io::Error| error!(BadArchive, "the archive cannot be unpacked: {cause}");
    // Headers count too, since a long name is as large as it says.
    let mut archive = tar::Archive::new(stream.take(2 * MAX_UNPACKED_BYTES));
    let (mut bytes, mut symlinks) = (0_u64, Vec::new());
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        let (kind, name) =
            (entry.header().entry_type(), entry.path().map_err(damaged)?.into_owned());
        let Some(target) = place(folder, &name)? else { continue };
        let link = entry.link_name().map_err(damaged)?.unwrap_or_default().into_owned();
        let twin = if kind == EntryType::Link { place(folder, &link)? } else { None };
        let twin_bytes = twin.as_ref().and_then(|twin| twin.metadata().ok()).map(|it| it.len());
        bytes = bytes.saturating_add(twin_bytes.unwrap_or(entry.size()));
        if bytes > MAX_UNPACKED_BYTES || count >= MAX_ENTRIES {
            let most = MAX_UNPACKED_BYTES >> 30;
            bail!(Limit, "the archive is past the limit of {most} GiB or {MAX_ENTRIES} files");
        }
        let is_program = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(true).mode(if is_program {
            0o755
        } else {
            0o644
        });
        fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(damaged)?;
        match (kind, twin) {
            (EntryType::Directory, _) => fs::create_dir_all(&target).map_err(damaged)?,
            (EntryType::Regular | EntryType::Continuous, _) => {
                let mut file = options.open(&target).map_err(damaged)?;
                io::copy(&mut entry, &mut file).map_err(damaged)?;
            }
            (EntryType::Link, Some(twin)) => _ = fs::copy(twin, &target).map_err(damaged)?,
            (EntryType::Symlink, _) if links == Links::Kept => symlinks.push((link, target)),
            (EntryType::Symlink | EntryType::XGlobalHeader, _) => {}
            _ => bail!(BadArchive, "{name:?} in the archive is neither a file nor a folder"),
        }
    }
    symlinks.into_iter().try_for_each(|(link, target)| symlink(link, target)).map_err(damaged)
}

/// Where an entry goes. One in a `.git` is left out, since git would run the hooks there.
fn place(folder: &Path, name: &Path) -> Result<Option<PathBuf>> {
    if name.components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir)) {
        bail!(BadArchive, "{name:?} in the archive leads outside its folder");
    }
    let is_git = name.iter().any(|part| part.eq_ignore_ascii_case(".git"));
    Ok((!is_git).then(|| folder.join(name)))
}
