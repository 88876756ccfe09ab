//! Checksums, and chance that is stable for a node.

use bunraku_model::Dialect::{V4_5, V7};
use bunraku_model::semantics::RandomSeed;
use bunraku_model::{Value, bail};
use bunraku_primitives::number::to_i;
use bunraku_primitives::random::Random;
use md5::{Digest, Md5};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};

use super::collections::join;
use crate::Flow;
use crate::builtin::{Builtin, Call, function, many, one, takes};
use crate::kind::{ANY, Kind, STRING, is_numeric, is_string, kind};

const BOUND: Kind = kind("Variant[Numeric, String]", |value| is_numeric(value) || is_string(value));

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "digest",
        "The checksum of a string by the `digest_algorithm` setting, in hexadecimal.",
        &[takes(&[one(STRING, "text")], digest)],
    )
    .since(V4_5)
    .legacy(),
    function(
        "fqdn_rand",
        "An integer from 0 to below `limit` that depends only on the node's name and a seed. \
         A true third argument puts the name in lower case.",
        &[takes(&[one(BOUND, "limit"), many(ANY, "seed")], fqdn_rand)],
    )
    .legacy(),
    function(
        "md5",
        "The MD5 sum of a string, in hexadecimal.",
        &[takes(&[one(STRING, "text")], sum::<Md5>)],
    )
    .legacy(),
    function(
        "sha1",
        "The SHA-1 sum of a string, in hexadecimal.",
        &[takes(&[one(STRING, "text")], sum::<Sha1>)],
    )
    .legacy(),
    function(
        "sha256",
        "The SHA-256 sum of a string, in hexadecimal.",
        &[takes(&[one(STRING, "text")], sum::<Sha256>)],
    )
    .since(V7)
    .legacy(),
];

fn sum<D: Digest>(call: &mut Call<'_>) -> Flow {
    Ok(hex::encode(D::digest(call.args[0].as_bytes().unwrap_or_default())).into())
}

fn digest(call: &mut Call<'_>) -> Flow {
    let setting = call.cx.variable("settings::digest_algorithm");
    match setting.as_ref().and_then(Value::as_str) {
        _ if !call.cx.semantics().digest_by_setting => sum::<Md5>(call),
        None | Some("sha256") => sum::<Sha256>(call),
        Some("md5") => sum::<Md5>(call),
        Some("sha224") => sum::<Sha224>(call),
        Some("sha384") => sum::<Sha384>(call),
        Some("sha512") => sum::<Sha512>(call),
        Some(other) => bail!(BadSetting, "'{other}' is not a digest algorithm"),
    }
}

fn fqdn_rand(call: &mut Call<'_>) -> Flow {
    let limit = match &call.args[0] {
        Value::Int(limit) => *limit,
        Value::Float(limit) => *limit as i64,
        text => to_i(text.as_bytes().unwrap_or_default(), 10).to_i64().unwrap_or(0),
    };
    if limit <= 0 {
        bail!(BadArgument, "the limit of fqdn_rand() must be a positive number");
    }
    let semantics = call.cx.semantics();
    let rest = || Value::from(call.args[1..].to_vec());
    let parts = match semantics.random_seed {
        RandomSeed::Name => vec![call.cx.variable("::fqdn").into(), rest()],
        RandomSeed::NameAndLimit => vec![call.cx.variable("::fqdn").into(), limit.into(), rest()],
        _ => {
            let facts = call.cx.variable("facts");
            let fqdn = ["networking", "fqdn"]
                .into_iter()
                .try_fold(facts.as_ref().unwrap_or(&Value::Undef), |at, key| {
                    at.as_hash()?.get(key)
                });
            let fqdn = match (fqdn.and_then(Value::as_str), call.take(2).is_truthy()) {
                (Some(name), true) => name.to_lowercase().into(),
                (None, true) => bail!(BadArgument, "the node has no fact 'networking.fqdn'"),
                (_, false) => fqdn.cloned().into(),
            };
            vec![fqdn, limit.into(), call.take(1)]
        }
    };
    let seed = Md5::digest(join(&parts, b":")?.as_bytes().unwrap_or_default());
    let number = Random::new(u128::from_be_bytes(seed.into())).below(limit as u64);
    Ok(if semantics.text_values { number.to_string().into() } else { number.into() })
}
