//! Which files to load, and which of their examples to run.

use bunraku_eval::host::{Host, path};
use bunraku_model::{Result, bail};
use bunraku_primitives::glob;
use bunraku_project::files;
use rustc_hash::FxHashSet;

/// The folders of `spec` that run unless paths are given.
const FOLDERS: [&str; 6] = ["aliases", "classes", "defines", "functions", "hosts", "type_aliases"];

/// The examples to run. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Folders and files, the latter also as `FILE:LINE` or `FILE[1:2]`.
    pub paths: Vec<String>,
    /// Texts, of which the full description must hold one.
    pub descriptions: Vec<String>,
    /// Tags as `NAME` or `NAME:VALUE`, with `~` before those to leave out.
    pub tags: Vec<String>,
    /// Whether to run only what failed when it last ran.
    pub only_failures: bool,
    /// After how many failures to stop.
    pub most_failures: Option<usize>,
}

/// A spec file, and the parts of it that were asked for, if not all.
#[derive(Clone, Default)]
pub(crate) struct Target {
    pub(crate) file: String,
    pub(crate) lines: Vec<u32>,
    pub(crate) ids: Vec<String>,
}

impl Target {
    fn parse(given: &str) -> Target {
        let mut target = Target::default();
        let mut rest = given;
        if let Some((file, ids)) = given.strip_suffix(']').and_then(|it| it.rsplit_once('[')) {
            (rest, target.ids) = (file, ids.split(',').map(|id| id.trim().to_owned()).collect());
        }
        while let Some((file, line)) =
            rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)))
        {
            target.lines.push(line);
            rest = file;
        }
        Target { file: files::absolute(rest), ..target }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.lines.is_empty() && self.ids.is_empty()
    }
}

/// The spec files below a folder, without those of fixtures.
fn specs_below(host: &dyn Host, folder: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in host.list(folder).unwrap_or_default().iter().filter(|it| it.name != "fixtures") {
        let inner = path::join(folder, &entry.name);
        found.extend(host.glob(&format!("{}/**/*_spec.rb", glob::escape(&inner)))?);
        found.extend(Some(inner).filter(|file| file.ends_with("_spec.rb")));
    }
    found.sort();
    Ok(found)
}

impl Selection {
    /// The files to load, and those that are left out.
    pub(crate) fn find(&self, host: &dyn Host, root: &str) -> Result<(Vec<Target>, Vec<String>)> {
        let spec = path::join(root, "spec");
        let (mut targets, mut left_out) = (Vec::new(), Vec::new());
        for target in Some(&self.paths)
            .filter(|it| !it.is_empty())
            .unwrap_or(&vec![spec.clone()])
            .iter()
            .map(|it| Target::parse(it))
        {
            if host.is_file(&target.file) {
                targets.push(target);
                continue;
            } else if !host.is_folder(&target.file) {
                bail!(FileNotFound, "there is no '{}'", files::shorten(&target.file));
            }
            for file in specs_below(host, &target.file)? {
                let folder = path::below(&file, &spec).and_then(|rest| rest.split('/').next());
                match target.file != spec || folder.is_some_and(|folder| FOLDERS.contains(&folder))
                {
                    true => targets.push(Target { file, ..Target::default() }),
                    false => left_out.push(file),
                }
            }
        }
        Ok((targets, left_out))
    }
}

/// The ids of the examples of a suite that failed when they last ran. They are kept in the cache.
pub(crate) struct Failures {
    file: Option<String>,
    pub(crate) ids: FxHashSet<String>,
}

impl Failures {
    pub(crate) fn load(folder: Option<&str>, root: &str) -> Failures {
        let file = folder.map(|folder| {
            format!("{folder}/{:032x}", xxhash_rust::xxh3::xxh3_128(root.as_bytes()))
        });
        let text = file.as_ref().and_then(|file| std::fs::read_to_string(file).ok());
        Failures { file, ids: text.unwrap_or_default().lines().map(str::to_owned).collect() }
    }

    pub(crate) fn update(&mut self, examples: &[crate::Example]) -> Result<()> {
        let mut has_changed = false;
        for example in examples {
            has_changed |= match example.status.is_failure() {
                true => self.ids.insert(example.id.clone()),
                false => self.ids.remove(&example.id),
            };
        }
        let Some(file) = self.file.as_ref().filter(|_| has_changed) else { return Ok(()) };
        let text: String = self.ids.iter().map(|id| format!("{id}\n")).collect();
        let made = path::split(file).map_or(Ok(()), |(folder, _)| std::fs::create_dir_all(folder));
        made.and_then(|()| std::fs::write(file, text))
            .map_err(|cause| files::unwritable(file, cause))
    }
}
