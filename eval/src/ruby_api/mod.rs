//! Puppet's Ruby API: what templates, functions and type files of modules call.
//!
//! `bunraku-ruby` runs the code and knows nothing of Puppet. This module gives it the `Puppet::…`
//! classes, as static tables, and carries values and errors across. All Ruby of one compile runs
//! in one heap, which is made on first use. Only parsed programs and the types of signatures are
//! shared between compiles.
//!
//! It sees the environment only as a [`Codebase`], and the work that it serves only as a
//! [`Context`], which may have a [`Compile`]. The ways in are the methods of `dyn Context` and
//! `dyn Codebase`.

#[macro_use]
mod bridge;

mod agent;
mod binary_strings;
mod catalog;
mod chance;
mod codebase;
mod compile;
mod context;
mod convert;
mod data_types;
mod defaults;
mod definitions;
mod dispatch;
mod embedder;
mod environment;
mod errors;
mod file_mode;
mod functions;
pub(crate) mod harness;
mod http;
mod legacy;
mod lookup;
mod overrides;
mod patches;
mod pops;
mod programs;
mod puppet;
mod puppetdb;
mod resource_api;
mod resource_types;
mod scope;
mod settings;
mod sharing;
mod stand_ins;
mod strings;
mod templates;
#[cfg(test)]
mod tests;
mod twins;
mod util;
mod values;

use std::rc::Rc;

pub(crate) use agent::{Agent, Answer, Finding, Step};
use bunraku_functions::Block;
use bunraku_model::semantics::RubyVersion;
use bunraku_model::{Diagnostic, Dialect, Name, Semantics, Value};
use bunraku_primitives::{NameMap, NameSet};
use bunraku_ruby::native::{NativeClass, Package};
use bunraku_ruby::{Heap, Version};
pub(crate) use codebase::{Codebase, ModuleFolder};
pub(crate) use compile::{
    Attribute, Calls, Catalog, Compile, Lambda, ResourceHandle, ResourceView, ScopeHandle,
    ScopeView, Scopes,
};
pub(crate) use context::{Context, Standalone};
pub(crate) use data_types::load_data_type;
pub(crate) use functions::{RubyBlock, RubyFunction};
pub(crate) use programs::{Parsed, Shared};
pub(crate) use resource_types::load_resource_type;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

/// A Ruby value. `Value` is a Puppet one.
type Ruby = bunraku_ruby::Value;

/// The result of work that can end in a Ruby exception.
type Raising<T = Ruby> = bunraku_ruby::Result<T>;

static CLASSES: &[&[&NativeClass]] = &[
    agent::CLASSES,
    resource_types::names::CLASSES,
    catalog::CLASSES,
    data_types::CLASSES,
    defaults::CLASSES,
    definitions::CLASSES,
    environment::CLASSES,
    errors::CLASSES,
    file_mode::CLASSES,
    functions::CLASSES,
    http::CLASSES,
    legacy::CLASSES,
    lookup::CLASSES,
    pops::CLASSES,
    puppet::CLASSES,
    puppetdb::CLASSES,
    resource_api::CLASSES,
    resource_types::CLASSES,
    scope::CLASSES,
    templates::CLASSES,
    util::CLASSES,
    values::CLASSES,
];

const REAL_NAMES: &str = include_str!("real_puppet.txt");
// Puppet 3.2 writes YAML in a way of its own. A real name that is hidden is `unsupported`.
static PUPPET_3: Package = package(
    "Object to_yaml\nPsych .dump\nPuppet .implementation\nPuppet::Parser::Scope call_function exist?",
);
static WITH_PSON: Package = package("Puppet .implementation");
static WITHOUT_PSON: Package = package("Object PSON to_pson\nPuppet .implementation");
static OPENVOX: Package = package("Object PSON to_pson");

const fn package(hidden: &'static str) -> Package {
    Package::new(CLASSES)
        .real_names(REAL_NAMES)
        .hiding(hidden)
        .restoring("Dir .exists?\nFile .exists?")
}

