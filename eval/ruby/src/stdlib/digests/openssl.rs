//! The digests, HMAC and key derivation of `OpenSSL`. Ciphers, keys and certificates are
//! unsupported.

use super::{
    Algorithm, DIGEST_CLASS, Hasher, METHODS, algorithm_of_class, base64, hexadecimal, update,
};
use crate::prelude::*;
use crate::stdlib::{binary, bytes_of, length_of, secure_random};

pub(super) static OPENSSL: NativeClass =
    NativeClass::module("OpenSSL").functions(&[&FUNCTIONS]).incomplete();
pub(super) static SSL: NativeClass = NativeClass::module("OpenSSL::SSL")
    .constants(&[("VERIFY_NONE", |_| Ok(0.into())), ("VERIFY_PEER", |_| Ok(1.into()))])
    .incomplete();
pub(super) static ERROR: NativeClass = NativeClass::class("OpenSSL::OpenSSLError", &STANDARD_ERROR);
pub(super) static SSL_ERROR: NativeClass = NativeClass::class("OpenSSL::SSL::SSLError", &ERROR);
pub(super) static DIGEST: NativeClass =
    NativeClass::class("OpenSSL::Digest", &DIGEST_CLASS).methods(&[&DIGEST_METHODS]);
pub(super) static MD5: NativeClass = NativeClass::class("OpenSSL::Digest::MD5", &DIGEST);
pub(super) static SHA1: NativeClass = NativeClass::class("OpenSSL::Digest::SHA1", &DIGEST);
pub(super) static SHA224: NativeClass = NativeClass::class("OpenSSL::Digest::SHA224", &DIGEST);
pub(super) static SHA256: NativeClass = NativeClass::class("OpenSSL::Digest::SHA256", &DIGEST);
pub(super) static SHA384: NativeClass = NativeClass::class("OpenSSL::Digest::SHA384", &DIGEST);
pub(super) static SHA512: NativeClass = NativeClass::class("OpenSSL::Digest::SHA512", &DIGEST);
pub(super) static HMAC: NativeClass = NativeClass::class("OpenSSL::HMAC", &OBJECT)
    .class_methods(&[&HMAC_CLASS_METHODS])
    .methods(&[&METHODS, &HMAC_METHODS]);
pub(super) static KDF: NativeClass =
    NativeClass::module("OpenSSL::KDF").functions(&[&KDF_FUNCTIONS]).lacking(".scrypt");
pub(super) static PKCS5: NativeClass =
    NativeClass::module("OpenSSL::PKCS5").functions(&[&PKCS5_FUNCTIONS]);
pub(super) static RANDOM: NativeClass =
    NativeClass::module("OpenSSL::Random").functions(&[&RANDOM_FUNCTIONS]).incomplete();

methods! {
    static FUNCTIONS for Value;
    "fips_mode" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    static DIGEST_METHODS for Value;
    "initialize" (0..=2) => |vm, this, args| {
        let (algorithm, data) = match algorithm_of_class(vm, vm.class_of(this)) {
            Some(algorithm) => (algorithm, args.given(0)),
            None => (algorithm_of(vm, &args.at(0))?, args.given(1)),
        };
        this.set_payload(Hasher::new(algorithm));
        data.map_or(Ok(Value::Nil), |data| update(vm, this, data))
    },
    "name" (0) => |vm, this, _| Ok(vm.payload::<Hasher>(this)?.algorithm.name.into()),
}

methods! {
    static HMAC_CLASS_METHODS for Value;
    "digest" (3) => |vm, _, args| hmac(vm, args).map(binary),
    "hexdigest" (3) => |vm, _, args| hmac(vm, args).map(hexadecimal),
    "base64digest" (3) => |vm, _, args| hmac(vm, args).map(base64),
}

