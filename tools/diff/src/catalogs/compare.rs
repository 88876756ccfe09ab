//! Comparing two catalogs.

use std::cell::LazyCell;
use std::sync::Arc;

use bunraku_model::catalog::{Catalog, Kind, Resource};
use bunraku_model::mask::{Mask, is_sensitive, tagged};
use bunraku_model::{Name, Value, name};
use rustc_hash::FxHashMap;

use super::{
    Action, Attribute, Change, Detail, Difference, Hidden, Ignore, Pair, RELATIONSHIPS, diff_lines,
    each_flat, plain,
};

/// Knows the files behind `puppet:///modules/` sources on both sides.
pub trait FileServer {
    /// How the content differs that these sources, each as `module/path`, give a resource.
    fn compare(&self, sources: &[&str], takes_all: bool) -> Served;
}

/// The files that differ behind a source, which can be a folder.
pub type Served = Arc<[ServedFile]>;

/// A served file that differs.
#[derive(Clone, Debug)]
pub struct ServedFile {
    /// The file, as `module/path`.
    pub reference: String,
    /// Its content on each side that has it.
    pub contents: [Option<Vec<u8>>; 2],
}

/// The rules of a comparison.
///
/// Tags, the order of resources, and the places that declare them are never compared, and
/// relationships are compared as sets.
#[derive(Clone, Copy, Default)]
pub struct Comparison<'a> {
    /// The resources and attributes to leave out.
    pub ignores: &'a [Ignore],
    /// The secrets to mask, besides the `Sensitive` values of the two catalogs.
    pub mask: Option<&'a Mask<'a>>,
    /// The secrets that each side's compile met.
    pub secrets: [&'a [String]; 2],
    /// Whether a module's resource type, the first name, marks an attribute as sensitive.
    pub is_marked: Option<&'a (dyn Fn(Name, Name) -> bool + Sync)>,
    /// The files behind sources. Without it, all sources count as not compared.
    pub files: Option<&'a dyn FileServer>,
    /// Whether one side has secrets that the mask cannot know, as a stored catalog does. A value
    /// that holds a secret on either side is then hidden whole.
    pub has_unknown_secrets: bool,
}

impl Comparison<'_> {
    /// How `after` differs from `before`.
    pub fn compare(&self, before: &Catalog, after: &Catalog) -> Difference {
        let pair = |(old, new)| Pair { sides: [old, new], differing: differing(old, new) };
        let pairs: Vec<_> = pair_up(before, after).into_iter().map(pair).collect();
        // Most nodes have no change, and then nothing is searched for secrets.
        let hidden = LazyCell::new(|| Hidden::new(*self, vec![before, after]));
        let mask = LazyCell::new(|| hidden.mask(&pairs));
        let mut difference = Difference::default();
        let mut is_reordered = before.edges != after.edges;
        for pair @ Pair { sides: [old, new], differing: names } in &pairs {
            let (action, resource) = match (*old, *new) {
                (Some(_), Some(new)) => (Action::Changed, new),
                (None, Some(new)) => (Action::Added, new),
                (Some(old), None) => (Action::Removed, old),
                (None, None) => continue,
            };
            is_reordered |= action != Action::Changed || !names.is_empty();
            let is_ignored = |name| self.ignores.iter().any(|rule| rule.matches(resource, name));
            if is_ignored(None) {
                continue;
            }
            let mut attributes = Vec::new();
            for name in names.iter().filter(|name| !is_ignored(Some(name.as_str()))) {
                let detail = match pair.present().any(|side| hidden.hides(side, *name)) {
                    true => Detail::Sensitive,
                    false => self.detail(pair.sides.map(|side| plain_value(side?, *name)), &mask),
                };
                attributes.push(Attribute { name: name.to_string(), served: None, detail });
            }
            let source = name!("source");
            if action == Action::Changed && !names.contains(&source) && !is_ignored(Some("source"))
            {
                let is_secret = resource.sensitive_parameters.contains(&source);
                let served = self.served(resource, &mut |url| {
                    let url = if is_secret { "[sensitive]".to_owned() } else { mask.apply(url) };
                    difference.not_compared.push(url);
                });
                attributes.extend(served.iter().flat_map(|files| files.iter()).map(|file| {
                    let sides =
                        file.contents.each_ref().map(|side| side.as_deref().map(Value::from_bytes));
                    let is_quiet = pair.present().any(|side| hidden.hides_content(side));
                    let url = format!("puppet:///modules/{}", file.reference);
                    Attribute {
                        name: source.to_string(),
                        served: (!is_secret).then(|| mask.apply(&url)),
                        detail: if is_secret || is_quiet {
                            Detail::Sensitive
                        } else {
                            self.detail(sides, &mask)
                        },
                    }
                }));
            }
            if action != Action::Changed || !attributes.is_empty() {
                difference.changes.push(Change {
                    action,
                    type_name: resource.type_name.to_string(),
                    title: mask.apply(&resource.title),
                    declared: resource.file.clone().zip(resource.line),
                    attributes,
                });
            }
        }
        difference.is_touched =
            is_reordered || !difference.changes.is_empty() || !has_same_order(before, after);
        difference
    }

    fn detail(&self, sides: [Option<Value>; 2], mask: &Mask) -> Detail {
        let present = || sides.iter().flatten();
        if present().any(is_sensitive)
            || self.has_unknown_secrets && present().any(|value| mask.finds_secret_in(value))
        {
            return Detail::Sensitive;
        }
        let is_binary = |value: &Value| {
            matches!(value, Value::RawString(_))
                || tagged(value, "Binary").is_some()
                || value.as_str().is_some_and(|text| text.contains('\0'))
        };
        if present().any(is_binary) {
            return Detail::Binary;
        }
        let texts = sides.each_ref().map(|side| side.as_ref().map_or(Some(""), Value::as_str));
        match texts {
            [Some(old), Some(new)] if old.contains('\n') || new.contains('\n') => {
                Detail::Lines(diff_lines([old, new], |text| mask.apply(text)))
            }
            _ => {
                let [old, new] = sides.map(|side| side.map(|value| mask.apply_to_value(&value)));
                if old == new { Detail::Sensitive } else { Detail::Values(old, new) }
            }
        }
    }

    fn served(&self, resource: &Resource, skip: &mut dyn FnMut(&str)) -> Option<Served> {
        if matches!(resource.kind, Kind::DefinedType) || resource.type_name == name!("Class") {
            return None;
        }
        let mut sources = Vec::new();
        each_flat(value_of(resource, name!("source"))?, &mut |source| {
            let Some(url) = source.as_str() else { return };
            let Some(rest) = url.strip_prefix("puppet://") else { return };
            let path = rest.split_once('/').and_then(|(_, path)| path.strip_prefix("modules/"));
            match path.filter(|_| self.files.is_some()) {
                Some(path) => sources.push(path),
                None => skip(url),
            }
        });
        let takes_all = resource.parameter("sourceselect").and_then(Value::as_str) == Some("all");
        Some(self.files.filter(|_| !sources.is_empty())?.compare(&sources, takes_all))
    }
}

