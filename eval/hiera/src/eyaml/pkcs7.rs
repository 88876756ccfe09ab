//! PKCS #7 envelopes as hiera-eyaml makes them: an AES key wrapped with RSA.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use base64::Engine;
use bunraku_model::{Result, bail, error};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{Pkcs1v15Encrypt, PrivateKey};

use super::ber::Element;

const SEQUENCE: u8 = 0x30;
/// The identifier 1.2.840.113549.1.7.3.
const ENVELOPED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03";
/// The identifier 2.16.840.1.101.3.4.1, to which one more number adds the key's size and the mode.
const AES: &[u8] = b"\x60\x86\x48\x01\x65\x03\x04\x01";

struct Envelope {
    /// The key of the cipher, wrapped for each recipient.
    wrapped_keys: Vec<Vec<u8>>,
    cipher: Vec<u8>,
    vector: Vec<u8>,
    data: Vec<u8>,
}

/// Decrypts a ciphertext in base 64 with whichever of the private keys in `pem` it is for.
pub(super) fn decrypt(pem: &str, ciphertext: &str) -> Result<Vec<u8>> {
    let envelope = open(ciphertext)
        .ok_or_else(|| error!(EyamlValue, "the encrypted value is damaged: it is not PKCS7"))?;
    let keys = private_keys(pem)
        .ok_or_else(|| error!(EyamlKey, "the eyaml key is not an RSA private key in PEM form"))?;
    let decrypt = match envelope.cipher.strip_prefix(AES) {
        Some([2]) => cbc::<aes::Aes128>,
        Some([22]) => cbc::<aes::Aes192>,
        Some([42]) => cbc::<aes::Aes256>,
        _ => bail!(Unsupported, "the value is encrypted with a cipher that is not AES-CBC"),
    };
    let plain = envelope.wrapped_keys.iter().find_map(|wrapped| {
        let mut secrets = keys.iter().filter_map(|key| key.decrypt(Pkcs1v15Encrypt, wrapped).ok());
        secrets.find_map(|secret| decrypt(&secret, &envelope.vector, &envelope.data))
    });
    plain.ok_or_else(|| error!(EyamlKey, "the value was encrypted for another key"))
}

/// The keys in a text, unless it has none or a damaged one.
fn private_keys(pem: &str) -> Option<Vec<PrivateKey>> {
    const END: &str = "PRIVATE KEY-----";
    let blocks = pem.split("-----BEGIN ").skip(1).filter_map(|rest| {
        let block = format!("-----BEGIN {}", &rest[..rest.rfind(END)? + END.len()]);
        let key = PrivateKey::from_pkcs1_pem(&block).ok();
        Some(key.or_else(|| PrivateKey::from_pkcs8_pem(&block).ok()))
    });
    blocks.collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty())
}

/// Reads the `ContentInfo` of RFC 2315.
fn open(ciphertext: &str) -> Option<Envelope> {
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(ciphertext.trim_end_matches('='))
        .ok()?;
    let [kind, content] = &Element::parse(&bytes)?.parts[..] else { return None };
    let content = content.parts.first().filter(|_| kind.content() == ENVELOPED_DATA)?;
    let [_version, .., recipients, encrypted] = &content.parts[..] else { return None };
    let [_kind, algorithm, data] = &encrypted.parts[..] else { return None };
    let [cipher, vector] = &algorithm.parts[..] else { return None };
    let with_rsa = recipients.parts.iter().filter(|recipient| recipient.tag == SEQUENCE);
    Some(Envelope {
        wrapped_keys: with_rsa.filter_map(|it| it.parts.last()).map(Element::content).collect(),
        cipher: cipher.content(),
        vector: vector.content(),
        data: data.content(),
    })
}

fn cbc<C: BlockCipherDecrypt + KeyInit>(key: &[u8], vector: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    cbc::Decryptor::<C>::new_from_slices(key, vector).ok()?.decrypt_padded_vec::<Pkcs7>(data).ok()
}
