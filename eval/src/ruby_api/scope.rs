//! `Puppet::Parser::Scope`: the `scope` of templates, and the `self` of 3.x functions.

use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::{Name, Value, name};
use bunraku_ruby::classes::{KERNEL, NO_METHOD_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Error, Visit, methods};

use super::bridge::Bridge;
use super::errors::{ERROR, PARSE_ERROR};
use super::sharing::Question;
use super::{
    Raising, Ruby, ScopeHandle, ScopeView, catalog, defaults, definitions, environment, legacy,
    puppet,
};

pub(super) static SCOPE: NativeClass = NativeClass::class("Puppet::Parser::Scope", &OBJECT)
    .methods(&[
        &SCOPE_METHODS.methods,
        &defaults::SCOPE_DEFAULTS.methods,
        &legacy::SCOPE_CALLS.methods,
        &puppet::LOGGING.methods,
    ])
    .class_methods(&[&SCOPE_CLASS_METHODS])
    .lacking(".new");

pub(super) static CLASSES: &[&NativeClass] = &[&SCOPE];

bound! {
    static SCOPE_METHODS;
    "lookupvar" | "[]" (1..=2) => lookupvar,
    "include?" (1) => |bridge, this, args| {
        let (scope, name) = variable(bridge, this, &args[0])?;
        let counts_undef = bunraku_model::Semantics::current().text_values;
        let question = Question::HasValue(name, counts_undef, bridge.heap.location());
        Ok(bridge.ask(scope, question, &mut [])?.is_truthy().into())
    },
    "exist?" (1) => |bridge, this, args| {
        let (scope, name) = variable(bridge, this, &args[0])?;
        let question = Question::IsSet(name, bridge.heap.location());
        Ok((is_built_in(&name) || bridge.ask(scope, question, &mut [])?.is_truthy()).into())
    },
    "bound?" (1) => |bridge, this, args| {
        let (scope, name) = variable(bridge, this, &args[0])?;
        Ok(bridge.compile()?.is_variable_bound(scope, name).into())
    },
    "setvar" | "[]=" (2..=3) => |bridge, this, args| {
        if ["ephemeral", "privileged"].iter().any(|key| super::util::is_on(&args, 2, key)) {
            return Err(bridge.heap.unsupported("an ephemeral or privileged variable"));
        }
        let ((scope, name), value) = (variable(bridge, this, &args[0])?, bridge.adopt_kept(&args[1])?);
        bridge.in_puppet(|compile| compile.assign_variable(scope, name, value))?;
        Ok(args.at(1))
    },
    "to_hash" (0..=2) => to_hash,
    "undef_as" (2) => |_, _, args| {
        let is_undef = matches!(&args[1], Ruby::Nil) || args[1].is_same(&Ruby::symbol("undef"));
        Ok(args.at(usize::from(!is_undef)))
    },
    "call_function" (2) => |bridge, this, args| {
        let (scope, arguments) = (bridge.payload(this)?, bridge.vm().splat(&args[1])?.to_vec());
        bridge.call_function(scope, &args[0], &arguments, args.block)
    },
    "compiler" (0) => |bridge, _, _| Ok(bridge.the(&environment::COMPILER)),
    "environment" (0) => |bridge, _, _| Ok(bridge.the(&environment::ENVIRONMENT)),
    "catalog" (0) => |bridge, _, _| Ok(bridge.the(&catalog::CATALOG)),
    "findresource" (1..=2) => |bridge, _, args| bridge.ask_catalog(name!("resource"), &args),
    "resource" (0) => |bridge, this, _| {
        view(bridge, this).map(|scope| bridge.resource_object(scope.resource))
    },
    "source" (0) => |bridge, this, _| Ok(definitions::describe(view(bridge, this)?.definition)),
    "parent" (0) => |bridge, this, _| related(bridge, this, |scope| scope.parent),
    "enclosing_scope" (0) => |bridge, this, _| related(bridge, this, |scope| scope.enclosing),
    "inherited_scope" (0) => |bridge, this, _| related(bridge, this, |scope| scope.inherited),
    "parent_module_name" (0) => |bridge, this, _| {
        let (parent, compile) = (view(bridge, this)?.parent, bridge.compile()?);
        let module = parent.and_then(|parent| compile.scope(parent).definition?.module);
        Ok(module.map(Name::as_str).into())
    },
    "find_global_scope" (0) => |bridge, this, _| match view(bridge, this)? {
        ScopeView { is_global: true, .. } => Ok(this.clone()),
        ScopeView { enclosing, .. } => Ok(bridge.scope_object(enclosing.unwrap_or(ScopeHandle::TOP))),
    },
    "with_global_scope" (0) => |bridge, this, args| {
        let (global, mut vm) = (bridge.send(this, "find_global_scope", &[])?, bridge.vm());
        args.need_block(&mut vm)?.call1(&mut vm, &global)
    },
    "is_topscope?" (0) => |bridge, this, _| {
        Ok((bridge.payload::<ScopeHandle>(this)? == ScopeHandle::TOP).into())
    },
    "is_classscope?" (0) => |bridge, this, _| is_of(bridge, this, DefinitionKind::Class),
    "is_nodescope?" (0) => |bridge, this, _| is_of(bridge, this, DefinitionKind::Node),
    "find_hostclass" (1) => |bridge, _, args| {
        definitions::find(bridge, DefinitionKind::Class, &args[0])
    },
    "find_definition" (1) => |bridge, _, args| {
        definitions::find(bridge, DefinitionKind::Define, &args[0])
    },
    "class_scope" (1) => |bridge, _, args| {
        let name = bridge.vm().try_call(&args[0], "name", &[])?.unwrap_or(args.at(0));
        let name = canonical_name(&bridge.text(&name)?);
        let scope = bridge.compile()?.class_scope(name);
        Ok(scope.map(|scope| bridge.scope_object(scope)).into())
    },
    "fail" (0..) => |bridge, _, args| {
        let (class, words) = match &args[..] {
            [class @ Ruby::Class(_), words @ ..] => (class.clone(), words),
            words => (ERROR.value(), words),
        };
        // The last of several is the error that caused this one.
        let words = &words[..words.len() - usize::from(words.len() > 1)];
        let message = bridge.send(&words.to_vec().into(), "join", &[" ".into()])?;
        bridge.send(&KERNEL.value(), "raise", &[class, message])
    },
    "to_s" | "inspect" (0) => |bridge, this, _| {
        let resource = bridge.send(this, "resource", &[])?;
        Ok(format!("Scope({})", bridge.text(&resource)?).into())
    },
}