/// The Ruby that a dialect's templates, functions and types run on.
fn ruby_version(dialect: Dialect) -> Version {
    match Semantics::of(dialect).ruby {
        RubyVersion::V2_3 => Version::V2_3,
        RubyVersion::V3_1 => Version::V3_1,
        RubyVersion::V4_0 => Version::V4_0,
    }
}

/// A heap with the Ruby and the Puppet of a dialect.
fn new_heap(dialect: Dialect) -> Heap {
    let package = match Semantics::of(dialect) {
        Semantics { only_legacy_functions: true, .. } => &PUPPET_3,
        Semantics { has_pson: true, .. } => &WITH_PSON,
        Semantics { implementation: None, .. } => &WITHOUT_PSON,
        _ => &OPENVOX,
    };
    let heap = Heap::of_version(ruby_version(dialect), Some(package));
    patches::apply(&heap, Semantics::of(dialect));
    heap
}

/// The classes whose methods Puppet calls during a compile. The others are the agent's.
static COMPILERS_OWN: &[&[&NativeClass]] = &[
    catalog::CLASSES,
    data_types::CLASSES,
    defaults::CLASSES,
    definitions::CLASSES,
    environment::CLASSES,
    errors::CLASSES,
    functions::CLASSES,
    legacy::CLASSES,
    lookup::CLASSES,
    pops::CLASSES,
    puppet::COMPILERS_OWN,
    scope::CLASSES,
    templates::CLASSES,
    util::CLASSES,
    values::CLASSES,
];

/// The Ruby state of one [`Context`].
#[derive(Default)]
pub(crate) struct Session {
    /// The functions that have been loaded, by their [key](RubyFunction::key).
    functions: FxHashMap<usize, Rc<functions::Loaded>>,
    /// The functions of the 3.x API that have been defined.
    legacy: NameMap<Rc<legacy::Definition>>,
    /// The one whose file is running, until that defines it.
    legacy_file: Option<Name>,
    /// The built-in functions that Ruby has asked for through that API.
    legacy_builtins: NameSet,
    scopes: FxHashMap<ScopeHandle, Ruby>,
    resources: FxHashMap<ResourceHandle, Ruby>,
    /// The one instance of each class that has only one, by the address of the class.
    singletons: FxHashMap<usize, Ruby>,
    twins: twins::Twins,
    sharing: sharing::Sharing,
    binary_strings: binary_strings::BinaryStrings,
    /// The scopes that have a `lookupdefaults` of their own.
    own_defaults: FxHashSet<ScopeHandle>,
    /// The settings that code has changed.
    settings: NameMap<Value>,
    /// The Ruby objects that Puppet code holds as opaque values.
    objects: Vec<Ruby>,
    /// The Ruby error that last became a Puppet one, in case it comes back into Ruby.
    escaped: Option<errors::Escaped>,
    /// Why the host last refused a command or a name, with the answer that would settle it.
    refusal: Option<Diagnostic>,
    /// The library that the running function asked for in vain, which may be why it fails.
    missing_library: Option<SmolStr>,
    /// Whether the error that is ending the work names a function to stub.
    has_named_function: bool,
    chance: chance::Chance,
    /// The keys of the warnings that are given only once.
    warned: FxHashSet<SmolStr>,
    /// What functions with a `cache_param` get.
    cache: Option<Ruby>,
    /// The text of the inline template that ran last, to show a line of it.
    inline: Option<SmolStr>,
    /// The lambdas that Ruby can yield to, by the number of their proc.
    lambdas: FxHashMap<u32, Block>,
    lambdas_made: u32,
    /// The facts and parameters whose names no instance variable can have, by the name it gets.
    odd_names: Option<NameMap<Value>>,
    lookup: lookup::Caches,
    implementations: Vec<data_types::Implementation>,
    /// The resource types that Ruby code has defined or asked for.
    types: resource_types::Registry,
    agent: agent::State,
    /// Whether code may replace what a compile calls, as the mocks of a test do.
    allows_overrides: bool,
    /// Last, so that all values are dropped before it.
    heap: Option<Heap>,
}
