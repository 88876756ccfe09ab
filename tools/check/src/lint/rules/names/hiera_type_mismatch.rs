//! Hiera values that their parameter refuses.

use bunraku_model::Value;
use rustc_hash::FxHashSet;

use super::unknown_hiera_key::keys_of_classes;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "hiera_type_mismatch",
    about: "The value of a class's parameter has its type. Values that are interpolated, encrypted \
        or subject to `lookup_options` are not checked.",
    bad: "ntp::client::port: '123'\n",
    good: "ntp::client::port: 123\n",
    foretells: &[DiagnosticCode::TypeMismatch],
    reads: Reads::NamesInData,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let (Some(names), Some(Ok(Value::Hash(data)))) = (&file.names, &file.data) else { return };
    // The last of two equal keys is the one that counts.
    let (keys, mut seen) = (keys_of_classes(file).collect::<Vec<_>>(), FxHashSet::default());
    for (key, span, class) in keys.iter().rev().filter(|(key, ..)| seen.insert(key)) {
        let name = key.rsplit(':').next().unwrap_or_default();
        // Null asks for the default.
        if let Some(value) = data.get(key.as_str()).filter(|value| !value.is_undef())
            && let Some(written) = class.parameter(name).and_then(|it| it.data_type.as_ref())
            && let Some(message) = names.mismatch(written, value, name)
            && !["%{", "ENC["].iter().any(|mark| value.to_string().contains(mark))
            && !names.has_options(key)
        {
            report.add(*span, message);
        }
    }
}
