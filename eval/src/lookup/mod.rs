//! Hiera, as a compile uses it, and lookups outside a compile.
//!
//! It sees the compile only as Hiera and the built-in functions do, through their traits.

mod context;

mod missing;
#[cfg(test)]
mod tests;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use bunraku_functions::{Context, Flow, HieraCall, Lookup};
use bunraku_hiera::{Asker, Library, Request, Session};
use bunraku_model::types::Step;
use bunraku_model::{Diagnostic, Name, Place, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::environment::Environment;
use crate::frames::CodeSpan;
use crate::ids::ScopeId;

pub use bunraku_hiera::{Attempt, Explanation, Layer, Presence};

/// A lookup outside a compile.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The keys to try, in order.
    pub keys: Vec<String>,
    /// A merge strategy by name or as a hash, or `undef` to follow `lookup_options`.
    pub merge: Value,
    /// Whether to compile the node first, for hierarchies that use variables which its code sets.
    pub compile: bool,
}

/// What a [`Query`] found.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The value, or the error that `lookup()` would give for its absence.
    pub value: Result<Value, Diagnostic>,
    /// How each key that was tried was looked up.
    pub explanations: Vec<Explanation>,
}

/// What calls Hiera, and is called back for variables, back ends and lambdas.
pub(crate) trait Caller: Asker + Context {}

impl<T: Asker + Context> Caller for T {}

/// The lookups of one compile. They start one another, so this changes behind a shared reference.
pub(crate) struct Lookups {
    store: Arc<Library>,
    allows_stand_ins: bool,
    session: OnceCell<Session>,
    /// The scope of the class whose parameters are being looked up. Data sees none of them yet.
    unbound_class: Cell<Option<ScopeId>>,
    /// What `cached_file_data` has made of each file, for back ends in the Puppet language.
    file_data: RefCell<FxHashMap<String, Value>>,
    /// The errors that stand-ins have put off.
    missing: RefCell<Vec<Diagnostic>>,
}

impl Lookups {
    pub(crate) fn new(env: &Environment) -> Lookups {
        Lookups {
            store: Arc::clone(&env.hiera),
            allows_stand_ins: env.options.placeholders,
            session: OnceCell::new(),
            unbound_class: Cell::default(),
            file_data: RefCell::default(),
            missing: RefCell::default(),
        }
    }

    #[inline]
    pub(crate) fn session(&self) -> &Session {
        self.session.get_or_init(|| Session::new(Arc::clone(&self.store)))
    }

    /// The value that Hiera has for a parameter of the class whose scope is `class`.
    pub(crate) fn class_parameter(
        &self,
        caller: &mut impl Caller,
        class: ScopeId,
        key: Name,
    ) -> Flow<Option<Value>> {
        let outer = self.unbound_class.replace(Some(class));
        let found = self.session().parameter(caller, &key);
        self.unbound_class.set(outer);
        Ok(found?)
    }

    /// Whether it is plain that Hiera has no value for any parameter of that class.
    pub(crate) fn lacks_class(&self, caller: &mut impl Caller, class: ScopeId, name: Name) -> bool {
        let outer = self.unbound_class.replace(Some(class));
        let lacks = self.session().lacks_class(caller, &name);
        self.unbound_class.set(outer);
        lacks
    }

    /// Whether the parameters of the class with this scope are being looked up.
    pub(crate) fn is_binding(&self, scope: ScopeId) -> bool {
        self.unbound_class.get() == Some(scope)
    }

    /// Answers a lookup outside a compile.
    pub(crate) fn answer(&self, caller: &mut impl Caller, query: &Query) -> Flow<Answer> {
        let keys: Vec<&str> = query.keys.iter().map(String::as_str).collect();
        let request = Request { keys: &keys, merge: query.merge.clone(), ..Request::default() };
        let session = self.session();
        let (found, explanations) = session.explaining(|| session.lookup(caller, request));
        Ok(Answer { value: found?.ok_or_else(|| session.not_found(&keys)), explanations })
    }

    /// The texts that this compile has decrypted.
    pub(crate) fn decrypted_texts(&self) -> Vec<String> {
        self.session.get().map(|session| session.decrypted_texts()).unwrap_or_default()
    }

    /// Where the data has the part of the value of `key` that is not of the expected type.
    pub(crate) fn data_place(&self, key: &str, expected: &Type, value: &Value) -> Option<Place> {
        let path: Vec<Value> =
            expected.mismatch(value).path.iter().map_while(Step::selector).collect();
        self.session().origin(key, &path)
    }

    /// Runs one of Hiera's functions.
    pub(crate) fn call(
        &self,
        caller: &mut impl Caller,
        call: HieraCall<'_>,
        site: Option<CodeSpan>,
    ) -> Flow {
        match call {
            HieraCall::Lookup(lookup) => self.lookup(caller, lookup, site),
            HieraCall::Backend { name, arguments } => {
                Ok(self.session().call_built_in(caller, name, arguments)?)
            }
        }
    }

    fn lookup(&self, caller: &mut impl Caller, lookup: Lookup<'_>, site: Option<CodeSpan>) -> Flow {
        let Lookup { name, value_type, merge, default, block, overrides, defaults, legacy } =
            lookup;
        let names = name.items();
        let keys: SmallVec<[&str; 2]> = names.iter().filter_map(Value::as_str).collect();
        let session = self.session();
        let request = Request { keys: &keys, merge: merge.clone(), overrides, defaults, legacy };
        let found = session.lookup(caller, request)?;
        let is_found = found.is_some();
        let value = match (found, block, default) {
            (Some(value), ..) | (_, None, Some(value)) => value,
            (_, Some(block), _) => caller.call_block(block, &mut [name.clone()])?,
            _ => {
                return Ok(self.go_on_without(
                    session.not_found(&keys),
                    value_type,
                    &merge,
                    site,
                )?);
            }
        };
        let Some(expected) = value_type.filter(|expected| !expected.is_instance(&value)) else {
            return Ok(value);
        };
        let subject = if is_found { "the value of" } else { "the default for" };
        let Err(error) = expected.check(&value, format_args!("{subject} '{}'", keys.join("', '")))
        else {
            return Ok(value);
        };
        Err(match keys
            .iter()
            .find_map(|key| self.data_place(key, expected, &value))
            .filter(|_| is_found)
        {
            Some(place) => error.label(place, "the value comes from here"),
            None => error,
        }
        .into())
    }
}
