//! The environment or module that a file is in.

use std::path::Path;

use bunraku_eval::host::path;
use rustc_hash::FxHashMap;

/// The files that make a folder a root. The nearest folder of the first rank wins.
const SIGNS: [&[&str]; 3] = [
    &["environment.conf", "bunraku.toml", "Puppetfile"],
    &["manifests/site.pp"],
    &["metadata.json", "manifests"],
];

/// The rank of a folder whose `modules` holds the file.
const BY_MODULES: usize = 1;

/// For each folder that has been looked at, the length of the path of its root of each rank.
#[derive(Default)]
pub struct Roots(FxHashMap<String, [Option<usize>; 3]>);

impl Roots {
    /// The environment that an absolute path is in, or else its module, within its repository.
    pub fn of_file<'a>(&mut self, file: &'a str) -> Option<&'a str> {
        let length = self.of_folder(path::split(file)?.0).into_iter().flatten().next()?;
        Some(&file[..length])
    }

    fn of_folder(&mut self, folder: &str) -> [Option<usize>; 3] {
        if let Some(known) = self.0.get(folder) {
            return *known;
        }
        let has = |sign: &&str| Path::new(folder).join(sign).exists();
        let mut roots = [None; 3];
        if let Some((above, name)) =
            path::split(folder).filter(|(it, _)| it.len() > 1 && !has(&".git"))
        {
            roots = self.of_folder(above);
            if name == "modules" {
                roots[BY_MODULES] = Some(above.len());
            }
        }
        for (root, _) in roots.iter_mut().zip(SIGNS).filter(|(_, signs)| signs.iter().any(has)) {
            *root = Some(folder.len());
        }
        self.0.insert(folder.to_owned(), roots);
        roots
    }
}
