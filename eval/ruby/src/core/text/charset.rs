//! The methods that take sets of characters such as `"a-z"` and `"^aeiou"`.

use std::ops::RangeInclusive;

use super::encoding::{self, compatible_str, push_code_point};
use super::in_place;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "count" (1..) => |vm, this, args| {
        let selected = selection(vm, this, args)?;
        Ok(codes(vm, this)?.into_iter().filter(|&code| selected(code)).count().into())
    },
    "delete" (1..) => |vm, this, args| delete(vm, this, args).map(Value::Str),
    "delete!" (1..) => |vm, this, args| in_place(vm, this, args, delete),
    "squeeze" (0..) => |vm, this, args| squeeze(vm, this, args).map(Value::Str),
    "squeeze!" (0..) => |vm, this, args| in_place(vm, this, args, squeeze),
    "tr" (2) => |vm, this, args| translate::<false>(vm, this, args).map(Value::Str),
    "tr!" (2) => |vm, this, args| in_place(vm, this, args, translate::<false>),
    "tr_s" (2) => |vm, this, args| translate::<true>(vm, this, args).map(Value::Str),
    "tr_s!" (2) => |vm, this, args| in_place(vm, this, args, translate::<true>),
}

struct Set {
    negated: bool,
    ranges: Vec<RangeInclusive<u32>>,
}

impl Set {
    fn parse(vm: &mut Vm<'_>, text: &Str, may_negate: bool) -> Result<Set> {
        const CARET: u32 = '^' as u32;
        const DASH: u32 = '-' as u32;
        const BACKSLASH: u32 = '\\' as u32;
        let codes = codes(vm, text)?;
        let negated = may_negate && matches!(codes[..], [CARET, _, ..]);
        let mut rest = &codes[usize::from(negated)..];
        let mut ranges = Vec::new();
        loop {
            if let [BACKSLASH, BACKSLASH | DASH | CARET, ..] = rest {
                rest = &rest[1..];
            }
            let (first, last);
            (first, last, rest) = match rest {
                [first, DASH, last, rest @ ..] => (*first, *last, rest),
                [only, rest @ ..] => (*only, *only, rest),
                [] => return Ok(Set { negated, ranges }),
            };
            if first > last {
                let [first, last] = [first, last].map(|code| char::from_u32(code).unwrap_or('?'));
                let message = format!("invalid range \"{first}-{last}\" in string transliteration");
                return Err(vm.argument_error(message));
            }
            ranges.push(first..=last);
        }
    }

    fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.negated
    }

    /// The last place of `code` among the characters that the set lists.
    fn position(&self, code: u32) -> Option<usize> {
        let index = self.ranges.iter().rposition(|range| range.contains(&code))?;
        let before: usize = self.ranges[..index].iter().map(|range| range.clone().count()).sum();
        Some(before + (code - self.ranges[index].start()) as usize)
    }

    /// The listed character at `position`, or the last.
    fn nth(&self, position: usize) -> Option<u32> {
        let listed = self.ranges.iter().cloned().flatten().nth(position);
        listed.or_else(|| self.ranges.last().map(|range| *range.end()))
    }
}

fn codes(vm: &Vm<'_>, string: &Str) -> Result<Vec<u32>> {
    if string.is_ascii() && encoding::extends_ascii(string.encoding()) {
        return Ok(string.bytes().iter().copied().map(u32::from).collect());
    }
    encoding::code_points(vm, string)
}

fn string_of(codes: Vec<u32>, encoding: Encoding) -> Str {
    let mut bytes = Vec::with_capacity(codes.len());
    for code in codes {
        push_code_point(&mut bytes, code, encoding);
    }
    Str::new(bytes, encoding)
}

/// The test for being in all the sets that `args` describe.
fn selection(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<impl Fn(u32) -> bool + use<>> {
    let parse =
        |value| compatible_str(vm, this, value).and_then(|text| Set::parse(vm, &text, true));
    let sets = args.iter().map(parse).collect::<Result<Vec<_>>>()?;
    Ok(move |code| sets.iter().all(|set| set.contains(code)))
}

fn delete(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let selected = selection(vm, this, args)?;
    let mut codes = codes(vm, this)?;
    codes.retain(|&code| !selected(code));
    Ok(string_of(codes, this.encoding()))
}

fn squeeze(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let selected = selection(vm, this, args)?;
    let mut codes = codes(vm, this)?;
    codes.dedup_by(|a, b| a == b && selected(*a));
    Ok(string_of(codes, this.encoding()))
}

fn translate<const SQUEEZE: bool>(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let (from, to) = (compatible_str(vm, this, &args[0])?, vm.to_str(&args[1])?);
    let encoding = encoding::joined(vm, this, &to)?;
    if let ([from], [to], false) = (&*from.bytes(), &*to.bytes(), SQUEEZE)
        && from.is_ascii()
        && to.is_ascii()
        && this.is_ascii()
    {
        return Ok(Str::new(
            this.bytes().iter().map(|byte| *if byte == from { to } else { byte }).collect(),
            encoding,
        ));
    }
    let (from, to) = (Set::parse(vm, &from, true)?, Set::parse(vm, &to, false)?);
    let mut codes = codes(vm, this)?;
    let mut previous = None;
    codes.retain_mut(|code| {
        if !from.contains(*code) {
            previous = None;
            return true;
        }
        let translated = to.nth(from.position(*code).unwrap_or(usize::MAX));
        *code = translated.unwrap_or(0);
        let repeats = std::mem::replace(&mut previous, translated) == translated;
        translated.is_some() && !(SQUEEZE && repeats)
    });
    Ok(string_of(codes, encoding))
}
