//! Writing YAML byte for byte as Psych does.

use std::ffi::CString;

use base64::Engine;

use super::emitter::{Event, Kind, NULL_TAG, Style, emit};
use super::plain;
use crate::Scalar;

/// The options of `to_yaml`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WriteOptions {
    /// Spaces for each level, from 2 to 9. Anything else means 2.
    pub indentation: i32,
    /// The column after which to fold, or -1 for none. Longer strings become folded blocks.
    pub line_width: Option<i32>,
    /// Whether to write every tag and use flow style.
    pub canonical: bool,
    /// Whether to start with `%YAML 1.1`.
    pub header: bool,
    /// Whether `Y` and `N` get quotes as `y` and `n` do, which they have since Psych 5.
    pub quotes_capitals: bool,
    /// Whether `y` and `n` go without quotes, as in Ruby 2.3.
    pub plain_letters: bool,
}

/// A node that was written, for an alias to name.
#[derive(Clone, Copy, Debug)]
pub struct Mark(usize);

/// Takes the parts of documents in order, and gives their text.
///
/// Nothing is written before [`Writer::finish`], since a node gets its anchor only when an alias
/// turns up.
#[derive(Default)]
pub struct Writer {
    options: WriteOptions,
    events: Vec<Event>,
    /// What ends each document, sequence and mapping that is open.
    ends: Vec<Kind>,
    anchors: usize,
}

impl Writer {
    /// A writer with nothing in it.
    pub fn new(options: WriteOptions) -> Writer {
        Writer { options, ..Writer::default() }
    }

    fn push(&mut self, kind: Kind, tag: Option<&str>) -> Mark {
        self.events.push(Event {
            kind,
            anchor: 0,
            tag: tag.and_then(|tag| CString::new(tag).ok()),
        });
        Mark(self.events.len() - 1)
    }

    fn scalar(&mut self, text: &str, style: Style, tag: Option<&str>) -> Mark {
        self.push(Kind::Scalar { text: text.into(), style, may_quote: false }, tag)
    }

    /// Starts a document, which holds one node.
    pub fn start_document(&mut self) {
        self.ends.push(Kind::DocumentEnd);
        self.push(Kind::DocumentStart, None);
    }

    /// Starts a sequence.
    pub fn start_sequence(&mut self, tag: Option<&str>) -> Mark {
        self.ends.push(Kind::SequenceEnd);
        self.push(Kind::SequenceStart, tag)
    }

    /// Starts a mapping, whose keys and values follow in turn.
    pub fn start_mapping(&mut self, tag: Option<&str>) -> Mark {
        self.ends.push(Kind::MappingEnd);
        self.push(Kind::MappingStart, tag)
    }

    /// Ends what was started last.
    pub fn end(&mut self) {
        if let Some(end) = self.ends.pop() {
            self.push(end, None);
        }
    }

    /// Writes an alias of an earlier node.
    pub fn alias(&mut self, Mark(target): Mark) {
        if self.events[target].anchor == 0 {
            self.anchors += 1;
            self.events[target].anchor = self.anchors;
        }
        self.events.push(Event {
            kind: Kind::Alias,
            anchor: self.events[target].anchor,
            tag: None,
        });
    }

    /// Writes `nil`.
    pub fn null(&mut self) {
        self.scalar("", Style::Plain, NULL_TAG.to_str().ok());
    }

    /// Writes a text that reads back as a number, a boolean, a symbol or the like.
    pub fn plain(&mut self, text: &str, tag: Option<&str>) -> Mark {
        self.scalar(text, Style::Plain, tag)
    }

    /// Writes a tagged text in single quotes.
    pub fn quoted(&mut self, text: &str, tag: &str) -> Mark {
        self.scalar(text, Style::SingleQuoted, Some(tag))
    }

    /// Writes a string that is not text.
    pub fn binary(&mut self, bytes: &[u8]) {
        self.scalar(
            &base64::prelude::BASE64_STANDARD.encode(bytes),
            Style::Literal,
            Some("!binary"),
        );
    }

