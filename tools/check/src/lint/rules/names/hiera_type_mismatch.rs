//! Hiera values that their parameter refuses.

use super::unknown_hiera_key::keys_of_classes;
use crate::FileKind;
use crate::lint::rules::prelude::*;
use bunraku_hiera::{Classes, Format, read_data};
use rustc_hash::FxHashSet;

pub const RULE: Rule = Rule {
    name: "hiera_type_mismatch",
    about: "The value of a class's parameter has its type. Values that are interpolated, encrypted \
        or subject to `lookup_options` are not checked.",
    bad: "ntp::client::port: '123'\n",
    good: "ntp::client::port: 123\n",
    reads: Reads::NamesInData,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    let format = if file.kind == FileKind::Json { Format::Json } else { Format::Yaml };
    let data = std::cell::LazyCell::new(|| read_data(file.source, format, Classes::Data).ok());
    // The last of two equal keys is the one that counts.
    let (keys, mut seen) = (keys_of_classes(file).collect::<Vec<_>>(), FxHashSet::default());
    for (key, span, class) in keys.iter().rev().filter(|(key, ..)| seen.insert(key)) {
        if let Some(parameter) = key.rsplit(':').next().and_then(|name| class.parameter(name))
        && let Some(written) = &parameter.data_type
        && let Some(value) = data.as_ref().and_then(|it| it.value.as_hash()?.get(key.as_str()))
        && let Some(message) = names.mismatch(written, value, &format!("the parameter '{}'", parameter.name))
        // Null asks for the default.
        && !value.is_undef()
        && !["%{", "ENC["].iter().any(|mark| value.to_string().contains(mark))
        && !names.has_options(key)
        {
            report.add(*span, message);
        }
    }
}
