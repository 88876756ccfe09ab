//! From libyaml's events to values: tags, anchors and merge keys.

use bunraku_primitives::base64::decode_leniently;
use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;

use super::parser::{Event, Kind, Parser};
use super::plain;
use crate::{Builder, Document, Error, ErrorKind, MAX_DEPTH, Refusal, Scalar};

type Result<T> = std::result::Result<T, Box<Error>>;

/// How many values the aliases of one document may stand for, all told.
pub const MAX_ALIASED_NODES: usize = 5_000_000;

const STANDARD_TAG: &str = "tag:yaml.org,2002:";

/// The options of `YAML.safe_load` that do not concern the builder.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Whether aliases are allowed.
    pub aliases: bool,
}

/// Reads the first document of `text`, with aliases. The rest of the text is not looked at.
pub fn read<B: Builder>(text: &str, builder: &mut B) -> Result<Document<B::Value>> {
    read_with(text, builder, ReadOptions { aliases: true })
}

/// Reads the first document of `text` with options.
pub fn read_with<B: Builder>(
    text: &str,
    builder: &mut B,
    options: ReadOptions,
) -> Result<Document<B::Value>> {
    let mut reader = Reader::new(text, builder, options);
    let value = match reader.document()? {
        Some(value) => value,
        None => reader.builder.scalar(Scalar::Null).map_err(|why| Error::refused(why, text, 0))?,
    };
    Ok(Document { value, had_byte_order_mark: reader.parser.skipped > 0 })
}

/// Reads up to `limit` documents of `text`.
pub fn read_all<B: Builder>(
    text: &str,
    builder: &mut B,
    options: ReadOptions,
    limit: usize,
) -> Result<Vec<B::Value>> {
    let mut reader = Reader::new(text, builder, options);
    std::iter::from_fn(|| reader.document().transpose()).take(limit).collect()
}

/// A value that an alias can name, with the size and depth that each use of it adds.
struct Anchor<V> {
    value: V,
    nodes: usize,
    height: usize,
}

struct Reader<'a, B: Builder> {
    parser: Parser<'a>,
    builder: &'a mut B,
    options: ReadOptions,
    /// An anchor is `None` while its own content is being read.
    anchors: FxHashMap<String, Option<Anchor<B::Value>>>,
    nodes: usize,
    aliased_nodes: usize,
    /// The greatest depth reached within the innermost anchored node.
    deepest: usize,
}

impl<'a, B: Builder> Reader<'a, B> {
    fn new(text: &'a str, builder: &'a mut B, options: ReadOptions) -> Self {
        let (parser, anchors) = (Parser::new(text), FxHashMap::default());
        Reader { parser, builder, options, anchors, nodes: 0, aliased_nodes: 0, deepest: 0 }
    }

    fn error(&self, kind: ErrorKind, message: impl Into<String>, event: &Event) -> Box<Error> {
        Error::new(kind, message, self.parser.text, event.start)
    }

    fn allowed<T>(&self, built: std::result::Result<T, Refusal>, event: &Event) -> Result<T> {
        built.map_err(|refusal| Error::refused(refusal, self.parser.text, event.start))
    }

    fn document(&mut self) -> Result<Option<B::Value>> {
        self.anchors.clear();
        let Some(root) = self.child()? else { return Ok(None) };
        let value = self.node(&root, 0, false)?;
        self.parser.next()?;
        Ok(Some(value))
    }

    /// The event that starts the next node, unless the enclosing one ends.
    fn child(&mut self) -> Result<Option<Event>> {
        let event = self.parser.next()?;
        Ok((!matches!(event.kind, Kind::End | Kind::StreamEnd)).then_some(event))
    }

