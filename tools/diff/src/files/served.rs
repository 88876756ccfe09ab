//! The files behind `puppet://` URLs.

use std::sync::{Arc, OnceLock};

use bunraku_eval::host::path;
use bunraku_eval::{Environment, Module};
use bunraku_model::catalog::Resource;
use bunraku_model::{Name, Value, name};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::tree::{Served, Walk};
use crate::catalogs::each_flat;
use crate::sides::Code;

const SCHEME: &str = "puppet:/";

/// What the comparison of a node's served files rests on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fetched {
    /// All that was compared, whether or not it differs.
    pub(crate) served: Vec<Arc<Served>>,
    /// The paths that a side would have served if it had them.
    pub(crate) missing: Vec<(usize, String)>,
}

/// What one attribute of a resource asks of the file server.
pub(crate) struct Request<'a> {
    resource: &'a Resource,
    urls: Vec<&'a str>,
}

impl<'a> Request<'a> {
    /// The attributes that name a served file. Modules' types do so under names of their own.
    pub(crate) fn attributes(resource: &Resource) -> impl Iterator<Item = Name> {
        let is_idle = move |name: &Name| {
            let ensure = resource.parameter("ensure").and_then(Value::as_str);
            [name!("content"), name!("message"), name!("name")].contains(name)
                || resource.type_name == name!("File") && ensure == Some("absent")
        };
        let asks =
            move |(name, value): &&(Name, Value)| !urls_in(value).is_empty() && !is_idle(name);
        resource.parameters.iter().filter(asks).map(|(name, _)| *name)
    }

