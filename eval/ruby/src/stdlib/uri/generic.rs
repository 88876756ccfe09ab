//! The methods of a URI object. Its components are instance variables, since Ruby code changes
//! their text in place.

use std::hash::BuildHasher;

use bunraku_primitives::uri::{self, Misfit, Parts, is_host, is_made_of, is_scheme};
use rustc_hash::FxBuildHasher;

use super::{BAD_URI, FTP, HTTP, INVALID_COMPONENT, INVALID_URI, MAIL_TO, SCHEMES, convert, rules};
use crate::core::collections::hash_value;
use crate::prelude::*;
use crate::stdlib::field;

const COMPONENTS: &[&str] =
    &["scheme", "userinfo", "host", "port", "registry", "path", "opaque", "query", "fragment"];
const HTTP_COMPONENTS: &[&str] = &["userinfo", "host", "port", "path", "query", "fragment"];

methods! {
    pub(super) static CLASS_METHODS for Class;
    "build" (1) => build,
    "default_port" (0) => |vm, class, _| Ok(default_port(vm, *class).into()),
}

methods! {
    pub(super) static READING for Value;
    "scheme" (0) => |vm, this, _| field(vm, this, "@scheme"),
    "user" (0) => |vm, this, _| field(vm, this, "@user"),
    "password" (0) => |vm, this, _| field(vm, this, "@password"),
    "host" (0) => |vm, this, _| field(vm, this, "@host"),
    "port" (0) => |vm, this, _| field(vm, this, "@port"),
    "registry" (0) => |_, _, _| Ok(Value::Nil),
    "path" (0) => |vm, this, _| field(vm, this, "@path"),
    "opaque" (0) => |vm, this, _| field(vm, this, "@opaque"),
    "query" (0) => |vm, this, _| field(vm, this, "@query"),
    "fragment" (0) => |vm, this, _| field(vm, this, "@fragment"),
    "userinfo" (0) => |vm, this, _| Ok(load(vm, this)?.userinfo().into()),
    "hostname" (0) => |vm, this, _| {
        Ok(load(vm, this)?.host.as_deref().map(|host| host.trim_matches(['[', ']'])).into())
    },
    "default_port" (0) => |vm, this, _| Ok(default_port(vm, vm.class_of(this)).into()),
    "absolute?" | "absolute" (0) => |vm, this, _| {
        Ok(field(vm, this, "@scheme")?.is_truthy().into())
    },
    "relative?" (0) => |vm, this, _| Ok(field(vm, this, "@scheme")?.is_nil().into()),
    "hierarchical?" (0) => |vm, this, _| Ok(field(vm, this, "@path")?.is_truthy().into()),
    "select" (0..) => |vm, this, args| {
        let common = ["scheme", "host", "path"];
        let more = ["userinfo", "port", "query", "fragment"];
        let is_web = vm.is_a(this, &HTTP) || vm.class_of(this).is(&super::GENERIC);
        let component = |name: &Value| match name {
            Value::Symbol(name) if common.contains(&name.as_str()) && !vm.is_a(this, &MAIL_TO) => {
                vm.call(this, name.as_str(), &[])
            }
            Value::Symbol(name) if is_web && more.contains(&name.as_str()) => vm.call(this, name.as_str(), &[]),
            _ => Err(vm.unsupported("selecting this component of a URI")),
        };
        args.iter().map(component).collect()
    },
    "to_s" | "to_str" (0) => |vm, this, _| text(vm, this).map(Value::from),
    "inspect" (0) => |vm, this, _| {
        Ok(format!("#<{} {}>", vm.class_name(this), text(vm, this)?).into())
    },
    "==" | "eql?" (1) => |vm, this, args| {
        let same_class = vm.class_of(this) == vm.class_of(&args[0]);
        Ok((same_class && load(vm, this)?.normalized() == load(vm, &args[0])?.normalized()).into())
    },
    "hash" (0) => |vm, this, _| Ok(hash_value(FxBuildHasher.hash_one(load(vm, this)?))),
    "merge" | "+" (1) => |vm, this, args| merge(vm, this, &args[0]),
    "normalize" (0) => |vm, this, _| {
        load(vm, this).and_then(|it| store(vm, &Value::object(vm.class_of(this)), it.normalized()))
    },
    "open" | "read" (0..) => |vm, this, _| {
        let host = field(vm, this, "@host")?;
        crate::stdlib::refuse(vm, "a request to", Args::new(&[host]))
    },
}

