//! From the LDAP flags to a node source.

use std::time::Duration;

use bunraku_eval::node::{Ldap, LdapOptions};
use bunraku_model::{Dialect, Result, bail, error};

use crate::args::LdapArgs;
use crate::files;

pub fn source(args: &LdapArgs, timeout: Duration, dialect: Dialect) -> Result<Option<Ldap>> {
    let (Some(url), Some(base)) = (&args.ldap_url, &args.ldap_base) else { return Ok(None) };
    let Some((scheme @ ("ldap" | "ldaps"), address)) = url.split_once("://") else {
        bail!(BadArgument, "'{url}' starts with neither ldap:// nor ldaps://");
    };
    let credentials = credentials(args)?;
    let is_protected = scheme == "ldaps" || args.ldap_starttls || is_loopback(address);
    if credentials.is_some() && !is_protected && !args.ldap_allow_cleartext {
        let error = error!(BadArgument, "the LDAP password would go to {url} unencrypted");
        return Err(
            error.hint("use ldaps:// or `--ldap-starttls`, or pass `--ldap-allow-cleartext`")
        );
    }
    Ok(Some(Ldap::new(LdapOptions {
        starttls: args.ldap_starttls,
        authorities: args.ldap_ca_file.as_deref().map(files::read).transpose()?,
        credentials,
        filter: args.ldap_filter.clone(),
        class_attributes: args.ldap_class_attributes.clone(),
        parent_attribute: args.ldap_parent_attribute.clone(),
        has_manifest_parents: dialect == Dialect::V0_16,
        timeout,
        ..LdapOptions::new(url, base)
    })))
}

fn credentials(args: &LdapArgs) -> Result<Option<(String, String)>> {
    let variable = |name| std::env::var(name).ok();
    let password = match &args.ldap_password_file {
        Some(file) => {
            let text = String::from_utf8_lossy(&files::read(file)?).into_owned();
            text.trim_start_matches('\u{feff}').lines().next().map(str::to_owned)
        }
        None => variable("BUNRAKU_LDAP_PASSWORD"),
    };
    // A server takes a name with an empty password for an anonymous bind.
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    match (given(args.ldap_user.clone().or_else(|| variable("BUNRAKU_LDAP_USER"))), given(password))
    {
        (Some(_), None) => Err(error!(BadArgument, "the LDAP user has no password")
            .hint("pass `--ldap-password-file FILE`, or set BUNRAKU_LDAP_PASSWORD")),
        (None, Some(_)) => bail!(BadArgument, "the LDAP password needs `--ldap-user DN`"),
        (user, password) => Ok(user.zip(password)),
    }
}

fn is_loopback(address: &str) -> bool {
    let address = address.trim_end_matches('/');
    let with_port = address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(with_port.map_or(address, |(host, _)| host), "localhost" | "127.0.0.1" | "[::1]")
}
