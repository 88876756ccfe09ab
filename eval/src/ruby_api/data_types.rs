//! Instances of `Object` types in Ruby, and the types that `Puppet::DataTypes.create_type` makes.
//!
//! Puppet code always holds an instance as plain attributes. If its type has a Ruby class, an
//! object of that class is made from them whenever Ruby needs one.

use std::cell::RefCell;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::types::{Define, Loader, Resolver, TypeTable};
use bunraku_model::value::Object;
use bunraku_model::{Name, Result, Type, Value, bail, error};
use bunraku_ruby::classes::{ARGUMENT_ERROR, KERNEL, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Class, Proc, methods};

use super::bridge::Bridge;
use super::values::VALUE_METHODS;
use super::{Codebase, Context, Raising, Ruby, pops, scope};

static DATA_TYPES: NativeClass =
    NativeClass::module("Puppet::DataTypes").class_methods(&[&CREATION]).incomplete();
static BUILDER: NativeClass =
    NativeClass::class("Puppet::DataTypes::TypeBuilderAPI", &OBJECT).methods(&[&DECLARATIONS]);
static PUPPET_OBJECT: NativeClass = NativeClass::module("Puppet::Pops::Types::PuppetObject");

/// The parent of the nameless class that each `Object` type without one of its own gets.
static INSTANCE: NativeClass = NativeClass::class("Puppet::Pops::Types::ObjectInstance", &OBJECT)
    .including(&[&PUPPET_OBJECT])
    .methods(&[&VALUE_METHODS.methods, &OBJECT_METHODS.methods])
    .class_methods(&[&OBJECT_CLASS_METHODS.methods]);

pub(super) static CLASSES: &[&NativeClass] = &[&DATA_TYPES, &BUILDER, &PUPPET_OBJECT, &INSTANCE];

/// What the body of `create_type` has declared.
#[derive(Clone, Default)]
struct Declared {
    name: String,
    interface: Option<String>,
    class: Option<Class>,
    body: Option<Proc>,
}

/// The Ruby class of an `Object` type.
#[derive(Clone)]
pub(super) struct Implementation {
    ty: Type,
    class: Class,
    /// Whether a module wrote the whole class. Otherwise an instance holds the Puppet value.
    is_own: bool,
}

fn declare(
    vm: &mut bunraku_ruby::Vm<'_>,
    builder: &Ruby,
    change: impl FnOnce(&mut Declared),
) -> Raising {
    change(&mut vm.payload::<RefCell<Declared>>(builder)?.borrow_mut());
    Ok(Ruby::Nil)
}

methods! {
    static CREATION for Ruby;
    "create_type" (1) => |vm, _, args| {
        let declared = Declared { name: vm.to_name(&args[0])?.to_string(), ..Declared::default() };
        let (builder, body) =
            (Ruby::native(&BUILDER, RefCell::new(declared)), args.need_block(vm)?);
        vm.instance_exec(&builder, body, Args::default()).map(|_| builder)
    },
}

methods! {
    static DECLARATIONS for Ruby;
    "interface" (1) => |vm, this, args| {
        let text = vm.to_text(&args[0])?;
        declare(vm, this, |declared| declared.interface = Some(text))
    },
    "implementation" (0) => |vm, this, args| {
        declare(vm, this, |declared| declared.body = args.block.cloned())
    },
    "implementation_class" (1) => |vm, this, args| match args[0] {
        Ruby::Class(class) => declare(vm, this, |declared| declared.class = Some(class)),
        _ => Err(vm.error(&ARGUMENT_ERROR, "the implementation of a data type must be a class")),
    },
    "load_file" (1) => |vm, _, args| vm.call(&KERNEL.value(), "require", &args),
}

fn attribute(bridge: &mut Bridge<'_, '_>, this: &Ruby, name: &Ruby) -> Raising<Option<Value>> {
    let (instance, name): (Value, _) = (bridge.payload(this)?, bridge.name(name)?);
    Ok(instance.call_member(&name, &[]).and_then(Result::ok))
}

