//! Nodes in an LDAP directory.

use std::time::{Duration, Instant};

use bunraku_eval::node::Class;
use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Result, Value, bail, error};
use ldap3::{
    LdapConn, LdapConnSettings, LdapError, LdapResult, Scope, SearchEntry, SearchResult,
    ldap_escape,
};
use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::{Classification, NodeSource};
use crate::files;

/// How long a chain of parents may be.
const MAX_PARENTS: usize = 100;
/// How long a server that failed is left alone, so that a fleet does not wait for it node by node.
const RESPITE: Duration = Duration::from_secs(30);

/// How to reach a directory, and how it holds nodes. The defaults are Puppet's.
#[derive(Clone)]
pub struct LdapOptions {
    /// The server, as `ldap://HOST[:PORT]` or `ldaps://HOST[:PORT]`.
    pub url: String,
    /// Whether to turn an `ldap://` connection into TLS before anything else is sent.
    pub starttls: bool,
    /// The certificates, in PEM form, that vouch for the server in place of the system's.
    pub authorities: Option<Vec<u8>>,
    /// The name and password to bind with, unless the search is anonymous.
    pub credentials: Option<(String, String)>,
    /// Whether the password may go to another machine without TLS.
    pub allows_cleartext: bool,
    /// The entry below which nodes are searched for.
    pub base: String,
    /// The search filter, in which `%s` stands for the node's name.
    pub filter: String,
    /// The attributes that hold classes.
    pub class_attributes: Vec<String>,
    /// The attribute that names a parent. If it is empty, nodes have none.
    pub parent_attribute: String,
    /// Whether a parent that the directory lacks is a node definition in the manifest.
    pub has_manifest_parents: bool,
    /// How long the server may take to connect, and to answer.
    pub timeout: Duration,
}

impl LdapOptions {
    /// Puppet's search filter.
    pub const DEFAULT_FILTER: &str = "(&(objectclass=puppetClient)(cn=%s))";

    /// The defaults for a server and a search base.
    pub fn new(url: impl Into<String>, base: impl Into<String>) -> LdapOptions {
        LdapOptions {
            url: url.into(),
            starttls: false,
            authorities: None,
            credentials: None,
            allows_cleartext: false,
            base: base.into(),
            filter: LdapOptions::DEFAULT_FILTER.to_owned(),
            class_attributes: vec!["puppetclass".to_owned()],
            parent_attribute: "parentnode".to_owned(),
            has_manifest_parents: false,
            timeout: Duration::from_secs(10),
        }
    }

    /// The name and password to bind with. `BUNRAKU_LDAP_USER` and `BUNRAKU_LDAP_PASSWORD` stand
    /// in for what is not given.
    pub fn find_credentials(
        user: Option<&str>,
        password_file: Option<&str>,
    ) -> Result<Option<(String, String)>> {
        let variable = |name| std::env::var(name).ok();
        let user = user.map(str::to_owned).or_else(|| variable("BUNRAKU_LDAP_USER"));
        let password = match password_file {
            Some(file) => {
                let text = String::from_utf8_lossy(&files::read(file)?).into_owned();
                text.trim_start_matches('\u{feff}').lines().next().map(str::to_owned)
            }
            None => variable("BUNRAKU_LDAP_PASSWORD"),
        };
        // A server takes a name with an empty password for an anonymous bind.
        match [user, password].map(|text| text.filter(|text| !text.is_empty())) {
            [Some(_), None] => Err(error!(BadArgument, "the LDAP user has no password")
                .hint("pass `--ldap-password-file FILE`, or set BUNRAKU_LDAP_PASSWORD")),
            [None, Some(_)] => bail!(BadArgument, "the LDAP password needs `--ldap-user DN`"),
            [user, password] => Ok(user.zip(password)),
        }
    }
}

/// A directory as a node source.
///
/// As in Puppet, a node is looked for under its full name, its short name and `default`. It gets
/// the classes of its parents too, and each attribute and `puppetVar` becomes a variable.
pub struct Ldap {
    options: LdapOptions,
    idle: Mutex<Vec<LdapConn>>,
    outage: Mutex<Option<(Instant, Diagnostic)>>,
}

