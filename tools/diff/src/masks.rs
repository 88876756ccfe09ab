//! A report's masks, for other tools that show a node's values.

use bunraku_eval::Environment;
use bunraku_eval::host::Disk;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Name, Result};
use bunraku_project::{Project, files};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::catalogs::{Comparison, Hidden};
use crate::files::Stamps;

/// The secrets in the files that a project's `bunraku.toml` names, as far as those exist.
pub fn of_project(project: &Project) -> Result<Mask<'static>> {
    let tops: Vec<_> =
        project.config.diff_masks()?.iter().filter_map(|it| files::real(it)).collect();
    let mut mask = Mask::default();
    crate::sides::add_secrets(&mut mask, &Disk, &tops, &mut Stamps::default()).map(|()| mask)
}

/// Adds the values that a report hides in a catalog, whose types are those of `environment`.
pub fn add_catalog(mask: &mut Mask, catalog: &Catalog, environment: &Environment) {
    let marked = Mutex::new(FxHashMap::default());
    let is_marked = |type_name: Name, attribute: Name| {
        let mut marked = marked.lock();
        let all = marked
            .entry(type_name)
            .or_insert_with(|| environment.sensitive_attributes(&type_name).ok());
        // Any attribute of a type that cannot be loaded may be a secret.
        all.as_ref().is_none_or(|all| all.contains(&attribute))
    };
    let comparison = Comparison { is_marked: Some(&is_marked), ..Comparison::default() };
    mask.add_all(&Hidden::new(comparison, vec![catalog]).mask_for_errors(Some(catalog)));
}
