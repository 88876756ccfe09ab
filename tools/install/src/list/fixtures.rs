//! A `.fixtures.yml`, as puppetlabs_spec_helper understands it.

use std::sync::Arc;

use bunraku_eval::host::{Host, path};
use bunraku_eval::node::read_value;
use bunraku_formats::yaml::locate;
use bunraku_model::value::{SemVer, SemVerRange};
use bunraku_model::{Result, Semantics, Source, Span, Value, bail, error};

use super::{
    Module, ModuleList, Origin, Part, Ruby, Version, exact, in_git, inside, on_forge, split_title,
};
use crate::{InstallOptions, dependencies};

const MODULES: &str = "spec/fixtures/modules";

/// The flags of `git clone` and `puppet module install` that leave the files as they are.
const IDLE_FLAGS: [&str; 10] = [
    "--verbose",
    "-v",
    "--quiet",
    "-q",
    "--progress",
    "--depth",
    "--single-branch",
    "--no-single-branch",
    "--force",
    "--ignore-dependencies",
];

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Symlinks,
    Repositories,
    ForgeModules,
}

const SECTIONS: [(&str, Section); 3] = [
    ("symlinks", Section::Symlinks),
    ("repositories", Section::Repositories),
    ("forge_modules", Section::ForgeModules),
];

/// One entry of a section.
struct Fixture<'a> {
    name: &'a str,
    /// Its address alone, or a hash of options.
    written: &'a Value,
    defaults: Option<&'a Value>,
    /// The name of the module under test.
    module: &'a str,
    ruby: &'a Ruby,
}

/// The name of the module in `root`, from its metadata or else its folder.
pub(super) fn module_name(host: &dyn Host, root: &str) -> String {
    let metadata = dependencies::metadata(host, root).unwrap_or_default();
    let folder = || root.rsplit(['/', '-']).next();
    metadata
        .module_name()
        .filter(|name| super::is_word(name))
        .or_else(folder)
        .unwrap_or_default()
        .to_owned()
}

pub(super) fn read(
    source: Option<&Arc<Source>>,
    module: &str,
    ruby: &Ruby,
    options: &InstallOptions,
) -> Result<ModuleList> {
    let document = source.map(read_value).transpose()?.unwrap_or_default();
    let place = |keys: &[&str]| {
        let bytes = locate(source?.text(), keys).unwrap_or_default();
        Some(source?.place(Span { start: bytes.start as u32, end: bytes.end as u32 }))
    };
    let at = |mut error: bunraku_model::Diagnostic, keys: &[&str]| {
        error.place = place(keys);
        error
    };
    if document.is_truthy() && get(Some(&document), "fixtures").is_none() {
        return Err(at(error!(BadModuleList, "this file needs the key `fixtures`"), &[]));
    }
    let mut list = ModuleList::default();
    for (key, section) in SECTIONS {
        let [entries, defaults] =
            ["fixtures", "defaults"].map(|top| get(get(Some(&document), top), key));
        let Some(entries) = entries.filter(|entries| !entries.is_undef()) else { continue };
        let not_hash = || at(error!(BadModuleList, "`{key}` must be a hash"), &["fixtures", key]);
        for (name, written) in entries.as_hash().ok_or_else(not_hash)? {
            let name = &*name.to_string();
            let (fixture, keys) =
                (Fixture { name, written, defaults, module, ruby }, ["fixtures", key, name]);
            let found = fixture.module(section, options).map_err(|error| at(error, &keys))?;
            list.modules.extend(found.map(|module| Module { place: place(&keys), ..module }));
        }
    }
    let modules = path::join(ruby.root(), MODULES);
    let (folder, origin) = (path::join(&modules, module), Origin::Link(ruby.root().to_owned()));
    if !list.modules.iter().any(|other| other.folder == folder || other.origin == origin) {
        list.modules.insert(0, Module { folder, origin, part: Part::default(), place: None });
    }
    (list.folders, list.warnings) = ([modules].into(), ruby.warnings());
    Ok(list)
}

fn get<'a>(hash: Option<&'a Value>, key: &str) -> Option<&'a Value> {
    hash?.as_hash()?.get(key)
}

impl Fixture<'_> {
    /// `None` if it is for another version of Puppet.
    fn module(&self, section: Section, options: &InstallOptions) -> Result<Option<Module>> {
        let (root, name) = (self.ruby.root(), self.name);
        if let Some(range) = self.option("puppet_version") {
            let version: SemVer = Semantics::of(options.dialect).version.parse()?;
            if !range.parse::<SemVerRange>()?.includes(&version) {
                return Ok(None);
            }
        }
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\0']) {
            bail!(BadModuleList, "'{name}' cannot be the name of a module's folder");
        }
        let address = self.written.as_str().map(str::to_owned).or_else(|| self.option("repo"));
        let address = address.ok_or_else(|| error!(BadModuleList, "'{name}' needs a `repo`"))?;
        let address = self.interpolate(address)?;
        let target =
            self.interpolate(self.option("target").unwrap_or_else(|| MODULES.to_owned()))?;
        let mut folder = path::join(&inside(root, &target)?, name);
        let revision = self.option("ref").or_else(|| self.option("tag"));
        let scm = self.option("scm").filter(|scm| scm != "git");
        let origin = match (section, self.flags(), scm) {
            (Section::Symlinks, ..) => Origin::Link(address),
            (_, Err(flag), _) => Origin::Unsupported(format!("the flag {flag}")),
            (Section::Repositories, _, Some(scm)) => Origin::Unsupported(scm),
            (Section::Repositories, ..) => {
                let revision = revision.or_else(|| self.option("branch"));
                let revision = revision.as_deref().unwrap_or("HEAD");
                in_git(root, &address, vec![revision.trim_start_matches("origin/").to_owned()])?
            }
            (Section::ForgeModules, Ok(forge), _) => {
                // `puppet module install` chooses the folder.
                folder = path::join(&path::join(root, MODULES), split_title(&address)?.1);
                let version = match revision {
                    Some(text) => {
                        exact(&text).map_or_else(|| text.parse().map(Version::Within), Ok)?
                    }
                    None => Version::Any,
                };
                on_forge(&address, version, forge.as_deref(), options)?
            }
        };
        let subfolder = self.option("subdir").filter(|_| section == Section::Repositories);
        Ok(Some(Module {
            folder,
            origin,
            part: Part { subfolder, ..Part::default() },
            place: None,
        }))
    }

    fn option(&self, key: &str) -> Option<String> {
        let value = get(Some(self.written), key).or_else(|| get(self.defaults, key))?;
        (!value.is_undef()).then(|| value.to_string())
    }

    /// An address is the inside of a string of Ruby, as in `#{source_dir}/site/role`.
    fn interpolate(&self, text: String) -> Result<String> {
        match text.contains(['#', '\\']) {
            true => self.ruby.call("interpolate", [&text, self.module]),
            false => Ok(text),
        }
    }

    /// The Forge that its flags name, or else the first flag that cannot be followed.
    fn flags(&self) -> std::result::Result<Option<String>, String> {
        let flags = self.option("flags").unwrap_or_default();
        let (mut words, mut forge) = (flags.split_whitespace(), None);
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((word, None), |(flag, it)| (flag, Some(it)));
            let value = value.or_else(|| {
                matches!(flag, "--module_repository" | "--depth").then(|| words.next())?
            });
            match flag {
                "--module_repository" => {
                    forge = value.map(|it| it.trim_matches(['"', '\'']).to_owned())
                }
                _ if IDLE_FLAGS.contains(&flag) => {}
                _ => return Err(flag.to_owned()),
            }
        }
        Ok(forge)
    }
}
