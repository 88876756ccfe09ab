//! Where the lookups of Puppet 3.2 and 4.5, with their Hiera 3, are not those of today.

use bunraku_model::semantics::DataLayers;
use bunraku_model::{Result, Value, bail};

use crate::Layer;
use crate::data::{Role, find_part};
use crate::key::Key;
use crate::merge::Merge;
use crate::options::Entry;
use crate::search::Search;
use crate::session::Namespace;

impl Search<'_> {
    #[inline]
    pub fn is_early(&self) -> bool {
        self.session.store.settings.layers != DataLayers::ByFile
    }

    /// Whether the data at hand is that of a data provider, which Puppet 4.5 reads itself.
    pub fn is_in_provider(&self) -> bool {
        self.is_early() && !self.call.in_version_3
    }

    /// Only `lookup` has options, which name the whole key and say only how it is merged.
    pub fn early_options(&self, namespace: &Namespace, key: &Key) -> Result<Entry> {
        if self.call.is_legacy || self.call.in_version_3 {
            return Ok(Entry::default());
        }
        Ok(Entry { convert_to: Value::Undef, ..namespace.options.exact_entry(key.text)? })
    }
}

/// Whether Hiera 3 passes over a level, as it does when a variable in it was empty.
pub(crate) fn is_skipped(level: &str) -> bool {
    level.split('/').any(str::is_empty)
}

/// A data provider makes each key of a hash a string, and interpolates none.
pub(crate) fn check_keys(layer: &Layer, key: &Key, value: &Value) -> Result<()> {
    let is_odd =
        |part: &Value, role| role == Role::Key && part.as_str().is_none_or(|it| it.contains("%{"));
    if matches!(layer, Layer::Environment | Layer::Module(_))
        && let Some(odd) = find_part(value, &is_odd)
    {
        bail!(Unsupported, "this Puppet takes the key {odd} in '{}' for plain text", key.root);
    }
    Ok(())
}

/// Each source is asked for the part that a dotted key names, and not for the whole value.
pub(crate) fn check_part(
    namespace: &Namespace,
    key: &Key,
    merge: &Merge,
    whole: &Value,
) -> Result<()> {
    let has_providers = namespace.environment.is_some() || namespace.module.is_some();
    if !matches!(merge, Merge::First) || has_providers && key.dig(whole)?.is_none() {
        bail!(Unsupported, "this Puppet looks for the part '{}' in each level apart", key.text);
    }
    Ok(())
}