methods! {
    static SCOPE_CLASS_METHODS for Ruby;
    "true?" (1) => |_, _, args| {
        let is_blank = matches!(&args[0], Ruby::Str(text) if text.is_empty())
            || args[0].is_same(&Ruby::symbol("undef"));
        Ok((args[0].is_truthy() && !is_blank).into())
    },
}

fn view<'e>(bridge: &mut Bridge<'_, 'e>, this: &Ruby) -> Raising<ScopeView<'e>> {
    let scope = bridge.payload(this)?;
    Ok(bridge.compile()?.scope(scope))
}

fn related(
    bridge: &mut Bridge<'_, '_>,
    this: &Ruby,
    pick: fn(ScopeView) -> Option<ScopeHandle>,
) -> Raising {
    Ok(pick(view(bridge, this)?).map(|other| bridge.scope_object(other)).into())
}

fn is_of(bridge: &mut Bridge<'_, '_>, this: &Ruby, kind: DefinitionKind) -> Raising {
    let definition = view(bridge, this)?.definition;
    Ok((definition.map_or(DefinitionKind::Class, |own| own.kind) == kind).into())
}

/// The variables that are never unknown.
fn is_built_in(name: &str) -> bool {
    matches!(name.trim_start_matches(':'), "module_name" | "caller_module_name")
}

