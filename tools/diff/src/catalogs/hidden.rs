//! What a report hides: all that Puppet's own reports do, and the plain values that went into it.

use bunraku_model::catalog::{Catalog, Resource};
use bunraku_model::mask::{Mask, is_sensitive};
use bunraku_model::{Name, Value, name};
use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;

use super::Comparison;
use super::pairs::{Pair, takes_arguments};

/// The attributes whose changes `show_diff => false` keeps out of the agent's log.
const CONTENT: [&str; 3] = ["content", "changes", "value"];
/// If one of these is `Sensitive` in an `Exec`, Puppet redacts them all.
const COMMANDS: [&str; 3] = ["command", "onlyif", "unless"];
/// A shorter value that the code did not make `Sensitive` itself, such as the password `*` or a
/// port, is hidden where it stands alone, and not looked for in other text.
const TELLING_LENGTH: usize = 6;
/// A shorter value, such as the number 3, is part of any key by chance.
const RARE_LENGTH: usize = 4;
/// The types whose titles name what anyone on the machine can list.
const LISTED: [&str; 5] = ["Class", "Group", "Package", "Service", "User"];

/// The rules for the catalogs of one node.
pub(crate) struct Hidden<'a> {
    comparison: Comparison<'a>,
    catalogs: Vec<&'a Catalog>,
    /// The titles and paths of the resources that show no diff.
    quiet: FxHashSet<&'a str>,
}

