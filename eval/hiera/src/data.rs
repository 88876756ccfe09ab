//! The keys and values of one data source, and the kinds of value that Hiera accepts.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bunraku_formats::yaml::locate_keys;
use bunraku_model::value::{Collection, Map, Tracking};
use bunraku_model::{Diagnostic, Place, Result, Source, Value, error};
use bunraku_primitives::{split_last_segment, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::Strictness;
use crate::key::{LOOKUP_OPTIONS, module_of};
use crate::read::{self, Classes, Format, Symbol, byte_order_mark_warning, read_data};

/// The hash that a data file holds or a `data_hash` function returned.
pub(crate) struct Data {
    pub source: Option<Arc<Source>>,
    pub entries: Collection<Map>,
    /// For each entry, whether its value is valid and has nothing to interpolate or decrypt.
    ready: Vec<bool>,
    /// The module to which every key belongs, if there is one.
    only_module: Option<String>,
    /// What stands before the last `::` of each key.
    classes: FxHashSet<SmolStr>,
    /// Where each key is written. Warnings ask for that in every compile.
    keys: OnceLock<FxHashMap<String, Range<usize>>>,
    /// What each compile that uses the data is told.
    pub warnings: Vec<Diagnostic>,
}

impl Data {
    pub fn new(entries: Collection<Map>, source: Option<Arc<Source>>) -> Data {
        let ready = entries.values().map(|value| !needs_work(value)).collect();
        let keys = entries.keys().map(Value::as_str).filter(|key| *key != Some(LOOKUP_OPTIONS));
        let mut modules = keys.map(|key| module_of(key?));
        let first = modules.next().flatten();
        let only_module = first.filter(|_| modules.all(|other| other == first)).map(str::to_owned);
        let classes = entries.keys().filter_map(|key| split_last_segment(key.as_str()?));
        let classes = classes.map(|(class, _)| class.into()).collect();
        let (keys, warnings) = Default::default();
        Data { source, entries, ready, only_module, classes, keys, warnings }
    }

    pub fn parse(source: Arc<Source>, format: Format, strictness: Strictness) -> Result<Data> {
        // All compiles share the data, so none owns it, and it keeps notes on its parts.
        let document = Tracking::Off.during(|| read_data(&source, format, Classes::Data))?;
        document.value.as_hash().into_iter().flatten().for_each(|(_, it)| _ = it.plain_size());
        let mut warnings = Vec::new();
        if document.had_byte_order_mark {
            warnings.push(byte_order_mark_warning(&source));
        }
        let entries = match document.value {
            Value::Hash(entries) => entries,
            Value::Undef | Value::Bool(false) if format == Format::Yaml => Collection::default(),
            other => {
                let found = other.type_name();
                let mut fault = error!(BadData, "a data file must hold a hash, not {found}")
                    .at(read::locate(&source, &[]));
                if format != Format::Yaml {
                    return Err(fault);
                } else if other.as_str().is_some_and(|text| text.contains(':')) {
                    fault = fault.hint("a key's colon needs a space after it");
                }
                warnings.push(strictness.soften(fault)?);
                Collection::default()
            }
        };
        Ok(Data { warnings, ..Data::new(entries, Some(source)) })
    }

    /// The value of `key`, and whether it can be returned as it is.
    #[inline]
    pub fn get(&self, key: &str) -> Option<(&Value, bool)> {
        let (index, _, value) = self.entries.get_full(key)?;
        // Ruby code may have added entries.
        Some((value, self.ready.get(index) == Some(&true)))
    }

    /// Whether no key is that of a parameter of `class`.
    pub fn lacks_class(&self, class: &str) -> bool {
        !self.classes.contains(class) && Collection::changes(&self.entries) == 0
    }

    /// The keys that the data of `module` may not set.
    pub fn foreign_keys<'a>(&'a self, module: &'a str) -> impl Iterator<Item = &'a Value> {
        let count = if self.only_module.as_deref() == Some(module) { 0 } else { usize::MAX };
        let is_own = move |key: &str| key == LOOKUP_OPTIONS || module_of(key) == Some(module);
        self.entries.keys().take(count).filter(move |key| !key.as_str().is_some_and(is_own))
    }

    pub fn place(&self, path: &[&str]) -> Option<Place> {
        let source = self.source.as_ref()?;
        let keys = || self.keys.get_or_init(|| locate_keys(source.text()).into_iter().collect());
        Some(match path {
            [key] if let Some(bytes) = keys().get(*key) => read::place(source, bytes.clone()),
            _ => read::locate(source, path),
        })
    }

    /// Points a fault that was met in the value of `key` at that value.
    #[cold]
    pub fn blame(&self, key: &str, fault: Diagnostic) -> Diagnostic {
        /// A chain of interpolations can be long, and its start tells little.
        const MOST_LABELS: usize = 4;
        match self.place(&[key]).filter(|_| fault.labels.len() < MOST_LABELS) {
            Some(place) => fault.label(place, format!("in the value of '{key}'")),
            None => fault,
        }
    }
}

/// Whether a part of a value is a key of a hash.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Key,
    Value,
}

