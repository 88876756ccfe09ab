//! Uniform resource identifiers, as Ruby's `URI` reads and joins them.

use std::fmt;
use std::str::FromStr;

use bunraku_primitives::percent;
use bunraku_primitives::uri::{is_made_of, is_scheme};

use super::{Map, Value};
use crate::{Diagnostic, Result, bail, error};

/// A URI or a relative reference, split into the parts of RFC 3986.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Uri {
    scheme: Option<String>,
    userinfo: Option<String>,
    host: Option<String>,
    port: Option<u64>,
    path: Option<String>,
    query: Option<String>,
    fragment: Option<String>,
    /// All that follows the scheme, if that does not start with a slash.
    opaque: Option<String>,
}

impl Uri {
    /// The names that [`Uri::part`] knows.
    pub(crate) const PARTS: [&str; 8] =
        ["scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque"];

    /// A part by name, which is `undef` if this URI lacks it.
    pub fn part(&self, name: &str) -> Option<Value> {
        let text = match name {
            "scheme" => &self.scheme,
            "userinfo" => &self.userinfo,
            "host" => &self.host,
            "port" => return Some(self.port.into()),

            "path" if self.scheme.as_deref() == Some("ftp") => {
                return Some(
                    self.path.as_deref().map(|path| path.strip_prefix('/').unwrap_or(path)).into(),
                );
            }
            "path" => &self.path,
            "query" => &self.query,
            "fragment" => &self.fragment,
            "opaque" => &self.opaque,
            _ => return None,
        };
        Some(text.as_ref().into())
    }

    /// The form in which two URIs for one resource are the same.
    pub(super) fn normalized(&self) -> Uri {
        let host = self.host.as_deref().map(str::to_ascii_lowercase);
        let path = self.path.as_deref().map(|path| if path.is_empty() { "/" } else { path }.into());
        Uri { host, path, ..self.clone() }
    }