methods! {
    pub(super) static CHANGING for Value;
    "initialize" (9..=11) => |vm, this, args| initialize(vm, this, &args, args.at(10).is_truthy()),
    "normalize!" (0) => |vm, this, _| {
        load(vm, this).and_then(|it| store(vm, this, it.normalized()))
    },
    "scheme=" (1) => |vm, this, args| assign(vm, this, "scheme", &args[0]),
    "userinfo=" (1) => |vm, this, args| assign(vm, this, "userinfo", &args[0]),
    "user=" (1) => |vm, this, args| assign(vm, this, "user", &args[0]),
    "password=" (1) => |vm, this, args| assign(vm, this, "password", &args[0]),
    "host=" (1) => |vm, this, args| assign(vm, this, "host", &args[0]),
    "hostname=" (1) => |vm, this, args| assign(vm, this, "hostname", &args[0]),
    "port=" (1) => |vm, this, args| assign(vm, this, "port", &args[0]),
    "path=" (1) => |vm, this, args| assign(vm, this, "path", &args[0]),
    "opaque=" (1) => |vm, this, args| assign(vm, this, "opaque", &args[0]),
    "query=" (1) => |vm, this, args| assign(vm, this, "query", &args[0]),
    "fragment=" (1) => |vm, this, args| assign(vm, this, "fragment", &args[0]),
}

methods! {
    pub(super) static REQUESTS for Value;
    "request_uri" (0) => |vm, this, _| {
        let Parts { path, query, .. } = load(vm, this)?;
        let rooted = |path: String| if path.starts_with('/') { path } else { format!("/{path}") };
        Ok(path
            .map(|path| Parts { path: Some(rooted(path)), query, ..Parts::default() }.display(None).to_string())
            .into())
    },
    "authority" (0) => |vm, this, _| {
        Ok(origin(vm, this)?.split_once("//").map(|(_, authority)| authority).into())
    },
    "origin" (0) => |vm, this, _| origin(vm, this).map(Value::from),
}

methods! {
    pub(super) static FTP_METHODS for Value;
    "path=" (1) => |vm, _, _| Err(vm.unsupported("the method `URI::FTP#path=`")),
    "path" (0) => |vm, this, _| Ok(load(vm, this)?.visible_path().into()),
}

