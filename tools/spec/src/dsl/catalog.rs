//! A compiled catalog as the matchers in Ruby call it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use bunraku_eval::agent::Rehearsal;
use bunraku_eval::harness;
use bunraku_model::catalog::{Kind, Resource, split_reference};
use bunraku_model::types::capitalize_segments;
use bunraku_model::{DiagnosticCode, Name};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Vm, methods};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::draw;
use crate::catalogs::{Compiled, Ended, Expectation, Relation};
use crate::suite::Shared;
use crate::{Raising, Ruby};

static COMPILED: NativeClass =
    NativeClass::class("Bunraku::Compiled", &OBJECT).methods(&[&LOOKING, &CHECKING]);

/// One heap's use of a compile.
pub(super) struct Handle {
    pub(super) ended: Arc<Ended>,
    shared: Arc<Shared>,
    agent: Rc<RefCell<Rehearsal>>,
    is_counted: Cell<bool>,
    touched: RefCell<FxHashSet<usize>>,
}

/// The payload of the Ruby object.
struct Catalog(Rc<Handle>, Arc<Compiled>);

impl Handle {
    pub(super) fn new(
        ended: Arc<Ended>,
        shared: &Arc<Shared>,
        agent: &Rc<RefCell<Rehearsal>>,
    ) -> Rc<Handle> {
        Rc::new(Handle {
            ended,
            shared: Arc::clone(shared),
            agent: Rc::clone(agent),
            is_counted: Cell::new(false),
            touched: RefCell::default(),
        })
    }

    /// The catalog for Ruby, or the exception that the compile ended in.
    pub(super) fn object(self: Rc<Handle>, vm: &mut Vm<'_>) -> Raising {
        match &self.ended.result {
            Ok(compiled) => {
                Ok(Ruby::native(&COMPILED, Catalog(Rc::clone(&self), Arc::clone(compiled))))
            }
            Err((error, node)) => Err(harness::exception(vm, error, node)),
        }
    }

    /// Hands on what was read for it, once its examples are over.
    pub(super) fn retire(&self) {
        let checks =
            self.ended.result.as_ref().ok().and_then(|compiled| compiled.reads_of_checks());
        [Some(&self.ended.reads), checks]
            .into_iter()
            .flatten()
            .for_each(|reads| self.shared.note_reads(reads));
    }
}

fn catalog<'a>(vm: &mut Vm<'_>, this: &'a Ruby) -> Raising<&'a Compiled> {
    vm.payload::<Catalog>(this).map(|Catalog(_, compiled)| &**compiled)
}

pub(super) fn reference(type_name: &str, title: &str) -> String {
    let title = if type_name == "Class" { capitalize_segments(title) } else { title.into() };
    format!("{type_name}[{title}]")
}

fn items(vm: &mut Vm<'_>, value: &Ruby) -> Raising<Vec<Vec<Ruby>>> {
    vm.to_ary(value)?.iter().map(|item| Ok(vm.splat(&item)?.to_vec())).collect()
}

/// Resources from a list of types, titles and hashes of attributes.
pub(super) fn resources_from(vm: &mut Vm<'_>, list: &Ruby) -> Raising<Vec<Resource>> {
    let mut resources = Vec::new();
    for parts in items(vm, list)? {
        let (parts, mut parameters) = (Args::new(&parts), Vec::new());
        for (name, value) in vm.to_hash(&parts.at(2))?.iter() {
            parameters.push((vm.to_name(&name)?, harness::from_ruby(vm, &value)?));
        }
        resources.push(Resource {
            type_name: vm.to_name(&parts.at(0))?,
            title: vm.to_text(&parts.at(1))?.into(),
            kind: Kind::CompilableType,
            parameters,
            sensitive_parameters: Vec::new(),
            tags: Default::default(),
            file: None,
            line: None,
            exported: false,
        });
    }
    Ok(resources)
}

