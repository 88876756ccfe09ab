//! `Puppet::Type.newtype`: runs a type's file, and keeps what a compile needs as plain data.
//!
//! Most of a type is for the agent. The bodies of properties and providers, and the blocks of
//! `validate`, `munge`, `defaultto` and `autorequire`, are accepted here, and run only by `../agent`.

mod loading;
pub(super) mod names;

use bunraku_model::catalog::METAPARAMETERS;
use bunraku_model::lower::canonical_name;
use bunraku_model::{Name, name};
use bunraku_primitives::NameMap;
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Class, Vm, methods};

use super::bridge::Bridge;
use super::errors::DEV_ERROR;
use super::{Raising, Ruby, puppet, util};

pub(super) use loading::Extras;
pub(crate) use loading::load_resource_type;

static TYPE: NativeClass = NativeClass::class("Puppet::Type", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[
        &TYPE_REGISTRY.methods,
        &ATTRIBUTE_DECLARATIONS.methods,
        &TYPE_SETTINGS,
        &util::HELPERS,
        &puppet::LOGGING.methods,
    ])
    .methods(&[&TYPE_HOOKS])
    .lacking(".new");
pub(super) static PARAMETER: NativeClass = NativeClass::class("Puppet::Parameter", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[&PARAMETER_SETTINGS, &util::HELPERS, &puppet::LOGGING.methods])
    .methods(&[&PARAMETER_HOOKS])
    .lacking(".new");
pub(super) static PROPERTY: NativeClass = NativeClass::class("Puppet::Property", &PARAMETER);
pub(super) static LIST: NativeClass = NativeClass::class("Puppet::Property::List", &PROPERTY);
pub(super) static PROVIDER: NativeClass = NativeClass::class("Puppet::Provider", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[&util::HELPERS, &PROVIDER_SETTINGS, &puppet::LOGGING.methods])
    .lacking(".new");
static FILE: NativeClass = NativeClass::class("Puppet::Type::File", &TYPE).incomplete();

pub(super) static CLASSES: &[&NativeClass] =
    &[&TYPE, &PARAMETER, &PROPERTY, &LIST, &PROVIDER, &FILE];

struct Attribute {
    /// The type that has it. Every type has a metaparameter.
    owner: Option<Name>,
    name: Name,
    is_property: bool,
    class: Ruby,
    /// The type whose file declared it.
    declared_by: Option<Name>,
}

/// The types that a heap knows.
#[derive(Default)]
pub(super) struct Registry {
    /// A type whose file is still running, or does not define it, is `nil`.
    classes: NameMap<Ruby>,
    attributes: Vec<Attribute>,
    /// The types that have no file, of which only the names of the attributes are known.
    mirrored: Vec<Name>,
    /// The type whose file is running.
    loading: Option<Name>,
    /// Whether the bodies of properties run, which tell a compile nothing.
    runs_properties: bool,
}

impl Registry {
    fn of(&self, owner: Name) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(move |attribute| attribute.owner == Some(owner))
    }
}

bound! {
    static TYPE_REGISTRY;
    "newtype" (1..=2) => newtype,
    "type" (1) => |bridge, _, args| {
        let name = canonical_name(&bridge.text(&args[0])?);
        bridge.type_class(name)
    },
    "newmetaparam" (1..=2) => |bridge, _, args| bridge.add_attribute(None, args, false),
    "metaparams" (0) => |_, _, _| Ok(METAPARAMETERS.into_iter().map(Ruby::symbol).collect()),
    "metaparam?" (1) => |bridge, _, args| {
        Ok(METAPARAMETERS.contains(&bridge.name(&args[0])?.as_str()).into())
    },
}

