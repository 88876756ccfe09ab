//! The catalog so far, its resources and references to them, as Ruby sees them.

use bunraku_model::catalog::split_reference;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::DefinitionKind;
use bunraku_model::types::capitalize_segments;
use bunraku_model::{Name, Type, Value, name};
use bunraku_ruby::classes::{ARGUMENT_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash};
use smol_str::SmolStr;

use super::bridge::Bridge;
use super::sharing::Question;
use super::{Attribute, Raising, ResourceHandle, ResourceView, Ruby, ScopeHandle, definitions};

static REFERENCE: NativeClass = NativeClass::class("Puppet::Resource", &OBJECT)
    .methods(&[&REFERENCE_METHODS.methods])
    .class_methods(&[&REFERENCE_CLASS_METHODS.methods]);
static DECLARED: NativeClass = NativeClass::class("Puppet::Parser::Resource", &REFERENCE)
    .methods(&[&DECLARED_METHODS.methods])
    .lacking(".new");
pub(super) static CATALOG: NativeClass = NativeClass::class("Puppet::Resource::Catalog", &OBJECT)
    .methods(&[&CATALOG_METHODS.methods])
    .incomplete();
static SUPPORT: NativeClass =
    NativeClass::module("Puppet::Pops::Evaluator::Runtime3ResourceSupport")
        .class_methods(&[&RESOURCE_SUPPORT.methods])
        .incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[&REFERENCE, &DECLARED, &CATALOG, &SUPPORT];

/// A type and a title, as a catalog spells them.
#[derive(Clone, PartialEq)]
struct Reference {
    type_name: Name,
    title: SmolStr,
}

impl Reference {
    fn new(type_name: &str, title: &str) -> Reference {
        let type_name = Name::new(&capitalize_segments(type_name.trim_start_matches("::")));
        let title = match title.trim_start_matches("::") {
            _ if type_name != name!("Class") => title.into(),
            "" | "main" => "main".into(),
            class => capitalize_segments(class),
        };
        Reference { type_name, title }
    }
}

/// The `Puppet::Resource` for a type that is a reference.
pub(super) fn reference(ty: &Type) -> Option<Ruby> {
    let reference = match ty.as_resource() {
        Some((type_name, title)) => {
            Reference { type_name, title: title.cloned().unwrap_or_default() }
        }
        None => Reference::new("Class", &ty.as_class()?),
    };
    Some(Ruby::native(&REFERENCE, reference))
}

impl Bridge<'_, '_> {
    /// The Ruby object of a resource, which is the same each time.
    pub(super) fn resource_object(&mut self, id: ResourceHandle) -> Ruby {
        self.sharing().mark_opaque();
        self.session().resources.entry(id).or_insert_with(|| Ruby::native(&DECLARED, id)).clone()
    }

    fn reference_in(&mut self, object: &Ruby) -> Option<Reference> {
        let Some(&id) = object.payload::<ResourceHandle>() else {
            return object.payload().cloned();
        };
        let ResourceView { type_name, title, .. } = self.context.compile()?.resource(id);
        Some(Reference { type_name, title })
    }

    /// The Puppet value of a `Puppet::Resource`.
    pub(super) fn adopt_reference(&mut self, object: &Ruby) -> Option<Value> {
        let Reference { type_name, title } = self.reference_in(object)?;
        let reference = match type_name.as_str() {
            "Class" => Type::class(canonical_name(&title)),
            _ => Type::resource(type_name, Some(title).filter(|title| !title.is_empty())),
        };
        Some(reference.as_attribute().into())
    }

