//! Facts on disk: a file, a folder of files, or an export of many nodes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_model::{Result, Source, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::facts::Facts;
use crate::files::{self, stays_inside};

const ENDINGS: [&str; 4] = ["json", "yaml", "yml", "facts"];
/// A file in a folder that is larger than this may be an export, and is worth a look.
const LARGE_FILE_BYTES: u64 = 256 << 10;

/// Where the facts of mostly one node are.
pub enum Stored {
    /// The one file that the user named. It may be a pipe, so it is read just once.
    Given(Arc<Source>),
    /// A file in a folder, whose name stands in for a node's if the facts hold none.
    InFolder(String),
    /// One element of an export, which is read apart so that the whole is never in memory.
    Part(Arc<str>, Range<u64>),
}

impl Stored {
    /// What a path holds. Symlinks inside the `repository` may not lead out of it.
    pub fn index(given: &str, repository: &str) -> Result<Vec<Stored>> {
        let about = fs::metadata(given).ok().filter(|_| given != "-");
        if about.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Stored::index_folder(given, repository);
        }
        match about.filter(fs::Metadata::is_file).and_then(|_| parts(given)) {
            Some(parts) => Ok(parts),
            None => Ok(vec![Stored::Given(files::read_source(given, None)?)]),
        }
    }

    fn index_folder(folder: &str, repository: &str) -> Result<Vec<Stored>> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|cause| files::unreadable(folder, cause))?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let is_under_test = stays_inside(folder, repository);
        let mut found = Vec::with_capacity(entries.len());
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
            if name.starts_with('.')
                || !ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
            {
                continue;
            }
            let file = path::join(folder, &name);
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            if is_link && is_under_test && !stays_inside(&file, repository) {
                bail!(Outside, "the facts file '{file}' is a symlink that leaves the repository");
            }
            match fs::metadata(&file) {
                Ok(about) if !about.is_file() => {}
                Ok(about) if about.len() > LARGE_FILE_BYTES => {
                    found.extend(parts(&file).unwrap_or_else(|| vec![Stored::InFolder(file)]));
                }
                _ => found.push(Stored::InFolder(file)),
            }
        }
        Ok(found)
    }

    pub fn read(&self) -> Result<Vec<Facts>> {
        match self {
            Stored::Given(source) => Facts::read(source),
            Stored::InFolder(file) => {
                let mut nodes = Facts::read(&files::read_source(file, None)?)?;
                if let [only] = &mut nodes[..] {
                    only.name = only.name.take().or_else(|| self.stem().map(str::to_owned));
                }
                Ok(nodes)
            }
            Stored::Part(file, range) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                let read =
                    File::open(&**file).and_then(|all| all.read_exact_at(&mut bytes, range.start));
                read.map_err(|cause| files::unreadable(file, cause))?;
                Facts::read(&Source::decode(&self.origin(), bytes)?)
            }
        }
    }

    /// The name of a file in a folder without its ending, which is mostly that of its node.
    pub fn stem(&self) -> Option<&str> {
        if let Stored::InFolder(file) = self { Path::new(file).file_stem()?.to_str() } else { None }
    }

    pub fn origin(&self) -> String {
        match self {
            Stored::Given(source) => files::shorten(source.path().map_or("", |path| path)).into(),
            Stored::InFolder(file) => files::shorten(file).to_owned(),
            Stored::Part(file, range) => {
                format!("{} at byte {}", files::shorten(file), range.start)
            }
        }
    }
}

/// The elements of a file that is a sound JSON array of objects. Any other is left to the readers,
/// which explain faults.
fn parts(file: &str) -> Option<Vec<Stored>> {
    let mut reader = BufReader::new(File::open(file).ok()?);
    let (file, mut parts) = (Arc::<str>::from(file), Vec::new());
    let mut expected = b'[';
    while let Some(mark) = peek(&mut reader) {
        reader.consume(1);
        if mark == b']' && !parts.is_empty() {
            return peek(&mut reader).is_none().then_some(parts);
        }
        if mark != expected || peek(&mut reader)? != b'{' {
            return None;
        }
        let start = reader.stream_position().ok()?;
        IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut reader)).ok()?;
        parts.push(Stored::Part(file.clone(), start..reader.stream_position().ok()?));
        expected = b',';
    }
    None
}

/// The next byte that is not white space.
fn peek(reader: &mut impl BufRead) -> Option<u8> {
    loop {
        match *reader.fill_buf().ok()?.first()? {
            byte if byte.is_ascii_whitespace() => reader.consume(1),
            byte => return Some(byte),
        }
    }
}
