//! FacterDB: finding it, and choosing the facts of a system as rspec-puppet-facts does.

use std::sync::OnceLock;

use bunraku_eval::host::{Host, Sandbox, path};
use bunraku_eval::node::read_value;
use bunraku_model::{Result, Value, bail, error};
use bunraku_primitives::glob;
use bunraku_project::files;
use serde::Deserialize;

use crate::Options;

/// Where Ruby's packages, Puppet's own Ruby and the PDK keep gems.
const GEM_HOMES: [&str; 5] = [
    "/var/lib/gems/*",
    "/usr/{local/,}{lib,share}/{ruby/,}gems/{*,.}",
    "/usr/local/bundle",
    "/opt/puppetlabs/puppet/lib/ruby/gems/*",
    "/opt/puppetlabs/pdk/share/cache/ruby/*",
];

/// A system as `metadata.json` names it.
pub(crate) struct System {
    pub(crate) name: String,
    pub(crate) release: Option<String>,
    pub(crate) hardware: String,
}

pub(crate) struct FacterDb {
    /// Those of `FACTERDB_SEARCH_PATHS`, and then FacterDB's own. Of two alike, the later wins.
    files: Vec<FactFile>,
    is_missing: bool,
    prefix: String,
    is_strict: bool,
}

struct FactFile {
    path: String,
    /// Whether its name starts with that of its system, so that most files need no reading.
    is_named: bool,
    heading: OnceLock<Result<Heading>>,
    facts: OnceLock<Result<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    facterversion: String,
    os: Os,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Os {
    name: String,
    hardware: String,
    release: Release,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Release {
    full: String,
    major: String,
}

fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

impl FacterDb {
    pub(crate) fn open(options: &Options, root: &str) -> Result<FacterDb> {
        let disk = Sandbox::new("/");
        let own = match &options.facterdb {
            _ if options.variable("FACTERDB_SKIP_DEFAULTDB").is_some() => None,
            Some(given) if !disk.is_folder(&files::absolute(given)) => {
                bail!(FileNotFound, "the FacterDB '{given}' is not a folder")
            }
            Some(given) => Some(files::absolute(given)),
            None => find(&disk, root),
        };
        let own = own.map(|top| {
            Some(path::join(&top, "facts")).filter(|it| disk.is_folder(it)).unwrap_or(top)
        });
        let further =
            options.variable("FACTERDB_SEARCH_PATHS").unwrap_or_default().split_terminator(':');
        let further = further.map(|folder| (path::join(root, folder.trim()), false));
        let mut all = Vec::new();
        for (folder, is_named) in further.chain(own.map(|folder| (folder, true))) {
            let found = disk.glob(&format!("{}/**/*.facts", glob::escape(&folder)))?;
            all.extend(found.into_iter().map(|path| FactFile {
                path,
                is_named,
                heading: OnceLock::new(),
                facts: OnceLock::new(),
            }));
        }
        Ok(FacterDb {
            is_missing: all.is_empty(),
            files: all,
            prefix: options.variable("SPEC_FACTS_OS").unwrap_or_default().to_owned(),
            is_strict: options.variable("SPEC_FACTS_STRICT") == Some("yes"),
        })
    }

    /// The name and the facts of a system, from the newest Facter that is not past `version`.
    pub(crate) fn choose(
        &self,
        system: &System,
        version: &str,
    ) -> Result<Option<(String, &Value)>> {
        if self.is_missing {
            return Err(error!(
                FileNotFound,
                "`on_supported_os` needs FacterDB, and none was found"
            )
            .hint("run `bunraku install`, or pass `--facterdb DIR`"));
        }
        let (wanted, start) = (numbers(version), system.name.to_lowercase());
        let mut candidates = Vec::new();
        for file in &self.files {
            if !file.is_named
                || path::split(&file.path).is_some_and(|(_, name)| name.starts_with(&start))
            {
                let heading = file.heading()?;
                let own = numbers(&heading.facterversion);
                if system.fits(&heading.os) && own.iter().take(2).le(wanted.iter().take(2)) {
                    candidates.push(((own.starts_with(&wanted), own), file, &heading.os));
                }
            }
        }
        let Some(((is_exact, _), file, os)) = candidates.into_iter().max_by(|a, b| a.0.cmp(&b.0))
        else {
            return Ok(None);
        };
        if self.is_strict && !is_exact {
            bail!(BadFacts, "FacterDB has no facts of {} from Facter {version}", system.name);
        }
        let name = format!("{}-{}-{}", os.name.to_lowercase(), os.release.major, os.hardware);
        if !name.starts_with(&self.prefix) {
            return Ok(None);
        }
        let facts = file.facts.get_or_init(|| read_value(&files::read_source(&file.path, None)?));
        Ok(Some((name, facts.as_ref().map_err(Clone::clone)?)))
    }
}

impl FactFile {
    fn heading(&self) -> Result<&Heading> {
        let read = || {
            let source = files::read_source(&self.path, None)?;
            serde_json::from_str(source.text().trim_start_matches('\u{feff}'))
                .map_err(|cause| error!(BadFacts, "'{}' does not hold facts: {cause}", self.path))
        };
        self.heading.get_or_init(read).as_ref().map_err(Clone::clone)
    }
}

impl System {
    fn fits(&self, os: &Os) -> bool {
        let (name, full) = (self.name.to_lowercase(), os.release.full.as_str());
        let Some(release) = self.release.as_deref() else {
            return os.name == self.name && os.hardware == self.hardware;
        };
        let starts = full.starts_with(release.split(' ').next().unwrap_or_default());
        let (is_release, is_hardware) = match name.as_str() {
            "windows" => {
                let bare = release.strip_prefix("Server ").unwrap_or(release);
                return os.name == name && full == bare && os.hardware == "x86_64";
            }
            "aix" => {
                let level =
                    release.split_once('.').map(|(major, minor)| format!("{major}{minor}00"));
                (
                    full.starts_with(&format!("{}-", level.as_deref().unwrap_or(release))),
                    os.hardware.starts_with("IBM,"),
                )
            }
            "solaris" => (starts, os.hardware == "i86pc"),
            "amazon" if release == "2" => (full == release, os.hardware == self.hardware),
            _ if name.contains("bsd") => (starts, os.hardware == "amd64"),
            _ => (starts, os.hardware == self.hardware),
        };
        os.name == self.name && is_release && is_hardware
    }
}

/// The newest gem that the module's bundle has, else the copy of `bunraku install`, else any gem.
fn find(disk: &Sandbox, root: &str) -> Option<String> {
    let newest = |homes: Vec<String>| {
        let gems = homes
            .iter()
            .flat_map(|home| disk.glob(&format!("{home}/gems/facterdb-*")).unwrap_or_default());
        gems.max_by_key(|gem| gem.rsplit('-').next().map(numbers))
    };
    let variable = |name| std::env::var(name).ok().map(|value| glob::escape(&value).to_string());
    let bundled = newest(vec![format!("{}/{{.,}}vendor/{{bundle/,}}ruby/*", glob::escape(root))]);
    let installed =
        || Some(path::join(&files::cache_folder()?, "facterdb")).filter(|it| disk.is_folder(it));
    bundled.filter(|gem| files::stays_inside(gem, root)).or_else(installed).or_else(|| {
        let own = variable("HOME")
            .map(|home| format!("{home}/{{.gem,.local/share/gem,.pdk/cache}}/ruby/*"));
        newest(
            GEM_HOMES
                .map(str::to_owned)
                .into_iter()
                .chain(own)
                .chain(variable("GEM_HOME"))
                .collect(),
        )
    })
}