methods! {
    static HMAC_METHODS for Value;
    "initialize" (2) => |vm, this, args| {
        this.set_payload(Hasher {
            key: Some(bytes_of(vm, &args[0])?),
            ..Hasher::new(algorithm_of(vm, &args[1])?)
        });
        Ok(Value::Nil)
    },
    "inspect" (0) => |vm, this, _| vm.call(this, name!("hexdigest"), &[]),
}

methods! {
    static PKCS5_FUNCTIONS for Value;
    "pbkdf2_hmac" (5) => |vm, _, args| pbkdf2(vm, &args),
    "pbkdf2_hmac_sha1" (4) => |vm, _, args| pbkdf2(vm, &[args.values, &["SHA1".into()]].concat()),
}

methods! {
    static KDF_FUNCTIONS for Value;
    "pbkdf2_hmac" (2) => |vm, _, args| {
        let values = with_keywords(vm, args, ["salt", "iterations", "length", "hash"])?;
        pbkdf2(vm, &values)
    },
    "hkdf" (2) => |vm, _, args| {
        let values = with_keywords(vm, args, ["salt", "info", "length", "hash"])?;
        hkdf(vm, &values)
    },
}

methods! {
    static RANDOM_FUNCTIONS for Value;
    "random_bytes" | "pseudo_bytes" (1) => |vm, _, args| secure_random::bytes(vm, args).map(binary),
}

/// The algorithm of a digest object or of a name.
fn algorithm_of(vm: &mut Vm<'_>, value: &Value) -> Result<&'static Algorithm> {
    if let Some(hasher) = value.payload::<Hasher>() {
        return Ok(hasher.algorithm);
    }
    let name = vm.to_text(value)?;
    Algorithm::named(&name).ok_or_else(|| vm.unsupported(format!("the digest `{name}`")))
}

fn hmac(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Vec<u8>> {
    Ok((algorithm_of(vm, &args[0])?.hmac)(&bytes_of(vm, &args[1])?, &bytes_of(vm, &args[2])?))
}

/// The first argument, and then the required `keywords`.
fn with_keywords(vm: &Vm<'_>, args: Args<'_>, keywords: [&str; 4]) -> Result<Vec<Value>> {
    let required = |name| {
        args.keyword(name).ok_or_else(|| vm.argument_error(format!("missing keyword: :{name}")))
    };
    std::iter::once(Ok(args.at(0))).chain(keywords.map(required)).collect()
}

/// Takes the password, salt, rounds, length and digest.
fn pbkdf2(vm: &mut Vm<'_>, values: &[Value]) -> Result {
    let (rounds, length) = (length_of(vm, &values[2])?, length_of(vm, &values[3])?);
    let algorithm = algorithm_of(vm, &values[4])?;
    if rounds == 0 {
        return Err(vm.error(&ERROR, "PKCS5_PBKDF2_HMAC: invalid iteration count"));
    }
    vm.check_bytes(length)?;
    vm.steps(
        rounds.saturating_mul(length.max(1).div_ceil(algorithm.digest_length())).saturating_mul(8),
    )?;
    let mut key = vec![0; length];
    (algorithm.pbkdf2)(
        &bytes_of(vm, &values[0])?,
        &bytes_of(vm, &values[1])?,
        rounds as u32,
        &mut key,
    );
    Ok(binary(key))
}

/// RFC 5869. Takes the secret, salt, info, length and digest.
fn hkdf(vm: &mut Vm<'_>, values: &[Value]) -> Result {
    let (info, length) = (bytes_of(vm, &values[2])?, length_of(vm, &values[3])?);
    let hmac = algorithm_of(vm, &values[4])?.hmac;
    let secret = hmac(&bytes_of(vm, &values[1])?, &bytes_of(vm, &values[0])?);
    let blocks = (1..=u8::MAX).scan(Vec::new(), |block, number| {
        *block = hmac(&secret, &[block, &info[..], &[number]].concat());
        Some(block.clone())
    });
    let key: Vec<u8> = blocks.flatten().take(length).collect();
    if key.len() == length { Ok(binary(key)) } else { Err(vm.error(&ERROR, "EVP_PKEY_derive")) }
}
