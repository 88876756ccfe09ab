//! Hiera, as a compile uses it, and lookups outside a compile.

mod context;
mod host;
mod missing;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use bunraku_functions::{Flow, HieraCall, Lookup};
pub use bunraku_hiera::{Attempt, Explanation, Layer, Outcome};
use bunraku_hiera::{Request, Settings, Store, Strictness};
use bunraku_model::types::Step;
use bunraku_model::{Diagnostic, Name, Place, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::compiler::Compiler;
use crate::compiler::scope::ScopeId;
use crate::node::Node;
use crate::{Environment, Options};

/// What all compiles of an environment share.
pub(crate) struct Shared(Arc<Store>);

impl Shared {
    pub(crate) fn new(
        options: &Options,
        name: Name,
        strictness: Strictness,
        data_provider: Option<String>,
    ) -> Shared {
        Shared(Arc::new(Store::new(Settings {
            environment_name: name.to_string(),
            environment_root: Some(options.root.clone()),
            environment_data_provider: data_provider,
            global_config: options.hiera_config.clone(),
            fallback: options.hiera_fallback.clone(),
            strictness,
            eyaml_key: options.eyaml_key.as_deref().map(|pem| String::from_utf8_lossy(pem).into()),
            placeholders: options.placeholders,
        })))
    }
}

/// What belongs to one compile.
#[derive(Default)]
pub(crate) struct Session {
    /// Counted, because a lookup needs it and the compiler at once.
    lookups: OnceCell<Rc<bunraku_hiera::Session>>,
    /// The scope of the class whose parameters are being looked up. Data sees none of them yet.
    unbound_class: Option<ScopeId>,
    /// What `cached_file_data` has made of each file, for back ends in the Puppet language.
    file_data: FxHashMap<String, Value>,
    /// The errors that stand-ins have put off.
    missing: Vec<Diagnostic>,
}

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

impl Environment {
    /// Looks up a key in the node's top scope.
    pub fn lookup(&self, node: &Node, query: &Query) -> crate::Outcome<Answer> {
        self.run(node, |compiler| {
            if query.compile {
                compiler.compile()?;
            } else {
                compiler.start()?;
            }
            let keys: Vec<&str> = query.keys.iter().map(String::as_str).collect();
            let request = Request { keys: &keys, merge: query.merge.clone(), ..Request::default() };
            let session = compiler.lookups();
            let (found, explanations) = session.explaining(|| session.lookup(compiler, request));
            Ok(Answer { value: found?.ok_or_else(|| session.not_found(&keys)), explanations })
        })
    }
}

impl Compiler<'_> {
    #[inline]
    fn lookups(&self) -> Rc<bunraku_hiera::Session> {
        let new = || Rc::new(bunraku_hiera::Session::new(Arc::clone(&self.env.hiera.0)));
        Rc::clone(self.hiera.lookups.get_or_init(new))
    }

    /// The value that Hiera has for a class parameter. The current scope is that of the class.
    pub(crate) fn class_parameter(&mut self, key: Name) -> Flow<Option<Value>> {
        let outer = self.hiera.unbound_class.replace(self.scope);
        let found = self.lookups().parameter(self, &key);
        self.hiera.unbound_class = outer;
        Ok(found?)
    }

    /// Where the data has the part of the value of `key` that is not of the expected type.
    pub(crate) fn data_place(&self, key: &str, expected: &Type, value: &Value) -> Option<Place> {
        let path: Vec<Value> =
            expected.mismatch(value).path.iter().map_while(Step::selector).collect();
        self.lookups().origin(key, &path)
    }

    /// Runs one of Hiera's functions.
    pub(crate) fn call_hiera(&mut self, call: HieraCall<'_>) -> Flow {
        match call {
            HieraCall::Lookup(lookup) => self.lookup(lookup),
            HieraCall::Backend { name, arguments } => {
                Ok(self.lookups().call_built_in(self, name, arguments)?)
            }
        }
    }

    fn lookup(&mut self, lookup: Lookup<'_>) -> Flow {
        let Lookup { name, value_type, merge, default, block, overrides, defaults, legacy } =
            lookup;
        let names = name.items();
        let keys: SmallVec<[&str; 2]> = names.iter().filter_map(Value::as_str).collect();
        let session = self.lookups();
        let request = Request { keys: &keys, merge: merge.clone(), overrides, defaults, legacy };
        let found = session.lookup(self, request)?;
        let is_found = found.is_some();
        let value = match (found, block, default) {
            (Some(value), ..) | (_, None, Some(value)) => value,
            (_, Some(block), _) => self.call_closure(block, &mut [name.clone()])?,
            _ => return Ok(self.go_on_without(session.not_found(&keys), value_type, &merge)?),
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

    /// The texts that this compile has decrypted.
    pub(crate) fn decrypted_texts(&mut self) -> Vec<String> {
        self.hiera.lookups.get().map(|session| session.decrypted_texts()).unwrap_or_default()
    }
}
