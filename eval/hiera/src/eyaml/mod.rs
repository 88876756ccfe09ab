//! Values such as `ENC[PKCS7,...]` in the files of `eyaml_lookup_key`.

#[cfg(feature = "eyaml")]
mod ber;
#[cfg(feature = "eyaml")]
mod pkcs7;

use std::sync::Arc;

use bunraku_model::value::Map;
use bunraku_model::{Result, Value, error, warning};
use bunraku_primitives::text::is_word_byte;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::data::Data;
use crate::hierarchy::join;
use crate::interpolate::Mode;
use crate::search::Search;

#[cfg(not(feature = "eyaml"))]
mod pkcs7 {
    pub fn decrypt(_key: &str, _ciphertext: &str) -> bunraku_model::Result<Vec<u8>> {
        bunraku_model::bail!(Unsupported, "this build cannot decrypt eyaml values")
    }
}

/// Where hiera-eyaml looks for its key if the options name none.
const DEFAULT_KEY: &str = "keys/private_key.pkcs7.pem";

/// One encrypted part of a string.
struct Token<'a> {
    scheme: &'a str,
    /// In base 64, without blanks.
    ciphertext: String,
}

/// The text before the first encrypted part, that part, and the text after it.
fn next_token(text: &str) -> Option<(&str, Token<'_>, &str)> {
    text.match_indices("ENC[").find_map(|(start, opening)| {
        let rest = &text[start + opening.len()..];
        let is_word = |name: &str| name.bytes().all(is_word_byte);
        let word_end = rest.find([',', ']', '['])?;
        let (scheme, rest) = match rest[word_end..].strip_prefix(',') {
            Some(after) if word_end > 0 && is_word(&rest[..word_end]) => (&rest[..word_end], after),
            _ => ("PKCS7", rest),
        };
        let end =
            rest.find(|char: char| !char.is_ascii_alphanumeric() && !"+/= \n".contains(char))?;
        let after = rest[end..].strip_prefix(']').filter(|_| end > 0)?;
        let ciphertext = rest[..end].replace([' ', '\n'], "");
        Some((&text[..start], Token { scheme, ciphertext }, after))
    })
}

/// Whether an encrypted part of a string is cut off or not in base 64.
pub(crate) fn is_damaged(text: &str) -> bool {
    let mut parts = text.split("ENC[").skip(1).map(|part| format!("ENC[{part}"));
    parts.any(|part| next_token(&part).is_none_or(|(_, it, _)| it.ciphertext.len() % 4 != 0))
}

/// Drops one line ending, as Ruby's `chomp`.
fn chomp(text: &[u8]) -> &[u8] {
    let text = text.strip_suffix(b"\n").unwrap_or(text);
    text.strip_suffix(b"\r").unwrap_or(text)
}

impl Search<'_> {
    /// Decrypts and then interpolates every string in the value of `key`.
    pub fn decrypt_value(
        &mut self,
        value: &Value,
        options: &Map,
        data: &Data,
        key: &str,
    ) -> Result<Value> {
        self.map_strings(value, Mode::Data, &mut |search, text| {
            let has_brackets = text.split_once("ENC[").is_some_and(|(_, rest)| {
                rest.lines().next().is_some_and(|line| line.contains(']'))
            });
            if !has_brackets {
                return search.interpolate_string(text, Mode::Data);
            }
            let (mut plain, mut rest) = (Vec::new(), text);
            while let Some((before, token, after)) = next_token(rest) {
                plain.extend_from_slice(before.as_bytes());
                match search.decrypt(&token, options)? {
                    Some(text) => plain.extend_from_slice(&text),
                    None => plain.extend(search.placeholder(&token, data, key)?.bytes()),
                }
                rest = after;
            }
            plain.extend_from_slice(rest.as_bytes());
            search.interpolate(&Value::from_bytes(chomp(&plain)), Mode::Data).map(Some)
        })
    }

    /// The plain text, unless there is no key for it.
    fn decrypt(&mut self, token: &Token, options: &Map) -> Result<Option<Arc<[u8]>>> {
        let store = &self.session.store;
        if !token.scheme.eq_ignore_ascii_case("PKCS7") {
            return Ok(None);
        }
        let configured;
        let pem = match &store.settings.eyaml_key {
            Some(given) => given,
            None => {
                let path = options.get("pkcs7_private_key").and_then(Value::as_str);
                let root = store.settings.environment_root.as_deref().unwrap_or_default();
                let path = join(root, path.unwrap_or(DEFAULT_KEY));
                if !self.host.exists(&path) {
                    return Ok(None);
                }
                configured = String::from_utf8_lossy(&self.host.read(&path)?).into_owned();
                &configured
            }
        };
        let name = format!("{:x},{}", xxh3_128(pem.as_bytes()), token.ciphertext);
        let plain = (store.decrypted)
            .get_or_make(&name, || pkcs7::decrypt(pem, &token.ciphertext).map(Arc::from))?;
        if !chomp(&plain).is_empty() {
            self.session
                .decrypted
                .borrow_mut()
                .insert(String::from_utf8_lossy(chomp(&plain)).into());
        }
        Ok(Some(plain))
    }

    /// A stand-in that is the same in every run, and changes when the ciphertext does.
    fn placeholder(&mut self, token: &Token, data: &Data, key: &str) -> Result<String> {
        if !self.session.store.settings.placeholders {
            let error = match token.scheme.eq_ignore_ascii_case("PKCS7") {
                true => error!(EyamlKey, "'{key}' is encrypted, and there is no key to decrypt it")
                    .hint("give the private key with '--eyaml-key FILE'"),
                false => error!(
                    Unsupported,
                    "'{key}' is encrypted with {}, and only PKCS7 can be decrypted", token.scheme
                ),
            };
            return Err(error.hint("'--placeholders' puts a stand-in for each encrypted value"));
        }
        let stand_in = format!("placeholder-{:016x}", xxh3_64(token.ciphertext.as_bytes()));
        if self.session.placeholders.borrow_mut().insert(format!("{key} {stand_in}")) {
            let mut warning =
                warning!(Placeholder, "'{stand_in}' stands in for an encrypted part of '{key}'");
            warning.place = data.place(&[key]);
            self.host.warn(warning);
        }
        Ok(stand_in)
    }
}