bound! {
    static ATTRIBUTE_DECLARATIONS;
    "newparam" (1..=2) => |bridge, this, args| bridge.add_attribute(Some(this), args, false),
    "newproperty" (1..=2) => |bridge, this, args| bridge.add_attribute(Some(this), args, true),
    "ensurable" (0) => |bridge, this, _| {
        bridge.add_attribute(Some(this), Args::new(&[Ruby::symbol("ensure")]), true)
    },
    "providify" (0) => |bridge, this, _| {
        bridge.add_attribute(Some(this), Args::new(&[Ruby::symbol("provider")]), false)
    },
    "provide" (1..=2) => |bridge, this, args| {
        bridge.send(this, "providify", &[])?;
        let parent = match args.keyword("parent") {
            Some(Ruby::Class(parent)) => parent,
            _ => (&PROVIDER).into(),
        };
        let provider = Ruby::Class(bridge.heap.new_class(parent));
        bridge.vm().set_instance_variable(&provider, "@resource_type", this.clone())?;
        Ok(provider)
    },
    // A type's file can name a provider only as the parent of another.
    "provider" (1) => |bridge, _, _| match bridge.session().types.loading {
        Some(_) => Ok(Ruby::Class(bridge.heap.new_class(&PROVIDER))),
        None => Err(bridge.heap.unsupported("the providers of a resource type")),
    },
    "properties" (0) => |bridge, this, _| {
        let owner = type_with_kinds(bridge, this)?;
        let properties =
            bridge.session().types.of(owner).filter(|attribute| attribute.is_property);
        Ok(properties.map(|attribute| attribute.class.clone()).collect())
    },
    "parameters" (0) => |bridge, this, _| names(bridge, this, |attribute| !attribute.is_property),
    "validproperties" (0) => |bridge, this, _| {
        names(bridge, this, |attribute| attribute.is_property)
    },
    "allattrs" (0) => |bridge, this, _| {
        let owner = type_name(bridge, this)?;
        let mut all = bridge.namevars(this)?;
        let mut rest: Vec<_> = bridge
            .session()
            .types
            .of(owner)
            .filter(|attribute| !all.contains(&attribute.name))
            .collect();
        rest.sort_by_key(|attribute| (attribute.name != name!("provider"), !attribute.is_property));
        all.extend(
            rest.iter().map(|attribute| attribute.name).chain(METAPARAMETERS.map(Name::new)),
        );
        Ok(all.into_iter().collect())
    },
    "key_attributes" (0) => |bridge, this, _| {
        Ok(bridge.namevars(this)?.into_iter().collect())
    },
    "attrclass" | "paramclass" | "propertybyname" (1) => |bridge, this, args| {
        Ok(find(bridge, this, &args[0])?.map(|attribute| attribute.class.clone()).into())
    },
    "validproperty?" (1) => |bridge, this, args| is_of_kind(bridge, this, &args[0], true),
    "validparameter?" (1) => |bridge, this, args| is_of_kind(bridge, this, &args[0], false),
    "validattr?" (1) => |bridge, this, args| {
        let name = bridge.name(&args[0])?;
        Ok((name == name!("name")
            || METAPARAMETERS.contains(&name.as_str())
            || find(bridge, this, &args[0])?.is_some())
        .into())
    },
    "valid_parameter?" (1) => |bridge, this, args| bridge.send(this, "validattr?", &args),
}

fn own_name(vm: &mut Vm<'_>, class: &Ruby) -> Raising {
    Ok(vm.instance_variable(class, name!("@name"))?.into())
}

methods! {
    static TYPE_SETTINGS for Ruby;
    "name" (0) => |vm, this, _| own_name(vm, this),
    "isomorphic?" (0) => |vm, this, _| {
        Ok(vm.instance_variable(this, "@isomorphic")?.unwrap_or(true.into()))
    },
    "title_patterns" (0) => |vm, this, _| Ok(vm.instance_variable(this, "title_patterns")?.into()),
    "doc" (0) => |_, _, _| Ok("".into()),
    "apply_to_all" | "apply_to_device" | "apply_to_host" | "autobefore" | "autonotify"
    | "autorequire" | "autosubscribe" | "defaultprovider=" | "desc" | "doc=" | "feature"
    | "initvars" | "nodoc" | "self_refresh=" | "validate" (0..) => |_, _, _| Ok(Ruby::Nil),
}

methods! {
    static PARAMETER_SETTINGS for Ruby;
    "name" (0) => |vm, this, _| own_name(vm, this),
    "isnamevar" (0) => |vm, this, _| {
        vm.set_instance_variable(this, "@isnamevar", true.into()).map(|()| true.into())
    },
    "isnamevar?" (0) => |vm, this, _| Ok(vm.instance_variable(this, "@isnamevar")?.into()),
    "doc" (0) => |_, _, _| Ok("".into()),
    // A block decides for each resource, so the attribute can be sensitive.
    "sensitive" (0..) => |vm, this, args| {
        let is_marked = args.first().is_none_or(Ruby::is_truthy);
        vm.set_instance_variable(this, "@sensitive", is_marked.into()).map(|()| Ruby::Nil)
    },
    "accept_arrays" | "aliasvalue" | "array_matching=" | "defaultto" | "defaultvalues" | "desc"
    | "doc=" | "idempotent=" | "initvars" | "isrequired" | "log_only_changed_or_new=" | "munge"
    | "newvalue" | "newvalues" | "nodefault" | "nodoc" | "required_features="
    | "unmanaged" | "unmanaged=" | "unmunge" | "validate" (0..) => |_, _, _| Ok(Ruby::Nil),
}

