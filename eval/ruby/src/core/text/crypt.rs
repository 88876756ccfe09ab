//! `String#crypt`, with the password hashes of a Linux system.

use base64::Engine;
use base64::alphabet::BCRYPT;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use md5::{Digest, Md5};
use sha_crypt::Params;

use crate::prelude::*;

/// The most rounds of SHA-crypt.
const MAX_ROUNDS: u32 = 5_000_000;
/// The highest cost of bcrypt. Each step doubles the work.
const MAX_COST: u32 = 16;
/// The system's library refuses longer passwords.
const MAX_PASSWORD_BYTES: usize = 511;

const DIGITS: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

methods! {
    pub(super) static METHODS for Str;
    "crypt" (1) => |vm, this, args| {
        let (setting, password) = (vm.to_text(&args[0])?, this.bytes());
        if setting.len() < 2 {
            return Err(vm.argument_error("salt too short (need >=2 bytes)"));
        }
        if password.contains(&0) {
            return Err(vm.argument_error("string contains null byte"));
        }
        let is_allowed = |byte: u8| byte.is_ascii_graphic() && !b"!*:;\\".contains(&byte);
        let hash = match setting.strip_prefix('$').and_then(|rest| rest.split_once('$')) {
            _ if !setting.bytes().all(is_allowed) || password.len() > MAX_PASSWORD_BYTES => None,
            Some(("1", rest)) => Some(md5_crypt(&password, salt(rest, 8))),
            Some((id @ ("5" | "6"), rest)) => sha_crypt(vm, &password, id, rest)?,
            Some((id @ ("2a" | "2b" | "2y"), rest)) => bcrypt(vm, &password, id, rest)?,
            Some(("2x", rest)) if password.is_ascii() => bcrypt(vm, &password, "2x", rest)?,
            _ => {
                return Err(vm.unsupported("`crypt` with another method than MD5, SHA-2 or bcrypt"));
            }
        };
        if hash.is_none() && vm.has(Change::CryptRaises) {
            return Err(vm.error(&EINVAL, "Invalid argument - crypt"));
        }
        // This is the system's answer to a setting that it refuses.
        let refusal = if setting.starts_with("*0") { "*1" } else { "*0" };
        Ok(Str::copied(hash.as_deref().unwrap_or(refusal).as_bytes(), Encoding::Binary).into())
    },
}

fn salt(setting: &str, most: usize) -> &str {
    &setting[..setting.find('$').unwrap_or(setting.len()).min(most)]
}

/// Writes the bytes of `digest` in the given `order`, the first one lowest, six bits a digit.
fn encode(digest: &[u8], order: impl IntoIterator<Item = usize>) -> String {
    let bytes: Vec<u8> = order.into_iter().map(|index| digest[index]).collect();
    let digits = bytes.chunks(3).flat_map(|group| {
        let word = group.iter().rev().fold(0, |word, &byte| word << 8 | usize::from(byte));
        (0..=group.len()).map(move |place| char::from(DIGITS[word >> (6 * place) & 63]))
    });
    digits.collect()
}

fn md5_crypt(password: &[u8], salt: &str) -> String {
    let alternate = Md5::digest([password, salt.as_bytes(), password].concat());
    let mut start = [password, b"$1$", salt.as_bytes()].concat();
    start.extend(alternate.iter().cycle().take(password.len()));
    let length_bits =
        (0..usize::BITS - password.len().leading_zeros()).map(|bit| password.len() >> bit & 1);
    start.extend(length_bits.map(|bit| if bit == 1 { 0 } else { password[0] }));
    let digest = (0..1000).fold(Md5::digest(start), |digest, round| {
        let (first, last) =
            if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        let salt = if round % 3 == 0 { "" } else { salt };
        let middle = if round % 7 == 0 { &[] } else { password };
        Md5::digest([first, salt.as_bytes(), middle, last].concat())
    });
    format!("$1${salt}${}", encode(&digest, [12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11]))
}

fn sha_crypt(vm: &Vm<'_>, password: &[u8], id: &str, setting: &str) -> Result<Option<String>> {
    let (rounds, rest) = match setting.strip_prefix("rounds=") {
        Some(rest) => rest.split_once('$').unwrap_or_default(),
        None => ("5000", setting),
    };
    let rounds = rounds.parse().ok().filter(|_| !rounds.starts_with(['0', '+'])).unwrap_or(0);
    let Ok(params) = Params::new(rounds) else { return Ok(None) };
    if rounds > MAX_ROUNDS {
        return Err(vm.limit(format!("`crypt` is asked for more than {MAX_ROUNDS} rounds")));
    }
    vm.steps(rounds as usize * 4)?;
    let salt = salt(rest, 16);
    // Each group of three takes a byte from each third of the digest, starting at another.
    let groups = |count: usize, turn: usize| {
        (0..count).flat_map(move |group| {
            [2, 1, 0].map(|place| group + (place + group * turn) % 3 * count)
        })
    };
    let digits = match id {
        "5" => encode(
            &sha_crypt::sha256_crypt(password, salt.as_bytes(), params),
            groups(10, 2).chain([30, 31]),
        ),
        _ => encode(
            &sha_crypt::sha512_crypt(password, salt.as_bytes(), params),
            groups(21, 1).chain([63]),
        ),
    };
    Ok(Some(format!("${id}${}{salt}${digits}", &setting[..setting.len() - rest.len()])))
}

fn bcrypt(vm: &Vm<'_>, password: &[u8], id: &str, setting: &str) -> Result<Option<String>> {
    let radix = GeneralPurpose::new(&BCRYPT, NO_PAD.with_decode_allow_trailing_bits(true));
    let parsed =
        setting.split_once('$').filter(|(cost, _)| cost.len() == 2).and_then(|(cost, salt)| {
            let salt: [u8; 16] = radix.decode(salt.get(..22)?).ok()?.try_into().ok()?;
            Some((cost.parse::<u32>().ok().filter(|cost| (4..32).contains(cost))?, salt))
        });
    let Some((cost, salt)) = parsed else { return Ok(None) };
    if cost > MAX_COST {
        return Err(vm.limit(format!("`crypt` is asked for a cost above {MAX_COST}")));
    }
    vm.steps(500 << cost)?;
    let key: Vec<u8> = password.iter().copied().chain([0]).take(72).collect();
    let digest = bcrypt::bcrypt(cost, salt, &key);
    Ok(Some(format!("${id}${cost:02}${}{}", radix.encode(salt), radix.encode(&digest[..23]))))
}
