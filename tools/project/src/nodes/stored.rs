//! Facts on disk: a file, a folder of files, or an export of many nodes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, Result, Source};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::archive;
use crate::facts::Facts;
use crate::{Bounds, files};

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
    Part(Arc<File>, Range<u64>, String),
    /// A file in a folder that may not be read, which costs only its own node.
    Refused(String, Diagnostic),
}

impl Stored {
    /// What a path holds. No symlink may lead out of the `bounds`.
    pub fn index(given: &str, bounds: &Bounds) -> Result<Vec<Stored>> {
        if given != "-" {
            bounds.check(given)?;
        }
        if archive::is_archive(given) {
            return archive::index(given);
        }
        let about = fs::metadata(given).ok().filter(|_| given != "-");
        if about.as_ref().is_some_and(fs::Metadata::is_dir) {
            // An unpacked export has the facts one folder down.
            return match is_unpacked_export(given) {
                true => Stored::index_folder(&bounds.check(&path::join(given, "facts"))?, bounds),
                false => Stored::index_folder(given, bounds),
            };
        }
        match about.filter(fs::Metadata::is_file).and_then(|_| parts(given)) {
            Some(parts) => Ok(parts),
            None => Ok(vec![Stored::Given(files::read_source(given, None)?)]),
        }
    }

    fn index_folder(folder: &str, bounds: &Bounds) -> Result<Vec<Stored>> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|cause| files::unreadable(folder, cause))?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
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
            if is_link && let Err(refusal) = bounds.check(&file) {
                found.push(Stored::Refused(file, refusal));
                continue;
            }
            match fs::metadata(&file) {
                Ok(about) if !about.is_file() => {}
                Ok(about) if about.len() > LARGE_FILE_BYTES => {
                    // Parts keep their file open, which a file for each node must not be.
                    let many = parts(&file).filter(|parts| parts.len() > 1);
                    found.extend(many.unwrap_or_else(|| vec![Stored::InFolder(file)]));
                }
                _ => found.push(Stored::InFolder(file)),
            }
        }
        Ok(found)
    }

    /// The files of the catalogs that lie beside the facts, if a path is an export of PuppetDB.
    pub fn catalogs(given: &str, bounds: &Bounds) -> Result<Vec<Stored>> {
        if archive::is_archive(given) {
            archive::unpack(given, "catalogs").map_err(|cause| files::unreadable(given, cause))
        } else if is_unpacked_export(given) {
            Stored::index_folder(&bounds.check(&path::join(given, "catalogs"))?, bounds)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn source(&self) -> Result<Arc<Source>> {
        match self {
            Stored::Given(source) => Ok(source.clone()),
            Stored::InFolder(file) => files::read_source(file, None),
            Stored::Refused(_, refusal) => Err(refusal.clone()),
            Stored::Part(file, range, origin) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                let read = file.read_exact_at(&mut bytes, range.start);
                read.map_err(|cause| files::unreadable(origin, cause))?;
                Source::decode(origin, bytes)
            }
        }
    }

    pub fn read(&self) -> Result<Vec<Facts>> {
        let mut nodes = Facts::read(&self.source()?)?;
        if let [only] = &mut nodes[..] {
            only.name = only.name.take().or_else(|| self.stem().map(str::to_owned));
        }
        Ok(nodes)
    }

    /// The name of a file in a folder without its ending, which is mostly that of its node.
    pub fn stem(&self) -> Option<&str> {
        let (Stored::InFolder(file) | Stored::Refused(file, _)) = self else { return None };
        Path::new(file).file_stem()?.to_str()
    }

    pub fn origin(&self) -> String {
        match self {
            Stored::Given(source) => files::shorten(source.path().map_or("", |path| path)).into(),
            Stored::InFolder(file) | Stored::Refused(file, _) => files::shorten(file).to_owned(),
            Stored::Part(.., origin) => origin.clone(),
        }
    }
}

pub fn is_unpacked_export(folder: &str) -> bool {
    Path::new(folder).join("export-metadata.json").exists()
}

/// The elements of a file that is a sound JSON array of objects. Any other is left to the readers,
/// which explain faults.
pub fn parts(file: &str) -> Option<Vec<Stored>> {
    let opened = Arc::new(File::open(file).ok()?);
    let (mut reader, mut parts) = (BufReader::new(&*opened), Vec::new());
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
        let origin = format!("{} at byte {start}", files::shorten(file));
        parts.push(Stored::Part(opened.clone(), start..reader.stream_position().ok()?, origin));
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
