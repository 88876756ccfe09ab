//! The `Puppet::LookupContext` that a custom back end is given.

use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, error};
use parking_lot::{Mutex, MutexGuard};
use smol_str::SmolStr;

/// What a back end fails with to say that it has no value. The lookup that called it goes on.
pub fn no_such_key() -> Diagnostic {
    error!(NoSuchKey, "'not_found' was called where a value is needed")
}

/// The state of one back end at one location, for one compile.
///
/// It travels in an opaque value: `value.as_runtime::<LookupContext>()`.
#[derive(Debug)]
pub struct LookupContext {
    pub(crate) id: usize,
    pub(crate) environment_name: SmolStr,
    pub(crate) module_name: Option<SmolStr>,
    /// Behind a lock only because every value must be able to cross threads.
    pub(crate) cache: Mutex<Map>,
}

impl LookupContext {
    /// The name of the type of the value that holds a context.
    pub const TYPE_NAME: &str = "Puppet::LookupContext";

    /// A number that no other context of the compile has. They count up from 0.
    pub fn id(&self) -> usize {
        self.id
    }

    /// The name of the environment.
    pub fn environment_name(&self) -> &str {
        &self.environment_name
    }

    /// The module whose hierarchy names the back end, if it is in a module's.
    pub fn module_name(&self) -> Option<&str> {
        self.module_name.as_deref()
    }

    /// What the back end has stored with `cache` and `cache_all`.
    pub fn cache(&self) -> MutexGuard<'_, Map> {
        self.cache.lock()
    }
}