methods! {
    static PROVIDER_SETTINGS for Ruby;
    "commands" | "confine" | "defaultfor" | "desc" | "has_command" | "has_feature" | "has_features"
    | "initvars" | "mk_resource_methods" | "notdefaultfor"
    | "optional_commands" (0..) => |_, _, _| Ok(Ruby::Nil),
    "resource_type" (0) => |vm, this, _| Ok(vm.instance_variable(this, "@resource_type")?.into()),
}

/// The body of methods that only the agent calls. They exist so that a file can alias them.
fn agents_own(vm: &mut Vm<'_>, _: &Ruby, _: Args<'_>) -> Raising {
    Err(vm.unsupported("the agent's side of a resource type"))
}

methods! {
    static TYPE_HOOKS for Ruby;
    "[]" | "[]=" | "autorequire" | "finish" | "flush" | "name" | "retrieve" | "title"
    | "to_resource" (0..) => agents_own,
}

methods! {
    static PARAMETER_HOOKS for Ruby;
    "change_to_s" | "insync?" | "is_to_s" | "munge" | "retrieve" | "should" | "should="
    | "should_to_s" | "sync" | "unmunge" | "validate" | "value" | "value=" (0..) => agents_own,
}

fn type_name(bridge: &mut Bridge<'_, '_>, class: &Ruby) -> Raising<Name> {
    let name = own_name(&mut bridge.vm(), class)?;
    bridge.name(&name)
}

/// The name of a type, if it is known which of its attributes are properties.
fn type_with_kinds(bridge: &mut Bridge<'_, '_>, class: &Ruby) -> Raising<Name> {
    let name = type_name(bridge, class)?;
    match bridge.session().types.mirrored.contains(&name) {
        true => Err(bridge.heap.unsupported(format!("the properties of the type {name}"))),
        false => Ok(name),
    }
}

fn is_of_kind(bridge: &mut Bridge<'_, '_>, this: &Ruby, name: &Ruby, is_property: bool) -> Raising {
    type_with_kinds(bridge, this)?;
    Ok(find(bridge, this, name)?.is_some_and(|found| found.is_property == is_property).into())
}

fn names(bridge: &mut Bridge<'_, '_>, this: &Ruby, wanted: fn(&Attribute) -> bool) -> Raising {
    let owner = type_with_kinds(bridge, this)?;
    Ok(bridge
        .session()
        .types
        .of(owner)
        .filter(|attribute| wanted(attribute))
        .map(|found| Ruby::from(found.name))
        .collect())
}

fn find<'a>(
    bridge: &'a mut Bridge<'_, '_>,
    this: &Ruby,
    name: &Ruby,
) -> Raising<Option<&'a Attribute>> {
    let (owner, name) = (type_name(bridge, this)?, bridge.name(name)?);
    Ok(bridge.session().types.of(owner).find(|attribute| attribute.name == name))
}

fn newtype(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let name = bridge.name(&args[0])?;
    let class = bridge.new_type(name)?;
    let value = Ruby::Class(class);
    // Puppet makes each option an instance variable of the class.
    if let Some(Ruby::Hash(options)) = args.get(1) {
        for (option, setting) in options.iter() {
            let variable = format!("@{}", bridge.text(&option)?);
            bridge.vm().set_instance_variable(&value, variable.as_str(), setting)?;
        }
    }
    if let Some(body) = args.block {
        bridge.vm().class_exec(class, body, Args::new(std::slice::from_ref(&value)))?;
    }
    let has_method = |method| bridge.heap.method_arity(class, Name::new(method)).is_some();
    if ["exists?", "create", "destroy"].into_iter().all(has_method)
        && find(bridge, &value, &"ensure".into())?.is_none()
    {
        bridge.send(&value, "ensurable", &[])?;
    }
    Ok(value)
}

/// Gives a class its name, and makes it the constant of `parent` that Puppet would.
pub(super) fn christen(
    bridge: &mut Bridge<'_, '_>,
    class: Class,
    name: Name,
    parent: Class,
    prefix: &str,
) -> Raising<()> {
    let constant = Name::new(&format!("{prefix}{}", bunraku_primitives::text::capitalize(&name)));
    bridge.heap.set_constant(parent, constant, Ruby::Class(class));
    bridge.vm().set_instance_variable(&Ruby::Class(class), name!("@name"), Ruby::from(name))
}

