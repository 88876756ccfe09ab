//! Checks of single files, with no node and no lookup.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Result, Source, warning};

use crate::config::Config;
use crate::data::{Data, validate};
use crate::hierarchy::join;
use crate::read::NO_BREAK_SPACE;
use crate::{Format, Strictness};

/// The faults of a data file: its syntax, and values that a lookup would refuse.
///
/// The latter are warnings, since Puppet minds them only when their key is looked up.
pub fn check_data(source: &Arc<Source>, format: Format, strictness: Strictness) -> Vec<Diagnostic> {
    let data = match Data::parse(Arc::clone(source), format, strictness) {
        Ok(data) => data,
        Err(fault) => return vec![fault],
    };
    let refused = data.entries.iter().filter_map(|(key, value)| {
        let key = key.as_str()?;
        let mut fault = match key.starts_with(NO_BREAK_SPACE) {
            true => {
                warning!(BadData, "this key starts with no-break spaces, which do not indent it")
            }
            false => Strictness::Warning.soften(validate(key, value).err()?).ok()?,
        };
        fault.place = data.place(&[key]);
        Some(fault)
    });
    data.warnings.iter().cloned().chain(refused).collect()
}

/// The faults of a `hiera.yaml` that do not depend on the layer that it is in.
pub fn check_config(source: &Arc<Source>) -> Vec<Diagnostic> {
    match Config::parse(Arc::clone(source)) {
        Ok(config) => config.warnings,
        Err(mut fault) => {
            if fault.place.is_none() {
                fault.place = fault.labels.pop().map(|label| label.place);
            }
            vec![fault]
        }
    }
}

/// The folders in which a `hiera.yaml` looks for data, each up to its first interpolation.
pub fn data_folders(source: &Arc<Source>) -> Result<Vec<String>> {
    let config = Config::parse(Arc::clone(source))?;
    let levels = config.hierarchy.iter().chain(config.default_hierarchy.iter().flatten());
    let fixed = levels.filter_map(|level| level.datadir.split("%{").next());
    Ok(fixed.map(|datadir| join(&config.root, datadir)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(faults: Vec<Diagnostic>) -> Vec<String> {
        faults.iter().map(Diagnostic::to_string).collect()
    }

    #[test]
    fn data_that_a_lookup_would_refuse_or_misread_gets_warnings() {
        let source = Source::file("a.yaml", "ok: 1\nip: ::1\nh:\n\u{a0}x: 1\n");
        assert_eq!(
            lines(check_data(&source, Format::Yaml, Strictness::Error)),
            [
                "a.yaml:2:1: warning[bad-data]: the value of 'ip' holds '::1', which reads as a \
                 Ruby symbol",
                "a.yaml:4:1: warning[bad-data]: this key starts with no-break spaces, which do \
                 not indent it",
            ]
        );
    }

    #[test]
    fn a_fault_of_a_configuration_is_placed_in_it() {
        let source = Source::file("hiera.yaml", "version: 5\nhierarchy:\n  - path: a.yaml\n");
        assert_eq!(
            lines(check_config(&source)),
            ["hiera.yaml:3:5: error[bad-hiera-config]: 'hierarchy.0' in hiera.yaml needs the key \
              'name'",]
        );
    }
}
