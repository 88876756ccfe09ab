//! The files and folders of secrets that `--mask` and each side name.

use bunraku_eval::host::{Disk, HostError, Item, Store, path};
use bunraku_eval::node::read_value;
use bunraku_model::mask::Mask;
use bunraku_model::{Result, Source, error};
use bunraku_project::config::SecretPaths;
use bunraku_project::{Project, files};

use super::Code;
use super::config::Written;
use super::origin::{Files, Origin};
use crate::files::Stamps;

/// What is kept secret on both sides. A change must not lay open what the other side keeps so.
#[derive(Default)]
pub(super) struct Secrets {
    /// The paths to mask that the working tree's file and the flags name.
    given: Vec<String>,
    /// Those that a side's own file names, which need not exist on the other.
    of_sides: Vec<String>,
    /// The private keys, which no code may read.
    pub(super) keys: Vec<String>,
}

impl Secrets {
    pub(super) fn find(
        project: &Project,
        sides: &[Files; 2],
        written: &[Option<Written>; 2],
        flags: &[String],
    ) -> Result<Secrets> {
        let mut secrets = Secrets { given: project.config.diff_masks()?, ..Secrets::default() };
        for given in flags {
            secrets.given.push(project.bounds.check(given)?);
        }
        if let Some(file) = project.config.file() {
            secrets.keys = SecretPaths::read(file, project.config.text().as_bytes())?.keys;
        }
        for (side, written) in sides.iter().zip(written) {
            let is_own = matches!(side.origin, Origin::Revision(_) | Origin::Environment(_));
            let Some(Written { file, bytes, .. }) = written.as_ref().filter(|_| is_own) else {
                continue;
            };
            let mut paths = SecretPaths::read(file, bytes).map_err(|error| {
                let label = side.origin.label();
                error.hint(format!("this is the file of {label}, whose masks apply too"))
            })?;
            if let Origin::Environment(_) = &side.origin {
                // The same path of the environment is kept secret on every side.
                let root = &project.options.root;
                let top = side.place_of(root, project);
                for paths in [&mut paths.masks, &mut paths.keys] {
                    let inside = paths.iter().filter_map(|it| path::below(it, &top));
                    let own: Vec<_> = inside.map(|rest| path::join(root, rest)).collect();
                    paths.extend(own.into_iter().filter(|it| files::stays_inside(it, root)));
                }
            }
            secrets
                .of_sides
                .extend(paths.masks.into_iter().map(|it| files::real(&it).unwrap_or(it)));
            secrets.keys.extend(paths.keys);
        }
        Ok(secrets)
    }

    /// The keys, and the paths to mask.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        [&self.keys, &self.given, &self.of_sides].into_iter().flatten().map(String::as_str)
    }

    /// The secrets at the paths to mask, as the disk and each side have them.
    pub(super) fn mask<'a>(
        &self,
        project: &Project,
        sides: impl Iterator<Item = &'a Code>,
        stamps: &mut Stamps,
    ) -> Result<Mask<'static>> {
        let real = |given: &String| {
            let missing = || error!(FileNotFound, "there are no secrets to mask at '{given}'");
            files::real(given).ok_or_else(missing)
        };
        let mut tops = self.given.iter().map(real).collect::<Result<Vec<_>>>()?;
        tops.extend(self.of_sides.iter().cloned());
        tops.sort_unstable();
        tops.dedup();
        let mut mask = Mask::default();
        add(&mut mask, &Disk, &tops, stamps)?;
        for Code { files: side, .. } in sides {
            match &side.origin {
                Origin::Revision(_) => add(&mut mask, &*side.store, &tops, stamps)?,
                Origin::Environment(folder) => {
                    let inside = self.given.iter().chain(&self.of_sides);
                    let inside = inside.filter_map(|it| path::below(it, &project.options.root));
                    let copies = inside.map(|rest| project.bounds.check(&path::join(folder, rest)));
                    let copies = copies.collect::<Result<Vec<_>>>()?;
                    let copies = copies.iter().filter_map(|copy| files::real(copy));
                    add(&mut mask, &Disk, &[copies.collect(), tops.clone()].concat(), stamps)?;
                }
                Origin::WorkingTree | Origin::Catalogs(_) => {}
            }
        }
        Ok(mask)
    }
}

/// Adds the secrets at some real paths: the values of YAML and JSON files, and the text of others.
pub(crate) fn add(
    mask: &mut Mask,
    store: &dyn Store,
    tops: &[String],
    stamps: &mut Stamps,
) -> Result<()> {
    let mut pending = tops.to_vec();
    while let Some(full) = pending.pop() {
        stamps.add(full.clone());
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
