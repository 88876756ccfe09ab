//! Reading and replacing parts of a string by position.

use std::ops::Range as Span;

use bunraku_primitives::regex::Regex;

use super::characters::Characters;
use super::pattern::Pattern;
use super::{encoding, match_data, part};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "[]" | "slice" (1..=2) => |vm, this, args| {
        Ok(select(vm, this, &args)?.map(|span| part(this, span)).into())
    },
    "slice!" (1..=2) => |vm, this, args| {
        vm.check_frozen(&this.into())?;
        let Some(span) = select(vm, this, &args)? else { return Ok(Value::Nil) };
        let removed = part(this, span.clone());
        this.modify(vm)?.drain(span);
        Ok(removed.into())
    },
    "[]=" (2..=3) => |vm, this, args| {
        let (place, value) = (&args[..args.len() - 1], &args[args.len() - 1]);
        let piece = vm.to_str(value)?;
        let span = match place {
            // Just past the end is a place to write, though not to read.
            [index @ Value::Int(_)] => select(vm, this, &[index.clone(), Value::Int(1)])?,
            _ => select(vm, this, place)?,
        };
        let span = span.ok_or_else(|| no_place(vm, place))?;
        splice(vm, this, span, &piece).map(|_| value.clone())
    },
    "insert" (2) => |vm, this, args| {
        let (index, piece) = (vm.to_int(&args[0])?, vm.to_str(&args[1])?);
        let index = if index < 0 { index + 1 } else { index };
        let at_end = matches!(args[0], Value::Int(-1));
        let offset = if at_end { Some(this.len()) } else { Characters::of(this).offset_of(index) };
        let offset = offset.ok_or_else(|| no_place(vm, &[index.into()]))?;
        splice(vm, this, offset..offset, &piece)
    },
    "chr" (0) => |_, this, _| Ok(part(this, 0..Characters::of(this).advance(0, 1)).into()),
    "byteslice" (1..=2) => |vm, this, args| {
        let span = Position::of(vm, &args)?.within(this.len());
        Ok(span.map(|span| part(this, span)).into())
    },
    "getbyte" (1) => |vm, this, args| {
        let span = Position::One(vm.to_int(&args[0])?).within(this.len());
        Ok(span.map(|span| this.bytes()[span.start]).into())
    },
    "setbyte" (2) => |vm, this, args| {
        let (index, byte) = (vm.to_int(&args[0])?, vm.to_int(&args[1])?);
        let span = Position::One(index).within(this.len()).ok_or_else(|| no_place(vm, &args[..1]))?;
        this.modify(vm)?[span.start] = byte as u8;
        Ok(args.at(1))
    },
}

/// A part of a sequence, where negative numbers count from the end.
enum Position {
    One(i64),
    Run { start: i64, length: i64 },
    Between { start: i64, end: i64, exclusive: bool },
}

impl Position {
    fn of(vm: &mut Vm<'_>, args: &[Value]) -> Result<Position> {
        let mut bound =
            |value: &Value, open| if value.is_nil() { Ok(open) } else { vm.to_int(value) };
        Ok(match args {
            [Value::Range(range)] => Position::Between {
                start: bound(range.start(), 0)?,
                end: bound(range.end(), i64::MAX)?,
                exclusive: range.is_exclusive(),
            },
            [start, length] => {
                Position::Run { start: vm.to_int(start)?, length: vm.to_int(length)? }
            }
            _ => Position::One(vm.to_int(&args[0])?),
        })
    }

    fn within(self, count: usize) -> Option<Span<usize>> {
        let count = count as i64;
        let absolute = |index: i64| if index < 0 { index + count } else { index };
        let (start, end) = match self {
            Position::One(index) if index >= count => return None,
            Position::One(index) => (absolute(index), absolute(index) + 1),
            Position::Run { length: ..0, .. } => return None,
            Position::Run { start, length } => {
                (absolute(start), absolute(start).saturating_add(length))
            }
            Position::Between { start, end, exclusive } => {
                (absolute(start), absolute(end).saturating_add((!exclusive).into()))
            }
        };
        (0..=count).contains(&start).then(|| start as usize..end.clamp(start, count) as usize)
    }
}

/// The bytes that the arguments of `[]` stand for.
fn select(vm: &mut Vm<'_>, this: &Str, args: &[Value]) -> Result<Option<Span<usize>>> {
    if !matches!(args, [Value::Str(_)]) && args[0].payload::<Regex>().is_none() {
        let position = Position::of(vm, args)?;
        let characters = Characters::of(this);
        return Ok(position.within(characters.count()).map(|span| {
            let start = characters.advance(0, span.start);
            start..characters.advance(start, span.len())
        }));
    }
    let group = match args.get(1) {
        Some(name @ (Value::Str(_) | Value::Symbol(_))) => Err(name),
        index => Ok(index.map_or(Ok(0), |index| vm.to_int(index))?),
    };
    let pattern = Pattern::of(vm, &args[0])?;
    let Some(captures) = pattern.locate(vm, this, 0, false)? else { return Ok(None) };
    let group = match group {
        Err(name) => Some(match_data::named_group(vm, &pattern, &captures, name)?),
        Ok(index @ 0..) => Some(index as usize),
        Ok(index) => captures.count().checked_add_signed(index as isize).filter(|&group| group > 0),
    };
    Ok(group.and_then(|group| captures.get(group)))
}

fn no_place(vm: &mut Vm<'_>, place: &[Value]) -> Error {
    let shown = vm.show(&place[0]);
    let message = match place {
        [Value::Range(_)] => return vm.error(&RANGE_ERROR, format!("{shown} out of range")),
        [Value::Str(_)] => "string not matched".into(),
        [Value::Object(_), ..] if vm.last_match().is_nil() => "regexp not matched".into(),
        [Value::Object(_), group] => format!("index {} out of regexp", vm.show(group)),
        [_, Value::Int(length @ ..0)] => format!("negative length {length}"),
        _ => format!("index {shown} out of string"),
    };
    vm.error(&INDEX_ERROR, message)
}

fn splice(vm: &mut Vm<'_>, this: &Str, span: Span<usize>, piece: &Str) -> Result {
    let encoding = encoding::joined(vm, this, piece)?;
    vm.check_bytes(this.len() + piece.len())?;
    let bytes = piece.bytes().to_vec();
    this.modify(vm)?.splice(span, bytes);
    this.set_encoding(encoding);
    Ok(this.into())
}
