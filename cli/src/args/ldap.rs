//! The flags of the LDAP node source.

use std::time::Duration;

use bunraku_model::{Dialect, Result, Semantics};
use bunraku_project::files;
use bunraku_project::sources::{Ldap, LdapOptions};
use clap::Args;

#[derive(Args, Clone)]
pub struct LdapArgs {
    /// An LDAP server, as ldap://HOST[:PORT] or ldaps://HOST[:PORT]
    #[arg(long, value_name = "URL", requires = "ldap_base")]
    pub ldap_url: Option<String>,
    /// The entry below which nodes are searched for
    #[arg(long, value_name = "DN", requires = "ldap_url")]
    pub ldap_base: Option<String>,
    /// The search filter, in which %s is the node's name
    #[arg(long, value_name = "FILTER", default_value = LdapOptions::DEFAULT_FILTER)]
    pub ldap_filter: String,
    /// The attributes that hold classes
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "puppetclass")]
    pub ldap_class_attributes: Vec<String>,
    /// The attribute that names a parent, or '' for none
    #[arg(long, value_name = "NAME", default_value = "parentnode")]
    pub ldap_parent_attribute: String,
    /// The name to bind with [default: $BUNRAKU_LDAP_USER, or else anonymous]
    #[arg(long, value_name = "DN")]
    pub ldap_user: Option<String>,
    /// A file with the password to bind with [default: $BUNRAKU_LDAP_PASSWORD]
    #[arg(long, value_name = "FILE")]
    pub ldap_password_file: Option<String>,
    /// Turn an ldap:// connection into TLS
    #[arg(long)]
    pub ldap_starttls: bool,
    /// The certificates that vouch for the server [default: the system's]
    #[arg(long, value_name = "FILE")]
    pub ldap_ca_file: Option<String>,
    /// Allow the password to go to another machine without TLS
    #[arg(long)]
    pub ldap_allow_cleartext: bool,
}

impl LdapArgs {
    pub fn source(&self, timeout: Duration, dialect: Dialect) -> Result<Option<Ldap>> {
        let (Some(url), Some(base)) = (&self.ldap_url, &self.ldap_base) else { return Ok(None) };
        let (user, password_file) = (self.ldap_user.as_deref(), self.ldap_password_file.as_deref());
        let options = LdapOptions {
            starttls: self.ldap_starttls,
            credentials: LdapOptions::find_credentials(user, password_file)?,
            allows_cleartext: self.ldap_allow_cleartext,
            authorities: self.ldap_ca_file.as_deref().map(files::read).transpose()?,
            filter: self.ldap_filter.clone(),
            class_attributes: self.ldap_class_attributes.clone(),
            parent_attribute: self.ldap_parent_attribute.clone(),
            has_manifest_parents: Semantics::of(dialect).manifest_parents,
            timeout,
            ..LdapOptions::new(url, base)
        };
        Ldap::new(options).map(Some)
    }
}
