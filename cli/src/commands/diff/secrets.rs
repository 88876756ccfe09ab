//! The files and folders of secrets that `--mask` names.

use bunraku_eval::host::{Item, Store, path};
use bunraku_eval::node::read_value;
use bunraku_model::diff::Mask;
use bunraku_model::{Result, Source, error};

use crate::files;

/// How deep the folders and symlinks of secrets may go.
const MAX_DEPTH: usize = 40;

/// Adds the secrets at a real path: each value of a YAML or JSON file, and the text of any other.
pub fn add(mask: &mut Mask, store: &dyn Store, full: &str) -> Result<()> {
    add_below(mask, store, full, 0)
}

fn add_below(mask: &mut Mask, store: &dyn Store, full: &str, depth: usize) -> Result<()> {
    let unreadable = |cause: bunraku_eval::host::HostError| cause.to_error(full);
    if depth > MAX_DEPTH {
        return Err(error!(
            "limit",
            "the secrets at '{full}' are more than {MAX_DEPTH} folders deep"
        ));
    }
    match store.item(full) {
        Ok(Item::Folder) => {
            let names = store.list(full).map_err(unreadable)?.into_iter().map(|(name, _)| name);
            let mut inner = names.filter(|name| name != ".git").map(|name| path::join(full, &name));
            inner.try_for_each(|inner| add_below(mask, store, &inner, depth + 1))
        }
        Ok(Item::File) => add_file(mask, full, &store.read(full).map_err(unreadable)?),
        Ok(Item::Link) => match files::real(full) {
            // A link to a folder above itself adds nothing new.
            Some(real) if path::below(full, &real).is_none() => {
                add_below(mask, store, &real, depth + 1)
            }
            _ => Ok(()),
        },
        Err(cause) if !cause.is_absent() => Err(unreadable(cause)),
        _ => Ok(()),
    }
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
                error!("bad-mask", "the secrets in '{file}' have a syntax error at line {line}")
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