    /// Writes a string, in the style that Psych picks for it.
    pub fn string(&mut self, text: &str) {
        if text == "<<" {
            self.quoted(text, "tag:yaml.org,2002:str");
        } else {
            let style = self.style_of(text);
            self.push(Kind::Scalar { text: text.into(), style, may_quote: true }, None);
        }
    }

    fn style_of(&self, text: &str) -> Style {
        let line = text.strip_suffix('\n').unwrap_or(text);
        let is_too_long =
            |width| usize::try_from(width).is_ok_and(|width| text.chars().count() > width);
        let mut chars = text.chars();
        let starts_oddly =
            chars.next().is_some_and(|first| !first.is_alphanumeric() && first != '_');
        if line.strip_suffix('\n').unwrap_or(line).contains('\n') {
            Style::Literal
        } else if matches!(text, "y" | "n") && !self.options.plain_letters
            || matches!(text, "Y" | "N") && self.options.quotes_capitals
        {
            Style::DoubleQuoted
        } else if self.options.line_width.is_some_and(is_too_long) {
            Style::Folded
        } else if starts_oddly && !chars.as_str().contains('"') || text.ends_with("\n\n") {
            Style::DoubleQuoted
        } else if reads_as_other_type(text, line) || is_bad_octal(text) {
            Style::SingleQuoted
        } else {
            Style::Plain
        }
    }

    /// The text of all the documents, or why there can be none.
    pub fn finish(mut self) -> Result<String, String> {
        let escapes = self.hide_astral_characters()?;
        let bytes = emit(&self.events, &self.options)?;
        let text = String::from_utf8(bytes).map_err(|error| error.to_string())?;
        let Some((marker, hidden)) = escapes else { return Ok(text) };
        let escapes = hidden.iter().map(|char| format!("\\U{:08X}", u32::from(*char)));
        let pieces = text.split(&marker).zip(escapes.chain([String::new()]));
        Ok(pieces.map(|(before, escape)| before.to_owned() + &escape).collect())
    }

    /// Ruby's libyaml escapes characters above U+FFFF, and the Rust translation does not. So each
    /// is swapped for two characters that it does escape, and that are as long both before and
    /// after. This gives their escaped text, and the characters to put back.
    fn hide_astral_characters(&mut self) -> Result<Option<(String, Vec<char>)>, String> {
        let is_astral = |char: &char| *char > '\u{ffff}';
        let texts = self.events.iter_mut().filter_map(|event| match &mut event.kind {
            Kind::Scalar { text, .. } if !text.is_ascii() || text.contains("FFFE") => Some(text),
            _ => None,
        });
        let mut texts: Vec<&mut String> = texts.collect();
        let hidden: Vec<char> =
            texts.iter().flat_map(|text| text.chars()).filter(is_astral).collect();
        if hidden.is_empty() {
            return Ok(None);
        }
        let is_unused = |control: &char| {
            let escape = format!("x{:02X}", u32::from(*control));
            texts.iter().all(|text| !text.contains(*control) && !text.contains(&escape))
        };
        let control = ('\x10'..'\x1b').find(is_unused).ok_or("too many control characters")?;
        for text in &mut texts {
            **text = text.replace(|char| is_astral(&char), &format!("\u{fffe}{control}"));
        }
        Ok(Some((format!("\\uFFFE\\x{:02X}", u32::from(control)), hidden)))
    }
}

/// Whether Psych would take `text`, which is `line` with or without a line ending, for no string.
fn reads_as_other_type(text: &str, line: &str) -> bool {
    match plain::resolve(line) {
        Some(Scalar::String(_)) => false,
        Some(Scalar::Null | Scalar::Boolean(_)) => text.len() <= 5,
        _ => text == line,
    }
}

fn is_bad_octal(text: &str) -> bool {
    text.starts_with('0')
        && text.trim_start_matches(|char| ('0'..='7').contains(&char)).starts_with(['8', '9'])
}
