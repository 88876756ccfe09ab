//! The addresses in a list, which may be a stranger's.

use bunraku_eval::host::path;
use bunraku_model::{Result, bail};

use crate::PUBLIC_FORGE;

/// The hosts by which lists have named the public Forge over the years.
const PUBLIC_HOSTS: [&str; 4] =
    ["forgeapi.puppet.com", "forge.puppet.com", "forgeapi.puppetlabs.com", "forge.puppetlabs.com"];

/// The transports that only fetch. Others, such as `ext::`, run a program that the address names.
const GIT_SCHEMES: [&str; 7] = ["https", "http", "ssh", "git+ssh", "ssh+git", "git", "file"];

/// A Forge's address with no slash at its end.
pub(crate) fn forge_address(written: &str) -> Result<String> {
    let address = written.trim_end_matches('/');
    match PUBLIC_HOSTS.contains(&address.split_once("://").map_or(address, |(_, rest)| rest)) {
        true => Ok(PUBLIC_FORGE.to_owned()),
        false => web_address(address),
    }
}

pub(super) fn web_address(written: &str) -> Result<String> {
    if !written.starts_with("https://") && !written.starts_with("http://") {
        bail!(BadModuleList, "'{}' must start with https:// or http://", without_password(written));
    }
    Ok(written.to_owned())
}

/// An address that git takes for nothing else. A relative path starts at `root`.
pub(crate) fn git_address(root: &str, written: &str) -> Result<String> {
    let shown = without_password(written);
    let (scheme, rest) = written.split_once("://").unwrap_or(("", written));
    let authority = rest.split('/').next().unwrap_or_default();
    let is_option = authority.split('@').any(|part| part.trim_start_matches('[').starts_with('-'));
    if written.is_empty() || is_option || written.contains(char::is_control) {
        bail!(BadModuleList, "{shown:?} is not the address of a repository");
    }
    let helper = written.split_once("::").filter(|(name, _)| !name.contains(['/', '[']));
    if helper.is_some() || !scheme.is_empty() && !GIT_SCHEMES.contains(&scheme) {
        bail!(BadModuleList, "'{shown}' would have git run a program: use https, ssh or a path");
    }
    Ok(match scheme.is_empty() && !authority.contains(':') {
        true => path::normalize(&path::join(root, written)).into_owned(),
        false => written.to_owned(),
    })
}

/// An address as a message may show it.
pub(crate) fn without_password(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.to_owned() };
    let host = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[host.map_or(0, |at| at + 1)..])
}