bound! {
    static OBJECT_METHODS;
    "_pcore_type" (0) => |bridge, this, _| {
        Ok(bridge
            .payload::<Value>(this)?
            .as_object()
            .map(|object| pops::type_object(object.ty()))
            .into())
    },
    "_pcore_init_hash" (0) => |bridge, this, _| {
        let attributes = bridge.payload::<Value>(this)?.as_object().map(Object::init_hash).into();
        bridge.to_ruby(&attributes)
    },
    "respond_to_missing?" (2) => |bridge, this, args| {
        Ok(attribute(bridge, this, &args[0])?.is_some().into())
    },
    "method_missing" (1..) => |bridge, this, args| match attribute(bridge, this, &args[0])? {
        Some(value) => bridge.to_ruby(&value),
        None => bridge.name(&args[0]).and_then(|name| Err(scope::no_method(bridge, this, name))),
    },
}

bound! {
    static OBJECT_CLASS_METHODS;
    "new" (0..) => |bridge, this, args| {
        let mut known = bridge.session().implementations.iter();
        let ty = known
            .find(|known| this.is_same(&Ruby::Class(known.class)))
            .map(|known| known.ty.clone());
        bridge.builtin("new", ty.into(), &args)
    },
}

impl dyn Codebase + '_ {
    /// The file that declares the data type `name`, which is in lower case.
    fn data_type_file(&self, name: Name) -> Option<&str> {
        let find = || {
            let module = self.module(name.split("::").next()?).map(|module| module.path);
            let mut files = module
                .into_iter()
                .chain([self.root()])
                .map(|root| format!("{root}/lib/puppet/datatypes/{}.rb", name.replace("::", "/")));
            files.find(|file| self.host().is_file(file))
        };
        self.shared().data_type_files.get_or_init(&name, find).as_deref()
    }

    /// The data type of this name, if a Ruby file declares it.
    pub(super) fn ruby_data_type(&self, name: &str) -> Option<Type> {
        self.data_type_file(canonical_name(name)).and_then(|_| self.named_type(name).ok().flatten())
    }

    /// A resolver of the environment's types and, before them, of `aliases`.
    pub(super) fn with_local_types<T>(
        &self,
        aliases: &[String],
        work: impl FnOnce(&dyn Resolver) -> T,
    ) -> T {
        work(&TypeTable::default().resolver(&LocalTypes { code: self, aliases }, self.dialect()))
    }
}

/// The `local_types` of a function.
struct LocalTypes<'a> {
    code: &'a dyn Codebase,
    aliases: &'a [String],
}

impl Loader for LocalTypes<'_> {
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        let defines_it = |alias: &&String| {
            alias.split_once('=').is_some_and(|(own, _)| own.trim().eq_ignore_ascii_case(name))
        };
        match self.aliases.iter().find(defines_it) {
            Some(alias) => self.code.define_alias(alias, define).map(Some),
            None => self.code.named_type(name),
        }
    }
}

/// The data type that a file under `lib/puppet/datatypes` declares, if there is one.
pub(crate) fn load_data_type(
    code: &dyn Codebase,
    name: Name,
    define: &mut Define,
) -> Result<Option<Type>> {
    let Some(file) = code.data_type_file(name) else { return Ok(None) };
    let (spelled, interface) = code.on_server(|bridge| {
        bridge.run_data_type(file).map(|declared| (declared.name, declared.interface))
    })?;
    match interface.filter(|_| canonical_name(&spelled) == name) {
        Some(interface) => {
            code.define_alias(&format!("{spelled} = Object[{{ {interface}\n}}]"), define).map(Some)
        }
        None => {
            bail!(BadType, "'{file}' does not declare the data type '{name}' with an interface")
        }
    }
}

impl Bridge<'_, '_> {
    fn run_data_type(&mut self, file: &str) -> Raising<Declared> {
        let program = self.or_raise(self.code.ruby_file(file))?;
        let builder = self.vm().run(program)?;
        Ok(builder.payload::<RefCell<Declared>>().map(RefCell::take).unwrap_or_default())
    }

    fn implementation_of(&mut self, ty: &Type) -> Raising<Implementation> {
        if let Some(known) = self.session().implementations.iter().find(|known| known.ty == *ty) {
            return Ok(known.clone());
        }
        let file = self.code.data_type_file(canonical_name(ty.name()));
        let declared = file.map(|file| self.run_data_type(file)).transpose()?.unwrap_or_default();
        let class = declared.class.unwrap_or_else(|| self.heap.new_class(&INSTANCE));
        if let Some(body) = declared.body {
            self.vm().class_exec(class, &body, Args::default())?;
        }
        let made = Implementation { ty: ty.clone(), class, is_own: declared.class.is_some() };
        self.session().implementations.push(made.clone());
        Ok(made)
    }