fn key(resource: &Resource) -> (Name, &str) {
    (resource.type_name, &resource.title)
}

fn has_same_order(before: &Catalog, after: &Catalog) -> bool {
    before.resources.iter().map(key).eq(after.resources.iter().map(key))
}

fn pair_up<'a>(
    before: &'a Catalog,
    after: &'a Catalog,
) -> Vec<(Option<&'a Resource>, Option<&'a Resource>)> {
    let (olds, news) = (&before.resources, &after.resources);
    if has_same_order(before, after) {
        return olds.iter().map(Some).zip(news.iter().map(Some)).collect();
    }
    let mut left: FxHashMap<_, _> = olds.iter().map(|old| (key(old), old)).collect();
    let mut pairs: Vec<_> = news.iter().map(|new| (left.remove(&key(new)), Some(new))).collect();
    pairs.extend(
        olds.iter().filter(|old| left.contains_key(&key(old))).map(|old| (Some(old), None)),
    );
    pairs
}

fn value_of(resource: &Resource, name: Name) -> Option<&Value> {
    resource.parameters.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
}

/// The names of the attributes that differ, sorted.
fn differing(old: Option<&Resource>, new: Option<&Resource>) -> Vec<Name> {
    if let (Some(old), Some(new)) = (old, new)
        && old.parameters == new.parameters
        && old.sensitive_parameters == new.sensitive_parameters
    {
        return Vec::new();
    }
    let parameters = old.into_iter().chain(new).flat_map(|resource| &resource.parameters);
    let mut names: Vec<_> = parameters.map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.dedup();
    let value = |side: Option<&Resource>, name| plain_value(side?, name);
    names.retain(|name| *name != name!("tag") && value(old, *name) != value(new, *name));
    names
}

/// An attribute as the wire format has it, with a relationship as a sorted set.
fn plain_value(resource: &Resource, name: Name) -> Option<Value> {
    let mut value = value_of(resource, name).filter(|value| !value.is_undef())?.clone();
    if RELATIONSHIPS.iter().any(|(relationship, _)| **relationship == *name) {
        let mut targets = Vec::new();
        each_flat(&value, &mut |target| targets.push(target.clone()));
        targets.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
        targets.dedup();
        value = Some(targets).filter(|targets| !targets.is_empty())?.into();
    }
    if resource.sensitive_parameters.contains(&name) {
        value = value.into_sensitive();
    }
    Some(plain(&value))
}
