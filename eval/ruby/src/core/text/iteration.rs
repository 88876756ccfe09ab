//! Going through the characters, bytes, lines and successors of a string.

use std::ops::Range as Span;

use bunraku_primitives::regex::Regex;
use bunraku_primitives::text;
use memchr::memmem;

use super::characters::Characters;
use super::encoding::{self, compatible_str};
use super::pattern::regex_error;
use super::{part, reshaping};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "chars" (0) => |vm, this, args| list(vm, this, args, chars),
    "bytes" (0) => |vm, this, args| list(vm, this, args, bytes),
    "codepoints" (0) => |vm, this, args| list(vm, this, args, code_points),
    "grapheme_clusters" (0) => |vm, this, args| list(vm, this, args, graphemes),
    "lines" (0..=2) => |vm, this, args| list(vm, this, args, lines),
    "each_char" (0) => |vm, this, args| each(vm, this, args, "each_char", chars),
    "each_byte" (0) => |vm, this, args| each(vm, this, args, "each_byte", bytes),
    "each_codepoint" (0) => |vm, this, args| each(vm, this, args, "each_codepoint", code_points),
    "each_grapheme_cluster" (0) => |vm, this, args| {
        each(vm, this, args, "each_grapheme_cluster", graphemes)
    },
    "each_line" (0..=2) => |vm, this, args| each(vm, this, args, "each_line", lines),
    "upto" (1..=2) => upto,
}

type Items = fn(&mut Vm<'_>, &Str, Args<'_>) -> Result<Vec<Value>>;

fn list(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, items: Items) -> Result {
    let items = items(vm, this, args)?;
    yield_or_collect(vm, this, args.block, items)
}

fn each(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, method: &str, items: Items) -> Result {
    if args.block.is_some() {
        list(vm, this, args, items)
    } else {
        vm.enumerator(&this.into(), method, args)
    }
}

/// Gives `items` to the block and returns `this`, or without a block returns them.
pub(super) fn yield_or_collect(
    vm: &mut Vm<'_>,
    this: &Str,
    block: Option<&Proc>,
    items: Vec<Value>,
) -> Result {
    let Some(block) = block else { return Ok(items.into()) };
    items.into_iter().try_for_each(|item| block.call1(vm, &item).map(drop))?;
    Ok(this.into())
}

fn parts(vm: &Vm<'_>, this: &Str, spans: impl Iterator<Item = Span<usize>>) -> Result<Vec<Value>> {
    let spans: Vec<_> = spans.take(crate::limits::MAX_LENGTH + 1).collect();
    vm.check_length(spans.len())?;
    Ok(spans.into_iter().map(|span| part(this, span).into()).collect())
}

fn chars(vm: &mut Vm<'_>, this: &Str, _: Args<'_>) -> Result<Vec<Value>> {
    parts(vm, this, Characters::of(this).ranges())
}

fn bytes(vm: &mut Vm<'_>, this: &Str, _: Args<'_>) -> Result<Vec<Value>> {
    vm.check_length(this.len())?;
    Ok(this.bytes().iter().copied().map(Value::from).collect())
}

fn code_points(vm: &mut Vm<'_>, this: &Str, _: Args<'_>) -> Result<Vec<Value>> {
    vm.check_length(Characters::of(this).count())?;
    Ok(encoding::code_points(vm, this)?.into_iter().map(Value::from).collect())
}

fn graphemes(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Vec<Value>> {
    let Some(text) = this.as_str().filter(|_| this.encoding() == Encoding::Utf8) else {
        return chars(vm, this, args);
    };
    let cluster = Regex::new(r"\X").map_err(|error| regex_error(vm, error))?;
    parts(vm, this, cluster.matches(&*text).flatten().map(|captures| captures.range()))
}

fn lines(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Vec<Value>> {
    encoding::need_ascii_superset(vm, this)?;
    let chomp = args.keyword("chomp").is_some_and(|chomp| chomp.is_truthy());
    let separator = match args.positional().first() {
        None => "\n".into(),
        Some(Value::Nil) => return Ok(vec![this.copy().into()]),
        Some(separator) => compatible_str(vm, this, separator)?,
    };
    let (bytes, separator) = (this.bytes(), separator.bytes());
    let finder = memmem::Finder::new(&*separator);
    let mut next = 0;
    let spans = std::iter::from_fn(|| {
        let start = Some(next).filter(|&start| start < bytes.len())?;
        let rest = &bytes[start..];
        let ending = match finder.needle() {
            b"" if vm.has(Change::ChompedParagraphs) => {
                paragraph_ending(rest).map(|(start, end)| (text::chomp_length(&rest[..start]), end))
            }
            b"" => paragraph_ending(rest),
            b"\n" => {
                finder.find(rest).map(|at| (at - usize::from(rest[..at].ends_with(b"\r")), at + 1))
            }
            needle => finder.find(rest).map(|at| (at, at + needle.len())),
        };
        let (chomped, whole) = ending.unwrap_or((rest.len(), rest.len()));
        next = start + whole;
        while separator.is_empty()
            && let length @ 1.. = newline_length(&bytes[next..])
        {
            next += length;
        }
        Some(start..start + if chomp { chomped } else { whole })
    });
    parts(vm, this, spans)
}

fn newline_length(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"\r\n") { 2 } else { bytes.starts_with(b"\n").into() }
}

/// Where the first empty line of `bytes` starts and ends.
fn paragraph_ending(bytes: &[u8]) -> Option<(usize, usize)> {
    let lines = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1);
    lines
        .map(|start| (start, start + newline_length(&bytes[start..])))
        .find(|(start, end)| end > start)
}

fn upto(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result {
    let Some(block) = args.block else { return vm.enumerator(&this.into(), "upto", args) };
    let (last, exclusive) = (compatible_str(vm, this, &args[0])?.copy(), args.at(1).is_truthy());
    let character = |text: &Str| {
        Some(i64::from(*text.bytes().first()?)).filter(|_| text.len() == 1 && text.is_ascii())
    };
    let number = |text: &Str| {
        text.text().parse::<i64>().ok().filter(|n| *n >= 0 && n.to_string() == *text.text())
    };
    let characters = character(this).zip(character(&last));
    if let Some((first, last)) = characters.or_else(|| number(this).zip(number(&last))) {
        for n in first..=last - i64::from(exclusive) {
            let bytes =
                if characters.is_some() { vec![n as u8] } else { n.to_string().into_bytes() };
            block.call1(vm, &Str::new(bytes, this.encoding()).into())?;
        }
        return Ok(this.into());
    }
    if *this.bytes() > *last.bytes() {
        return Ok(this.into());
    }
    let beyond = reshaping::succ(vm, &last)?;
    let mut current = this.copy();
    while current != beyond && !(exclusive && current == last) {
        let (was_last, next) = (current == last, reshaping::succ(vm, &current)?);
        block.call1(vm, &std::mem::replace(&mut current, next).into())?;
        if was_last || current.len() > last.len() || current.is_empty() {
            break;
        }
    }
    Ok(this.into())
}
