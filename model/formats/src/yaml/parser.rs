//! A safe face on the parser of libyaml, whose Rust translation keeps the raw pointers of its C
//! interface.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;

use libyaml_rs as sys;

use crate::{Error, ErrorKind};

/// What the parser met. Starts and ends of streams and documents are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Alias,
    /// A scalar whose text still has to be resolved to a type.
    Scalar,
    /// A scalar in quotes or in a block, with no tag.
    Quoted,
    SequenceStart,
    MappingStart,
    /// The end of a sequence, a mapping or a document.
    End,
    StreamEnd,
}

/// One event of the parser, which owns its strings.
pub(super) struct Event {
    pub kind: Kind,
    /// The bytes of the text that it stands for.
    pub start: usize,
    pub end: usize,
    raw: sys::yaml_event_t,
}

impl Event {
    /// The anchor that the node defines, or that the alias names.
    pub fn anchor(&self) -> Option<&str> {
        // SAFETY: `kind` tells which member of the union is set, and the event owns the string.
        unsafe {
            c_str(match self.kind {
                Kind::Alias => self.raw.data.alias.anchor,
                Kind::Scalar | Kind::Quoted => self.raw.data.scalar.anchor,
                Kind::SequenceStart => self.raw.data.sequence_start.anchor,
                Kind::MappingStart => self.raw.data.mapping_start.anchor,
                Kind::End | Kind::StreamEnd => return None,
            })
        }
    }

    pub fn tag(&self) -> Option<&str> {
        // SAFETY: as in `anchor`.
        unsafe {
            c_str(match self.kind {
                Kind::Scalar => self.raw.data.scalar.tag,
                Kind::SequenceStart => self.raw.data.sequence_start.tag,
                Kind::MappingStart => self.raw.data.mapping_start.tag,
                _ => return None,
            })
        }
    }

    /// The text of a scalar, and nothing for other events.
    pub fn text(&self) -> &str {
        if !matches!(self.kind, Kind::Scalar | Kind::Quoted) {
            return "";
        }
        // SAFETY: a scalar event owns `length` bytes at `value`, which is never null.
        let bytes = unsafe {
            let scalar = self.raw.data.scalar;
            std::slice::from_raw_parts(scalar.value, scalar.length as usize)
        };
        // The input is UTF-8, and libyaml refuses escapes that are not characters.
        str::from_utf8(bytes).unwrap_or_default()
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: libyaml filled the event, and nothing else frees it.
        unsafe { sys::yaml_event_delete(&mut self.raw) }
    }
}

/// # Safety
/// `pointer` is null, or points at a string that ends in a zero and lives for `'a`.
unsafe fn c_str<'a>(pointer: *const u8) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) }.to_str().ok())?
}

/// A stream of events from a text.
pub(super) struct Parser<'a> {
    pub text: &'a str,
    /// How many bytes of a byte-order mark libyaml does not see.
    pub skipped: usize,
    /// On the heap and reached only by pointer, because libyaml keeps its address.
    raw: *mut sys::yaml_parser_t,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parser<'a> {
        let skipped = crate::byte_order_mark_len(text);
        let input = &text[skipped..];
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: initialising fills the memory and cannot fail, and `text` outlives the parser.
        unsafe {
            let _ = sys::yaml_parser_initialize(raw);
            sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw, input.as_ptr(), input.len() as u64);
        }
        Parser { text, skipped, raw }
    }

    pub fn next(&mut self) -> Result<Event, Box<Error>> {
        loop {
            let mut raw = MaybeUninit::uninit();
            // SAFETY: the parser is initialised, and fills the event when it succeeds.
            let raw = unsafe {
                if !sys::yaml_parser_parse(self.raw, raw.as_mut_ptr()).ok {
                    return Err(self.error());
                }
                raw.assume_init()
            };
            let (start, end) = (self.offset(raw.start_mark), self.offset(raw.end_mark));
            let mut event = Event { kind: Kind::End, start, end, raw };
            event.kind = match event.raw.type_ {
                sys::YAML_STREAM_START_EVENT | sys::YAML_DOCUMENT_START_EVENT => continue,
                sys::YAML_STREAM_END_EVENT | sys::YAML_NO_EVENT => Kind::StreamEnd,
                sys::YAML_ALIAS_EVENT => Kind::Alias,
                // SAFETY: the event is a scalar.
                sys::YAML_SCALAR_EVENT => match unsafe { event.raw.data.scalar.quoted_implicit } {
                    true => Kind::Quoted,
                    false => Kind::Scalar,
                },
                sys::YAML_SEQUENCE_START_EVENT => Kind::SequenceStart,
                sys::YAML_MAPPING_START_EVENT => Kind::MappingStart,
                _ => Kind::End,
            };
            return Ok(event);
        }
    }

    fn offset(&self, mark: sys::yaml_mark_t) -> usize {
        self.skipped + mark.index as usize
    }

    fn error(&self) -> Box<Error> {
        // SAFETY: the parser is initialised, and its messages are static strings or null.
        let (state, problem, context) = unsafe {
            let state = &**self.raw;
            (state, c_str(state.problem.cast()), c_str(state.context.cast()))
        };
        let mut message = problem.unwrap_or("the text is not YAML").to_owned();
        if problem == Some(NO_TOKEN)
            && let Some(found) = self.text[self.offset(state.problem_mark)..].chars().next()
        {
            message = format!("nothing can start with {found:?}");
        } else if let Some(context) = context {
            message += &format!(" {context}");
            if state.context_mark.line != state.problem_mark.line {
                message += &format!(" that starts on line {}", state.context_mark.line + 1);
            }
        }
        let offset = match state.error {
            sys::YAML_READER_ERROR => self.skipped + state.problem_offset as usize,
            _ => self.offset(state.problem_mark),
        };
        let mut error = Error::new(ErrorKind::Syntax, message, self.text, offset);
        error.hint = (problem == Some(NO_COLON))
            .then_some("a key needs a colon and then a blank, as in `key: value`");
        error
    }
}

// libyaml has no codes for its problems but these constants.
const NO_TOKEN: &str = "found character that cannot start any token";
const NO_COLON: &str = "could not find expected ':'";

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialised the parser, and nothing uses it after this.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}