/// The arguments of `RSpec::Puppet::Resource.new`.
fn resource(vm: &mut Vm<'_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (compiled, index) = (catalog(vm, this)?, vm.to_int(&args[0])?);
    let Some(resource) = compiled.catalog.resources.get(index as usize) else {
        return Ok(Ruby::Nil);
    };
    let (namevar, parameters) = (compiled.namevar(resource).0, Hash::new());
    parameters.insert(vm, namevar.into(), resource.title.as_str().into())?;
    for (name, value) in &resource.parameters {
        let value = harness::to_ruby(vm, value)?;
        parameters.insert(vm, (*name).into(), value)?;
    }
    let parts: [Ruby; 9] = [
        namevar.into(),
        resource.type_name.as_str().into(),
        resource.title.as_str().into(),
        parameters.into(),
        resource.sensitive_parameters.iter().copied().collect(),
        resource.tags.iter().map(SmolStr::as_str).collect(),
        resource.file.as_deref().into(),
        resource.line.into(),
        resource.exported.into(),
    ];
    Ok(parts.into_iter().collect())
}

/// Counts the resources of the module under test, apart from the subject itself.
fn count_coverage(vm: &mut Vm<'_>, this: &Ruby, args: Args<'_>) -> Raising {
    let Catalog(handle, compiled) = vm.payload(this)?;
    if handle.is_counted.replace(true) {
        return Ok(Ruby::Nil);
    }
    let mut text = |index| args.given(index).map(|it| vm.to_text(it)).transpose();
    let (subject, title) = (text(0)?, text(1)?);
    let module = subject.as_deref().and_then(|name| name.split("::").next());
    let folder = module
        .and_then(|name| compiled.environment.module(name))
        .map(|module| format!("{}/manifests", module.path));
    let is_own = |resource: &&Resource| {
        let owner = resource.title.split("::").next().unwrap_or_default();
        let is_inside = |file: &str| folder.as_ref().is_some_and(|folder| file.starts_with(folder));
        module.is_none_or(|module| {
            (*resource.type_name != *"Class" || owner.eq_ignore_ascii_case(module))
                && resource.file.as_deref().is_none_or(is_inside)
        })
    };
    let own: Vec<_> =
        compiled.catalog.resources.iter().filter(is_own).map(Resource::to_string).collect();
    let mut tally = handle.shared.coverage.lock();
    tally.declared.extend(own);
    tally.ignored.extend(subject.map(|name| match title {
        Some(title) => reference(&capitalize_segments(&name), &title),
        None => reference("Class", &name),
    }));
    Ok(Ruby::Nil)
}

/// Takes the type, title, `with`, `without`, count and relations of a `contain_` matcher, and
/// whether to explain. Gives `nil` if they hold.
fn check(vm: &mut Vm<'_>, this: &Ruby, args: Args<'_>) -> Raising {
    let Catalog(handle, compiled) = vm.payload(this)?;
    let (type_name, title, explains) =
        (vm.to_text(&args[0])?, vm.to_text(&args[1])?, args[6].is_truthy());
    let Some(index) = compiled.find(&type_name, &title) else {
        let words = if explains {
            compiled.explain_absence(&type_name, &title)
        } else {
            Default::default()
        };
        return Ok(words.into());
    };
    let resource = &compiled.catalog.resources[index];
    if handle.touched.borrow_mut().insert(index) {
        handle.shared.coverage.lock().touched.insert(resource.to_string());
    }
    let (mut expected, mut faults) = (Vec::new(), Vec::new());
    for (list, is_wanted) in [(&args[2], true), (&args[3], false)] {
        for pair in items(vm, list)? {
            let pair = Args::new(&pair);
            expected.push(Expectation {
                name: vm.to_s(&pair.at(0))?.to_string(),
                value: pair.at(1),
                is_wanted,
            });
        }
    }
    if let Ruby::Int(wanted) = args[4]
        && let count = compiled.attribute_count(index, &expected)
        && count as i64 != wanted
    {
        let names: Vec<_> = resource.parameters.iter().map(|(name, _)| name.as_str()).collect();
        faults.push(format!(
            "it should have {wanted} attributes, but has {count}: {}",
            names.join(", ")
        ));
    }
    for expectation in &expected {
        let (name, actual) =
            (&expectation.name, compiled.actual(vm, index, &expectation.name, &expected)?);
        if !expectation.holds(vm, &actual)? {
            let is_set = explains && resource.parameter(name).is_some();
            let place =
                if is_set { compiled.whereabouts(index, Some(name)) } else { String::new() };
            faults.push(if explains {
                format!("{name}{place} {}", expectation.explain(vm, &actual))
            } else {
                place
            });
        }
    }
    for pair in items(vm, &args[5])? {
        let (relation, other) = (Relation::named(&vm.to_name(&pair[0])?), vm.to_text(&pair[1])?);
        let judged = compiled.judged(&mut handle.agent.borrow_mut());
        match judged.relates(index, relation, &other) {
            Ok(Some(true)) => {}
            Ok(Some(false)) => faults.push(format!("it does not {} {other}", relation.verb())),
            Ok(None) => faults.push(match split_reference(&other) {
                Some((type_name, title)) => format!(
                    "it cannot {} {other}: {}",
                    relation.verb(),
                    compiled.explain_absence(type_name, title)
                ),
                None => {
                    return Err(vm.argument_error(format!(
                        "'{other}' is not a reference such as File[/etc]"
                    )));
                }
            }),
            Err(refusal) => return Err(harness::exception(vm, refusal, &compiled.node.name)),
        }
    }
    let message = || {
        let place = if explains { compiled.whereabouts(index, None) } else { String::new() };
        format!(
            "{resource}{place} is not as expected:\n  {}",
            faults.join("\n").replace('\n', "\n  ")
        )
    };
    Ok((!faults.is_empty()).then(message).into())
}

