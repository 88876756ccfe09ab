//! The code that git names but does not hold: the modules of a Puppetfile, and submodules.

use bunraku_eval::host::path;
use bunraku_model::{Result, error};
use bunraku_project::{Project, files};

use super::origin::{Files, Git, Origin};
use crate::DiffOptions;

/// The places where a side's `Puppetfile` can be.
pub(super) fn puppetfiles(project: &Project, git: &Git) -> Vec<String> {
    let top = git.repository().ok().map(|repository| repository.root.clone());
    let folders = files::real(&project.options.root).into_iter().chain(top);
    folders.map(|folder| path::join(&folder, "Puppetfile")).collect()
}

/// Refuses sides that name other modules and would use the same, which would hide the change.
pub(super) fn require_own_modules(
    sides: &[Files; 2],
    project: &Project,
    git: &Git,
    options: &DiffOptions,
) -> Result<()> {
    let shares = |side: &Files| matches!(side.origin, Origin::WorkingTree | Origin::Revision(_));
    let differs = |file: &String| {
        let [old, new] = sides.each_ref().map(|side| side.store.read(file).ok());
        old.as_deref().map(statements) != new.as_deref().map(statements)
    };
    if sides.iter().all(shares)
        && (options.from.modulepath.is_none() || options.to.modulepath.is_none())
        && puppetfiles(project, git).iter().any(differs)
    {
        let message = "the Puppetfile differs, but both sides would use the same installed modules";
        return Err(error!(Puppetfile, "{message}").hint(
            "install each side's modules, and pass `--from-modulepath DIR --to-modulepath DIR`",
        ));
    }
    Ok(())
}

/// The lines of a Puppetfile, without comments and spare blanks.
fn statements(bytes: &[u8]) -> Vec<String> {
    let code = |line: &str| {
        let (mut code, mut quote, mut is_escaped) = (String::new(), None, false);
        for char in line.chars() {
            match (char, quote) {
                ('#', None) => break,
                ('\'' | '"', None) => quote = Some(char),
                _ if quote == Some(char) && !is_escaped => quote = None,
                _ => {}
            }
            is_escaped = char == '\\' && !is_escaped;
            code.extend((quote.is_some() || !char.is_whitespace()).then_some(char));
        }
        code
    };
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').lines().map(code).filter(|it| !it.is_empty()).collect()
}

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