impl Bridge<'_, '_> {
    /// Makes the class of a type, in place of any earlier one.
    pub(super) fn new_type(&mut self, name: Name) -> Raising<Class> {
        let class = self.heap.new_class(if name == name!("file") { &FILE } else { &TYPE });
        christen(self, class, name, (&TYPE).into(), "")?;
        let registry = &mut self.session().types;
        registry.attributes.retain(|attribute| attribute.owner != Some(name));
        registry.classes.insert(name, Ruby::Class(class));
        Ok(class)
    }

    /// `newparam`, `newproperty`, or with no type `newmetaparam`.
    pub(super) fn add_attribute(
        &mut self,
        of: Option<&Ruby>,
        args: Args<'_>,
        is_property: bool,
    ) -> Raising {
        let (owner, name) =
            (of.map(|class| type_name(self, class)).transpose()?, self.name(&args[0])?);
        if let Some(owner) = owner.filter(|&owner| {
            is_property
                && self.session().types.of(owner).any(|old| old.is_property && old.name == name)
        }) {
            return Err(self.error(
                &DEV_ERROR,
                format!("the type {owner} already has a property named {name}"),
            ));
        }
        let option = |key| util::option(&args, 1, key);
        let class = match option("parent") {
            Some(Ruby::Class(parent)) => self.heap.new_class(parent),
            _ => self.heap.new_class(if is_property { &PROPERTY } else { &PARAMETER }),
        };
        let parent = if let Some(&Ruby::Class(parent)) = of { parent } else { (&TYPE).into() };
        christen(self, class, name, parent, if is_property { "" } else { "Parameter" })?;
        let (value, registry) = (Ruby::Class(class), &mut self.session().types);
        registry.attributes.push(Attribute {
            owner,
            name,
            is_property,
            class: value.clone(),
            declared_by: registry.loading,
        });
        if let Some(body) = args.block.filter(|_| !is_property || registry.runs_properties) {
            match self.vm().class_exec(class, body, Args::new(std::slice::from_ref(&value))) {
                // The rest of the body might have marked it.
                Err(_) if is_property => self.send(&value, "sensitive", &[])?,
                ran => ran?,
            };
        }
        if option("namevar").is_some_and(|flag| flag.is_truthy()) {
            self.send(&value, "isnamevar", &[])?;
        }
        Ok(value)
    }

    fn namevars(&mut self, class: &Ruby) -> Raising<Vec<Name>> {
        let owner = type_name(self, class)?;
        let parameters = self.session().types.of(owner).filter(|attribute| !attribute.is_property);
        let mut namevars = Vec::new();
        for (name, class) in parameters
            .map(|attribute| (attribute.name, attribute.class.clone()))
            .collect::<Vec<_>>()
        {
            if !namevars.contains(&name)
                && (name == name!("name") || self.send(&class, "isnamevar?", &[])?.is_truthy())
            {
                namevars.push(name);
            }
        }
        Ok(namevars)
    }

    /// The class of a type, or `nil`. The type's file is run if it has not been.
    fn type_class(&mut self, name: Name) -> Raising {
        let code = self.code;
        if let Some(known) = self.session().types.classes.get(&name) {
            return Ok(known.clone());
        }
        self.session().types.classes.insert(name, Ruby::Nil);
        let outer = self.session().types.loading.replace(name);
        let loaded = match code.resource_type_file(&name) {
            Some(file) => self
                .or_raise(code.ruby_file(&file))
                .and_then(|program| self.vm().run(program).map(drop)),
            None => self.mirror_core_type(name),
        };
        self.session().types.loading = outer;
        loaded.map(|()| self.session().types.classes[&name].clone())
    }

    fn mirror_core_type(&mut self, name: Name) -> Raising<()> {
        let Some(core) = self.or_raise(self.code.resource_type(name))? else {
            return Ok(());
        };
        let class = Ruby::Class(self.new_type(name)?);
        let mut parameters = Vec::from_iter(core.parameters.iter().copied());
        parameters.sort_unstable();
        self.session().types.mirrored.push(name);
        for name in parameters {
            let attribute =
                self.add_attribute(Some(&class), Args::new(&[Ruby::from(name)]), false)?;
            if core.namevars.contains(&name) {
                self.send(&attribute, "isnamevar", &[])?;
            }
        }
        Ok(())
    }
}
