//! The hash functions, chosen at run time.

use hmac::digest::Digest;
use hmac::{EagerHash, Hmac, KeyInit, Mac};

/// A hash function with all that is built on it.
pub(super) struct Algorithm {
    pub name: &'static str,
    pub block_length: usize,
    pub digest: fn(data: &[u8]) -> Vec<u8>,
    pub hmac: fn(key: &[u8], data: &[u8]) -> Vec<u8>,
    pub pbkdf2: fn(password: &[u8], salt: &[u8], rounds: u32, key: &mut [u8]),
}

static ALGORITHMS: [Algorithm; 6] = [
    Algorithm::of::<md5::Md5>("MD5", 64),
    Algorithm::of::<sha1::Sha1>("SHA1", 64),
    Algorithm::of::<sha2::Sha224>("SHA224", 64),
    Algorithm::of::<sha2::Sha256>("SHA256", 64),
    Algorithm::of::<sha2::Sha384>("SHA384", 128),
    Algorithm::of::<sha2::Sha512>("SHA512", 128),
];

impl Algorithm {
    const fn of<D: Digest + EagerHash>(name: &'static str, block_length: usize) -> Self {
        Self {
            name,
            block_length,
            digest: |data| D::digest(data).to_vec(),
            hmac: |key, data| {
                let mac = Hmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
                mac.chain_update(data).finalize().into_bytes().to_vec()
            },
            pbkdf2: pbkdf2::pbkdf2_hmac::<D>,
        }
    }

    /// The algorithm of a name such as `SHA256` or `sha-256`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.replace('-', "");
        ALGORITHMS.iter().find(|algorithm| algorithm.name.eq_ignore_ascii_case(&name))
    }

    pub fn digest_length(&self) -> usize {
        (self.digest)(&[]).len()
    }
}
