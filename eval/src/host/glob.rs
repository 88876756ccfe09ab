//! Ruby's `Dir.glob`, over a host.

use bunraku_model::Result;
use bunraku_primitives::glob::{self, Child, Tree};
use bunraku_primitives::wildcard::{MAX_ALTERNATIVES, expand_braces};

use super::{Entry, Host, Kind};
use crate::limits;

pub(super) fn find(host: &(impl Host + ?Sized), pattern: &str) -> Result<Vec<String>> {
    let patterns = expand_braces(pattern)
        .ok_or_else(|| limits::exceeded(MAX_ALTERNATIVES, "alternatives in one file pattern"))?;
    let (mut files, mut found) = (Files { host, fault: None }, Vec::new());
    for pattern in patterns.iter().filter(|pattern| pattern.starts_with('/')) {
        glob::find(&mut files, pattern, 0, &mut found);
    }
    files.fault.map_or(Ok(found), Err)
}

struct Files<'a, H: ?Sized> {
    host: &'a H,
    /// A folder that the server could list and we cannot, whose files would be missed in silence.
    fault: Option<bunraku_model::Diagnostic>,
}

impl<H: Host + ?Sized> Tree for Files<'_, H> {
    fn children(&mut self, folder: &str) -> Option<Vec<Child>> {
        let folder = folder.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(folder);
        match self.host.list(folder) {
            Ok(entries) => Some(entries.into_iter().map(Child::from).collect()),
            Err(error) => {
                if !error.is_absent() && self.host.is_folder(folder) {
                    self.fault.get_or_insert_with(|| error.to_error(folder));
                }
                None
            }
        }
    }

    fn is_folder(&mut self, path: &str) -> Option<bool> {
        self.host.kind(path).ok().map(|kind| kind == Kind::Folder)
    }
}

impl From<Entry> for Child {
    fn from(Entry { name, kind, is_link }: Entry) -> Child {
        Child { name, is_folder: kind == Kind::Folder, is_link }
    }
}
