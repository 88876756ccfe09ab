//! `Puppet::LookupContext`, which Hiera hands to a back end that is written in Ruby.

use std::ops::ControlFlow;

use bunraku_hiera::LookupContext;
use bunraku_model::{Name, Value, name};
use bunraku_ruby::classes::{KERNEL, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Unwind};
use rustc_hash::FxHashMap;

use super::bridge::Bridge;
use super::{Raising, Ruby, util};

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
    files: FxHashMap<String, Ruby>,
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
        Some(
            entry.or_insert_with(|| (Ruby::native(&CONTEXT, value.clone()), Hash::new())).0.clone(),
        )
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
        answer.ok_or_else(|| {
            Unwind::Embedder(Box::new(
                bunraku_functions::Unwind::from(bunraku_hiera::no_such_key()),
            ))
            .into()
        })
    }
}

fn context<'a>(bridge: &mut Bridge<'_, '_>, this: &'a Ruby) -> Raising<&'a LookupContext> {
    let context = this.payload::<Value>().and_then(Value::as_runtime);
    context.ok_or_else(|| bridge.vm().type_error("this is not a lookup context"))
}

fn cache(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising<Hash> {
    let id = context(bridge, this)?.id();
    Ok(bridge
        .session()
        .lookup
        .contexts
        .get(&id)
        .map(|(_, cache)| cache.clone())
        .unwrap_or_default())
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
        let given = bridge.adopt(&args[0])?;
        let result = bridge.in_puppet(|compile| compile.interpolate(&given))?;
        bridge.to_ruby(&result)
    },
    "explain" (0) => |bridge, _, args| {
        if let Some(block) = args.block
            && bridge.compile()?.is_explaining()
        {
            let note = block.call(&mut bridge.vm(), &[])?;
            let note = bridge.text(&note)?;
            bridge.compile()?.explain(note);
        }
        Ok(Ruby::Nil)
    },
    "cache" (2) => |bridge, this, args| {
        cache(bridge, this)?.insert(&mut bridge.vm(), args.at(0), args.at(1))?;
        Ok(args.at(1))
    },
    "cache_all" (1) => |bridge, this, args| {
        let (cache, mut vm) = (cache(bridge, this)?, bridge.vm());
        vm.to_hash(&args[0])?
            .iter()
            .try_for_each(|(key, value)| cache.insert(&mut vm, key, value))?;
        Ok(Ruby::Nil)
    },
    "cache_has_key" (1) => |bridge, this, args| {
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
    "cached_file_data" (1) => |bridge, _, args| {
        let path = bridge.text(&args[0])?;
        if let Some(data) = bridge.session().lookup.files.get(&path) {
            return Ok(data.clone());
        }
        let content = util::delegate(&mut bridge.vm(), "File", "read", &args)?;
        let data = match args.block {
            Some(block) => block.call1(&mut bridge.vm(), &content)?,
            None => content,
        };
        bridge.session().lookup.files.insert(path, data.clone());
        Ok(data)
    },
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
