//! `Puppet::Type.newtype`: runs a type's file, and keeps what a compile needs as plain data.
//!
//! Most of a type is for the agent. The bodies of properties and providers, and the blocks of
//! `validate`, `munge`, `defaultto` and `autorequire`, are accepted and never run.

use std::sync::LazyLock;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::{Name, Result, Source, Value, error, name};
use bunraku_primitives::NameMap;
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Class, Vm, methods};

use super::bridge::Bridge;
use super::errors::DEV_ERROR;
use super::{Raising, Ruby, puppet, util};
use crate::compiler::Compiler;
use crate::environment::{Environment, Plugin};
use crate::node::Node;
use crate::resource_types::{ResourceType, TitlePattern, Titles};

static TYPE: NativeClass = NativeClass::class("Puppet::Type", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[
        &TYPE_REGISTRY.methods,
        &ATTRIBUTE_DECLARATIONS.methods,
        &TYPE_SETTINGS,
        &puppet::LOGGING.methods,
    ])
    .methods(&[&TYPE_HOOKS])
    .lacking(".new");
pub(super) static PARAMETER: NativeClass = NativeClass::class("Puppet::Parameter", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[&PARAMETER_SETTINGS, &puppet::LOGGING.methods])
    .methods(&[&PARAMETER_HOOKS])
    .lacking(".new");
pub(super) static PROPERTY: NativeClass = NativeClass::class("Puppet::Property", &PARAMETER);
pub(super) static LIST: NativeClass = NativeClass::class("Puppet::Property::List", &PROPERTY);
pub(super) static PROVIDER: NativeClass = NativeClass::class("Puppet::Provider", &OBJECT)
    .including(&[&util::UTIL])
    .class_methods(&[&PROVIDER_SETTINGS, &puppet::LOGGING.methods])
    .lacking(".new");
static FILE: NativeClass = NativeClass::class("Puppet::Type::File", &TYPE).incomplete();

pub(super) static CLASSES: &[&NativeClass] =
    &[&TYPE, &PARAMETER, &PROPERTY, &LIST, &PROVIDER, &FILE];

/// The facts that a type's file sees, since what it declares must be the same for all nodes.
const SERVER_FACTS: &str = r#"{
    "kernel": "Linux", "kernelversion": "6.1.0", "kernelmajversion": "6.1", "kernelrelease": "6.1.0-18-amd64",
    "osfamily": "Debian", "operatingsystem": "Debian", "operatingsystemrelease": "12.5",
    "operatingsystemmajrelease": "12", "architecture": "amd64", "facterversion": "4.10.0",
    "os": {"family": "Debian", "name": "Debian", "architecture": "amd64", "hardware": "x86_64",
           "release": {"full": "12.5", "major": "12", "minor": "5"}, "selinux": {"enabled": false}}
}"#;

const METAPARAMETERS: [&str; 11] = [
    "noop",
    "schedule",
    "audit",
    "loglevel",
    "alias",
    "tag",
    "require",
    "subscribe",
    "before",
    "notify",
    "stage",
];

/// A title pattern's expression, and its groups, each as `[attribute, block]`.
type RubyPattern = (Ruby, Vec<Vec<Ruby>>);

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
}

impl Registry {
    fn of(&self, owner: Name) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(move |attribute| attribute.owner == Some(owner))
    }
}

/// What a type's file does beyond declaring its own attributes.
#[derive(Default)]
pub(super) struct Extras {
    /// The attributes that it gives to another type, or to all.
    additions: Vec<(Option<Name>, Name)>,
    /// Whether it has its own `valid_parameter?`.
    has_own_test: bool,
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
    "metaparam?" (1) => |bridge, _, args| Ok(METAPARAMETERS.contains(&bridge.name(&args[0])?.as_str()).into()),
}

