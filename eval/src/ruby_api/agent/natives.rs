//! The module `BunrakuAgent`, as far as it is not written in Ruby.

use bunraku_model::lower::canonical_name;
use bunraku_model::{Name, name};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Unwind};

use super::Agent;
use crate::resource_types::core::{CoreType, Setting};
use crate::ruby_api::bridge::Bridge;
use crate::ruby_api::errors::ERROR;
use crate::ruby_api::resource_types::christen;
use crate::ruby_api::{Raising, Ruby};

pub(super) static AGENT: NativeClass =
    NativeClass::module("BunrakuAgent").class_methods(&[&AGENT_FUNCTIONS.methods]);

pub(in crate::ruby_api) static CLASSES: &[&NativeClass] = &[&AGENT];

/// What a stand-in holds: the index of its resource.
#[derive(Clone, Copy)]
struct Index(usize);

bound! {
    static AGENT_FUNCTIONS;
    "guess" (1) => |bridge, _, args| {
        bridge.session().agent.has_guessed = true;
        Ok(args.at(0))
    },
    "guessed?" (0) => |bridge, _, _| Ok(std::mem::take(&mut bridge.session().agent.has_guessed).into()),
    "unsupported" (1) => |bridge, _, args| {
        let what = bridge.text(&args[0])?;
        Err(bridge.heap.unsupported(what))
    },
    "windows?" (0) => |bridge, _, _| Ok(agent(bridge)?.platform().is_windows().into()),
    "absolute?" (1) => |bridge, _, args| {
        let path = bridge.text(&args[0])?;
        Ok(agent(bridge)?.platform().is_absolute(&path).into())
    },
    "note_fact" (1) => |bridge, _, args| {
        let name = args.given(0).map(|name| bridge.text(name)).transpose()?;
        agent(bridge)?.note_fact(name.as_deref());
        Ok(args.at(0))
    },
    "subclass" (4) => |bridge, _, args| {
        let (parent, owner) = (bridge.vm().to_class(&args[0])?, bridge.vm().to_class(&args[2])?);
        let (class, name, prefix) = (bridge.heap.new_class(parent), bridge.name(&args[1])?, bridge.name(&args[3])?);
        christen(bridge, class, name, owner, &prefix)?;
        bridge.send(&args[0], name!("inherited"), &[Ruby::Class(class)])?;
        Ok(Ruby::Class(class))
    },
    "type?" (1) => |bridge, _, args| {
        let name = canonical_name(&bridge.name(&args[0])?);
        Ok((!matches!(bridge.code.resource_type(name), Ok(None))).into())
    },
    "core_type" (1) => core_type,
    "run_type_file" (1) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        let Some(file) = bridge.code.resource_type_file(&name) else { return Ok(Ruby::Nil) };
        run_file(bridge, &file).map(|_| Ruby::Nil)
    },
    "provider_files" (1) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        Ok(bridge.code.provider_files(name).iter().map(|file| Ruby::from(file.as_str())).collect())
    },
    // Whether a file ran without asking about the machine, or `nil` if it failed.
    "try_file" (1) => |bridge, _, args| {
        let file = bridge.text(&args[0])?;
        match run_file(bridge, &file) {
            Err(error) if matches!(error.unwind(), Unwind::Limit { .. }) => Err(error),
            result => {
                bridge.session().refusal = None;
                Ok(result.ok().map(|has_guessed| !has_guessed).into())
            }
        }
    },
    "declaration" (1) => declaration,
    "tags" (1) => |bridge, _, args| {
        let agent = agent(bridge)?;
        agent.note_other();
        let resource = index_in(&args[0]).and_then(|index| agent.catalog().resources.get(index));
        Ok(resource.iter().flat_map(|resource| resource.tags.iter()).map(|tag| Ruby::from(tag.as_str())).collect())
    },
    "setting" (2) => |bridge, _, args| {
        let (index, name) = (valid_index(bridge, &args[0])?, bridge.name(&args[1])?);
        match agent(bridge)?.setting(index, &name) {
            Some(Setting::Symbol(symbol)) => Ok(Ruby::symbol(symbol)),
            Some(Setting::Plain(value)) => bridge.to_ruby(&value),
            None => Ok(Ruby::Nil),
        }
    },
    "check_as" (3) => |bridge, _, args| {
        let (type_name, attribute, value) = (bridge.name(&args[0])?, bridge.name(&args[1])?, bridge.adopt(&args[2])?);
        match agent(bridge)?.objection(&type_name, &attribute, &value) {
            Some(reason) => Err(bridge.error(&ERROR, reason)),
            None => Ok(Ruby::Nil),
        }
    },
    "find" (1) => |bridge, _, args| {
        let reference = bridge.text(&args[0])?;
        agent(bridge)?.find(&reference).map_or(Ok(Ruby::Nil), |index| stand_in(bridge, index))
    },
    "listing" (0) => |bridge, _, _| {
        let count = agent(bridge)?.list();
        (0..count).map(|index| stand_in(bridge, index)).collect()
    },
    "look_at" (1) => |bridge, _, args| {
        let Index(index) = bridge.payload(&args[0])?;
        agent(bridge)?.note_look(index);
        Ok(Ruby::Int(index as i64))
    },
}

