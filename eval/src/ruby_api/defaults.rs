//! Resource defaults, and `Param`, the form in which Ruby has an attribute.

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::program::Definition;
use bunraku_model::types::capitalize_segments;
use bunraku_model::{Name, name};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Vm, methods};

use super::bridge::Bridge;
use super::errors::RESOURCE_ERROR;
use super::{Attribute, Context, Raising, Ruby, ScopeHandle, Session, definitions};

static PARAM: NativeClass =
    NativeClass::class("Puppet::Parser::Resource::Param", &OBJECT).methods(&[&PARAM_METHODS]);
/// A scope's `@defaults`, which in Puppet is a hash of hashes.
pub(super) static TABLES: NativeClass =
    NativeClass::class("Puppet::Parser::Scope::Defaults", &OBJECT)
        .methods(&[&DEFAULT_TABLES.methods])
        .lacking("to_s inspect dup clone ==")
        .incomplete();
static TABLE: NativeClass = NativeClass::class("Puppet::Parser::Scope::DefaultsOfType", &OBJECT)
    .methods(&[&DEFAULT_TABLE.methods])
    .lacking("to_s inspect dup clone ==")
    .incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[&PARAM, &TABLES, &TABLE];

const FIELDS: [&str; 6] = ["@name", "@value", "@source", "@line", "@file", "@add"];

fn field(vm: &mut Vm<'_>, param: &Ruby, name: &str) -> Raising {
    Ok(vm.instance_variable(param, name)?.into())
}

fn set_field(vm: &mut Vm<'_>, param: &Ruby, name: &str, value: Ruby) -> Raising {
    if param.payload::<Attached>().is_some() {
        return Err(vm.unsupported("a change to a `Param` that a resource or a scope holds"));
    }
    vm.set_instance_variable(param, name, value.clone()).map(|()| value)
}

/// Marks a `Param` that the compile holds a copy of.
struct Attached;

methods! {
    static PARAM_METHODS for Ruby;
    "initialize" (0..=1) => |vm, this, args| {
        let given = args.first().map(|given| vm.to_hash(given)).transpose()?.unwrap_or_default();
        for (key, value) in given.iter() {
            let key = vm.to_name(&key)?;
            match FIELDS.iter().find(|field| field[1..] == *key) {
                Some(field) => vm.set_instance_variable(this, *field, value)?,
                None => return Err(vm.argument_error(format!("unknown keyword: :{key}"))),
            }
        }
        let name = field(vm, this, "@name")?;
        if !name.is_truthy() {
            return Err(vm.error(&RESOURCE_ERROR, "a parameter needs a name"));
        }
        let name = Ruby::from(vm.to_name(&name)?);
        set_field(vm, this, "@name", name)
    },
    "name" (0) => |vm, this, _| field(vm, this, "@name"),
    "value" (0) => |vm, this, _| field(vm, this, "@value"),
    "source" (0) => |vm, this, _| field(vm, this, "@source"),
    "value=" (1) => |vm, this, args| set_field(vm, this, "@value", args.at(0)),
    "source=" (1) => |vm, this, args| set_field(vm, this, "@source", args.at(0)),
    "to_s" (0) => |vm, this, _| {
        let (name, value) = (field(vm, this, "@name")?, field(vm, this, "@value")?);
        Ok(format!("{} => {}", vm.to_s(&name)?, vm.to_s(&value)?).into())
    },
}

/// The type that a key of `@defaults` stands for. Puppet reads only capitalised keys.
fn type_key(bridge: &mut Bridge<'_, '_>, key: &Ruby) -> Raising<Name> {
    match key {
        Ruby::Str(text) if capitalize_segments(&text.text()) == *text.text() => bridge.name(key),
        _ => Err(bridge.heap.unsupported("defaults for a type whose name is not capitalised")),
    }
}

bound! {
    static SCOPE_DEFAULTS;
    "lookupdefaults" (1) => |bridge, this, args| {
        let (scope, type_name) = (bridge.payload(this)?, type_key(bridge, &args[0])?);
        let mut all = Hash::new();
        if let Some(parent) = bridge.compile()?.scope(scope).parent {
            let parent = bridge.scope_object(parent);
            let above = bridge.send(&parent, name!("lookupdefaults"), &args)?;
            let mut vm = bridge.vm();
            let above = vm.to_hash(&above)?;
            all = Hash::from_pairs(&mut vm, above.iter())?;
        }
        let own = bridge.in_puppet(|compile| compile.own_defaults(scope, type_name))?;
        bridge.add_params(&all, own).map(|()| all.into())
    },
    "define_settings" (2) => |bridge, this, args| {
        let (scope, type_name) = (bridge.payload(this)?, type_key(bridge, &args[0])?);
        let params = bridge.vm().splat(&args[1])?;
        for param in params.iter() {
            let default = bridge.adopt_param(&param)?;
            bridge.in_puppet(|compile| compile.add_default(scope, type_name, default))?;
        }
        Ok(params.into())
    },
}

