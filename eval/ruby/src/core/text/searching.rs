//! Finding things in strings, and splitting strings at them.

use bunraku_primitives::regex::{self, Captures, Flags, Regex, Separator};

use super::characters::{self, Characters, splits_character};
use super::encoding::{self, compatible_str};
use super::pattern::Pattern;
use super::{part, regex_error, regexp};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "include?" (1) => |vm, this, args| {
        let other = compatible_str(vm, this, &args[0])?;
        Ok(memchr::memmem::find(&this.bytes(), &other.bytes()).is_some().into())
    },
    "start_with?" (0..) => |vm, this, args| any(vm, this, args, starts_with),
    "end_with?" (0..) => |vm, this, args| any(vm, this, args, |vm, this, suffix| {
        let suffix = compatible_str(vm, this, suffix)?;
        Ok(this.bytes().ends_with(&suffix.bytes())
            && !splits_character(this, this.len() - suffix.len()))
    }),
    "index" (1..=2) => |vm, this, args| index(vm, this, args, false),
    "rindex" (1..=2) => |vm, this, args| index(vm, this, args, true),
    "byteindex" (1..=2) => |vm, this, args| byte_index(vm, this, args, false),
    "byterindex" (1..=2) => |vm, this, args| byte_index(vm, this, args, true),
    "partition" (1) => |vm, this, args| partition(vm, this, &args[0], false),
    "rpartition" (1) => |vm, this, args| partition(vm, this, &args[0], true),
    "=~" (1) => |vm, this, args| match &args[0] {
        Value::Str(_) => Err(vm.type_error("type mismatch: String given")),
        other if other.payload::<Regex>().is_some() => regexp::index(vm, other, &this.into()),
        other => vm.call(other, name!("=~"), &[this.into()]),
    },
    "match" (1..=2) => |vm, this, args| {
        let pattern = to_regexp(vm, &args[0])?;
        regexp::find(vm, &pattern, &this.into(), args.skip(1))
    },
    "match?" (1..=2) => |vm, this, args| {
        let pattern = to_regexp(vm, &args[0])?;
        regexp::is_match(vm, &pattern, &this.into(), args.get(1))
    },
    "scan" (1) => scan,
    "split" (0..=2) => split,
}

type Test = fn(&mut Vm<'_>, &Str, &Value) -> Result<bool>;

fn any(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, test: Test) -> Result {
    for value in args.iter() {
        if test(vm, this, value)? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn starts_with(vm: &mut Vm<'_>, this: &Str, prefix: &Value) -> Result<bool> {
    if prefix.payload::<Regex>().is_some() {
        // Backward from the start, only the start itself is tried.
        return Ok(Pattern::Regexp(prefix.clone()).locate(vm, this, 0, true)?.is_some());
    }
    let prefix = compatible_str(vm, this, prefix)?;
    Ok(this.bytes().starts_with(&prefix.bytes()) && !splits_character(this, prefix.len()))
}

fn to_regexp(vm: &mut Vm<'_>, value: &Value) -> Result {
    match Pattern::of(vm, value)? {
        Pattern::Regexp(object) => Ok(object),
        Pattern::Text(source) => regexp::build(vm, &source, Flags::NONE),
    }
}

fn index(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, backward: bool) -> Result {
    let position = args.get(1).map(|position| vm.to_int(position)).transpose()?;
    let pattern = Pattern::or_string(vm, &args[0])?;
    let offset = match position {
        None => Some(if backward { this.len() } else { 0 }),
        Some(position @ 0..) if backward => {
            Some(Characters::of(this).advance(0, position as usize))
        }
        Some(position) => Characters::of(this).offset_of(position),
    };
    let Some(offset) = offset else { return Ok(pattern.miss(vm)) };
    let found = pattern.locate(vm, this, offset, backward)?;
    Ok(found.map(|captures| Characters::of(this).index_of(captures.range().start)).into())
}

fn byte_index(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, backward: bool) -> Result {
    let length = this.len() as i64;
    let offset = args.get(1).map_or(Ok(if backward { length } else { 0 }), |at| vm.to_int(at))?;
    let pattern = Pattern::or_string(vm, &args[0])?;
    let offset = match offset {
        ..0 => offset + length,
        _ if backward => offset.min(length),
        _ => offset,
    };
    let Some(offset) = usize::try_from(offset).ok().filter(|_| offset <= length) else {
        return Ok(pattern.miss(vm));
    };
    if splits_character(this, offset) {
        let message = format!("offset {offset} does not land on character boundary");
        return Err(vm.error(&INDEX_ERROR, message));
    }
    Ok(pattern.locate(vm, this, offset, backward)?.map(|found| found.range().start).into())
}

fn partition(vm: &mut Vm<'_>, this: &Str, pattern: &Value, backward: bool) -> Result {
    let (from, otherwise) = if backward { (this.len(), 0) } else { (0, this.len()) };
    let found = Pattern::or_string(vm, pattern)?.locate(vm, this, from, backward)?;
    let middle = found.map_or(otherwise..otherwise, |captures| captures.range());
    let ranges = [0..middle.start, middle.clone(), middle.end..this.len()];
    Ok(ranges.into_iter().map(|range| part(this, range)).collect())
}

fn scan(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result {
    let (pattern, string) = (Pattern::of(vm, &args[0])?, this.snapshot());
    if !characters::is_valid(this) {
        return Err(encoding::invalid_bytes(vm, this));
    }
    let item = |captures: &Captures| match captures.count() {
        1 => part(&string, captures.range()).into(),
        _ => captures.iter().skip(1).map(|group| group.map(|range| part(&string, range))).collect(),
    };
    let items = Array::new();
    pattern.each_match(vm, &string, true, |vm, captures| match args.block {
        None => items.push(vm, item(captures)),
        Some(block) => {
            pattern.remember(vm, &string, Some(captures.clone()));
            block.call1(vm, &item(captures)).map(drop)
        }
    })?;
    Ok(if args.block.is_some() { this.into() } else { items.into() })
}

fn split(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result {
    let limit = args.get(1).map_or(Ok(0), |limit| vm.to_int(limit))?;
    if i32::try_from(limit).is_err() {
        return Err(vm.error(
            &RANGE_ERROR,
            format!("integer {limit} too big to convert to {}", vm.quote("int")),
        ));
    }
    let pattern =
        args.given(0).map_or_else(|| Ok(Pattern::Text(" ".into())), |p| Pattern::of(vm, p))?;
    if limit != 1 && !characters::is_valid(this) {
        return Err(encoding::invalid_bytes(vm, this));
    }
    if let Pattern::Text(text) = &pattern
        && !characters::is_valid(text)
    {
        return Err(encoding::invalid_bytes(vm, text));
    }
    let haystack = pattern.haystack(vm, this)?;
    let cut = |separator: Separator<'_>| regex::split_ranges(haystack.subject(), separator, limit);
    let ranges = match (&pattern, pattern.regex()) {
        (Pattern::Text(text), _) => cut(Separator::Text(&text.bytes())),
        (_, regex) => regex.map_or(Ok(Vec::new()), |regex| cut(Separator::Regex(regex))),
    };
    let ranges = ranges.map_err(|error| regex_error(vm, error))?;
    drop(haystack);

    let fields: Vec<Value> = ranges.into_iter().map(|range| part(this, range).into()).collect();
    super::iteration::yield_or_collect(vm, this, args.block, fields)
}
