//! Uniform resource identifiers, as Ruby's `URI` reads and joins them.

use std::fmt;
use std::str::FromStr;

use bunraku_primitives::uri::{self, Parts, Rules, Written, is_host, is_made_of, is_scheme};

use super::{Map, Value};
use crate::semantics::RubyVersion;
use crate::{Diagnostic, Result, bail, error};

/// A URI or a relative reference, split into the parts of RFC 3986.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Uri(Parts);

impl Uri {
    /// The names that [`Uri::part`] knows.
    pub(crate) const PARTS: [&str; 8] =
        ["scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque"];

    /// A part by name, which is `undef` if this URI lacks it.
    pub fn part(&self, name: &str) -> Option<Value> {
        let Uri(parts) = self;
        Some(match name {
            "scheme" => parts.scheme.as_ref().into(),
            "userinfo" => parts.userinfo().into(),
            "host" => parts.host.as_ref().into(),
            "port" => parts.port.into(),
            "path" => parts.visible_path().into(),
            "query" => parts.query.as_ref().into(),
            "fragment" => parts.fragment.as_ref().into(),
            "opaque" => parts.opaque.as_ref().into(),
            _ => return None,
        })
    }

    /// The form in which two URIs for one resource are the same.
    pub(super) fn normalized(&self) -> Parts {
        self.0.normalized()
    }

    /// The parts that the type of this URI demands.
    pub(crate) fn type_parameters(&self) -> Map {
        let is_implied = matches!(
            (self.0.scheme.as_deref(), self.0.port),
            (Some("http"), Some(80)) | (Some("https"), Some(443))
        );
        let entry = |name| match (name, self.part(name)?) {
            (_, Value::Undef) => None,
            ("host" | "path", Value::String(text)) if text.is_empty() => None,
            ("host", host) => Some((name.into(), host.to_string().to_lowercase().into())),
            ("port", port) => (!is_implied).then(|| (name.into(), port.to_string().into())),
            (_, part) => Some((name.into(), part)),
        };
        Uri::PARTS.into_iter().filter_map(entry).collect()
    }

    /// Puts a URI together from parts by name.
    pub(crate) fn from_parts(parts: &Map) -> Result<Uri> {
        let text = |name| parts.get(name).and_then(Value::as_str);
        let port = parts.get("port").and_then(Value::as_int).map(|port| port.to_string());
        let written = Written {
            scheme: text("scheme"),
            userinfo: text("userinfo"),
            host: text("host"),
            port: port.as_deref(),
            path: text("path"),
            opaque: text("opaque"),
            query: text("query"),
            fragment: text("fragment"),
        };
        let mut uri = Uri::new(&written).filter(|_| fit_together(&written)).ok_or_else(|| {
            let parts = Value::from(parts.clone()).excerpt();
            error!(BadConversion, "these parts do not make a URI: {parts}")
        })?;
        written.path.iter().for_each(|path| uri.0.set_path(path));
        Ok(uri)
    }

    fn new(written: &Written) -> Option<Uri> {
        let scheme = written.scheme.map(str::to_ascii_lowercase);
        let mut parts = Parts {
            scheme: scheme.clone(),
            host: written.host.map(String::from),
            port: written.port.filter(|port| !port.is_empty()).map(str::parse).transpose().ok()?,
            path: written.path.map(String::from),
            opaque: written.opaque.map(String::from),
            query: written.query.map(uri::escape_query).transpose().ok()?,
            fragment: written.fragment.map(String::from),
            ..Parts::default()
        };
        written.userinfo.iter().for_each(|userinfo| parts.set_userinfo(userinfo));
        parts.complete(&scheme.unwrap_or_default(), rules()).ok()?;
        Some(Uri(parts))
    }

    /// Resolves `reference` against this URI: the language's `+`.
    pub(super) fn join(&self, reference: &Uri) -> Result<Uri> {
        match (&self.0.scheme, &reference.0.scheme) {
            (_, Some(_)) => Ok(reference.clone()),
            (Some(_), None) => self.0.resolve(&reference.0, rules()).map(Uri).ok_or_else(|| {
                error!(BadOperand, "the opaque URI '{self}' cannot take the query of '{reference}'")
            }),
            _ => bail!(BadOperand, "cannot join the relative URIs '{self}' and '{reference}'"),
        }
    }
}

fn rules() -> Rules {
    if RubyVersion::current() == RubyVersion::V4_0 { Rules::Newer } else { Rules::Older }
}

/// Whether parts that were given one by one could have been split from a URI.
fn fit_together(parts: &Written) -> bool {
    let holds = |part: Option<&str>, also| part.is_none_or(|text| is_made_of(text, also));
    let is = |scheme: &str| parts.scheme.is_some_and(|own| own.eq_ignore_ascii_case(scheme));
    let is_rootless = parts.path.is_some_and(|path| !path.starts_with('/')) && !is("ftp");
    let has_hierarchy = parts.userinfo.or(parts.port).or(parts.host).or(parts.path).is_some();
    parts.scheme.is_none_or(|scheme| is_scheme(scheme) && !is_rootless)
        && holds(parts.userinfo, ":")
        && parts.host.is_none_or(is_host)
        && holds(parts.path, ":@/")
        && holds(parts.fragment, ":@/?")
        && holds(parts.opaque.and_then(|opaque| opaque.split('?').next()), ":@/")
        && !(parts.opaque.is_some() && has_hierarchy)
        && !(is("file") && parts.userinfo.or(parts.opaque).is_some())
}

impl FromStr for Uri {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Uri> {
        let uri = uri::split(text, rules()).and_then(|written| Uri::new(&written));
        uri.ok_or_else(|| error!(BadConversion, "'{text}' is not a URI"))
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .display(self.0.scheme.as_deref().and_then(|it| uri::default_port(it, rules())))
            .fmt(f)
    }
}
