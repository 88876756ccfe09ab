//! The ways to combine the values that several sources give for one key.

mod deep;

use std::mem;
use std::sync::Arc;

use bunraku_model::value::{Collection, Map, flatten};
use bunraku_model::{Diagnostic, Result, Value, bail, error};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::data::is_data;
use deep::Deep;

/// A merge strategy.
#[derive(Clone, Debug, Default)]
pub(crate) enum Merge {
    #[default]
    First,
    Unique,
    Hash,
    Deep(Arc<Deep>),
}

impl Merge {
    /// Reads a strategy given by name, or as a hash with a `strategy` and options.
    pub fn parse(merge: &Value) -> Result<Merge> {
        let (name, options) = match merge {
            Value::Undef | Value::Bool(false) => return Ok(Merge::First),
            Value::Hash(options) => match options.get("strategy").filter(|name| !name.is_undef()) {
                Some(name) => (name, Some(&**options)),
                None => bail!(BadMerge, "a hash given as 'merge' needs the key 'strategy'"),
            },
            name => (name, None),
        };
        let is_option = |(key, _): &(&Value, &Value)| key.as_str() != Some("strategy");
        let mut options = options.into_iter().flatten().filter(is_option);
        let plain = match name.as_str() {
            Some("first" | "default") => Merge::First,
            Some("unique") => Merge::Unique,
            Some("hash") => Merge::Hash,
            Some(name @ ("deep" | "unconstrained_deep" | "reverse_deep")) => {
                return Ok(Merge::Deep(Arc::new(Deep::new(name, options)?)));
            }
            _ => {
                let error = error!(BadMerge, "unknown merge strategy '{name}'");
                return Err(error.hint("the strategies are 'first', 'unique', 'hash' and 'deep'"));
            }
        };
        match options.next() {
            Some((option, _)) => bail!(BadMerge, "the '{name}' merge has no option '{option}'"),
            None => Ok(plain),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Merge::First => "first",
            Merge::Unique => "unique",
            Merge::Hash => "hash",
            Merge::Deep(_) => "deep",
        }
    }

    /// Asks each of the `sources` in turn, for as long as the strategy needs, and merges the
    /// answers.
    ///
    /// Puppet does this for the paths of a level, for the levels of a layer and for the layers. The
    /// grouping shows in the result, since knockouts apply to one pair at a time.
    #[inline]
    pub fn over<S>(
        &self,
        key: &str,
        sources: impl ExactSizeIterator<Item = S>,
        mut ask: impl FnMut(S) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let is_alone = sources.len() == 1;
        let (mut merged, mut has_paired) = (None, false);
        for source in sources {
            let Some(value) = ask(source)? else { continue };
            merged = Some(match (self, merged) {
                (Merge::First, _) => return Ok(Some(value)),
                // What an earlier pair has made is known to be plain data.
                (Merge::Hash, Some(Value::Hash(higher))) if mem::replace(&mut has_paired, true) => {
                    self.hash_onto(key, higher, value)?
                }
                (_, Some(higher)) => self.pair(key, higher, value)?,
                (Merge::Unique, None) => match value {
                    Value::Array(items) if is_alone => unique(items.iter().cloned()).into(),
                    other if is_alone => other,
                    other => flatten(&[other]).into_owned().into(),
                },
                (_, None) => value,
            });
        }
        Ok(merged)
    }

    /// Merges a value with one of lower priority.
    pub fn pair(&self, key: &str, higher: Value, lower: Value) -> Result<Value> {
        match self {
            Merge::First => Ok(higher),
            Merge::Deep(deep) => deep.pair(higher, lower),
            Merge::Unique => {
                let both = [higher, lower];
                match both.iter().find(|value| !suits_unique(value)) {
                    Some(odd) => Err(self.refuse(key, "scalars or arrays of plain data", odd)),
                    None => Ok(unique(flatten(&both).into_owned()).into()),
                }
            }
            Merge::Hash => self.hash_onto(key, self.plain_hash(key, higher)?, lower),
        }
    }

    fn hash_onto(&self, key: &str, higher: Collection<Map>, lower: Value) -> Result<Value> {
        let mut lower = self.plain_hash(key, lower)?;
        Collection::make_mut(&mut lower).extend(Collection::unwrap_or_clone(higher));
        Ok(Value::Hash(lower))
    }

    fn plain_hash(&self, key: &str, value: Value) -> Result<Collection<Map>> {
        match (is_data(&value), value) {
            (true, Value::Hash(entries)) => Ok(entries),
            (_, odd) => Err(self.refuse(key, "hashes of plain data with string keys", &odd)),
        }
    }

    fn refuse(&self, key: &str, needs: &str, odd: &Value) -> Diagnostic {
        let found = match odd {
            Value::Array(_) | Value::Hash(_) if !is_data(odd) => {
                "holds other values or keys".into()
            }
            _ => format!("is {}", odd.type_name()),
        };
        error!(BadMerge, "a '{}' merge needs {needs}, but a value of '{key}' {found}", self.name())
    }
}

fn suits_unique(value: &Value) -> bool {
    match value {
        Value::Undef | Value::Hash(_) => false,
        Value::Regexp(_) | Value::SemVer(_) | Value::Timestamp(_) | Value::Timespan(_) => true,
        other => is_data(other),
    }
}

fn unique(items: impl IntoIterator<Item = Value>) -> Vec<Value> {
    items.into_iter().collect::<IndexSet<Value, FxBuildHasher>>().into_iter().collect()
}
