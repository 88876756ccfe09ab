//! Files that have no name until they are whole, so that a run which is killed leaves none behind.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::Builder;

/// Writes a file in `folder` that only its owner can read, in place of any that is at `target`.
pub(crate) fn publish(folder: &str, target: &str, bytes: &[u8]) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) = publish_unnamed(folder, target, bytes) {
        return Ok(file);
    }
    let mut draft = hidden().tempfile_in(folder)?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft.persist(target)?)
}

/// Only Linux can give a name to an open file, and not on all file systems.
#[cfg(target_os = "linux")]
fn publish_unnamed(folder: &str, target: &str, bytes: &[u8]) -> io::Result<File> {
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = File::from(open(folder, flags, Mode::RUSR | Mode::WUSR)?);
    file.write_all(bytes)?;
    let own = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    // A link cannot replace a file.
    if link(target.as_ref()).is_err() {
        hidden().make_in(folder, link)?.persist(target)?;
    }
    Ok(file)
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".bunraku-");
    builder
}

/// Texts that wait, all in one file without a name.
pub(crate) struct Waiting<'a> {
    folder: &'a str,
    file: OnceLock<File>,
    end: AtomicU64,
}

/// Where a text waits.
pub(crate) struct Ticket {
    start: u64,
    length: usize,
}

impl<'a> Waiting<'a> {
    pub(crate) fn new(folder: &'a str) -> Waiting<'a> {
        Waiting { folder, file: OnceLock::new(), end: AtomicU64::new(0) }
    }

    pub(crate) fn put(&self, bytes: &[u8]) -> io::Result<Ticket> {
        let start = self.end.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.file()?.write_all_at(bytes, start).map(|()| Ticket { start, length: bytes.len() })
    }

    pub(crate) fn take(&self, Ticket { start, length }: Ticket) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.file()?.read_exact_at(&mut bytes, start).map(|()| bytes)
    }

    fn file(&self) -> io::Result<&File> {
        match self.file.get() {
            Some(file) => Ok(file),
            None => tempfile::tempfile_in(self.folder).map(|new| self.file.get_or_init(|| new)),
        }
    }
}
