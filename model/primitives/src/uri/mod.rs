//! URIs as Ruby's `URI` reads, joins and prints them.

mod grammar;

use std::fmt;

pub use grammar::{Written, is_host, is_made_of, is_scheme, split};

use crate::percent;

/// The versions of Ruby's library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Up to Ruby 3.1.
    Older,
    /// Ruby 4.0 keeps an empty host, knows `wss`, and takes a reference's authority as a whole.
    Newer,
}

/// The components of a URI or a relative reference.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of RFC 3986")]
pub struct Parts {
    pub scheme: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub host: Option<String>,
    pub port: Option<i64>,
    /// The path as it is printed. Code sees [`Parts::visible_path`].
    pub path: Option<String>,
    /// All that follows the scheme, if that does not start with a slash.
    pub opaque: Option<String>,
    pub query: Option<String>,
    pub fragment: Option<String>,
}

/// Components that their scheme does not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// An FTP or LDAP address is opaque.
    Opaque,
    /// A `mailto` address is not opaque, or holds no mail addresses.
    NotMail,
}

/// The port that a scheme implies.
pub fn default_port(scheme: &str, rules: Rules) -> Option<i64> {
    match scheme {
        "wss" if rules == Rules::Newer => Some(443),
        "http" | "ws" => Some(80),
        "https" => Some(443),
        "ftp" => Some(21),
        "ldap" => Some(389),
        "ldaps" => Some(636),
        _ => None,
    }
}

/// A query as a URI holds it. The error is a broken escape in it.
pub fn escape_query(query: &str) -> Result<String, String> {
    let query = escape(query, b"\"#'<>`");
    // Ruby objects only if neither character is a digit.
    let is_broken = |at: &&[u8]| at[0] == b'%' && !at[1..].iter().any(u8::is_ascii_hexdigit);
    match query.as_bytes().windows(3).find(is_broken) {
        Some(broken) => Err(broken.escape_ascii().to_string()),
        None => Ok(query),
    }
}

/// A fragment as a URI holds it.
pub fn escape_fragment(fragment: &str) -> String {
    escape(fragment, b"")
}

fn escape(text: &str, also: &[u8]) -> String {
    let text = text.replace(['\t', '\r', '\n'], "");
    percent::encode(text.as_bytes(), |byte| byte.is_ascii_graphic() && !also.contains(&byte))
}

impl Parts {
    /// Adds what an address of the scheme `kind` implies, and drops what it cannot have.
    pub fn complete(&mut self, kind: &str, rules: Rules) -> Result<(), Misfit> {
        let is_mail = |opaque: &str| {
            let to = opaque.split('?').next().unwrap_or_default();
            to.is_empty() || to.split([',', ';']).all(|address| address.contains('@'))
        };
        match (kind, &self.opaque) {
            ("ftp" | "ldap" | "ldaps", Some(_)) => return Err(Misfit::Opaque),
            ("mailto", opaque) if !opaque.as_deref().is_some_and(is_mail) => {
                return Err(Misfit::NotMail);
            }
            ("ftp", None) if self.path.as_ref().is_none_or(String::is_empty) => self.set_path(""),
            (_, None) => drop(self.path.get_or_insert_default()),
            _ => {}
        }
        if kind == "file" {
            (self.user, self.password, self.port) = (None, None, None);
            let host = self.host.take().filter(|host| host != "localhost");
            self.host = Some(host.unwrap_or_default());
        }
        self.port = self.port.or(default_port(kind, rules));
        Ok(())
    }

    /// The user, and the password if there is one.
    pub fn userinfo(&self) -> Option<String> {
        let user = self.user.as_deref()?;
        let with_password = self.password.as_ref().map(|password| format!("{user}:{password}"));
        Some(with_password.unwrap_or_else(|| user.to_owned()))
    }

    /// Sets the user, and the password if there is one.
    pub fn set_userinfo(&mut self, userinfo: &str) {
        let (user, password) = userinfo.split_once(':').unzip();
        self.user = (!userinfo.is_empty()).then(|| user.unwrap_or(userinfo).to_owned());
        self.password = password.map(str::to_owned).or(self.password.take());
    }

