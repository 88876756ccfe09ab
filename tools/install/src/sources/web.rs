//! HTTP, with retries.

use std::io::ErrorKind;
use std::time::Duration;

use bunraku_model::{Diagnostic, Result, bail, error};
use ureq::{Agent, Error};

use super::Sources;
use crate::list::without_password;

/// The size of the largest download.
pub const MAX_DOWNLOAD_BYTES: u64 = 256 << 20;

/// The pause before each further attempt, unless the server names one.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];

/// How long a server may be silent, or ask to be left alone.
const PATIENCE: Duration = Duration::from_secs(60);

struct Failure {
    error: Diagnostic,
    /// Whether it is of a kind that passes.
    is_passing: bool,
    retry_after: Option<Duration>,
}

impl Sources {
    /// The body at an address. Redirects are followed, but never with `key`, nor away from HTTPS.
    pub(super) fn get(&self, url: &str, key: Option<&str>) -> Result<Vec<u8>> {
        let mut pauses = PAUSES.into_iter();
        loop {
            match (self.attempt(url, key), pauses.next()) {
                (Err(Failure { is_passing: true, retry_after, .. }), Some(pause)) => {
                    std::thread::sleep(retry_after.unwrap_or(pause).min(PATIENCE));
                }
                (result, _) => return result.map_err(|failure| failure.error),
            }
        }
    }

    fn attempt(&self, url: &str, key: Option<&str>) -> std::result::Result<Vec<u8>, Failure> {
        let shown = without_password(url.split('?').next().unwrap_or(url));
        let broken = |cause: Error| {
            let is_passing = match &cause {
                Error::Io(cause) => [
                    ErrorKind::UnexpectedEof,
                    ErrorKind::ConnectionReset,
                    ErrorKind::ConnectionAborted,
                    ErrorKind::BrokenPipe,
                ]
                .contains(&cause.kind()),
                other => matches!(other, Error::Timeout(_)),
            };
            let error = match cause {
                Error::BodyExceedsLimit(_) => {
                    error!(Limit, "{shown} is past the limit of {} MiB", MAX_DOWNLOAD_BYTES >> 20)
                }
                _ => error!(Download, "{shown}: {}", cause.to_string().replace(url, &shown)),
            };
            Failure { error, is_passing, retry_after: None }
        };
        let mut request = self.agent.get_or_init(agent).get(url);
        if let Some(key) = key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let request = request.config().https_only(url.starts_with("https:")).build();
        let mut response = request.call().map_err(broken)?;
        let status = response.status();
        if !status.is_success() {
            let seconds =
                response.headers().get("Retry-After").and_then(|it| it.to_str().ok()?.parse().ok());
            return Err(Failure {
                error: error!(Download, "{shown} answers {status}"),
                is_passing: status.is_server_error() || matches!(status.as_u16(), 408 | 429),
                retry_after: seconds.map(Duration::from_secs),
            });
        }
        let body = response.body_mut();
        if body.content_length().is_some_and(|length| length > MAX_DOWNLOAD_BYTES) {
            return Err(broken(Error::BodyExceedsLimit(MAX_DOWNLOAD_BYTES)));
        }
        body.with_config().limit(MAX_DOWNLOAD_BYTES).read_to_vec().map_err(broken)
    }
}

fn agent() -> Agent {
    let config = Agent::config_builder()
        .user_agent(concat!("bunraku/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE));
    #[cfg(feature = "https")]
    let config = config.tls_config(tls());
    config.build().new_agent()
}

/// TLS that trusts what the system does, or what `SSL_CERT_FILE` names.
#[cfg(feature = "https")]
fn tls() -> ureq::tls::TlsConfig {
    use ureq::tls::{Certificate, RootCerts, TlsConfig};
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
    let provider = rustls::crypto::ring::default_provider().into();
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(&roots))
        .build()
}

pub(super) fn verify<D: sha2::Digest>(bytes: &[u8], expected: &str) -> Result<()> {
    let found = hex::encode(D::digest(bytes));
    if !found.eq_ignore_ascii_case(expected) {
        bail!(BadArchive, "the archive's checksum is {found}, and should be {expected}");
    }
    Ok(())
}
