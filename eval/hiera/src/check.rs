//! Checks of single files, with no node and no lookup.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Source};

use crate::config::Config;
use crate::data::{Data, validate};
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
        let mut fault = Strictness::Warning.soften(validate(key, value).err()?).ok()?;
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