    /// The Ruby class of an `Object` type.
    pub(super) fn implementation(&mut self, ty: &Type) -> Raising<Class> {
        Ok(self.implementation_of(ty)?.class)
    }

    pub(super) fn object_to_ruby(&mut self, value: &Value, object: &Object) -> Raising {
        let Implementation { class, is_own, .. } = self.implementation_of(object.ty())?;
        let mut given: Vec<_> =
            object.attributes().filter(|(attribute, _)| attribute.is_given()).collect();
        if !is_own {
            let instance = Ruby::native(class, value.clone());
            for (attribute, value) in given {
                let value = self.to_ruby(value)?;
                self.vm().set_instance_variable(
                    &instance,
                    format!("@{}", attribute.name).as_str(),
                    value,
                )?;
            }
            return Ok(instance);
        }
        // `new` takes the required attributes first, and leaves the defaults at the end to the
        // class.
        given.sort_by_key(|(attribute, _)| attribute.value.is_some());
        while given.pop_if(|(attribute, value)| attribute.value.as_ref() == Some(value)).is_some() {
        }
        let arguments =
            given.into_iter().map(|(_, value)| self.to_ruby(value)).collect::<Raising<Vec<_>>>()?;
        self.send(&Ruby::Class(class), "new", &arguments)
    }

    /// The data type that the class of `object` implements, if a module wrote that class.
    pub(super) fn implemented_by(&mut self, object: &Ruby) -> Option<Type> {
        let class = self.heap.class_of(object);
        let mut own = self.session().implementations.iter().filter(|known| known.is_own);
        own.find(|known| known.class == class).map(|known| known.ty.clone())
    }

    /// The instance of `ty` with the attributes of `object`, which `adopt` converts.
    pub(super) fn adopt_instance(
        &mut self,
        ty: &Type,
        object: &Ruby,
        mut adopt: impl FnMut(&mut Self, &Ruby) -> Raising<Value>,
    ) -> Raising<Value> {
        let mut attributes = Vec::new();
        for attribute in ty
            .as_object_type()
            .into_iter()
            .flat_map(|ty| ty.attributes())
            .filter(|attribute| attribute.is_given())
        {
            let value = self.send(object, attribute.name.as_str(), &[])?;
            attributes.push((Value::from(attribute.name.clone()), adopt(self, &value)?));
        }
        let no_clock = || Err(error!(Internal, "an instance needs no clock"));
        let construct = |resolver: &dyn Resolver| {
            ty.construct(&[attributes.into_iter().collect()], resolver, &no_clock)
        };
        self.or_raise(self.code.with_local_types(&[], construct))
    }
}

impl dyn Context<'_> + '_ {
    fn is_made_by_ruby(&self, value: &Value) -> bool {
        let is_custom =
            |object: &&Object| *object.ty() != Type::DEFERRED && *object.ty() != Type::ERROR;
        value.as_object().filter(is_custom).is_some_and(|object| {
            self.code().data_type_file(canonical_name(object.type_name())).is_some()
        })
    }

    /// A new instance, as the `initialize` of its type's Ruby class leaves it.
    pub(crate) fn initialize(&mut self, instance: Value) -> Flow {
        if !self.is_made_by_ruby(&instance) {
            return Ok(instance);
        }
        self.in_ruby(|bridge| bridge.to_ruby(&instance).and_then(|object| bridge.adopt(&object)))
    }

    /// Calls a function or reads an attribute of an instance, if its type's file implements it.
    pub(crate) fn call_member(
        &mut self,
        instance: &Value,
        name: Name,
        arguments: &[Value],
    ) -> Option<Flow> {
        let is_member =
            self.is_made_by_ruby(instance) && instance.call_member(&name, &[]).is_some();
        is_member.then(|| {
            self.in_ruby(|bridge| {
                let (object, arguments) = (bridge.to_ruby(instance)?, bridge.lend_all(arguments)?);
                let result = bridge.send(&object, name, &arguments)?;
                bridge.adopt(&result)
            })
        })
    }
}
