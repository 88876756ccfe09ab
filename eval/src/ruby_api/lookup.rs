//! `Puppet::LookupContext`, which Hiera hands to a back end that is written in Ruby.

use std::ops::ControlFlow;

use bunraku_hiera::LookupContext;
use bunraku_model::{Name, Value, name};
use bunraku_reads::{Digest, Tap};
use bunraku_ruby::classes::{KERNEL, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Unwind, Visit};
use rustc_hash::FxHashMap;

use super::bridge::Bridge;
use super::sharing::Question;
use super::{Raising, Ruby, ScopeHandle, util};

static LOOKUP: NativeClass = NativeClass::module("Puppet::Pops::Lookup").incomplete();
static CONTEXT: NativeClass = NativeClass::class("Puppet::Pops::Lookup::Context", &OBJECT)
    .methods(&[&CONTEXT_METHODS.methods])
    .lacking(".new");

static INVOCATION: NativeClass = NativeClass::class("Puppet::Pops::Lookup::Invocation", &OBJECT)
    .methods(&[&INVOCATION_METHODS.methods])
    .lacking(".new")
    .incomplete();
static CONFIG: NativeClass = NativeClass::class("Puppet::Pops::Lookup::HieraConfig", &OBJECT)
    .class_methods(&[&CONFIG_FUNCTIONS.methods])
    .incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[&LOOKUP, &CONTEXT, &INVOCATION, &CONFIG];

/// What back ends keep during a compile. It stays in Ruby, so objects keep their identity.
#[derive(Default)]
pub(super) struct Caches {
    /// The object and the cache of each context, by its id.
    contexts: FxHashMap<usize, (Ruby, Hash)>,
    /// What was made of each file, and the reads that were all that went into it.
    files: FxHashMap<String, (Ruby, Option<Tap>)>,
}

pub(super) fn is_context(value: &Value) -> bool {
    value.as_runtime::<LookupContext>().is_some()
}

fn no_such_key() -> Ruby {
    Ruby::from(name!("no_such_key"))
}

impl Bridge<'_, '_> {
    /// The Ruby object for a value that is a lookup context.
    pub(super) fn context_object(&mut self, value: &Value) -> Option<Ruby> {
        let contexts = &mut self.session().lookup.contexts;
        let entry = contexts.entry(value.as_runtime::<LookupContext>()?.id());
        let make = || (Visit::aside(|| Ruby::native(&CONTEXT, value.clone())), Hash::new());
        Some(entry.or_insert_with(make).0.clone())
    }

    /// Whether a lookup context has cached a key, or might have.
    pub(super) fn is_cached(&mut self, context: &Value, key: &Value) -> bool {
        let Some(context) = context.as_runtime::<LookupContext>() else { return true };
        let cache = self.session().lookup.contexts.get(&context.id()).map(|(_, cache)| cache);
        key.as_str().is_none_or(|text| {
            cache.is_some_and(|cache| cache.get_str(text).is_some())
                || context.cache().contains_key(key)
        })
    }

    /// Calls the method of a back end, which may throw `:no_such_key`.
    pub(super) fn call_backend(
        &mut self,
        function: &Ruby,
        method: Name,
        args: Args<'_>,
    ) -> Raising {
        let mut answer = None;
        self.vm().call_with_closure(
            &KERNEL.value(),
            name!("catch"),
            Args::new(&[no_such_key()]),
            |vm, _| {
                answer = Some(vm.call_with(function, method, args)?);
                Ok(ControlFlow::Continue(Ruby::Nil))
            },
        )?;
        answer.ok_or_else(no_such_key_error)
    }
}

/// What tells Hiera that a back end has no value.
pub(super) fn no_such_key_error() -> bunraku_ruby::Error {
    Unwind::Embedder(Box::new(bunraku_functions::Unwind::from(bunraku_hiera::no_such_key()))).into()
}

/// Has a lookup context hold a key and a value until Ruby code looks into its cache.
pub(super) fn cache_later(context: &Value, entry: &[Value]) {
    if let (Some(context), [key, value]) = (context.as_runtime::<LookupContext>(), entry) {
        context.cache().insert(key.clone(), value.clone());
    }
}

fn context<'a>(bridge: &mut Bridge<'_, '_>, this: &'a Ruby) -> Raising<&'a LookupContext> {
    let context = this.payload::<Value>().and_then(Value::as_runtime);
    context.ok_or_else(|| bridge.vm().type_error("this is not a lookup context"))
}