    /// The parts that the type of this URI demands.
    pub(crate) fn type_parameters(&self) -> Map {
        let is_implied = matches!(
            (self.scheme.as_deref(), self.port),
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
        let text = |name| parts.get(name).and_then(Value::as_str).map(String::from);
        let mut uri = Uri {
            scheme: text("scheme").map(|scheme| scheme.to_ascii_lowercase()),
            userinfo: text("userinfo"),
            host: text("host"),
            port: parts.get("port").and_then(Value::as_int).map(|port| port as u64),
            path: text("path"),
            query: text("query").map(|query| escape_query(&query)),
            fragment: text("fragment"),
            opaque: text("opaque"),
        };
        uri.path = uri.path.take().map(|path| uri.rooted(&path));
        let is_rootless = uri.path.as_ref().is_some_and(|path| !path.starts_with('/'));

        let has_hierarchy = uri.userinfo.is_some()
            || uri.port.is_some()
            || uri.host.is_some()
            || uri.path.is_some();
        if !uri.is_valid()
            || (uri.scheme.is_some() && is_rootless)
            || (uri.scheme.as_deref() == Some("file")
                && uri.userinfo.as_ref().or(uri.opaque.as_ref()).is_some())
            || (uri.opaque.is_some() && has_hierarchy)
        {
            bail!(
                BadConversion,
                "these parts do not make a URI: {}",
                Value::from(parts.clone()).excerpt()
            );
        }
        uri.fill_in();
        Ok(uri)
    }

    /// A path as this scheme writes it. That of an FTP address starts at the user's home.
    fn rooted(&self, path: &str) -> String {
        match (self.scheme.as_deref(), path.strip_prefix('/')) {
            (Some("ftp"), Some(absolute)) => format!("/%2F{absolute}"),
            (Some("ftp"), None) => format!("/{path}"),
            _ => path.into(),
        }
    }

    fn default_port(&self) -> Option<u64> {
        match self.scheme.as_deref()? {
            "http" | "ws" => Some(80),
            "https" => Some(443),
            "ftp" => Some(21),
            "ldap" => Some(389),
            "ldaps" => Some(636),
            _ => None,
        }
    }

    fn fill_in(&mut self) {
        self.port = self.port.or(self.default_port());
        if self.opaque.is_none() {
            self.path =
                Some(self.path.take().filter(|path| !path.is_empty()).unwrap_or(self.rooted("")));
        }
        if self.scheme.as_deref() == Some("file") && self.opaque.is_none() {
            (self.userinfo, self.port) = (None, None);
            self.host =
                Some(self.host.take().filter(|host| host != "localhost").unwrap_or_default());
        }
    }

    fn is_valid(&self) -> bool {
        let holds =
            |part: &Option<String>, extra| part.as_ref().is_none_or(|text| is_made_of(text, extra));
        let is_address = |host: &str| {
            let address = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            address.is_some_and(|address| address.parse::<std::net::Ipv6Addr>().is_ok())
        };
        // Ruby is lenient here, and objects only if neither character is a digit.
        let may_be_escape = |after: &str| {
            after.len() < 2 || after.bytes().take(2).any(|byte| byte.is_ascii_hexdigit())
        };
        let is_mail = |opaque: &str| {
            opaque.starts_with('?')
                || opaque
                    .split('?')
                    .take(1)
                    .flat_map(|to| to.split([',', ';']))
                    .all(|to| to.contains('@'))
        };
        self.scheme.as_deref().is_none_or(is_scheme)
            && (self.scheme.as_deref() != Some("mailto")
                || self.opaque.as_deref().is_some_and(is_mail))
            && holds(&self.userinfo, ":")
            && (holds(&self.host, "") || self.host.as_deref().is_some_and(is_address))
            && holds(&self.path, ":@/")
            && self.query.iter().flat_map(|query| query.split('%').skip(1)).all(may_be_escape)
            && holds(&self.fragment, ":@/?")
            && self
                .opaque
                .iter()
                .all(|text| is_made_of(text.split('?').next().unwrap_or(""), ":@/"))
    }

    /// Resolves `reference` against this URI: the language's `+`.
    pub(super) fn join(&self, reference: &Uri) -> Result<Uri> {
        if reference.scheme.is_some() {
            return Ok(reference.clone());
        }
        if self.scheme.is_none() {
            bail!(BadOperand, "cannot join the relative URIs '{self}' and '{reference}'");
        }
        let mut joined = self.clone();
        let path = reference.path.as_deref().unwrap_or("");
        if reference.host.is_some() || reference.userinfo.is_some() || reference.port.is_some() {
            joined.userinfo = reference.userinfo.clone();
            joined.host = reference.host.clone();
            joined.port = reference.port.or(self.port);
            joined.path = Some(self.rooted(path));
        } else if path.is_empty() && reference.query.is_none() {
            joined.fragment = reference.fragment.clone().or(joined.fragment);
            return Ok(joined);
        } else {
            let is_ftp = self.scheme.as_deref() == Some("ftp");
            joined.path = self.path.as_deref().map(|base| match base.match_indices('/').nth(1) {
                _ if path.starts_with('/') => self.rooted(&join_paths("", path)),
                // Ruby takes the first folder of an FTP address for the root.
                Some((root, _)) if is_ftp => {
                    format!("{}{}", &base[..root], join_paths(&base[root..], path))
                }
                _ => join_paths(base, path),
            });
        }
        joined.query = reference.query.clone();
        joined.fragment = reference.fragment.clone();
        Ok(joined)
    }
}

fn join_paths(base: &str, reference: &str) -> String {
    let whole = match reference.as_bytes().first() {
        None if base.is_empty() => return String::new(),
        None => base.into(),
        Some(b'/') => reference.into(),
        _ => format!("{}/{reference}", base.rsplit_once('/').map_or("", |(folder, _)| folder)),
    };
    let mut kept = Vec::new();
    for segment in whole.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    if whole.ends_with("/.") || whole.ends_with("/..") {
        kept.push("");
    }
    format!("/{}", kept.join("/"))
}

fn escape_query(query: &str) -> String {
    let query = query.replace(['\t', '\r', '\n'], "");
    percent::encode(query.as_bytes(), |byte| byte.is_ascii_graphic() && !b"\"#'<>`".contains(&byte))
}

/// Cuts what follows the first `mark` off `text`.
fn take_after(text: &mut &str, mark: char) -> Option<String> {
    let (before, after) = text.split_once(mark)?;
    *text = before;
    Some(after.into())
}

impl FromStr for Uri {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Uri> {
        let malformed = || error!(BadConversion, "'{text}' is not a URI");
        let mut rest = text;
        let mut uri = Uri { fragment: take_after(&mut rest, '#'), ..Uri::default() };
        if let Some((scheme, after)) =
            rest.split_once(':').filter(|(head, _)| !head.contains(['/', '?']))
        {
            uri.scheme = Some(scheme.to_ascii_lowercase());
            rest = after;
        }
        if uri.scheme.is_some() && !rest.is_empty() && !rest.starts_with(['/', '?']) {
            uri.opaque = Some(rest.into());
        } else {
            uri.query = take_after(&mut rest, '?').map(|query| escape_query(&query));
            if let Some(after) = rest.strip_prefix("//") {
                let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
                let (userinfo, address) = authority.split_once('@').unwrap_or(("", authority));
                let (host, port) = address
                    .rsplit_once(':')
                    .filter(|(_, port)| !port.contains(']'))
                    .unwrap_or((address, ""));
                uri.userinfo = (!userinfo.is_empty()).then(|| userinfo.into());
                uri.host = (!host.is_empty()).then(|| host.into());
                if !port.is_empty() {
                    uri.port = Some(
                        port.parse()
                            .ok()
                            .filter(|_| !port.starts_with('+'))
                            .ok_or_else(malformed)?,
                    );
                }
                rest = path;
            }
            uri.path = Some(rest.into());
        }
        if !text.is_ascii() || !uri.is_valid() {
            return Err(malformed());
        }
        uri.fill_in();
        Ok(uri)
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut part = |before: &str, text: Option<&str>, after: &str| {
            text.map_or(Ok(()), |text| write!(f, "{before}{text}{after}"))
        };
        let scheme = self.scheme.as_deref();
        let has_slashes = self.host.is_some() || matches!(scheme, Some("file" | "postgres"));
        let port =
            self.port.filter(|_| self.port != self.default_port()).map(|port| port.to_string());
        part("", scheme, ":")?;
        if self.opaque.is_some() {
            part("", self.opaque.as_deref(), "")?;
            return part("#", self.fragment.as_deref(), "");
        }
        part("", has_slashes.then_some("//"), "")?;
        part("", self.userinfo.as_deref(), "@")?;
        part("", self.host.as_deref(), "")?;
        part(":", port.as_deref(), "")?;
        part("", self.path.as_deref(), "")?;
        part("?", self.query.as_deref(), "")?;
        part("#", self.fragment.as_deref(), "")
    }
}