    fn reach(&mut self, depth: usize, event: &Event) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        match depth > MAX_DEPTH {
            true => Err(Error::too_deep(MAX_DEPTH, self.parser.text, event.start)),
            false => Ok(()),
        }
    }

    fn node(&mut self, event: &Event, depth: usize, is_key: bool) -> Result<B::Value> {
        let Some(name) = event.anchor() else { return self.content(event, depth, is_key) };
        if event.kind == Kind::Alias {
            return self.alias(name, event, depth);
        }
        self.anchors.insert(name.to_owned(), None);
        let (nodes_before, deepest_before) = (self.nodes, std::mem::take(&mut self.deepest));
        let value = self.content(event, depth, is_key)?;
        let (nodes, height) = (self.nodes - nodes_before, self.deepest - depth);
        self.deepest = self.deepest.max(deepest_before);
        if let Some(slot @ None) = self.anchors.get_mut(name) {
            *slot = Some(Anchor { value: value.clone(), nodes, height });
        }
        Ok(value)
    }

    fn alias(&mut self, name: &str, event: &Event, depth: usize) -> Result<B::Value> {
        let (kind, problem) = match self.anchors.get(name) {
            _ if !self.options.aliases => (ErrorKind::BadAlias, "is not allowed here"),
            None => (ErrorKind::BadAlias, "names no earlier anchor"),
            Some(None) => (ErrorKind::Unsupported, "is inside the value that it names"),
            Some(Some(anchor)) => {
                let (value, height) = (anchor.value.clone(), anchor.height);
                self.nodes += anchor.nodes;
                self.aliased_nodes += anchor.nodes;
                if self.aliased_nodes > MAX_ALIASED_NODES {
                    let message = format!("aliases expand to more than {MAX_ALIASED_NODES} values");
                    return Err(self.error(ErrorKind::Limit, message, event));
                }
                return self.reach(depth + height, event).map(|()| value);
            }
        };
        Err(self.error(kind, format!("the alias '*{name}' {problem}"), event))
    }

    fn content(&mut self, event: &Event, depth: usize, is_key: bool) -> Result<B::Value> {
        // A long string weighs as much as many small values once its aliases are written out.
        self.nodes += 1 + (event.end - event.start) / 64;
        self.reach(depth, event)?;
        let value = match event.kind {
            Kind::SequenceStart => with_stack(|| self.sequence(event, depth + 1))?,
            Kind::MappingStart => with_stack(|| self.mapping(depth + 1))?,
            _ => self.scalar(event, is_key)?,
        };
        match event.tag().and_then(|tag| tagged_class(tag, event.kind)) {
            Some(class) => {
                let object = self.builder.object(class, value);
                self.allowed(object, event)
            }
            None => Ok(value),
        }
    }

    fn scalar(&mut self, event: &Event, is_key: bool) -> Result<B::Value> {
        let text = event.text();
        let bytes;
        let scalar = match event.tag().map(short_tag) {
            _ if event.kind == Kind::Quoted => Some(Scalar::String(text)),
            Some("str" | "ruby/string") => Some(Scalar::String(text)),
            Some("binary") => {
                bytes = decode_leniently(text.as_bytes());
                Some(Scalar::Bytes(&bytes))
            }
            Some("float") => match plain::resolve(text) {
                Some(Scalar::Integer(whole)) => Some(Scalar::Float(whole as f64)),
                Some(float @ Scalar::Float(_)) => Some(float),
                _ if text.contains(|char: char| char.is_ascii_digit()) => {
                    text.trim().parse().ok().map(Scalar::Float)
                }
                _ => None,
            },
            Some(tag) if tag.starts_with("ruby/sym") => Some(Scalar::Symbol(text)),
            Some(tag) if tag.starts_with("ruby/") => Some(Scalar::String(text)),
            _ => {
                if let Some(sample) = plain::sample_of_shape(text) {
                    let built = self.builder.scalar(sample);
                    self.allowed(built, event)?;
                }
                plain::resolve(text)
            }
        };
        let Some(scalar) = scalar else {
            return Err(self.error(ErrorKind::Syntax, format!("'{text}' is not a number"), event));
        };
        let built = if is_key { self.builder.key(scalar) } else { self.builder.scalar(scalar) };
        self.allowed(built, event)
    }

    fn items(&mut self, depth: usize) -> Result<Vec<B::Value>> {
        let mut items = Vec::new();
        while let Some(item) = self.child()? {
            items.push(self.node(&item, depth, false)?);
        }
        Ok(items)
    }

    fn sequence(&mut self, event: &Event, depth: usize) -> Result<B::Value> {
        let items = self.items(depth)?;
        if event.tag().map(short_tag) != Some("omap") {
            return Ok(self.builder.array(items));
        }
        let entries = self.all_entries(items.iter()).ok_or_else(|| {
            self.error(ErrorKind::Syntax, "each item of an ordered map must be a mapping", event)
        })?;
        Ok(self.builder.hash(entries))
    }

    /// The entries of all the `hashes` in a row, if they all are hashes.
    fn all_entries<'v>(
        &mut self,
        hashes: impl Iterator<Item = &'v B::Value>,
    ) -> Option<Vec<(B::Value, B::Value)>>
    where
        B::Value: 'v,
    {
        let mut all = Vec::new();
        for hash in hashes {
            all.append(&mut self.builder.entries(hash)?);
        }
        Some(all)
    }

    fn mapping(&mut self, depth: usize) -> Result<B::Value> {
        let mut entries = Vec::new();
        while let Some(key_event) = self.child()? {
            let key = self.node(&key_event, depth, true)?;
            let is_merge = key_event.text() == "<<"
                && key_event.tag().and_then(|tag| tag.strip_prefix(STANDARD_TAG)) != Some("str");
            let event = self.parser.next()?;
            let (value, merged) = if !is_merge {
                (self.node(&event, depth, false)?, None)
            } else if event.kind == Kind::SequenceStart && event.anchor().is_none() {
                // The first of several hashes wins, so it goes last.
                let items = self.items(depth + 1)?;
                let merged = self.all_entries(items.iter().rev());
                (self.builder.array(items), merged)
            } else {
                let value = self.node(&event, depth, false)?;
                let merged = self.builder.entries(&value);
                (value, merged)
            };
            match merged {
                Some(merged) => entries.extend(merged),
                None => entries.push((key, value)),
            }
        }
        Ok(self.builder.hash(entries))
    }
}

