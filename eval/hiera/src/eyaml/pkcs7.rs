//! PKCS #7 envelopes as hiera-eyaml makes them: an AES key wrapped with RSA.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use base64::Engine;
use bunraku_model::{Result, bail, error};
use cms::content_info::ContentInfo;
use cms::enveloped_data::{EnvelopedData, RecipientInfo};
use der::Decode;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{Pkcs1v15Encrypt, PrivateKey};

/// Decrypts a ciphertext in base 64 with a private key in PEM form.
pub(super) fn decrypt(pem: &str, ciphertext: &str) -> Result<Vec<u8>> {
    let envelope = open(ciphertext)
        .ok_or_else(|| error!(EyamlValue, "the encrypted value is damaged: it is not PKCS7"))?;
    let pem = pem.trim_start_matches('\u{feff}').trim();
    let key = (PrivateKey::from_pkcs1_pem(pem).ok())
        .or_else(|| PrivateKey::from_pkcs8_pem(pem).ok())
        .ok_or_else(|| error!(EyamlKey, "the eyaml key is not an RSA private key in PEM form"))?;
    let content = &envelope.encrypted_content;
    let algorithm = &content.content_enc_alg;
    let decrypt = match algorithm.oid.to_string().as_str() {
        "2.16.840.1.101.3.4.1.2" => cbc::<aes::Aes128>,
        "2.16.840.1.101.3.4.1.22" => cbc::<aes::Aes192>,
        "2.16.840.1.101.3.4.1.42" => cbc::<aes::Aes256>,
        other => bail!(Unsupported, "the value is encrypted with {other}, which is not AES-CBC"),
    };
    let plain = envelope.recip_infos.0.iter().find_map(|recipient| {
        let RecipientInfo::Ktri(recipient) = recipient else { return None };
        let secret = key.decrypt(Pkcs1v15Encrypt, recipient.enc_key.as_bytes()).ok()?;
        let vector = algorithm.parameters.as_ref()?.value();
        decrypt(&secret, vector, content.encrypted_content.as_ref()?.as_bytes())
    });
    plain.ok_or_else(|| error!(EyamlKey, "the value was encrypted for another key"))
}

fn open(ciphertext: &str) -> Option<EnvelopedData> {
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(ciphertext.trim_end_matches('='))
        .ok()?;
    ContentInfo::from_der(&bytes).ok()?.content.decode_as().ok()
}

fn cbc<C: BlockCipherDecrypt + KeyInit>(key: &[u8], vector: &[u8], data: &[u8]) -> Option<Vec<u8>> {
    cbc::Decryptor::<C>::new_from_slices(key, vector).ok()?.decrypt_padded_vec::<Pkcs7>(data).ok()
}
