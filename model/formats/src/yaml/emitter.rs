//! A safe face on the emitter of libyaml.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use libyaml_rs as sys;

use super::WriteOptions;

/// How a scalar should be written. The emitter falls back on quotes where it must.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
}

pub(super) enum Kind {
    DocumentStart,
    DocumentEnd,
    Alias,
    /// With `may_quote`, quotes do not change the type and so call for no tag.
    Scalar {
        text: String,
        style: Style,
        may_quote: bool,
    },
    SequenceStart,
    SequenceEnd,
    MappingStart,
    MappingEnd,
}

pub(super) struct Event {
    pub kind: Kind,
    /// The number of the anchor that the node defines or the alias names, or 0.
    pub anchor: usize,
    pub tag: Option<CString>,
}

/// The text of a stream of events, or libyaml's complaint about them.
pub(super) fn emit(events: &[Event], options: &WriteOptions) -> Result<Vec<u8>, String> {
    /// # Safety
    /// `output` points at a `Vec<u8>` that nothing else uses, and `bytes` at `size` bytes.
    unsafe fn append(output: *mut c_void, bytes: *mut u8, size: u64) -> i32 {
        // SAFETY: the caller's promise.
        unsafe {
            (*output.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(bytes, size as usize))
        };
        1
    }

    let mut output = Vec::<u8>::new();
    let (mut emitter, mut raw) =
        (MaybeUninit::<sys::yaml_emitter_t>::uninit(), MaybeUninit::uninit());
    let (emitter, raw) = (emitter.as_mut_ptr(), raw.as_mut_ptr());
    // SAFETY: the emitter is initialised first and deleted last, and neither it nor `output` moves
    // meanwhile. Each event is filled before it is emitted, and the emitter then owns its content.
    let problem = unsafe {
        let _ = sys::yaml_emitter_initialize(emitter);
        sys::yaml_emitter_set_output(emitter, append, (&raw mut output).cast());
        sys::yaml_emitter_set_unicode(emitter, true);
        sys::yaml_emitter_set_indent(emitter, options.indentation);
        sys::yaml_emitter_set_width(emitter, options.line_width.unwrap_or(0));
        sys::yaml_emitter_set_canonical(emitter, options.canonical);
        let send = |filled: bool| filled && sys::yaml_emitter_emit(emitter, raw).ok;
        let is_done =
            send(sys::yaml_stream_start_event_initialize(raw, sys::YAML_UTF8_ENCODING).ok)
                && events.iter().all(|event| send(fill(raw, event, options)))
                && send(sys::yaml_stream_end_event_initialize(raw).ok);
        let problem = (!is_done).then(|| match (&*emitter).problem {
            problem if problem.is_null() => "the value cannot be written as YAML".to_owned(),
            problem => CStr::from_ptr(problem.cast()).to_string_lossy().into_owned(),
        });
        sys::yaml_emitter_delete(emitter);
        problem
    };
    problem.map_or(Ok(output), Err)
}

/// # Safety
/// `raw` points at room for an event.
unsafe fn fill(raw: *mut sys::yaml_event_t, event: &Event, options: &WriteOptions) -> bool {
    let anchor = (event.anchor > 0).then(|| format!("{}\0", event.anchor));
    let anchor = anchor.as_ref().map_or(ptr::null(), |anchor| anchor.as_ptr());
    let tag: *const u8 = event.tag.as_ref().map_or(ptr::null(), |tag| tag.as_ptr().cast());
    let untagged = tag.is_null();
    // SAFETY: the strings end in a zero or come with their length, and libyaml copies them.
    let filled = unsafe {
        match &event.kind {
            Kind::DocumentStart => {
                // The type cannot be built outside its crate, and holds two integers.
                let mut version: sys::yaml_version_directive_t = std::mem::zeroed();
                (version.major, version.minor) = (1, 1);
                let version = if options.header { &raw mut version } else { ptr::null_mut() };
                sys::yaml_document_start_event_initialize(
                    raw,
                    version,
                    ptr::null_mut(),
                    ptr::null_mut(),
                    false,
                )
            }
            Kind::DocumentEnd => sys::yaml_document_end_event_initialize(raw, true),
            Kind::Alias => sys::yaml_alias_event_initialize(raw, anchor),
            Kind::Scalar { text, style, may_quote } => {
                let Ok(length) = i32::try_from(text.len()) else { return false };
                let style = match style {
                    Style::Plain => sys::YAML_PLAIN_SCALAR_STYLE,
                    Style::SingleQuoted => sys::YAML_SINGLE_QUOTED_SCALAR_STYLE,
                    Style::DoubleQuoted => sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE,
                    Style::Literal => sys::YAML_LITERAL_SCALAR_STYLE,
                    Style::Folded => sys::YAML_FOLDED_SCALAR_STYLE,
                };
                // Null has a tag, which shows only where its empty text needs quotes.
                let may_be_plain = untagged || event.tag.as_deref() == Some(NULL_TAG);
                sys::yaml_scalar_event_initialize(
                    raw,
                    anchor,
                    tag,
                    text.as_ptr(),
                    length,
                    may_be_plain,
                    *may_quote,
                    style,
                )
            }
            Kind::SequenceStart => sys::yaml_sequence_start_event_initialize(
                raw,
                anchor,
                tag,
                untagged,
                sys::YAML_BLOCK_SEQUENCE_STYLE,
            ),
            Kind::SequenceEnd => sys::yaml_sequence_end_event_initialize(raw),
            Kind::MappingStart => sys::yaml_mapping_start_event_initialize(
                raw,
                anchor,
                tag,
                untagged,
                sys::YAML_BLOCK_MAPPING_STYLE,
            ),
            Kind::MappingEnd => sys::yaml_mapping_end_event_initialize(raw),
        }
    };
    filled.ok
}

pub(super) const NULL_TAG: &CStr = c"tag:yaml.org,2002:null";