fn agent<'a, 'e>(bridge: &'a mut Bridge<'_, 'e>) -> Raising<&'a mut dyn Agent<'e>> {
    let heap = bridge.heap;
    bridge.context.agent().ok_or_else(|| heap.unsupported("the agent's side of a resource type"))
}

fn index_in(value: &Ruby) -> Option<usize> {
    if let Ruby::Int(index) = value { usize::try_from(*index).ok() } else { None }
}

fn valid_index(bridge: &mut Bridge<'_, '_>, value: &Ruby) -> Raising<usize> {
    let count = agent(bridge)?.catalog().resources.len();
    index_in(value)
        .filter(|index| *index < count)
        .ok_or_else(|| bridge.error(&ERROR, "there is no such resource"))
}

/// Runs a file, and says whether it asked about the machine. That is no doing of the running check.
fn run_file(bridge: &mut Bridge<'_, '_>, file: &str) -> Raising<bool> {
    let program = bridge.or_raise(bridge.code.ruby_file(file))?;
    let outer = std::mem::take(&mut bridge.session().agent.has_guessed);
    let result = bridge.vm().run(program);
    let has_guessed = std::mem::replace(&mut bridge.session().agent.has_guessed, outer);
    result.map(|_| has_guessed)
}

/// The attributes, features and providers of a type that no module has, for `mirror` to declare.
fn core_type(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let name = bridge.name(&args[0])?;
    let is_replaced =
        |core: &CoreType| !core.is_own() && bridge.code.resource_type_file(&name).is_some();
    let Some(core) = CoreType::named(&name).filter(|core| !is_replaced(core)) else {
        return Ok(Ruby::Nil);
    };
    let attributes = core.attributes.iter().map(|attribute| {
        let is_namevar = core.namevars.contains(&attribute.name);
        Ruby::from(vec![
            Ruby::symbol(attribute.name),
            attribute.is_property.into(),
            is_namevar.into(),
        ])
    });
    let features =
        core.method_features.split_ascii_whitespace().filter_map(|entry| entry.split_once('='));
    let features = features.map(|(name, methods)| {
        Ruby::pair(Ruby::symbol(name), methods.split(',').map(Ruby::symbol).collect::<Ruby>())
    });
    let providers = core.providers.iter().map(|provider| {
        let features = provider
            .features
            .split_ascii_whitespace()
            .map(|name| Ruby::symbol(name.trim_start_matches('?')));
        Ruby::pair(Ruby::symbol(provider.name), features.collect::<Ruby>())
    });
    Ok(vec![attributes.collect::<Ruby>(), features.collect(), providers.collect()].into())
}

/// A resource's type, title, attributes, sensitive and deferred ones, file and line.
fn declaration(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let index = valid_index(bridge, &args[0])?;
    let resource = &agent(bridge)?.catalog().resources[index];
    let (parameters, mut deferred) = (Hash::new(), Vec::new());
    for (name, value) in &resource.parameters {
        let is_deferred = agent(bridge)?.is_deferred(value);
        deferred.extend(is_deferred.then_some(Ruby::from(*name)));
        let value = if is_deferred { "deferred".into() } else { bridge.to_ruby(value)? };
        parameters.insert(&mut bridge.vm(), Ruby::from(*name), value)?;
    }
    Ok(Ruby::from(vec![
        Ruby::from(canonical_name(&resource.type_name)),
        resource.title.as_str().into(),
        Ruby::Hash(parameters),
        resource.sensitive_parameters.iter().copied().map(Ruby::from).collect(),
        deferred.into(),
        resource.file.as_deref().into(),
        resource.line.map(|line| Ruby::Int(line.into())).into(),
    ]))
}

fn stand_in(bridge: &mut Bridge<'_, '_>, index: usize) -> Raising {
    if let Some(known) = bridge.session().agent.stand_ins.get(index).filter(|known| !known.is_nil())
    {
        return Ok(known.clone());
    }
    let resources = &agent(bridge)?.catalog().resources;
    let is_applied = resources[index].kind == bunraku_model::catalog::Kind::CompilableType;
    let type_name: Name = if is_applied { resources[index].type_name } else { name!("Component") };
    let class = match bridge.session().agent.stand_in_classes.get(&type_name) {
        Some(class) => *class,
        None => {
            let class = bridge.send(
                &AGENT.value(),
                "stand_in_class",
                &[Ruby::from(canonical_name(&type_name))],
            )?;
            let class = bridge.vm().to_class(&class)?;
            bridge.session().agent.stand_in_classes.insert(type_name, class);
            class
        }
    };
    let stand_ins = &mut bridge.session().agent.stand_ins;
    stand_ins.resize(resources.len(), Ruby::Nil);
    stand_ins[index] = Ruby::native(class, Index(index));
    Ok(stand_ins[index].clone())
}
