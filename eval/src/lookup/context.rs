//! The methods of a `Puppet::LookupContext`.

use bunraku_functions::{Block, Flow};
use bunraku_hiera::{LookupContext, no_such_key};
use bunraku_model::{Name, Result, Value, error};

use crate::compiler::Compiler;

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

impl Compiler<'_> {
    /// Runs `$receiver.method(...)` if the receiver is a lookup context that has the method.
    #[inline]
    pub(crate) fn call_lookup_context(
        &mut self,
        receiver: &Value,
        method: Name,
        arguments: &[Value],
        block: Option<Block>,
    ) -> Option<Flow> {
        let context = receiver.as_runtime::<LookupContext>()?;
        METHODS
            .contains(&method.as_str())
            .then(|| self.context_method(context, &method, arguments, block))
    }

    fn context_method(
        &mut self,
        context: &LookupContext,
        method: &str,
        arguments: &[Value],
        block: Option<Block>,
    ) -> Flow {
        Ok(match (method, arguments, block) {
            ("not_found", [], None) => return Err(no_such_key().into()),
            ("environment_name", [], None) => context.environment_name().into(),
            ("module_name", [], None) => context.module_name().into(),
            ("interpolate", [value], None) => self.lookup_interpolate(value)?,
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
                        true => self.call_closure(block, &mut [key, value])?,
                        false => self.call_closure(block, &mut [vec![key, value].into()])?,
                    };
                }
                Value::Undef
            }
            ("cached_file_data", [Value::String(path)], _) => self.cached_file_data(path, block)?,
            ("explain", [], Some(block)) => {
                if self.lookup_is_explaining() {
                    let text = self.call_closure(block, &mut [])?;
                    self.lookup_note(text.to_string());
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

    fn cached_file_data(&mut self, path: &str, block: Option<Block>) -> Flow {
        if let Some(known) = self.hiera.file_data.get(path) {
            return Ok(known.clone());
        }
        let mut data = Value::from_bytes(&bunraku_hiera::Host::read(self, path)?);
        if let Some(block) = block {
            data = self.call_closure(block, &mut [data])?;
        }
        self.hiera.file_data.insert(path.to_owned(), data.clone());
        Ok(data)
    }

    /// Fills in the `%{...}` of a value for the back end that is running.
    pub(crate) fn lookup_interpolate(&mut self, value: &Value) -> Result<Value> {
        self.lookups().interpolate(self, value)
    }

    /// Whether anyone will read what a back end has to explain.
    pub(crate) fn lookup_is_explaining(&self) -> bool {
        self.lookups().is_explaining()
    }

    /// Adds a back end's words to the explanation of the lookup under way.
    pub(crate) fn lookup_note(&self, text: String) {
        self.lookups().note(text);
    }
}
