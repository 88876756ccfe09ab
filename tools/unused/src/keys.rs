//! The keys of a data file, and how far the fleet has come to using each.

use bunraku_formats::yaml::{aliased_keys, locate_keys};
use bunraku_hiera::{Classes, Format, read_data};
use bunraku_model::{Result, Value};
use bunraku_project::files;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    /// No node that has the file looks the key up.
    Never,
    /// Another file has answered each time.
    Overridden,
    Used,
}

pub(crate) struct Key {
    pub line: u32,
    pub state: Use,
}

/// The keys of a data file, each with its line.
pub(crate) fn read(file: &str, format: Format) -> Result<FxHashMap<String, Key>> {
    let source = files::read_source(file, None)?;
    let (data, text) = (read_data(&source, format, Classes::Data)?.value, source.text());
    let places: FxHashMap<_, _> = locate_keys(text).into_iter().collect();
    let names = data.as_hash().into_iter().flat_map(|all| all.keys().filter_map(Value::as_str));
    let mut keys = FxHashMap::from_iter(names.map(|name| {
        let line = places.get(name).map_or(1, |bytes| source.line(bytes.start as u32));
        (name.to_owned(), Key { line, state: Use::Never })
    }));
    // Hiera itself reads the one, and other keys repeat the values of the rest.
    for needed in aliased_keys(text).iter().map(String::as_str).chain(["lookup_options"]) {
        keys.remove(needed);
    }
    Ok(keys)
}