bound! {
    static ATTRIBUTE_DECLARATIONS;
    "newparam" (1..=2) => |bridge, this, args| bridge.add_attribute(Some(this), args, false),
    "newproperty" (1..=2) => |bridge, this, args| bridge.add_attribute(Some(this), args, true),
    "ensurable" (0) => |bridge, this, _| bridge.add_attribute(Some(this), Args::new(&[Ruby::symbol("ensure")]), true),
    "providify" (0) => |bridge, this, _| bridge.add_attribute(Some(this), Args::new(&[Ruby::symbol("provider")]), false),
    "provide" (1..=2) => |bridge, this, _| {
        bridge.send(this, "providify", &[])?;
        Ok(Ruby::Class(bridge.heap.new_class(&PROVIDER)))
    },
    // A type's file can name a provider only as the parent of another.
    "provider" (1) => |bridge, _, _| match bridge.compiler.ruby.types.loading {
        Some(_) => Ok(Ruby::Class(bridge.heap.new_class(&PROVIDER))),
        None => Err(bridge.heap.unsupported("the providers of a resource type")),
    },
    "properties" (0) => |bridge, this, _| {
        let owner = type_with_kinds(bridge, this)?;
        let properties = bridge.compiler.ruby.types.of(owner).filter(|attribute| attribute.is_property);
        Ok(properties.map(|attribute| attribute.class.clone()).collect())
    },
    "parameters" (0) => |bridge, this, _| names(bridge, this, |attribute| !attribute.is_property),
    "validproperties" (0) => |bridge, this, _| names(bridge, this, |attribute| attribute.is_property),
    "allattrs" (0) => |bridge, this, _| {
        let owner = type_name(bridge, this)?;
        let mut all = bridge.namevars(this)?;
        let mut rest: Vec<_> = bridge.compiler.ruby.types.of(owner).filter(|attribute| !all.contains(&attribute.name)).collect();
        rest.sort_by_key(|attribute| (attribute.name != name!("provider"), !attribute.is_property));
        all.extend(rest.iter().map(|attribute| attribute.name).chain(METAPARAMETERS.map(Name::new)));
        Ok(all.into_iter().map(Ruby::Symbol).collect())
    },
    "key_attributes" (0) => |bridge, this, _| Ok(bridge.namevars(this)?.into_iter().map(Ruby::Symbol).collect()),
    "attrclass" | "paramclass" | "propertybyname" (1) => |bridge, this, args| {
        Ok(find(bridge, this, &args[0])?.map(|attribute| attribute.class.clone()).into())
    },
    "validproperty?" (1) => |bridge, this, args| is_of_kind(bridge, this, &args[0], true),
    "validparameter?" (1) => |bridge, this, args| is_of_kind(bridge, this, &args[0], false),
    "validattr?" (1) => |bridge, this, args| {
        let name = bridge.name(&args[0])?;
        Ok((name == name!("name") || METAPARAMETERS.contains(&name.as_str()) || find(bridge, this, &args[0])?.is_some()).into())
    },
    "valid_parameter?" (1) => |bridge, this, args| bridge.send(this, "validattr?", &args),
}

fn own_name(vm: &mut Vm<'_>, class: &Ruby) -> Raising {
    Ok(vm.instance_variable(class, name!("@name"))?.into())
}

methods! {
    static TYPE_SETTINGS for Ruby;
    "name" (0) => |vm, this, _| own_name(vm, this),
    "isomorphic?" (0) => |vm, this, _| Ok(vm.instance_variable(this, "@isomorphic")?.unwrap_or(true.into())),
    "title_patterns" (0) => |vm, this, _| Ok(vm.instance_variable(this, "title_patterns")?.into()),
    "doc" (0) => |_, _, _| Ok("".into()),
    "apply_to_all" | "apply_to_device" | "apply_to_host" | "autobefore" | "autonotify" | "autorequire" | "autosubscribe"
        | "defaultprovider=" | "desc" | "doc=" | "feature" | "initvars" | "nodoc" | "self_refresh=" | "validate" (0..)
        => |_, _, _| Ok(Ruby::Nil),
}

methods! {
    static PARAMETER_SETTINGS for Ruby;
    "name" (0) => |vm, this, _| own_name(vm, this),
    "isnamevar" (0) => |vm, this, _| vm.set_instance_variable(this, "@isnamevar", true.into()).map(|()| true.into()),
    "isnamevar?" (0) => |vm, this, _| Ok(vm.instance_variable(this, "@isnamevar")?.into()),
    "doc" (0) => |_, _, _| Ok("".into()),
    "accept_arrays" | "aliasvalue" | "array_matching=" | "defaultto" | "defaultvalues" | "desc" | "doc=" | "idempotent="
        | "initvars" | "isrequired" | "log_only_changed_or_new=" | "munge" | "newvalue" | "newvalues" | "nodefault" | "nodoc"
        | "required_features=" | "sensitive" | "unmanaged" | "unmanaged=" | "unmunge" | "validate" (0..)
        => |_, _, _| Ok(Ruby::Nil),
}