impl NodeSource for Ldap {
    fn find(&self, name: &str) -> Result<Option<Classification>> {
        let short = name.split_once('.').map(|(short, _)| short);
        for candidate in [name].into_iter().chain(short).chain(["default"]) {
            if let Some(entry) = self.entry(candidate)? {
                return self.with_parents(candidate, entry).map(Some);
            }
        }
        Ok(None)
    }
}

impl Ldap {
    /// A source that connects when it is first asked.
    pub fn new(options: LdapOptions) -> Result<Ldap> {
        let url = &options.url;
        let Some((scheme @ ("ldap" | "ldaps"), address)) = url.split_once("://") else {
            bail!(BadArgument, "'{url}' starts with neither ldap:// nor ldaps://");
        };
        let is_protected = scheme == "ldaps" || options.starttls || is_loopback(address);
        if options.credentials.is_some() && !is_protected && !options.allows_cleartext {
            let error = error!(BadArgument, "the LDAP password would go to {url} unencrypted");
            return Err(
                error.hint("use ldaps:// or `--ldap-starttls`, or pass `--ldap-allow-cleartext`")
            );
        }
        Ok(Ldap { options, idle: Mutex::default(), outage: Mutex::default() })
    }

    fn with_parents(&self, name: &str, mut node: Classification) -> Result<Classification> {
        let mut chain = vec![name.to_owned()];
        while let Some(name) = node.parent.take() {
            let is_loop = chain.iter().any(|child| child.eq_ignore_ascii_case(&name));
            chain.push(name.clone());
            if is_loop {
                bail!(NodeSource, "the parents in LDAP form a loop: {}", chain.join(" -> "));
            }
            if chain.len() > MAX_PARENTS {
                bail!(Limit, "the node has more than {MAX_PARENTS} parents in LDAP");
            }
            let Some(parent) = self.entry(&name)? else {
                if self.options.has_manifest_parents {
                    return Ok(Classification { parent: Some(name), ..node });
                }
                bail!(NodeSource, "the parent '{name}' is not in LDAP: {}", chain.join(" -> "));
            };
            add_classes(&mut node.classes, parent.classes);
            for (key, value) in parent.parameters {
                node.parameters.entry(key).or_insert(value);
            }
            node.environment = node.environment.or(parent.environment);
            node.parent = parent.parent;
        }
        Ok(node)
    }

    fn entry(&self, name: &str) -> Result<Option<Classification>> {
        let filter = self.options.filter.replace("%s", &ldap_escape(name));
        let (entries, result) = self.search(&filter)?;
        let url = &self.options.url;
        // To follow a referral would send the password to a server that the user did not name.
        if let (true, Some(other)) = (entries.is_empty(), result.refs.first()) {
            let error = error!(Unsupported, "{url} refers the search for '{name}' to {other}");
            return Err(
                error.hint("ask that server, or give a search base with no referral below it")
            );
        }
        let refused = |cause| error!(NodeSource, "cannot ask the LDAP server {url}: {cause}");
        result.success().map_err(refused)?;
        match &entries[..] {
            [] => Ok(None),
            [entry] => self.classification(entry).map(Some),
            [one, other, ..] => {
                bail!(NodeSource, "both {} and {} are the node '{name}'", one.dn, other.dn)
            }
        }
    }

