//! An environment that turns `rich_data` off.

use bunraku_model::catalog::Catalog;
use bunraku_model::{Result, Value, error};
use bunraku_primitives::with_stack;

use super::Environment;

impl Environment {
    /// Refuses a catalog in which the server would turn a value into a string, as it does with all
    /// that JSON cannot hold when `rich_data` is off.
    pub(crate) fn check_plain_data(&self, catalog: &Catalog) -> Result<()> {
        if self.settings.of_environment("rich_data").is_none_or(Value::is_truthy) {
            return Ok(());
        }
        for resource in &catalog.resources {
            for (name, value) in &resource.parameters {
                if is_tagged(&value.to_rich_data()?) {
                    let error = error!(
                        Unsupported,
                        "'{name}' of {resource} holds a value that needs 'rich_data', which is off"
                    );
                    return Err(error.hint("Puppet would send a string in its place: turn it on"));
                }
            }
        }
        Ok(())
    }
}

/// Whether rich data holds anything that plain data could not.
fn is_tagged(data: &Value) -> bool {
    with_stack(|| match data {
        Value::Array(items) => items.iter().any(is_tagged),
        Value::Hash(entries) => entries.get("__ptype").is_some() || entries.values().any(is_tagged),
        _ => false,
    })
}
