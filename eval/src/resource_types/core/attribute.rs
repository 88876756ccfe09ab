//! The declaration of one attribute.

use bunraku_model::catalog::Tags;
use bunraku_model::value::flatten;
use bunraku_model::{Dialect, Value};

use super::Instance;
use super::rules::{Check, Objection, boolean, demand, refuse, string, word};

type Rule = fn(&Value, &Instance) -> Check;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: &'static str,
    /// The agent keeps a property in sync, and checks each item if it is a list.
    pub(crate) is_property: bool,
    /// Whether the agent keeps the value out of its reports.
    pub(crate) is_sensitive: bool,
    /// What the provider must be able to do, or the agent ignores the attribute.
    pub(crate) feature: Option<&'static str>,
    /// The first of today's dialects that has it.
    pub(crate) since: Dialect,
    /// The words that it takes. `a=b` makes `a` another word for `b`, and `a:f` needs the feature `f`.
    words: &'static str,
    /// Whether its words become `true` and `false`.
    is_flag: bool,
    /// The rule for a value that is none of the words.
    rule: Option<Rule>,
    default: Option<&'static str>,
}

/// A value as the agent holds it.
#[derive(Debug)]
pub(crate) enum Setting {
    Symbol(&'static str),
    Plain(Value),
}

pub(super) const fn parameter(name: &'static str) -> Attribute {
    Attribute {
        name,
        is_property: false,
        is_sensitive: false,
        feature: None,
        since: Dialect::V7,
        words: "",
        is_flag: false,
        rule: None,
        default: None,
    }
}

pub(super) const fn property(name: &'static str) -> Attribute {
    Attribute { is_property: true, ..parameter(name) }
}

pub(super) const fn flag(name: &'static str) -> Attribute {
    Attribute { is_flag: true, ..parameter(name).words("true false yes=true no=false") }
}

/// Like a flag, but without `yes` and `no`.
pub(super) const fn switch(name: &'static str) -> Attribute {
    parameter(name).words("true false")
}

/// Like a flag, but in any case.
pub(super) const fn loose_flag(name: &'static str) -> Attribute {
    flag(name).rule(|value, _| boolean(value).map(drop))
}

pub(super) const ENSURE: Attribute = property("ensure").words("present absent");

/// The metaparameters whose values the agent checks, apart from relationships and aliases.
pub(crate) static METAPARAMETERS: [Attribute; 4] = [
    switch("noop"),
    parameter("loglevel")
        .words("debug info notice warning err alert emerg crit verbose=info")
        .default("notice"),
    parameter("tag").rule(|value, _| {
        let is_valid = |tag: &Value| tag.is_undef() || Tags::is_valid(&word(tag).to_lowercase());
        demand(flatten(value.items()).iter().all(is_valid), "it is not a valid tag")
    }),
    parameter("audit").rule(|value, resource| {
        let names = value.items().iter().map(string).collect::<Result<Vec<_>, _>>()?;
        let is_valid = names == ["all"] || names.iter().all(|name| resource.takes(name));
        demand(is_valid, "it must be 'all', or attributes of the type")
    }),
];

/// One of the words that an attribute takes.
struct Word {
    text: &'static str,
    meaning: &'static str,
    feature: Option<&'static str>,
}

impl Attribute {
    pub(super) const fn words(self, words: &'static str) -> Attribute {
        Attribute { words, ..self }
    }

    pub(super) const fn rule(self, rule: Rule) -> Attribute {
        Attribute { rule: Some(rule), ..self }
    }

    pub(super) const fn needs(self, feature: &'static str) -> Attribute {
        Attribute { feature: Some(feature), ..self }
    }

    pub(super) const fn since(self, since: Dialect) -> Attribute {
        Attribute { since, ..self }
    }

    pub(super) const fn sensitive(self) -> Attribute {
        Attribute { is_sensitive: true, ..self }
    }

    pub(super) const fn default(self, word: &'static str) -> Attribute {
        Attribute { default: Some(word), ..self }
    }

    fn all_words(&self) -> impl Iterator<Item = Word> {
        self.words.split_ascii_whitespace().map(|entry| {
            match entry.bytes().position(|byte| matches!(byte, b'=' | b':')) {
                Some(at) => {
                    let (text, rest) = (&entry[..at], &entry[at + 1..]);
                    match entry.as_bytes()[at] {
                        b'=' => Word { text, meaning: rest, feature: None },
                        _ => Word { text, meaning: text, feature: Some(rest) },
                    }
                }
                None => Word { text: entry, meaning: entry, feature: None },
            }
        })
    }

    /// The words that it takes, if it takes nothing else.
    pub(crate) fn choices(&self) -> impl Iterator<Item = &'static str> {
        self.all_words().filter(|_| self.rule.is_none()).map(|word| word.text)
    }

    /// Whether it refuses `value` only because that is none of its words.
    pub(crate) fn is_choice(&self, value: &Value) -> bool {
        !self.is_flag && self.choices().next().is_some() && self.word_for(value).is_none()
    }

    /// The words that it takes, beside what its rule allows.
    pub(crate) fn known_words(&self) -> impl Iterator<Item = &'static str> {
        self.all_words().map(|word| word.text)
    }

    fn word_for(&self, value: &Value) -> Option<Word> {
        let text = (!self.words.is_empty()).then(|| word(value))?;
        self.all_words().find(|word| word.text == text)
    }

    /// The word that a value stands for, if it is one of the attribute's.
    pub(super) fn meaning(&self, value: &Value) -> Option<&'static str> {
        self.word_for(value).map(|word| word.meaning)
    }

    /// Checks a value. An objection comes with the item of it that is to blame.
    pub(crate) fn check<'v>(
        &self,
        value: &'v Value,
        resource: &Instance,
    ) -> Result<(), (&'v Value, Objection)> {
        let items = if self.is_property { value.items() } else { std::slice::from_ref(value) };
        items.iter().try_for_each(|item| {
            let verdict = match (self.word_for(item), self.rule) {
                (Some(word), _) => word.feature.map_or(Ok(()), |needed| resource.require(needed)),
                (None, Some(rule)) => rule(item, resource),
                (None, None) if self.words.is_empty() => Ok(()),
                (None, None) => refuse(format!(
                    "it must be one of {}",
                    Vec::from_iter(self.choices()).join(", ")
                )),
            };
            verdict.map_err(|objection| (item, objection))
        })
    }

    /// What the agent makes of a value, or of none.
    pub(super) fn setting(&self, value: Option<&Value>) -> Option<Setting> {
        let meaning = match value {
            Some(value) => self.meaning(value),
            None => Some(self.default?),
        };
        Some(match meaning {
            Some(word) if self.is_flag => Setting::Plain((word == "true").into()),
            Some(word) if self.words.is_empty() => Setting::Plain(word.into()),
            Some(word) => Setting::Symbol(word),
            None => Setting::Plain(value?.clone()),
        })
    }
}
