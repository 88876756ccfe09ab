//! `sub` and `gsub`.

use bunraku_primitives::regex::{self, RegexError};

use super::pattern::Pattern;
use super::{assign, encoding, part, regex_error};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "sub" (1..=2) => |vm, this, args| {
        Ok(substitute(vm, this, args, false)?.unwrap_or_else(|| this.copy()).into())
    },
    "gsub" (1..=2) => |vm, this, args| {
        if args.len() == 1 && args.block.is_none() {
            return vm.enumerator(&this.into(), "gsub", args);
        }
        Ok(substitute(vm, this, args, true)?.unwrap_or_else(|| this.copy()).into())
    },
    "sub!" (1..=2) => |vm, this, args| substitute_in_place(vm, this, args, false),
    "gsub!" (1..=2) => |vm, this, args| {
        if args.len() == 1 && args.block.is_none() {
            return vm.enumerator(&this.into(), "gsub!", args);
        }
        substitute_in_place(vm, this, args, true)
    },
}

enum Replacement<'a> {
    Template(Str),
    Table(Hash),
    Block(&'a Proc),
}

fn substitute_in_place(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, all: bool) -> Result {
    vm.check_frozen(&this.into())?;
    let (length, changed) = (this.len(), substitute(vm, this, args, all)?);
    if this.len() != length {
        return Err(vm.runtime_error("string modified"));
    }
    changed.map_or(Ok(Value::Nil), |changed| assign(vm, this, &changed))
}

/// `this` with the first match replaced, or `all`. `None` if there is no match.
fn substitute(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, all: bool) -> Result<Option<Str>> {
    vm.check_arity(args.len() + usize::from(args.len() == 1 && args.block.is_some()), 2, 2)?;
    let replacement = match args.get(1) {
        None => Replacement::Block(args.need_block(vm)?),
        Some(Value::Hash(table)) => Replacement::Table(table.clone()),
        Some(template) => Replacement::Template(vm.to_str(template)?),
    };
    let pattern = Pattern::of(vm, &args[0])?;
    let runs_code = !matches!(replacement, Replacement::Template(_));
    let is_plain = matches!(&replacement, Replacement::Template(text) if text.is_ascii() && !text.bytes().contains(&b'\\'));
    let string = if runs_code { this.snapshot() } else { this.clone() };
    let (mut out, mut copied, mut encoding) = (Vec::new(), 0, this.encoding());
    let matched = pattern.each_match(vm, &string, all, |vm, captures| {
        let range = captures.range();
        out.reserve(string.len().saturating_sub(out.len()));
        out.extend_from_slice(&string.bytes()[copied..range.start.max(copied)]);
        copied = range.end;
        if let Replacement::Template(template) = &replacement
            && is_plain
        {
            out.extend_from_slice(&template.bytes());
            return vm.check_bytes(out.len());
        }
        let value = match &replacement {
            Replacement::Template(template) => template.into(),
            Replacement::Table(table) => table.index(vm, &part(&string, range).into())?,
            Replacement::Block(block) => {
                pattern.remember(vm, &string, Some(captures.clone()));
                let value = block.call1(vm, &part(&string, range).into())?;
                if all && this.len() != string.len() {
                    return Err(vm.runtime_error("string modified"));
                }
                value
            }
        };
        let text = vm.to_s(&value)?;
        if text.encoding() != encoding && !text.is_ascii() {
            let so_far = [&out[..], &string.bytes()[copied..]].concat();
            encoding = encoding::joined(vm, &Str::new(so_far, encoding), &text)?;
        }
        if runs_code {
            out.extend_from_slice(&text.bytes());
        } else {
            regex::expand(&text.bytes(), pattern.regex(), &string.bytes(), captures, &mut out)
                .map_err(|error| match error {
                    RegexError::Invalid(message) => vm.error(&INDEX_ERROR, message),
                    other => regex_error(vm, other),
                })?;
        }
        vm.check_bytes(out.len())
    })?;
    Ok(matched.then(|| {
        out.extend_from_slice(&string.bytes()[copied..]);
        Str::new(out, encoding)
    }))
}