/// The scope of a receiver, and the name of a variable in it.
fn variable(bridge: &mut Bridge<'_, '_>, this: &Ruby, name: &Ruby) -> Raising<(ScopeHandle, Name)> {
    let Ruby::Str(text) = name else {
        let shown = bridge.vm().show(name);
        return Err(bridge
            .error(&PARSE_ERROR, format!("the name of a variable must be a String, not {shown}")));
    };
    bridge.catch_up()?;
    Ok((bridge.payload(this)?, Name::new(&text.text())))
}

fn lookupvar(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (scope, name) = variable(bridge, this, &args[0])?;
    if let Some(value) = bridge.find_variable(scope, name)? {
        return bridge.lend_variable(scope, name, &value);
    }
    if is_built_in(&name) || name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(Ruby::Nil);
    }
    let tag = Ruby::from(name!("undefined_variable"));
    if bridge.heap.is_catching(&tag) {
        return bridge.send(&KERNEL.value(), name!("throw"), &[tag]);
    }
    bridge.ask(scope, Question::Unset(name, bridge.heap.location()), &mut []).map(|_| Ruby::Nil)
}

fn to_hash(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (scope, compile): (ScopeHandle, _) = (bridge.payload(this)?, bridge.compile()?);
    let mut variables = if args.first().is_none_or(Ruby::is_truthy) || scope == ScopeHandle::TOP {
        compile.visible_variables(scope)
    } else {
        compile.own_variables(scope)
    };
    if !args.at(1).is_truthy() {
        variables.retain(|_, value| !value.is_undef());
    }
    bridge.to_ruby(&variables.into())
}

/// The error for a method that `method_missing` does not supply either.
pub(super) fn no_method(bridge: &mut Bridge<'_, '_>, receiver: &Ruby, name: Name) -> Error {
    bridge.sharing().mark_opaque();
    let class = bridge.vm().class_name(receiver);
    let message = match bridge.heap.version() {
        bunraku_ruby::Version::V2_3 | bunraku_ruby::Version::V3_1 => {
            format!("undefined local variable or method `{name}' for #<{class}>")
        }
        _ => format!("undefined local variable or method '{name}' for an instance of {class}"),
    };
    let details = [("name", Ruby::from(name)), ("receiver", receiver.clone())];
    bridge.vm().error_with(&NO_METHOD_ERROR, message, &details)
}

impl Bridge<'_, '_> {
    /// A variable by its name in any form, if it is set.
    pub(super) fn find_variable(
        &mut self,
        scope: ScopeHandle,
        name: Name,
    ) -> Raising<Option<Value>> {
        let value = self.ask(scope, Question::Variable(name, self.heap.location()), &mut [])?;
        let is_set = !matches!(value, Value::Default)
            || self
                .ask(scope, Question::HasValue(name, true, self.heap.location()), &mut [])?
                .is_truthy();
        Ok(is_set.then_some(value))
    }

    /// An instance variable that Puppet gives a scope.
    pub(super) fn scope_field(&mut self, this: &Ruby, name: &str) -> Raising<Option<Ruby>> {
        let scope: ScopeHandle = self.payload(this)?;
        match name {
            "defaults" => Ok(Some(Ruby::native(&defaults::TABLES, scope))),
            "compiler" | "parent" | "resource" | "source" => self.send(this, name, &[]).map(Some),
            "symtable"
            | "ephemeral"
            | "class_scopes"
            | "enable_immutable_data"
            | "top"
            | "base" => Err(self.heap.unsupported(format!("the variable `@{name}` of a scope"))),
            _ => Ok(None),
        }
    }

    /// The scope of the Puppet code that runs.
    pub(super) fn current_scope_object(&mut self) -> Raising {
        let scope = self.compile()?.current_scope();
        Ok(self.scope_object(scope))
    }

    /// The Ruby object of a scope, which is the same each time.
    pub(super) fn scope_object(&mut self, scope: ScopeHandle) -> Ruby {
        self.session()
            .scopes
            .entry(scope)
            .or_insert_with(|| Visit::aside(|| Ruby::with_lazy_variables(&SCOPE, scope)))
            .clone()
    }
}
