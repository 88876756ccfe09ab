//! Paths as text, since that is how Puppet code, Ruby and catalogs hold them.

use std::borrow::Cow;

/// `path` if it is absolute, or else `path` inside `folder`.
pub fn join(folder: &str, path: &str) -> String {
    match path {
        "" => folder.to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => [folder.trim_end_matches('/'), "/", path].concat(),
    }
}

/// The folder and the last part of an absolute path. The root has neither.
pub fn split(path: &str) -> Option<(&str, &str)> {
    let (folder, name) = path.rsplit_once('/').filter(|(_, name)| !name.is_empty())?;
    Some((if folder.is_empty() { "/" } else { folder }, name))
}

/// The part of `path` below `folder`, which is empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// An absolute path without `.`, `..` and spare slashes, as `File.expand_path` gives it.
pub fn normalize(path: &str) -> Cow<'_, str> {
    let is_spare = |part: &str| matches!(part, "" | "." | "..");
    if path.strip_prefix('/').is_some_and(|rest| !rest.split('/').any(is_spare)) {
        return Cow::Borrowed(path);
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        if part == ".." {
            parts.pop();
        } else if !is_spare(part) {
            parts.push(part);
        }
    }
    Cow::Owned(format!("/{}", parts.join("/")))
}