/// A tag without the prefix that marks it as standard or local, which Psych treats alike.
fn short_tag(tag: &str) -> &str {
    tag.strip_prefix(STANDARD_TAG).or(tag.strip_prefix('!')).unwrap_or(tag)
}

/// The Ruby class that Psych would load for a tag. It ignores tags that it does not know.
fn tagged_class(tag: &str, kind: Kind) -> Option<&str> {
    let tag = short_tag(tag);
    let (family, class) = tag.split_once(':').unwrap_or((tag, ""));
    let named_or = |default| Some(if class.is_empty() { default } else { class });
    match (family, kind) {
        ("ruby/object", Kind::MappingStart) if class == "Hash" => None,
        ("ruby/object", Kind::MappingStart) => named_or("Object"),
        ("ruby/object", Kind::Scalar) => named_or("Object"),
        ("ruby/struct", Kind::MappingStart) => named_or("Struct"),
        ("ruby/exception", Kind::MappingStart) => named_or("Exception"),
        ("ruby/range", _) => Some("Range"),
        ("ruby/regexp", Kind::Scalar) => Some("Regexp"),
        ("ruby/class" | "ruby/module", Kind::Scalar) => Some("Module"),
        ("set", Kind::MappingStart) => Some("Psych::Set"),
        ("omap", Kind::MappingStart) => Some("Psych::Omap"),
        (
            "str"
            | "seq"
            | "map"
            | "ruby/string"
            | "ruby/array"
            | "ruby/hash"
            | "ruby/hash-with-ivars"
            | "ruby/marshalable",
            _,
        ) => (!class.is_empty()).then_some(class),
        _ => None,
    }
}