    fn classification(&self, entry: &SearchEntry) -> Result<Classification> {
        let values = |wanted: &str| {
            let found = entry.attrs.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map_or(&[][..], |(_, values)| values)
        };
        let mut node = Classification::default();
        let classes = self.options.class_attributes.iter().flat_map(|attribute| values(attribute));
        add_classes(
            &mut node.classes,
            classes.map(|name| Class { name: name.clone(), ..Class::default() }),
        );
        node.parent = match values(&self.options.parent_attribute) {
            [_, _, ..] => bail!(NodeSource, "{} has more than one parent", entry.dn),
            parents => parents.first().cloned(),
        };

        let mut attributes: Vec<_> = entry.attrs.iter().collect();
        attributes.sort_unstable();
        attributes.retain(|(name, _)| !name.eq_ignore_ascii_case("puppetvar"));
        let variable = |(name, values): (&String, &Vec<String>)| match &values[..] {
            [only] => (Value::from(name), typed(only)),
            _ => (Value::from(name), values.iter().map(|value| typed(value)).collect()),
        };
        node.parameters = attributes.into_iter().map(variable).collect::<Map>();
        node.environment = node.parameters.shift_remove("environment").map(|name| name.to_string());
        let assignments = values("puppetvar").iter().map(|assignment| {
            let (name, value) = assignment.split_once('=').unzip();
            (Value::from(name.unwrap_or(assignment)), value.map(typed).unwrap_or_default())
        });
        // The last `puppetVar` of a name wins. An attribute wins over it, and so does the node's
        // real environment.
        let mut assigned: Map = assignments.collect();
        assigned.shift_remove("environment");
        for (name, value) in assigned {
            node.parameters.entry(name).or_insert(value);
        }
        Ok(node)
    }

    /// The answer to one search. Only a failure to get any counts against the other nodes.
    fn search(&self, filter: &str) -> Result<(Vec<SearchEntry>, LdapResult)> {
        if let Some((since, error)) = &*self.outage.lock()
            && since.elapsed() < RESPITE
        {
            return Err(error.clone());
        }
        let ask = |mut connection: LdapConn| {
            let LdapOptions { base, timeout, .. } = &self.options;
            let answer =
                connection.with_timeout(*timeout).search(base, Scope::Subtree, filter, ["*"]);
            let SearchResult(entries, result) = answer?;
            self.idle.lock().push(connection);
            Ok((entries.into_iter().map(SearchEntry::construct).collect(), result))
        };
        // The server may have closed an idle connection, so its failure does not count.
        let idle = self.idle.lock().pop();
        let entries = match idle.map(ask) {
            Some(answer @ (Ok(_) | Err(LdapError::Timeout { .. }))) => answer,
            _ => self.connect(self.settings()?).and_then(ask),
        };
        entries.map_err(|cause| {
            let LdapOptions { url, timeout, .. } = &self.options;
            let error = match cause {
                LdapError::Timeout { .. } => {
                    error!(NodeSource, "the LDAP server {url} gave no answer within {timeout:?}")
                }
                LdapError::FilterParsing => {
                    error!(NodeSource, "bad LDAP filter: {}", self.options.filter)
                }
                _ => error!(NodeSource, "cannot ask the LDAP server {url}: {cause}"),
            };
            *self.outage.lock() = Some((Instant::now(), error.clone()));
            error
        })
    }

    fn settings(&self) -> Result<LdapConnSettings> {
        let LdapOptions { starttls, timeout, authorities, .. } = &self.options;
        let settings = LdapConnSettings::new().set_conn_timeout(*timeout).set_starttls(*starttls);
        let Some(pem) = authorities else { return Ok(settings) };
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        if roots.is_empty() {
            bail!(NodeSource, "the LDAP server's authority is not a certificate in PEM form");
        }
        // The provider that `ldap3` is built with.
        #[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
        let provider = rustls::crypto::ring::default_provider().into();
        let config = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|cause| error!(NodeSource, "cannot set up TLS: {cause}"))?;
        Ok(settings.set_config(config.with_root_certificates(roots).with_no_client_auth().into()))
    }

    fn connect(&self, settings: LdapConnSettings) -> Result<LdapConn, LdapError> {
        let mut connection = LdapConn::with_settings(settings, &self.options.url)?;
        if let Some((name, password)) = &self.options.credentials {
            connection.with_timeout(self.options.timeout).simple_bind(name, password)?.success()?;
        }
        Ok(connection)
    }
}

fn add_classes(classes: &mut Vec<Class>, more: impl IntoIterator<Item = Class>) {
    for class in more {
        if !classes.contains(&class) {
            classes.push(class);
        }
    }
}

fn typed(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Bool)
}

fn is_loopback(address: &str) -> bool {
    let address = address.trim_end_matches('/');
    let with_port = address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(with_port.map_or(address, |(host, _)| host), "localhost" | "127.0.0.1" | "[::1]")
}
