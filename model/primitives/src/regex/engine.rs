//! The one place that calls Oniguruma.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::{self, NonNull};
use std::sync::Once;

use onig_sys as sys;
use smol_str::SmolStr;

use super::{Captures, Flags, MAX_NESTING, RegexError};

/// How often one search may backtrack, before the allowance for the subject's length.
pub const MAX_STEPS: usize = 10_000_000;
/// How much more a search may backtrack for each byte of its subject.
const STEPS_PER_BYTE: usize = 100;
/// How many choices a search may keep open, which bounds its memory.
const MAX_OPEN_CHOICES: u32 = 8_000_000;
/// How deep the engine's parser may recurse. A group costs it two levels.
const MAX_PARSE_DEPTH: u32 = 2 * MAX_NESTING as u32 + 100;

/// The named groups of a pattern, in order, each with the numbers of the groups of that name.
pub type Names = Vec<(SmolStr, Vec<usize>)>;

/// A pattern compiled for one encoding.
pub struct Program(NonNull<sys::re_pattern_buffer>);

// SAFETY: the engine never writes to a compiled pattern, and keeps a search's state on its stack.
unsafe impl Send for Program {}
// SAFETY: as above.
unsafe impl Sync for Program {}

/// The buffers that all searches of a thread reuse.
struct Scratch {
    region: NonNull<sys::OnigRegion>,
    limits: NonNull<sys::OnigMatchParam>,
}

thread_local! {
    static SCRATCH: Scratch = Scratch::new();
}

impl Scratch {
    fn new() -> Scratch {
        // SAFETY: both constructors only allocate, and the result is checked before its use.
        unsafe {
            let region = NonNull::new(sys::onig_region_new()).expect("out of memory");
            let limits = NonNull::new(sys::onig_new_match_param()).expect("out of memory");
            sys::onig_set_match_stack_limit_size_of_match_param(limits.as_ptr(), MAX_OPEN_CHOICES);
            Scratch { region, limits }
        }
    }

    fn captures(&self) -> Captures {
        // SAFETY: after a match the region holds `num_regs` starts and as many ends.
        unsafe {
            let region = self.region.as_ref();
            let spans = 0..region.num_regs as usize;
            Captures(spans.map(|i| (*region.beg.add(i), *region.end.add(i))).collect())
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: both pointers are owned, and freed only here.
        unsafe {
            sys::onig_region_free(self.region.as_ptr(), 1);
            sys::onig_free_match_param(self.limits.as_ptr());
        }
    }
}

impl Program {
    /// Compiles `pattern` for UTF-8 subjects, or else for bytes.
    pub fn compile(pattern: &str, flags: Flags, utf8: bool) -> Result<Program, RegexError> {
        static INITIALIZE: Once = Once::new();
        let (text, bytes) = (&raw mut sys::OnigEncodingUTF8, &raw mut sys::OnigEncodingASCII);
        // SAFETY: the engine's global tables are written here alone, before any other use.
        INITIALIZE.call_once(|| unsafe {
            sys::onig_initialize([text, bytes].as_mut_ptr(), 2);
            sys::onig_set_parse_depth_limit(MAX_PARSE_DEPTH);
        });
        // Ruby's first three option bits are the engine's own.
        let options = u32::from(flags.bits() & 7);
        let mut compiled = ptr::null_mut();
        let null = ptr::null_mut();
        let mut detail = sys::OnigErrorInfo { enc: ptr::null_mut(), par: null, par_end: null };
        let range = pattern.as_bytes().as_ptr_range();
        // SAFETY: the pattern is valid in both encodings and outlives `detail`, which points into
        // it. The message buffer is longer than the engine's longest message.
        unsafe {
            let encoding = if utf8 { text } else { bytes };
            let syntax = &raw mut sys::OnigSyntaxRuby;
            let (start, end) = (range.start, range.end);
            let code =
                sys::onig_new(&mut compiled, start, end, options, encoding, syntax, &mut detail);
            match NonNull::new(compiled) {
                Some(compiled) if code == 0 => Ok(Program(compiled)),
                _ if code == sys::ONIGERR_PARSE_DEPTH_LIMIT_OVER => {
                    Err(RegexError::Limit("a regular expression is nested too deeply"))
                }
                _ => {
                    let mut message = [0; 4 * sys::ONIG_MAX_ERROR_MESSAGE_LEN as usize];
                    let length =
                        sys::onig_error_code_to_str(message.as_mut_ptr(), code, &raw mut detail);
                    let message = String::from_utf8_lossy(&message[..length.max(0) as usize]);
                    Err(RegexError::Invalid(message.into_owned()))
                }
            }
        }
    }

