//! The files and folders of secrets that `--mask` and each side name.

use bunraku_eval::host::{HostError, Item, Store, path};
use bunraku_eval::node::read_value;
use bunraku_model::mask::Mask;
use bunraku_model::{Result, Source, error};
use bunraku_project::config::{ConfigChoice, FILE_NAME, SecretPaths};
use bunraku_project::{Project, files};

use crate::side::Origin;

/// The secrets that a side's own `bunraku.toml` names.
pub fn of_side(
    project: &Project,
    choice: &ConfigChoice,
    origin: &Origin,
    store: &dyn Store,
) -> Result<SecretPaths> {
    let start = match origin {
        Origin::Revision(_) => &project.options.root,
        Origin::Environment(folder) => folder,
        Origin::WorkingTree | Origin::Catalogs(_) => return Ok(SecretPaths::default()),
    };
    let start = files::real(start).unwrap_or_else(|| start.clone());
    let top = files::repository_of(&start).unwrap_or(&start);
    let folders = std::iter::successors(Some(&*start), |folder| Some(path::split(folder)?.0));
    let folders = folders.take_while(|folder| folder.len() >= top.len());
    let candidates: Vec<_> = match choice {
        ConfigChoice::Nearest => folders.map(|folder| path::join(folder, FILE_NAME)).collect(),
        ConfigChoice::File(given) => files::real(given).into_iter().collect(),
        ConfigChoice::None => Vec::new(),
    };
    // The file may be a symlink to another of the repository.
    let Some((file, bytes)) = candidates.iter().find_map(|file| {
        let target = store.target(file).ok().filter(|_| store.item(file) == Ok(Item::Link));
        let folder = path::split(file)?.0;
        let real = target.map_or(file.clone(), |target| path::join(folder, &target));
        let real = path::normalize(&real);
        let is_sound = *real == **file || files::stays_inside(&real, top);
        Some((file, store.read(&real).ok().filter(|_| is_sound)?))
    }) else {
        return Ok(SecretPaths::default());
    };
    let mut paths = SecretPaths::read(file, &bytes).map_err(|error| {
        error.hint(format!("this is the file of {}, whose masks apply too", origin.label()))
    })?;
    if let Origin::Environment(_) = origin {
        // The same path of the environment is masked on every side.
        let inside = paths.masks.iter().filter_map(|mask| path::below(mask, &start));
        let own: Vec<_> = inside.map(|rest| path::join(&project.options.root, rest)).collect();
        let root = &project.options.root;
        paths.masks.extend(own.into_iter().filter(|mask| files::stays_inside(mask, root)));
    }
    paths.masks = paths.masks.into_iter().map(|mask| files::real(&mask).unwrap_or(mask)).collect();
    Ok(paths)
}

/// Adds the secrets at some real paths: the values of YAML and JSON files, and the text of others.
pub fn add(mask: &mut Mask, store: &dyn Store, tops: &[String]) -> Result<()> {
    let mut pending = tops.to_vec();
    while let Some(full) = pending.pop() {
        let unreadable = |cause: HostError| cause.to_error(&full);
        match store.item(&full) {
            Ok(Item::File) => add_file(mask, &full, &store.read(&full).map_err(unreadable)?)?,
            Ok(Item::Folder) => {
                let names =
                    store.list(&full).map_err(unreadable)?.into_iter().map(|(name, _)| name);
                pending.extend(
                    names.filter(|name| name != ".git").map(|name| path::join(&full, &name)),
                );
            }
            // A link can be a stranger's, so none is followed. Its target must be masked anyway.
            Ok(Item::Link) => {
                let folder = path::split(&full).map_or("/", |(folder, _)| folder);
                let target = path::join(folder, &store.target(&full).map_err(unreadable)?);
                let target = path::normalize(&target);
                if !tops.iter().any(|top| path::below(&target, top).is_some()) {
                    let error = error!(BadMask, "the symlink '{full}' leads out of the secrets");
                    return Err(error.hint(format!("mask its target too, with `--mask {target}`")));
                }
            }
            Err(cause) if !cause.is_absent() => return Err(unreadable(cause)),
            _ => {}
        }
    }
    Ok(())
}

fn add_file(mask: &mut Mask, file: &str, bytes: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    match path::split(file).map_or(file, |(_, name)| name).rsplit('.').next() {
        // It holds the layout of the secrets, such as the word "data", and none of them.
        _ if file.ends_with("/hiera.yaml") => {}
        Some("yaml" | "yml" | "eyaml" | "json") => {
            // The reader's own message would show the secrets' lines.
            let value = read_value(&Source::file(file, text)).map_err(|fault| {
                let line = fault.place.as_ref().map_or(1, |place| place.line());
                error!(BadMask, "the secrets in '{file}' have a syntax error at line {line}")
            });
            mask.add_values(&value?);
        }
        _ => {
            mask.add(&text);
            for line in text.lines() {
                // A list of passwords, or lines such as `TOKEN="value"`.
                mask.add(line);
                let value = line.split_once(['=', ':']).map_or("", |(_, value)| value.trim());
                mask.add(value.trim_matches(['"', '\'', '=']));
            }
        }
    }
    Ok(())
}