methods! {
    static PROVIDER_SETTINGS for Ruby;
    "commands" | "confine" | "defaultfor" | "desc" | "has_command" | "has_feature" | "has_features" | "initvars"
        | "mk_resource_methods" | "notdefaultfor" | "optional_commands" (0..) => |_, _, _| Ok(Ruby::Nil),
}

/// The body of methods that only the agent calls. They exist so that a file can alias them.
fn agents_own(vm: &mut Vm<'_>, _: &Ruby, _: Args<'_>) -> Raising {
    Err(vm.unsupported("the agent's side of a resource type"))
}

methods! {
    static TYPE_HOOKS for Ruby;
    "[]" | "[]=" | "autorequire" | "finish" | "flush" | "name" | "retrieve" | "title" | "to_resource" (0..) => agents_own,
}

methods! {
    static PARAMETER_HOOKS for Ruby;
    "change_to_s" | "insync?" | "is_to_s" | "munge" | "retrieve" | "should" | "should=" | "should_to_s" | "sync"
        | "unmunge" | "validate" | "value" | "value=" (0..) => agents_own,
}

fn type_name(bridge: &mut Bridge<'_, '_>, class: &Ruby) -> Raising<Name> {
    let name = own_name(&mut bridge.vm(), class)?;
    bridge.name(&name)
}

/// The name of a type, if it is known which of its attributes are properties.
fn type_with_kinds(bridge: &mut Bridge<'_, '_>, class: &Ruby) -> Raising<Name> {
    let name = type_name(bridge, class)?;
    match bridge.compiler.ruby.types.mirrored.contains(&name) {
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
        .compiler
        .ruby
        .types
        .of(owner)
        .filter(|attribute| wanted(attribute))
        .map(|found| Ruby::Symbol(found.name))
        .collect())
}

fn find<'a>(
    bridge: &'a mut Bridge<'_, '_>,
    this: &Ruby,
    name: &Ruby,
) -> Raising<Option<&'a Attribute>> {
    let (owner, name) = (type_name(bridge, this)?, bridge.name(name)?);
    Ok(bridge.compiler.ruby.types.of(owner).find(|attribute| attribute.name == name))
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
fn christen(
    bridge: &mut Bridge<'_, '_>,
    class: Class,
    name: Name,
    parent: Class,
    prefix: &str,
) -> Raising<()> {
    let constant = Name::new(&format!("{prefix}{}", bunraku_primitives::text::capitalize(&name)));
    bridge.heap.set_constant(parent, constant, Ruby::Class(class));
    bridge.vm().set_instance_variable(&Ruby::Class(class), name!("@name"), Ruby::Symbol(name))
}

