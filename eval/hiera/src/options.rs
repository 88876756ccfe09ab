//! `lookup_options`: how the data itself says that a key is merged and converted.

use std::rc::Rc;

use bunraku_model::types::Builtins;
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Diagnostic, Level, Result, Type, Value, bail, error};
use bunraku_primitives::name;
use bunraku_primitives::regex::Regex;

use crate::data::{Data, is_data};
use crate::interpolate::has_interpolation;
use crate::key::{LOOKUP_OPTIONS, module_of};
use crate::merge::Merge;
use crate::regex_error;
use crate::search::Search;

/// The options that one layer, or several merged, give.
pub(crate) struct Table {
    entries: Collection<Map>,
    /// The keys that start with `^`, each with the index of its entry.
    patterns: Vec<(Regex, usize)>,
    /// Whether no entry is an error to use, so that a key with no value need not be matched.
    is_sound: bool,
    is_data: bool,
}

/// The options for the keys of one module, or for keys outside any.
///
/// This stands for the hash merge of both tables, without the copy for each module.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub outer: Option<Rc<Table>>,
    pub module: Option<Rc<Table>>,
}

/// The options for one key.
#[derive(Default)]
pub(crate) struct Entry {
    pub merge: Value,
    pub convert_to: Value,
}

impl Table {
    /// Checks the value of `lookup_options`, which a module may set only for its own keys.
    pub fn new(value: Value, module: Option<&str>) -> Result<Option<Rc<Table>>> {
        let is_data = is_data(&value);
        let entries = match value {
            Value::Undef => return Ok(None),
            Value::Hash(entries) => entries,
            other => {
                bail!(BadData, "'{LOOKUP_OPTIONS}' must be a Hash, not {}", other.type_name())
            }
        };
        let mut patterns = Vec::new();
        for (index, key) in entries.keys().enumerate() {
            let Some(key) = key.as_str() else {
                bail!(BadData, "the key {key} of '{LOOKUP_OPTIONS}' is not a string");
            };
            let pattern = key.strip_prefix('^');
            if let Some(module) = module.filter(|_| module_of(pattern.unwrap_or(key)) != module) {
                bail!(
                    BadData,
                    "module '{module}' cannot set '{LOOKUP_OPTIONS}' for '{key}', which is \
                     outside it"
                );
            }
            if pattern.is_some() {
                patterns.push((Regex::new(key).map_err(regex_error)?, index));
            }
        }
        let is_sound = (entries.values()).all(|entry| {
            Entry::new("", entry).is_ok_and(|entry| Merge::parse(&entry.merge).is_ok())
        });
        Ok(Some(Rc::new(Table { entries, patterns, is_sound, is_data })))
    }

    fn exact(&self, key: &str) -> Option<&Value> {
        self.entries.get(key)
    }

    fn first_match(&self, key: &str) -> Result<Option<(&str, &Value)>> {
        for (pattern, index) in &self.patterns {
            if pattern.is_match(key).map_err(regex_error)? {
                return Ok(Some((pattern.source(), &self.entries[*index])));
            }
        }
        Ok(None)
    }
}

impl Options {
    /// The options for a module's keys, given what its own data has for `lookup_options`.
    /// If the module is named, they may concern no other keys.
    pub fn for_module(
        outer: Option<Rc<Table>>,
        own: Option<Value>,
        module: Option<&str>,
    ) -> Result<Options> {
        let Some(own) = own else { return Ok(Options { outer, module: None }) };
        // Puppet drops the environment's options too when a module sets its own to null.
        let Some(own) = Table::new(own, module)? else { return Ok(Options::default()) };
        if outer.as_ref().is_some_and(|outer| !outer.is_data || !own.is_data) {
            bail!(BadMerge, "'{LOOKUP_OPTIONS}' from several layers must be plain data");
        }
        Ok(Options { outer, module: Some(own) })
    }

    fn tables(&self) -> impl DoubleEndedIterator<Item = &Table> {
        [&self.outer, &self.module].into_iter().filter_map(|table| table.as_deref())
    }

    #[inline]
    pub fn is_sound(&self) -> bool {
        self.tables().all(|table| table.is_sound)
    }

    fn exact(&self, key: &str) -> Option<&Value> {
        self.tables().find_map(|table| table.exact(key))
    }