bound! {
    static DEFAULT_TABLES;
    "[]" (1) => |bridge, this, args| {
        let scope: ScopeHandle = bridge.payload(this)?;
        Ok(Ruby::native(&TABLE, (scope, type_key(bridge, &args[0])?)))
    },
}

/// Asks a copy of one type's defaults.
fn ask_table(bridge: &mut Bridge<'_, '_>, this: &Ruby, method: &str, args: Args<'_>) -> Raising {
    let ((scope, type_name), table) = (bridge.payload(this)?, Hash::new());
    let own = bridge.in_puppet(|compile| compile.own_defaults(scope, type_name))?;
    bridge.add_params(&table, own)?;
    bridge.vm().call_with(&table.into(), method, args)
}

bound! {
    static DEFAULT_TABLE;
    "[]" (1) => |bridge, this, args| ask_table(bridge, this, "[]", args),
    "include?" | "key?" | "has_key?" (1) => |bridge, this, args| ask_table(bridge, this, "key?", args),
    "each" (0) => |bridge, this, args| ask_table(bridge, this, "each", args),
    "[]=" (2) => |bridge, this, args| {
        let (scope, type_name) = bridge.payload(this)?;
        let default = bridge.adopt_entry(&args[0], &args[1])?;
        bridge.in_puppet(|compile| compile.replace_default(scope, type_name, default))?;
        Ok(args.at(1))
    },
}

impl<'e> Bridge<'_, 'e> {
    /// Puts a `Param` for each attribute into `table`, under its name.
    pub(super) fn add_params(&mut self, table: &Hash, all: Vec<Attribute<'e>>) -> Raising<()> {
        for Attribute { name, value, owner } in all {
            let (param, key) = (Ruby::native(&PARAM, Attached), Ruby::from(name));
            let values = [key.clone(), self.to_ruby(&value)?, definitions::describe(owner)];
            let mut vm = self.vm();
            for (field, value) in FIELDS.into_iter().zip(values) {
                vm.set_instance_variable(&param, field, value)?;
            }
            table.insert(&mut vm, key, param)?;
        }
        Ok(())
    }

    /// What a `Param` holds. It cannot change afterwards.
    pub(super) fn adopt_param(&mut self, param: &Ruby) -> Raising<Attribute<'e>> {
        if !self.heap.is_a(param, &PARAM) {
            return Err(self.heap.unsupported("an attribute that is not a `Param`"));
        }
        param.set_payload(Attached);
        let [name, value, source] = [name!("name"), name!("value"), name!("source")]
            .map(|method| self.send(param, method, &[]));
        let owner: Option<&Definition> = self.definition_in(&source?)?;
        Ok(Attribute { name: self.name(&name?)?, value: self.adopt_kept(&value?)?, owner })
    }

    fn adopt_entry(&mut self, key: &Ruby, param: &Ruby) -> Raising<Attribute<'e>> {
        let attribute = self.adopt_param(param)?;
        if !key.is_same(&Ruby::from(attribute.name)) {
            return Err(self.heap.unsupported("a `Param` under a key that is not its name"));
        }
        Ok(attribute)
    }
}

impl Session {
    /// Whether any scope has a `lookupdefaults` of its own.
    #[inline]
    pub(crate) fn overrides_defaults(&self) -> bool {
        !self.own_defaults.is_empty()
    }
}

impl<'e> dyn Context<'e> + '_ {
    /// The defaults that `scope` sees for a type, if Ruby code has a say in them.
    pub(crate) fn overridden_defaults(
        &mut self,
        scope: ScopeHandle,
        type_name: Name,
    ) -> Flow<Option<Vec<Attribute<'e>>>> {
        self.in_ruby(|bridge| {
            let compile = bridge.compile()?;
            let chain: Vec<_> = successors(Some(scope), |&id| compile.scope(id).parent).collect();
            if !chain.iter().any(|scope| bridge.session().own_defaults.contains(scope)) {
                return Ok(None);
            }
            let scope = bridge.scope_object(scope);
            let found =
                bridge.send(&scope, name!("lookupdefaults"), &[type_name.as_str().into()])?;
            let found = bridge.vm().to_hash(&found)?;
            let defaults = found.iter().map(|(key, param)| bridge.adopt_entry(&key, &param));
            defaults.collect::<Raising<_>>().map(Some)
        })
    }
}
