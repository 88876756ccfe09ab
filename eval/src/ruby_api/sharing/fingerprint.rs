//! Digests that stand for all that Ruby code can tell about a value, but for its identity.

use bunraku_model::Value;
use bunraku_model::value::Collection;
use bunraku_primitives::{allowance, with_stack};
use bunraku_reads::Digest;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ruby_api::binary_strings::BinaryStrings;

/// A collection that takes less work than this is quicker to go through again than to remember.
const LEAST_REMEMBERED: usize = 512;

/// How many bytes of collections are kept alive for the sake of their digests.
const MOST_REMEMBERED: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Fingerprints {
    buffer: Vec<u8>,
    /// Large collections without notes, by address. Code passes the same ones again and again.
    known: FxHashMap<usize, (Value, [u8; 8])>,
    /// How many bytes have been gone through in all, and how many when `known` was last emptied.
    work: (usize, usize),
    secrets: Vec<Value>,
    /// The addresses of the collections of which Ruby sees more than their contents. One that is
    /// used again for another only keeps that from being shared.
    pub peculiar: FxHashSet<usize>,
}

impl Fingerprints {
    /// The digest of some values, unless one is of a kind that has none.
    pub fn of<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
        binary: &BinaryStrings,
    ) -> Option<Digest> {
        if self.work.0 - self.work.1 > MOST_REMEMBERED {
            self.forget();
        }
        self.buffer.clear();
        values.into_iter().try_for_each(|value| self.write(value, binary))?;
        Some(Digest::of(&self.buffer))
    }

    /// Forgets the digests of collections.
    pub fn forget(&mut self) {
        (self.known, self.work.1) = (FxHashMap::default(), self.work.0);
    }

    /// The content of each `Sensitive` value that has been gone through since the last call.
    pub fn take_secrets(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.secrets)
    }

    #[inline]
    fn write_word(&mut self, tag: u8, word: [u8; 8]) {
        let [a, b, c, d, e, f, g, h] = word;
        self.buffer.extend_from_slice(&[tag, a, b, c, d, e, f, g, h]);
    }

    #[inline]
    fn write_text(&mut self, tag: u8, text: &[u8]) {
        allowance::spend_on_text(text.len());
        self.write_word(tag, (text.len() as u64).to_le_bytes());
        self.buffer.extend_from_slice(text);
    }

    #[inline]
    fn write(&mut self, value: &Value, binary: &BinaryStrings) -> Option<()> {
        match value {
            Value::String(text) if !binary.has(value) => self.write_text(b's', text.as_bytes()),
            Value::Undef => self.buffer.push(b'u'),
            Value::Bool(flag) => self.buffer.push(u8::from(*flag)),
            Value::Int(number) => self.write_word(b'i', number.to_le_bytes()),
            _ => return self.write_other(value, binary),
        }
        Some(())
    }

    fn write_other(&mut self, value: &Value, binary: &BinaryStrings) -> Option<()> {
        if !self.peculiar.is_empty()
            && value.address().is_some_and(|at| self.peculiar.contains(&at))
        {
            return None;
        }
        let value = value.contents();
        match value {
            Value::Array(items) => {
                let (parts, is_shared) = (items.iter(), Collection::is_shared(items));
                self.write_collection(b'a', value, is_shared, parts, binary)?;
            }
            Value::Hash(entries) => {
                let parts = entries.iter().flat_map(|(key, item)| [key, item]);
                self.write_collection(b'h', value, Collection::is_shared(entries), parts, binary)?;
            }
            Value::Default => self.buffer.push(b'd'),
            Value::Float(number) => self.write_word(b'f', number.to_le_bytes()),
            Value::Regexp(regex) => {
                self.write_text(b'r', regex.source().as_bytes());
                self.buffer.push(regex.flags().bits());
            }
            // What a secret holds is out of sight for `has_repeats`.
            Value::Sensitive(secret) if secret.as_str().is_some() => {
                self.secrets.push(Value::clone(secret));
                self.buffer.push(b'S');
                self.write(secret, binary)?;
            }
            Value::Type(ty) if let Some((type_name, title)) = ty.as_resource() => {
                self.write_text(b'R', type_name.as_bytes());
                self.write_text(title.is_some().into(), title.map_or(b"", |it| it.as_bytes()));
                self.buffer.push(ty.is_attribute().into());
            }
            Value::Type(ty) if let Some(class) = ty.as_class() => {
                self.write_text(b'C', class.as_bytes());
                self.buffer.push(ty.is_attribute().into());
            }
            _ => {
                let context = value.as_runtime::<bunraku_hiera::LookupContext>()?;
                self.write_text(b'L', context.module_name().unwrap_or_default().as_bytes());
            }
        }
        Some(())
    }

    fn write_collection<'v>(
        &mut self,
        tag: u8,
        value: &Value,
        is_shared: bool,
        mut parts: impl Iterator<Item = &'v Value>,
        binary: &BinaryStrings,
    ) -> Option<()> {
        let (address, start, work) = (value.address()?, self.buffer.len(), self.work.0);
        let noted = value.notes().filter(|_| binary.is_empty()).map(|notes| &notes.digest);
        let known = || self.known.get(&address).map(|(_, digest)| digest);
        let digest = match noted.map_or_else(known, |noted| noted.get()) {
            Some(digest) => *digest,
            None => {
                with_stack(|| parts.try_for_each(|part| self.write(part, binary)))?;
                let digest = Digest::of(&self.buffer[start..]).to_bytes();
                self.work.0 += self.buffer.len() - start;
                self.buffer.truncate(start);
                if let Some(noted) = noted {
                    noted.get_or_init(|| digest);
                } else if is_shared && self.work.0 - work >= LEAST_REMEMBERED {
                    self.known.insert(address, (value.clone(), digest));
                }
                digest
            }
        };
        self.write_word(tag, digest);
        Some(())
    }
}
