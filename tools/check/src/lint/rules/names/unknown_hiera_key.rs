//! Hiera keys that nothing reads.

use bunraku_formats::yaml::locate_keys;

use crate::index::Found;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown_hiera_key",
    about: "A key that starts with the name of a class ends with one of its parameters, unless \
        code or data looks it up by itself.",
    bad: "ntp::client::prot: 123\n",
    good: "ntp::client::port: 123\n",
    reads: Reads::NamesInData,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let Some(names) = &file.names else { return };
    for (key, span, class) in keys_of_classes(file) {
        let name = key.rsplit(':').next().unwrap_or_default();
        // YAML's aliases read a key that has an anchor.
        let value = file.text[span.end as usize..].trim_start_matches([':', ' ']);
        let may_be_read =
            class.is_open || class.parameter(name).is_some() || value.starts_with('&');
        if !may_be_read && !names.is_looked_up(&key) {
            let known = class.parameters.iter().map(|it| &it.name);
            report
                .add(span, format!("the class '{}' has no parameter '{name}'", class.name))
                .suggest(name, known);
        }
    }
}

/// The keys of a data file that start with the name of a class, each with its place and that class.
pub fn keys_of_classes(file: &File) -> impl Iterator<Item = (String, Span, Found)> {
    locate_keys(file.text).into_iter().filter_map(|(key, bytes)| {
        let class = file.names.as_ref()?.find(Kind::Class, key.rsplit_once("::")?.0)?;
        Some((key, Span::new(bytes.start as u32, bytes.end as u32), class))
    })
}