impl<'a> Hidden<'a> {
    /// `catalogs` are those that the node has.
    pub(crate) fn new(comparison: Comparison<'a>, catalogs: Vec<&'a Catalog>) -> Hidden<'a> {
        let resources = catalogs.iter().flat_map(|catalog| &catalog.resources);
        let quiet = resources.filter(|resource| shows_no_diff(resource)).flat_map(|resource| {
            resource.parameter("path").and_then(Value::as_str).into_iter().chain([&*resource.title])
        });
        Hidden { comparison, quiet: quiet.collect(), catalogs }
    }

    /// Whether an attribute's value must not be shown at all.
    pub(super) fn hides(&self, resource: &Resource, name: Name) -> bool {
        let is_command = |name: &Name| COMMANDS.contains(&name.as_str());
        self.holds_secret(resource, name)
            || resource.type_name == name!("Exec")
                && is_command(&name)
                && resource.sensitive_parameters.iter().any(is_command)
    }

    /// Whether the resource, or the one that it is a fragment of, shows no diff.
    pub(super) fn hides_content(&self, resource: &Resource) -> bool {
        let target = resource.parameter("target").and_then(Value::as_str);
        shows_no_diff(resource) || target.is_some_and(|target| self.quiet.contains(target))
    }

    fn holds_secret(&self, resource: &Resource, name: Name) -> bool {
        let is_marked = |is_marked: &(dyn Fn(Name, Name) -> bool + Sync)| {
            !takes_arguments(resource) && is_marked(resource.type_name, name)
        };
        resource.sensitive_parameters.contains(&name)
            || bunraku_eval::agent::is_sensitive(&resource.type_name, &name)
            || CONTENT.contains(&name.as_str()) && self.hides_content(resource)
            || self.comparison.is_marked.is_some_and(is_marked)
    }

    /// The mask for the changes of some pairs.
    pub(super) fn mask(&self, pairs: &[Pair]) -> Mask<'a> {
        let kept = pairs.iter().filter_map(|pair| pair.sides[0].and(pair.sides[1]));
        self.mask_beside(pairs, kept)
    }

    /// The node's secrets, and the plain values that are part of one, unless the agent's log has
    /// shown them in the title of a `logged` resource.
    fn mask_beside<'r>(
        &self,
        pairs: &[Pair],
        logged: impl Iterator<Item = &'r Resource>,
    ) -> Mask<'a> {
        let mut mask = Mask::within(self.comparison.mask);
        self.comparison.secrets.iter().copied().flatten().for_each(|secret| mask.add(secret));
        self.catalogs.iter().for_each(|catalog| mask.add_sensitive_values(catalog));
        for resource in self.resources() {
            let attributes = resource.parameters.iter();
            for (_, value) in attributes.filter(|(name, _)| self.holds_secret(resource, *name)) {
                let texts = texts(value).into_iter();
                texts.filter(|text| text.len() >= TELLING_LENGTH).for_each(|text| mask.add(&text));
            }
        }
        if mask.is_empty() {
            return mask;
        }
        let (suspects, titles) = (self.suspects(pairs), self.public_titles(logged));
        for part in mask.parts(suspects.iter().map(|text| text.trim())) {
            match part.len() {
                _ if titles.contains(&part.to_lowercase()) => {}
                TELLING_LENGTH.. => mask.add(part),
                _ => mask.add_whole_value(part),
            }
        }
        mask
    }

    /// The mask for errors, which can quote any attribute, also one that is only hidden whole.
    /// `applied` is the catalog that the agent has had so far.
    pub(crate) fn mask_for_errors(&self, applied: Option<&Catalog>) -> Mask<'a> {
        let mut mask = self.mask_beside(&[], applied.iter().flat_map(|it| &it.resources));
        for resource in self.resources().filter(|it| !it.sensitive_parameters.is_empty()) {
            let hidden = resource.parameters.iter().filter(|(name, _)| self.hides(resource, *name));
            hidden.for_each(|(_, value)| mask.add_values(value));
        }
        mask
    }

    fn resources(&self) -> impl Iterator<Item = &'a Resource> {
        self.catalogs.iter().flat_map(|catalog| &catalog.resources)
    }

    /// The texts that may have gone into a secret: the arguments of classes and defined types, the
    /// values that change, and the words that change in a secret.
    fn suspects(&self, pairs: &[Pair]) -> FxHashSet<String> {
        let is_telling = |text: &String| text.len() >= TELLING_LENGTH;
        let containers = self.resources().filter(|resource| takes_arguments(resource));
        let arguments = containers.flat_map(|resource| &resource.parameters);
        let mut suspects: FxHashSet<_> =
            arguments.flat_map(|(_, value)| texts(value)).filter(is_telling).collect();
        // The short words of secrets that come or go whole, and the words that change in the others.
        let (mut moved, mut replaced) = (FxHashSet::<String>::default(), String::new());
        for pair in pairs {
            for name in &pair.differing {
                let values = pair.sides.map(|side| side?.parameter(name));
                let [old, new] = values.map(|value| value.map(texts).unwrap_or_default());
                let is_secret = pair.present().any(|side| self.holds_secret(side, *name))
                    || values.into_iter().flatten().any(is_sensitive);
                if !is_secret {
                    let is_argument = pair.present().any(takes_arguments);
                    let all = old.into_iter().chain(new);
                    suspects.extend(all.filter(|text| is_argument || is_telling(text)));
                    continue;
                }
                let is_replaced = !old.is_empty() && !new.is_empty();
                for word in words(&old).symmetric_difference(&words(&new)) {
                    if is_replaced {
                        suspects.extend(Some(word.to_string()).filter(is_telling));
                        replaced.extend([word, " "]);
                    } else if word.len() < RARE_LENGTH {
                        moved.insert(word.to_string());
                    }
                }
            }
        }
        suspects.retain(|text| {
            let text = text.trim();
            text.len() >= RARE_LENGTH || moved.contains(text) || replaced.contains(text)
        });
        suspects
    }

    /// The texts that are no secret, whatever they are part of.
    fn public_titles<'r>(&self, logged: impl Iterator<Item = &'r Resource>) -> String {
        let listed = self.resources().filter(|resource| LISTED.contains(&&*resource.type_name));
        let mut titles: String = logged.flat_map(|resource| [&*resource.title, "\n"]).collect();
        titles.extend(listed.flat_map(|resource| [&*resource.title, "\n"]));
        titles.extend(self.catalogs.iter().flat_map(|catalog| [&*catalog.name, "\n"]));
        titles.to_lowercase()
    }
}

/// Types that manage settings spell `show_diff => false` as `secret => true`.
fn shows_no_diff(resource: &Resource) -> bool {
    let is_on = |value: &Value| {
        ["", "true", "yes"].iter().any(|on| on.eq_ignore_ascii_case(&value.to_string()))
    };
    // A class's argument of this name is about its resources, and not about its other arguments.
    resource.type_name != name!("Class")
        && (resource.parameter("show_diff").is_some_and(|value| !is_on(value))
            || resource.parameter("secret").is_some_and(|value| value.to_string() == "true"))
}

/// The strings and numbers in a value.
fn texts(value: &Value) -> Vec<String> {
    with_stack(|| match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Hash(entries) => (entries.iter())
            .filter(|(key, _)| key.as_str() != Some("__ptype"))
            .flat_map(|(_, item)| texts(item))
            .collect(),
        Value::Sensitive(inner) => texts(inner),
        Value::String(_) | Value::Int(_) | Value::BigInt(_) => vec![value.to_string()],
        _ => Vec::new(),
    })
}

fn words(texts: &[String]) -> FxHashSet<&str> {
    let is_gap = |char: char| char.is_whitespace() || "\"'=:,;@<>()[]{}".contains(char);
    texts.iter().flat_map(|text| text.split(is_gap)).collect()
}