impl Bridge<'_, '_> {
    /// Makes the class of a type, in place of any earlier one.
    pub(super) fn new_type(&mut self, name: Name) -> Raising<Class> {
        let class = self.heap.new_class(if name == name!("file") { &FILE } else { &TYPE });
        christen(self, class, name, (&TYPE).into(), "")?;
        let registry = &mut self.compiler.ruby.types;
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
                && self.compiler.ruby.types.of(owner).any(|old| old.is_property && old.name == name)
        }) {
            return Err(self.error(
                &DEV_ERROR,
                format!("the type {owner} already has a property named {name}"),
            ));
        }
        let option = |key| {
            if let Some(Ruby::Hash(options)) = args.get(1) { options.get_symbol(key) } else { None }
        };
        let class = match option("parent") {
            Some(Ruby::Class(parent)) => self.heap.new_class(parent),
            _ => self.heap.new_class(if is_property { &PROPERTY } else { &PARAMETER }),
        };
        let parent = if let Some(&Ruby::Class(parent)) = of { parent } else { (&TYPE).into() };
        christen(self, class, name, parent, if is_property { "" } else { "Parameter" })?;
        let (value, registry) = (Ruby::Class(class), &mut self.compiler.ruby.types);
        registry.attributes.push(Attribute {
            owner,
            name,
            is_property,
            class: value.clone(),
            declared_by: registry.loading,
        });
        if let Some(body) = args.block.filter(|_| !is_property) {
            self.vm().class_exec(class, body, Args::new(std::slice::from_ref(&value)))?;
        }
        if option("namevar").is_some_and(|flag| flag.is_truthy()) {
            self.send(&value, "isnamevar", &[])?;
        }
        Ok(value)
    }

    fn namevars(&mut self, class: &Ruby) -> Raising<Vec<Name>> {
        let owner = type_name(self, class)?;
        let parameters =
            self.compiler.ruby.types.of(owner).filter(|attribute| !attribute.is_property);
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
        let env = self.compiler.env;
        if let Some(known) = self.compiler.ruby.types.classes.get(&name) {
            return Ok(known.clone());
        }
        self.compiler.ruby.types.classes.insert(name, Ruby::Nil);
        let outer = self.compiler.ruby.types.loading.replace(name);
        let loaded = match env.modules_with(Plugin::ResourceType, &name).next() {
            Some(module) => {
                let file = format!("{}/{}/{name}.rb", module.path, Plugin::ResourceType.folder());
                self.in_puppet(|_| Ok(env.ruby_file(&file)?))
                    .and_then(|program| self.vm().run(program).map(drop))
            }
            None => self.mirror_core_type(name),
        };
        self.compiler.ruby.types.loading = outer;
        loaded.map(|()| self.compiler.ruby.types.classes[&name].clone())
    }

    fn mirror_core_type(&mut self, name: Name) -> Raising<()> {
        let Some(core) = self.in_puppet(|compiler| Ok(compiler.env.resource_type(name)?))? else {
            return Ok(());
        };
        let class = Ruby::Class(self.new_type(name)?);
        let mut parameters = Vec::from_iter(core.parameters.iter().copied());
        parameters.sort_unstable();
        self.compiler.ruby.types.mirrored.push(name);
        for name in parameters {
            let attribute =
                self.add_attribute(Some(&class), Args::new(&[Ruby::Symbol(name)]), false)?;
            if core.namevars.contains(&name) {
                self.send(&attribute, "isnamevar", &[])?;
            }
        }
        Ok(())
    }

    /// The type's title patterns, unless it has none.
    fn title_patterns(&mut self, class: &Ruby) -> Raising<Option<Vec<RubyPattern>>> {
        let mut vm = self.vm();
        let Ruby::Array(patterns) = vm.call(class, "title_patterns", &[])? else { return Ok(None) };
        let read = |entry| {
            let entry = vm.to_ary(&entry)?;
            let groups = vm.to_ary(&entry.get(1).unwrap_or_default())?;
            let groups = groups
                .iter()
                .map(|group| Ok(vm.splat(&group)?.to_vec()))
                .collect::<Raising<_>>()?;
            Ok((entry.get(0).unwrap_or_default(), groups))
        };
        patterns.iter().map(read).collect::<Raising<_>>().map(Some)
    }

    fn describe_type(&mut self, name: Name, class: &Ruby) -> Raising<ResourceType> {
        let mut namevars = self.namevars(class)?;
        namevars.sort_unstable();
        let mut patterns = Vec::new();
        let own_patterns = self.title_patterns(class)?;
        for (regex, groups) in own_patterns.iter().flatten() {
            let Value::Regexp(regex) = self.adopt(regex)? else {
                return Err(
                    self.error(&DEV_ERROR, "a title pattern must start with a regular expression")
                );
            };
            let capture = |group: &Vec<Ruby>| {
                Ok((
                    self.name(&group.first().cloned().into())?,
                    group.get(1).is_some_and(Ruby::is_truthy),
                ))
            };
            patterns.push(TitlePattern {
                regex,
                captures: groups.iter().map(capture).collect::<Raising<_>>()?,
            });
        }
        let titles = if own_patterns.is_none() && namevars.len() == 1 {
            Titles::Whole
        } else {
            Titles::Patterns(patterns)
        };
        let isomorphic = self.send(class, "isomorphic?", &[])?.is_truthy();
        let parameters =
            self.compiler.ruby.types.of(name).map(|attribute| attribute.name).collect();
        let is_capability = self
            .vm()
            .instance_variable(class, "@is_capability")?
            .is_some_and(|flag| flag.is_truthy());
        Ok(ResourceType { parameters, namevars, titles, isomorphic, is_capability })
    }

    fn accepts(&mut self, class: &Ruby, attribute: Name) -> Raising<bool> {
        Ok(self.send(class, "valid_parameter?", &[Ruby::Symbol(attribute)])?.is_truthy())
    }
}

impl Environment {
    /// Does `work` in a heap of its own, in which `Facter` answers as a Debian server would.
    pub(super) fn on_server<T>(
        &self,
        work: impl FnOnce(&mut Bridge<'_, '_>) -> Raising<T>,
    ) -> Result<T> {
        static SERVER: LazyLock<Node> =
            LazyLock::new(|| match crate::node::read_value(&Source::inline(SERVER_FACTS)) {
                Ok(Value::Hash(facts)) => Node { facts, ..Node::new("puppet") },
                _ => unreachable!("the server's facts are a JSON object"),
            });
        self.run(&SERVER, None, |compiler| compiler.in_ruby(work)).result
    }

