//! Functions that add to the catalog or ask about it.

use std::borrow::Cow;

use bunraku_model::Dialect::{V3_2, V4_5};
use bunraku_model::catalog::split_reference;
use bunraku_model::types::Kind as TypeKind;
use bunraku_model::value::{Map, each_leaf};
use bunraku_model::{Name, Result, Type, Value, bail, error};

use crate::builtin::{Builtin, Call, function, one, one_or_more, optional, takes};
use crate::kind::{ANY, Argument, HASH, Kind, STRING, is_string, kind};
use crate::{Context, Declaration, Defined, Flow, Inclusion};

const SUBJECT: Kind =
    kind("Variant[String, Type[CatalogEntry], Type[Type[CatalogEntry]]]", |value| {
        is_string(value)
            || value.as_type().is_some_and(|ty| entry(inner_type(ty).unwrap_or(ty)).is_some())
    });

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "contain",
        "Includes classes, and makes the current class or define contain them.",
        &[takes(&[one_or_more(ANY, "classes")], |call| include(call, Inclusion::Contain))],
    )
    .since(V4_5),
    function(
        "create_resources",
        "Declares a resource for each title of a hash. `@` or `@@` before the type makes them \
         virtual or exported.",
        &[takes(
            &[one(STRING, "type"), one(HASH, "resources"), optional(HASH, "defaults")],
            create_resources,
        )],
    )
    .statement()
    .legacy(),
    function(
        "defined",
        "Whether any of these classes, types, declared resources or `'$variables'` exists.",
        &[takes(&[one_or_more(SUBJECT, "subjects")], defined)],
    ),
    function(
        "include",
        "Declares classes, unless they are declared already.",
        &[takes(&[one_or_more(ANY, "classes")], |call| include(call, Inclusion::Include))],
    )
    .statement(),
    function(
        "realize",
        "Makes virtual resources real.",
        &[takes(&[one_or_more(ANY, "resources")], realize)],
    )
    .statement()
    .legacy(),
    function(
        "require",
        "Includes classes, and makes the current class or define depend on them.",
        &[takes(&[one_or_more(ANY, "classes")], |call| include(call, Inclusion::Require))],
    )
    .statement(),
    function(
        "search",
        "Adds namespaces in which the current scope looks for classes and defined types.",
        &[takes(&[one_or_more(STRING, "namespaces")], search)],
    )
    .until(V3_2)
    .statement()
    .legacy(),
    function(
        "tag",
        "Tags the current class or define, and so all that it contains.",
        &[takes(&[one_or_more(ANY, "tags")], tag)],
    )
    .statement()
    .legacy(),
    function(
        "tagged",
        "Whether the catalog or the current class or define has all these tags.",
        &[takes(&[one_or_more(STRING, "tags")], tagged)],
    )
    .legacy(),
];

/// The type's name and the title of a reference, as far as it gives them. A class has the type
/// `class`.
fn entry(ty: &Type) -> Option<(Option<&str>, Option<&str>)> {
    match ty.unaliased().kind() {
        TypeKind::Class(name) => Some((Some("class"), name.map(Name::as_str))),
        TypeKind::Resource { type_name, title } => {
            Some((type_name.map(Name::as_str), title.as_deref()))
        }
        TypeKind::CatalogEntry => Some((None, None)),
        _ => None,
    }
}

/// The `T` of `Type[T]`.
fn inner_type(ty: &Type) -> Option<&Type> {
    if let TypeKind::Type(inner) = ty.kind() { inner.as_ref() } else { None }
}

fn is_class(type_name: &str) -> bool {
    type_name.trim_start_matches("::").eq_ignore_ascii_case("class")
}

fn class_name(value: &Value, keep_root: bool) -> Result<Cow<'_, str>> {
    let name = match (value, value.as_type().and_then(entry)) {
        (Value::String(name), _) if name.is_empty() => {
            bail!(BadArgument, "the name of a class cannot be empty")
        }
        (Value::String(name), _) => name,
        (_, Some((Some(type_name), Some(title)))) if is_class(type_name) => title,
        (Value::Type(ty), _) => bail!(BadArgument, "{ty} does not name a class"),
        _ => {
            bail!(BadArgument, "the name of a class must be a String, not {}", value.type_name())
        }
    };
    let name = name.strip_prefix("::").filter(|_| !keep_root).unwrap_or(name);
    Ok(if name.contains(char::is_uppercase) { name.to_lowercase().into() } else { name.into() })
}

