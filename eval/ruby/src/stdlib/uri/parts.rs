//! The components of a URI reference by RFC 3986, with the liberties that Ruby's `URI` takes.

use std::net::Ipv6Addr;

use bunraku_primitives::percent;
use bunraku_primitives::uri::{is_made_of, is_scheme};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Parts {
    pub scheme: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub host: Option<String>,
    pub port: Option<i64>,
    pub path: Option<String>,
    pub opaque: Option<String>,
    pub query: Option<String>,
    pub fragment: Option<String>,
}

/// The components as they are written.
#[derive(Default)]
pub(super) struct Written<'t> {
    pub scheme: Option<&'t str>,
    pub userinfo: Option<&'t str>,
    pub host: Option<&'t str>,
    pub port: Option<&'t str>,
    pub path: Option<&'t str>,
    pub opaque: Option<&'t str>,
    pub query: Option<&'t str>,
    pub fragment: Option<&'t str>,
}

pub(super) fn is_host(text: &str) -> bool {
    let Some(literal) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) else {
        return is_made_of(text, "");
    };
    match literal.strip_prefix('v').and_then(|future| future.split_once('.')) {
        Some((version, rest)) => {
            u64::from_str_radix(version, 16).is_ok() && !rest.is_empty() && is_made_of(rest, ":")
        }
        None => literal.parse::<Ipv6Addr>().is_ok(),
    }
}

fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// Splits ASCII text, or gives `None` if it is no URI reference.
pub(super) fn split(text: &str) -> Option<Written<'_>> {
    let (text, fragment) = cut(text, '#');
    let (scheme, body) = match text.split_once(':') {
        Some((scheme, body)) if is_scheme(scheme) => (Some(scheme), body),
        _ => (None, text),
    };
    let (mut path, query) = cut(body, '?');
    let mut written = Written { scheme, fragment, ..Written::default() };
    if let Some(rest) = path.strip_prefix("//") {
        let authority;
        (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        split_authority(authority, &mut written)?;
    }
    let rootless = !path.is_empty() && !path.starts_with('/');
    let looks_like_scheme = scheme.is_none() && cut(path, '/').0.contains(':');
    if looks_like_scheme || !is_made_of(path, ":@/") || !is_made_of(fragment.unwrap_or(""), ":@/?")
    {
        return None;
    }
    if rootless && scheme.is_some() {
        written.opaque = Some(body);
    } else {
        (written.path, written.query) = (Some(path), query);
    }
    Some(written)
}

fn split_authority<'t>(authority: &'t str, written: &mut Written<'t>) -> Option<()> {
    let (userinfo, place) =
        authority.split_once('@').map_or((None, authority), |(user, place)| (Some(user), place));
    let (host, port) = match place.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|b| b.is_ascii_digit()) => (host, Some(port)),
        _ => (place, None),
    };
    (written.userinfo, written.host, written.port) =
        (userinfo, Some(host).filter(|host| !host.is_empty()), port);
    (is_host(host) && is_made_of(userinfo.unwrap_or(""), ":")).then_some(())
}

/// Escapes what may not stand in a query or a fragment, and drops tabs and line ends.
pub(super) fn tidy(text: &[u8], also_escaped: &[u8]) -> String {
    let text: Vec<u8> = text.iter().copied().filter(|byte| !b"\t\r\n".contains(byte)).collect();
    percent::encode(&text, |byte| byte.is_ascii_graphic() && !also_escaped.contains(&byte))
}

impl Parts {
    pub fn userinfo(&self) -> Option<String> {
        let user = self.user.as_deref()?;
        Some(
            self.password
                .as_ref()
                .map_or_else(|| user.to_owned(), |password| format!("{user}:{password}")),
        )
    }

    /// Sets the user, and the password if there is one.
    pub fn set_userinfo(&mut self, userinfo: &str) {
        let (user, password) = cut(userinfo, ':');
        self.user = Some(user.to_owned()).filter(|_| !userinfo.is_empty());
        self.password = password.map(str::to_owned).or(self.password.take());
    }

    pub fn normalized(&self) -> Self {
        let path =
            self.path.clone().map(|path| if path.is_empty() { "/".to_owned() } else { path });
        Self { path, host: self.host.as_deref().map(str::to_ascii_lowercase), ..self.clone() }
    }

    /// The URI that the relative reference `other` names when this one is its base.
    pub fn resolve(&self, other: &Self) -> Self {
        let mut merged = self.clone();
        let has_authority = other.user.is_some() || other.host.is_some() || other.port.is_some();
        let path = other.path.as_deref().unwrap_or("");
        if path.is_empty() && !has_authority && other.query.is_none() {
            merged.fragment = other.fragment.clone().or(merged.fragment);
            return merged;
        }
        merged.path = if has_authority {
            other.path.clone()
        } else {
            merged.path.map(|base| merge_paths(&base, path))
        };
        if let Some(userinfo) = other.userinfo() {
            merged.set_userinfo(&userinfo);
        }
        merged.host = other.host.clone().or(merged.host);
        merged.port = other.port.or(merged.port);
        Self { query: other.query.clone(), fragment: other.fragment.clone(), ..merged }
    }

    pub fn text(&self, default_port: Option<i64>) -> String {
        let mut text = String::new();
        let mut add = |before: &str, part: Option<&str>, after: &str| {
            text.extend(part.into_iter().flat_map(|part| [before, part, after]));
        };
        add("", self.scheme.as_deref(), ":");
        if self.opaque.is_some() {
            add("", self.opaque.as_deref(), "");
        } else {
            let has_slashes =
                self.host.is_some() || matches!(self.scheme.as_deref(), Some("file" | "postgres"));
            add("", has_slashes.then_some("//"), "");
            add("", self.userinfo().as_deref(), "@");
            add("", self.host.as_deref(), "");
            add(
                ":",
                self.port
                    .filter(|&port| Some(port) != default_port)
                    .map(|port| port.to_string())
                    .as_deref(),
                "",
            );
            add("", self.path.as_deref(), "");
            add("?", self.query.as_deref(), "");
        }
        add("#", self.fragment.as_deref(), "");
        text
    }
}

fn merge_paths(base: &str, relative: &str) -> String {
    if relative.is_empty() {
        return base.to_owned();
    }
    let folder = match base.rsplit_once('/') {
        _ if relative.starts_with('/') => "",
        Some((_, "..")) => base,
        Some((folder, _)) => folder,
        None => "",
    };
    let inherited = folder.split('/').skip(1);
    let mut segments = Vec::new();
    let mut ends_in_dots = false;
    for segment in inherited.chain(relative.strip_prefix('/').unwrap_or(relative).split('/')) {
        ends_in_dots = matches!(segment, "." | "..");
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.extend(ends_in_dots.then_some(""));
    format!("/{}", segments.join("/"))
}
