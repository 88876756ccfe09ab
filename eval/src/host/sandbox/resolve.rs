//! From the path that code asks for to the real file.

use std::borrow::Cow;
use std::sync::Arc;

use bunraku_primitives::with_stack;

use super::{NULL_DEVICE, Sandbox};
use crate::host::{HostError, HostResult, Item, Kind, path};

/// How many symlinks one path may pass through. Linux has the same limit.
const MAX_LINKS: u32 = 40;
/// The length of the longest path, as on Linux.
const MAX_PATH_BYTES: usize = 4096;
/// How many folders are remembered. A hierarchy can name one for each node.
const MAX_KEPT_FOLDERS: usize = 1 << 13;

impl Sandbox {
    /// The real path and kind of what code knows as `seen`.
    pub(super) fn locate(&self, seen: &str) -> HostResult<(String, Kind)> {
        let found = self.locate_in_layers(seen);
        if let Err(error) = &found {
            self.misses.note(seen, error);
        }
        found
    }

    pub(super) fn locate_in_layers(&self, seen: &str) -> HostResult<(String, Kind)> {
        if seen.is_empty() || seen.len() > MAX_PATH_BYTES {
            return Err(HostError::Absent);
        }
        if !seen.starts_with('/') {
            return Err(HostError::Outside(seen.to_owned()));
        }
        self.translate(&self.without_dots(seen)?)
            .map(|local| self.admit(&local))
            .find(|found| !matches!(found, Err(HostError::Absent)))
            .unwrap_or(Err(HostError::Absent))
    }

    /// A path without `.` and `..`, taken as a file system does: the folder before `..` must
    /// exist, and a symlink there is followed first.
    pub(super) fn without_dots<'a>(&self, seen: &'a str) -> HostResult<Cow<'a, str>> {
        if !seen.contains("/..") {
            return Ok(path::normalize(seen));
        }
        let mut waiting: Vec<String> = seen.rsplit('/').map(str::to_owned).collect();
        let (mut at, mut links) = ("/".to_owned(), 0);
        while let Some(name) = waiting.pop() {
            if name != ".." {
                at = path::join(&at, if name == "." { "" } else { &name });
                continue;
            }
            let target = self.link_to_folder(&at)?;
            at = path::split(&at).map_or("/", |(above, _)| above).to_owned();
            if let Some(target) = target {
                links += 1;
                if links > MAX_LINKS {
                    return Err(HostError::Unreadable("its symlinks form a loop".to_owned()));
                }
                waiting.push(name);
                waiting.extend(path::join(&at, &target).rsplit('/').map(str::to_owned));
                at = "/".to_owned();
            }
        }
        Ok(Cow::Owned(at))
    }

    /// The target of the symlink at `seen`, if it is one. What code cannot see may be a folder on
    /// the server, and the user's own links are not the server's.
    fn link_to_folder(&self, seen: &str) -> HostResult<Option<String>> {
        let found = |local: &Cow<str>| !matches!(self.admit(local), Err(HostError::Absent));
        let local = self.translate(seen).find(found).ok_or(HostError::Absent)?;
        let is_given = self.allowed.iter().any(|allowed| *allowed == local);
        match (self.admit(&local), path::split(&local)) {
            (Ok((_, Kind::File)), _) => Err(HostError::Absent),
            (Ok((real, _)), Some((above, name))) if real != local && !is_given => {
                Ok(self.store.target(&path::join(&self.real_folder(above)?, name)).ok())
            }
            _ => Ok(None),
        }
    }

    /// The paths on this machine that may stand for a path which code has asked for and may see.
    pub fn local_paths(&self, seen: &str) -> Vec<String> {
        let seen = self.without_dots(seen).unwrap_or_else(|_| path::normalize(seen));
        self.translate(&seen).filter(|local| self.is_allowed(local)).map(Cow::into_owned).collect()
    }

    /// The local paths that may stand for `seen`, topmost first.
    pub(super) fn translate<'a>(&'a self, seen: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        let mapped = self.mapped(seen);
        let is_in = |folder: &String| path::below(&mapped, folder).is_some();
        let is_inside = is_in(&self.root) && !self.kept.iter().any(is_in);
        let layers = if is_inside { &self.layers[..] } else { std::slice::from_ref(&self.root) };
        layers.iter().map(move |layer| match path::below(&mapped, &self.root) {
            Some(rest) if *layer != self.root => Cow::Owned(path::join(layer, rest)),
            _ => mapped.clone(),
        })
    }

    fn mapped<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let apply =
            |(seen, local): &(String, String)| Some(path::join(local, path::below(path, seen)?));
        self.maps.iter().find_map(apply).map_or(Cow::Borrowed(path), Cow::Owned)
    }

    /// Resolves a local path, and holds it against the rules.
    pub(super) fn admit(&self, local: &str) -> HostResult<(String, Kind)> {
        // Checking before the store is asked keeps code from learning what exists outside.
        if local != NULL_DEVICE && !self.is_allowed(local) {
            return Err(HostError::Outside(local.to_owned()));
        }
        let (real, item) = self.follow(local, true)?;
        match item {
            _ if real == NULL_DEVICE => Ok((real, Kind::File)),
            _ if !self.is_allowed(&real) => Err(HostError::Outside(real)),
            _ if self.is_hidden(&real) => Err(HostError::Hidden),
            Item::File => Ok((real, Kind::File)),
            Item::Folder => Ok((real, Kind::Folder)),
            _ => Err(HostError::Unreadable("it is not a regular file".to_owned())),
        }
    }

    /// The path with its symlinks resolved, whether or not code may see it.
    pub(super) fn real_path(&self, local: &str) -> Option<String> {
        let mut walk = Walk { sandbox: self, links: 0, is_for_code: false };
        walk.descend("/", local).ok().map(|(real, _)| real)
    }

    fn is_allowed(&self, path: &str) -> bool {
        self.allowed.iter().any(|allowed| path::below(path, allowed).is_some())
    }

    /// CI systems keep tokens in `.git`, so code sees only which commit is checked out.
    fn is_hidden(&self, real: &str) -> bool {
        let mut in_git = real.split('/').skip_while(|part| !part.eq_ignore_ascii_case(".git"));
        in_git.nth(1).is_some_and(|part| !matches!(part, "HEAD" | "refs" | "packed-refs"))
            || self.hidden.iter().any(|hidden| {
                // The file system may ignore case.
                let start = real.get(..hidden.len()).filter(|s| s.eq_ignore_ascii_case(hidden));
                start.is_some_and(|start| path::below(real, start).is_some())
            })
    }

    fn follow(&self, local: &str, is_for_code: bool) -> HostResult<(String, Item)> {
        match path::split(local) {
            Some(_) if local == NULL_DEVICE => Ok((local.to_owned(), Item::Special)),
            Some(_) if self.is_plain_folder(local) => Ok((local.to_owned(), Item::Folder)),
            Some((folder, name)) => {
                let found = Walk { sandbox: self, links: 0, is_for_code }
                    .step(&self.real_folder(folder)?, name)?;
                if found.1 == Item::Folder && found.0 == local {
                    self.note_plain_folder(local);
                }
                Ok(found)
            }
            None => Ok(("/".to_owned(), Item::Folder)),
        }
    }

    /// Whether `local` is known to be a folder with no symlink on the way to it.
    fn is_plain_folder(&self, local: &str) -> bool {
        let folders = self.folders.read();
        folders.get(local).is_some_and(|known| known.as_deref().is_ok_and(|real| real == local))
    }

    pub(super) fn note_plain_folder(&self, real: &str) {
        self.keep_folder(real, Ok(real.into()));
    }

    fn keep_folder(&self, local: &str, real: HostResult<Arc<str>>) {
        let mut folders = self.folders.write();
        if folders.len() >= MAX_KEPT_FOLDERS {
            folders.clear();
        }
        folders.insert(local.to_owned(), real);
    }

    fn real_folder(&self, local: &str) -> HostResult<Arc<str>> {
        let folders = self.folders.read();
        if let Some(known) = folders.get(local) {
            return known.clone();
        }
        drop(folders);
        // The links on the way down to an allowed folder are the user's own.
        let is_for_code = path::split(local).is_some_and(|(above, _)| self.is_allowed(above));
        let found = with_stack(|| self.follow(local, is_for_code));
        let found = found.and_then(|(real, item)| match item {
            _ if is_for_code && !self.is_allowed(&real) => Err(HostError::Outside(real)),
            Item::Folder => Ok(Arc::from(real)),
            _ => Err(HostError::Absent),
        });
        self.keep_folder(local, found.clone());
        found
    }
}