fn include(call: &mut Call<'_>, how: Inclusion) -> Flow {
    let semantics = call.cx.semantics();
    let mut names = Vec::with_capacity(call.args.len());
    each_leaf(call.args, &mut |value| {
        if semantics.includes_nothing && (value.is_undef() || value.as_str() == Some("")) {
            return Ok(());
        }
        class_name(value, semantics.relative_names).map(|name| names.push(name))
    })?;
    let all: Vec<_> = names.iter().map(|name| &**name).collect();
    match semantics.includes_one_by_one {
        true => all.iter().try_for_each(|name| call.cx.include_classes(&[name], how))?,
        false => call.cx.include_classes(&all, how)?,
    }
    if !semantics.inclusion_has_value {
        return Ok(Value::Undef);
    }
    Ok(names.iter().map(|name| Value::from(Type::class(Name::new(name)))).collect())
}

fn create_resources(call: &mut Call<'_>) -> Flow {
    let spelled = call.args[0].text()?;
    let (is_virtual, exported) = (spelled.starts_with('@'), spelled.starts_with("@@"));
    let type_name = spelled[usize::from(is_virtual) + usize::from(exported)..].to_lowercase();
    if type_name == "class" && is_virtual {
        bail!(BadArgument, "a class cannot be virtual or exported");
    }
    let none = Map::default();
    let defaults = call.args.get(2).and_then(Value::as_hash).unwrap_or(&none);
    let mut entries = Vec::new();
    for (title, given) in call.args[1].as_hash().unwrap_or(&none) {
        let given = given.as_hash().ok_or_else(|| {
            let found = given.type_name();
            error!(TypeMismatch, "the attributes of '{title}' must be a Hash, not {found}")
        })?;
        entries.push((title, given));
    }
    let (type_name, entries) = (&type_name, &entries);
    call.cx.declare(Declaration { type_name, is_virtual, exported, entries, defaults })?;
    Ok(Value::Undef)
}

fn defined(call: &mut Call<'_>) -> Flow {
    for subject in call.args.iter() {
        let found = match subject {
            Value::Type(ty) => is_entry_defined(call.cx, ty)?,
            name => is_name_defined(call.cx, name.text()?)?,
        };
        if found {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn is_name_defined(cx: &mut dyn Context, name: &str) -> Flow<bool> {
    let variable = name.strip_prefix('$').filter(|name| !name.is_empty());
    match (name, variable) {
        ("", _) => Ok(false),
        (_, Some(variable)) => {
            Ok(cx.semantics().defined_sees_variables
                && cx.is_defined(Defined::Variable(variable))?)
        }
        ("main", _) => cx.is_defined(Defined::Class("")),
        _ => Ok(cx.is_defined(Defined::ResourceType(name))? || cx.is_defined(Defined::Class(name))?),
    }
}

fn is_entry_defined(cx: &mut dyn Context, ty: &Type) -> Flow<bool> {
    let inner = inner_type(ty);
    cx.is_defined(match entry(inner.unwrap_or(ty)) {
        Some((Some("class"), Some(name))) if inner.is_some() => Defined::Class(name),
        Some((Some(type_name), Some(title))) => Defined::Resource { type_name, title },
        Some((Some(type_name), None)) if type_name != "class" => Defined::ResourceType(type_name),
        _ => bail!(BadArgument, "defined() needs a particular class or type, not {ty}"),
    })
}

fn realize(call: &mut Call<'_>) -> Flow {
    let mut resources = Vec::new();
    each_leaf(call.args, &mut |value| {
        let spelled = || split_reference(value.as_str()?);
        match (value.as_type().and_then(entry), spelled()) {
            (Some((Some(type_name), title)), _) => resources.push((type_name, title.unwrap_or(""))),
            (_, Some(reference)) => resources.push(reference),
            _ => bail!(BadArgument, "realize() needs references to resources, not '{value}'"),
        }
        Flow::Ok(())
    })?;
    call.cx.realize(&resources)?;
    Ok(Value::Undef)
}

fn search(call: &mut Call<'_>) -> Flow {
    for namespace in call.args.iter() {
        call.cx.add_namespace(namespace.text()?);
    }
    Ok(Value::Undef)
}

fn tag(call: &mut Call<'_>) -> Flow {
    if call.cx.semantics().only_legacy_functions
        && call.args.iter().any(|it| it.as_array().is_some())
    {
        bail!(BadArgument, "in this dialect, tag() takes no array");
    }
    let mut tags = Vec::new();
    each_leaf(call.args, &mut |tag| {
        tags.extend(Some(tag).filter(|tag| !tag.is_undef()).map(Value::to_ruby_string));
        Flow::Ok(())
    })?;
    tags.iter().try_for_each(|tag| call.cx.tag(tag))?;
    Ok(Value::Undef)
}

fn tagged(call: &mut Call<'_>) -> Flow {
    for tag in call.args.iter() {
        let tag = tag.text()?;
        let tag = if call.cx.semantics().plain_tags { tag.to_owned() } else { tag.to_lowercase() };
        if !call.cx.is_tagged(&tag) {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}