/// The first part of `value`, other than an array or hash that is not a key, for which `test`
/// holds.
pub(crate) fn find_part<'a>(
    value: &'a Value,
    test: &impl Fn(&Value, Role) -> bool,
) -> Option<&'a Value> {
    match value.contents() {
        Value::Array(items) => with_stack(|| items.iter().find_map(|item| find_part(item, test))),
        Value::Hash(entries) => with_stack(|| {
            entries.iter().find_map(|(key, value)| match test(key, Role::Key) {
                true => Some(key),
                false => find_part(value, test),
            })
        }),
        _ => test(value, Role::Value).then_some(value),
    }
}

/// Whether a value is invalid, or has anything to interpolate or decrypt.
pub(crate) fn needs_work(value: &Value) -> bool {
    let is_work = |part: &Value, role| match part {
        Value::String(text) => text.contains("%{") || text.contains("ENC["),
        _ => is_not_rich_data(part, role),
    };
    let look = || find_part(value, &is_work).is_some();
    value.contents().notes().map_or_else(look, |notes| *notes.needs_work.get_or_init(look))
}

fn is_not_rich_data(part: &Value, role: Role) -> bool {
    match role {
        Role::Key => part.as_bytes().is_none() && part.to_f64().is_none(),
        Role::Value => matches!(part, Value::Runtime(_) | Value::Iterator(_)),
    }
}

/// Whether `value` is of Puppet's type `Data`.
pub(crate) fn is_data(value: &Value) -> bool {
    let is_not_data = |part: &Value, role| {
        let is_other_scalar =
            part.to_f64().is_some() || matches!(part, Value::Undef | Value::Bool(_));
        part.as_bytes().is_none() && (role == Role::Key || !is_other_scalar)
    };
    find_part(value, &is_not_data).is_none()
}

/// Whether it is the Ruby symbol `:undef`. As a whole value that is an `undef` which, unlike `~`,
/// replaces the default of a class parameter.
pub fn is_undef_symbol(value: &Value) -> bool {
    value.as_runtime::<Symbol>().is_some_and(|Symbol(name)| name == "undef")
}

/// Refuses a value that is not of Puppet's type `RichData`, which is all that a lookup may give.
pub(crate) fn validate(key: &str, value: &Value) -> Result<()> {
    let Some(part) = find_part(value, &is_not_rich_data) else { return Ok(()) };
    Err(match (part, part.as_runtime::<Symbol>()) {
        (_, Some(Symbol(name))) if name == "undef" => {
            error!(Unsupported, "the Ruby symbol ':undef' of '{key}' becomes part of a value")
                .hint("write ~ for undef, which leaves a class parameter its default")
        }
        (_, Some(Symbol(name))) => {
            error!(BadData, "the value of '{key}' holds ':{name}', which reads as a Ruby symbol")
                .hint("put it in quotes to make it a string")
        }
        (Value::Runtime(_) | Value::Iterator(_), _) => {
            error!(BadData, "the value of '{key}' holds a {}, which is not data", part.type_name())
        }
        _ => error!(BadData, "the value of '{key}' has a hash key of type {}", part.type_name())
            .hint("keys are strings or numbers, and YAML needs quotes around words such as 'on'"),
    })
}
