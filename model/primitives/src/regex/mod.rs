//! Regular expressions with Ruby's syntax and meaning. All offsets count bytes.

mod class;
mod display;
mod engine;
mod recent;
mod replace;
mod rewrite;
mod sketch;
mod split;

use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{BitOr, Range};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use smol_str::SmolStr;

pub use display::escape;
pub use engine::MAX_STEPS;
use engine::{Names, Program};
pub use replace::{Matches, expand};
use sketch::Sketch;
pub use split::{Separator, split, split_ranges};

/// How deep the groups of a pattern can nest.
pub const MAX_NESTING: usize = 150;
/// How many patterns built at run time each thread keeps compiled.
const CACHE_CAPACITY: usize = 2048;

/// How many bytes of work one search counts as.
const WORK_PER_SEARCH: usize = 1024;

/// The options of a pattern, with the bits of Ruby's `Regexp#options`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// No option.
    pub const NONE: Flags = Flags(0);
    /// `i`: case is ignored.
    pub const IGNORE_CASE: Flags = Flags(1);
    /// `x`: white space and comments are ignored.
    pub const EXTENDED: Flags = Flags(2);
    /// `m`: a dot matches a newline.
    pub const MULTILINE: Flags = Flags(4);
    /// `u`: the pattern is for UTF-8 alone.
    pub const FIXED_ENCODING: Flags = Flags(16);
    /// `n`: the pattern may name bytes that are not text.
    pub const NO_ENCODING: Flags = Flags(32);

    /// The options among Ruby's `bits`.
    pub const fn from_bits(bits: u8) -> Flags {
        Flags(bits & 0b11_0111)
    }

    /// The options as Ruby numbers them.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether all of `other` are set.
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

/// Why a pattern cannot be compiled, or a search cannot finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RegexError {
    /// The pattern, or a replacement that goes with it, is wrong.
    Invalid(String),
    /// A limit on nesting, backtracking or size was passed.
    Limit(&'static str),
    /// The pattern uses this construct, which the engine would not match as Ruby does.
    Unsupported(&'static str),
}

impl fmt::Display for RegexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RegexError::Invalid(message) => f.write_str(message),
            RegexError::Limit(message) => f.write_str(message),
            RegexError::Unsupported(what) => write!(f, "{what} is not supported"),
        }
    }
}

impl std::error::Error for RegexError {}

/// What is searched: text, made from a `&str`, or single bytes, made from a `&[u8]`.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    bytes: &'a [u8],
    utf8: bool,
}

impl<'a> From<&'a str> for Subject<'a> {
    fn from(text: &'a str) -> Subject<'a> {
        Subject { bytes: text.as_bytes(), utf8: true }
    }
}

impl<'a> From<&'a [u8]> for Subject<'a> {
    fn from(bytes: &'a [u8]) -> Subject<'a> {
        Subject { bytes, utf8: false }
    }
}

impl<'a> Subject<'a> {
    /// Text if all `bytes` are ASCII, which is quicker to check than UTF-8, and otherwise bytes.
    #[inline]
    pub fn ascii(bytes: &'a [u8]) -> Subject<'a> {
        Subject { bytes, utf8: bytes.is_ascii() }
    }

    /// The bytes that offsets refer to.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Where the character at `offset` ends. One past the end, if there is none.
    pub fn step(self, offset: usize) -> usize {
        let mut next = offset + 1;
        while self.is_inside_character(next) {
            next += 1;
        }
        next
    }

    /// Where to search on after a search from `offset` has found `matched`.
    pub fn resume(self, offset: usize, matched: Range<usize>) -> usize {
        if matched.is_empty() || matched.end <= offset {
            self.step(matched.end.max(offset))
        } else {
            matched.end
        }
    }

    fn is_inside_character(self, offset: usize) -> bool {
        self.utf8 && self.bytes.get(offset).is_some_and(|byte| byte & 0xC0 == 0x80)
    }
}

/// Where a match and its groups lie. Group 0 is the whole match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captures(SmallVec<[(i32, i32); 4]>);

impl Captures {
    /// A match without groups.
    #[inline]
    pub fn whole(range: Range<usize>) -> Captures {
        Captures(SmallVec::from_buf_and_len([(range.start as i32, range.end as i32); 4], 1))
    }

    /// The number of groups, with the whole match.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Where the whole match lies.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.get(0).unwrap_or(0..0)
    }

    /// Where a group lies, if it exists and took part.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        let &(start, end) = self.0.get(group)?;
        (start >= 0).then(|| start.min(end) as usize..end as usize)
    }

    /// The text of a group in the `subject` that was searched.
    pub fn text<'a>(&self, subject: &'a str, group: usize) -> Option<&'a str> {
        subject.get(self.get(group)?)
    }

    /// Where each group lies, from the whole match on.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> + '_ {
        (0..self.count()).map(|group| self.get(group))
    }
}

