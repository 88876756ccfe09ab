//! A `Puppetfile`, as r10k understands it.

use std::sync::Arc;

use bunraku_eval::host::path;
use bunraku_model::{Place, Result, Source, bail, error, warning};
use serde::Deserialize;

use super::address::web_address;
use super::{
    Module, ModuleList, Origin, Part, Ruby, Version, exact, in_git, inside, on_forge, split_title,
};
use crate::InstallOptions;

/// The options that name a revision. Of several, the last counts.
const REVISION: [&str; 5] = ["ref", "tag", "commit", "branch", "version"];

/// A call of `mod`, `forge` or `moduledir`.
#[derive(Deserialize)]
struct Call {
    word: Word,
    argument: String,
    /// A value that was a symbol starts with a colon.
    options: Vec<(String, Option<String>)>,
    file: String,
    line: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Mod,
    Forge,
    Moduledir,
}

struct Reader<'a> {
    root: &'a str,
    options: &'a InstallOptions,
    /// The last `forge` serves every module, and the last `moduledir` those after it.
    forge: Option<String>,
    moduledir: String,
    list: ModuleList,
}

pub(super) fn read(
    source: &Arc<Source>,
    ruby: &Ruby,
    options: &InstallOptions,
) -> Result<ModuleList> {
    let (root, code) = (ruby.root(), source.text().trim_start_matches('\u{feff}'));
    // After a comment such a file would name no module, and all would be removed.
    if code.trim_end().contains('\r') && !code.contains('\n') {
        let error = error!(BadModuleList, "the lines end in a lone CR, so Ruby takes them for one");
        return Err(error
            .at(source.place(Default::default()))
            .hint("save the file with LF or CRLF"));
    }
    let calls: Vec<Call> = ruby.call("puppetfile", [code, source.path().map_or("", |it| it)])?;
    let forge = calls.iter().rfind(|call| matches!(call.word, Word::Forge));
    let (forge, moduledir) = (forge.map(|call| call.argument.clone()), path::join(root, "modules"));
    let list = ModuleList { warnings: ruby.warnings(), ..ModuleList::default() };
    let mut reader = Reader { root, options, forge, moduledir, list };
    for mut call in calls {
        let place = ruby.place(source, &call.file, call.line);
        reader.follow(&mut call, &place).map_err(|mut error| {
            error.place = place;
            error
        })?;
    }
    reader.list.folders.insert(reader.moduledir);
    Ok(reader.list)
}

impl Reader<'_> {
    fn follow(&mut self, call: &mut Call, place: &Option<Place>) -> Result<()> {
        match call.word {
            Word::Forge => {}
            Word::Moduledir => self.moduledir = inside(self.root, &call.argument)?,
            Word::Mod => {
                let parent = call.take(&["install_path"]).map(|path| inside(self.root, &path));
                let lacks_spec = call.is_set("exclude_spec") && parent.is_none();
                let parent = parent.transpose()?.unwrap_or_else(|| self.moduledir.clone());
                let module = Module {
                    folder: path::join(&parent, split_title(&call.argument)?.1),
                    origin: self.origin(call)?,
                    part: Part { lacks_spec, ..Part::default() },
                    place: place.clone(),
                };
                if !matches!(module.origin, Origin::Local | Origin::Unsupported(_)) {
                    let ignored = |(name, _): &(String, _)| {
                        module.mark(warning!(BadModuleList, "the option {name} has no effect here"))
                    };
                    self.list.warnings.extend(call.options.iter().map(ignored));
                }
                self.list.modules.push(module);
            }
        }
        Ok(())
    }

    fn origin(&self, call: &mut Call) -> Result<Origin> {
        let kind = call.take(&["type"]).map(|kind| kind.trim_start_matches(':').to_owned());
        let has = |option| call.options.iter().any(|(name, _)| name == option);
        let (is_git, is_svn) = (has("git"), has("svn"));
        let title = call.argument.clone();
        let needs = |what: &str| error!(BadModuleList, "the module '{title}' needs {what}");
        Ok(match kind.as_deref() {
            kind if is_git || kind == Some("git") => {
                let url = call.take(&["git", "source"]).ok_or_else(|| needs("an address"))?;
                let revisions = self.revisions(call);
                if revisions.is_empty() {
                    let error = needs("the control repository's branch, and none is checked out");
                    return Err(error.hint("pass `--branch NAME`, or give it a :default_branch"));
                }
                in_git(self.root, &url, revisions)?
            }
            kind if is_svn || kind == Some("svn") => Origin::Unsupported("Subversion".to_owned()),
            kind if call.is_set("local") || kind == Some("local") => Origin::Local,
            Some("forge") => {
                let version = match call.take(&["version"]).as_deref() {
                    None => Version::Any,
                    Some(":latest") => Version::Latest,
                    Some(text) => exact(text).ok_or_else(|| {
                        needs(&format!("a version such as '1.2.3' or :latest, and not '{text}'"))
                    })?,
                };
                on_forge(&title, version, self.forge.as_deref(), self.options)?
            }
            Some("tarball") => Origin::Archive {
                url: web_address(&call.take(&["source"]).ok_or_else(|| needs("a :source"))?)?,
                sha256: call.take(&["version", "checksum"]).map(|sum| sum.to_lowercase()),
            },
            _ => {
                bail!(BadModuleList, "the module '{title}' needs :git, :local, :type or a version")
            }
        })
    }

    fn revisions(&self, call: &mut Call) -> Vec<String> {
        let (wanted, default) = (call.take(&REVISION), call.take(&["default_branch"]));
        let (first, last) = match wanted.as_deref() {
            Some(":control_branch") => (self.options.branch.as_deref(), None),
            Some(name) => (Some(name.trim_start_matches(':')), None),
            // r10k stops at `master`, which many repositories have since renamed.
            None => (Some("master"), Some("HEAD")),
        };
        [first, default.as_deref(), last].into_iter().flatten().map(str::to_owned).collect()
    }
}

impl Call {
    /// Removes the options of these names, and gives the last one's value.
    fn take(&mut self, names: &[&str]) -> Option<String> {
        self.options.extract_if(.., |(name, _)| names.contains(&&**name)).last()?.1
    }

    fn is_set(&mut self, name: &str) -> bool {
        self.take(&[name]).is_some_and(|value| value != "false")
    }
}