/// One resolution of symlinks.
struct Walk<'a> {
    sandbox: &'a Sandbox,
    links: u32,
    /// Whether code will learn the result, so that a link that dangles outside must look like any
    /// other that leads there.
    is_for_code: bool,
}

impl Walk<'_> {
    fn descend(&mut self, real_folder: &str, rest: &str) -> HostResult<(String, Item)> {
        let mut at = (real_folder.to_owned(), Item::Folder);
        for name in rest.split('/').filter(|name| !matches!(*name, "" | ".")) {
            at = match at {
                (folder, Item::Folder) => self.step(&folder, name)?,
                _ => return Err(HostError::Absent),
            };
        }
        Ok(at)
    }

    fn step(&mut self, real_folder: &str, name: &str) -> HostResult<(String, Item)> {
        if name == ".." {
            let above = path::split(real_folder).map_or("/", |(above, _)| above);
            return Ok((above.to_owned(), Item::Folder));
        }
        let (sandbox, here) = (self.sandbox, path::join(real_folder, name));
        let item = sandbox.store.item(&here)?;
        if item != Item::Link {
            return Ok((here, item));
        }
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(HostError::Unreadable("its symlinks form a loop".to_owned()));
        }
        let target = sandbox.store.target(&here)?;
        let target = sandbox.mapped(&target);
        let start = if target.starts_with('/') { "/" } else { real_folder };
        self.descend(start, &target).map_err(|error| {
            let target = path::normalize(&path::join(start, &target)).into_owned();
            let is_outside = self.is_for_code && !sandbox.is_allowed(&target);
            if is_outside { HostError::Outside(target) } else { error }
        })
    }
}
