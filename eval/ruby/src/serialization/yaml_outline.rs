//! YAML texts that have been parsed before. Each heap of a fleet loads the same files, and making
//! its values takes a fraction of the time that parsing does.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bunraku_formats::yaml::{self, ReadOptions};
use bunraku_formats::{Builder, Refusal, Scalar};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How much text is kept, with outlines of about twice its size.
const MOST_BYTES: usize = 4 << 20;
/// What a text takes up besides.
const OVERHEAD: usize = 256;

/// The calls that reading a text makes of a builder. A value is the position of its call.
#[derive(Default)]
pub(super) struct Outline {
    /// Whether aliases were allowed, and how many documents were asked for.
    reading: (bool, usize),
    parts: Vec<Part>,
    /// The text of all strings and symbols in a row.
    texts: String,
    /// The items of all arrays, and the keys and values of all hashes, in a row.
    members: Vec<usize>,
    documents: Vec<usize>,
}

enum Part {
    String(Range<usize>),
    Key(Range<usize>),
    Symbol(Range<usize>),
    Other(Box<Scalar<'static>>),
    Array(Range<usize>),
    Hash(Range<usize>),
    Object(Box<(String, usize)>),
}

struct Known {
    outlines: FxHashMap<Box<str>, Arc<Outline>>,
    bytes: usize,
}

static KNOWN: Mutex<Known> =
    Mutex::new(Known { outlines: FxHashMap::with_hasher(FxBuildHasher), bytes: 0 });

impl Outline {
    /// The outline of up to `limit` documents, unless the text is faulty or too long to keep.
    pub fn of(text: &str, options: ReadOptions, limit: usize) -> Option<Arc<Outline>> {
        if text.len() > MOST_BYTES / 4 {
            return None;
        }
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let reading = (options.aliases, limit);
        if let Some(outline) = known().outlines.get(text).filter(|it| it.reading == reading) {
            return Some(outline.clone());
        }
        let mut outline = Outline { reading, ..Outline::default() };
        outline.documents = yaml::read_all(text, &mut outline, options, limit).ok()?;
        // Merge keys can make an outline far larger than its text.
        let bytes = OVERHEAD + text.len().max(outline.members.len() * size_of::<usize>());
        let (outline, mut known) = (Arc::new(outline), known());
        if known.bytes + bytes > MOST_BYTES {
            known.outlines.clear();
            known.bytes = 0;
        }
        if bytes <= MOST_BYTES {
            known.bytes += bytes;
            known.outlines.insert(text.into(), outline.clone());
        }
        Some(outline)
    }

    /// The documents as `builder` makes them. It must make no other keys than strings its own way.
    pub fn build<B: Builder>(&self, builder: &mut B) -> Result<Vec<B::Value>, Refusal> {
        let mut made = Vec::<B::Value>::with_capacity(self.parts.len());
        for part in &self.parts {
            let (text, value) =
                (|at: &Range<_>| &self.texts[at.clone()], |at: usize| made[at].clone());
            let members = |at: &Range<usize>| &self.members[at.clone()];
            let new = match part {
                Part::String(at) => builder.scalar(Scalar::String(text(at)))?,
                Part::Key(at) => builder.key(Scalar::String(text(at)))?,
                Part::Symbol(at) => builder.scalar(Scalar::Symbol(text(at)))?,
                Part::Other(scalar) => builder.scalar(Scalar::clone(scalar))?,
                Part::Array(at) => builder.array(members(at).iter().map(|&at| value(at)).collect()),
                Part::Hash(at) => builder.hash(
                    pairs(members(at)).map(|(key, item)| (value(key), value(item))).collect(),
                ),
                Part::Object(object) => builder.object(&object.0, value(object.1))?,
            };
            made.push(new);
        }
        Ok(self.documents.iter().map(|&at| made[at].clone()).collect())
    }

    fn add(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    fn add_text(&mut self, text: &str) -> Range<usize> {
        self.texts.push_str(text);
        self.texts.len() - text.len()..self.texts.len()
    }

    fn add_members(&mut self, members: impl IntoIterator<Item = usize>) -> Range<usize> {
        let start = self.members.len();
        self.members.extend(members);
        start..self.members.len()
    }
}

fn pairs(members: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    members.as_chunks().0.iter().map(|&[key, item]| (key, item))
}

impl Builder for Outline {
    type Value = usize;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<usize, Refusal> {
        let other = |scalar| Part::Other(Box::new(scalar));
        let part = match scalar {
            Scalar::String(text) => Part::String(self.add_text(text)),
            Scalar::Symbol(text) => Part::Symbol(self.add_text(text)),
            Scalar::Null => other(Scalar::Null),
            Scalar::Boolean(truth) => other(Scalar::Boolean(truth)),
            Scalar::Integer(number) => other(Scalar::Integer(number)),
            Scalar::BigInteger(number) => other(Scalar::BigInteger(number)),
            Scalar::Float(number) => other(Scalar::Float(number)),
            Scalar::Date(date) => other(Scalar::Date(date)),
            Scalar::Time(instant, offset) => other(Scalar::Time(instant, offset)),
            // Too rare to be worth a part. Such a text is parsed each time.
            Scalar::Bytes(_) => return Err(Refusal(String::new())),
        };
        Ok(self.add(part))
    }

    fn key(&mut self, scalar: Scalar<'_>) -> Result<usize, Refusal> {
        let Scalar::String(text) = scalar else { return self.scalar(scalar) };
        let text = self.add_text(text);
        Ok(self.add(Part::Key(text)))
    }

    fn array(&mut self, items: Vec<usize>) -> usize {
        let members = self.add_members(items);
        self.add(Part::Array(members))
    }

    fn hash(&mut self, entries: Vec<(usize, usize)>) -> usize {
        let members = self.add_members(entries.into_iter().flat_map(<[usize; 2]>::from));
        self.add(Part::Hash(members))
    }

    fn entries(&mut self, value: &usize) -> Option<Vec<(usize, usize)>> {
        let Part::Hash(at) = &self.parts[*value] else { return None };
        Some(pairs(&self.members[at.clone()]).collect())
    }

    fn object(&mut self, class: &str, content: usize) -> Result<usize, Refusal> {
        Ok(self.add(Part::Object(Box::new((class.to_owned(), content)))))
    }
}