/// A regular expression. Clones share the compiled form, and equality is that of source and flags.
///
/// `Display` gives Ruby's `to_s`, as in `(?-mix:a+)`, and `Debug` its `inspect`, as in `/a+/`.
#[derive(Clone)]
pub struct Regex(Arc<Pattern>);

struct Pattern {
    /// No other pattern of this process has it.
    number: u64,
    source: SmolStr,
    flags: Flags,
    /// The text to look for, if the pattern is so plain that it needs no engine.
    literal: OnceLock<Option<Box<[u8]>>>,
    class: OnceLock<Option<class::Class>>,
    /// What each match contains, once the pattern has been found valid.
    required: OnceLock<Sketch>,
    for_text: OnceLock<Result<Program, RegexError>>,
    for_bytes: OnceLock<Result<Program, RegexError>>,
    names: OnceLock<Names>,
    text: OnceLock<String>,
}

thread_local! {
    /// Patterns by the hash of their source and flags.
    static CACHE: RefCell<FxHashMap<u64, Regex>> =
        const { RefCell::new(FxHashMap::with_hasher(FxBuildHasher)) };
}

impl Regex {
    /// Compiles a pattern without options.
    pub fn new(source: &str) -> Result<Regex, RegexError> {
        Regex::with_flags(source, Flags::NONE)
    }