methods! {
    static LOOKING for Ruby;
    "size" (0) => |vm, this, _| Ok(catalog(vm, this)?.catalog.resources.len().into()),
    "name" (0) => |vm, this, _| Ok(catalog(vm, this)?.node.name.as_str().into()),
    "classes" (0) => |vm, this, _| Ok(catalog(vm, this)?.catalog.classes.iter().map(SmolStr::as_str).collect()),
    "tags" (0) => |vm, this, _| Ok(catalog(vm, this)?.catalog.tags.iter().map(SmolStr::as_str).collect()),
    "resource" (1) => resource,
    "json" (0) => |vm, this, _| {
        let mut text = Vec::new();
        catalog(vm, this)?.catalog.write_json(&mut text);
        Ok(String::from_utf8_lossy(&text).as_ref().into())
    },
    "find" (2) => |vm, this, args| {
        let (first, title) = (vm.to_text(&args[0])?, args.given(1).map(|it| vm.to_text(it)).transpose()?);
        let parts = title.as_deref().map(|title| (first.as_str(), title)).or_else(|| split_reference(&first));
        let (type_name, title) = parts.ok_or_else(|| vm.argument_error(format!("'{first}' is not a reference")))?;
        Ok(catalog(vm, this)?.find(type_name, title).into())
    },
    "whereabouts" (2) => |vm, this, args| {
        let compiled = catalog(vm, this)?;
        let found = compiled.find(&vm.to_text(&args[0])?, &vm.to_text(&args[1])?);
        Ok(found.map(|index| compiled.whereabouts(index, None)).into())
    },
    "exports" (0) => |vm, this, _| {
        let Catalog(handle, compiled) = vm.payload(this)?;
        let exports = Ended::of(compiled.with_resources(compiled.catalog.exports.clone()));
        Handle::new(exports, &handle.shared, &handle.agent).object(vm)
    },
}

methods! {
    static CHECKING for Ruby;
    "check" (7) => check,
    "count_coverage" (2) => count_coverage,
    "count" (1) => |vm, this, args| {
        let type_name = args.given(0).map(|it| vm.to_name(it)).transpose()?;
        Ok(catalog(vm, this)?.count(type_name.map(Name::as_str)).into())
    },
    // A refusal is an exception that a spec can expect. A cycle is only a failure.
    "validate" (1) => |vm, this, args| {
        let Catalog(handle, compiled) = vm.payload(this)?;
        let fault = compiled.judged(&mut handle.agent.borrow_mut()).first_fault();
        match fault {
            Some(cycle) if cycle.code == DiagnosticCode::DependencyCycle => Ok(draw(cycle).into()),
            Some(refusal) => Err(harness::exception(vm, refusal, &compiled.node.name)),
            None => Ok(args[0].is_truthy().then(|| compiled.loose_reference()).flatten().into()),
        }
    },
}