/// The scheme whose rules a class has, which stays when code sets another.
fn kind_of(vm: &Vm<'_>, class: Class) -> &'static str {
    SCHEMES.iter().find(|(_, known)| vm.heap().inherits(class, *known)).map_or("", |(kind, _)| kind)
}

fn default_port(vm: &Vm<'_>, class: Class) -> Option<i64> {
    uri::default_port(kind_of(vm, class), rules(vm))
}

fn load(vm: &mut Vm<'_>, this: &Value) -> Result<Parts> {
    let port = if let Value::Int(port) = field(vm, this, "@port")? { Some(port) } else { None };
    let mut text = |name| {
        field(vm, this, name)
            .map(|it| if let Value::Str(it) = it { Some(it.to_string()) } else { None })
    };
    Ok(Parts {
        scheme: text("@scheme")?,
        user: text("@user")?,
        password: text("@password")?,
        host: text("@host")?,
        port,
        path: text("@path")?,
        opaque: text("@opaque")?,
        query: text("@query")?,
        fragment: text("@fragment")?,
    })
}

fn store(vm: &mut Vm<'_>, this: &Value, parts: Parts) -> Result {
    let Parts { scheme, user, password, host, port, path, opaque, query, fragment } = parts;
    let names =
        ["@scheme", "@user", "@password", "@host", "@path", "@query", "@opaque", "@fragment"];
    for (name, text) in
        names.into_iter().zip([scheme, user, password, host, path, query, opaque, fragment])
    {
        vm.set_instance_variable(this, name, text.into())?;
    }
    vm.set_instance_variable(this, "@port", port.into()).map(|()| this.clone())
}

fn text(vm: &mut Vm<'_>, this: &Value) -> Result<String> {
    Ok(load(vm, this)?.display(default_port(vm, vm.class_of(this))).to_string())
}

fn origin(vm: &mut Vm<'_>, this: &Value) -> Result<String> {
    let Parts { scheme, host, port, .. } = load(vm, this)?;
    Ok(Parts { scheme, host, port, ..Parts::default() }
        .display(default_port(vm, vm.class_of(this)))
        .to_string())
}

fn initialize(vm: &mut Vm<'_>, this: &Value, components: &[Value], checked: bool) -> Result {
    let mut parts = Parts::default();
    for (&name, value) in COMPONENTS.iter().zip(components) {
        set(
            vm,
            &mut parts,
            if checked && name == "host" { "hostname" } else { name },
            value,
            checked,
        )?;
    }
    parts.port = parts.port.or(default_port(vm, vm.class_of(this)));
    match parts.complete(kind_of(vm, vm.class_of(this)), rules(vm)) {
        Ok(()) => store(vm, this, parts),
        Err(Misfit::Opaque) => Err(vm.error(&INVALID_URI, "URI::InvalidURIError")),
        Err(Misfit::NotMail) => Err(vm.error(
            &INVALID_COMPONENT,
            match parts.opaque {
                Some(opaque) => format!("unrecognised opaque part for mailtoURL: {opaque}"),
                None => "missing opaque part for mailto URL".to_owned(),
            },
        )),
    }
}

fn build(vm: &mut Vm<'_>, class: &Class, args: Args<'_>) -> Result {
    let is = |known: &'static NativeClass| vm.heap().inherits(*class, known);
    let (scheme, listed) = match SCHEMES.iter().find(|(_, known)| is(known)) {
        None => (None, COMPONENTS),
        Some((scheme, ..)) if is(&HTTP) => (Some(*scheme), HTTP_COMPONENTS),
        Some((scheme, ..)) if !is(&FTP) && !is(&MAIL_TO) && matches!(args[0], Value::Hash(_)) => {
            (Some(*scheme), COMPONENTS)
        }
        Some((scheme, ..)) => {
            return Err(vm.unsupported(format!("building a URI of the scheme `{scheme}` this way")));
        }
    };
    let component = |name: &&str| match &args[0] {
        _ if *name == "scheme" && scheme.is_some() => Ok(scheme.into()),
        Value::Hash(hash) => Ok(hash.get_symbol(name).into()),
        Value::Array(array) if array.len() == listed.len() => {
            Ok(listed.iter().position(|known| known == name).and_then(|at| array.get(at)).into())
        }
        _ => Err(vm.argument_error(format!(
            "expected Array of or Hash of components ({})",
            listed.join(", ")
        ))),
    };
    let components = COMPONENTS.iter().map(component).collect::<Result<Vec<Value>>>()?;
    initialize(vm, &Value::object(*class), &components, true)
}

fn assign(vm: &mut Vm<'_>, this: &Value, component: &str, value: &Value) -> Result {
    let mut parts = load(vm, this)?;
    if vm.has(Change::NewerUris) {
        match component {
            "host" | "hostname" | "port" => (parts.user, parts.password) = (None, None),
            "user" => parts.password = None,
            "userinfo" if !value.is_nil() => parts.password = None,
            _ => {}
        }
    }
    set(vm, &mut parts, component, value, true)?;
    store(vm, this, parts).map(|_| value.clone())
}

fn set(
    vm: &mut Vm<'_>,
    parts: &mut Parts,
    component: &str,
    value: &Value,
    checked: bool,
) -> Result<()> {
    let mut text = match value {
        Value::Nil => None,
        Value::Int(port) if component == "port" => Some(port.to_string()),
        _ => Some(vm.to_text(value)?),
    };
    if component == "hostname" {
        text = text.map(|host| {
            if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host }
        });
    }
    if let Some(text) = text.as_deref().filter(|_| checked) {
        check(vm, parts, component, text)?;
    }
    match component {
        "query" => {
            parts.query = text.as_deref().map(uri::escape_query).transpose().map_err(|escape| {
                vm.error(&INVALID_URI, format!("invalid percent escape: {escape}"))
            })?;
        }
        "fragment" => parts.fragment = text.as_deref().map(uri::escape_fragment),
        "scheme" => parts.scheme = text.map(|scheme| scheme.to_ascii_lowercase()),
        "userinfo" => text.iter().for_each(|userinfo| parts.set_userinfo(userinfo)),
        "user" => parts.user = text,
        "password" => parts.password = text,
        "host" | "hostname" => parts.host = text,
        "port" => parts.port = text.and_then(|port| port.trim().parse().ok()),
        "path" => parts.path = text,
        "opaque" => parts.opaque = text,
        _ if text.is_some() => return Err(vm.error(&INVALID_URI, "can not set registry")),
        _ => {}
    }
    Ok(())
}

