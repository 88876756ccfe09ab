//! Completion of the names of facts.

use bunraku_check::index::Kind;
use bunraku_model::Value;

use super::{Item, Offer};
use crate::server::{Document, Server};

/// The facts that every agent has, for a repository that has no node's.
const CORE: &str = "aio_agent_version clientcert disks dmi.manufacturer dmi.product.name facterversion \
    filesystems identity.privileged identity.user is_virtual kernel kernelmajversion kernelrelease \
    kernelversion memory.swap.total_bytes memory.system.total_bytes mountpoints networking.domain \
    networking.fqdn networking.hostname networking.interfaces networking.ip networking.ip6 networking.mac \
    networking.netmask networking.network networking.primary os.architecture os.distro.codename os.family \
    os.hardware os.name os.release.full os.release.major os.release.minor os.selinux.enabled partitions \
    path processors.count processors.physicalcount puppetversion ruby.version ssh system_uptime.seconds \
    timezone virtual";

/// The keys below `$facts` that a line ends in. The last one is being typed.
pub(super) fn path_in_code(line: &str) -> Option<Vec<&str>> {
    let after = |start: &str| line.rsplit_once(start).map(|(_, rest)| rest);
    let unquoted = |rest| str::strip_prefix(rest, ['\'', '"']);
    let quoted_keys = |rest, between: &str| {
        let mut keys: Vec<_> =
            str::split(rest, between).map(str::trim_start).map(unquoted).collect::<Option<_>>()?;
        let typed = keys.pop()?;
        keys.iter().map(|key| key.strip_suffix(['\'', '"'])).chain([Some(typed)]).collect()
    };
    let indexed = after("facts[").and_then(|rest| quoted_keys(rest, "]["));
    let dug = after("facts.dig(").and_then(|rest| quoted_keys(rest, ","));
    let dotted = ["fact(", "facts.get("]
        .into_iter()
        .filter_map(after)
        .filter_map(unquoted)
        .map(|rest| rest.split('.').collect());
    indexed.into_iter().chain(dug).chain(dotted).find(|keys: &Vec<&str>| are_names(keys))
}

/// The same for the `%{facts.os.family}` of Hiera.
pub(super) fn path_in_data(line: &str) -> Option<Vec<&str>> {
    let rest = line.rsplit_once("%{")?.1.trim_start_matches(':').strip_prefix("facts.")?;
    Some(rest.split('.').collect()).filter(|keys: &Vec<&str>| are_names(keys))
}

fn are_names(keys: &[&str]) -> bool {
    keys.iter().all(|key| !key.contains(['\'', '"', '}']))
}

impl Server<'_> {
    pub(super) fn facts<'a>(&self, document: &Document, path: &[&'a str]) -> Offer<'a> {
        let Some((typed, above)) = path.split_last() else { return Offer::default() };
        // The node stays the same while its compile catches up with the text.
        let own = self.report.by_file.get(document.path()).map(|compiled| &compiled.facts);
        let names: Vec<&str> = match own
            .or(self.report.facts.as_ref())
            .filter(|it| it.as_hash().is_some_and(|it| !it.is_empty()))
        {
            Some(facts) => {
                let below = above.iter().try_fold(facts, |value, key| value.as_hash()?.get(*key));
                below
                    .and_then(Value::as_hash)
                    .into_iter()
                    .flat_map(|it| it.keys())
                    .filter_map(Value::as_str)
                    .collect()
            }
            None => {
                let below = |fact: &'static str| {
                    let mut keys = fact.split('.');
                    above.iter().all(|key| keys.next() == Some(key)).then(|| keys.next())?
                };
                CORE.split(' ').filter_map(below).collect()
            }
        };
        Offer {
            typed,
            items: names.into_iter().map(|name| Item::plain(name, Some(Kind::Attribute))).collect(),
        }
    }
}
