//! Classes, defined types and node definitions, as Ruby sees them.

use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::{Name, name};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Hash, methods};

use super::bridge::Bridge;
use super::sharing::Question;
use super::{Raising, Ruby};

static DEFINITION: NativeClass = NativeClass::class("Puppet::Resource::Type", &OBJECT)
    .methods(&[&DEFINITION_METHODS, &SIGNATURE_METHODS.methods])
    .incomplete();
pub(super) static COLLECTION: NativeClass =
    NativeClass::class("Puppet::Resource::TypeCollection", &OBJECT)
        .methods(&[&COLLECTION_METHODS.methods])
        .incomplete();
static TREE: NativeClass = NativeClass::class("Puppet::Parser::AST", &OBJECT).incomplete();
/// The default of a parameter. Code can tell that there is one, and no more.
static EXPRESSION: NativeClass =
    NativeClass::class("Puppet::Parser::AST::Expression", &TREE).lacking("to_s inspect");

pub(super) static CLASSES: &[&NativeClass] = &[&DEFINITION, &COLLECTION, &TREE, &EXPRESSION];

/// What Ruby may ask of a definition.
#[derive(Clone)]
struct Described {
    kind: &'static str,
    name: Name,
    module: Option<Name>,
    parent: Option<Name>,
    file: Option<Name>,
    line: u32,
}

impl Described {
    fn without_code(kind: &'static str, name: Name) -> Described {
        Described { kind, name, module: None, parent: None, file: None, line: 1 }
    }
}

methods! {
    static DEFINITION_METHODS for Ruby;
    "name" (0) => |vm, this, _| Ok(vm.payload::<Described>(this)?.name.as_str().into()),
    "type" (0) => |vm, this, _| Ok(Ruby::symbol(vm.payload::<Described>(this)?.kind)),
    "module_name" (0) => |vm, this, _| {
        Ok(vm.payload::<Described>(this)?.module.map(Name::as_str).into())
    },
    "parent" (0) => |vm, this, _| {
        Ok(vm.payload::<Described>(this)?.parent.map(Name::as_str).into())
    },
    "file" (0) => |vm, this, _| Ok(vm.payload::<Described>(this)?.file.map(Name::as_str).into()),
    "line" (0) => |vm, this, _| Ok(i64::from(vm.payload::<Described>(this)?.line).into()),
}

bound! {
    static SIGNATURE_METHODS;
    "arguments" (0) => |bridge, this, _| {
        let Described { kind, name, .. } = bridge.payload(this)?;
        if kind == "compilable_type" {
            return Err(bridge.heap.unsupported(format!("the `arguments` of the type {name}")));
        }
        let parameters =
            bridge.definition_in(this)?.into_iter().flat_map(|found| &found.code.parameters);
        let pairs = parameters.map(|parameter| {
            (
                parameter.name.as_str().into(),
                parameter.default.as_ref().map(|_| Ruby::object(&EXPRESSION)).into(),
            )
        });
        Hash::from_pairs(&mut bridge.vm(), pairs).map(Ruby::Hash)
    },
}

bound! {
    static COLLECTION_METHODS;
    "find_hostclass" (1) => |bridge, _, args| find(bridge, DefinitionKind::Class, &args[0]),
    "find_definition" (1) => |bridge, _, args| find(bridge, DefinitionKind::Define, &args[0]),
    "hostclass" (1) => |bridge, _, args| loaded(bridge, DefinitionKind::Class, &args[0]),
    "definition" (1) => |bridge, _, args| loaded(bridge, DefinitionKind::Define, &args[0]),
}

impl<'e> Bridge<'_, 'e> {
    /// The definition that [`describe`] made an object of.
    pub(super) fn definition_in(&mut self, object: &Ruby) -> Raising<Option<&'e Definition>> {
        let Some(&Described { kind, name, .. }) = object.payload() else { return Ok(None) };
        let kind = match kind {
            "hostclass" => DefinitionKind::Class,
            "node" => DefinitionKind::Node,
            _ => DefinitionKind::Define,
        };
        Ok(self.compile()?.known_definition(kind, name))
    }
}

/// The Ruby form of a definition. The main class has none in the model.
pub(super) fn describe(definition: Option<&Definition>) -> Ruby {
    let main = Described::without_code("hostclass", name!(""));
    let described = definition.map_or(main, |definition| Described {
        kind: match definition.kind {
            DefinitionKind::Class => "hostclass",
            DefinitionKind::Node => "node",
            _ => "definition",
        },
        name: definition.name,
        module: definition.module,
        parent: definition.parent,
        file: definition.place.source.path().map(|path| Name::new(path)),
        line: definition.place.line(),
    });
    Ruby::native(&DEFINITION, described)
}

/// A definition, whose file is loaded if need be, or `nil`.
pub(super) fn find(bridge: &mut Bridge<'_, '_>, kind: DefinitionKind, name: &Ruby) -> Raising {
    let name = canonical_name(&bridge.text(name)?);
    let place =
        bridge.ask(super::ScopeHandle::TOP, Question::LoadDefinition(kind, name), &mut [])?;
    let found = bridge.compile()?.known_definition(kind, name).filter(|_| !place.is_undef());
    Ok(found.map(|found| describe(Some(found))).into())
}

fn loaded(bridge: &mut Bridge<'_, '_>, kind: DefinitionKind, name: &Ruby) -> Raising {
    let name = canonical_name(&bridge.text(name)?);
    Ok(bridge.compile()?.known_definition(kind, name).map(|found| describe(Some(found))).into())
}

/// What a search for a resource type gives for one that the agent applies.
pub(super) fn native_type(name: Name) -> Ruby {
    Ruby::native(&DEFINITION, Described::without_code("compilable_type", name))
}
