//! The compiler, the node, the environment and its modules, as Ruby sees them.

use bunraku_model::{Name, Value};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, methods};

use super::bridge::Bridge;
use super::{ModuleFolder, Raising, Ruby, ScopeHandle, catalog, definitions, util};

pub(super) static COMPILER: NativeClass = NativeClass::class("Puppet::Parser::Compiler", &OBJECT)
    .methods(&[&COMPILER_METHODS.methods])
    .incomplete();
static NODE: NativeClass =
    NativeClass::class("Puppet::Node", &OBJECT).methods(&[&NODE_METHODS.methods]).incomplete();
static FACTS: NativeClass =
    NativeClass::class("Puppet::Node::Facts", &OBJECT).methods(&[&FACTS_METHODS]).incomplete();
pub(super) static ENVIRONMENT: NativeClass =
    NativeClass::class("Puppet::Node::Environment", &OBJECT)
        .methods(&[&ENVIRONMENT_METHODS.methods])
        .incomplete();
static CONFIGURATION: NativeClass =
    NativeClass::class("Puppet::Settings::EnvironmentConf", &OBJECT)
        .methods(&[&CONFIGURATION_METHODS.methods])
        .incomplete();
static MODULE: NativeClass = NativeClass::class("Puppet::Module", &OBJECT)
    .methods(&[&MODULE_METHODS.methods])
    .class_methods(&[&MODULE_CLASS_METHODS.methods])
    .incomplete();
static FILES: NativeClass =
    NativeClass::module("Puppet::Parser::Files").functions(&[&FILE_FUNCTIONS.methods]).incomplete();

pub(super) static CLASSES: &[&NativeClass] =
    &[&COMPILER, &NODE, &FACTS, &ENVIRONMENT, &CONFIGURATION, &MODULE, &FILES];

fn module(module: ModuleFolder) -> Ruby {
    Ruby::native(&MODULE, (module.name, module.path.to_owned()))
}

bound! {
    static COMPILER_METHODS;
    "node" (0) => |bridge, _, _| Ok(bridge.the(&NODE)),
    "environment" (0) => |bridge, _, _| Ok(bridge.the(&ENVIRONMENT)),
    "catalog" (0) => |bridge, _, _| Ok(bridge.the(&catalog::CATALOG)),
    "topscope" (0) => |bridge, _, _| Ok(bridge.scope_object(ScopeHandle::TOP)),
    "findresource" (1..=2) => |bridge, _, args| bridge.ask_catalog("resource", &args),
    "resources" (0) => |bridge, _, _| bridge.ask_catalog("resources", &[]),
    "classlist" (0) => |bridge, _, _| bridge.ask_catalog("classes", &[]),
    "loaders" (0) => |_, _, _| Ok(super::pops::loader()),
}

bound! {
    static NODE_METHODS;
    "name" (0) => |bridge, _, _| Ok(bridge.node.name.as_str().into()),
    "environment" (0) => |bridge, _, _| Ok(bridge.the(&ENVIRONMENT)),
    "facts" (0) => |bridge, _, _| Ok(Ruby::native(&FACTS, top_variable(bridge, "facts")?)),
    "trusted_data" (0) => |bridge, _, _| top_variable(bridge, "trusted"),
    "server_facts" (0) => |bridge, _, _| top_variable(bridge, "server_facts"),
    "parameters" (0) => |bridge, _, _| {
        let node = bridge.node;
        let environment = ("environment".into(), Value::from(bridge.code.name()));
        let given = node
            .facts
            .iter()
            .chain(&node.parameters)
            .map(|(name, value)| (name.clone(), value.clone()));
        bridge.to_ruby(&given.chain([environment]).collect())
    },
    "classes" (0) => |bridge, _, _| {
        Ok(bridge.node.classes.iter().map(|class| class.name.as_str()).collect())
    },
}

fn top_variable(bridge: &mut Bridge<'_, '_>, name: &str) -> Raising {
    let value = bridge.compile()?.variable(ScopeHandle::TOP, &format!("::{name}")).into();
    bridge.to_ruby(&value)
}

methods! {
    static FACTS_METHODS for Ruby;
    "values" (0) => |vm, this, _| vm.payload::<Ruby>(this).cloned(),
}