    /// Whether Ruby code gives the type an attribute that its own file does not declare. `in_use`
    /// are the types that the compile has loaded, whose files may have extended it.
    pub(crate) fn ruby_adds_attribute(
        &self,
        type_name: Name,
        attribute: Name,
        in_use: impl Iterator<Item = Name>,
    ) -> bool {
        let type_name = canonical_name(&type_name);
        let extras = |name: Name| self.ruby.type_extras.get_or_init(&name, Extras::default);
        let is_added = |(owner, name): &(Option<Name>, Name)| {
            *name == attribute && owner.is_none_or(|owner| owner == type_name)
        };
        let passes_test = || {
            let test = |bridge: &mut Bridge<'_, '_>| {
                bridge.type_class(type_name).and_then(|class| bridge.accepts(&class, attribute))
            };
            *self
                .ruby
                .accepted
                .get_or_init(&(type_name, attribute), || self.on_server(test).unwrap_or(false))
        };
        in_use
            .map(|name| canonical_name(&name))
            .any(|name| extras(name).additions.iter().any(is_added))
            || attribute == name!("provider") && self.has_provider(type_name)
            || extras(type_name).has_own_test && passes_test()
    }

    /// Whether a file of any module declares a provider of the type.
    fn has_provider(&self, type_name: Name) -> bool {
        *self.ruby.provided.get_or_init(&type_name, || {
            let mut files = self.modules().flat_map(|module| {
                let folder = format!("{}/lib/puppet/provider/{type_name}", module.path);
                let entries = self.host.list(&folder).unwrap_or_default().into_iter();
                entries
                    .filter(|entry| entry.name.ends_with(".rb"))
                    .map(move |entry| format!("{folder}/{}", entry.name))
            });
            let calls_provide = |text: &str| {
                text.match_indices(".provide")
                    .any(|(at, call)| text[at + call.len()..].starts_with(['(', ' ']))
            };
            files.any(|file| {
                self.host
                    .read(&file)
                    .is_ok_and(|bytes| calls_provide(&String::from_utf8_lossy(&bytes)))
            })
        })
    }
}

/// Runs the file that declares a resource type.
pub(crate) fn load_resource_type(
    env: &Environment,
    name: Name,
    file: &str,
) -> Result<Option<ResourceType>> {
    let main = env.main().ok().map(|main| &main.content.index);
    if let Some(define) = main.and_then(|index| index.get(DefinitionKind::Define, name)) {
        let error = error!(
            "duplicate-definition",
            "'{file}' declares the type '{name}', which is defined already"
        );
        return Err(error.label(define.place.clone(), "defined here"));
    }
    env.on_server(|bridge| {
        let class = bridge.type_class(name)?;
        if class.is_nil() {
            return Err(bridge.raise(error!("bad-type", "'{file}' does not define the type '{name}'").into()));
        }
        let described = bridge.describe_type(name, &class)?;
        let own_methods = bridge.send(&class, "singleton_methods", &[false.into()])?;
        let is_test = |method: Ruby| matches!(method, Ruby::Symbol(method) if matches!(method.as_str(), "valid_parameter?" | "validattr?"));
        let has_own_test = bridge.vm().to_ary(&own_methods)?.iter().any(is_test);
        let attributes = bridge.compiler.ruby.types.attributes.iter();
        let foreign = attributes.filter(|attribute| attribute.owner != attribute.declared_by);
        let additions = foreign.map(|attribute| (attribute.owner, attribute.name)).collect();
        env.ruby.type_extras.get_or_init(&name, || Extras { additions, has_own_test });
        Ok(Some(described))
    })
}

impl Compiler<'_> {
    /// Passes a group of a title pattern through the block that the type has for it.
    pub(crate) fn convert_title_part(
        &mut self,
        type_name: Name,
        pattern: usize,
        group: usize,
        text: Value,
    ) -> Flow {
        self.in_ruby(|bridge| {
            let class = bridge.type_class(canonical_name(&type_name))?;
            let patterns = bridge.title_patterns(&class)?.unwrap_or_default();
            let block = patterns
                .get(pattern)
                .and_then(|(_, groups)| groups.get(group)?.get(1))
                .cloned()
                .unwrap_or_default();
            let text = bridge.to_ruby(&text)?;
            let converted = bridge.send(&block, name!("call"), &[text])?;
            bridge.adopt(&converted)
        })
    }
}