    pub(crate) fn of(resource: &'a Resource, attribute: Name) -> Option<Request<'a>> {
        let urls = urls_in(resource.parameter(&attribute)?);
        (!urls.is_empty()).then_some(Request { resource, urls })
    }

    pub(crate) fn urls(&self) -> impl Iterator<Item = String> {
        self.urls.iter().map(|url| (*url).to_owned())
    }

    /// How the server answers. The URLs on mounts that only the server knows go to `unknown`.
    fn walk(
        &self,
        environment: &Environment,
        unknown: &mut Vec<String>,
        missing: &mut Vec<String>,
    ) -> Walk {
        let setting = |name| self.resource.parameter(name).map(Value::to_string);
        let is = |name, words: &[&str]| setting(name).is_some_and(|it| words.contains(&&*it));
        let is_file = self.resource.type_name == name!("File");
        // Another type may do anything with a folder.
        let depth = match !is_file || is("recurse", &["true", "remote", "inf"]) {
            true => setting("recurselimit").and_then(|it| it.parse().ok()).unwrap_or(usize::MAX),
            false => 0,
        };
        let mut walk = Walk {
            depth,
            follows_links: !is_file || is("links", &["follow"]),
            sends_modes: is("source_permissions", &["use", "use_when_creating"])
                && self.resource.parameter("mode").is_none(),
            ..Walk::default()
        };
        let patterns = self.resource.parameter("ignore").filter(|_| is_file).into_iter();
        patterns.for_each(|all| each_flat(all, &mut |it| walk.ignored.push(it.to_string())));
        let takes_all = depth > 0 && is("sourceselect", &["all"]);
        for url in &self.urls {
            let Some(tops) = locate(url, environment, missing) else {
                unknown.push((*url).to_owned());
                continue;
            };
            walk.tops.extend(tops);
            if !walk.tops.is_empty() && !takes_all {
                break;
            }
        }
        walk
    }
}

fn urls_in(value: &Value) -> Vec<&str> {
    let mut urls = Vec::new();
    let is_url =
        |text: &&str| text.get(..SCHEME.len()).is_some_and(|it| it.eq_ignore_ascii_case(SCHEME));
    match value {
        Value::Array(_) => each_flat(value, &mut |item| urls.extend(item.as_str().filter(is_url))),
        _ => urls.extend(value.as_str().filter(is_url)),
    }
    urls
}

/// The existing paths that a URL means, each with the URL in its plain form, if the code has its
/// mount. A server's name in it is taken for that of the server which has this code.
fn locate(
    url: &str,
    environment: &Environment,
    missing: &mut Vec<String>,
) -> Option<Vec<(String, String)>> {
    let rest = &url[SCHEME.len()..];
    let key = match rest.strip_prefix('/') {
        Some(with_server) => with_server.split_once('/')?.1,
        None => rest,
    };
    let parts: Vec<_> = key.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let within = |module: &Module, folder: &str, rest: &[&str]| {
        path::join(&path::join(&module.path, folder), &rest.join("/"))
    };
    let in_one = |name, folder, rest| {
        Vec::from_iter(environment.module(name).map(|it| within(it, folder, rest)))
    };
    let in_all = |folder, rest| {
        let modules = environment.modules().filter(|it| environment.module(&it.name).is_some());
        modules.map(|module| within(module, folder, rest)).collect()
    };
    let paths = match &parts[..] {
        // The server refuses these.
        _ if parts.contains(&"..") => Vec::new(),
        ["modules", module, rest @ ..] => in_one(module, "files", rest),
        ["scripts", module, rest @ ..] => in_one(module, "scripts", rest),
        ["plugins", rest @ ..] => in_all("lib", rest),
        ["pluginfacts", rest @ ..] => in_all("facts.d", rest),
        _ => return None,
    };
    let (found, absent): (Vec<_>, _) = paths.into_iter().partition(|it| environment.has_path(it));
    missing.extend(absent);
    Some(found.into_iter().map(|path| (path, format!("puppet:///{}", parts.join("/")))).collect())
}

/// Filled by the first node that asks, while others go on with other files.
type Slot = Arc<OnceLock<Arc<Served>>>;

/// Compares each served file or folder once for all nodes.
pub(crate) struct ServedFiles<'a> {
    sides: [&'a Code; 2],
    known: Mutex<FxHashMap<[Walk; 2], Slot>>,
}

impl<'a> ServedFiles<'a> {
    pub(crate) fn new(sides: [&'a Code; 2]) -> ServedFiles<'a> {
        ServedFiles { sides, known: Mutex::default() }
    }

    /// How the answers to two requests differ, and the URLs of which nothing can be known.
    pub(crate) fn compare(
        &self,
        requests: &[Option<Request>; 2],
        environments: [Option<&Environment>; 2],
        fetched: &mut Fetched,
    ) -> (Option<Arc<Served>>, Vec<String>) {
        let mut unknown = Vec::new();
        let walks = [0, 1].map(|side| {
            let asked = requests[side].as_ref().zip(environments[side]);
            let mut missing = Vec::new();
            let walk = asked.map(|(it, within)| it.walk(within, &mut unknown, &mut missing));
            fetched.missing.extend(missing.into_iter().map(|path| (side, path)));
            walk.unwrap_or_default()
        });
        if walks.iter().all(|walk| walk.tops.is_empty()) {
            return (None, unknown);
        }
        let slot = self.known.lock().entry(walks.clone()).or_default().clone();
        let served = slot.get_or_init(|| Arc::new(Served::compare(self.sides, &walks, true)));
        fetched.served.push(served.clone());
        (Some(served.clone()), unknown)
    }

    /// What has been compared so far.
    pub(crate) fn all(&self) -> Vec<Arc<Served>> {
        self.known.lock().values().filter_map(|slot| slot.get().cloned()).collect()
    }

    /// Forgets all whose files have been saved since, and gives it.
    pub(crate) fn take_stale(&self) -> Vec<Arc<Served>> {
        let is_stale =
            |slot: &Slot| slot.get().is_some_and(|it| it.stamps.stale().next().is_some());
        let mut known = self.known.lock();
        known.extract_if(|_, slot| is_stale(slot)).filter_map(|(_, it)| it.get().cloned()).collect()
    }
}