bound! {
    static ENVIRONMENT_METHODS;
    "name" | "to_sym" (0) => |bridge, _, _| Ok(Ruby::from(bridge.code.name())),
    "to_s" (0) => |bridge, _, _| Ok(bridge.code.name().as_str().into()),
    "known_resource_types" (0) => |bridge, _, _| Ok(bridge.the(&definitions::COLLECTION)),
    "configuration" (0) => |bridge, _, _| Ok(bridge.the(&CONFIGURATION)),
    "module" (1) => find_module,
    "modules" (0) => |bridge, _, _| Ok(bridge.code.modules().map(module).collect()),
    "modulepath" | "full_modulepath" (0) => |bridge, _, _| {
        let code = bridge.code;
        Ok(code
            .modulepath()
            .iter()
            .map(String::as_str)
            .filter(|folder| code.host().is_folder(folder))
            .collect())
    },
}

bound! {
    static CONFIGURATION_METHODS;
    "path_to_env" (0) => |bridge, _, _| Ok(bridge.code.root().into()),
}

bound! {
    static MODULE_CLASS_METHODS;
    "find" (1..=2) => find_module,
}

fn find_module(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let name = bridge.text(&args[0])?;
    if let Some(environment) = args.given(1)
        && bridge.text(environment)? != *bridge.code.name()
    {
        return Err(bridge.heap.unsupported("the modules of another environment"));
    }
    Ok(bridge.code.module(&name).map(module).into())
}

bound! {
    static MODULE_METHODS;
    "name" (0) => |bridge, this, _| Ok(bridge.payload::<(Name, String)>(this)?.0.as_str().into()),
    "path" (0) => |bridge, this, _| Ok(bridge.payload::<(Name, String)>(this)?.1.into()),
    "file" (1) => |bridge, this, args| existing(bridge, this, "files", &args[0]),
    "template" (1) => |bridge, this, args| existing(bridge, this, "templates", &args[0]),
    "metadata_file" (0) => |bridge, this, _| {
        Ok(format!("{}/metadata.json", bridge.payload::<(Name, String)>(this)?.1).into())
    },
    "has_metadata?" (0) => |bridge, this, _| Ok((!metadata(bridge, this)?.is_nil()).into()),
    "metadata" | "read_metadata" (0) => |bridge, this, _| metadata(bridge, this),
    "version" (0) => |bridge, this, _| metadata_field(bridge, this, "version"),
    "author" (0) => |bridge, this, _| metadata_field(bridge, this, "author"),
    "license" (0) => |bridge, this, _| metadata_field(bridge, this, "license"),
    "source" (0) => |bridge, this, _| metadata_field(bridge, this, "source"),
    "forge_name" (0) => |bridge, this, _| match metadata_field(bridge, this, "name")? {
        Ruby::Str(name) => Ok(name.text().replace('-', "/").into()),
        _ => Ok(Ruby::Nil),
    },
}

fn metadata_field(bridge: &mut Bridge<'_, '_>, this: &Ruby, key: &str) -> Raising {
    Ok(if let Ruby::Hash(fields) = metadata(bridge, this)? {
        fields.get_str(key).into()
    } else {
        Ruby::Nil
    })
}

fn existing(bridge: &mut Bridge<'_, '_>, this: &Ruby, folder: &str, file: &Ruby) -> Raising {
    let path =
        format!("{}/{folder}/{}", bridge.payload::<(Name, String)>(this)?.1, bridge.text(file)?);
    Ok(bridge.code.host().kind(&path).is_ok().then(|| path.trim_end_matches('/')).into())
}

fn metadata(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising {
    let file = bridge.send(this, "metadata_file", &[])?;
    let file = bridge.text(&file)?;
    let Ok(bytes) = bridge.code.host().read(&file) else { return Ok(Ruby::Nil) };
    util::delegate(&mut bridge.vm(), "JSON", "parse", &[Ruby::Str(bytes.into())])
}

bound! {
    static FILE_FUNCTIONS;
    "find_file" (2) => |bridge, _, args| match bridge.text(&args[0])? {
        absolute if absolute.starts_with('/') => Ok(absolute.into()),
        reference => Ok(bridge.code.find_file("files", &reference).into()),
    },
    "find_template" (2) => |bridge, _, args| match bridge.text(&args[0])? {
        absolute if absolute.starts_with('/') => Ok(absolute.into()),
        reference => Ok(bridge.code.find_file("templates", &reference).into()),
    },
}