    /// The options that name this very key.
    pub fn exact_entry(&self, key: &str) -> Result<Entry> {
        Entry::new(key, self.exact(key).unwrap_or(&Value::Undef))
    }

    pub fn entry(&self, key: &str) -> Result<Entry> {
        if let Some(entry) = self.exact(key).filter(|entry| !entry.is_undef()) {
            return Entry::new(key, entry);
        }
        // A merged hash has the module's patterns first, but with the outer layers' values.
        for table in self.tables().rev() {
            if let Some((pattern, entry)) = table.first_match(key)? {
                return Entry::new(key, self.exact(pattern).unwrap_or(entry));
            }
        }
        Ok(Entry::default())
    }
}

impl Entry {
    /// Whether the value is made `Sensitive`, so that no message may quote its line.
    pub fn is_sensitive(&self) -> bool {
        self.convert_to.to_string().contains("Sensitive")
    }

    fn new(key: &str, entry: &Value) -> Result<Entry> {
        match entry {
            Value::Hash(options) => {
                let option = |name| options.get(name).cloned().unwrap_or_default();
                Ok(Entry { merge: option("merge"), convert_to: option("convert_to") })
            }
            // Ruby looks for 'merge' inside a string, and finds nothing in `key: deep`.
            Value::String(text) if !text.contains("merge") => Ok(Entry::default()),
            Value::Undef | Value::Bool(false) => Ok(Entry::default()),
            other => bail!(
                BadData,
                "the '{LOOKUP_OPTIONS}' for '{key}' must be a Hash, not {}",
                other.type_name()
            ),
        }
    }
}

/// The faults of the `lookup_options` of a file. One that fails every lookup is an error.
pub(crate) fn check(options: &Value, data: &Data) -> Vec<Diagnostic> {
    let placed = |mut fault: Diagnostic, path: &[&str], level| {
        (fault.level, fault.place) = (level, data.place(path));
        fault
    };
    let is_alias = options.as_str().is_some() && has_interpolation(options);
    if !is_alias && let Err(fault) = Table::new(options.clone(), None) {
        return vec![placed(fault, &[LOOKUP_OPTIONS], Level::Error)];
    }
    let entries = options.as_hash().into_iter().flatten();
    let faults =
        entries.filter(|(_, entry)| !has_interpolation(entry)).filter_map(|(key, entry)| {
            let key = key.as_str()?;
            Some(placed(check_entry(key, entry).err()?, &[LOOKUP_OPTIONS, key], Level::Warning))
        });
    faults.collect()
}

fn check_entry(key: &str, entry: &Value) -> Result<()> {
    const KNOWN: [&str; 2] = ["merge", "convert_to"];
    let Entry { merge, convert_to } = Entry::new(key, entry)?;
    if let Some(text) = entry.as_str() {
        return Err(error!(BadData, "Hiera ignores the options for '{key}', which are no hash")
            .hint(format!("write `merge: {text}` below the key")));
    }
    let mut names = entry.as_hash().into_iter().flat_map(|options| options.keys());
    if let Some(name) = names.find(|name| !name.as_str().is_some_and(|it| KNOWN.contains(&it))) {
        return Err(error!(BadData, "Hiera ignores the option '{name}' for '{key}'")
            .hint("the options are 'merge' and 'convert_to'"));
    }
    Merge::parse(&merge)?;
    let target = convert_to.items().first().and_then(Value::as_str);
    target.map_or(Ok(()), |text| Type::parse(text, &Builtins).map(drop))
}

impl Search<'_> {
    /// Applies `convert_to`: a type, or a type and further arguments for `new`.
    pub fn convert(&mut self, key: &str, value: Value, convert_to: &Value) -> Result<Value> {
        let given = convert_to.items();
        let (target, rest) = given.split_first().unwrap_or((&Value::Undef, &[]));
        let target = match target.as_str() {
            Some("Sensitive") if rest.is_empty() => return Ok(value.into_sensitive()),
            Some(text) => self.host.parse_type(text),
            None => Ok(target.clone()),
        };
        let converted = target.and_then(|target| {
            let mut arguments: Vec<Value> =
                [target, value].into_iter().chain(rest.to_vec()).collect();
            self.session.roots.note_effect();
            self.host.call(name!("new"), &mut arguments)
        });
        converted.map_err(|mut fault| {
            fault.message = format!("'convert_to' fails for '{key}': {}", fault.message);
            fault
        })
    }
}
