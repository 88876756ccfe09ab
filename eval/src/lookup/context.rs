//! The methods of a `Puppet::LookupContext`.

use bunraku_functions::{Block, Flow};
use bunraku_hiera::{LookupContext, no_such_key};
use bunraku_model::{Name, Value, error};

use super::{Caller, Lookups};

const METHODS: [&str; 11] = [
    "cache",
    "cache_all",
    "cache_has_key",
    "cached_entries",
    "cached_file_data",
    "cached_value",
    "environment_name",
    "explain",
    "interpolate",
    "module_name",
    "not_found",
];

impl Lookups {
    /// Runs `$receiver.method(...)` if the receiver is a lookup context that has the method.
    #[inline]
    pub(crate) fn call_context(
        &self,
        caller: &mut impl Caller,
        receiver: &Value,
        method: Name,
        arguments: &[Value],
        block: Option<Block>,
    ) -> Option<Flow> {
        let context = receiver.as_runtime::<LookupContext>()?;
        METHODS
            .contains(&method.as_str())
            .then(|| self.context_method(caller, context, &method, arguments, block))
    }

    fn context_method(
        &self,
        caller: &mut impl Caller,
        context: &LookupContext,
        method: &str,
        arguments: &[Value],
        block: Option<Block>,
    ) -> Flow {
        Ok(match (method, arguments, block) {
            ("not_found", [], None) => return Err(no_such_key().into()),
            ("environment_name", [], None) => context.environment_name().into(),
            ("module_name", [], None) => context.module_name().into(),
            ("interpolate", [value], None) => self.session().interpolate(caller, value)?,
            ("cache_has_key", [key], None) => context.cache().contains_key(key).into(),
            ("cached_value", [key], None) => context.cache().get(key).cloned().unwrap_or_default(),
            ("cache", [key, value], None) => {
                context.cache().insert(key.clone(), value.clone());
                value.clone()
            }
            ("cache_all", [Value::Hash(entries)], None) => {
                context.cache().extend((**entries).clone());
                Value::Undef
            }
            ("cached_entries", [], None) => {
                let pairs = context.cache().clone().into_iter();
                pairs.map(|(key, value)| Value::from(vec![key, value])).collect()
            }
            ("cached_entries", [], Some(block)) => {
                // The lambda may use the cache, so the lock must be gone by then.
                let entries = context.cache().clone();
                for (key, value) in entries {
                    match block.takes(2) {
                        true => caller.call_block(block, &mut [key, value])?,
                        false => caller.call_block(block, &mut [vec![key, value].into()])?,
                    };
                }
                Value::Undef
            }
            ("cached_file_data", [Value::String(path)], _) => {
                self.cached_file_data(caller, path, block)?
            }
            ("explain", [], Some(block)) => {
                if self.session().is_explaining() {
                    let text = caller.call_block(block, &mut [])?;
                    self.session().note(text.to_string());
                }
                Value::Undef
            }
            _ => {
                return Err(error!(
                    BadArgument,
                    "'{method}' of a lookup context does not take these arguments"
                )
                .into());
            }
        })
    }

    fn cached_file_data(&self, caller: &mut impl Caller, path: &str, block: Option<Block>) -> Flow {
        if let Some(known) = self.file_data.borrow().get(path) {
            return Ok(known.clone());
        }
        let mut data = Value::from_bytes(&caller.read(path)?);
        if let Some(block) = block {
            data = caller.call_block(block, &mut [data])?;
        }
        self.file_data.borrow_mut().insert(path.to_owned(), data.clone());
        Ok(data)
    }
}