    /// Compiles a pattern, or finds it among those that this thread compiled before.
    pub fn with_flags(source: &str, flags: Flags) -> Result<Regex, RegexError> {
        if let Some(regex) = Regex::cached(source.as_bytes(), flags) {
            return Ok(regex);
        }
        let regex = Regex::lazy(source, flags);
        regex.check()?;
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= CACHE_CAPACITY {
                cache.clear();
            }
            cache.insert(FxBuildHasher.hash_one((source.as_bytes(), flags)), regex.clone());
        });
        Ok(regex)
    }

    /// The pattern that [`Regex::with_flags`] has compiled of these bytes, if this thread still has it.
    pub fn cached(source: &[u8], flags: Flags) -> Option<Regex> {
        CACHE.with_borrow(|cache| {
            let regex = cache.get(&FxBuildHasher.hash_one((source, flags)))?;
            (regex.source().as_bytes() == source && regex.flags() == flags).then(|| regex.clone())
        })
    }

    /// A pattern that is compiled by its first search, which also reports any fault in it.
    pub fn lazy(source: impl Into<SmolStr>, flags: Flags) -> Regex {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Regex(Arc::new(Pattern {
            number: NEXT.fetch_add(1, Ordering::Relaxed),
            source: source.into(),
            flags,
            literal: OnceLock::new(),
            class: OnceLock::new(),
            required: OnceLock::new(),
            for_text: OnceLock::new(),
            for_bytes: OnceLock::new(),
            names: OnceLock::new(),
            text: OnceLock::new(),
        }))
    }

    /// Compiles the pattern now, to learn whether it is valid.
    pub fn check(&self) -> Result<(), RegexError> {
        if self.literal().is_some() { Ok(()) } else { self.program(true).map(drop) }
    }

    /// The pattern as it was given.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The options that it was given.
    pub fn flags(&self) -> Flags {
        self.0.flags
    }

    /// Whether the pattern names characters beyond ASCII, and so cannot search plain bytes.
    pub fn needs_text(&self) -> bool {
        let source = self.source();
        let mut escapes = rewrite::escapes(source);
        !source.is_ascii() || escapes.any(|escape| escape.starts_with(['u', 'p', 'P']))
    }

    /// Whether the pattern names bytes that are not text.
    pub fn needs_bytes(&self) -> bool {
        self.flags().contains(Flags::NO_ENCODING) && !rewrite::escapes_are_text(self.source())
    }

    /// Whether it is plain at a glance that the pattern matches nowhere in `text`, which is UTF-8.
    /// Each search looks first, so this only spares a caller its preparations.
    #[inline]
    pub fn rules_out(&self, text: &[u8]) -> bool {
        self.0.required.get().is_some_and(|required| required.rules_out(text))
    }

    /// Whether the pattern matches anywhere in `subject`.
    pub fn is_match<'a>(&self, subject: impl Into<Subject<'a>>) -> Result<bool, RegexError> {
        Ok(self.search(subject.into(), 0, false, false)?.is_some())
    }

    /// The first match.
    pub fn find<'a>(&self, subject: impl Into<Subject<'a>>) -> Found {
        self.find_from(subject, 0)
    }

    /// The first match that starts at `offset` or later.
    pub fn find_from<'a>(&self, subject: impl Into<Subject<'a>>, offset: usize) -> Found {
        self.search(subject.into(), offset, false, true)
    }

    /// The last match that starts at `offset` or earlier.
    pub fn rfind_from<'a>(&self, subject: impl Into<Subject<'a>>, offset: usize) -> Found {
        let subject = subject.into();
        // The engine's own backward search would not let a match reach beyond `offset`.
        let starts = (0..=offset.min(subject.bytes.len())).rev();
        let mut starts = starts.filter(|&start| !subject.is_inside_character(start));
        starts.find_map(|start| self.match_at(subject, start).transpose()).transpose()
    }

    /// The match that starts exactly at `offset`.
    pub fn match_at<'a>(&self, subject: impl Into<Subject<'a>>, offset: usize) -> Found {
        self.search(subject.into(), offset, true, true)
    }

    /// The names of groups in the pattern's order, each with the numbers of the groups so named.
    pub fn names(&self) -> &[(SmolStr, Vec<usize>)] {
        self.0.names.get_or_init(|| {
            let program = self.source().contains("(?").then(|| self.program(true).ok());
            program.flatten().map(Program::names).unwrap_or_default()
        })
    }

    /// The group that `name` stands for in a match: the last so named that took part, if any did.
    pub fn group_number(&self, name: &str, captures: &Captures) -> Option<usize> {
        let (_, groups) = self.names().iter().find(|(known, _)| known == name)?;
        groups.iter().rfind(|&&group| captures.get(group).is_some()).or(groups.last()).copied()
    }

    #[inline]
    fn literal(&self) -> Option<&[u8]> {
        self.0.literal.get_or_init(|| rewrite::literal(self.source(), self.flags())).as_deref()
    }

    #[inline]
    fn program(&self, utf8: bool) -> Result<&Program, RegexError> {
        match self.0.for_text.get() {
            Some(Ok(program)) if utf8 => Ok(program),
            _ => self.compile(utf8),
        }
    }

    #[inline(never)]
    fn compile(&self, utf8: bool) -> Result<&Program, RegexError> {
        let slot = if utf8 { &self.0.for_text } else { &self.0.for_bytes };
        let program = slot.get_or_init(|| {
            if utf8 && !rewrite::escapes_are_text(self.source()) {
                return Err(RegexError::Invalid(format!(
                    "invalid multibyte escape: /{}/",
                    self.source()
                )));
            }
            let pattern = rewrite::rewrite(self.source(), self.flags());
            let program = pattern.and_then(|text| Program::compile(&text, self.flags(), utf8));
            program.map_err(|error| match error {
                RegexError::Invalid(why) => {
                    RegexError::Invalid(format!("{why}: /{}/", self.source()))
                }
                other => other,
            })
        });
        match program {
            Err(_) if utf8 && self.flags().contains(Flags::NO_ENCODING) => self.program(false),
            program => program.as_ref().map_err(Clone::clone),
        }
    }

    fn search(&self, subject: Subject, at: usize, anchored: bool, capture: bool) -> Found {
        let bytes = subject.bytes;
        let at = if subject.is_inside_character(at) { subject.step(at) } else { at };
        if at > bytes.len() {
            return Ok(None);
        }
        crate::allowance::spend(WORK_PER_SEARCH);
        let Some(text) = self.literal() else {
            let program = self.program(subject.utf8)?;
            let has = |byte| matches!(program.search(&[byte], 0, true, false), Ok(Some(_)));
            let class = self.0.class.get_or_init(|| class::Class::of(self.source(), has));
            return match class.as_ref().filter(|_| !anchored).map(|class| class.find(bytes, at)) {
                Some(Ok(found)) => Ok(found.map(Captures::whole)),
                _ if at == 0 && !anchored && subject.utf8 => {
                    self.search_whole(program, bytes, capture)
                }
                _ => program.search(bytes, at, anchored, capture),
            };
        };
        let start = if anchored {
            bytes[at..].starts_with(text).then_some(at)
        } else {
            memchr::memmem::find(&bytes[at..], text).map(|i| at + i)
        };
        Ok(start.map(|start| Captures::whole(start..start + text.len())))
    }

    /// Searches all of a text, without the engine if that can be spared.
    fn search_whole(&self, program: &Program, text: &[u8], capture: bool) -> Found {
        let required = || Sketch::required(self.source(), self.flags());
        if self.0.required.get_or_init(required).rules_out(text) {
            return Ok(None);
        }
        recent::recall(self.0.number, text, capture, || program.search(text, 0, false, capture))
    }
}

/// The outcome of a search.
pub type Found = Result<Option<Captures>, RegexError>;

impl PartialEq for Regex {
    fn eq(&self, other: &Regex) -> bool {
        self.source() == other.source() && self.flags().bits() & 7 == other.flags().bits() & 7
    }
}

impl Eq for Regex {}

impl Hash for Regex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}
