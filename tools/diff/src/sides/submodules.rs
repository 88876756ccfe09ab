//! The submodules whose files a side lacks.

use bunraku_model::{Result, error};
use bunraku_project::files;

use super::origin::{Files, Origin};

/// Names the submodules whose files neither side has. If the sides differ in one that code can
/// see, the rest of the report would be wrong, so that is an error.
pub(super) fn absent_submodules(
    sides: &[Files; 2],
    is_seen: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut gaps = Vec::new();
    for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
        for submodule in side.absent.iter().filter(|it| is_seen(&it.path)) {
            let (name, commit) = (files::shorten(&submodule.path), &submodule.commit);
            let is_git = matches!(other.origin, Origin::WorkingTree | Origin::Revision(_));
            if is_git && !other.absent.contains(submodule) {
                let side = side.origin.label();
                let error = error!(
                    Git,
                    "the submodule '{name}' differs, and its commit {commit} of {side} is not checked out or fetched"
                );
                return Err(
                    error.hint("run `git submodule update --init --recursive` on each side")
                );
            }
            gaps.push(format!("The submodule {name} is not checked out, and counts as empty."));
        }
    }
    Ok(gaps)
}
