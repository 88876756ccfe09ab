//! Arithmetic on POSIX path names. Nothing here looks at a file.

/// The names between the slashes of a path.
pub(super) fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

/// The last name of a path, without `suffix`. The suffix `.*` stands for any extension.
pub(super) fn basename<'p>(path: &'p str, suffix: &str) -> &'p str {
    let Some(name) = components(path).next_back() else { return &path[..path.len().min(1)] };
    if suffix == ".*" {
        return &name[..name.len() - extname(name).len()];
    }
    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// All of a path but its last name.
pub(super) fn dirname(path: &str) -> &str {
    let slashes = path.len() - path.trim_start_matches('/').len();
    let path = &path[slashes.saturating_sub(1)..];
    match path
        .trim_end_matches('/')
        .rsplit_once('/')
        .map(|(parent, _)| parent.trim_end_matches('/'))
    {
        None if slashes == 0 => ".",
        None | Some("") => "/",
        Some(parent) => parent,
    }
}

/// The extension of the last name, with its dot. The dots that hide a file start no extension.
pub(super) fn extname(path: &str) -> &str {
    let name = basename(path, "").trim_start_matches('.');
    name.rfind('.').map_or("", |dot| &name[dot..])
}

/// Appends `part` as `File.join` does: the slashes that `part` starts with replace those that end
/// `path`.
pub(super) fn join(path: &mut String, part: &str) {
    if part.starts_with('/') {
        path.truncate(path.trim_end_matches('/').len());
    } else if !path.ends_with('/') {
        path.push('/');
    }
    path.push_str(part);
}

/// The shortest path that names the same file if there are no symbolic links.
pub(super) fn clean(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut names = Vec::new();
    for name in components(path) {
        match name {
            "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            ".." if absolute => {}
            _ => names.push(name),
        }
    }
    match (absolute, names.join("/")) {
        (true, names) => format!("/{names}"),
        (false, names) if names.is_empty() => ".".to_owned(),
        (false, names) => names,
    }
}

/// `Pathname#+`: only the dots where the two paths meet are resolved.
pub(super) fn append(base: &str, relative: &str) -> String {
    if relative.starts_with('/') {
        return relative.to_owned();
    }
    let (mut base, mut rest) = (base, relative);
    loop {
        while let Some(after) = without_first(rest, ".") {
            rest = after;
        }
        let Some(last) = components(base).next_back() else { break };
        let named = base.trim_end_matches('/');
        match without_first(rest, "..") {
            _ if last == "." => {}
            Some(after) if last != ".." => rest = after,
            _ => {
                base = named;
                break;
            }
        }
        base = &named[..named.len() - last.len()];
    }
    let at_root = !base.is_empty() && components(base).next().is_none();
    while at_root && let Some(after) = without_first(rest, "..") {
        rest = after;
    }
    match (base, rest) {
        ("", "") => ".".to_owned(),
        (_, "") if at_root => "/".to_owned(),
        _ if at_root || base.is_empty() || rest.is_empty() => format!("{base}{rest}"),
        _ => format!("{base}/{rest}"),
    }
}

/// What follows the first name of a relative path, if that is `name`.
fn without_first<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    let after = path.strip_prefix(name)?;
    (after.is_empty() || after.starts_with('/')).then(|| after.trim_start_matches('/'))
}

/// The way from `base` to `path`, or why there is none.
pub(super) fn relative_from(path: &str, base: &str) -> Result<String, String> {
    let (path, base) = (clean(path), clean(base));
    if path.starts_with('/') != base.starts_with('/') {
        let prefix = if path.starts_with('/') { "/" } else { "" };
        return Err(format!("different prefix: {prefix:?} and {base:?}"));
    }
    let [down, up] =
        [&path, &base].map(|path| components(path).filter(|name| *name != ".").collect::<Vec<_>>());
    let shared = down.iter().zip(&up).take_while(|(a, b)| a == b).count();
    if up[shared..].contains(&"..") {
        return Err(format!("base_directory has ..: {base:?}"));
    }
    Ok(clean(&[&vec![".."; up.len() - shared], &down[shared..]].concat().join("/")))
}

/// The path and each of its parents, longest first.
pub(super) fn ancestors(path: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = path;
    while components(rest).next().is_some() {
        rest = rest.trim_end_matches('/');
        found.push(rest);
        rest = rest.trim_end_matches(|c| c != '/');
    }
    found.extend(rest.get(..1));
    found
}