/// The cache of a context, with all that was to be cached later. It is no part of the heap's state.
fn cache(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising<Hash> {
    let context = context(bridge, this)?;
    let known = bridge.session().lookup.contexts.get(&context.id());
    let cache = known.map(|(_, cache)| cache.clone()).unwrap_or_default();
    let later = std::mem::take(&mut *context.cache());
    for (key, value) in &later {
        let (key, value) = (bridge.to_ruby(key)?, bridge.to_ruby(value)?);
        Visit::aside(|| cache.insert(&mut bridge.vm(), key, value))?;
    }
    Ok(cache)
}

/// Puts a question about the cache, if it can be one. That takes the dialogue's own context, a
/// string as the key, and a value that needs no converting.
fn ask_cache(
    bridge: &mut Bridge<'_, '_>,
    this: &Ruby,
    question: Question,
    entry: &[Ruby],
) -> Raising<Option<Value>> {
    let is_plain = |part: &Ruby| match part {
        Ruby::Array(_) | Ruby::Hash(_) => bridge.session().twins.value_of(part).is_some(),
        _ => matches!(part, Ruby::Nil | Ruby::False | Ruby::True | Ruby::Int(_) | Ruby::Str(_)),
    };
    if matches!(entry[0], Ruby::Str(_))
        && entry.iter().all(is_plain)
        && this.payload().is_some_and(|context| bridge.sharing().is_own_context(context))
    {
        let mut values = bridge.adopt_all(entry)?;
        return bridge.ask(ScopeHandle::TOP, question, &mut values).map(Some);
    }
    bridge.sharing().mark_opaque();
    Ok(None)
}

/// Puppet keeps what the block makes of a file for all compiles, so it can depend on nothing else.
fn cached_file_data(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let path = bridge.text(&args[0])?;
    if !bridge.session().lookup.files.contains_key(&path) {
        let make = |bridge: &mut Bridge| {
            let content = util::delegate(&mut bridge.vm(), "File", "read", &args)?;
            args.block.map_or(Ok(content.clone()), |block| block.call1(&mut bridge.vm(), &content))
        };
        let made = bridge.lasting(|| Digest::of(path.as_bytes()), make)?;
        bridge.session().lookup.files.insert(path.clone(), made);
    }
    let (data, reads) = &bridge.session().lookup.files[&path];
    let (data, is_opaque) = (data.clone(), reads.as_ref().map(Tap::replay).is_none());
    if is_opaque {
        bridge.sharing().mark_opaque();
    }
    Ok(data)
}

bound! {
    static CONTEXT_METHODS;
    "not_found" (0) => |bridge, _, _| {
        bridge.send(&KERNEL.value(), name!("throw"), &[no_such_key()])
    },
    "invocation" (0) => |_, _, _| Ok(Ruby::object(&INVOCATION)),
    "environment_name" (0) => |bridge, this, _| {
        Ok(Ruby::symbol(context(bridge, this)?.environment_name()))
    },
    "module_name" (0) => |bridge, this, _| Ok(context(bridge, this)?.module_name().into()),
    "interpolate" (1) => |bridge, _, args| {
        let given = bridge.adopt_copy(&args[0])?;
        let result = bridge.ask(ScopeHandle::TOP, Question::Interpolate, &mut [given])?;
        bridge.to_ruby(&result)
    },
    "explain" (0) => |bridge, _, args| {
        if let Some(block) = args.block
            && bridge.ask(ScopeHandle::TOP, Question::IsExplaining, &mut [])?.is_truthy()
        {
            bridge.sharing().mark_opaque();
            let note = block.call(&mut bridge.vm(), &[])?;
            let note = bridge.text(&note)?;
            bridge.compile()?.explain(note);
        }
        Ok(Ruby::Nil)
    },
    "cache" (2) => |bridge, this, args| {
        ask_cache(bridge, this, Question::Cache, &args)?;
        let cache = cache(bridge, this)?;
        Visit::aside(|| cache.insert(&mut bridge.vm(), args.at(0), args.at(1)))?;
        Ok(args.at(1))
    },
    "cache_all" (1) => |bridge, this, args| {
        let (cache, mut vm) = (cache(bridge, this)?, bridge.vm());
        for (key, value) in vm.to_hash(&args[0])?.iter() {
            Visit::aside(|| cache.insert(&mut vm, key, value))?;
        }
        Ok(Ruby::Nil)
    },
    "cache_has_key" (1) => |bridge, this, args| {
        if ask_cache(bridge, this, Question::IsCached, &args)? == Some(false.into()) {
            return Ok(false.into());
        }
        bridge.sharing().mark_opaque();
        cache(bridge, this)?.contains(&mut bridge.vm(), &args[0]).map(Ruby::from)
    },
    "cached_value" (1) => |bridge, this, args| {
        Ok(cache(bridge, this)?.get(&mut bridge.vm(), &args[0])?.into())
    },
    "cached_entries" (0) => |bridge, this, args| {
        let cache = cache(bridge, this)?.into();
        let entries = bridge.vm().call_with(&cache, "each_pair", args)?;
        Ok(if args.block.is_some() { Ruby::Nil } else { entries })
    },
    "cached_file_data" (1) => cached_file_data,
}

bound! {
    static INVOCATION_METHODS;
    "scope" (0) => |bridge, _, _| bridge.current_scope_object(),
}

bound! {
    static CONFIG_FUNCTIONS;
    "symkeys_to_string" (1) => |bridge, _, args| {
        let text = |key| if let Ruby::Symbol(name) = key { name.as_str().into() } else { key };
        bridge.rebuild(args.at(0), text, std::convert::identity, 0)
    },
}