    /// The path. That of an FTP address starts at the user's home, unless it starts with a slash.
    pub fn visible_path(&self) -> Option<String> {
        let path = self.path.as_deref()?;
        if self.scheme.as_deref() != Some("ftp") {
            return Some(path.to_owned());
        }
        let path = path.strip_prefix('/').unwrap_or(path);
        Some(path.strip_prefix("%2F").map_or_else(|| path.to_owned(), |rest| format!("/{rest}")))
    }

    /// The reverse of [`Parts::visible_path`].
    pub fn set_path(&mut self, path: &str) {
        self.path = Some(match (self.scheme.as_deref(), path.strip_prefix('/')) {
            (Some("ftp"), Some(absolute)) => format!("/%2F{absolute}"),
            (Some("ftp"), None) => format!("/{path}"),
            _ => path.to_owned(),
        });
    }

    /// The form in which two URIs for one resource are the same.
    pub fn normalized(&self) -> Parts {
        let path = self.path.as_deref().map(|path| if path.is_empty() { "/" } else { path }.into());
        Parts { path, host: self.host.as_deref().map(str::to_ascii_lowercase), ..self.clone() }
    }

    /// The URI that the relative reference `other` names when this one is its base. There is
    /// none if that would give an opaque URI a query.
    pub fn resolve(&self, other: &Parts, rules: Rules) -> Option<Parts> {
        let mut merged = self.clone();
        let has_authority = other.user.is_some() || other.host.is_some() || other.port.is_some();
        let path = other.path.as_deref().unwrap_or("");
        if path.is_empty() && !has_authority && other.query.is_none() {
            merged.fragment = other.fragment.clone().or(merged.fragment);
            return Some(merged);
        } else if self.opaque.is_some() && other.query.is_some() {
            return None;
        }
        match self.visible_path() {
            _ if has_authority => merged.set_path(path),
            Some(base) => merged.set_path(&merge_paths(&base, path)),
            None => {}
        }
        if has_authority && rules == Rules::Newer {
            let implied = self.scheme.as_deref().and_then(|scheme| default_port(scheme, rules));
            (merged.user, merged.password) = (other.user.clone(), other.password.clone());
            (merged.host, merged.port) = (None, other.port.or(implied));
        } else if self.scheme.as_deref() != Some("file") {
            other.userinfo().iter().for_each(|userinfo| merged.set_userinfo(userinfo));
            merged.port = other.port.or(merged.port);
        }
        merged.host = other.host.clone().or(merged.host);
        Some(Parts { query: other.query.clone(), fragment: other.fragment.clone(), ..merged })
    }

    /// The text, without the port if that is the `implied` one.
    pub fn display(&self, implied: Option<i64>) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mut part = |before: &str, text: Option<&str>, after: &str| {
                text.map_or(Ok(()), |text| write!(f, "{before}{text}{after}"))
            };
            let scheme = self.scheme.as_deref();
            part("", scheme, ":")?;
            if self.opaque.is_some() {
                part("", self.opaque.as_deref(), "")?;
            } else {
                let has_slashes =
                    self.host.is_some() || matches!(scheme, Some("file" | "postgres"));
                let port = self.port.filter(|&port| Some(port) != implied);
                part("", has_slashes.then_some("//"), "")?;
                part("", self.userinfo().as_deref(), "@")?;
                part("", self.host.as_deref(), "")?;
                part(":", port.map(|port| port.to_string()).as_deref(), "")?;
                part("", self.path.as_deref(), "")?;
                part("?", self.query.as_deref(), "")?;
            }
            part("#", self.fragment.as_deref(), "")
        })
    }
}

fn merge_paths(base: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    if !relative.starts_with('/') {
        for segment in base.split('/') {
            match segment {
                ".." => segments.truncate(segments.len().saturating_sub(1)),
                _ => segments.push(segment),
            }
        }
        segments.extend(base.ends_with("/..").then_some(""));
        if relative.is_empty() {
            return segments.join("/");
        }
    }
    match segments.is_empty() || base.is_empty() {
        true => segments = vec![""],
        false => segments.truncate(segments.len() - 1),
    }
    let root = segments.len().min(1);
    let steps = relative.strip_prefix('/').unwrap_or(relative).split('/');
    let ends_in_dots = matches!(steps.clone().next_back(), Some("." | ".."));
    for step in steps.chain(ends_in_dots.then_some("")) {
        match step {
            "." => {}
            ".." => segments.truncate(segments.len().saturating_sub(1).max(root)),
            _ => segments.push(step),
        }
    }
    segments.join("/")
}