fn check(vm: &Vm<'_>, parts: &Parts, component: &str, text: &str) -> Result<()> {
    if parts.opaque.is_some() && !matches!(component, "scheme" | "opaque" | "fragment") {
        let cannot = if vm.has(Change::Reworded) { "cannot" } else { "can not" };
        return Err(vm.error(&INVALID_URI, format!("{cannot} set {component} with opaque")));
    }
    let needs_host =
        vm.has(Change::NewerUris) && matches!(parts.scheme.as_deref(), Some("http" | "https"));
    let is_absolute = parts.scheme.as_deref().is_some_and(|scheme| scheme != "ftp");
    let expected = match component {
        "password" if parts.user.is_none() => {
            return Err(vm.error(&INVALID_URI, "password component depends user component"));
        }
        "password" if !is_made_of(text, ":") => {
            return Err(vm.error(&INVALID_COMPONENT, "bad password component"));
        }
        "port" if !text.trim().bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(vm.error(
                &INVALID_COMPONENT,
                format!("bad component(expected port component): {text:?}"),
            ));
        }
        "scheme" if !is_scheme(text) => "scheme",
        "user" | "userinfo" if !is_made_of(text, ":") => "userinfo component or user",
        "host" | "hostname" if !is_host(text) || needs_host && text.is_empty() => "host",
        "path"
            if is_absolute
                && !(text.is_empty() || text.starts_with('/') && is_made_of(text, ":@/")) =>
        {
            "absolute path"
        }
        "path" if !is_made_of(text, ":@/") => "relative path",
        _ => return Ok(()),
    };
    Err(vm
        .error(&INVALID_COMPONENT, format!("bad component(expected {expected} component): {text}")))
}

pub(super) fn merge(vm: &mut Vm<'_>, base: &Value, reference: &Value) -> Result {
    let reference = convert(vm, reference)?;
    let (ours, theirs) = (load(vm, base)?, load(vm, &reference)?);
    match (&ours.scheme, &theirs.scheme) {
        (_, Some(_)) => Ok(reference),
        (None, None) => Err(vm.error(&BAD_URI, "both URI are relative")),
        (Some(_), None) => match ours.resolve(&theirs, rules(vm)) {
            Some(merged) => store(vm, &Value::object(vm.class_of(base)), merged),
            None => Err(vm.error(&INVALID_URI, "query conflicts with opaque")),
        },
    }
}