    /// What a type and a title, or a reference alone, name.
    fn named_by(&mut self, args: &[Ruby]) -> Raising<Reference> {
        let (kind, title) = (
            args.first().cloned().unwrap_or_default(),
            args.get(1).filter(|title| !title.is_nil()),
        );
        if let Some(reference) = self.reference_in(&kind) {
            return Ok(reference);
        }
        let named = if matches!(kind, Ruby::Object(_) | Ruby::Class(_)) {
            self.send(&kind, "name", &[])?
        } else {
            kind
        };
        let (kind, title) = (self.text(&named)?, title.map(|title| self.text(title)).transpose()?);
        let whole = title.as_deref().filter(|_| kind.is_empty()).unwrap_or(&kind);
        match (split_reference(whole), &title) {
            (_, Some(title)) if !kind.is_empty() => Ok(Reference::new(&kind, title)),
            (Some((kind, title)), _) if !title.is_empty() => Ok(Reference::new(kind, title)),
            // A title without a type names a class.
            (_, Some(title)) => Ok(Reference::new("Class", title)),
            _ => Err(self.error(
                &ARGUMENT_ERROR,
                format!("No title provided and \"{kind}\" is not a valid resource reference"),
            )),
        }
    }
}

fn receiver(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising<Reference> {
    bridge.reference_in(this).map_or_else(|| bridge.payload(this), Ok)
}

fn resource<'e>(bridge: &mut Bridge<'_, 'e>, this: &Ruby) -> Raising<ResourceView<'e>> {
    let id = bridge.payload(this)?;
    Ok(bridge.compile()?.resource(id))
}

fn attributes<'e>(bridge: &mut Bridge<'_, 'e>, this: &Ruby) -> Raising<Vec<Attribute<'e>>> {
    let id = bridge.payload(this)?;
    Ok(bridge.compile()?.attributes(id))
}

bound! {
    static REFERENCE_CLASS_METHODS;
    "new" (1..=2) => |bridge, _, args| Ok(Ruby::native(&REFERENCE, bridge.named_by(&args)?)),
    "type_and_title" (2) => |bridge, _, args| {
        let Reference { type_name, title } = bridge.named_by(&args)?;
        Ok(Ruby::pair(type_name.as_str(), title.as_str()))
    },
}

bound! {
    static REFERENCE_METHODS;
    "type" (0) => |bridge, this, _| Ok(receiver(bridge, this)?.type_name.as_str().into()),
    "title" (0) => |bridge, this, _| Ok(receiver(bridge, this)?.title.as_str().into()),
    "ref" | "to_s" | "to_ref" (0) => |bridge, this, _| {
        let Reference { type_name, title } = receiver(bridge, this)?;
        Ok(format!("{type_name}[{title}]").into())
    },
    "inspect" (0) => |bridge, this, _| {
        let Reference { type_name, title } = receiver(bridge, this)?;
        let native = bridge.or_raise(bridge.code.resource_type(canonical_name(&type_name)))?;
        let namevar = native.map_or(name!("name"), |native| native.namevar());
        Ok(format!(
            "{type_name}[{title}]{{{}{}}}",
            bunraku_model::semantics::RubyVersion::symbol_key(&namevar),
            bunraku_primitives::text::inspect(&title)
        )
        .into())
    },
    "class?" (0) => |bridge, this, _| {
        Ok((receiver(bridge, this)?.type_name == name!("Class")).into())
    },
    "stage?" (0) => |bridge, this, _| {
        Ok((receiver(bridge, this)?.type_name == name!("Stage")).into())
    },
    "==" (1) => |bridge, this, args| {
        Ok((bridge.reference_in(this) == bridge.reference_in(&args[0])).into())
    },
}

bound! {
    static DECLARED_METHODS;
    "[]" (1) => |bridge, this, args| {
        let (id, name) = (bridge.payload(this)?, bridge.name(&args[0])?);
        let value = if name == name!("title") {
            Value::from(resource(bridge, this)?.title)
        } else {
            bridge.compile()?.attribute(id, name).into()
        };
        bridge.to_ruby(&value)
    },
    "set_parameter" (1..=2) => |bridge, this, args| {
        let [param] = &args[..] else { return bridge.send(this, "[]=", &args) };
        let (id, Attribute { name, value, .. }) = (bridge.payload(this)?, bridge.adopt_param(param)?);
        bridge.in_puppet(|compile| compile.set_attribute(id, name, value))?;
        Ok(param.clone())
    },
    "[]=" (2) => |bridge, this, args| {
        let (id, name, value) =
            (bridge.payload(this)?, bridge.name(&args[0])?, bridge.adopt_kept(&args[1])?);
        bridge.in_puppet(|compile| compile.set_attribute(id, name, value))?;
        Ok(args.at(1))
    },
    "name" (0) => |bridge, this, _| {
        let (id, title) = (bridge.payload(this)?, resource(bridge, this)?.title);
        let name = bridge.compile()?.attribute(id, name!("name")).filter(|name| !name.is_undef());
        bridge.to_ruby(&name.unwrap_or_else(|| title.into()))
    },
    "include?" | "has_key?" (1) => |bridge, this, args| {
        let (id, name) = (bridge.payload(this)?, bridge.name(&args[0])?);
        Ok(bridge.compile()?.attribute(id, name).is_some().into())
    },
    "keys" (0) => |bridge, this, _| {
        Ok(attributes(bridge, this)?.into_iter().map(|given| Ruby::from(given.name)).collect())
    },
    "to_hash" (0) => to_hash,
    // A change to this copy would be lost, so it is frozen.
    "parameters" (0) => |bridge, this, _| parameters(bridge, this).map(Ruby::frozen),
    "each" (0) => |bridge, this, args| {
        parameters(bridge, this).and_then(|all| bridge.vm().call_with(&all, "each", args))
    },
    "eachparam" (0) => |bridge, this, args| {
        parameters(bridge, this).and_then(|all| bridge.vm().call_with(&all, "each_value", args))
    },
    "valid_parameter?" (1) => |bridge, this, args| {
        let (id, name) = (bridge.payload(this)?, bridge.name(&args[0])?);
        bridge.in_puppet(|compile| compile.takes_attribute(id, name)).map(Ruby::from)
    },
    "resource_type" (0) => |bridge, this, _| {
        match resource(bridge, this)?.definition {
            None => Err(bridge
                .heap
                .unsupported("the `resource_type` of a resource that the agent applies")),
            definition => Ok(definitions::describe(definition)),
        }
    },
    "tags" (0) => |bridge, this, _| {
        let id = bridge.payload(this)?;
        let tags = bridge.compile()?.tags(id).iter().map(SmolStr::as_str).collect();
        super::util::delegate(&mut bridge.vm(), "Set", "new", &[tags])
    },
    "tagged?" (0..) => |bridge, this, args| {
        let id: ResourceHandle = bridge.payload(this)?;
        args.iter().try_fold(false, |found, tag| {
            let tag = bridge.text(tag)?.to_lowercase();
            Ok(found || bridge.compile()?.has_tag(id, &tag))
        }).map(Ruby::from)
    },
    "tag" (0..) => |bridge, this, args| {
        let id: ResourceHandle = bridge.payload(this)?;
        let tags = bridge.send(&args.to_vec().into(), "flatten", &[])?;
        for tag in bridge.vm().to_ary(&tags)?.iter() {
            let tag = bridge.text(&tag)?;
            bridge.in_puppet(|compile| compile.add_tag(id, &tag))?;
        }
        Ok(Ruby::Nil)
    },
    "virtual" | "virtual?" (0) => |bridge, this, _| Ok(resource(bridge, this)?.is_virtual.into()),
    "exported" | "exported?" (0) => |bridge, this, _| Ok(resource(bridge, this)?.is_exported.into()),
    "evaluated?" (0) => |bridge, this, _| Ok(resource(bridge, this)?.is_evaluated.into()),
    "builtin?" | "builtin_type?" (0) => |bridge, this, _| {
        Ok(resource(bridge, this)?.is_builtin.into())
    },
    "file" (0) => |bridge, this, _| {
        Ok(resource(bridge, this)?
            .origin
            .and_then(|(source, _)| source.path())
            .map(|path| &**path)
            .into())
    },
    "line" (0) => |bridge, this, _| {
        let origin = resource(bridge, this)?.origin;
        Ok(origin.map(|(source, span)| i64::from(source.line(span.start))).into())
    },
    "scope" (0) => |bridge, this, _| {
        let scope = resource(bridge, this)?.scope;
        Ok(bridge.scope_object(scope))
    },
    "catalog" (0) => |bridge, _, _| Ok(bridge.the(&CATALOG)),
}

fn parameters(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising {
    let (all, table) = (attributes(bridge, this)?, Hash::new());
    bridge.add_params(&table, all).map(|()| table.into())
}

fn to_hash(bridge: &mut Bridge<'_, '_>, this: &Ruby, _: Args<'_>) -> Raising {
    let id: ResourceHandle = bridge.payload(this)?;
    let mut attributes = bridge.in_puppet(|compile| compile.title_attributes(id))?;
    let given = bridge.compile()?.attributes(id);
    attributes
        .extend(given.into_iter().filter(|it| !it.value.is_undef()).map(|it| (it.name, it.value)));
    let pairs =
        attributes.iter().map(|(name, value)| Ok((Ruby::from(*name), bridge.to_ruby(value)?)));
    let pairs = pairs.collect::<Raising<Vec<_>>>()?;
    Hash::from_pairs(&mut bridge.vm(), pairs).map(Ruby::Hash)
}

bound! {
    static CATALOG_METHODS;
    "resource" (1..=2) => |bridge, _, args| {
        let Reference { type_name, title } = bridge.named_by(&args)?;
        let found = bridge.ask(ScopeHandle::TOP, Question::Resource(type_name, title), &mut [])?;
        Ok(found.as_int().map(|id| bridge.resource_object(ResourceHandle(id as u32))).into())
    },
    "resources" | "vertices" (0) => |bridge, _, _| {
        let ids = bridge.compile()?.resources();
        Ok(ids.into_iter().map(|id| bridge.resource_object(id)).collect())
    },
    "remove_resource" (0..) => |bridge, _, args| {
        for resource in args.iter() {
            let id = bridge.payload(resource)?;
            bridge.compile()?.remove_resource(id);
        }
        Ok(args.to_vec().into())
    },
    "classes" (0) => |bridge, _, _| {
        Ok(bridge.compile()?.classes().iter().map(SmolStr::as_str).collect())
    },
    "tags" (0) => |bridge, _, _| {
        let tags = bridge.compile()?.catalog_tags().iter().map(SmolStr::as_str).collect();
        super::util::delegate(&mut bridge.vm(), "Set", "new", &[tags])
    },
    "tagged?" (1) => |bridge, _, args| {
        let tag = bridge.text(&args[0])?.to_lowercase();
        Ok(bridge.compile()?.catalog_tags().contains(&tag.into()).into())
    },
    "name" (0) => |bridge, _, _| Ok(bridge.node.name.as_str().into()),
    "environment" (0) => |bridge, _, _| Ok(bridge.code.name().as_str().into()),
    "environment_instance" (0) => |bridge, _, _| Ok(bridge.the(&super::environment::ENVIRONMENT)),
}

bound! {
    static RESOURCE_SUPPORT;
    "find_resource_type" (2) => |bridge, _, args| find_type(bridge, &args[1]),
    "find_hostclass" (2) => |bridge, _, args| {
        definitions::find(bridge, DefinitionKind::Class, &args[1])
    },
    "find_resource_type_or_class" (2) => |bridge, _, args| match find_type(bridge, &args[1])? {
        Ruby::Nil => definitions::find(bridge, DefinitionKind::Class, &args[1]),
        found => Ok(found),
    },
}

fn find_type(bridge: &mut Bridge<'_, '_>, name: &Ruby) -> Raising {
    let canonical = canonical_name(&bridge.text(name)?);
    if canonical == name!("class")
        || bridge.or_raise(bridge.code.resource_type(canonical))?.is_some()
    {
        return Ok(definitions::native_type(canonical));
    }
    definitions::find(bridge, DefinitionKind::Define, name)
}