    /// Searches `subject` from `at`, or only there if `anchored`.
    /// Without `capture`, a match has no groups.
    ///
    /// A program for UTF-8 must get valid UTF-8, and `at` on the boundary of a character.
    pub fn search(
        &self,
        subject: &[u8],
        at: usize,
        anchored: bool,
        capture: bool,
    ) -> Result<Option<Captures>, RegexError> {
        if subject.len() > i32::MAX as usize {
            return Err(RegexError::Limit("a text is too long for a regular expression"));
        }
        let steps = c_ulong::try_from(MAX_STEPS + STEPS_PER_BYTE * subject.len());
        let steps = steps.unwrap_or(c_ulong::MAX);
        // An empty slice may point nowhere, and the engine does arithmetic around its pointers.
        let subject = if subject.is_empty() { &b"\0\0"[1..1] } else { subject };
        let (start, end) = (subject.as_ptr(), subject.as_ptr_range().end);
        let at = subject[at..].as_ptr();
        SCRATCH.with(|scratch| {
            let region = if capture { scratch.region.as_ptr() } else { ptr::null_mut() };
            let (program, limits) = (self.0.as_ptr(), scratch.limits.as_ptr());
            // SAFETY: every pointer into the text lies within `subject`, and the scratch buffers
            // belong to this thread, which the search does not call back.
            let code = unsafe {
                sys::onig_set_retry_limit_in_match_of_match_param(limits, steps);
                sys::onig_set_retry_limit_in_search_of_match_param(limits, steps);

                if anchored {
                    sys::onig_match_with_param(program, start, end, at, region, 0, limits)
                } else {
                    sys::onig_search_with_param(program, start, end, at, end, region, 0, limits)
                }
            };
            match code {
                0.. if capture => Ok(Some(scratch.captures())),
                0.. => Ok(Some(Captures::default())),
                sys::ONIG_MISMATCH => Ok(None),
                _ => Err(RegexError::Limit("a regular expression backtracks too much")),
            }
        })
    }

    /// The named groups, in the order of the pattern.
    pub fn names(&self) -> Names {
        unsafe extern "C" fn collect(
            name: *const u8,
            name_end: *const u8,
            count: c_int,
            groups: *mut c_int,
            _: sys::OnigRegex,
            names: *mut c_void,
        ) -> c_int {
            // SAFETY: the engine passes a name, `count` numbers and the pointer given below.
            unsafe {
                let name = std::slice::from_raw_parts(name, name_end.offset_from_unsigned(name));
                let groups = std::slice::from_raw_parts(groups, count as usize);
                let groups = groups.iter().map(|&group| group as usize).collect();
                (*names.cast::<Names>()).push((String::from_utf8_lossy(name).into(), groups));
            }
            0
        }
        let mut names = Names::new();
        // SAFETY: `names` outlives the call, and only `collect` uses the pointer.
        unsafe { sys::onig_foreach_name(self.0.as_ptr(), Some(collect), (&raw mut names).cast()) };
        names.sort_by_key(|(_, groups)| groups.first().copied());
        names
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the pattern is owned, and freed only here.
        unsafe { sys::onig_free(self.0.as_ptr()) }
    }
}
